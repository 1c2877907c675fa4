//! Each method against generated heads, whose truth is known. Their pictures have what the methods
//! do not model: highlights, light under the skin and light from the dome's walls.

use std::f32::consts::PI;

use super::integrate::integrate;
use super::*;
use crate::Direction;
use crate::generated::Head;
use crate::matching::Subspace;
use crate::picture::Plane;

struct FrameSet {
    truth: Surface,
    lights: Vec<Direction>,
    pictures: Vec<Plane>,
}

impl FrameSet {
    fn new(seed: u64) -> Self {
        let (face, lights) = (
            Head::generate(seed).face(0.5),
            crate::generated::nine_lights(),
        );
        Self {
            truth: face.surface(),
            pictures: lights.iter().map(|&light| face.gray(light)).collect(),
            lights,
        }
    }

    fn recover(&self) -> Result<Surface, ShapeError> {
        let shots: Vec<_> = self.lights.iter().copied().zip(&self.pictures).collect();
        Surface::recover(&shots)
    }

    fn normal_errors(&self) -> Plane {
        let found = self.recover().unwrap().relief.normals;
        let pairs = found.iter().zip(&self.truth.relief.normals);
        let degrees = pairs.map(|(&a, &b)| dot(a, b).min(1.0).acos().to_degrees());
        Plane::new(84, 96, degrees.collect())
    }
}

/// The root mean square difference, less any constant offset.
fn spread(a: &Plane, b: &Plane) -> f32 {
    let difference = a.zip(b, |a, b| a - b);
    let offset = difference.mean();
    difference.map(|d| (d - offset).powi(2)).mean().sqrt()
}

fn log(picture: &Plane) -> Plane {
    let floor = 0.02 * picture.mean();
    picture.map(|value| (value + floor).ln())
}

#[test]
fn integration_undoes_differences() {
    let hill = Plane::from_fn(31, 20, |x, y| (0.3 * x as f32).sin() * y as f32 + x as f32);
    let across = |x, y| hill.at(x + 1, y) - hill.at(x, y);
    let down = |x, y| hill.at(x, y + 1) - hill.at(x, y);
    assert!(spread(&integrate((31, 20), across, down), &hill) < 1e-2);
}

#[test]
fn stereo_recovers_normals_albedo_and_depth_from_the_nine_lights() {
    const MM_PER_PIXEL: f32 = 2.0 * 63.0 / 98.0;
    for seed in 0..8 {
        let frames = FrameSet::new(seed);
        let (found, truth) = (frames.recover().unwrap(), &frames.truth);
        let degrees = frames.normal_errors().quantile(0.5);
        let albedo = found
            .albedo
            .zip(&truth.albedo, |a, b| (a / b - 1.0).abs())
            .quantile(0.5);
        // The window's lower corners lie past the jaw, over a cliff that no normal shows.
        let middle = |s: &Surface| Plane::from_fn(60, 80, |x, y| s.relief.depth.at(x + 12, y + 4));
        let depth = MM_PER_PIXEL * spread(&middle(&found), &middle(truth));
        let errors = format!("head {seed}: {degrees} degrees, {albedo} in albedo, {depth} mm");
        assert!(degrees < 3.0 && albedo < 0.1 && depth < 2.5, "{errors}");
    }
}

#[test]
fn stereo_leaves_out_a_shadow_and_a_highlight() {
    let mut frames = FrameSet::new(0);
    frames.lights = hemisphere(9, 40.0);
    let matte = |&light| frames.truth.render(light, Shadows::Attached);
    frames.pictures = frames.lights.iter().map(matte).collect();
    frames.pictures[2] = frames.pictures[2].map(|value| 0.03 * value);
    frames.pictures[5] = frames.pictures[5].map(|value| 1.6 * value);
    let degrees = frames.normal_errors().quantile(0.75);
    assert!(degrees < 1.0, "{degrees}");
}

#[test]
fn stereo_refuses_lights_in_a_plane_and_survives_black_or_white_pictures() {
    let mut frames = FrameSet::new(0);
    for level in [0.0, 1.0] {
        frames.pictures.fill(Plane::filled(84, 96, level));
        assert_eq!(frames.recover().unwrap().relief.depth.mean(), 0.0);
    }
    frames.lights = [0.0, 30.0, 60.0]
        .map(|polar| Direction::from_polar(polar, 90.0))
        .into();
    assert_eq!(frames.recover().err(), Some(ShapeError::LightsInOnePlane));
}

#[test]
fn a_relit_face_is_like_the_head_under_that_light_and_needs_its_cast_shadows() {
    let found = FrameSet::new(0).recover().unwrap();
    for (polar, around) in [(30.0, -90.0), (60.0, -100.0), (55.0, 0.0), (70.0, 170.0)] {
        let light = Direction::from_polar(polar, around);
        let real = Subspace::spanning(&[Head::generate(0).face(0.5).gray(light).values()]);
        let miss = |shadows| real.distance(found.render(light, shadows).values());
        assert!(miss(Shadows::Cast) < 0.15, "{polar},{around}");
        assert!(polar < 45.0 || miss(Shadows::Cast) < miss(Shadows::Attached));
    }
}

#[test]
fn a_flat_cards_harmonic_images_are_the_lambertian_coefficients() {
    let albedo = Plane::filled(4, 4, 1.0);
    let card = Surface {
        relief: Relief::from_depth(albedo.clone()),
        albedo,
    };
    let mut expected = [0.0; 9];
    (expected[0], expected[3], expected[7]) =
        (PI * 0.2821, 2.0 * PI / 3.0 * 0.4886, PI / 4.0 * 0.6308);
    for (image, expected) in card.harmonic_images().iter().zip(expected) {
        assert!(
            (image.mean() - expected).abs() < 0.005,
            "{} {expected}",
            image.mean()
        );
    }
}

#[test]
fn harmonic_images_hold_cast_shadows_and_span_the_heads_pictures() {
    let frames = FrameSet::new(0);
    let images = frames.recover().unwrap().harmonic_images();
    let plane = Subspace::spanning(&images.each_ref().map(Plane::values));
    let miss = |seed| {
        let picture = Head::generate(seed)
            .face(0.5)
            .gray(Direction::from_polar(35.0, -60.0));
        plane.distance(picture.values())
    };
    assert!(miss(0) < 0.1 && miss(1) > 2.5 * miss(0));

    // At the foot of a tall wall, half the sky is hidden.
    let depth = Plane::from_fn(8, 200, |x, _| 500.0 * f32::from(x < 3));
    let wall = Surface {
        albedo: depth.map(|_| 1.0),
        relief: Relief::from_depth(depth),
    };
    let [ambient, ..] = wall.harmonic_images();
    assert!((ambient.at(5, 100) / ambient.at(1, 100) - 0.5).abs() < 0.03);
}

#[test]
fn min_and_median_come_nearer_the_albedo_than_their_pictures_do() {
    let lights =
        [(55.0, 90.0), (55.0, -90.0), (50.0, 0.0)].map(|(p, a)| Direction::from_polar(p, a));
    for seed in 0..4 {
        let face = Head::generate(seed).face(0.5);
        let (pictures, truth) = (
            lights.map(|light| face.gray(light)),
            log(&face.surface().albedo),
        );
        let miss = |picture: &Plane| spread(&log(picture), &truth);
        for (operator, count) in [
            (Operator::Min, 2),
            (Operator::Min, 3),
            (Operator::Median, 3),
        ] {
            let given = &pictures.each_ref()[..count];
            let best_given = given
                .iter()
                .map(|picture| miss(picture))
                .fold(f32::MAX, f32::min);
            let found = miss(&operator.reflectance(given).unwrap());
            let blank = miss(&truth.map(|_| 1.0));
            assert!(
                found < blank.min(0.6 * best_given),
                "{operator:?} of {count}: {found} against {best_given}"
            );
        }
    }
}

#[test]
fn shadow_edges_in_different_places_vanish_from_the_reflectance() {
    let albedo = Head::generate(0).face(0.5).surface().albedo;
    let shaded = |edge| {
        Plane::from_fn(84, 96, |x, y| {
            albedo.at(x, y) * if x < edge { 0.4 } else { 1.0 }
        })
    };
    let pictures = [20, 42, 60].map(shaded);
    for (operator, least) in [(Operator::Min, 2), (Operator::Median, 3)] {
        let given = &pictures.each_ref()[..least];
        let miss = spread(&log(&operator.reflectance(given).unwrap()), &log(&albedo));
        assert!(miss < 0.03, "{operator:?}: {miss}");
        assert_eq!(
            operator.reflectance(&given[1..]),
            Err(ShapeError::TooFewPictures(least))
        );
    }
}
