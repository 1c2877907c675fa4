//! The lips, and the grooves above and below them.

use super::Physique;
use super::height_field::{HeightField, blend, mound, ramp, ridge};

pub fn add(surface: &mut HeightField, build: &Physique) {
    let rng = &mut build.rng("mouth");
    let fullness = rng.around(1.1 - 0.15 * build.rugged - 0.2 * build.age, 0.27);
    let (upper, lower) = (
        fullness * rng.around(7.2, 1.0),
        fullness * rng.around(9.8, 1.0),
    );
    let (smile, slant) = (rng.around(1.4, 1.6), rng.around(0.0, 0.7));
    let (bow, philtrum) = (rng.around(0.2, 0.1), rng.around(5.5, 1.0));
    let rosy = rng.around(0.6 - 0.45 * build.rugged, 0.25);
    let color = blend([0.80, 0.60, 0.66], [0.74, 0.38, 0.48], rosy);
    let (lines, sulcus) = (rng.noise(), rng.around(2.2, 1.0));
    let reach = [build.mouth_half_width + 10.0, 32.0];
    surface.work(1.0, [0.0, build.mouth_y], reach, |x, y, cell| {
        let across = x / build.mouth_half_width;
        let parting = 0.7 * ridge(x / 8.0)
            - 0.5 * ridge((x.abs() - 9.0) / 9.0)
            - smile * (across * across).min(1.3)
            + slant * across;
        let y = y - parting;
        let taper = (1.0 - across * across).max(0.0);
        let height = if y < 0.0 {
            upper * taper * (1.0 - bow * ridge(x / philtrum))
        } else {
            lower * taper.powf(0.75)
        };
        let lip = ramp(0.9, -0.9, y.abs() - height) * ramp(0.0, 0.1, taper);
        let grain = lines.at(x / 1.1, y / 7.0);

        let pout = ridge((y + 0.65 * upper) / (1.5 * upper)) * 2.4
            + ridge((y - 0.5 * lower) / (0.95 * lower)) * 3.4;
        let slit = ridge(y / 3.6) * ramp(1.15, 0.9, across.abs());
        let corner = mound((across.abs() - 1.03) / 0.3, y / 7.0);
        let groove = ridge(x / philtrum) - 0.5 * ridge((x.abs() - philtrum) / 4.0);
        cell.z += fullness * taper * ramp(0.0, 0.5, taper) * pout
            - 2.0 * slit * (0.3 + 0.7 * taper)
            - 1.3 * corner
            - 0.8 * groove * ridge((y + upper + 4.0) / 12.0)
            - sulcus * mound(x / 26.0, (y - lower - 5.0) / 9.0)
            + 0.06 * lip * grain;

        cell.tint(lip * (1.0 + 0.12 * grain), color);
        cell.tint(lip * f32::from(y < 0.0), [0.86, 0.84, 0.86]);
        cell.tint(
            ridge(y / 1.5) * ramp(1.1, 0.95, across.abs()),
            [0.25, 0.17, 0.17],
        );
        cell.tint(0.4 * corner, [0.6, 0.52, 0.52]);
        cell.polish = 0.05 * lip * ramp(1.0, 3.0, y);
        cell.sheen *= 1.0 - slit;
    });
}
