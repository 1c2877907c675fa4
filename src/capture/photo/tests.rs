//! Finding the face in photos: generated ones with no model, and real ones with the detector.

use image::{GenericImage, GrayImage};
use rand::{RngExt, SeedableRng};

use super::*;
use crate::generated_picture;
use vision::Direction;
use vision::generated::Head;

fn enrolled(image: impl Into<DynamicImage>, cropped: bool) -> Result<Photo, NoFace> {
    Photo::of(image.into(), Purpose::Enroll, cropped, &Finder::guided())
}

fn eye_pixels(photo: &Photo) -> f32 {
    photo.face.pose.scale() * window::EYE_DISTANCE
}

fn noise(seed: u64, blur: f32) -> GrayImage {
    let mut random = rand_pcg::Pcg32::seed_from_u64(seed);
    let grain = Plane::from_fn(168, 192, |_, _| random.random()).blurred(blur);
    grain
        .map(|value| 0.5 + (value - 0.5) * (1.0 + 2.0 * blur))
        .to_gray()
}

#[test]
fn content_and_not_size_tells_a_crop_from_a_thumbnail() {
    let thumbnail = generated_picture(1, 0.0, 0.0)
        .crop_imm(110, 0, 420, 480)
        .thumbnail_exact(168, 192);
    assert!((34.0..43.0).contains(&eye_pixels(&enrolled(thumbnail, false).unwrap())));
    let crop = Head::generate(1)
        .face(1.0)
        .crop(Direction::FRONTAL)
        .map(f32::sqrt);
    for (width, height) in [(168, 192), (84, 96)] {
        let crop = crop.resized(width, height);
        assert_eq!(
            enrolled(crop.to_gray(), false).unwrap().face,
            Face::of_crop(&crop)
        );
    }
}

#[test]
fn noise_is_no_face_even_if_it_is_called_a_crop() {
    for (seed, blur) in [(1, 0.1), (2, 1.0), (3, 3.0)] {
        for cropped in [false, true] {
            assert_eq!(
                enrolled(noise(seed, blur), cropped).err(),
                Some(NoFace::NotInPhoto)
            );
        }
    }
}

#[test]
fn a_face_with_a_blank_band_or_a_seam_is_damaged_and_a_crooked_print_is_not() {
    let photo = generated_picture(1, 0.0, 0.0).into_rgb8();
    let mut blanked = photo.clone();
    blanked
        .copy_from(&RgbImage::from_pixel(640, 160, [128; 3].into()), 0, 320)
        .unwrap();
    let tinted = RgbImage::from_fn(640, 480, |x, y| {
        let [red, green, blue] = photo[(x, y)].0;
        let is_past_damage = y >= if x < 300 { 96 } else { 80 };
        [
            red,
            green,
            blue.saturating_add(40 * u8::from(is_past_damage)),
        ]
        .into()
    });
    let crooked_print = RgbImage::from_fn(640, 480, |x, y| match y < 30 - x / 40 {
        true => [255; 3].into(),
        false => photo[(x, y)],
    });
    assert!(enrolled(crooked_print, false).is_ok());
    for damaged in [blanked, tinted] {
        assert_eq!(enrolled(damaged, false).err(), Some(NoFace::Damaged));
    }
}

#[test]
fn a_picture_of_any_shape_that_can_be_opened_is_answered() {
    for (width, height) in [(1, 1), (1, 50), (50, 1), (2, 3), (34, 1700)] {
        for (purpose, cropped) in [
            (Purpose::Enroll, false),
            (Purpose::Enroll, true),
            (Purpose::Recognize, false),
        ] {
            let blank = GrayImage::new(width, height).into();
            assert!(Photo::of(blank, purpose, cropped, &Finder::guided()).is_err());
        }
    }
}

mod real_data {
    use super::*;
    use crate::capture::tests::portraits::real_data::{data, detector};

    fn london(id: &str) -> DynamicImage {
        picture::open(&data(&format!("london/{id}/neutral.jpg"))).unwrap()
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn every_quarter_turn_is_undone() {
        let finder = detector();
        for person in picture::folders_in(&data("portraits"))
            .unwrap()
            .iter()
            .skip(1)
            .step_by(20)
        {
            let mut image = picture::open(&picture::pictures_in(person).unwrap()[0]).unwrap();
            for quarters in 0..4 {
                let photo = Photo::of(image.clone(), Purpose::Enroll, false, &finder).unwrap();
                let off = photo.face.pose.turn() - quarters as f32 * std::f32::consts::FRAC_PI_2;
                assert!(off.cos() > 0.9, "{person:?}, turned {quarters} times");
                image = image.rotate90();
            }
        }
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn a_face_on_a_scanned_page_keeps_its_resolution() {
        // A4 at 400 dpi.
        let mut page = RgbImage::from_pixel(3307, 4677, [250; 3].into());
        page.copy_from(&london("002").into_rgb8(), 300, 400)
            .unwrap();
        let [alone, on_page] = [london("002"), page.into()].map(|image| {
            eye_pixels(&Photo::of(image, Purpose::Enroll, false, &detector()).unwrap())
        });
        assert!(
            (on_page / alone - 1.0).abs() < 0.05,
            "{on_page} px, and alone {alone}"
        );
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn a_bystander_stops_an_enrollment_and_not_a_recognition() {
        let mut pair = RgbImage::from_pixel(1800, 810, [210; 3].into());
        pair.copy_from(&london("002").into_rgb8(), 495, 0).unwrap();
        pair.copy_from(&london("004").thumbnail(540, 540).into_rgb8(), 1250, 100)
            .unwrap();
        let photo = |purpose| Photo::of(pair.clone().into(), purpose, false, &detector());
        assert_eq!(photo(Purpose::Enroll).err(), Some(NoFace::TwoInPhoto));
        assert!(eye_pixels(&photo(Purpose::Recognize).unwrap()) > 100.0);
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn a_second_face_is_found_though_it_is_turned_or_small_on_a_page() {
        let [one, other] = ["002", "005"].map(|id| london(id).thumbnail(540, 540));
        for (size, other) in [((1080, 540), other.rotate90()), ((2480, 3508), other)] {
            let mut page = RgbImage::from_pixel(size.0, size.1, [250; 3].into());
            page.copy_from(&one.to_rgb8(), 0, 0).unwrap();
            page.copy_from(&other.into_rgb8(), 540, 0).unwrap();
            let photo = Photo::of(page.into(), Purpose::Enroll, false, &detector());
            assert_eq!(photo.err(), Some(NoFace::TwoInPhoto), "{size:?}");
        }
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn a_tilted_photo_is_leveled() {
        let turn = |picture: &Plane| {
            let photo = Photo::of(
                picture.to_gray().into(),
                Purpose::Enroll,
                false,
                &detector(),
            );
            photo.unwrap().face.pose.turn().to_degrees()
        };
        for (id, degrees) in [("001", 30.0_f32), ("002", -30.0), ("005", 40.0)] {
            let level = Plane::from_image(&london(id));
            let tilt = Warp::about(
                Point::repeat(405.0),
                1.0,
                degrees.to_radians(),
                Point::zeros(),
            );
            let error = turn(&level.warped(&tilt, 810, 810)) + degrees - turn(&level);
            assert!(error.abs() < 4.0, "{id}: {error} degrees");
        }
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn yale_b_crops_are_known_as_crops_and_noise_and_strips_are_not() {
        let finder = detector();
        for person in vision::yale_b::Person::read_all(&data("yale-b")).unwrap() {
            let frontal = person.nearest(&[Direction::FRONTAL])[0];
            let hardest = person.nearest(&[Direction::from_polar(85.0, 90.0)])[0];
            for (flash, purpose) in [(frontal, Purpose::Enroll), (hardest, Purpose::Recognize)] {
                let photo = Photo::open(&flash.path, purpose, false, &finder)
                    .unwrap()
                    .unwrap();
                assert_eq!(photo.face, Face::of_crop(&photo.light), "{:?}", flash.path);
            }
        }
        let strips = [(1, 1), (1, 50), (50, 1), (34, 1700)].map(|(x, y)| GrayImage::new(x, y));
        for image in (0..10)
            .map(|seed| noise(seed, 0.1 + seed as f32 / 2.0))
            .chain(strips)
        {
            for cropped in [false, true] {
                assert!(
                    Photo::of(image.clone().into(), Purpose::Enroll, cropped, &finder).is_err()
                );
            }
        }
    }
}
