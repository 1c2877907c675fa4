use super::*;
use crate::generated::{Glasses, Head, nine_lights};

fn sweep(head: Head, lights: &[Direction]) -> Vec<(Direction, Plane)> {
    let face = head.face(0.5);
    lights.iter().map(|&l| (l, face.crop(l))).collect()
}

fn verdict(pictures: &[(Direction, Plane)]) -> Liveness {
    let responses = Responses {
        pictures,
        first_stays_on: false,
    };
    responses.examine().liveness
}

/// The frontal light, and six around it.
fn ring(polar: f32) -> Vec<Direction> {
    let around = (0..6).map(|nth| Direction::from_polar(polar, 60.0 * nth as f32));
    [Direction::FRONTAL].into_iter().chain(around).collect()
}

#[test]
fn a_face_passes_and_its_print_and_its_replay_are_named_under_wide_and_close_lights() {
    for (seed, lights) in (0..12).zip([nine_lights(), ring(18.0), ring(45.0)].iter().cycle()) {
        let head = Head {
            glasses: (seed % 4 == 1).then_some(Glasses::Clear),
            head_covering: seed % 5 == 2,
            ..Head::generate(seed)
        };
        let face = sweep(head, lights);
        assert_eq!(verdict(&face), Liveness::Passed, "{seed}");

        let printed = |&light: &Direction| (light, face[0].1.map(|ink| ink * light.vector().z));
        let print: Vec<_> = lights.iter().map(printed).collect();
        assert_eq!(verdict(&print), Liveness::Failed(Attack::Print), "{seed}");

        let mut replay = face.clone();
        (replay[1].0, replay[4].0) = (lights[4], lights[1]);
        assert_eq!(verdict(&replay), Liveness::Failed(Attack::Replay), "{seed}");
    }
}

#[test]
fn lights_that_cannot_tell_never_call_a_face_flat() {
    let line = [-60.0, -30.0, 0.0, 30.0, 60.0].map(|polar| Direction::from_polar(polar, 90.0));
    for (lights, why) in [
        (&ring(8.0)[..], Unchecked::CloseLights),
        (&line, Unchecked::CloseLights),
        (&nine_lights()[..3], Unchecked::FewLights),
        (&ring(130.0), Unchecked::FewLights),
        (&[], Unchecked::FewLights),
    ] {
        let face = sweep(Head::generate(1), lights);
        assert_eq!(verdict(&face), Liveness::NotChecked(why));
    }
}

#[test]
fn a_third_of_the_lights_may_be_dark_and_no_more() {
    let mut face = sweep(Head::generate(2), &nine_lights());
    for (dark, nth) in [5, 6, 2, 3, 1, 4, 7, 8, 0].into_iter().enumerate() {
        face[nth].1 = face[nth].1.map(|_| 0.0);
        let expected = match dark {
            0..3 => Liveness::Passed,
            _ => Liveness::NotChecked(Unchecked::DarkLights),
        };
        assert_eq!(verdict(&face), expected, "{dark}");
    }
}

#[test]
fn what_ignores_the_lights_is_a_screen() {
    let photo = Head::generate(3).face(0.5).crop(Direction::FRONTAL);
    let still: Vec<_> = ring(50.0).into_iter().map(|l| (l, photo.clone())).collect();
    assert_eq!(verdict(&still), Liveness::Failed(Attack::Screen));
    assert!(shines_by_itself(&photo.map(|glow| 1.02 * glow), &photo));
    let glare = Plane::from_fn(photo.width(), photo.height(), |x, y| {
        5.0 * f32::from(x.abs_diff(84) < 24 && y.abs_diff(96) < 24)
    });
    let dark_screen = photo.zip(&glare, |glow, glare| 1.4 * glow + glare);
    assert!(shines_by_itself(&dark_screen, &photo));
    assert!(!shines_by_itself(&dark_screen, &photo.map(|lit| 0.3 * lit)));
    assert!(!shines_by_itself(&photo, &photo.map(|lit| 0.7 * lit)));
}
