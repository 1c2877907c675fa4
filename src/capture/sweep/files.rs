//! A sweep as picture files.

use super::Sweep;
use crate::capture::destination::png;
use crate::capture::{CaptureError, Destination, Step};
use crate::rig::lp;

impl Sweep {
    /// Keeps each light's frame as the camera gave it, and `sweep.lp`. Blocks.
    pub fn save(&self, destination: &Destination) -> Result<(), CaptureError> {
        let mut frames = Vec::new();
        for take in self.frames.split_usable().0 {
            if let (Step::Light(channel), Some(direction)) = (take.step, take.direction) {
                frames.push((
                    format!("light-{:02}.png", channel.number()),
                    direction,
                    &take.pixels,
                ));
            }
        }
        frames.sort_by(|a, b| a.0.cmp(&b.0));
        let entries = frames.iter().map(|(name, direction, _)| lp::Entry {
            picture: Some(name.clone()),
            direction: *direction,
        });
        let lights = (
            "sweep.lp".into(),
            lp::write(&Vec::from_iter(entries)).into_bytes(),
        );
        let pictures = frames
            .into_iter()
            .map(|(name, _, pixels)| Ok((name, png(pixels)?)));
        destination.keep(pictures.chain([Ok(lights)]).collect())
    }
}
