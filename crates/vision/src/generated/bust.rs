//! A sculpted head, and the light that it sends to the camera.

use super::height_field::{HeightField, mix};
use crate::Direction;
use crate::picture::{Plane, Warp};
use crate::shape::{Relief, Shadows, Surface, Vector, dot};

/// The share of red, green and blue light that spreads under the skin before it comes out.
const SCATTERED: [f32; 3] = [0.45, 0.25, 0.18];
const SCATTER_MM: f32 = 1.5;
/// The share of a lamp's light that comes back from the dome and fills the shadows.
const BOUNCE: f32 = 0.02;

/// One pixel of a lens.
pub struct Reflector {
    pub pixel: usize,
    pub normal: Vector,
    pub strength: f32,
}

/// A head ready to be lit. Its pictures are linear, and a white card facing a lamp would read 1.
pub struct Bust {
    relief: Relief,
    /// Red, green and blue reflectance. These and the highlights are weighted by coverage.
    albedo: [Plane; 3],
    sheen: Plane,
    polish: Plane,
    lenses: Vec<Reflector>,
    coverage: Plane,
    /// How much of the room each pixel sees.
    openness: Plane,
    from_window: Warp,
    /// Millimeters to a pixel.
    pitch: f32,
}

impl Bust {
    pub(super) fn new(surface: &HeightField, lenses: Vec<Reflector>) -> Self {
        let relief = Relief::from_depth(surface.plane(|cell| cell.z / surface.pitch));
        Self {
            openness: openness(&relief, surface.pitch),
            relief,
            albedo: [0, 1, 2]
                .map(|band| surface.plane(|cell| cell.cover * cell.color[band].max(0.0))),
            sheen: surface.plane(|cell| cell.cover * cell.sheen),
            polish: surface.plane(|cell| cell.cover * cell.polish),
            lenses,
            coverage: surface.plane(|cell| cell.cover),
            from_window: surface.from_window,
            pitch: surface.pitch,
        }
    }

    /// Red, green and blue under one lamp, black where there is no body. Pictures add like lamps.
    pub fn lit(&self, light: Direction) -> [Plane; 3] {
        let direct = self.relief.irradiance(light, Shadows::Cast);
        let scattered = direct.blurred(SCATTER_MM / self.pitch);
        let highlights = self.highlights(light, &direct);
        [0, 1, 2].map(|band| {
            let mut picture = direct.zip(&scattered, |a, b| mix(a, b, SCATTERED[band]));
            let surface = self.albedo[band]
                .values()
                .iter()
                .zip(self.openness.values());
            let pixels = picture.values_mut().iter_mut().zip(highlights.values());
            for ((value, highlight), (albedo, open)) in pixels.zip(surface) {
                *value = albedo * (*value + BOUNCE * open) + highlight;
            }
            picture
        })
    }

    /// The brightness of [`Self::lit`].
    pub fn gray(&self, light: Direction) -> Plane {
        gray(&self.lit(light))
    }

    /// Red, green and blue under a room's diffuse light, which comes mostly from above.
    pub fn room_lit(&self) -> [Plane; 3] {
        [0, 1, 2].map(|band| self.albedo[band].zip(&self.openness, |albedo, open| albedo * open))
    }

    /// The share of each pixel that the body fills: a backdrop shows through the rest.
    pub fn coverage(&self) -> &Plane {
        &self.coverage
    }

    /// The map from a camera frame's pixels to this bust's, for a face on `pose`.
    pub fn seen_at(&self, pose: &Warp) -> Warp {
        self.from_window.after(&pose.inverse())
    }

    /// The true shape and gray albedo, without sheen.
    pub fn surface(&self) -> Surface {
        Surface {
            relief: self.relief.clone(),
            albedo: gray(&self.albedo),
        }
    }

    /// A linear gray 168x192 crop, exposed so that this face averages 0.4 under a frontal lamp.
    pub fn crop(&self, light: Direction) -> Plane {
        let [width, height] = super::WINDOW.map(|units| units as usize);
        let window = |plane: Plane| plane.warped(&self.from_window, width, height);
        let frontal = self.relief.shade(|normal| normal[2]);
        let gain = 0.4 / window(gray(&self.albedo).zip(&frontal, |a, b| a * b)).mean();
        window(self.gray(light)).map(|value| (gain * value).min(1.0))
    }

    fn highlights(&self, light: Direction, direct: &Plane) -> Plane {
        let mut halfway = light.vector();
        halfway.z += 1.0;
        let halfway: Vector = (halfway / halfway.norm().max(1e-6)).into();
        let mut highlights = direct.clone();
        for (pixel, value) in highlights.values_mut().iter_mut().enumerate() {
            if *value > 0.0 {
                let broad = dot(self.relief.normals[pixel], halfway).max(0.0).powi(24);
                let sharp = broad.powi(8);
                *value = (3.0 * *value).min(1.0)
                    * (broad * self.sheen.values()[pixel] + sharp * self.polish.values()[pixel]);
            }
        }
        for lens in &self.lenses {
            let glare = dot(lens.normal, halfway).max(0.0).powi(1024);
            highlights.values_mut()[lens.pixel] += lens.strength * glare;
        }
        highlights
    }
}

fn gray([red, green, blue]: &[Plane; 3]) -> Plane {
    red.zip(green, |red, green| 0.299 * red + 0.587 * green)
        .zip(blue, |rest, blue| rest + 0.114 * blue)
}

/// Hollows see less of the room than their surroundings do, and so do surfaces that face down.
fn openness(relief: &Relief, pitch: f32) -> Plane {
    let surroundings = relief.depth.blurred(4.0 / pitch);
    let exposed = relief.depth.zip(&surroundings, |depth, around| {
        1.0 / (1.0 + 0.3 * ((around - depth) * pitch).clamp(0.0, 4.0))
    });
    let sky = relief.shade(|[_, up, forward]| 0.5 + 0.25 * up + 0.35 * forward);
    exposed.zip(&sky, |a, b| a * b)
}
