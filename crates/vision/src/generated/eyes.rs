//! Eye sockets, lids, lashes, eyeballs and eyebrows.

use super::Physique;
use super::height_field::{
    Cell, Color, HeightField, SIDES, blend, length, mix, ramp, ridge, scaled,
};
use super::rng::Noise;

const IRIS_RADIUS: f32 = 5.9;
const BROWN_IRISES: [Color; 3] = [
    [0.022, 0.011, 0.006],
    [0.04, 0.018, 0.009],
    [0.07, 0.032, 0.013],
];
const PALE_IRISES: [Color; 3] = [[0.09, 0.14, 0.19], [0.10, 0.11, 0.055], [0.12, 0.14, 0.15]];
const LASH: Color = [0.012, 0.009, 0.008];

/// One eye, with x running outward from its pupil.
struct Eye {
    half_width: f32,
    /// How far the lids stand above and below the line between the corners.
    upper: f32,
    lower: f32,
    /// How much the outer corner rises, for each millimeter outward.
    tilt: f32,
    /// The height of the upper lid's fold above its edge.
    fold: f32,
    lashes: f32,
    iris: Color,
    white: Color,
    fibers: Noise,
}

pub fn add(surface: &mut HeightField, build: &Physique) {
    let rng = &mut build.rng("eyes");
    let pale = rng.odds(0.8 - 2.0 * build.head.tone);
    let mut eye = Eye {
        half_width: rng.around(14.0, 1.2),
        upper: rng.around(5.6 - 0.5 * build.rugged - 0.5 * build.age, 0.8),
        lower: rng.around(3.7, 0.6),
        tilt: rng.around(0.07, 0.07),
        fold: rng.around(3.0, 1.5),
        lashes: rng.around(2.0 - 0.7 * build.rugged, 0.3),
        iris: rng.pick(if pale { &PALE_IRISES } else { &BROWN_IRISES }),
        white: scaled([0.60, 0.53, 0.48], mix(1.0, 0.42, build.head.tone)),
        fibers: rng.noise(),
    };
    let socket = rng.around(8.0 + 1.5 * build.rugged, 2.0);
    for side in SIDES {
        eye.upper += rng.around(0.0, 0.25);
        surface.swell(side, [build.eye_x - 5.0, -0.5], [29.0, 23.0], -socket);
        surface.swell(side, [build.eye_x + 1.0, 0.0], [20.0, 16.0], 5.0);
        surface.work(side, [build.eye_x, 0.0], [22.0, 16.0], |x, y, cell| {
            eye.draw(x, y, build.head.eyes_closed, cell);
        });
    }
    brows(surface, build);
}

impl Eye {
    fn draw(&self, x: f32, y: f32, closed: bool, cell: &mut Cell) {
        let across = (x + 0.5) / self.half_width;
        let arch = 1.0 - across * across;
        let corners = 1.2 - self.tilt * x;
        let top = corners - self.upper * arch * (1.0 - 0.22 * across);
        let bottom = corners + self.lower * arch * (1.0 + 0.2 * across);

        let fold = ridge((y - top + self.fold) / 1.6) * ramp(1.3, 0.7, across.abs());
        cell.z -= if closed { 0.2 } else { 0.6 } * fold;
        cell.tint(if closed { 0.2 } else { 0.7 } * fold, [0.55, 0.46, 0.45]);
        cell.z += 0.6 * ridge((y - bottom - 2.0) / 3.5) * arch.max(0.0);

        let lid = if closed { bottom - 0.6 * arch } else { top };
        let within = ramp(1.12, 0.95, across.abs());
        cell.tint(
            0.55 * within * ridge((y - bottom - 0.6) / 1.4),
            [0.6, 0.45, 0.45],
        );
        if !closed {
            let open = ramp(-0.4, 0.4, (y - top).min(bottom - y));
            let shade = mix(0.4, 1.0, ramp(0.0, 3.5, y - top)) * (1.0 - 0.4 * across * across);
            let ball = blend(
                self.ball(x, y),
                [0.42, 0.17, 0.15],
                ramp(-0.72, -0.92, across),
            );
            let cornea = (1.0 - (x * x + y * y) / IRIS_RADIUS.powi(2)).max(0.0);
            cell.paint(open, scaled(ball, shade));
            cell.z += open * (1.3 * cornea - 0.9);
            cell.sheen *= 1.0 - open;
            cell.polish = open * mix(0.03, 0.8, ramp(0.0, 0.5, cornea));
        }
        let thickness = self.lashes * mix(0.6, 1.1, ramp(-1.0, 0.5, across));
        let lash = ridge((y - lid + 0.3) / thickness) * ramp(-1.05, -0.6, across) * within;
        cell.paint((1.3 * lash).min(0.95), LASH);
        cell.sheen *= 1.0 - lash;
    }

    fn ball(&self, x: f32, y: f32) -> Color {
        let radius = length(x, y).max(0.1);
        let fiber = 1.0 + 0.35 * self.fibers.at(4.0 * x / radius, 4.0 * y / radius);
        let iris = scaled(
            self.iris,
            fiber * mix(1.15, 0.4, ramp(4.2, IRIS_RADIUS, radius)),
        );
        let inner = blend([0.004; 3], iris, ramp(1.7, 2.5, radius));
        blend(
            inner,
            self.white,
            ramp(IRIS_RADIUS - 0.4, IRIS_RADIUS + 0.5, radius),
        )
    }
}

fn brows(surface: &mut HeightField, build: &Physique) {
    let rng = &mut build.rng("brows");
    let height = rng.around(17.5 - 3.0 * build.rugged, 2.2);
    let arch = rng.around(4.0 - 1.5 * build.rugged, 1.8);
    let thickness = rng.around(2.9 + 1.5 * build.rugged, 0.9);
    let (start, end) = (rng.around(9.5, 3.0), rng.around(56.0, 3.0));
    let (peak, droop) = (rng.around(0.6, 0.1), rng.around(5.5, 2.0));
    let density = rng.around(0.85, 0.13);
    let color = blend(scaled(build.hair, 0.55), scaled(build.skin, 0.08), 0.5);
    for side in SIDES {
        let (hairs, lift) = (rng.noise(), rng.around(0.0, 0.8));
        surface.work(side, [0.0, -height - lift], [62.0, 14.0], |x, y, cell| {
            let along = (x - start) / (end - start);
            if !(-0.15..1.1).contains(&along) {
                return;
            }
            let (rising, falling) = ((1.0 - along / peak).max(0.0), (along - peak).max(0.0));
            let spine = arch * (rising * rising - 0.7) + droop * (falling / (1.0 - peak)).powi(2);
            let half = thickness * mix(1.0, 0.35, ramp(0.4, 1.05, along));
            // Hairs stand up near the nose and lie flatter toward the temple.
            let strand = hairs.at(x / 4.5, (y - spine + 18.0 * (along + 0.2).sqrt()) / 0.7);
            let body = ramp(1.4, 0.45, (y - spine).abs() / half + 0.22 * strand);
            let share = body * ramp(-0.12, 0.16, along) * ramp(1.1, 0.8, along);
            cell.paint((density * share * (1.0 - 0.2 * strand)).min(1.0), color);
            cell.z += 0.6 * share;
            cell.sheen *= 1.0 - 0.8 * share;
        });
    }
}
