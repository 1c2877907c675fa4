//! The quality checks, on generated faces whose truth is known.

use rand::{RngExt, SeedableRng};

use super::*;
use crate::capture::checks::{Irises, MM_A_UNIT, blur, is_flat};
use crate::sim::Paper;
use vision::Direction;
use vision::picture::Plane;

/// Prints of every kind: flat, and bent each way about three axes, each matte and with three glosses.
pub fn papers() -> Vec<Paper> {
    let bends = [300.0, 120.0, -200.0]
        .into_iter()
        .flat_map(|radius| [0.0, 35.0, 90.0].map(|lean| (radius, lean)));
    let glosses = [None, Some(20.0), Some(200.0), Some(2000.0)];
    let bends = bends.chain([(f32::INFINITY, 0.0)]);
    bends
        .flat_map(|(radius, lean)| {
            glosses.map(|gloss| Paper {
                radius,
                lean,
                gloss,
            })
        })
        .collect()
}

/// A print of a face crop under a light, as a noisy sensor that clips sees it.
pub fn printed(photo: &Plane, paper: &Paper, light: Direction) -> Plane {
    let size = (photo.width(), photo.height());
    let (diffuse, gloss) = paper.lit(Some(light), size, MM_A_UNIT, Rig::built_in().dome);
    let mut random = rand_pcg::Pcg32::seed_from_u64(light.vector().x.to_bits().into());
    Plane::from_fn(size.0, size.1, |x, y| {
        (photo.at(x, y) * diffuse.at(x, y) + gloss.at(x, y) + random.random_range(-0.015..0.015))
            .clamp(0.0, 1.0)
    })
}

#[test]
fn a_blink_is_seen_in_every_skin_tone_and_open_eyes_never_are() {
    let lights = Rig::built_in().directions();
    for seed in 0..12 {
        let open = Head::generate(seed).face(1.0);
        let closed = Head {
            eyes_closed: true,
            ..Head::generate(seed)
        }
        .face(1.0);
        let irises = Irises::find(&[&open.crop(lights[0])]);
        assert!(irises.closed_in(&closed.crop(lights[0])), "seed {seed}");
        // The crops are each exposed for themselves, which only makes shadowed eyes harder.
        assert!(
            !lights
                .iter()
                .any(|&light| irises.closed_in(&open.crop(light))),
            "seed {seed}"
        );
    }
}

#[test]
fn a_print_is_flat_however_bent_or_glossy_and_a_face_is_not_even_under_one_other_light() {
    let lights = Rig::built_in().directions();
    let face = Head::generate(1).face(1.0);
    let frontal = face.crop(lights[0]);
    for &light in &lights[1..] {
        assert!(!is_flat(&frontal, &[&face.crop(light)]), "{light:?}");
    }
    for paper in papers() {
        let [first, second, third] = [0, 8, 4].map(|nth| printed(&frontal, &paper, lights[nth]));
        assert!(is_flat(&first, &[&second, &third]), "{paper:?}");
    }
}

#[test]
fn blur_is_judged_by_degree_and_a_small_picture_is_not_blurred() {
    let sharp = Head::generate(1).face(1.0).crop(Direction::FRONTAL);
    assert_eq!(blur(&sharp, 1.0, true), None);
    assert_eq!(blur(&sharp.blurred(8.0), 1.0, false), Some(Flaw::Blurred));
    assert_eq!(
        blur(&sharp.resized(28, 32).resized(168, 192), 1.0 / 6.0, true),
        None
    );
}
