//! Checking the light panel behind the seat, where it shows around the gray card.

use super::{Diagnosis, FaultKind};
use crate::rig::Channel;
use vision::picture::Plane;

/// The card may hide all but this share of the picture.
const VISIBLE: f32 = 0.1;
/// As shares of a white card under one light. Under the second, pale skin outshines the backdrop.
const DARK: f32 = 0.1;
const DIM: f32 = 0.5;

/// From linear pictures with the backdrop alone and with nothing lit. `white` is what a white card
/// under one light would read at their exposure.
pub fn fault(channel: Channel, lit: &Plane, dark: &Plane, white: f32) -> Option<Diagnosis> {
    // Nothing reads above full scale.
    let level = |picture: &Plane| picture.binned(4).quantile(1.0 - VISIBLE) / white.min(1.0);
    let added = level(&lit.zip(dark, |lit, dark| lit - dark));
    let diagnosis = if added >= DIM {
        return None;
    } else if added >= DARK {
        Diagnosis::new(
            FaultKind::Dim,
            format!(
                "the backdrop is dim, at {:.0}% of a lit white card",
                100.0 * added
            ),
            "check its driver's current, and that nothing stands in front of it",
        )
    } else if level(dark) >= DIM {
        Diagnosis::new(
            FaultKind::StuckOn,
            "the backdrop is stuck on",
            "cut the LED supply, then check its driver's control wire and pull-down resistor",
        )
    } else {
        Diagnosis::new(
            FaultKind::Dead,
            "the backdrop does not light",
            format!(
                "close it behind the seat and run `ninelight light {channel}` to check it; \
                 if the booth has none, remove [backdrop] from rig.toml"
            ),
        )
    };
    Some(diagnosis.about([channel]))
}
