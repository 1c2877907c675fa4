//! Cast shadows on a height field, in one pass over its pixels.

use super::Vector;
use crate::picture::Plane;

/// How deep below a shadow's ceiling, in pixels, the light has faded out.
const PENUMBRA: f32 = 2.0;

/// For each pixel, 1 if it can see the light and 0 if the surface is in the way.
///
/// The pass starts on the light's side and carries along the shadows' ceiling: the height under
/// which a point is hidden. With each step away from the light, the ceiling sinks by a ray's slope.
pub fn visibility(depth: &Plane, toward: Vector) -> Plane {
    let (width, height) = (depth.width(), depth.height());
    let mut visible = Plane::filled(width, height, 1.0);
    let (right, down) = (toward[0], -toward[1]);
    // Lines of pixels are visited in turn: columns for a light at the side, otherwise rows.
    let (along, aside, lines, length, line_stride, stride) = if right.abs() > down.abs() {
        (right, down, width, height, 1, width)
    } else {
        (down, right, height, width, width, 1)
    };
    if along.abs() < 1e-3 {
        return visible;
    }
    let (sink, drift) = (toward[2] / along.abs(), aside.abs() / along.abs());

    let (depth, seen) = (depth.values(), visible.values_mut());
    let mut ceiling = vec![f32::MIN / 2.0; length];
    let mut next = ceiling.clone();
    for step in 0..lines {
        let line = if along > 0.0 { lines - 1 - step } else { step };
        for (place, next) in next.iter_mut().enumerate() {
            let beside = if aside > 0.0 {
                (place + 1).min(length - 1)
            } else {
                place.saturating_sub(1)
            };
            let here = ceiling[place] + drift * (ceiling[beside] - ceiling[place]) - sink;
            let pixel = line * line_stride + place * stride;
            seen[pixel] = (1.0 - (here - depth[pixel]) / PENUMBRA).clamp(0.0, 1.0);
            *next = here.max(depth[pixel]);
        }
        std::mem::swap(&mut ceiling, &mut next);
    }
    visible
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tower_shades_the_ground_opposite_the_light_as_far_as_it_is_tall() {
        let on_tower = |at: usize| (45..56).contains(&at);
        let depth = Plane::from_fn(101, 101, |x, y| {
            30.0 * f32::from(on_tower(x) && on_tower(y))
        });
        for eighth in 0..8 {
            let (up, right) = (eighth as f32 * std::f32::consts::FRAC_PI_4).sin_cos();
            let visible = visibility(&depth, [right, up, 1.0]);
            let behind = |by: f32| visible.sample(50.5 - right * by, 50.5 + up * by);
            let seen = [-15.0, 0.0, 15.0, 30.0, 41.0].map(behind);
            assert_eq!(seen, [1.0, 1.0, 0.0, 0.0, 1.0], "light {eighth}");
        }
    }
}
