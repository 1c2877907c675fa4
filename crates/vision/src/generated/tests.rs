//! Generated people are repeatable, fill the face window as real ones do, and can be told apart.

use super::*;
use crate::Direction;
use crate::face::window;
use crate::matching::{Matcher, MemoryGallery, Search};
use crate::picture::{Plane, Point, Warp};

fn frontal(head: Head) -> Plane {
    head.face(1.0).crop(Direction::FRONTAL)
}

fn patch(picture: &Plane, center: Point, size: usize) -> Plane {
    picture.warped(
        &Warp::shift(center.add_scalar(size as f32 / -2.0)),
        size,
        size,
    )
}

#[test]
fn a_seed_is_one_person_whether_sculpted_whole_or_as_a_face() {
    let head = Head::generate(3);
    assert_eq!(frontal(head), frontal(head));
    let albedo = |bust: Bust| {
        bust.surface().albedo.warped(
            &bust.seen_at(&Warp::identity()),
            window::WIDTH,
            window::HEIGHT,
        )
    };
    let difference = |other| {
        albedo(head.face(1.0))
            .zip(&albedo(other), |a, b| (a - b).abs())
            .mean()
    };
    assert!(difference(head.bust(1.0)) < 1e-5);
    assert!(difference(Head { seed: 4, ..head }.face(1.0)) > 0.005);
}

#[test]
fn any_run_of_seeds_spans_the_skin_tones() {
    let mut fifths = [0; 5];
    (700..900).for_each(|seed| fifths[(5.0 * Head::generate(seed).tone) as usize] += 1);
    assert!(
        fifths.iter().all(|count| (38..=42).contains(count)),
        "{fifths:?}"
    );
    let albedo = |tone| {
        Head {
            tone,
            ..Head::generate(0)
        }
        .face(0.25)
        .surface()
        .albedo
        .quantile(0.5)
    };
    assert!(albedo(0.0) > 0.4 && albedo(1.0) < 0.07);
}

#[test]
fn pupils_lie_on_the_windows_eyes_and_a_blink_or_glare_hides_them() {
    for head in (0..6).map(Head::generate) {
        let darkest = |head: Head| {
            window::EYES.map(|eye| patch(&frontal(head), eye - Point::y() * 2.0, 6).quantile(0.0))
        };
        assert!(darkest(head).iter().all(|&level| level < 0.06), "{head:?}");
        assert!(
            darkest(Head {
                eyes_closed: true,
                ..head
            })
            .iter()
            .all(|&level| level > 0.15),
            "{head:?}"
        );
        assert_eq!(
            darkest(Head {
                glasses: Some(Glasses::Glaring),
                ..head
            }),
            [1.0; 2]
        );
        assert!(
            darkest(Head {
                glasses: Some(Glasses::Clear),
                ..head
            })
            .iter()
            .all(|&level| level < 0.06)
        );
    }
}

#[test]
fn a_light_at_the_pictures_left_lights_that_cheek() {
    let picture = Head::generate(0)
        .face(1.0)
        .crop(Direction::from_polar(75.0, 90.0));
    let [left, right] = [25.0, 143.0].map(|x| patch(&picture, Point::new(x, 100.0), 20).mean());
    assert!(left > 5.0 * right, "{left} against {right}");
}

#[test]
fn the_enrolled_are_matched_under_new_light_and_strangers_are_not() {
    let faces: Vec<Bust> = (0..24).map(|seed| Head::generate(seed).face(1.0)).collect();
    let lights = crate::generated::nine_lights();
    let matcher = Matcher::subspace_only(crate::face::Finder::guided(), 0.01);
    let mut gallery = MemoryGallery::new(matcher.clone());
    for (person, face) in faces[..12].iter().enumerate() {
        let lit = |&light| crate::matching::LitPicture {
            plane: face.crop(light),
            light: Some(light),
        };
        let template = matcher.template(&lights.iter().map(lit).collect::<Vec<_>>(), None);
        gallery.insert(person, [template.unwrap()].into());
    }
    for (person, face) in faces.iter().enumerate() {
        let light = Direction::from_polar(35.0, 100.0 * person as f32);
        let probe = matcher.probe_of_crop(&face.crop(light)).unwrap();
        let found = gallery
            .compare(&probe, Search::default())
            .identification(0.01);
        assert_eq!(found.matched(), (person < 12).then_some(&person));
    }
}

mod real_data {
    use super::*;
    use crate::face::{Detector, Finder, guide};

    #[test]
    #[ignore = "needs ../shared/data"]
    fn a_detector_trained_on_real_faces_finds_generated_ones_where_they_sit() {
        let model = "../../../shared/data/models/face_detection_yunet_2023mar.onnx";
        let model = std::fs::read(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(model));
        let finder = Finder::with_detector(Detector::new(&model.unwrap()).unwrap());
        let pose = guide(640, 480);
        for seed in 0..10 {
            let (head_covering, glasses) = (seed == 8, (seed == 9).then_some(Glasses::Clear));
            let bust = Head {
                head_covering,
                glasses,
                ..Head::generate(seed)
            }
            .bust(1.0);
            let frame = bust
                .gray(Direction::FRONTAL)
                .warped(&bust.seen_at(&pose), 640, 480);
            let face = finder.find(&frame.map(f32::sqrt)).unwrap();
            let off = window::distance(&pose, &face.landmarks.expect("the detector saw it").pose());
            assert!(off < 10.0, "head {seed} is {off} units off");
        }
    }
}
