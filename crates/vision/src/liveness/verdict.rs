//! What the check can say.

use std::fmt;

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Liveness {
    Passed,
    Failed(Attack),
    NotChecked(Unchecked),
}

/// The kind of presentation attack that the pictures look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Attack {
    /// It answers the lights, but not as a face does.
    Print,
    /// It shines by itself, and does not answer the lights.
    Screen,
    /// It is a face, under the lights in another order.
    Replay,
}

/// Why there is no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unchecked {
    #[error("no light changed")]
    SteadyLight,
    #[error("there is no dome")]
    NoDome,
    #[error("the board lights only one light at a time")]
    OneLightAtATime,
    #[error("one picture shows no change of light")]
    OnePicture,
    #[error("the lights' directions are not known")]
    UnknownLights,
    #[error(
        "it takes {} lights or more, in front of the face or beside it",
        super::LEAST_LIGHTS
    )]
    FewLights,
    #[error("the lights are too close together, or in one line, to tell a face from a sheet")]
    CloseLights,
    #[error("too many lights did not show on the face")]
    DarkLights,
    #[error("the face was blurred, moved or changed")]
    Spoiled,
    #[error("no face was found")]
    NoFace,
    #[error("the face did not match, so no light changed")]
    NoMatch,
}

impl Liveness {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed(_) => "failed",
            Self::NotChecked(_) => "not_checked",
        }
    }
}

impl Attack {
    pub fn name(self) -> &'static str {
        match self {
            Self::Print => "print",
            Self::Screen => "screen",
            Self::Replay => "replay",
        }
    }
}

impl fmt::Display for Liveness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed => f.write_str("passed"),
            Self::Failed(attack) => write!(f, "failed: it looks like a {}", attack.name()),
            Self::NotChecked(why) => write!(f, "not checked: {why}"),
        }
    }
}

/// Fields to flatten into a line: `liveness`, with `attack` or `not_checked_because`.
impl Serialize for Liveness {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields {
            liveness: &'static str,
            #[serde(skip_serializing_if = "Option::is_none")]
            attack: Option<Attack>,
            #[serde(skip_serializing_if = "Option::is_none")]
            not_checked_because: Option<String>,
        }
        let (attack, not_checked_because) = match *self {
            Self::Passed => (None, None),
            Self::Failed(attack) => (Some(attack), None),
            Self::NotChecked(why) => (None, Some(why.to_string())),
        };
        let fields = Fields {
            liveness: self.name(),
            attack,
            not_checked_because,
        };
        fields.serialize(serializer)
    }
}
