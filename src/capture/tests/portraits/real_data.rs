//! The portrait's checks on real photos.
//!
//! The limits were tuned on the first, third and so on of each set's people. These are the others.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::capture::{Photo, Purpose};
use vision::face::Detector;
use vision::face::Finder;
use vision::picture::{self, Plane};
use vision::portrait::{Check, assess, evenest_mix, of_head};

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../shared/data")
        .join(name)
}

pub fn detector() -> Finder {
    let onnx = std::fs::read(data("models/face_detection_yunet_2023mar.onnx")).unwrap();
    Finder::with_detector(Detector::new(&onnx).unwrap())
}

fn failed(file: &Path, finder: &Finder) -> Vec<Check> {
    let photo = Photo::open(file, Purpose::Enroll, false, finder)
        .unwrap()
        .unwrap();
    let assessment = assess(&of_head(&photo.pixels, &photo.face.pose), finder);
    assessment.failed().map(|one| one.check).collect()
}

#[test]
#[ignore = "needs ../shared/data"]
fn neutral_studio_photos_pass_every_check_in_every_group() {
    let (finder, labels) = (
        detector(),
        std::fs::read_to_string(data("london.csv")).unwrap(),
    );
    let mut groups: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for person in picture::folders_in(&data("london"))
        .unwrap()
        .iter()
        .skip(1)
        .step_by(2)
    {
        let id = person.file_name().unwrap().to_str().unwrap();
        let row = labels.lines().find(|row| row.starts_with(id)).unwrap();
        let (failures, all) = groups.entry(row.rsplit(',').next().unwrap()).or_default();
        *failures += usize::from(!failed(&person.join("neutral.jpg"), &finder).is_empty());
        *all += 1;
    }
    eprintln!("failed, of all: {groups:?}");
    assert_eq!(groups.values().map(|group| group.1).sum::<usize>(), 51);
    assert!(groups.values().map(|group| group.0).sum::<usize>() <= 1);
}

#[test]
#[ignore = "needs ../shared/data"]
fn closed_eyes_open_mouths_and_side_light_fail_their_own_checks() {
    let finder = detector();
    let expected = [
        ("sleepy", Check::EyesOpen, 6..=7),
        ("wink", Check::EyesOpen, 7..=7),
        ("surprised", Check::MouthClosed, 6..=7),
        ("leftlight", Check::EvenLight, 7..=7),
        ("rightlight", Check::EvenLight, 7..=7),
        ("normal", Check::EyesOpen, 0..=0),
        ("glasses", Check::EyesOpen, 0..=0),
        ("normal", Check::MouthClosed, 0..=0),
        ("noglasses", Check::MouthClosed, 0..=0),
        ("glasses", Check::MouthClosed, 0..=0),
        ("centerlight", Check::MouthClosed, 0..=0),
        ("normal", Check::EvenLight, 0..=0),
    ];
    for (shot, check, counts) in expected {
        let files = (2..=14)
            .step_by(2)
            .map(|nth| data(&format!("yale-a/subject{nth:02}.{shot}")));
        let count = files
            .filter(|file| failed(file, &finder).contains(&check))
            .count();
        eprintln!("{shot}: {count} of 7 fail {}", check.name());
        assert!(counts.contains(&count), "{shot}, {check:?}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_head_turned_by_24_degrees_fails_and_a_frontal_one_passes() {
    let (finder, mut judged) = (detector(), 0);
    for person in picture::folders_in(&data("yale-b-uncropped")).unwrap() {
        for file in picture::pictures_in(&person).unwrap() {
            let is_pose = |pose: &str| file.to_string_lossy().contains(pose);
            let is_turned = ["_P06", "_P07", "_P08"].into_iter().any(is_pose);
            if is_turned || is_pose("_P00") {
                assert_eq!(
                    failed(&file, &finder).contains(&Check::Pose),
                    is_turned,
                    "{file:?}"
                );
                judged += 1;
            }
        }
    }
    assert_eq!(judged, 11);
}

/// In percent: the darker cheek over the brighter, the darker eye over the face, and the spread of
/// light over the face.
fn lighting(face: &Plane) -> [f32; 3] {
    let mean = |left: usize, top: usize, width, height| {
        Plane::from_fn(width, height, |x, y| face.at(left + x, top + y)).mean()
    };
    let cheeks = [15, 113].map(|left| mean(left, 72, 40, 43));
    let eyes = [13, 111].map(|left| mean(left, 33, 44, 28));
    let level = face.mean();
    let spread = face.binned(12).map(|light| (light / level - 1.0).powi(2));
    let even = cheeks[0].min(cheeks[1]) / cheeks[0].max(cheeks[1]);
    [even, eyes[0].min(eyes[1]) / level, spread.mean().sqrt()].map(|share| 100.0 * share)
}

/// These weights were tuned on the first 14 people.
#[test]
#[ignore = "needs ../shared/data"]
fn the_chosen_lights_are_as_even_as_the_frontal_one_and_reach_the_eyes_without_it() {
    let lights = crate::rig::Rig::built_in().directions();
    let people = vision::yale_b::Person::read_all(&data("yale-b")).unwrap();
    let mut means = [[0.0; 3]; 3];
    for person in &people[14..] {
        let flashes = person.nearest(&lights).into_iter();
        let lit = Vec::from_iter(flashes.map(|flash| ((), flash.picture().unwrap())));
        let faces = [&lit[..1], &lit, &lit[1..]].map(|lit| evenest_mix(lit, 3).unwrap().1);
        for (mean, face) in means.iter_mut().zip(&faces) {
            let measures = mean.iter_mut().zip(lighting(face));
            measures.for_each(|(mean, value)| *mean += value / 14.0);
        }
    }
    let [frontal, chosen, without] = means;
    eprintln!(
        "cheeks, eyes and spread: frontal {frontal:.0?}, chosen {chosen:.0?}, without the frontal {without:.0?}"
    );
    assert!(
        chosen[0] > frontal[0] - 1.0 && chosen[1] > 0.9 * frontal[1] && chosen[2] <= frontal[2]
    );
    assert!(without[0] > 80.0 && without[1] > 0.6 * frontal[1]);
}

#[test]
#[ignore = "needs ../shared/data"]
fn icaos_sample_record_holds_a_picture() {
    let photo = picture::open(&data("iso/dg2-all-fields.dat")).unwrap();
    assert_eq!((photo.width(), photo.height()), (413, 531));
}
