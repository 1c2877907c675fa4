//! Checking at the dome that a face has relief, with three lights changed slowly.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::{Setup, checks, metering};
use crate::acquisition::{Acquisition, DeviceError, Shot};
use crate::rig::{Channel, Light, Rig};
use crate::runtime::off_runtime;
use vision::face::{Face, align};
use vision::matching::{Probe, Unusable};
use vision::picture::Plane;

/// How long each light stays on. That is a third of the rate at which flashing is thought a hazard.
const HOLD: Duration = Duration::from_secs(1);
/// The share of a face's brightness that the frontal light must give. A screen emits its own light.
const LEAST_RESPONSE: f32 = 0.3;
/// Degrees off the camera's axis from which a light shows relief.
const LEAST_POLAR: f32 = 30.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relief {
    Passed,
    /// A print or a screen.
    Flat,
    NotChecked,
}

/// Takes the face under the frontal light, two side lights and none. Gives its relief with a probe
/// of that very face, so that no one can be matched first and checked after. It ends dark.
pub async fn check_relief(
    acquisition: &mut Acquisition,
    setup: &Arc<Setup>,
) -> Result<Result<(Relief, Probe), Unusable>, DeviceError> {
    let shots = async {
        let metered =
            metering::meter(acquisition, setup, &[setup.rig.frontal().channel], None).await?;
        let mut shots = vec![metered.shot];
        for lights in side_lights(&setup.rig).into_iter().map(Some).chain([None]) {
            acquisition.during(tokio::time::sleep(HOLD)).await?;
            shots.push(acquisition.shoot(lights.as_slice()).await?);
        }
        Ok::<_, DeviceError>((metered.face, shots))
    };
    let shots = shots.await;
    acquisition.darken();
    let ((face, shots), setup) = (shots?, Arc::clone(setup));
    Ok(off_runtime(move || judge(&setup, &face?, &shots)).await)
}

fn judge(
    Setup { rig, matcher }: &Setup,
    face: &Face,
    shots: &[Shot],
) -> Result<(Relief, Probe), Unusable> {
    let mut totals: Vec<Plane> = shots
        .iter()
        .map(|shot| rig.tone_curve().linearize(&shot.pixels))
        .collect();
    let ambient = totals.pop().expect("the last shot is with no light");
    let probe = matcher.probe(&shots[0].pixels, &totals[0], face)?;
    let added: Vec<Plane> = totals
        .iter()
        .map(|total| total.zip(&ambient, |total, ambient| total - ambient))
        .collect();
    let poses = align(&added.iter().collect::<Vec<_>>(), face.pose);
    let crops: Vec<Plane> = added
        .iter()
        .zip(poses)
        .map(|(light, pose)| Face::at(pose).crop(light))
        .collect();

    let responds = |nth: usize| {
        crops[nth].quantile(0.5) > LEAST_RESPONSE * face.crop(&totals[nth]).quantile(0.5)
    };
    let relief = match &crops[1..] {
        _ if !responds(0) && (1..crops.len()).any(responds) => {
            return Err(Unusable::FrontalLightOut);
        }
        _ if !responds(0) => Relief::Flat,
        [] => Relief::NotChecked,
        sides if checks::is_flat(&crops[0], &sides.iter().collect::<Vec<_>>()) => Relief::Flat,
        _ => Relief::Passed,
    };
    Ok((relief, probe))
}

/// The most frontal light that shows relief, and the one farthest from it. Armrests may shadow low ones.
fn side_lights(rig: &Rig) -> Vec<Channel> {
    let suits =
        |light: &&Light| light.direction.polar() >= LEAST_POLAR && !checks::is_low(light.direction);
    let lights = rig.lights.iter().filter(suits);
    let Some(first) = lights
        .clone()
        .min_by(|a, b| a.direction.polar().total_cmp(&b.direction.polar()))
    else {
        return Vec::new();
    };
    let nearness = |light: &Light| light.direction.vector().dot(&first.direction.vector());
    let second = lights
        .filter(|light| light.channel != first.channel)
        .min_by(|a, b| nearness(a).total_cmp(&nearness(b)));
    [Some(first), second]
        .into_iter()
        .flatten()
        .map(|light| light.channel)
        .collect()
}
