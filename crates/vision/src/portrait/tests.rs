//! The checks, on generated heads and on real faces.

use image::{RgbImage, imageops};

use super::*;
use crate::Direction;
use crate::face::{Finder, guide, window};
use crate::generated::{Glasses, Head};
use crate::picture::Warp;

/// A well-exposed 640x480 frame of a head at `off` from the guide, before a light backdrop.
pub(super) fn frame(head: Head, light: Direction, off: Warp) -> RgbImage {
    let bust = head.bust(1.0);
    let to_bust = bust.seen_at(&guide(640, 480).after(&off));
    let bands = bust.lit(light).map(|band| band.warped(&to_bust, 640, 480));
    let cover = bust.coverage().warped(&to_bust, 640, 480);
    RgbImage::from_fn(640, 480, |x, y| {
        let (x, y) = (x as usize, y as usize);
        let light = |band: &crate::picture::Plane| band.at(x, y) + 0.6 * (1.0 - cover.at(x, y));
        bands
            .each_ref()
            .map(|band| (255.0 * light(band).max(0.0).powf(1.0 / 2.2)) as u8)
            .into()
    })
}

fn failed(frame: &RgbImage, off: Warp) -> Vec<Check> {
    let portrait = of_head(frame, &guide(640, 480).after(&off));
    assess(&portrait, &Finder::guided())
        .failed()
        .map(|one| one.check)
        .collect()
}

fn failed_by(head: Head, light: Direction) -> Vec<Check> {
    failed(&frame(head, light, Warp::identity()), Warp::identity())
}

#[test]
fn every_skin_tone_passes_with_its_eyes_open_and_fails_with_them_closed() {
    for seed in 0..8 {
        let head = Head::generate(seed);
        assert_eq!(failed_by(head, Direction::FRONTAL), [], "seed {seed}");
        let closed = Head {
            eyes_closed: true,
            ..head
        };
        assert_eq!(
            failed_by(closed, Direction::FRONTAL),
            [Check::EyesOpen],
            "seed {seed}"
        );
    }
}

#[test]
fn clear_glasses_and_a_head_covering_pass_and_glare_and_side_light_do_not() {
    let wearing = |glasses, head_covering| Head {
        glasses: Some(glasses),
        head_covering,
        ..Head::generate(3)
    };
    assert_eq!(
        failed_by(wearing(Glasses::Clear, true), Direction::FRONTAL),
        []
    );
    assert!(
        failed_by(wearing(Glasses::Glaring, false), Direction::FRONTAL).contains(&Check::Glare)
    );
    assert!(
        failed_by(Head::generate(3), Direction::from_polar(60.0, 90.0)).contains(&Check::EvenLight)
    );
}

#[test]
fn each_fault_of_the_picture_fails_its_check() {
    let sound = frame(Head::generate(2), Direction::FRONTAL, Warp::identity());
    let changed = |change: &dyn Fn(u32, u32, [u8; 3]) -> [u8; 3]| {
        RgbImage::from_fn(640, 480, |x, y| change(x, y, sound[(x, y)].0).into())
    };
    let is_beside = |x: u32| x.abs_diff(320) > 140;
    let in_mouth = |x: u32, y: u32| x.abs_diff(320) < 22 && y.abs_diff(325) < 10;
    let faults = [
        (imageops::blur(&sound, 3.0), Check::Focus),
        (
            changed(&|_, _, rgb| rgb.map(|code| code / 4)),
            Check::Exposure,
        ),
        (
            changed(&|_, _, rgb| rgb.map(|code| code.saturating_mul(3))),
            Check::Exposure,
        ),
        (changed(&|_, _, rgb| [rgb[1]; 3]), Check::Color),
        (
            changed(&|_, _, [red, green, blue]| [blue, green, red]),
            Check::Color,
        ),
        (
            changed(&|x, _, rgb| if is_beside(x) { [40; 3] } else { rgb }),
            Check::BackgroundLight,
        ),
        (
            changed(&|x, y, rgb| {
                if is_beside(x) {
                    [(y * 7 % 128 + 128) as u8; 3]
                } else {
                    rgb
                }
            }),
            Check::BackgroundPlain,
        ),
        (
            changed(&|x, y, rgb| if in_mouth(x, y) { [20; 3] } else { rgb }),
            Check::MouthClosed,
        ),
    ];
    for (frame, check) in faults {
        assert!(
            failed(&frame, Warp::identity()).contains(&check),
            "{check:?}"
        );
    }
    for (off, check) in [
        (window::nudge(0.0, -70.0, 1.0, 0.0), Check::Framing),
        (window::nudge(0.0, 0.0, 0.85, 0.0), Check::EyeDistance),
    ] {
        assert_eq!(
            failed(&frame(Head::generate(2), Direction::FRONTAL, off), off),
            [check]
        );
    }
    let crop = assess(&of_face(&sound, &guide(640, 480)), &Finder::guided());
    let failed: Vec<Check> = crop.failed().map(|one| one.check).collect();
    assert!(
        failed.starts_with(&[Check::HeadSize, Check::HeadPosition]),
        "{failed:?}"
    );
}
