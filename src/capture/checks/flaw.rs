//! What can be wrong with a capture, how much it matters, and what to do about it.

use std::fmt;

use crate::rig::Channel;
use vision::face::{Covering, Prompt};
use vision::liveness::{Attack, Liveness, Unchecked};
use vision::matching::Unusable;
use vision::portrait::Check;

/// One frame of a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Exposure,
    Ambient,
    Light(Channel),
    /// The frontal light again, which shows drift.
    Repeat,
    Portrait,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exposure => f.write_str("the exposure"),
            Self::Ambient => f.write_str("the room light"),
            Self::Light(channel) => write!(f, "light {channel}"),
            Self::Repeat => f.write_str("the frontal light again"),
            Self::Portrait => f.write_str("the portrait"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    Unusable(Unusable),
    Seating(Option<Prompt>),
    NoLight,
    ExposureIgnored,
    Attack(Attack),
    Covered(Covering),
    LightsOut,
    TooDark,
    WashedOut,
    Blurred,
    Moved,
    Restless,
    OtherFace,
    Stale,
    Unsteady,
    Drift,
    Portrait(Check),
    // These pass, with a note.
    PortraitNote(Check),
    Posture(Prompt),
    RoomLight,
    Out,
    Shadowed,
    Blink,
    Glare,
    Clipped,
    Soft,
}

impl Flaw {
    /// Whether saving needs an override.
    pub fn refuses(self) -> bool {
        use Flaw::*;
        !matches!(
            self,
            PortraitNote(_)
                | Posture(_)
                | RoomLight
                | Out
                | Shadowed
                | Blink
                | Glare
                | Clipped
                | Soft
        )
    }

    /// Whether the same light, taken again at once, may well be better.
    pub fn is_transient(self) -> bool {
        use Flaw::*;
        matches!(
            self,
            Moved
                | OtherFace
                | Stale
                | Unsteady
                | Blink
                | Clipped
                | WashedOut
                | Blurred
                | Portrait(Check::EyesOpen | Check::MouthClosed | Check::Focus)
        )
    }

    /// Its name in JSON, and under a thumbnail.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unusable(_) => "no_face",
            Self::Seating(_) => "seating",
            Self::NoLight => "no_light",
            Self::ExposureIgnored => "exposure_ignored",
            Self::Attack(Attack::Print) => "flat",
            Self::Attack(attack) => attack.name(),
            Self::Covered(_) => "covered",
            Self::LightsOut => "lights_out",
            Self::TooDark => "dark",
            Self::WashedOut => "white",
            Self::Blurred => "blur",
            Self::Moved => "moved",
            Self::Restless => "restless",
            Self::OtherFace => "other_face",
            Self::Shadowed => "shadowed",
            Self::Stale => "stale",
            Self::Unsteady => "flicker",
            Self::Drift => "drift",
            Self::Portrait(check) | Self::PortraitNote(check) => check.name(),
            Self::Posture(_) => "posture",
            Self::RoomLight => "room_light",
            Self::Out => "out",
            Self::Blink => "blink",
            Self::Glare => "glare",
            Self::Clipped => "clipped",
            Self::Soft => "soft",
        }
    }

    pub fn attack(self) -> Option<Attack> {
        match self {
            Self::Attack(attack) => Some(attack),
            _ => None,
        }
    }

    pub fn at(self, step: Step) -> Finding {
        Finding {
            flaw: self,
            step: Some(step),
        }
    }
}

/// A flaw, and the frame that has it unless the whole capture does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    pub flaw: Flaw,
    pub step: Option<Step>,
}

impl Finding {
    /// What a capture that this broke off says of liveness.
    pub fn liveness(self) -> Liveness {
        match self.flaw {
            Flaw::Attack(attack) => Liveness::Failed(attack),
            Flaw::Unusable(_) | Flaw::Seating(_) => Liveness::NotChecked(Unchecked::NoFace),
            Flaw::NoLight => Liveness::NotChecked(Unchecked::DarkLights),
            _ => Liveness::NotChecked(Unchecked::Spoiled),
        }
    }
}

impl From<Flaw> for Finding {
    fn from(flaw: Flaw) -> Self {
        Self { flaw, step: None }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (fault, remedy) = match self.flaw {
            Flaw::Unusable(why) => return why.fmt(f),
            Flaw::Seating(Some(prompt)) => return write!(f, "not seated in the guide: {prompt}"),
            Flaw::Posture(prompt) => return write!(f, "not square to the camera: {prompt}"),
            Flaw::Seating(None) => ("not seated in the guide", "bring the face to its middle"),
            Flaw::NoLight => (
                "the lights change nothing in the picture",
                "seat the person, not a screen; else check the lens cap and the dome's power",
            ),
            Flaw::ExposureIgnored => (
                "the camera ignores the exposure it is given",
                "turn its automatic exposure off, or replug it",
            ),
            Flaw::Attack(Attack::Print) => (
                "the face is flat, like a print",
                "the person must sit in the dome",
            ),
            Flaw::Attack(Attack::Screen) => (
                "the face shines by itself, like a screen",
                "the person must sit in the dome",
            ),
            Flaw::Attack(Attack::Replay) => (
                "the shading follows other lights than the dome's, like a replay",
                "the person must sit in the dome; if they do, run `ninelight doctor`",
            ),
            Flaw::Covered(Covering::Mask) => (
                "the nose or mouth is covered",
                "the picture must be without a mask",
            ),
            Flaw::Covered(Covering::DarkGlasses) => (
                "the eyes are hidden",
                "the picture must be without dark glasses",
            ),
            Flaw::LightsOut => ("too many lights are dark", "run `ninelight doctor`"),
            Flaw::TooDark => (
                "too little light for the camera",
                "add light, open the lens, or raise the gain in rig.toml",
            ),
            Flaw::WashedOut => ("the face is washed out", "use less light or exposure"),
            // A lone picture may be an old photo, whose sitter is not there to be told.
            Flaw::Blurred if self.step.is_none() => {
                ("blurred", "use a sharper picture, or check the focus")
            }
            Flaw::Soft if self.step.is_none() => {
                ("a little blurred", "a sharper picture would serve better")
            }
            Flaw::Glare if self.step.is_none() => (
                "glare on glasses",
                "a picture without it would serve better",
            ),
            Flaw::Blurred => ("blurred", "hold still, and check the focus"),
            Flaw::Moved => ("moved", "hold still"),
            Flaw::Restless => ("kept moving", "hold still, or use the steady light"),
            Flaw::OtherFace => (
                "someone else or no one was seated",
                "seat the same person, and take it again",
            ),
            Flaw::Shadowed => (
                "in shadow",
                "no fault in a wheelchair; otherwise clear the space below the face",
            ),
            Flaw::Stale => (
                "the picture may show another light",
                "try again, then run `ninelight doctor`",
            ),
            Flaw::Unsteady => (
                "the picture would not settle",
                "hold still; if lamps flicker, run `ninelight doctor`",
            ),
            Flaw::Drift => (
                "the brightness changed",
                "keep the room's light steady, and automatic exposure off",
            ),
            Flaw::Portrait(check) => (check.fault(), check.remedy()),
            Flaw::PortraitNote(check) => (check.fault(), check.photo_remedy()),
            Flaw::RoomLight => (
                "the room light is strong, or a light is stuck on",
                "shade the dome",
            ),
            Flaw::Out => ("no light", "have a technician run `ninelight doctor`"),
            Flaw::Blink => ("blinked", "keep the eyes open"),
            Flaw::Glare => ("glare on glasses", "tilt them down, or take them off"),
            Flaw::Clipped => ("bright patches", "blot shiny skin"),
            Flaw::Soft => ("a little blurred", "check the focus"),
        };
        match self.step {
            Some(step) => write!(f, "{fault} during {step}: {remedy}"),
            None => write!(f, "{fault}: {remedy}"),
        }
    }
}
