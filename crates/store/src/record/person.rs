//! All that is kept of one id, but for the bulky parts: its key, enrollments and cases.
//!
//! Everything of a person's is sealed under their own key, which is kept under the office's.
//! Destroying that one small key is what erases them beyond recovery. A write loads the record,
//! changes it, logs why, and stores it whole.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::case::{Case, CaseNumber};
use super::consent::Lighting;
use super::details::Attestation;
use super::text::PersonId;
use crate::backend::{named_column, table_row};
use crate::error::DamageError;
use crate::key::{Key, WRAPPED_BYTES};
use crate::{Error, Result};

const DECISION: &str = "decision";
const TERMS: &str = "terms";

#[derive(Clone)]
pub struct PersonRecord {
    pub id: PersonId,
    /// The audit entry that last changed it, or 0.
    pub revision: i64,
    /// Every capture that was kept, oldest first.
    pub enrollments: Vec<Enrollment>,
    pub cases: Vec<Case>,
    pub terms: Terms,
    /// `None` until it is first stored.
    pub(crate) slot: Option<i64>,
    pub(crate) digest: String,
    /// `None` if it is erased or damaged.
    pub(crate) key: Option<Key>,
    /// The key as it is stored: all zeros once erased.
    pub(crate) wrapped_key: Vec<u8>,
    pub(crate) is_key_unstored: bool,
    /// Empty until format 3 has written to the record.
    pub(crate) sealed_terms: Vec<u8>,
    /// A sealed copy of the newest standing enrollment's details, for lists to scan.
    pub(crate) summary: Vec<u8>,
    /// The enrollment that `summary` is known to be a copy of.
    pub(crate) summarized: Option<String>,
    /// The part that failed its check when the record was loaded.
    pub(crate) fault: Option<&'static str>,
}

/// What holds for the person, and for no one enrollment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub legal_hold: Option<Attestation>,
    /// The last day of the person's card.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card_expires: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lighting: Option<Lighting>,
}

table_row! {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Enrollment {
        /// From 1, within the person.
        pub number: u32,
        pub state: Standing,
        /// Names its bulky parts, and is the same in every copy of the gallery.
        pub record: String,
        /// Sealed.
        pub code: Vec<u8>,
    }
}

/// A record's digest covers the place of each variant, so new ones go last.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Standing {
    #[serde(rename = "standing")]
    #[strum(serialize = "standing")]
    Stands,
    Withdrawn,
    /// Stopped, and waiting for its cases to be decided.
    Held,
    /// Stopped for good, and kept as evidence.
    Refused,
}

named_column!(Standing);

/// The label ties a person's key to their id, so a record moved under another id does not open.
pub fn key_label(id: &PersonId) -> String {
    ["key of ", id.as_str()].concat()
}

impl PersonRecord {
    /// For an id of which nothing is kept.
    pub fn new(id: PersonId) -> Self {
        Self {
            id,
            revision: 0,
            enrollments: Vec::new(),
            cases: Vec::new(),
            terms: Terms::default(),
            slot: None,
            digest: String::new(),
            key: None,
            wrapped_key: Vec::new(),
            is_key_unstored: false,
            sealed_terms: Vec::new(),
            summary: Vec::new(),
            summarized: None,
            fault: None,
        }
    }

    /// Whether nothing is kept: the id is erased, or was never seen.
    pub fn is_blank(&self) -> bool {
        self.enrollments.is_empty() && self.wrapped_key.iter().all(|&byte| byte == 0)
    }

    /// Whether it failed its check. It is then fit only to be copied, repaired or erased.
    pub fn is_damaged(&self) -> bool {
        self.fault.is_some()
    }

    pub fn standing(&self) -> impl DoubleEndedIterator<Item = &Enrollment> {
        self.enrollments
            .iter()
            .filter(|one| one.state == Standing::Stands)
    }

    /// The newest standing enrollment.
    pub fn current(&self) -> Option<&Enrollment> {
        self.standing().next_back()
    }

    pub fn numbered(&self, number: u32) -> Option<&Enrollment> {
        self.enrollments.iter().find(|one| one.number == number)
    }

    pub fn named(&self, record: &str) -> Option<&Enrollment> {
        self.enrollments.iter().find(|one| one.record == record)
    }

    pub fn set_state(&mut self, record: &str, state: Standing) {
        let named = self
            .enrollments
            .iter_mut()
            .filter(|one| one.record == record);
        named.for_each(|one| one.state = state);
    }

    pub fn case_mut(&mut self, number: CaseNumber) -> Option<&mut Case> {
        self.cases.iter_mut().find(|case| case.number == number)
    }

    /// Who decided one of this record's cases, when and why.
    pub fn decision(&self, case: &Case) -> Option<Attestation> {
        let json = self.key.as_ref()?.open(DECISION, case.decision.clone())?;
        serde_json::from_slice(&json).ok()
    }

    pub fn sealed_decision(&self, decision: &Attestation) -> Result<Vec<u8>> {
        let json = serde_json::to_vec(decision).expect("it is plain data");
        Ok(self.key()?.seal(DECISION, json))
    }

    /// Of some pictures' hash. It is keyed, so that no one who has a photo can look for it.
    pub fn fingerprint(&self, hash: &[u8]) -> Option<String> {
        Some(hex::encode(&self.key.as_ref()?.signer().sign(hash)[..8]))
    }

    pub fn damaged(&self, part: &'static str) -> Error {
        let id = self.id.clone();
        DamageError::DamagedRecord { id, part }.into()
    }

    pub(crate) fn next_number(&self) -> u32 {
        self.enrollments.last().map_or(1, |one| one.number + 1)
    }

    pub(crate) fn key(&self) -> Result<&Key> {
        self.key.as_ref().ok_or_else(|| self.damaged("key"))
    }

    /// The person's key, which a blank record is now given.
    pub(crate) fn key_or_new(&mut self, office: &Key) -> Result<Key> {
        if self.is_blank() {
            self.set_key(Key::random(), office);
        }
        self.key().cloned()
    }

    pub(crate) fn set_key(&mut self, key: Key, office: &Key) {
        self.wrapped_key = office.wrap(&key_label(&self.id), &key);
        (self.key, self.is_key_unstored) = (Some(key), true);
    }

    /// Leaves only the id. The zeros are as long as a key, so that they overwrite it in place.
    pub(crate) fn clear(&mut self) {
        *self = Self {
            slot: self.slot,
            revision: self.revision,
            wrapped_key: vec![0; WRAPPED_BYTES],
            is_key_unstored: true,
            ..Self::new(self.id.clone())
        };
    }

    pub(crate) fn seal_terms(&mut self) {
        let json = serde_json::to_vec(&self.terms).expect("they are plain data");
        self.sealed_terms = self
            .key
            .as_ref()
            .map_or(Vec::new(), |key| key.seal(TERMS, json));
    }

    pub(crate) fn sign(&mut self) {
        self.digest = self.fresh_digest().unwrap_or_default();
    }

    /// Opens the terms, and gives the part that is not as it was signed, if any.
    pub(crate) fn check(&mut self) -> Option<&'static str> {
        let Some(key) = &self.key else {
            return (!self.is_blank()).then_some("key");
        };
        let terms = key.open(TERMS, self.sealed_terms.clone());
        self.terms = terms
            .and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default();
        (self.fresh_digest().as_ref() != Some(&self.digest)).then_some("history")
    }

    /// Covers what is stored in the clear, so that no enrollment or case changes unnoticed.
    fn fresh_digest(&self) -> Option<String> {
        let enrollments = self.enrollments.iter();
        let enrollments: Vec<_> = enrollments
            .map(|e| (e.number, e.state, &e.record))
            .collect();
        let cases = self.cases.iter().map(|c| {
            let other_record = c.other_record.as_deref().unwrap_or_default();
            (
                c.number,
                &c.other,
                c.kind,
                c.state,
                c.score,
                &c.record,
                other_record,
            )
        });
        let mut message = encoded(&(self.revision, enrollments, Vec::from_iter(cases)));
        if !self.sealed_terms.is_empty() {
            let cases = self.cases.iter();
            let cases = cases.map(|c| (c.opened.as_millisecond(), &c.fingerprint, &c.decision));
            message.extend(encoded(&(&self.sealed_terms, Vec::from_iter(cases))));
        }
        Some(hex::encode(
            &self.key.as_ref()?.signer().sign(&message)[..16],
        ))
    }
}

fn encoded(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("numbers and text always serialize")
}
