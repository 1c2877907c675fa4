//! Faults of assembly: lights that do not switch or are on the wrong channel, and a camera that is
//! the wrong way round. Calibrating would only write these into the rig file.

use nalgebra::Vector3;

use super::advice::MOUNT_TOLERANCE_DEGREES;
use super::survey::Survey;
use super::{Diagnosis, FaultKind};
use crate::rig::{Channel, Rig};
use vision::Direction;

/// A smaller turn of the camera cannot be told from crooked mounts, and alignment absorbs it.
const LEAST_TURN_DEGREES: f32 = 7.0;

/// A light that was seen, and where it should have been.
#[derive(Clone, Copy)]
struct Placed {
    pub channel: Channel,
    pub seen: Direction,
    pub expected: Direction,
}

impl Placed {
    pub fn error(&self) -> f32 {
        self.seen.degrees_to(self.expected)
    }
}

fn placed(survey: &Survey, expected: &[Direction]) -> Vec<Placed> {
    let lights = survey.lights.iter().zip(expected);
    let placed = lights.filter_map(|(&(channel, observation), &expected)| {
        Some(Placed {
            channel,
            seen: observation?.direction,
            expected,
        })
    });
    placed.collect()
}

pub fn faults(survey: &Survey, rig: &Rig) -> Vec<Diagnosis> {
    let intended: Vec<_> = rig.lights.iter().map(|light| light.direction).collect();
    let placed = placed(survey, &intended);
    let orientation = Orientation::likeliest(&placed);
    let upright = placed.iter().map(|&light| Placed {
        seen: orientation.undo(light.seen),
        ..light
    });
    let unseen = survey
        .lights
        .iter()
        .zip(&intended)
        .filter(|(light, _)| light.1.is_none());
    let unswitched = unseen.map(|(&(channel, _), place)| {
        let is_there = |glint: &Direction| {
            orientation.undo(*glint).degrees_to(*place) < MOUNT_TOLERANCE_DEGREES
        };
        unswitched(channel, survey.always_on.iter().any(is_there))
    });
    let swapped = swapped(&upright.collect::<Vec<_>>());
    orientation
        .finding()
        .into_iter()
        .chain(unswitched)
        .chain(swapped)
        .collect()
}

fn unswitched(light: Channel, is_on: bool) -> Diagnosis {
    let finding = match is_on {
        true => Diagnosis::new(
            FaultKind::StuckOn,
            format!("light {light} is stuck on"),
            "cut the LED supply, then check its driver's control wire and pull-down resistor",
        ),
        false => Diagnosis::new(
            FaultKind::Dead,
            format!("light {light} is dead"),
            format!("run `ninelight light {light}` and check its plug, driver and LED"),
        ),
    };
    finding.about([light])
}

/// Lights that are far from their own places, each at the place of another such light.
fn swapped(lights: &[Placed]) -> Option<Diagnosis> {
    let astray = || {
        lights
            .iter()
            .filter(|light| light.error() > MOUNT_TOLERANCE_DEGREES)
    };
    let place_taken = |light: &Placed| {
        let apart = |other: &Placed| light.seen.degrees_to(other.expected);
        let nearest = astray().min_by(|a, b| apart(a).total_cmp(&apart(b)))?;
        (apart(nearest) < MOUNT_TOLERANCE_DEGREES).then_some((light.channel, nearest.channel))
    };
    let moves: Vec<_> = astray().filter_map(place_taken).collect();
    let each = moves
        .iter()
        .map(|(channel, place)| format!("channel {channel} lights lamp {place}"));
    let finding = Diagnosis::new(
        FaultKind::Swapped,
        format!(
            "lights are swapped ({})",
            each.collect::<Vec<_>>().join(", ")
        ),
        "move each lamp's plug to the channel of its own number",
    );
    (moves.len() >= 2).then(|| finding.about(moves.iter().map(|light| light.0)))
}

/// How the picture is turned: first mirrored or not, then rotated clockwise by `degrees`.
#[derive(Clone, Copy, Default)]
struct Orientation {
    mirrored: bool,
    degrees: f32,
}

impl Orientation {
    /// Upright, unless another orientation explains most of the error. Each side light proposes one.
    fn likeliest(lights: &[Placed]) -> Self {
        let error = |orientation: Self| -> f32 {
            lights
                .iter()
                .map(|light| orientation.undo(light.seen).degrees_to(light.expected))
                .sum()
        };
        let at_the_side: Vec<_> = lights
            .iter()
            .filter(|light| light.expected.polar() > 20.0)
            .collect();
        let proposals = at_the_side.iter().flat_map(|light| {
            [(false, 1.0), (true, -1.0)].map(|(mirrored, sign)| {
                let degrees = sign * light.expected.around() - light.seen.around();
                let degrees = (degrees + 180.0).rem_euclid(360.0) - 180.0;
                Self { mirrored, degrees }
            })
        });
        let best = proposals.min_by(|&a, &b| error(a).total_cmp(&error(b)));
        // Any two lights can be swapped by some mirror, so it takes three to tell.
        best.filter(|&orientation| {
            at_the_side.len() >= 3 && error(orientation) < 0.4 * error(Self::default())
        })
        .filter(|orientation| {
            orientation.mirrored || orientation.degrees.abs() >= LEAST_TURN_DEGREES
        })
        .unwrap_or_default()
    }

    fn undo(self, seen: Direction) -> Direction {
        let (sin, cos) = self.degrees.to_radians().sin_cos();
        let v = seen.vector();
        let (x, y) = (cos * v.x - sin * v.y, sin * v.x + cos * v.y);
        let x = if self.mirrored { -x } else { x };
        Direction::from_vector(Vector3::new(x, y, v.z)).unwrap_or(seen)
    }

    fn finding(self) -> Option<Diagnosis> {
        let way = if self.degrees > 0.0 {
            "clockwise"
        } else {
            "counter-clockwise"
        };
        if self.mirrored {
            let remedy = "turn off the camera's mirror or flip setting; if it has none, \
                          the dome was built with left and right exchanged";
            Some(Diagnosis::new(
                FaultKind::Mirrored,
                "the picture is mirrored",
                remedy,
            ))
        } else {
            let problem = format!(
                "the picture is rotated {:.0} degrees {way}",
                self.degrees.abs()
            );
            let remedy = format!("standing behind the camera, turn it {way} by as much");
            (self.degrees != 0.0).then(|| Diagnosis::new(FaultKind::Rotated, problem, remedy))
        }
    }
}
