//! What the gallery keeps of one enrollment.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::LitPicture;
use super::Model;
use super::Portrait;
use super::consent::Consent;
use super::text::{Name, PersonId, Reason};

/// One enrollment, ready to save.
#[derive(Clone)]
pub struct Record {
    pub id: PersonId,
    pub details: Details,
    /// When the pictures were first enrolled, if that was elsewhere. Retention counts from it.
    pub first_enrolled: Option<Timestamp>,
    /// Kept so that a better matcher can rebuild the model without calling the person back.
    pub pictures: Vec<LitPicture>,
    pub portrait: Option<Portrait>,
    pub model: Model,
    /// Tells this enrollment from any other, so that saving it twice stores it once.
    pub(super) receipt: String,
}

impl Record {
    /// The caller fills in whatever other details it has.
    pub fn new(
        id: PersonId,
        capture: CaptureKind,
        consent: Consent,
        pictures: Vec<LitPicture>,
        model: Model,
    ) -> Self {
        let agreement = Some(consent);
        let details = Details {
            name: None,
            enrolled: Timestamp::now(),
            booth: String::new(),
            consent: agreement.is_some(),
            agreement,
            capture,
            pictures: pictures.len(),
            portrait: false,
            calibration: None,
            override_reason: None,
            waived: Vec::new(),
            notes: Vec::new(),
            withdrawn: None,
        };
        Self {
            id,
            details,
            first_enrolled: None,
            pictures,
            portrait: None,
            model,
            receipt: hex::encode(rand::random::<[u8; 12]>()),
        }
    }
}

/// Everything but the face. Stored as JSON, so these names are part of the format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub name: Option<Name>,
    /// Saving sets it.
    pub enrolled: Timestamp,
    /// Where the record was made. Saving sets it.
    pub booth: String,
    pub consent: bool,
    /// What was agreed to, and by whom. Format 1 did not keep it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agreement: Option<Consent>,
    pub capture: CaptureKind,
    /// How many pictures are kept. Saving sets it.
    pub pictures: usize,
    /// Whether a portrait is kept. Saving sets it.
    pub portrait: bool,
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
    pub(super) fn pack(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("details are plain data")
    }

    pub(super) fn unpack(json: Vec<u8>) -> Option<Self> {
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

/// Whether an enrollment counts. Stored by name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// The only kind that is matched against.
    #[serde(rename = "standing")]
    Stands,
    Withdrawn,
    /// Stopped, and waiting for its cases to be decided.
    Held,
    /// Stopped, and a reviewer agreed. Kept as evidence.
    Refused,
}

impl Standing {
    /// The nearest name, as the four are far enough apart that a flipped bit changes nothing.
    pub(super) fn read(stored: &str) -> Self {
        let names = [
            ("standing", Self::Stands),
            ("withdrawn", Self::Withdrawn),
            ("held", Self::Held),
            ("refused", Self::Refused),
        ];
        let mut near = names.into_iter();
        let near = near.find(|(name, _)| *name == stored || strsim::levenshtein(name, stored) <= 1);
        near.map_or(Self::Withdrawn, |(_, standing)| standing)
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How the pictures were taken.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaptureKind {
    Sweep,
    SteadyLight,
    /// One picture, from a camera with no light board.
    NoDome,
    Files,
}

impl fmt::Display for CaptureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Sweep => "sweep",
            Self::SteadyLight => "steady light",
            Self::NoDome => "no dome",
            Self::Files => "files",
        })
    }
}

/// A stored template or code, with the version of the matcher that made it.
#[derive(Clone, Debug, PartialEq)]
pub struct Versioned {
    pub version: u32,
    pub bytes: Vec<u8>,
}

impl Versioned {
    /// The version goes last, so that unpacking moves no bytes.
    pub(super) fn pack(bytes: &[u8], version: u32) -> Vec<u8> {
        [bytes, &version.to_le_bytes()].concat()
    }

    pub(super) fn unpack(mut bytes: Vec<u8>) -> Option<Self> {
        let (content, &version) = bytes.split_last_chunk()?;
        let version = u32::from_le_bytes(version);
        bytes.truncate(content.len());
        Some(Self { version, bytes })
    }
}

/// Someone enrolled, as a list shows them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Person {
    pub id: PersonId,
    #[serde(flatten)]
    pub details: Details,
}
