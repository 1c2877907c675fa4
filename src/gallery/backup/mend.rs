//! Replacing the damaged parts of a person's record with a backup's sound ones.

use super::bundle::{Bundle, Opened};
use crate::gallery::Result;
use crate::gallery::audit::chain::Action;
use crate::gallery::parts::{Part, RECORD_PREFIX};
use crate::gallery::transaction::Transaction;

impl Transaction<'_> {
    /// Says whether anything was mended. What is sound in `ours` stays as it is.
    pub fn mend(&mut self, ours: &mut Bundle, theirs: &Bundle) -> Result<bool> {
        let mut is_mended = self.mend_key(ours, theirs);
        let Some(key) = ours.dossier.key.clone() else {
            return Ok(false);
        };
        is_mended |= self.mend_record_names(ours, theirs)?;
        for (row, sealed) in ours.dossier.enrollments.iter_mut().zip(&mut ours.records) {
            let mut own = Opened::new(Some(&key), row, sealed);
            let spare = theirs
                .opened()
                .find(|(spare, _)| spare.record == row.record);
            if let Some((_, spare)) = spare
                && is_same_enrollment(&row.record, &own, &spare)
                && fill(&mut own, spare)
            {
                (row.code, *sealed) = own.seal(&key, &row.record);
                self.put_record(&row.record, sealed.clone())?;
                is_mended = true;
            }
        }
        self.summarize(&mut ours.dossier)?;
        if is_mended || ours.is_sound() {
            self.note(&mut ours.dossier, Action::Mend, "from a backup", None)?;
            self.store_dossier(&mut ours.dossier)?;
            return Ok(true);
        }
        Ok(false)
    }

    /// Where an enrollment's link to its record is damaged, the backup's link opens our code.
    fn mend_record_names(&mut self, ours: &mut Bundle, theirs: &Bundle) -> Result<bool> {
        let (key, mut is_mended) = (ours.dossier.key()?.clone(), false);
        for (row, sealed) in ours.dossier.enrollments.iter_mut().zip(&mut ours.records) {
            if let Some(spare) = theirs.dossier.numbered(row.number)
                && spare.record != row.record
                && Part::Code
                    .open(&key, &row.record, row.code.clone())
                    .is_none()
                && Part::Code
                    .open(&key, &spare.record, row.code.clone())
                    .is_some()
            {
                row.record = spare.record.clone();
                (*sealed, is_mended) = (self.sealed_parts(&row.record)?, true);
            }
        }
        Ok(is_mended)
    }

    /// Takes the backup's key in place of a damaged one, if it opens anything of ours.
    fn mend_key(&self, ours: &mut Bundle, theirs: &Bundle) -> bool {
        let (None, Some(key)) = (&ours.dossier.key, &theirs.dossier.key) else {
            return false;
        };
        let mut rows = ours.dossier.enrollments.iter().zip(&ours.records);
        let fits = rows.any(|(row, sealed)| {
            let opened = Opened::new(Some(key), row, sealed);
            opened.parts.iter().any(Option::is_some)
        });
        if fits {
            ours.dossier.set_key(key.clone(), self.office_key());
        }
        fits
    }
}

/// In format 1 a renewal took its forerunner's name, so only equal content tells them apart.
fn is_same_enrollment(record: &str, ours: &Opened, theirs: &Opened) -> bool {
    let mut pairs = ours.parts.iter().zip(&theirs.parts);
    record.starts_with(RECORD_PREFIX)
        || ours.parts.iter().all(Option::is_none)
        || pairs
            .any(|(ours, theirs)| ours.as_ref().is_some_and(|b| !b.is_empty()) && ours == theirs)
}

/// Says whether any gap was filled.
fn fill(ours: &mut Opened, theirs: Opened) -> bool {
    let gaps = |of: &Opened| {
        of.parts
            .iter()
            .chain([&of.code])
            .filter(|p| p.is_none())
            .count()
    };
    let (before, template) = (gaps(ours), Part::Template as usize);
    let lacks = |part: Part| ours.parts[part as usize].is_none();
    // A model goes as a whole. Ours may have been rebuilt without the portrait that was damaged.
    let needs_model = ours.code.is_none() || lacks(Part::Template) || lacks(Part::Portrait);
    if needs_model && theirs.code.is_some() && theirs.parts[template].is_some() {
        (ours.code, ours.parts[template]) = (None, None);
    }
    ours.code = ours.code.take().or(theirs.code);
    for (own, spare) in ours.parts.iter_mut().zip(theirs.parts) {
        *own = own.take().or(spare);
    }
    gaps(ours) < before
}
