//! The portrait's checks on real photos.
//!
//! The limits were tuned on the first, third and so on of each set's people. These are the others.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::capture::{Photo, Purpose};
use vision::face::Detector;
use vision::face::Finder;
use vision::picture;
use vision::portrait::{Check, assess, of_head};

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
        ("normal", Check::MouthClosed, 0..=2),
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
