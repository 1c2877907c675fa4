//! Skin: its color, blotches, pores, freckles and creases.

use super::Build;
use super::chance::Dice;
use super::clay::{Clay, Color, SIDES, filtered, mix, mound, ramp, ridge, scaled};

const LIGHTEST: Color = [0.68, 0.44, 0.34];
const MIDDLE: Color = [0.40, 0.21, 0.12];
const DARKEST: Color = [0.095, 0.048, 0.032];
const FLUSH: Color = [1.0, 0.74, 0.76];
const PIGMENT: Color = [0.62, 0.50, 0.42];

pub fn color(tone: f32, dice: &mut Dice) -> Color {
    let (from, to, share) = if tone < 0.5 {
        (LIGHTEST, MIDDLE, 2.0 * tone)
    } else {
        (MIDDLE, DARKEST, 2.0 * tone - 1.0)
    };
    // Pigment absorbs, so equal steps of it multiply the reflectance.
    let color = std::array::from_fn(|band| from[band] * (to[band] / from[band]).powf(share));
    let olive = dice.around(0.0, 0.025);
    filtered(color, [1.0 - olive, 1.0 + olive, 1.0 - olive])
}

pub fn complexion(clay: &mut Clay, build: &Build) {
    let dice = &mut build.dice("complexion");
    let [lumps, dimples, patches, mottle, grain] = [(); 5].map(|()| dice.noise());
    let rough = dice.around(1.0 + 0.4 * build.age, 0.15);
    clay.work(1.0, [0.0, 20.0], [80.0, 125.0], |x, y, cell| {
        if cell.cover > 0.0 {
            let (patch, grain) = (patches.blotch(x, y, 7.0), grain.blotch(x, y, 1.3));
            let mottle = mottle.blotch(y, x, 2.8);
            cell.z += 0.7 * lumps.blotch(x, y, 17.0)
                + rough * (0.085 * dimples.blotch(y, x, 4.5) + 0.022 * grain);
            cell.tint(0.13 * patch, FLUSH);
            cell.tint(
                rough * (0.06 * patch + 0.1 * mottle + 0.06 * grain),
                PIGMENT,
            );
            cell.sheen *= 1.0 + 0.3 * grain;
        }
    });
    let (blush, tired) = (dice.within(0.2, 0.7), dice.within(0.15, 0.5));
    for side in SIDES {
        clay.stain(side, [42.0, 32.0], [32.0, 30.0], blush, FLUSH);
        clay.stain(
            side,
            [build.eye_x - 5.0, 2.0],
            [28.0, 22.0],
            tired,
            [0.58, 0.52, 0.56],
        );
    }
    clay.stain(1.0, [0.0, build.nose_y - 10.0], [22.0, 24.0], 0.45, FLUSH);

    let freckles = dice.within(0.0, 1.0).powi(4) * 350.0 + 40.0;
    for _ in 0..freckles as usize {
        let at = [
            dice.around(0.0, 58.0),
            dice.around(20.0, 30.0) + dice.around(0.0, 45.0),
        ];
        let size = dice.within(0.9, 2.0);
        clay.stain(1.0, at, [size, size], dice.within(0.15, 0.55), PIGMENT);
    }
    for _ in 0..dice.within(0.0, 4.0) as usize {
        let (at, size) = (
            [dice.around(0.0, 52.0), dice.around(30.0, 60.0)],
            dice.within(1.4, 2.4),
        );
        clay.stain(1.0, at, [size, size], 0.9, scaled(PIGMENT, 0.55));
    }
}

pub fn creases(clay: &mut Clay, build: &Build) {
    let dice = &mut build.dice("creases");
    let (wander, spacing) = (dice.noise(), dice.around(8.5, 1.5));
    let furrow = 0.3 * build.age * dice.within(0.4, 1.0);
    clay.work(1.0, [0.0, -45.0], [50.0, 22.0], |x, y, cell| {
        let phase = (y + 100.0 + 0.002 * x * x + 1.5 * wander.at(x / 16.0, y / 12.0)) / spacing;
        let line = ridge((phase.fract() - 0.5) / 0.3) * mound(x / 62.0, y / 24.0);
        cell.z -= furrow * line;
        cell.tint(furrow * line, PIGMENT);
    });
    let fold = dice.around(0.7 + 1.2 * build.age, 0.4);
    let (flare, bag) = (
        dice.around(8.0, 3.0),
        dice.around(0.35 + 0.7 * build.age, 0.25),
    );
    for side in SIDES {
        smile_line(clay, build, side, fold * dice.around(1.0, 0.2), flare);
        let drop = dice.around(14.0, 1.0);
        clay.work(side, [build.eye_x, drop], [22.0, 14.0], |x, y, cell| {
            let line = ridge((y + 0.026 * (x - 3.0).powi(2)) / 4.0) * ridge((x + 3.0) / 22.0);
            cell.z -= bag * line;
            cell.tint(0.2 * bag * line, PIGMENT);
        });
        let frown = build.age * dice.within(0.0, 0.7);
        clay.swell(side, [dice.around(5.0, 2.0), -19.0], [2.2, 11.0], -frown);
    }
}

/// The fold from the wing of the nose to beside the mouth, with the cheek standing above it.
fn smile_line(clay: &mut Clay, build: &Build, side: f32, depth: f32, flare: f32) {
    let (top, bottom) = (build.nose_y - 10.0, build.mouth_y + 8.0);
    clay.work(side, [0.0, top], [60.0, 50.0], |x, y, cell| {
        let along = y / (bottom - top);
        if (-0.1..1.2).contains(&along) {
            let beyond = x - mix(17.0, build.mouth_half_width + flare, along * (2.0 - along));
            let strength = depth * ramp(-0.1, 0.15, along) * ramp(1.2, 0.35, along);
            cell.z += strength * (ramp(-2.0, 6.0, beyond) * ramp(24.0, 5.0, beyond));
            cell.tint(0.16 * strength * ridge(beyond / 3.5), PIGMENT);
        }
    });
}
