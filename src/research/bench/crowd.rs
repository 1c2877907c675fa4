//! The people of a benchmark: a few real or generated ones, and as many invented ones as it takes.

use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rayon::prelude::*;

use crate::research::ResearchError;
use vision::Direction;
use vision::face::window;
use vision::generated::Head;
use vision::picture::{Plane, Warp};
use vision::yale_b;

/// Invented people's pictures are half the window's size, which is all that matching reads.
const SIZE: (usize, usize) = (window::WIDTH / 2, window::HEIGHT / 2);
/// Faces in each invented person.
const PARENTS: usize = 3;
/// How far an invented face's features are pushed about, in its pixels.
const WARP: f32 = 3.5;
const GENERATED_PEOPLE: u64 = 24;
const GENERATED_PROBES: usize = 10;

/// Someone who is not invented.
pub struct Original {
    pub name: String,
    pub enrollment: Vec<Plane>,
    /// Face crops under other lights. Those who lend their faces to invented people have none.
    pub probes: Vec<(Plane, Direction)>,
}

pub struct Crowd {
    pub originals: Vec<Original>,
    /// The enrollment pictures of every other original, small and of even brightness.
    donors: Vec<Vec<Plane>>,
}

impl Crowd {
    pub fn yale_b(folder: &Path, lights: &[Direction]) -> Result<Self, ResearchError> {
        let original = |person: &yale_b::Person| {
            let enrolled = person.nearest(lights);
            let others = person
                .flashes
                .iter()
                .filter(|flash| enrolled.iter().all(|used| used.path != flash.path));
            Ok(Original {
                name: person.name.clone(),
                enrollment: enrolled
                    .iter()
                    .map(|flash| flash.picture())
                    .collect::<Result<_, _>>()?,
                probes: others
                    .map(|flash| Ok((flash.picture()?, flash.direction)))
                    .collect::<Result<_, ResearchError>>()?,
            })
        };
        let originals = yale_b::Person::read_all(folder)?
            .par_iter()
            .map(original)
            .collect::<Result<Vec<_>, ResearchError>>()?;
        if originals.len() < 2 * PARENTS || originals[0].probes.is_empty() {
            return Err(ResearchError::FewFaces(2 * PARENTS));
        }
        Ok(Self::new(originals))
    }

    pub fn generated(lights: &[Direction]) -> Self {
        let original = |seed: u64| {
            let face = Head::generate(seed).face(1.0);
            let crop = |light: Direction| {
                face.lit(light)[1].warped(
                    &face.seen_at(&Warp::identity()),
                    window::WIDTH,
                    window::HEIGHT,
                )
            };
            let spiral = (0..GENERATED_PROBES)
                .map(|step| Direction::from_polar(10.0 + 7.0 * step as f32, 137.5 * step as f32));
            Original {
                name: format!("generated-{seed}"),
                enrollment: lights.iter().copied().map(crop).collect(),
                probes: spiral.map(|light| (crop(light), light)).collect(),
            }
        };
        Self::new(
            (0..GENERATED_PEOPLE)
                .into_par_iter()
                .map(original)
                .collect(),
        )
    }

    /// With no originals, since generated people all look alike to an embedding.
    pub fn invented(lights: &[Direction]) -> Self {
        Self {
            originals: Vec::new(),
            ..Self::generated(lights)
        }
    }

    fn new(mut originals: Vec<Original>) -> Self {
        let lend = |donor: &mut Original| {
            donor.probes.clear();
            let gain = 0.3 / donor.enrollment[0].mean().max(f32::EPSILON);
            donor
                .enrollment
                .iter()
                .map(|crop| crop.resized(SIZE.0, SIZE.1).map(|value| gain * value))
                .collect()
        };
        let donors = originals.iter_mut().skip(1).step_by(2).map(lend).collect();
        Self { originals, donors }
    }

    /// The originals come first.
    pub fn name(&self, person: usize) -> String {
        self.originals.get(person).map_or_else(
            || format!("invented-{person}"),
            |original| original.name.clone(),
        )
    }

    /// The place of the person with this name.
    pub fn place(&self, name: &str) -> Option<usize> {
        let original = self
            .originals
            .iter()
            .position(|original| original.name == name);
        original.or_else(|| name.strip_prefix("invented-")?.parse().ok())
    }

    pub fn pictures(&self, person: usize) -> Vec<Plane> {
        self.originals.get(person).map_or_else(
            || self.invent(person as u64),
            |original| original.enrollment.clone(),
        )
    }

    /// A face whose regions come from three donors, smoothly warped. Each region is mostly one
    /// donor's, because an even blend would wash out the skin that real faces have.
    fn invent(&self, seed: u64) -> Vec<Plane> {
        let mut random = Pcg32::seed_from_u64(seed);
        let parents = rand::seq::index::sample(&mut random, self.donors.len(), PARENTS).into_vec();
        let mut field = |most: f32| {
            let knots = Plane::from_fn(4, 5, |_, _| random.random_range(-most..most));
            knots.sampled(
                &Warp::scaling(4.0 / SIZE.0 as f32, 5.0 / SIZE.1 as f32),
                SIZE.0,
                SIZE.1,
            )
        };
        let (across, down) = (field(WARP), field(WARP));
        let claims = [(); PARENTS].map(|()| field(1.0).map(|claim| (claim + 1.0).powi(8) + 1e-6));
        let total = claims[1..]
            .iter()
            .fold(claims[0].clone(), |sum, claim| sum.zip(claim, |a, b| a + b));
        let shares = claims.map(|claim| claim.zip(&total, |claim, total| claim / total));

        let picture = |light: usize| {
            let parts = parents
                .iter()
                .zip(&shares)
                .map(|(&parent, share)| self.donors[parent][light].zip(share, |a, b| a * b));
            let blend = parts
                .reduce(|sum, part| sum.zip(&part, |a, b| a + b))
                .expect("there are parents");
            Plane::from_fn(SIZE.0, SIZE.1, |x, y| {
                blend.sample(
                    x as f32 + 0.5 + across.at(x, y),
                    y as f32 + 0.5 + down.at(x, y),
                )
            })
        };
        (0..self.donors[0].len()).map(picture).collect()
    }
}
