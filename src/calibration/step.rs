//! The four steps of calibration, and what each one measures.

use serde::Serialize;

use super::advice::{self, IN_PLACE_DEGREES};
use super::framing::Framing;
use super::survey::Survey;
use super::{CalibrationError, Circle, exposure, response, timing, wiring};
use crate::acquisition::Acquisition;
use crate::rig::{Calibration, Channel, Response, Rig};
use vision::Direction;

/// Enough to place the delay within a quarter of a frame.
const TIMED_SWITCHES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CalibrationStep {
    Timing,
    Response,
    Strength,
    /// With the ball's outline, or else it is found.
    Sphere(Option<Circle>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Measurement {
    Timing { delay_ms: f32, settle_ms: u32 },
    Response(Response),
    Strength(Vec<Strength>),
    Sphere(Circle, Vec<Position>, Framing),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Strength {
    pub channel: Channel,
    /// `None` where neither the ball nor the card shows it.
    pub strength: Option<f32>,
    pub falloff: [f32; 2],
    #[serde(skip)]
    brightness: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Position {
    pub channel: Channel,
    pub direction: Direction,
    pub intended: Direction,
    pub degrees_off: f32,
    /// `None` for a mount that is in place.
    #[serde(rename = "move")]
    pub advice: Option<String>,
}

impl CalibrationStep {
    /// Each step uses what those before it measured.
    pub const ALL: [Self; 4] = [
        Self::Timing,
        Self::Response,
        Self::Strength,
        Self::Sphere(None),
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Timing => "Timing",
            Self::Response => "Response",
            Self::Strength => "Strength",
            Self::Sphere(_) => "Directions",
        }
    }

    /// Leaves the dome dark, however it ends.
    pub async fn run(
        self,
        acquisition: &mut Acquisition,
        rig: &Rig,
    ) -> Result<Measurement, CalibrationError> {
        let measured = self.measure(acquisition, rig).await;
        acquisition.darken();
        tracing::info!(
            step = self.title(),
            error = measured.as_ref().err().map(tracing::field::display),
            "calibration step ended"
        );
        measured
    }

    async fn measure(
        self,
        acquisition: &mut Acquisition,
        rig: &Rig,
    ) -> Result<Measurement, CalibrationError> {
        exposure::prove_locked(acquisition, rig).await?;
        Ok(match self {
            Self::Timing => {
                let delay = timing::measure(acquisition, rig, TIMED_SWITCHES).await?;
                Measurement::Timing {
                    delay_ms: delay.estimate().as_millis() as f32,
                    settle_ms: delay.safe_settle_ms(rig),
                }
            }
            Self::Response => Measurement::Response(response::measure(acquisition, rig).await?),
            Self::Strength => strengths(&checked_survey(acquisition, rig, None).await?)?,
            Self::Sphere(circle) => {
                positions(&checked_survey(acquisition, rig, circle).await?, rig)
            }
        })
    }
}

/// A survey that saw every light, each on its own channel.
async fn checked_survey(
    acquisition: &mut Acquisition,
    rig: &Rig,
    circle: Option<Circle>,
) -> Result<Survey, CalibrationError> {
    let survey = Survey::take(acquisition, rig, circle).await?;
    match wiring::faults(&survey, rig) {
        faults if faults.is_empty() => Ok(survey),
        faults => Err(CalibrationError::Unfit(faults)),
    }
}

fn strengths(survey: &Survey) -> Result<Measurement, CalibrationError> {
    if let Some(clipping) = survey.clipping() {
        return Err(clipping.into());
    }
    let lights = survey.seen().map(|(channel, light)| Strength {
        channel,
        strength: survey.strength(&light),
        falloff: light.falloff,
        brightness: (!survey.is_clipped()).then_some(light.brightness),
    });
    Ok(Measurement::Strength(lights.collect()))
}

fn positions(survey: &Survey, rig: &Rig) -> Measurement {
    let lights = survey
        .seen()
        .zip(&rig.lights)
        .map(|((channel, seen), light)| Position {
            channel,
            direction: seen.direction,
            intended: light.direction,
            degrees_off: seen.direction.degrees_to(light.direction),
            advice: advice::for_mount(light, seen.direction, rig),
        });
    Measurement::Sphere(survey.ball, lights.collect(), survey.framing)
}

impl Measurement {
    /// Puts it in the rig's calibration, beside what other steps have measured.
    pub fn apply(&self, rig: &mut Rig) {
        let calibration = rig.calibration.get_or_insert_with(Calibration::default);
        match self {
            Self::Timing {
                delay_ms,
                settle_ms,
            } => {
                calibration.delay_ms = Some(*delay_ms);
                rig.timing.settle_ms = *settle_ms;
            }
            Self::Response(response) => calibration.response = Some(response.clone()),
            Self::Strength(lights) => {
                for light in lights {
                    let measured = calibration.light(light.channel);
                    measured.strength = light.strength;
                    measured.falloff = Some(light.falloff);
                    measured.brightness = light.brightness;
                }
            }
            Self::Sphere(_, lights, framing) => {
                for light in lights {
                    let measured = calibration.light(light.channel);
                    measured.polar = Some(light.direction.polar());
                    measured.around = Some(light.direction.around());
                }
                framing.apply(rig);
            }
        }
    }

    /// The result in words, a line at a time.
    pub fn lines(&self) -> Vec<String> {
        match self {
            Self::Timing {
                delay_ms,
                settle_ms,
            } => vec![
                format!("frames are clean {delay_ms} ms after a switch"),
                format!("the safe margin is {settle_ms} ms"),
            ],
            Self::Response(response) => vec![
                format!("the black level is {:.1}", response.black_level),
                format!("the tone curve is close to gamma {:.2}", response.gamma()),
            ],
            Self::Strength(lights) => lights.iter().map(Strength::line).collect(),
            Self::Sphere(_, lights, framing) => lights
                .iter()
                .map(Position::line)
                .chain([framing.line()])
                .collect(),
        }
    }
}

impl Strength {
    fn line(&self) -> String {
        // A face spans about half of the picture's height.
        let across_the_face = (self.falloff[0].hypot(self.falloff[1]) / 2.0).exp_m1();
        let strength = match self.strength {
            Some(strength) => format!("{:3.0}%", 100.0 * strength),
            None => "unknown (the glints clip)".into(),
        };
        let channel = self.channel;
        format!(
            "light {channel}: strength {strength}, fall-off {:2.0}% across the face",
            100.0 * across_the_face
        )
    }
}

impl Position {
    fn line(&self) -> String {
        let advice = match &self.advice {
            Some(advice) => advice,
            None if self.degrees_off > IN_PLACE_DEGREES && self.intended.polar() > 0.0 => {
                "in place as calibrated"
            }
            None => "in place",
        };
        format!(
            "light {}: {advice} ({:.1}° off)",
            self.channel, self.degrees_off
        )
    }
}
