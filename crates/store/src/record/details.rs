//! What is known of one capture, but for the face.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::consent::Consent;
use super::text::{Name, PersonId, Reason};

/// Stored as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub name: Option<Name>,
    pub enrolled: Timestamp,
    /// Where the record was made.
    pub booth: String,
    pub consent: bool,
    /// What was agreed to, and by whom. The oldest records lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agreement: Option<Consent>,
    pub capture: CaptureKind,
    /// How many pictures are kept.
    pub pictures: usize,
    /// Whether a portrait is kept.
    pub portrait: bool,
    /// The names of the checks that the portrait failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_checks: Vec<String>,
    /// Earlier formats did not keep it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub liveness: Option<Liveness>,
    /// Names the calibration that was in force.
    pub calibration: Option<String>,
    pub override_reason: Option<Reason>,
    /// Everything that the override let pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waived: Vec<Waiver>,
    /// Remarks on the capture, such as a light that was out.
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withdrawn: Option<Attestation>,
}

impl Details {
    pub(crate) fn pack(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("details are plain data")
    }

    pub(crate) fn unpack(json: Vec<u8>) -> Option<Self> {
        serde_json::from_slice(&json).ok()
    }
}

/// A refusal that an override set aside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "refusal", rename_all = "snake_case")]
pub enum Waiver {
    FailedCheck {
        check: String,
        message: String,
    },
    Duplicate {
        other: PersonId,
        score: f32,
    },
    /// `other` is the applicant's own id, whose record the face did not match.
    NotVerified {
        other: PersonId,
        score: f32,
    },
}

impl fmt::Display for Waiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FailedCheck { check, .. } => write!(f, "the failed check '{check}'"),
            Self::Duplicate { other, score } => {
                write!(f, "a likely duplicate of {other} (score {score:.2})")
            }
            Self::NotVerified { other, score } => {
                write!(f, "a failed renewal of {other} (score {score:.2})")
            }
        }
    }
}

/// Who made a decision, when and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attestation {
    pub time: Timestamp,
    pub account: String,
    pub reason: Reason,
}

/// Whether the face was shown to be a person's, and no picture of one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Liveness {
    Passed,
    Failed,
    #[default]
    #[strum(to_string = "not checked")]
    NotChecked,
}

/// How the pictures were taken.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum CaptureKind {
    Sweep,
    #[strum(to_string = "steady light")]
    SteadyLight,
    /// One picture, from a camera with no light board.
    #[strum(to_string = "no dome")]
    NoDome,
    Files,
}
