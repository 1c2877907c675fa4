//! Averaging generated heads into the mean face.
//!
//! After changing the heads, write `pictures.png` anew:
//! `WRITE_TRAINED=1 cargo test --lib training -- --ignored`

use super::{HEIGHT, WIDTH};
use crate::Direction;
use crate::generated::Head;
use crate::picture::{Plane, Warp};

const HEADS: u64 = 40;
/// Polar and around, in degrees: spread like a dome's lights, but alike on both sides.
#[rustfmt::skip]
const LIGHTS: [(f32, f32); 9] = [
    (0.0, 0.0), (70.0, 90.0), (70.0, -90.0), (58.0, 132.0), (58.0, -132.0),
    (73.0, 42.0), (73.0, -42.0), (50.0, 0.0), (80.0, 0.0),
];

fn average() -> image::GrayImage {
    let mut sum = Plane::filled(WIDTH, HEIGHT * LIGHTS.len(), 0.0);
    for face in (0..HEADS).map(|seed| Head::generate(seed).face(1.0)) {
        let window = face
            .seen_at(&Warp::identity())
            .after(&Warp::scaling(2.0, 2.0));
        let lit = LIGHTS.map(|(polar, around)| {
            face.lit(Direction::from_polar(polar, around))[1].warped(&window, WIDTH, HEIGHT)
        });
        let (light, exposure) = (lit.iter().flat_map(Plane::values), lit[0].mean());
        sum.values_mut()
            .iter_mut()
            .zip(light)
            .for_each(|(sum, light)| *sum += light / exposure);
    }
    let white = sum.quantile(0.9999);
    sum.map(|light| (light / white).sqrt()).to_gray()
}

mod endurance {
    use super::*;

    #[test]
    #[ignore = "needs several seconds"]
    fn the_built_in_mean_face_is_what_averaging_gives() {
        let path = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/src/matching/subspace/mean_face/pictures.png"
        );
        let averaged = average();
        if std::env::var_os("WRITE_TRAINED").is_some() {
            averaged.save(path).unwrap();
        }
        let built_in = image::open(path).unwrap().to_luma8();
        assert_eq!(built_in.dimensions(), averaged.dimensions());
        assert!(
            built_in
                .iter()
                .zip(averaged.iter())
                .all(|(a, b)| a.abs_diff(*b) <= 1)
        );
    }
}
