//! The nose: bridge, tip, wings and nostrils.

use super::Physique;
use super::height_field::{HeightField, join, length, mix, mound, ramp, ridge};

pub fn add(surface: &mut HeightField, build: &Physique) {
    let rng = &mut build.rng("nose");
    let half_width = rng.around(16.8 + 2.0 * build.rugged, 2.8);
    let tip_height = rng.around(17.5 + 2.5 * build.rugged, 3.0);
    let tip_y = build.nose_y - rng.around(10.0, 1.8);
    let (bridge_height, bridge_width) = (rng.around(3.5, 2.0), rng.around(14.5, 2.5));
    let (hump, bulb) = (rng.around(0.5, 1.6), rng.around(10.5, 1.8));
    let (wing_y, wing) = (build.nose_y - rng.around(7.0, 1.0), rng.around(7.2, 0.8));
    let (nostril, bend) = (rng.around(1.9, 0.6), rng.around(0.0, 1.5));
    surface.work(1.0, [0.0, 0.0], [32.0, 60.0], |x, y, cell| {
        let along = ((y + 4.0) / (tip_y + 4.0)).clamp(0.0, 1.0);
        let x = (x - bend * along).abs();
        let under = ((y - tip_y + 4.0) / (build.nose_y + 4.5 - tip_y)).clamp(0.0, 1.0);
        let crest = mix(bridge_height, tip_height - 2.0, along) + hump * ridge(2.2 * along - 1.0);
        let spread = mix(bridge_width, half_width + 6.0, along) * (1.0 - 0.45 * under * under);
        let rounded = (1.0 - under.powi(3)) * ramp(1.0, 0.7, under);
        let dorsum = crest * ridge(x / spread) * ramp(-22.0, -2.0, y) * rounded;
        let tip = 3.5 * mound(x / (1.4 * bulb), (y - tip_y) / 12.0);

        let from_wing = length((x - half_width + wing) / wing, (y - wing_y) / wing);
        let wings = 8.0 * (1.0 - from_wing * from_wing).max(0.0).powf(0.8);
        cell.z += join(dorsum + tip, wings, 0.01 + 3.0 * ramp(1.3, 0.6, from_wing));

        let crease = ridge((from_wing - 1.05) / 0.3) * ramp(-4.0, 3.0, x - half_width + wing);
        cell.tint(
            0.5 * crease * ramp(-9.0, 2.0, y - wing_y),
            [0.62, 0.48, 0.46],
        );
        let (aside, below) = (x - 0.5 * half_width, y - build.nose_y + 2.8);
        let opening = length(
            aside / (0.29 * half_width),
            (below + 0.18 * aside) / nostril,
        );
        let opening = ramp(1.25, 0.5, opening);
        cell.tint(opening, [0.16, 0.09, 0.09]);
        cell.sheen *= (1.0 - opening) * (1.0 + 0.6 * mound(x / 14.0, (y - 22.0) / 30.0));
    });
}
