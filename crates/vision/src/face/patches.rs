//! A face as a mosaic of patches, each with its own subspace of gradients and free to shift a little.
//!
//! A shadow edge, a smile or a pair of glasses spoils only the patches that it touches. The same
//! scores that compare two faces also align them: each patch is tried at every small shift, and the
//! pose that suits them all is read off those scores.

use std::ops::Range;

use nalgebra::{DMatrix, DMatrixView, Vector4};

use super::patch_correlation;
use super::patch_correlation::{BasisVector, Cells, LANES, Quantized, REACH, SHIFTS, SIDE, Shifts};
use super::{Gradients, Region, window};
use crate::picture::{Point, Warp};

/// Window units in a cell.
const CELL: f32 = 3.0;
const ACROSS: usize = 7;
const DOWN: usize = 8;
const PATCHES: usize = ACROSS * DOWN;

/// Patches by their numbers: all, those over the brows and eyes, and those below the nose's bridge.
pub const WHOLE_FACE: Range<usize> = 0..PATCHES;
pub const UPPER_FACE: Range<usize> = 0..3 * ACROSS;
pub const LOWER_FACE: Range<usize> = 4 * ACROSS..PATCHES;

/// Even the faint gradients of skin count nearly in full.
const SOFTNESS: f32 = 0.01;
/// Broad shading is common to all faces and changes with the light, so this share of the gradients
/// is taken away at this blur, in cells.
const SHADING_SHARE: f32 = 0.65;
const SHADING_BLUR: f32 = 2.0;
/// The energy per cell below which a direction is noise, as a dark or repeated picture adds.
const RIDGE: f32 = 0.03;
/// The cost of a patch's shift, a squared cell.
const STIFFNESS: f32 = 0.03;
/// A fit stops once it moves less than this many window units, or after this many moves.
const SETTLED: f32 = 0.4;
const MOST_MOVES: usize = 2;
/// One step of a stored byte, in which a gradient of length 1 is 80.
const BYTE_STEP: i16 = patch_correlation::BASIS_UNIT as i16 / 80;

/// For each patch, how much better it fits at its best shift than on average over all shifts.
pub type Evidence = [f32; PATCHES];

/// The model of one face, from one picture or several under different lights.
pub struct Patches {
    /// For each patch in turn, as many basis vectors as there were pictures.
    bases: Vec<BasisVector>,
}

impl Patches {
    /// The gradients of a region's window, moved by `pose`, as [`Patches::new`] takes them.
    pub fn gradients(region: &Region, pose: &Warp) -> Gradients {
        fine_gradients(
            region,
            &pose.after(&Warp::scaling(CELL, CELL)),
            ACROSS * SIDE,
            DOWN * SIDE,
        )
    }

    pub fn new<'a>(pictures: impl IntoIterator<Item = &'a Gradients>) -> Self {
        let pictures: Vec<&Gradients> = pictures.into_iter().collect();
        let basis = |patch: usize| {
            let cells: Vec<Cells> = pictures
                .iter()
                .map(|picture| patch_correlation::cells(picture, corner(patch)))
                .collect();
            orthonormal(&cells)
        };
        Self {
            bases: (0..PATCHES).flat_map(basis).collect(),
        }
    }

    /// One signed byte a value, in the order of [`Cells`].
    pub fn to_bytes(&self) -> Vec<u8> {
        let byte = |value: i16| {
            let rounded = (value + value.signum() * BYTE_STEP / 2) / BYTE_STEP;
            rounded.clamp(i8::MIN.into(), i8::MAX.into()) as u8
        };
        let bytes = |vector: &BasisVector| [0, 1].map(|part| vector.map(|cell| byte(cell[part])));
        self.bases.iter().flat_map(bytes).flatten().collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (vectors, []) = bytes.as_chunks() else {
            return None;
        };
        let value = |byte: u8| i16::from(byte as i8) * BYTE_STEP;
        let bases = Vec::from_iter(
            vectors
                .iter()
                .map(|one| patch_correlation::interleave(one, value)),
        );
        (!bases.is_empty() && bases.len().is_multiple_of(PATCHES)).then_some(Self { bases })
    }

    /// How many pictures it was built from.
    pub fn pictures(&self) -> usize {
        self.bases.len() / PATCHES
    }

    /// Moves the model onto the face in `region`, from whichever of `starts` promises most. Gives
    /// the pose, from the model's window to the region's, and the evidence there.
    pub fn fit(&self, region: &Region, starts: &[Warp]) -> (Warp, Evidence) {
        let still = Warp::identity();
        let survey = |pose: Warp| {
            let scores = self.scores(region, &pose);
            let (change, promise) = window::climb(still, &[3.0, 1.5, 0.7, 0.3], |change| {
                rigid_score(&scores, change)
            });
            (promise, pose, change, scores)
        };
        let best = starts
            .iter()
            .copied()
            .map(survey)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let (_, mut pose, mut change, mut scores) = best.expect("there is a start");
        for _ in 0..MOST_MOVES {
            if window::distance(&still, &change) < SETTLED {
                break;
            }
            (_, pose, change, scores) = survey(pose.after(&change));
        }
        (
            pose.after(&change),
            std::array::from_fn(|patch| elastic_score(&scores[patch])),
        )
    }

    fn scores(&self, region: &Region, pose: &Warp) -> Vec<Shifts> {
        let to_window = pose
            .after(&Warp::scaling(CELL, CELL))
            .after(&Warp::shift(Point::repeat(-(REACH as f32))));
        let picture = Quantized::new(&fine_gradients(
            region,
            &to_window,
            ACROSS * SIDE + LANES,
            DOWN * SIDE + SHIFTS - 1,
        ));
        let bases = self.bases.chunks_exact(self.pictures()).enumerate();
        bases
            .map(|(patch, basis)| patch_correlation::score(basis, &picture, corner(patch)))
            .collect()
    }
}

fn fine_gradients(region: &Region, to_window: &Warp, width: usize, height: usize) -> Gradients {
    region
        .gradients(to_window, width, height, SOFTNESS)
        .map(|plane| {
            plane.zip(&plane.blurred(SHADING_BLUR), |detail, shading| {
                detail - SHADING_SHARE * shading
            })
        })
}

/// A patch's top left cell.
fn corner(patch: usize) -> (usize, usize) {
    (patch % ACROSS * SIDE, patch / ACROSS * SIDE)
}

/// A basis for the span of some pictures' cells, each vector of length [`SIDE`], less for a
/// direction so weak that it may be noise.
fn orthonormal(pictures: &[Cells]) -> Vec<BasisVector> {
    let count = pictures.len();
    let columns = DMatrixView::from_slice(pictures.as_flattened(), 2 * SIDE * SIDE, count);
    let ridge = DMatrix::identity(count, count) * RIDGE * (SIDE * SIDE) as f32;
    let mut mix = DMatrix::identity(count, count) * SIDE as f32;
    let factor = (columns.tr_mul(&columns) + ridge)
        .cholesky()
        .expect("the ridge makes it definite");
    factor.l_dirty().tr_solve_lower_triangular_mut(&mut mix);
    let basis = columns * mix;
    (basis
        .as_slice()
        .as_chunks()
        .0
        .iter()
        .map(patch_correlation::quantize))
    .collect()
}

/// The total score if every patch moves with `change`, read between whole shifts by a spline.
fn rigid_score(scores: &[Shifts], change: &Warp) -> f32 {
    let travel = |x: f32, y: f32| {
        let point = Point::new(x, y) * SIDE as f32 * CELL;
        (change.apply(point) - point) / CELL
    };
    let first = travel(0.5, 0.5);
    let (rightward, downward) = (travel(1.5, 0.5) - first, travel(0.5, 1.5) - first);
    let [(lefts, across), (tops, down)] =
        [0, 1].map(|axis| splines(first[axis], rightward[axis], downward[axis]));

    // Four lanes, the last unused, so that each row is one vector load.
    let mut sums = [0.0; 4];
    for (patch, shifts) in scores[..PATCHES].iter().enumerate() {
        let (left, top) = (usize::from(lefts[patch]), usize::from(tops[patch]));
        let row = |y: usize| Vector4::from_column_slice(&shifts[top + y][left..][..4]);
        let column = row(0) * down[0][patch] + row(1) * down[1][patch] + row(2) * down[2][patch];
        let weights = [across[0][patch], across[1][patch], across[2][patch], 0.0];
        for lane in 0..4 {
            sums[lane] += column[lane] * weights[lane];
        }
    }
    sums.iter().sum()
}

/// For each patch, along one axis: the first of the three shifts around its own, and their weights.
/// Its own, in cells, is `first` at the top left patch and grows evenly from there.
fn splines(first: f32, rightward: f32, downward: f32) -> ([u8; PATCHES], [[f32; PATCHES]; 3]) {
    let mut shifts = [[0.0; ACROSS]; DOWN];
    for (y, row) in shifts.iter_mut().enumerate() {
        *row = std::array::from_fn(|x| first + rightward * x as f32 + downward * y as f32);
    }
    let (mut starts, mut weights) = ([0; PATCHES], [[0.0; PATCHES]; 3]);
    for (patch, shift) in shifts.as_flattened().iter().enumerate() {
        let at = (shift + REACH as f32).clamp(0.5, SHIFTS as f32 - 1.501);
        // Counting vectorizes, where a cast would not.
        let start: i32 = (1..SHIFTS - 2)
            .map(|step| i32::from(at >= step as f32 + 0.5))
            .sum();
        let t = at - (start + 1) as f32;
        starts[patch] = start as u8;
        weights[0][patch] = 0.5 * (0.5 - t) * (0.5 - t);
        weights[1][patch] = 0.75 - t * t;
        weights[2][patch] = 0.5 * (0.5 + t) * (0.5 + t);
    }
    (starts, weights)
}

/// A patch's score at the shift that suits it best, less the strain of getting there.
fn elastic_score(shifts: &Shifts) -> f32 {
    let strained = |shift: usize| {
        let (x, y) = (shift % SHIFTS, shift / SHIFTS);
        shifts[y][x] - STIFFNESS * (x.abs_diff(REACH).pow(2) + y.abs_diff(REACH).pow(2)) as f32
    };
    (0..SHIFTS * SHIFTS).map(strained).fold(0.0, f32::max)
}
