//! Hair on the head and on the face.

use super::Physique;
use super::height_field::{
    Color, HeightField, blend, join, length, mix, mound, ramp, ridge, scaled,
};
use super::rng::{FeatureRng, Noise};
use super::skull::{EAR_Z, TEMPLE_Y};

const BLACK: Color = [0.016, 0.013, 0.012];
const DARK_BROWN: Color = [0.045, 0.026, 0.016];
const FAIR: [Color; 4] = [
    [0.11, 0.06, 0.03],
    [0.36, 0.24, 0.11],
    [0.22, 0.07, 0.025],
    [0.19, 0.12, 0.06],
];
const GRAY: Color = [0.33, 0.32, 0.31];
const HAIR_SHEEN: f32 = 0.022;

pub fn color(tone: f32, age: f32, rng: &mut FeatureRng) -> Color {
    let (fair, dark) = (rng.pick(&FAIR), rng.pick(&[BLACK, BLACK, DARK_BROWN]));
    let young = if rng.odds(0.9 - 2.0 * tone) {
        fair
    } else {
        dark
    };
    blend(young, GRAY, ramp(0.78, 1.15, age))
}

struct Style {
    /// How far the hair stands off the skull, on top and at the sides.
    top: f32,
    sides: f32,
    /// Where it ends, below the pupils.
    length: f32,
    curly: bool,
    hairline: f32,
    parting: f32,
    /// How far it sweeps down across the forehead from the parting.
    sweep: f32,
    strands: Noise,
    locks: Noise,
}

impl Style {
    fn of(build: &Physique) -> Self {
        let rng = &mut build.rng("hair");
        let long = rng.odds(if build.rugged < 0.5 { 0.85 } else { 0.04 });
        let curly = rng.odds(0.1 + 0.7 * ramp(0.5, 0.85, build.head.tone));
        let (top, sides, length) = match (long, curly) {
            (true, true) => (rng.within(18.0, 30.0), rng.within(20.0, 34.0), 62.0),
            (true, false) => (
                rng.within(9.0, 14.0),
                rng.within(10.0, 16.0),
                rng.within(85.0, 175.0),
            ),
            (false, true) => (rng.within(3.0, 15.0), rng.within(2.0, 6.0), 0.0),
            (false, false) => (rng.within(8.0, 20.0), rng.within(4.0, 8.0), 0.0),
        };
        Self {
            top,
            sides,
            length,
            curly,
            hairline: rng.around(-66.0 - 12.0 * build.age * build.rugged, 5.0),
            parting: rng.around(0.0, 36.0),
            sweep: if curly {
                0.0
            } else {
                rng.within(0.0, if long { 0.55 } else { 0.2 })
            },
            strands: rng.noise(),
            locks: rng.noise(),
        }
    }

    /// Light and dark hairs, and the larger locks that they form: each from -1 to 1.
    fn texture(&self, x: f32, y: f32) -> (f32, f32) {
        if self.curly {
            return (self.strands.blotch(x, y, 1.3), self.locks.blotch(x, y, 3.6));
        }
        // Hairs leave the parting sideways and bend downward, so each keeps one value of `strand`.
        let aside = (x - self.parting * ramp(20.0, -70.0, y)).abs();
        let fall = (y + 135.0).max(1.0);
        let strand =
            165.0 * aside / (aside + 0.9 * fall.min(60.0 + 0.3 * fall)) + 0.25 * (-y).max(0.0);
        let strand = (strand + 2.5 * self.locks.at(x / 30.0, y / 24.0)).copysign(x - self.parting);
        let along = (y + aside) / 45.0;
        (
            self.strands.at(strand / 0.8, along),
            self.locks.at(strand / 4.5, along),
        )
    }

    /// How far out a point is on the mass of hair: 0 in the middle and 1 at its outline.
    fn radius(&self, build: &Physique, x: f32, y: f32) -> f32 {
        let above = (TEMPLE_Y - y).max(0.0) / (build.crown + TEMPLE_Y + self.top);
        let below = ((y - TEMPLE_Y).max(0.0) / (self.length + 8.0 - TEMPLE_Y))
            .powi(if self.curly { 1 } else { 3 });
        let across = x.abs() / (build.half_width + self.sides);
        (across * across * mix(1.0, across, 0.35)
            + above * above * mix(1.0, above, 0.35)
            + below * below)
            .sqrt()
    }
}

/// Long hair, where it hangs behind the ears and neck.
pub fn behind(surface: &mut HeightField, build: &Physique) {
    let style = Style::of(build);
    if build.head.head_covering || style.length == 0.0 {
        return;
    }
    surface.work(1.0, [0.0, 80.0], [112.0, 110.0], |x, y, cell| {
        let y = y + 80.0;
        let radius = style.radius(build, x, y);
        if radius < 1.05 && x.abs() > 35.0 {
            let (strand, lock) = style.texture(x, y);
            let color = scaled(
                build.hair,
                (0.2 + 0.6 * ramp(0.5, 0.95, radius)) * (1.0 + 0.4 * strand),
            );
            let share = ramp(1.0, 0.96, radius + 0.02 * (lock + strand));
            cell.lay(share, EAR_Z - 22.0 + lock, color, 0.2 * HAIR_SHEEN);
        }
    });
}

pub fn on_top(surface: &mut HeightField, build: &Physique) {
    let style = Style::of(build);
    let long = style.length > 0.0;
    surface.work(1.0, [0.0, 0.0], [112.0, 185.0], |x, y, cell| {
        let radius = style.radius(build, x, y);
        if radius > 1.05 {
            return;
        }
        // How far a point lies inside the hairline, which runs over the forehead and down each side.
        let swept = style.sweep * ((x - style.parting).powi(2) + 16.0).sqrt();
        let over = style.hairline + swept.min(34.0) + 0.003 * x * x - y;
        let temple = if long {
            8.0 + 9.0 * ramp(30.0, 110.0, y)
        } else {
            3.0 + 11.0 * ramp(5.0, -35.0, y)
        };
        let beside = x.abs() - build.half_width + temple;
        let inside = join(over, beside, 22.0);
        if inside < -5.0 {
            return;
        }
        let (strand, lock) = style.texture(x, y);
        let ears = if long {
            1.0
        } else {
            ramp(-4.0, -14.0, y)
                .max(ramp(1.0, -1.0, x.abs() - build.half_width) * ramp(16.0, 4.0, y))
        };
        let share = ramp(-2.5, 3.0, inside + 1.6 * strand + 1.2 * lock)
            * ramp(1.0, 0.975, radius + 0.012 * (lock + strand))
            * ears;
        let dome = EAR_Z + (92.0 - 0.4 * style.sides) * (1.0 - radius * radius).max(0.0).sqrt();
        let hanging = mix(dome, EAR_Z + 0.45 * (dome - EAR_Z), ramp(-30.0, 60.0, y));
        // Hair rises gently from the scalp, and beyond the skull it stands by itself.
        let root = if cell.z > EAR_Z + 15.0 {
            cell.z
        } else {
            hanging
        };
        let z = mix(
            root + 0.5,
            hanging.max(cell.z + 1.5),
            ramp(0.0, 12.0 + 0.4 * style.sides, inside),
        );
        let parting = if style.curly {
            0.0
        } else {
            ridge((x - style.parting) / 2.5) * ramp(-100.0, -80.0, y)
        };
        let color = scaled(
            build.hair,
            (1.0 + 0.4 * strand + 0.3 * lock) * (1.0 - 0.5 * parting),
        );
        let sheen = HAIR_SHEEN * (1.0 + 0.8 * strand) * if style.curly { 0.4 } else { 1.0 };
        cell.lay(share, z + 0.9 * lock + 0.15 * strand, color, sheen);
    });
}

/// Anything from the shade of a close shave to a short beard.
pub fn beard(surface: &mut HeightField, build: &Physique) {
    if build.rugged < 0.5 {
        return;
    }
    let rng = &mut build.rng("beard");
    let density = rng.pick(&[0.08, 0.12, 0.2, 0.35, 0.8]);
    let (goatee, hairs) = (rng.odds(0.3), rng.noise());
    let color = blend(scaled(build.hair, 0.7), [0.02, 0.022, 0.026], 0.4);
    surface.work(1.0, [0.0, build.mouth_y], [72.0, 60.0], |x, y, cell| {
        // The neck lies farther back than the jaw at every height.
        if cell.z < -65.0 + 0.6 * y.min(40.0) {
            return;
        }
        let lip = build.nose_y - build.mouth_y;
        let around = length(x / (build.mouth_half_width + 7.0), (y - 2.0) / -lip);
        let mustache = ramp(1.0, 0.75, around) * ramp(2.0, -3.0, y);
        let cheek_line = 9.0 - 0.011 * x * x;
        let sides = if goatee {
            ramp(1.15, 0.7, length(x / 32.0, (y - 18.0) / 40.0))
        } else {
            1.0
        };
        let jaw = sides
            * ramp(-9.0, 12.0, y - cheek_line)
            * ramp(4.0, -4.0, y + build.mouth_y - build.chin_y);
        let bare = mound((x.abs() - 14.0) / 15.0, (y - 14.0) / 13.0);
        let hair = hairs.at(x / 0.8, y / 1.6);
        let share = (density * mustache.max(jaw * (1.0 - bare)) * (1.0 + 0.45 * hair)).min(1.0);
        cell.paint(share, color);
        cell.sheen *= 1.0 - share;
    });
}
