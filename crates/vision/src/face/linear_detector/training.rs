//! Learning the linear detector's filters from generated heads, by linear discriminant analysis.
//!
//! A filter is the mean descriptor of faces under one light, whitened by the covariance of descriptors
//! taken off the face. Whitening discounts what any picture has, such as straight edges.
//!
//! After changing descriptors or heads, write `filters.bin` anew:
//! `WRITE_TRAINED=1 cargo test --lib training -- --ignored`

use nalgebra::{DMatrix, DVector, Vector3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rayon::prelude::*;

use super::{CoarseDescriptor, FILTERS, Int4Vector, LinearDetector};
use crate::Direction;
use crate::face::{Canvas, Region, window};
use crate::generated::{Bust, Head};
use crate::picture::{Plane, Point, Warp};

const HEADS: u64 = 40;
/// Azimuth and elevation in degrees. Each is also mirrored.
#[rustfmt::skip]
const LIGHTS: [(f32, f32); FILTERS / 2] = [
    (0.0, 0.0), (0.0, 20.0), (0.0, -30.0), (0.0, 50.0), (0.0, 80.0), (30.0, 10.0),
    (55.0, 0.0), (75.0, 0.0), (100.0, 0.0), (65.0, 45.0), (60.0, -35.0), (110.0, 40.0),
];
/// Window units around the face that are photographed.
const MARGIN: f32 = 112.0;
/// Of the mean variance, added to the covariance so that its rarest directions are not trusted.
const RIDGE: f32 = 0.1;

/// Descriptors of one picture: on the face, and off it.
struct Lesson {
    faces: [CoarseDescriptor; 3],
    misses: [CoarseDescriptor; 5],
}

fn train() -> LinearDetector {
    let lessons: Vec<Lesson> = (0..HEADS).into_par_iter().flat_map_iter(lessons).collect();
    let column = |descriptor: &CoarseDescriptor| {
        DVector::from_iterator(CoarseDescriptor::LEN, descriptor.values.map(f32::from))
    };
    let misses: Vec<_> = lessons
        .iter()
        .flat_map(|lesson| &lesson.misses)
        .map(column)
        .collect();
    let misses = DMatrix::from_columns(&misses);
    let covariance = &misses * misses.transpose() / misses.ncols() as f32;
    let ridge = DMatrix::from_diagonal_element(
        CoarseDescriptor::LEN,
        CoarseDescriptor::LEN,
        RIDGE * covariance.diagonal().mean(),
    );
    let whitening = (&covariance + ridge).cholesky().unwrap();
    LinearDetector(std::array::from_fn(|light| {
        let faces = lessons
            .iter()
            .skip(light)
            .step_by(FILTERS)
            .flat_map(|lesson| &lesson.faces);
        let filter = whitening
            .solve(&faces.map(column).sum::<DVector<f32>>())
            .normalize();
        Int4Vector::new(
            filter.as_slice(),
            1.0 / filter.dot(&(&covariance * &filter)).sqrt(),
        )
    }))
}

/// One head under each filter's light.
fn lessons(seed: u64) -> Vec<Lesson> {
    let bust = Head::generate(seed).bust(0.5);
    let mut random = Pcg32::seed_from_u64(seed);
    let mut lessons = Vec::new();
    for (azimuth, elevation) in LIGHTS {
        let (azimuth, elevation) = (azimuth.to_radians(), elevation.to_radians());
        let toward = Vector3::new(
            azimuth.sin() * elevation.cos(),
            elevation.sin(),
            azimuth.cos() * elevation.cos(),
        );
        let [_, lit, _] = bust.lit(Direction::from_vector(toward).unwrap());
        for mirror in [1.0, -1.0] {
            let pose = bust.seen_at(&Warp::identity()).after(&stretch(mirror, 1.0));
            let canvas = Canvas::new(
                &Region::new(&photograph(&bust, &lit, &mut random), &pose, MARGIN),
                MARGIN,
            );
            let mut within = |most: f32| random.random_range(-most..most);
            let faces = [(); 3].map(|()| {
                let moved =
                    window::nudge(within(7.0), within(7.0), 1.0 + within(0.06), within(3.0));
                canvas.descriptor(&moved.after(&stretch(1.0, 1.0 + within(0.05))))
            });
            let misses = [(); 5].map(|()| {
                let (far, (sin, cos)) =
                    (80.0 + within(55.0), within(std::f32::consts::PI).sin_cos());
                canvas.descriptor(&window::nudge(far * cos, far * sin, 0.9 + within(0.3), 0.0))
            });
            lessons.push(Lesson { faces, misses });
        }
    }
    lessons
}

/// A lit bust as some camera in some room might show it.
fn photograph(bust: &Bust, lit: &Plane, random: &mut Pcg32) -> Plane {
    let [_, room, _] = bust.room_lit();
    let (ambient, backdrop) = (
        random.random_range(0.1..0.55f32).powi(2),
        random.random_range(0.0..0.6f32).powi(2),
    );
    let scene = lit
        .zip(&room, |lamp, room| lamp + ambient * room)
        .zip(bust.coverage(), |body, covered| {
            body + 0.5 * backdrop * (1.0 - covered)
        });
    let white = scene
        .warped(
            &bust
                .seen_at(&Warp::identity())
                .after(&Warp::scaling(4.0, 4.0)),
            42,
            48,
        )
        .quantile(0.95);
    let gamma = random.random_range(0.5..1.0);
    let mut picture = scene
        .map(|light| 0.7 * (light.max(0.0) / white).powf(gamma))
        .blurred(random.random_range(0.3..1.3));
    picture
        .values_mut()
        .iter_mut()
        .for_each(|value| *value += random.random_range(-0.01..0.01));
    picture
}

fn stretch(x: f32, y: f32) -> Warp {
    let about: Point = window::CENTER;
    Warp::shift(about)
        .after(&Warp::scaling(x, y))
        .after(&Warp::shift(-about))
}

mod endurance {
    use super::*;

    #[test]
    #[ignore = "needs several seconds"]
    fn the_built_in_filters_are_what_training_gives() {
        let trained = train();
        if std::env::var_os("WRITE_TRAINED").is_some() {
            let path = concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/src/face/linear_detector/filters.bin"
            );
            return std::fs::write(path, Int4Vector::to_bytes(&trained.0)).unwrap();
        }
        for descriptor in lessons(HEADS).iter().flat_map(|lesson| &lesson.faces) {
            let (built_in, trained) = (
                LinearDetector::get().score(descriptor),
                trained.score(descriptor),
            );
            assert!(
                (built_in - trained).abs() < 0.05 * trained,
                "{built_in} against {trained}"
            );
        }
    }
}
