//! Skin: its color, blotches, pores, freckles and creases.

use super::Physique;
use super::height_field::{Color, HeightField, SIDES, filtered, mix, mound, ramp, ridge, scaled};
use super::rng::FeatureRng;

const LIGHTEST: Color = [0.68, 0.44, 0.34];
const MIDDLE: Color = [0.40, 0.21, 0.12];
const DARKEST: Color = [0.095, 0.048, 0.032];
const FLUSH: Color = [1.0, 0.74, 0.76];
const PIGMENT: Color = [0.62, 0.50, 0.42];

pub fn color(tone: f32, rng: &mut FeatureRng) -> Color {
    let (from, to, share) = if tone < 0.5 {
        (LIGHTEST, MIDDLE, 2.0 * tone)
    } else {
        (MIDDLE, DARKEST, 2.0 * tone - 1.0)
    };
    // Pigment absorbs, so equal steps of it multiply the reflectance.
    let color = std::array::from_fn(|band| from[band] * (to[band] / from[band]).powf(share));
    let olive = rng.around(0.0, 0.025);
    filtered(color, [1.0 - olive, 1.0 + olive, 1.0 - olive])
}

pub fn complexion(surface: &mut HeightField, build: &Physique) {
    let rng = &mut build.rng("complexion");
    let [lumps, dimples, patches, mottle, grain] = [(); 5].map(|()| rng.noise());
    let rough = rng.around(1.0 + 0.4 * build.age, 0.15);
    surface.work(1.0, [0.0, 20.0], [80.0, 125.0], |x, y, cell| {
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
    let (blush, tired) = (rng.within(0.2, 0.7), rng.within(0.15, 0.5));
    for side in SIDES {
        surface.stain(side, [42.0, 32.0], [32.0, 30.0], blush, FLUSH);
        surface.stain(
            side,
            [build.eye_x - 5.0, 2.0],
            [28.0, 22.0],
            tired,
            [0.58, 0.52, 0.56],
        );
    }
    surface.stain(1.0, [0.0, build.nose_y - 10.0], [22.0, 24.0], 0.45, FLUSH);

    let freckles = rng.within(0.0, 1.0).powi(4) * 350.0 + 40.0;
    for _ in 0..freckles as usize {
        let at = [
            rng.around(0.0, 58.0),
            rng.around(20.0, 30.0) + rng.around(0.0, 45.0),
        ];
        let size = rng.within(0.9, 2.0);
        surface.stain(1.0, at, [size, size], rng.within(0.15, 0.55), PIGMENT);
    }
    for _ in 0..rng.within(0.0, 4.0) as usize {
        let (at, size) = (
            [rng.around(0.0, 52.0), rng.around(30.0, 60.0)],
            rng.within(1.4, 2.4),
        );
        surface.stain(1.0, at, [size, size], 0.9, scaled(PIGMENT, 0.55));
    }
}

pub fn creases(surface: &mut HeightField, build: &Physique) {
    let rng = &mut build.rng("creases");
    let (wander, spacing) = (rng.noise(), rng.around(8.5, 1.5));
    let furrow = 0.3 * build.age * rng.within(0.4, 1.0);
    surface.work(1.0, [0.0, -45.0], [50.0, 22.0], |x, y, cell| {
        let phase = (y + 100.0 + 0.002 * x * x + 1.5 * wander.at(x / 16.0, y / 12.0)) / spacing;
        let line = ridge((phase.fract() - 0.5) / 0.3) * mound(x / 62.0, y / 24.0);
        cell.z -= furrow * line;
        cell.tint(furrow * line, PIGMENT);
    });
    let fold = rng.around(0.7 + 1.2 * build.age, 0.4);
    let (flare, bag) = (
        rng.around(8.0, 3.0),
        rng.around(0.35 + 0.7 * build.age, 0.25),
    );
    for side in SIDES {
        smile_line(surface, build, side, fold * rng.around(1.0, 0.2), flare);
        let drop = rng.around(14.0, 1.0);
        surface.work(side, [build.eye_x, drop], [22.0, 14.0], |x, y, cell| {
            let line = ridge((y + 0.026 * (x - 3.0).powi(2)) / 4.0) * ridge((x + 3.0) / 22.0);
            cell.z -= bag * line;
            cell.tint(0.2 * bag * line, PIGMENT);
        });
        let frown = build.age * rng.within(0.0, 0.7);
        surface.swell(side, [rng.around(5.0, 2.0), -19.0], [2.2, 11.0], -frown);
    }
}

/// The fold from the wing of the nose to beside the mouth, with the cheek standing above it.
fn smile_line(surface: &mut HeightField, build: &Physique, side: f32, depth: f32, flare: f32) {
    let (top, bottom) = (build.nose_y - 10.0, build.mouth_y + 8.0);
    surface.work(side, [0.0, top], [60.0, 50.0], |x, y, cell| {
        let along = y / (bottom - top);
        if (-0.1..1.2).contains(&along) {
            let beyond = x - mix(17.0, build.mouth_half_width + flare, along * (2.0 - along));
            let strength = depth * ramp(-0.1, 0.15, along) * ramp(1.2, 0.35, along);
            cell.z += strength * (ramp(-2.0, 6.0, beyond) * ramp(24.0, 5.0, beyond));
            cell.tint(0.16 * strength * ridge(beyond / 3.5), PIGMENT);
        }
    });
}
