//! Generated people and attacks on them, drawn straight into the face window with a sensor's noise.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rayon::prelude::*;

use super::{PERSON, Pictures, Row};
use crate::capture::checks::MM_A_UNIT;
use crate::capture::gentle_lights;
use crate::rig::Rig;
use crate::sim::{Paper, SCREEN_REFLECTANCE, eye_holes};
use vision::Direction;
use vision::face::window::{self, HEIGHT, WIDTH};
use vision::generated::{Glasses, Head};
use vision::liveness::{Attack, Liveness, Responses, shines_by_itself};
use vision::picture::{Plane, Point};

const KINDS: [&str; 6] = [
    PERSON,
    "print",
    "crumpled print",
    "cut-out eyes",
    "screen",
    "replay",
];
/// Of the frontal light. The gentle check cannot subtract it.
const MOST_ROOM_LIGHT: f32 = 0.25;
/// In full scales.
const NOISE: f32 = 0.015;
/// Drawing at half size is four times quicker, and still finer than the check looks.
const SIZE: (usize, usize) = (WIDTH / 2, HEIGHT / 2);

/// Each of `people` generated people once as each kind, by the sweep and by the gentle check.
pub fn simulated_rows(people: u64, rig: &Rig) -> Vec<Row> {
    let trials: Vec<_> = (0..people)
        .into_par_iter()
        .map(|seed| trial(seed, rig))
        .collect();
    let mut rows = Vec::new();
    for (nth, kind) in KINDS.into_iter().enumerate() {
        for (way, check) in ["sweep", "gentle"].into_iter().enumerate() {
            for (is_dark, skin) in [(false, "light"), (true, "dark")] {
                let alike = trials.iter().filter(|(tone, _)| (*tone >= 0.5) == is_dark);
                let verdicts: Vec<_> = alike.map(|(_, all)| all[way][nth]).collect();
                rows.push(Row::new(
                    Pictures::Simulated,
                    kind,
                    &format!("{check}, {skin} skin"),
                    &verdicts,
                ));
            }
        }
    }
    rows
}

fn trial(seed: u64, rig: &Rig) -> (f32, [[Liveness; 6]; 2]) {
    let random = &mut Pcg32::seed_from_u64(seed);
    let head = Head {
        glasses: random.random_bool(0.25).then_some(Glasses::Clear),
        head_covering: random.random_bool(0.1),
        ..Head::generate(seed)
    };
    let (face, frontal) = (head.face(0.5), rig.frontal().direction);
    let seen = |light| face.crop(light).resized(SIZE.0, SIZE.1);
    let photo = seen(Direction::FRONTAL);
    let paper = Paper {
        radius: [f32::INFINITY, 300.0, 120.0, -200.0][random.random_range(0..4)],
        lean: [0.0, random.random_range(-90.0..90.0)][random.random_range(0..2)],
        gloss: [None, Some(20.0), Some(200.0), Some(2000.0)][random.random_range(0..4)],
        crumpled: None,
    };
    let sheet = |paper: Paper, ink: &Plane, light| {
        let (diffuse, gloss) = paper.lit(Some(light), SIZE, 2.0 * MM_A_UNIT, rig.dome);
        ink.zip(&diffuse, |ink, light| ink * light)
            .zip(&gloss, |a, b| a + b)
    };
    let crumpled = Paper {
        crumpled: Some(seed),
        ..paper
    };
    let glass = photo.map(|_| SCREEN_REFLECTANCE);
    let under = |kind: &str, light| match kind {
        "print" => sheet(paper, &photo, light),
        "crumpled print" => sheet(crumpled, &photo, light),
        "cut-out eyes" => {
            let (print, eyes) = (sheet(paper, &photo, light), seen(light));
            Plane::from_fn(SIZE.0, SIZE.1, |x, y| {
                let hole = eye_holes(2.0 * Point::new(x as f32, y as f32));
                hole * eyes.at(x, y) + (1.0 - hole) * print.at(x, y)
            })
        }
        "screen" => sheet(Paper::GLASS, &glass, light),
        _ => seen(light),
    };
    let others = rig
        .lights
        .iter()
        .zip(rig.directions())
        .filter(|(light, _)| light.channel != rig.frontal().channel);
    let sweep: Vec<Direction> = others.map(|(_, direction)| direction).collect();
    let gentle: Vec<Direction> = gentle_lights(rig).iter().map(|light| light.1).collect();

    let verdicts = [(sweep, false), (gentle, true)].map(|(sides, first_stays_on)| {
        KINDS.map(|kind| {
            let mut shown = sides.clone();
            if kind == "replay" {
                shown.shuffle(random);
            }
            let own = if kind == "screen" {
                1.0
            } else {
                random.random_range(0.0..MOST_ROOM_LIGHT)
            };
            let unlit = photo.map(|value| own * value);
            let key = under(kind, frontal).zip(&unlit, |a, b| a + b);
            if !first_stays_on && shines_by_itself(&sensed(&key, random), &sensed(&unlit, random)) {
                return Liveness::Failed(Attack::Screen);
            }
            let base = if first_stays_on { &key } else { &unlit };
            let totals = shown
                .iter()
                .map(|&light| under(kind, light).zip(base, |a, b| a + b));
            let subtracted = sensed(&unlit, random).map(|room| room * f32::from(!first_stays_on));
            let response = |total: Plane| sensed(&total, random).zip(&subtracted, |a, b| a - b);
            let responses = [key.clone()].into_iter().chain(totals).map(response);
            let lights = [frontal].into_iter().chain(sides.iter().copied());
            let pictures: Vec<_> = lights.zip(responses).collect();
            Responses {
                pictures: &pictures,
                first_stays_on,
            }
            .examine()
            .liveness
        })
    });
    (head.tone, verdicts)
}

/// As a noisy sensor that clips sees it, in a face window that is aligned to within a millimeter.
fn sensed(light: &Plane, random: &mut Pcg32) -> Plane {
    let mut about = |most: f32| random.random_range(-most..most);
    let off = window::nudge(about(1.5), about(1.5), 1.0, 0.0);
    let noisy = Plane::from_fn(SIZE.0, SIZE.1, |x, y| {
        (light.at(x, y) + about(NOISE)).clamp(0.0, 1.0)
    });
    noisy.warped(
        &vision::picture::Warp::scaling(0.5, 0.5).after(&off),
        WIDTH,
        HEIGHT,
    )
}
