//! The quality checks, on generated faces whose truth is known.

use super::*;
use crate::capture::checks::{Irises, blur};
use vision::Direction;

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
fn blur_is_judged_by_degree_and_a_small_picture_is_not_blurred() {
    let sharp = Head::generate(1).face(1.0).crop(Direction::FRONTAL);
    assert_eq!(blur(&sharp, 1.0, true), None);
    assert_eq!(blur(&sharp.blurred(8.0), 1.0, false), Some(Flaw::Blurred));
    assert_eq!(
        blur(&sharp.resized(28, 32).resized(168, 192), 1.0 / 6.0, true),
        None
    );
}
