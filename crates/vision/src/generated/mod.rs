//! Generated people: seeded 3-D heads, for the simulator, for placing lights, and as known truth.
//!
//! A [`Head`] says who someone is and what they wear. Sculpting it gives a [`Bust`], which can be
//! lit. Features are modeled in millimeters: x from the midline, y down from the pupils, and z
//! toward the camera from the front of the eyes.

mod attire;
mod bust;
mod eyes;
mod hair;
mod height_field;
mod mouth;
mod nose;
mod picture;
mod rng;
mod skin;
mod skull;
#[cfg(test)]
mod tests;

pub use bust::Bust;
pub use picture::{is_picture, picture};

use height_field::{Color, HeightField};
use rng::FeatureRng;

/// The size of the face window, in its own units.
const WINDOW: [f32; 2] = [168.0, 192.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Glasses {
    /// Coated and tilted, so that reflections are faint and miss the eyes.
    Clear,
    /// Flat and uncoated: a light near the camera's axis whites out the eyes.
    Glaring,
}

/// One person. Changing a field leaves the rest of them as it was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Head {
    pub seed: u64,
    /// From 0, the lightest skin, to 1, the darkest. Even over seeds.
    pub tone: f32,
    pub eyes_closed: bool,
    pub glasses: Option<Glasses>,
    pub head_covering: bool,
}

impl Head {
    /// The person with this seed: eyes open, bare-headed and without glasses.
    pub fn generate(seed: u64) -> Self {
        // Steps of the golden ratio spread any run of seeds evenly over the tones.
        let turn = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
        Self {
            seed,
            tone: turn as f32 / (1 << 24) as f32,
            eyes_closed: false,
            glasses: None,
            head_covering: false,
        }
    }

    /// Head and shoulders, at `resolution` pixels to a unit of the face window.
    pub fn bust(&self, resolution: f32) -> Bust {
        self.sculpt(HeightField::new(
            [-196.0, -184.0],
            [560.0, 540.0],
            resolution,
        ))
    }

    /// The face window alone, which is quicker: 168x192 pixels at a `resolution` of 1.
    pub fn face(&self, resolution: f32) -> Bust {
        self.sculpt(HeightField::new([0.0, 0.0], WINDOW, resolution))
    }

    fn sculpt(&self, mut surface: HeightField) -> Bust {
        let build = Physique::of(self);
        surface.skew(&mut build.rng("asymmetry"));
        hair::behind(&mut surface, &build);
        skull::neck(&mut surface, &build);
        attire::shirt(&mut surface, &build);
        skull::ears(&mut surface, &build);
        skull::head(&mut surface, &build);
        skin::complexion(&mut surface, &build);
        skin::creases(&mut surface, &build);
        hair::beard(&mut surface, &build);
        nose::add(&mut surface, &build);
        mouth::add(&mut surface, &build);
        eyes::add(&mut surface, &build);
        if self.head_covering {
            attire::head_covering(&mut surface, &build);
        } else {
            hair::on_top(&mut surface, &build);
        }
        let lenses = self
            .glasses
            .map(|kind| attire::glasses(&mut surface, &build, kind));
        Bust::new(&surface, lenses.unwrap_or_default())
    }
}

/// The traits that several features must agree on. Each feature draws the rest for itself.
struct Physique {
    head: Head,
    /// From 0, fine-boned, to 1, heavy in the brow, nose and jaw.
    rugged: f32,
    /// From 0, about twenty years old, to 1, about seventy.
    age: f32,
    skin: Color,
    hair: Color,
    /// Half the head's width at the temples.
    half_width: f32,
    /// The height of the skull above the pupils.
    crown: f32,
    eye_x: f32,
    nose_y: f32,
    mouth_y: f32,
    mouth_half_width: f32,
    chin_y: f32,
}

impl Physique {
    fn of(head: &Head) -> Self {
        let rng = &mut FeatureRng::new(head.seed, "build");
        let rugged = rng.within(0.0, 0.35) + 0.65 * f32::from(rng.odds(0.5));
        let age = rng.within(0.0, 1.0).powf(1.5);
        let mouth_y = rng.around(65.0 + 4.0 * rugged, 4.5);
        Self {
            head: *head,
            rugged,
            age,
            skin: skin::color(head.tone, rng),
            hair: hair::color(head.tone, age, rng),
            half_width: rng.around(68.5 + 4.5 * rugged, 3.5),
            crown: rng.around(103.0, 5.0),
            eye_x: rng.around(31.5, 1.6),
            nose_y: mouth_y - rng.around(20.5 + 2.0 * rugged, 3.0),
            mouth_y,
            mouth_half_width: rng.around(25.0 + 1.5 * rugged, 3.5),
            chin_y: mouth_y + rng.around(41.0 + 6.0 * rugged, 4.0),
        }
    }

    fn rng(&self, feature: &str) -> FeatureRng {
        FeatureRng::new(self.head.seed, feature)
    }
}

/// The lights of the shipped rig.
#[cfg(test)]
pub(crate) fn nine_lights() -> Vec<crate::Direction> {
    let polar = [0.0, 68.0, 74.0, 80.0, 85.0, 85.0, 85.0, 85.0, 51.0];
    let around = [0.0, 90.0, 108.0, 52.0, -42.0, -137.0, 146.0, -4.0, 67.0];
    let light = |(polar, around)| crate::Direction::from_polar(polar, around);
    polar.into_iter().zip(around).map(light).collect()
}
