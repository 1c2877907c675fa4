//! Giving out a person's stored portrait, under the office's policy for cards.

use std::io::Write;
use std::path::Path;

use store::atomic_file::AtomicFile;
use store::audit::{self, Action};
use store::tables::{parts, persons};
use store::{Access, Details, Gallery, PersonId, PersonRecord, Reason, Role, Transaction, Waiver};
use vision::face::Finder;
use vision::portrait::{Check, FileOptions, Format, PortraitFile};

use crate::error::{Conflict, NotFound, SetupError};
use crate::queue::sent;
use crate::rules::card::{self, names};
use crate::rules::standing::{card_capture, may_print, outcome};
use crate::{Result, pictures, transact};

/// What a portrait is given out for, and so what a failure of the policy leads to.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// It is withheld.
    Card,
    /// It is given, and the audit trail says that it is not for a card.
    Inspection,
    /// The failed checks are waived for good, for this reason.
    Override(&'a Reason),
}

#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub id: &'a PersonId,
    /// `None` is the one whose portrait is the person's.
    pub enrollment: Option<u32>,
    pub options: FileOptions,
    pub purpose: Purpose<'a>,
}

pub struct Exported {
    pub file: PortraitFile,
    /// The checks that keep it off a card. Empty unless it was for inspection.
    pub unmet: Vec<Check>,
}

impl Exported {
    /// Why no card may be printed with it, if none may.
    pub fn objection(&self, id: &PersonId) -> Option<Conflict> {
        (!self.unmet.is_empty()).then(|| unfit(id, &self.unmet))
    }
}

/// For the format that a file's name ends in.
pub fn options_for(path: &Path) -> Result<FileOptions> {
    let format = Format::of(path).ok_or_else(|| SetupError::UnknownFormat(path.into()))?;
    Ok(FileOptions::new(format))
}

/// Gives the portrait of someone whose card may be printed, and logs that. A supervisor gets anyone's,
/// and a token the one that its own ticket ended in.
pub fn release(gallery: &mut Gallery, order: Order, finder: &Finder) -> Result<Exported> {
    let file = encode(gallery, order, finder)?;
    log(gallery, order, file)
}

/// The same, to a file that appears only once the export is logged.
pub fn export(
    gallery: &mut Gallery,
    order: Order,
    finder: &Finder,
    path: &Path,
) -> Result<Exported> {
    let (capture, file) = encode(gallery, order, finder)?;
    let mut partial = AtomicFile::create(path).map_err(store::Error::file(path))?;
    (partial.file().write_all(&file.bytes)).map_err(store::Error::file(path))?;
    let exported = log(gallery, order, (capture, file))?;
    partial.commit().map_err(store::Error::file(path))?;
    Ok(exported)
}

/// Gives the enrollment's number too. The gallery is not held while the picture is judged.
fn encode(gallery: &mut Gallery, order: Order, finder: &Finder) -> Result<(u32, PortraitFile)> {
    let (number, stored) = transact::run(gallery, Access::Read, |t| {
        let (record, number, capture) = printable(t, order.id, order.enrollment)?;
        Ok((number, pictures::portrait(t, &record, &capture)?))
    })?;
    let stored = stored.ok_or_else(|| NotFound::NoPortrait(order.id.clone()))?;
    let file = order.options.encode(&stored, finder);
    Ok((number, file.map_err(SetupError::Portrait)?))
}

fn log(
    gallery: &mut Gallery,
    order: Order,
    (number, file): (u32, PortraitFile),
) -> Result<Exported> {
    let unmet = transact::run(gallery, Access::Write, |t| {
        // A ruling may have come meanwhile.
        let (mut record, _, capture) = printable(t, order.id, Some(number))?;
        let details = parts::details(t, &record, &capture)?;
        let details = details.ok_or_else(|| record.damaged("details"))?;
        let mut unmet = card::unmet(t.settings(), &details, &file.assessment);
        let mut detail = "portrait".to_owned();
        match order.purpose {
            _ if unmet.is_empty() => {}
            Purpose::Card => return Err(unfit(order.id, &unmet).into()),
            Purpose::Inspection => detail += &format!(", not for a card: {}", names(&unmet)),
            Purpose::Override(reason) => {
                waive(t, &mut record, &capture, details, &unmet, reason)?;
                unmet.clear();
            }
        }
        audit::log_about(t, order.id, Action::Export, &detail)?;
        Ok(unmet)
    })?;
    Ok(Exported { file, unmet })
}

/// The record, and the number and capture of its enrollment, if a card may be printed for that.
fn printable(
    t: &mut Transaction,
    id: &PersonId,
    enrollment: Option<u32>,
) -> Result<(PersonRecord, u32, String)> {
    transact::must_supervise_or_be(t, &[Role::Licensing])?;
    let enrollment = match transact::token(t) {
        Some(_) => match sent::enrollment(t, id)? {
            sent if enrollment.is_none_or(|asked| asked == sent) => Some(sent),
            _ => return Err(Conflict::VisitPending(id.clone()).into()),
        },
        None => enrollment,
    };
    let record = persons::load(t, id)?;
    let one = enrollment.map_or(card_capture(&record), |number| record.numbered(number));
    let one = one
        .ok_or_else(|| NotFound::NotEnrolled(id.clone()))?
        .clone();
    match outcome(&record, &one) {
        outcome if may_print(outcome) => Ok((record, one.number, one.record)),
        outcome => Err(Conflict::NoCard {
            id: id.clone(),
            outcome,
        }
        .into()),
    }
}

fn waive(
    t: &mut Transaction,
    record: &mut PersonRecord,
    capture: &str,
    mut details: Details,
    checks: &[Check],
    reason: &Reason,
) -> Result<()> {
    details
        .waived
        .extend(checks.iter().map(|check| Waiver::FailedCheck {
            check: check.name().into(),
            message: check.fault().into(),
        }));
    details
        .override_reason
        .get_or_insert_with(|| reason.clone());
    parts::put_details(t, record, capture, &details)?;
    persons::note(t, record, Action::Edit, "portrait waivers", None)?;
    let detail = format!("the portrait's {}", names(checks));
    persons::note(t, record, Action::Override, &detail, Some(reason.as_str()))?;
    Ok(persons::store(t, record)?)
}

fn unfit(id: &PersonId, checks: &[Check]) -> Conflict {
    Conflict::UnfitPortrait {
        id: id.clone(),
        checks: checks.to_vec(),
    }
}
