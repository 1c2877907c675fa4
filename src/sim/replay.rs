//! A video of an earlier sweep, played by an attacker who has all but the order right.

use crate::capture::Order;
use crate::dome::Lights;
use crate::rig::{Channel, Rig};

pub struct Video {
    /// The side lights, in the order that was filmed.
    filmed: Vec<Channel>,
    /// Those that the dome has lit so far, in its own order.
    lit: Vec<Channel>,
}

impl Video {
    pub fn new(seed: u64, rig: &Rig) -> Self {
        let lights = rig.lights.iter().map(|light| light.channel);
        let sides = lights.filter(|&light| light != rig.frontal().channel);
        Self {
            filmed: Order::Seeded(seed).of(sides.collect()),
            lit: Vec::new(),
        }
    }

    /// The lights that the video shows while the dome has `lights` on.
    pub fn shows(&mut self, lights: Lights) -> Lights {
        let bit = |light: Channel| 1 << light.index();
        let (mut others, mut shown) = (lights.0, 0);
        for &light in self.filmed.iter().filter(|&&light| lights.contains(light)) {
            let nth = self.lit.iter().position(|&earlier| earlier == light);
            let nth = nth.unwrap_or_else(|| {
                self.lit.push(light);
                self.lit.len() - 1
            });
            others &= !bit(light);
            shown |= bit(self.filmed[nth]);
        }
        Lights(others | shown)
    }
}
