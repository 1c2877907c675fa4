//! What holds for the whole gallery. It is stored as JSON, and each change makes an audit entry.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::consent::Wording;
use super::login::Login;
use super::text::PersonId;
use crate::key::Key;

/// What an office sets once, for all its booths. A field that is added takes its default.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The first is the account that starts the gallery. Earlier formats could have none.
    pub supervisors: Vec<String>,
    pub logins: Vec<Login>,
    pub wordings: Vec<Wording>,
    /// `None` until a supervisor changes it from the built-in one.
    pub model: Option<FaceModel>,
    /// The latest measurement, under that model.
    pub impostors: Option<Impostors>,
    /// How far the search of everyone for duplicates has come.
    pub searched: Option<Searched>,
    /// The names of the checks that a card's portrait must pass, once the office has chosen them.
    pub card_checks: Option<Vec<String>>,
}

/// The embedding that makes a gallery's templates.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FaceModel {
    pub name: String,
    pub fingerprint: u32,
    /// The weights and thresholds that it was given on this gallery's people, as the matcher has them.
    pub calibration: Option<serde_json::Value>,
}

/// How often a gallery's people pass for each other, and what its thresholds need for that.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Impostors {
    pub time: Timestamp,
    pub people: usize,
    /// Of pairs, at the model's threshold for one in a thousand.
    pub rate: f32,
    /// Added to that threshold, and to its rise for each tenfold cut in the rate.
    pub raised_by: f32,
    pub raised_per_tenfold: f32,
}

/// Everyone whose record last changed at or before `revision` has been searched, at this rate.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Searched {
    pub revision: i64,
    pub false_match_rate: f32,
}

/// Those, and what the store keeps for itself.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredSettings {
    /// Tells galleries apart.
    pub identity: String,
    pub practice: bool,
    /// The last audit entry that was written in format 1.
    pub format_1_end: i64,
    /// Oldest first, each with the last entry that it signed.
    pub former_signers: Vec<(i64, Key)>,
    /// In a backup: the damage that its gallery already had.
    pub known_damage: Damage,
    #[serde(flatten)]
    pub office: Settings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Damage {
    pub people: Vec<PersonId>,
    /// What is wrong with the audit trail.
    pub trail: Option<String>,
}
