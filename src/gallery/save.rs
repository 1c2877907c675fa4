//! Saving enrollments, safely among other booths and over a connection that may drop.

use sha2::{Digest, Sha256};

use super::Result;
use super::audit::chain::Action;
use super::case::{CaseKind, CaseNumber, Suspicion};
use super::dossier::{Dossier, EnrollmentRow};
use super::parts::{Part, RECORD_PREFIX, seal_summary};
use super::pictures;
use super::queue::Outcome;
use super::record::{Details, Record, Standing, Versioned, Waiver};
use super::review::CaseSubject;
use super::scan::Cursor;
use super::session::{Access, Gallery};
use super::transaction::Transaction;

/// What to do when the id is already enrolled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IfEnrolled {
    Refuse,
    /// Add to the person's history.
    Renew,
}

#[derive(Clone, Debug, PartialEq)]
#[must_use = "only `Done` means that the record is stored"]
pub enum Saved {
    /// Committed, by this call or by an earlier one for the same record.
    Done(Receipt),
    IdTaken,
    /// People were added after the search for duplicates. Catch up, search again, and save again.
    SearchAgain,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Receipt {
    pub renewed: bool,
    /// The open cases of what the record's override waived.
    pub cases: Vec<CaseNumber>,
}

/// A record's pictures as they are stored. Packing is slow enough to keep outside the write lock.
struct Packed<'a> {
    record: &'a Record,
    portrait: Vec<u8>,
    pictures: Vec<u8>,
    digest: [u8; 32],
}

impl<'a> Packed<'a> {
    fn new(record: &'a Record) -> Self {
        let pictures = pictures::pack(&record.pictures);
        Self {
            record,
            portrait: pictures::pack_portrait(record.portrait.as_ref()),
            digest: Sha256::digest(&pictures).into(),
            pictures,
        }
    }

    /// Keyed, so that no one who has a photo can look for it in the store.
    fn fingerprint(&self, dossier: &Dossier) -> Result<String> {
        Ok(hex::encode(
            &dossier.key()?.signer().sign(&self.digest)[..8],
        ))
    }
}

impl Gallery {
    /// Saves a record whose face was searched for among everyone up to `searched`. Each likeness
    /// that its override waived becomes a case.
    ///
    /// After an error that `is_away`, the commit may or may not have happened. Keep the record,
    /// and when `was_saved` finds nothing, search and save again.
    pub fn save(
        &mut self,
        record: &Record,
        if_enrolled: IfEnrolled,
        searched: Cursor,
    ) -> Result<Saved> {
        let packed = Packed::new(record);
        self.require(Access::Start, |t| {
            let dossier = t.dossier(&record.id)?;
            if let Some(receipt) = t.receipt(record, &dossier)? {
                Ok(Saved::Done(receipt))
            } else if if_enrolled == IfEnrolled::Refuse && dossier.current().is_some() {
                Ok(Saved::IdTaken)
            } else if t.has_faces_after(searched)? {
                Ok(Saved::SearchAgain)
            } else {
                t.enroll(dossier, packed).map(Saved::Done)
            }
        })
    }

    /// Whether a `save` of this record committed. Waits out a commit that is still under way.
    pub fn was_saved(&mut self, record: &Record) -> Result<Option<Receipt>> {
        let find = |t: &mut Transaction| t.dossier(&record.id).and_then(|d| t.receipt(record, &d));
        Ok(self.transact(Access::Write, find)?.flatten())
    }

    /// Adds many records in one transaction, with no search for duplicates, and says how many.
    /// An id that is already enrolled keeps the record that it has.
    pub fn save_batch(&mut self, records: &[Record]) -> Result<usize> {
        let packed: Vec<_> = records.iter().map(Packed::new).collect();
        self.require(Access::Start, |t| {
            let mut added = 0;
            for packed in packed {
                let dossier = t.dossier(&packed.record.id)?;
                if dossier.current().is_none() {
                    t.enroll(dossier, packed)?;
                    added += 1;
                }
            }
            Ok(added)
        })
    }

    /// Keeps a record without enrolling it, and gives a case for each suspicion. The same pictures
    /// held again keep the cases that they have.
    pub fn hold(&mut self, record: &Record, suspicions: &[Suspicion]) -> Result<Vec<CaseNumber>> {
        let packed = Packed::new(record);
        self.require(Access::Write, |t| {
            let mut dossier = t.dossier(&record.id)?;
            dossier.key_or_new(t.office_key())?;
            let (revision, fingerprint) = (dossier.revision, packed.fingerprint(&dossier)?);
            let stopped = [Standing::Held, Standing::Refused];
            let record = match earlier(&dossier, &fingerprint, &stopped) {
                Some(record) => record,
                None => t.add_enrollment(&mut dossier, packed, Standing::Held, None)?,
            };
            let subject = CaseSubject {
                record: &record,
                fingerprint: &fingerprint,
            };
            let cases = t.open_cases(&mut dossier, subject, suspicions)?;
            if dossier.revision != revision {
                t.store_dossier(&mut dossier)?;
                t.refer_uncalled(&dossier.id)?;
            }
            Ok(cases)
        })
    }
}

/// The record of the same pictures, if they were stopped before.
fn earlier(dossier: &Dossier, fingerprint: &str, standings: &[Standing]) -> Option<String> {
    let cases = dossier
        .cases
        .iter()
        .filter(|case| case.fingerprint == fingerprint);
    let mut rows = cases.filter_map(|case| dossier.with_record(&case.record));
    let row = rows.find(|row| standings.contains(&row.standing))?;
    Some(row.record.clone())
}

/// An enrollment's audit entry doubles as its receipt, which outlasts even an erasure.
fn receipt_detail(record: &Record) -> String {
    format!("{}, receipt {}", record.details.capture, record.receipt)
}

fn suspicion(waiver: &Waiver) -> Option<Suspicion> {
    let (kind, other, &score) = match waiver {
        Waiver::FailedCheck { .. } => return None,
        Waiver::Duplicate { other, score } => (CaseKind::Duplicate, other, score),
        Waiver::NotVerified { other, score } => (CaseKind::Renewal, other, score),
    };
    let other = other.clone();
    Some(Suspicion { kind, other, score })
}

impl Transaction<'_> {
    fn receipt(&mut self, record: &Record, dossier: &Dossier) -> Result<Option<Receipt>> {
        if dossier.slot.is_none() {
            return Ok(None);
        }
        let (links, detail) = (self.links_of(&record.id)?, receipt_detail(record));
        let link = links.iter().find(|link| link.detail == detail);
        Ok(link.map(|link| Receipt {
            renewed: link.action() == Some(Action::Replace),
            cases: dossier
                .current()
                .map_or(Vec::new(), |row| open_on(dossier, &row.record)),
        }))
    }

    fn enroll(&mut self, mut dossier: Dossier, packed: Packed) -> Result<Receipt> {
        let (given, renewed) = (packed.record, dossier.current().is_some());
        let is_known = dossier.slot.is_some();
        dossier.key_or_new(self.office_key())?;
        let fingerprint = packed.fingerprint(&dossier)?;
        let held = earlier(&dossier, &fingerprint, &[Standing::Held]);
        let record = self.add_enrollment(&mut dossier, packed, Standing::Stands, held)?;

        let action = if renewed {
            Action::Replace
        } else {
            Action::Enroll
        };
        self.note(&mut dossier, action, &receipt_detail(given), None)?;
        let waived = &given.details.waived;
        if let Some(reason) = &given.details.override_reason {
            let detail = waived.iter().map(ToString::to_string).collect::<Vec<_>>();
            self.note(
                &mut dossier,
                Action::Override,
                &detail.join("; "),
                Some(reason),
            )?;
        }
        let subject = CaseSubject {
            record: &record,
            fingerprint: &fingerprint,
        };
        let suspicions: Vec<_> = waived.iter().filter_map(suspicion).collect();
        self.open_cases(&mut dossier, subject, &suspicions)?;
        self.store_dossier(&mut dossier)?;
        if is_known {
            self.settle_ticket(&dossier.id, Outcome::saved(renewed))?;
        }
        let cases = open_on(&dossier, &record);
        Ok(Receipt { renewed, cases })
    }

    /// Stores the record, in place of a `held` one of the same pictures, and gives its name.
    fn add_enrollment(
        &mut self,
        dossier: &mut Dossier,
        packed: Packed,
        standing: Standing,
        held: Option<String>,
    ) -> Result<String> {
        let (given, now, key) = (packed.record, self.now()?, dossier.key()?.clone());
        let details = Details {
            enrolled: given.first_enrolled.map_or(now, |first| first.min(now)),
            booth: self.address.booth_label(),
            pictures: given.pictures.len(),
            portrait: given.portrait.is_some(),
            ..given.details.clone()
        };
        let random = || format!("{RECORD_PREFIX}{}", hex::encode(rand::random::<[u8; 12]>()));
        let record = held.unwrap_or_else(random);
        let model = |bytes| Versioned::pack(bytes, given.model.version);
        let seal = |part: Part, bytes| part.seal(&key, &record, bytes);
        let parts = [
            seal(Part::Details, details.pack()),
            seal(Part::Template, model(&given.model.template)),
            seal(Part::Portrait, packed.portrait),
            seal(Part::Pictures, packed.pictures),
        ];
        self.put_record(&record, parts)?;
        dossier.enrollments.retain(|row| row.record != record);
        dossier.enrollments.push(EnrollmentRow {
            number: dossier.next_number(),
            standing,
            code: seal(Part::Code, model(&given.model.code)),
            record: record.clone(),
        });
        if standing == Standing::Stands {
            dossier.summary = seal_summary(&key, &details);
        }
        Ok(record)
    }
}

fn open_on(dossier: &Dossier, record: &str) -> Vec<CaseNumber> {
    let cases = dossier.cases.iter();
    let open = cases.filter(|case| case.is_open() && case.record == record);
    open.map(|case| case.number).collect()
}
