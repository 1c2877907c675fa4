//! What people wear: a shirt, a head covering and glasses.

use super::bust::Reflector;
use super::height_field::{Color, HeightField, SIDES, length, mix, ramp, ridge, scaled};
use super::skull::{EAR_Z, TEMPLE_Y, neck_radius};
use super::{Glasses, Physique};

const CLOTH: [Color; 8] = [
    [0.02, 0.04, 0.11],
    [0.16, 0.025, 0.035],
    [0.03, 0.10, 0.07],
    [0.04, 0.04, 0.045],
    [0.14, 0.22, 0.33],
    [0.30, 0.19, 0.05],
    [0.09, 0.05, 0.14],
    [0.03, 0.14, 0.18],
];
const FRAMES: [Color; 3] = [
    [0.012, 0.012, 0.014],
    [0.07, 0.025, 0.012],
    [0.10, 0.10, 0.11],
];

pub fn shirt(surface: &mut HeightField, build: &Physique) {
    let rng = &mut build.rng("shirt");
    let (color, folds, scoop) = (rng.pick(&CLOTH), rng.noise(), rng.within(24.0, 40.0));
    let neck = neck_radius(build) + 6.0;
    surface.work(
        1.0,
        [0.0, build.chin_y + 60.0],
        [182.0, 60.0],
        |x, y, cell| {
            let (aside, down) = (x.abs(), y + 60.0 - 12.0);
            let shoulder = 0.34 * (length(aside, 20.0) - neck)
                + 55.0 * ((aside - 125.0).max(0.0) / 50.0).powi(3);
            let collar = (length(x / neck, down.max(0.0) / scoop) - 1.0) * scoop;
            let share = ramp(0.0, 1.0, down - shoulder) * ramp(0.0, 1.0, collar);
            if share > 0.0 {
                let chest = -100.0 + 8.5 * (down - shoulder).sqrt() - 0.0008 * x * x;
                let hem = ridge((collar - 3.0) / 5.0);
                let z = chest + hem + 2.0 * folds.at((x + 0.4 * y) / 16.0, y / 50.0);
                cell.lay(share, z, scaled(color, 1.0 - 0.25 * hem), 0.002);
            }
        },
    );
}

/// A scarf over the hair, ears and neck, which leaves the face open from forehead to chin.
pub fn head_covering(surface: &mut HeightField, build: &Physique) {
    let rng = &mut build.rng("covering");
    let (color, folds) = (rng.pick(&CLOTH), rng.noise());
    let top = rng.around(-54.0, 5.0);
    let (middle, tall) = (0.5 * (top + build.chin_y), 0.5 * (build.chin_y - top));
    surface.work(1.0, [0.0, 0.0], [130.0, 200.0], |x, y, cell| {
        let half =
            build.half_width + 14.0 - 12.0 * ramp(30.0, 110.0, y) + 45.0 * ramp(105.0, 190.0, y);
        let above = (TEMPLE_Y - y).max(0.0) / (build.crown + TEMPLE_Y + 10.0);
        let below = (y - 130.0).max(0.0) / 60.0;
        let radius = length(x / half, above + below);
        let opening = length(x / (build.half_width - 5.0), (y - middle) / tall);
        let share = ramp(1.0, 0.985, radius) * ramp(0.99, 1.005, opening);
        if share > 0.0 {
            let bulk = mix(92.0, 55.0, ramp(-40.0, 60.0, y));
            let z = EAR_Z + bulk * (1.0 - radius * radius).sqrt();
            let fold = folds.at(opening * 9.0, x / 70.0);
            let color = scaled(color, 1.0 + 0.15 * fold);
            cell.lay(share, z.max(cell.z + 1.5) + 1.6 * fold, color, 0.004);
        }
    });
}

/// Draws the frame, and returns the lenses, which only reflect.
pub fn glasses(surface: &mut HeightField, build: &Physique, kind: Glasses) -> Vec<Reflector> {
    let rng = &mut build.rng("glasses");
    let (color, rim) = (rng.pick(&FRAMES), rng.within(0.9, 1.9));
    let (wide, tall, square) = (
        build.eye_x - 7.0,
        rng.around(17.0, 2.0),
        rng.within(2.3, 3.6),
    );
    let center = [build.eye_x + 1.5, 2.5];
    // Millimeters outside a lens's edge, roughly.
    let outside = |x: f32, y: f32| {
        let radius = (x / wide).abs().powf(square) + (y / tall).abs().powf(square);
        (radius.powf(1.0 / square) - 1.0) * tall
    };
    for side in SIDES {
        surface.work(side, center, [46.0, 24.0], |x, y, cell| {
            let beyond = outside(x, y);
            let ends = build.half_width + 1.0 - center[0];
            let bar = if beyond > 0.0 && x < ends {
                (y + 7.0).abs()
            } else {
                f32::MAX
            };
            let share = ramp(rim + 0.4, rim - 0.4, beyond.abs().min(bar));
            cell.lay(share, cell.z + 0.8, color, 0.03);
        });
    }
    let (strength, curve_radius, tilt) = match kind {
        Glasses::Clear => (0.12, 70.0, -0.17),
        Glasses::Glaring => (6.0, 150.0, 0.0),
    };
    let lens = |pixel| {
        let [x, y] = surface.place(pixel);
        let (across, down) = (x - center[0].copysign(x), y - center[1]);
        (down.abs() < tall && outside(across, down) < -rim).then(|| {
            let (right, up) = (across / curve_radius, tilt - down / curve_radius);
            let normal = [right, up, (1.0 - right * right - up * up).sqrt()];
            Reflector {
                pixel,
                normal,
                strength,
            }
        })
    };
    (0..surface.cells.len()).filter_map(lens).collect()
}
