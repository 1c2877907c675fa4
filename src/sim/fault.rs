//! The faults that can be planted, and their names.

use std::str::FromStr;

use crate::rig::Channel;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Reset,
    ResetOnOpen,
    BlockedWrites,
    NoisyCable,
    UnplugBoard,
    WrongFirmware,
    StopButton,

    Lag,
    AutoExposure,
    ExposureIgnored,
    ExposureLost,
    ExposureStops,
    ExposureLate,
    ExposureUnreported,
    ExposureOffset,
    ExposureCeiling,
    BlankFrames,
    WideLens,
    Mono,
    Stall,
    Damaged,
    Glitches,
    UnplugCamera,
    Replug,
    Mirrored,
    /// Degrees that the picture is turned, clockwise.
    Rotated(f32),

    Dead(Channel),
    Dim(Channel),
    Faded(Channel),
    Stuck(Channel),
    Knocked(Channel),
    Swapped(Channel, Channel),
    Crooked(u64),
    Pwm,
    Flicker,
    RoomLight,

    Blink,
    Fidget,
    Shift,
    Restless,
    OffGuide,
    Blur,
    Wheelchair,
}

/// A fault, and when it strikes: `stall` at once, `stall@4` when a frame first shows light 4.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plant {
    pub fault: Fault,
    pub at: Option<Channel>,
}

impl Plant {
    /// How each fault is written, with an example value if it takes one, and what it does.
    pub const NAMES: [(&str, &str); 43] = [
        ("reset", "the board restarts"),
        ("reset-on-open", "the board restarts when its port opens"),
        ("blocked-writes", "the board hears nothing for 2 s"),
        ("noisy-cable", "serial bytes are garbled now and then"),
        ("unplug-board", "the board's cable is pulled"),
        ("wrong-firmware", "the board speaks another protocol"),
        ("stop-button", "the stop button is pressed"),
        ("lag", "frames come 250 ms later, showing the last light"),
        ("auto-exposure", "the camera keeps adjusting its exposure"),
        ("exposure-ignored", "exposures are accepted, not applied"),
        ("exposure-lost", "exposure turns automatic on reconnecting"),
        ("exposure-stops", "the camera keeps one exposure a stop"),
        (
            "exposure-late",
            "the exposure kept is reported a second late",
        ),
        ("exposure-unreported", "the exposure kept is never reported"),
        (
            "exposure-offset",
            "each exposure is 0.5 ms longer than asked",
        ),
        ("exposure-ceiling", "exposures past 7.5 ms act as 7.5 ms"),
        (
            "blank-frames",
            "black or white frames follow a new exposure",
        ),
        ("wide-lens", "the lens is an ordinary webcam's"),
        ("mono", "the camera has no color"),
        ("stall", "the camera stops sending frames"),
        ("damaged", "every frame is damaged or mislabelled"),
        ("glitches", "every third frame is damaged"),
        ("unplug-camera", "the camera's cable is pulled"),
        ("replug", "both cables are pulled, and put back"),
        ("mirrored", "the picture is mirrored"),
        ("rotated:90", "the picture is turned by 90 degrees"),
        ("dead:3", "light 3 gives no light"),
        ("dim:3", "light 3 gives 35% of its light"),
        ("faded:3", "light 3 gives 80% of its light"),
        ("stuck:3", "light 3 is always on"),
        ("knocked:3", "light 3's mount moves by 5 degrees"),
        ("swapped:2,5", "lights 2 and 5 are on each other's channels"),
        (
            "crooked:1",
            "mounts up to 10 degrees off, strengths 30%, by seed",
        ),
        ("pwm", "the lights are dimmed by pulsing"),
        ("flicker", "room lamps flicker at the other mains frequency"),
        ("room-light", "the room is bright"),
        ("blink", "the sitter blinks"),
        ("fidget", "the sitter moves, and comes back"),
        ("shift", "the sitter moves, and stays there"),
        ("restless", "the sitter never holds still"),
        ("off-guide", "the sitter sits well to one side"),
        ("blur", "the sitter is out of focus"),
        ("wheelchair", "armrests shadow the two low lights"),
    ];
}

impl From<Fault> for Plant {
    fn from(fault: Fault) -> Self {
        Self { fault, at: None }
    }
}

impl FromStr for Plant {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plant = || match text.split_once('@') {
            None => fault(text).map(Self::from),
            Some((name, light)) => Some(Self {
                fault: fault(name)?,
                at: Some(channel(light)?),
            }),
        };
        plant().ok_or_else(|| {
            let names = Self::NAMES.map(|(name, effect)| format!("\n  {name:21}{effect}"));
            let names = names.concat();
            format!("use one of these, adding @N to have it wait for light N:{names}")
        })
    }
}

fn channel(text: &str) -> Option<Channel> {
    Channel::new(text.parse().ok()?).filter(|channel| channel.is_on_board())
}

fn fault(text: &str) -> Option<Fault> {
    Some(match text.split_once(':') {
        Some(("rotated", degrees)) => Fault::Rotated(degrees.parse::<i16>().ok()?.into()),
        Some(("dead", light)) => Fault::Dead(channel(light)?),
        Some(("dim", light)) => Fault::Dim(channel(light)?),
        Some(("faded", light)) => Fault::Faded(channel(light)?),
        Some(("stuck", light)) => Fault::Stuck(channel(light)?),
        Some(("knocked", light)) => Fault::Knocked(channel(light)?),
        Some(("crooked", seed)) => Fault::Crooked(seed.parse().ok()?),
        Some(("swapped", pair)) => {
            let (one, other) = pair.split_once(',')?;
            Fault::Swapped(channel(one)?, channel(other)?)
        }
        _ => match text {
            "reset" => Fault::Reset,
            "reset-on-open" => Fault::ResetOnOpen,
            "blocked-writes" => Fault::BlockedWrites,
            "noisy-cable" => Fault::NoisyCable,
            "unplug-board" => Fault::UnplugBoard,
            "wrong-firmware" => Fault::WrongFirmware,
            "stop-button" => Fault::StopButton,
            "lag" => Fault::Lag,
            "auto-exposure" => Fault::AutoExposure,
            "exposure-ignored" => Fault::ExposureIgnored,
            "exposure-lost" => Fault::ExposureLost,
            "exposure-stops" => Fault::ExposureStops,
            "exposure-late" => Fault::ExposureLate,
            "exposure-unreported" => Fault::ExposureUnreported,
            "exposure-offset" => Fault::ExposureOffset,
            "exposure-ceiling" => Fault::ExposureCeiling,
            "blank-frames" => Fault::BlankFrames,
            "wide-lens" => Fault::WideLens,
            "mono" => Fault::Mono,
            "wheelchair" => Fault::Wheelchair,
            "stall" => Fault::Stall,
            "damaged" => Fault::Damaged,
            "glitches" => Fault::Glitches,
            "unplug-camera" => Fault::UnplugCamera,
            "replug" => Fault::Replug,
            "mirrored" => Fault::Mirrored,
            "pwm" => Fault::Pwm,
            "flicker" => Fault::Flicker,
            "room-light" => Fault::RoomLight,
            "blink" => Fault::Blink,
            "fidget" => Fault::Fidget,
            "shift" => Fault::Shift,
            "restless" => Fault::Restless,
            "off-guide" => Fault::OffGuide,
            "blur" => Fault::Blur,
            _ => return None,
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_listed_name_is_a_fault_of_its_own() {
        let plants = Plant::NAMES.map(|(name, _)| name.parse::<Plant>().unwrap());
        for (nth, plant) in plants.iter().enumerate() {
            assert!(!plants[..nth].contains(plant), "{plant:?}");
        }
    }

    #[test]
    fn a_fault_can_wait_for_a_light_and_a_wrong_name_lists_the_right_ones() {
        let plant: Plant = "fidget@6".parse().unwrap();
        assert_eq!((plant.fault, plant.at), (Fault::Fidget, Channel::new(6)));
        for wrong in [
            "gremlins",
            "dead",
            "dead:0",
            "dead:11",
            "stall@",
            "swapped:2",
        ] {
            assert!(wrong.parse::<Plant>().unwrap_err().contains("swapped:2,5"));
        }
    }
}
