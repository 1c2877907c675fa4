//! The large forms: skull, jaw, brow, cheeks, ears and neck.

use super::Build;
use super::clay::{Clay, SIDES, filtered, length, mix, mound, ramp, ridge, scaled};

const SKIN_SHEEN: f32 = 0.035;
/// The depth of the head's widest section, where the ears sit.
pub const EAR_Z: f32 = -82.0;
/// Above this line the skull rounds off.
pub const TEMPLE_Y: f32 = -22.0;

pub fn head(clay: &mut Clay, build: &Build) {
    let dice = &mut build.dice("skull");
    let jaw = dice.around(0.58 + 0.13 * build.rugged + 0.04 * build.age, 0.08);
    let chin_roundness = dice.around(2.2 + 0.3 * build.rugged, 0.4);
    let flatness = dice.around(0.45, 0.3);
    let jut = dice.around(0.0, 4.0);
    let sheen = SKIN_SHEEN * dice.around(1.0, 0.3);
    let (edge, jaw_y) = (clay.pitch / 30.0, build.mouth_y - 18.0);
    clay.work(1.0, [0.0, 0.0], [82.0, 126.0], |x, y, cell| {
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
    flesh(clay, build);
}

fn flesh(clay: &mut Clay, build: &Build) {
    let dice = &mut build.dice("flesh");
    let brow = dice.around(2.0 + 3.0 * build.rugged, 1.2);
    let cheekbone = [dice.around(45.0, 4.0), dice.around(24.0, 4.0)];
    let (cheekbone_height, apple) = (dice.around(4.0, 1.8), dice.around(3.0, 1.8));
    let hollow = dice.around(-0.5 - 1.5 * build.rugged, 2.0);
    for side in SIDES {
        clay.swell(side, [24.0, -18.0], [40.0, 18.0], brow);
        clay.swell(side, [28.0, -52.0], [36.0, 34.0], dice.around(1.5, 1.0));
        clay.swell(side, [64.0, -22.0], [18.0, 30.0], -3.0);
        clay.swell(side, cheekbone, [30.0, 26.0], cheekbone_height);
        clay.swell(
            side,
            [34.0, 40.0],
            [26.0, 30.0],
            apple + dice.around(0.0, 0.5),
        );
        clay.swell(side, [48.0, 58.0], [22.0, 28.0], hollow);
    }
    let muzzle = dice.around(6.0, 2.0);
    clay.swell(1.0, [0.0, build.mouth_y - 5.0], [42.0, 38.0], muzzle);
    let chin = [dice.around(25.0 + 6.0 * build.rugged, 4.0), 21.0];
    clay.swell(1.0, [0.0, build.chin_y - 15.0], chin, dice.around(6.0, 2.0));
    let cleft = dice.around(-0.2, 0.7).max(0.0) * 2.0 * build.rugged;
    clay.swell(1.0, [0.0, build.chin_y - 12.0], [5.0, 11.0], -cleft);
}

pub fn ears(clay: &mut Clay, build: &Build) {
    let dice = &mut build.dice("ears");
    let (out, tall) = (
        dice.around(10.5, 2.5),
        dice.around(27.0 + 3.0 * build.age, 2.5),
    );
    let center = [build.half_width - 0.5, dice.around(17.0, 4.0)];
    let color = filtered(build.skin, [0.97, 0.84, 0.82]);
    for side in SIDES {
        clay.work(side, center, [20.0, tall], |x, y, cell| {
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

pub fn neck_radius(build: &Build) -> f32 {
    build.half_width * (0.62 + 0.12 * build.rugged)
}

pub fn neck(clay: &mut Clay, build: &Build) {
    let radius = neck_radius(build);
    clay.work(1.0, [0.0, 125.0], [90.0, 80.0], |x, y, cell| {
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
