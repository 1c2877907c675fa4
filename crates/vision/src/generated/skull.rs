//! The large forms: skull, jaw, brow, cheeks, ears and neck.

use super::Physique;
use super::height_field::{HeightField, SIDES, filtered, length, mix, mound, ramp, ridge, scaled};

const SKIN_SHEEN: f32 = 0.035;
/// The depth of the head's widest section, where the ears sit.
pub const EAR_Z: f32 = -82.0;
/// Above this line the skull rounds off.
pub const TEMPLE_Y: f32 = -22.0;

pub fn head(surface: &mut HeightField, build: &Physique) {
    let rng = &mut build.rng("skull");
    let jaw = rng.around(0.58 + 0.13 * build.rugged + 0.04 * build.age, 0.08);
    let chin_roundness = rng.around(2.2 + 0.3 * build.rugged, 0.4);
    let flatness = rng.around(0.45, 0.3);
    let jut = rng.around(0.0, 4.0);
    let sheen = SKIN_SHEEN * rng.around(1.0, 0.3);
    let (edge, jaw_y) = (surface.pitch / 30.0, build.mouth_y - 18.0);
    surface.work(1.0, [0.0, 0.0], [82.0, 126.0], |x, y, cell| {
        let lower = ramp(-15.0, build.chin_y + 30.0, y);
        let across = (x / (build.half_width * mix(1.0, jaw, lower))).abs();
        let above = ((TEMPLE_Y - y) / (build.crown + TEMPLE_Y)).max(0.0);
        let below = ((y - jaw_y) / (build.chin_y - jaw_y)).max(0.0);
        if across >= 1.0 || above >= 1.0 || below >= 1.0 {
            return;
        }
        let side = across * across * mix(1.0, across, flatness * (1.0 - lower));
        let top = above * above * mix(1.0, above, 0.4);
        let outline = 1.0 - top - below.powf(chin_roundness);
        if side >= outline {
            return;
        }
        // The face stays upright down to the chin, and turns under only at its very edge.
        let under = 1.0 - below.powi(16);
        let section = (1.0 - top) * (1.0 - side / outline);
        let rim = mix(EAR_Z, -22.0, ramp(30.0, build.chin_y + 22.0, y));
        let front = 10.0 + jut * ramp(20.0, 110.0, y) - 7.0 * below * below;
        let z = mix(rim, front, (section * under).sqrt());
        cell.lay(ramp(0.0, edge, outline - side), z, build.skin, sheen);
    });
    flesh(surface, build);
}

fn flesh(surface: &mut HeightField, build: &Physique) {
    let rng = &mut build.rng("flesh");
    let brow = rng.around(2.0 + 3.0 * build.rugged, 1.2);
    let cheekbone = [rng.around(45.0, 4.0), rng.around(24.0, 4.0)];
    let (cheekbone_height, apple) = (rng.around(4.0, 1.8), rng.around(3.0, 1.8));
    let hollow = rng.around(-0.5 - 1.5 * build.rugged, 2.0);
    for side in SIDES {
        surface.swell(side, [24.0, -18.0], [40.0, 18.0], brow);
        surface.swell(side, [28.0, -52.0], [36.0, 34.0], rng.around(1.5, 1.0));
        surface.swell(side, [64.0, -22.0], [18.0, 30.0], -3.0);
        surface.swell(side, cheekbone, [30.0, 26.0], cheekbone_height);
        surface.swell(
            side,
            [34.0, 40.0],
            [26.0, 30.0],
            apple + rng.around(0.0, 0.5),
        );
        surface.swell(side, [48.0, 58.0], [22.0, 28.0], hollow);
    }
    let muzzle = rng.around(6.0, 2.0);
    surface.swell(1.0, [0.0, build.mouth_y - 5.0], [42.0, 38.0], muzzle);
    let chin = [rng.around(25.0 + 6.0 * build.rugged, 4.0), 21.0];
    surface.swell(1.0, [0.0, build.chin_y - 15.0], chin, rng.around(6.0, 2.0));
    let cleft = rng.around(-0.2, 0.7).max(0.0) * 2.0 * build.rugged;
    surface.swell(1.0, [0.0, build.chin_y - 12.0], [5.0, 11.0], -cleft);
}

pub fn ears(surface: &mut HeightField, build: &Physique) {
    let rng = &mut build.rng("ears");
    let (out, tall) = (
        rng.around(10.5, 2.5),
        rng.around(27.0 + 3.0 * build.age, 2.5),
    );
    let center = [build.half_width - 0.5, rng.around(17.0, 4.0)];
    let color = filtered(build.skin, [0.97, 0.84, 0.82]);
    for side in SIDES {
        surface.work(side, center, [20.0, tall], |x, y, cell| {
            let x = x + 0.17 * y;
            let radius = length(x / out, y / tall);
            let bowl = mound((x + 1.0) / 7.0, (y - 3.0) / 14.0);
            let groove = ridge((radius - 0.68) / 0.2) * ramp(16.0, 4.0, y);
            let rounding = 5.0 * ramp(0.8, 1.1, radius);
            let z = EAR_Z + 2.0 - 0.4 * x - 6.0 * bowl - 2.0 * groove - rounding;
            let color = scaled(color, 1.0 - 0.45 * bowl - 0.2 * groove);
            cell.lay(ramp(1.0, 0.94, radius), z, color, SKIN_SHEEN);
        });
    }
}

pub fn neck_radius(build: &Physique) -> f32 {
    build.half_width * (0.62 + 0.12 * build.rugged)
}

pub fn neck(surface: &mut HeightField, build: &Physique) {
    let radius = neck_radius(build);
    surface.work(1.0, [0.0, 125.0], [90.0, 80.0], |x, y, cell| {
        let down = y + 125.0 - build.chin_y;
        let half = radius + 0.012 * (down + 5.0).max(0.0).powi(2);
        let inside = half - x.abs();
        if inside > 0.0 {
            let tendon = ridge((x.abs() - 34.0 + 0.42 * down) / 14.0);
            let throat = build.rugged * mound(x / 12.0, (down - 12.0) / 14.0);
            let round = (1.0 - (x / half).powi(2)).sqrt();
            let z = -100.0 + (52.0 - 0.2 * down.max(0.0)) * round + 1.5 * tendon + 3.0 * throat;
            // The jaw overhangs the neck and hides much of the room from it.
            let color = scaled(build.skin, mix(0.5, 0.92, ramp(-8.0, 30.0, down)));
            cell.lay(ramp(0.0, 1.0, inside), z, color, 0.4 * SKIN_SHEEN);
        }
    });
}
