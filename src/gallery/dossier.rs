//! All that is kept of one id, but for the bulky records: its key, enrollments and cases.
//!
//! Everything of a person's is sealed under their own key, which is kept under the office's.
//! Destroying that one small key is what erases them beyond recovery. A write loads the dossier,
//! changes it, logs why, and stores it whole.

use super::case::Case;
use super::header::key_label;
use super::key::{Key, WRAPPED_BYTES};
use super::record::Standing;
use super::text::PersonId;
use super::{GalleryError, Result};

/// The label of an audit entry's sealed reason.
pub const REASON: &str = "reason";

pub struct Dossier {
    pub id: PersonId,
    /// `None` until it is first stored.
    pub slot: Option<i64>,
    pub revision: i64,
    pub digest: String,
    /// `None` if it is erased or damaged.
    pub key: Option<Key>,
    /// The key as it is stored: all zeros once erased.
    pub wrapped_key: Vec<u8>,
    pub is_key_unstored: bool,
    /// A sealed copy of the newest standing enrollment's details, for lists to scan.
    pub summary: Vec<u8>,
    /// Oldest first.
    pub enrollments: Vec<EnrollmentRow>,
    pub cases: Vec<Case>,
}

#[derive(Clone)]
pub struct EnrollmentRow {
    pub number: u32,
    pub standing: Standing,
    /// Names its row of `records`.
    pub record: String,
    /// Sealed.
    pub code: Vec<u8>,
}

impl Dossier {
    pub fn empty(id: PersonId) -> Self {
        Self {
            id,
            slot: None,
            revision: 0,
            digest: String::new(),
            key: None,
            wrapped_key: Vec::new(),
            is_key_unstored: false,
            summary: Vec::new(),
            enrollments: Vec::new(),
            cases: Vec::new(),
        }
    }

    /// Whether nothing is kept: the id is erased, or was never seen.
    pub fn is_blank(&self) -> bool {
        self.enrollments.is_empty() && self.wrapped_key.iter().all(|&byte| byte == 0)
    }

    pub fn standing(&self) -> impl DoubleEndedIterator<Item = &EnrollmentRow> {
        (self.enrollments.iter()).filter(|row| row.standing == Standing::Stands)
    }

    /// The newest standing enrollment.
    pub fn current(&self) -> Option<&EnrollmentRow> {
        self.standing().next_back()
    }

    pub fn must_be_enrolled(&self) -> Result<&EnrollmentRow> {
        (self.current()).ok_or_else(|| GalleryError::NotEnrolled(self.id.clone()))
    }

    pub fn numbered(&self, number: u32) -> Option<&EnrollmentRow> {
        self.enrollments.iter().find(|row| row.number == number)
    }

    pub fn with_record(&self, record: &str) -> Option<&EnrollmentRow> {
        self.enrollments.iter().find(|row| row.record == record)
    }

    pub fn row_mut(&mut self, record: &str) -> Option<&mut EnrollmentRow> {
        self.enrollments.iter_mut().find(|row| row.record == record)
    }

    pub fn next_number(&self) -> u32 {
        self.enrollments.last().map_or(1, |row| row.number + 1)
    }

    pub fn damaged(&self, part: &'static str) -> GalleryError {
        let id = self.id.clone();
        GalleryError::DamagedRecord { id, part }
    }

    pub fn key(&self) -> Result<&Key> {
        self.key.as_ref().ok_or_else(|| self.damaged("key"))
    }

    /// The person's key, which a blank dossier is now given.
    pub fn key_or_new(&mut self, office: &Key) -> Result<Key> {
        if self.is_blank() {
            self.set_key(Key::random(), office);
        }
        self.key().cloned()
    }

    pub fn set_key(&mut self, key: Key, office: &Key) {
        self.wrapped_key = office.wrap(&key_label(&self.id), &key);
        (self.key, self.is_key_unstored) = (Some(key), true);
    }

    /// Leaves only the id. The zeros are as long as a key, so that they overwrite it in place.
    pub fn clear(&mut self) {
        *self = Self {
            slot: self.slot,
            revision: self.revision,
            wrapped_key: vec![0; WRAPPED_BYTES],
            is_key_unstored: true,
            ..Self::empty(self.id.clone())
        };
    }

    /// Covers what is stored in the clear, so that no enrollment or case changes unnoticed.
    pub fn fresh_digest(&self) -> Option<String> {
        let enrollments = self.enrollments.iter();
        let enrollments: Vec<_> = enrollments
            .map(|e| (e.number, e.standing, &e.record))
            .collect();
        let cases = self.cases.iter();
        let cases: Vec<_> = cases
            .map(|c| {
                (
                    c.number,
                    &c.other,
                    c.kind,
                    c.state,
                    c.score,
                    &c.record,
                    &c.other_record,
                )
            })
            .collect();
        let message = postcard::to_stdvec(&(self.revision, enrollments, cases));
        let message = message.expect("numbers and text always serialize");
        Some(hex::encode(
            &self.key.as_ref()?.signer().sign(&message)[..16],
        ))
    }

    /// Without the key there is no telling, and the record is reported as damaged instead.
    pub fn matches_digest(&self, format_1_end: i64) -> bool {
        match self.fresh_digest() {
            None => true,
            Some(_) if self.revision <= format_1_end => {
                let is_original = |row: &EnrollmentRow| row.record == self.id.as_str();
                self.cases.is_empty()
                    && self.enrollments.len() == 1
                    && self.current().is_some_and(is_original)
            }
            Some(digest) => digest == self.digest,
        }
    }
}
