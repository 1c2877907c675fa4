use super::*;
use crate::face::guide;
use crate::generated::Head;
use crate::picture::{self, PictureError, Warp};
use crate::portrait::record::picture_in;
use crate::portrait::tests::frame;
use crate::{Direction, portrait};

/// With about 115 pixels between the eyes, from a frame whose top `cut` rows are missing.
fn stored(cut: u32) -> Portrait {
    let mut frame = frame(Head::generate(2), Direction::FRONTAL, Warp::identity());
    frame = image::imageops::resize(&frame, 768, 576, image::imageops::CatmullRom);
    let rest = image::imageops::crop_imm(&frame, 0, cut, 768, 576 - cut).to_image();
    let up = Warp::shift([0.0, -(cut as f32)].into());
    portrait::of_head(&rest, &up.after(&guide(768, 576)))
}

fn written(
    stored: &Portrait,
    format: Format,
    size: &str,
    max_bytes: Option<usize>,
) -> Result<PortraitFile, FileError> {
    let size = size.parse().ok();
    let options = FileOptions {
        size,
        max_bytes,
        ..FileOptions::new(format)
    };
    options.encode(stored, &Finder::guided())
}

fn failed(file: &PortraitFile) -> Vec<Check> {
    file.assessment.failed().map(|one| one.check).collect()
}

#[test]
fn the_checks_and_the_records_type_are_those_of_the_picture_that_is_written() {
    let (whole, tight) = (stored(0), stored(70));
    for (stored, size, expected) in [
        (&whole, "", vec![]),
        (&whole, "413x531", vec![]),
        (&whole, "400x600", vec![]),
        (&whole, "600x600", vec![Check::Framing]),
        (&whole, "280x360", vec![Check::EyeDistance]),
        (&tight, "413x531", vec![Check::Framing]),
    ] {
        let file = written(stored, Format::IsoRecord, size, None).unwrap();
        assert_eq!(failed(&file), expected, "{size}");
        // The face image type of a 2005 record with two landmarks.
        assert_eq!(file.bytes[50], u8::from(expected.is_empty()), "{size}");
    }
}

#[test]
fn enlarging_does_not_pass_the_eye_distance() {
    let small = encoding::resized(&stored(0), "280x360".parse().unwrap());
    let file = written(&small, Format::Jpeg, "413x531", None).unwrap();
    assert!(failed(&file).contains(&Check::EyeDistance) && !file.is_full_frontal);
    assert!(file.warning.unwrap().contains("enroll again"));
}

#[test]
fn a_limit_is_met_and_mostly_used_and_a_face_that_suffers_is_told() {
    let stored = stored(0);
    for standard in Standard::ALL {
        for (most, suffers) in [
            (20_000, false),
            (12_000, false),
            (4_000, true),
            (1_500, true),
        ] {
            let options = FileOptions {
                standard,
                max_bytes: Some(most),
                ..FileOptions::new(Format::IsoRecord)
            };
            let file = options.encode(&stored, &Finder::guided()).unwrap();
            assert!((most * 9 / 10..=most).contains(&file.bytes.len()), "{most}");
            assert_eq!(file.warning.is_some(), suffers, "{most}");
            let picture = picture_in(&file.bytes).unwrap().unwrap();
            assert_eq!(
                image::load_from_memory(picture).unwrap().height(),
                file.height
            );
        }
    }
}

#[test]
fn a_size_that_was_asked_for_is_kept_or_else_refused() {
    let stored = stored(0);
    let file = written(&stored, Format::Jpeg, "413x531", Some(8_000)).unwrap();
    assert_eq!((file.width, file.height), (413, 531));
    assert!(file.warning.unwrap().contains("lost detail"));
    for (format, size, most) in [
        (Format::Jpeg, "413x531", 2_000),
        (Format::Png, "413x531", 20_000),
        (Format::Jpeg, "", 0),
    ] {
        let refused = written(&stored, format, size, Some(most));
        assert!(matches!(refused, Err(FileError::DoesNotFit { least, .. }) if least > most));
    }
}

#[test]
fn each_record_is_listed_and_opened_as_a_photo_and_is_refused_when_cut_short() {
    let (stored, folder) = (stored(0), tempfile::tempdir().unwrap());
    let path = folder.path().join("face.iso");
    for standard in Standard::ALL {
        let options = FileOptions {
            standard,
            ..FileOptions::new(Format::IsoRecord)
        };
        let bytes = options.encode(&stored, &Finder::guided()).unwrap().bytes;
        std::fs::write(&path, &bytes).unwrap();
        assert_eq!(picture::pictures_in(folder.path()).unwrap().len(), 1);
        let opened = picture::open(&path).unwrap().into_rgb8();
        assert_eq!(opened.dimensions(), stored.image.dimensions());
        std::fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
        assert!(matches!(
            picture::open(&path),
            Err(PictureError::Record { .. })
        ));
    }
}
