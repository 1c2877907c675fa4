//! Making one gallery equal to another, whose trail continues its own.
//!
//! The copy follows the trail in short reads until it has caught up. So no booth waits for a backup,
//! and the result is still exactly the gallery as it stood at the last read.

use std::sync::Arc;

use super::bundle::{Bundle, STEP};
use crate::gallery::GalleryError;
use crate::gallery::Result;
use crate::gallery::audit::verify::Replay;
use crate::gallery::header::{Damage, Header, Settings};
use crate::gallery::parts::Part;
use crate::gallery::session::{Access, Gallery};
use crate::gallery::store::values;
use crate::gallery::transaction::{Transaction, or_lost};

const VISITS_A_READ: i64 = 4096;

impl Transaction<'_> {
    /// Calls `copied` for each dossier. Gives the source's header as it last was.
    pub fn catch_up(
        &mut self,
        source: &mut Gallery,
        mut copied: impl FnMut(&Bundle),
    ) -> Result<Header> {
        let mut after = self.header.head.number;
        loop {
            let (links, bundles, header) = source.require(Access::Read, |source| {
                let links = or_lost(source.links(after, after + STEP))?;
                // A dossier that was changed again since is copied when its turn comes.
                Ok((
                    links,
                    source.bundles(after, after + STEP)?,
                    source.header.clone(),
                ))
            })?;
            links.into_iter().try_for_each(|link| self.append(link))?;
            for bundle in bundles {
                copied(&bundle);
                self.put_bundle(bundle)?;
            }
            after += STEP;
            if after >= header.head.number {
                self.take_header(&header);
                return Ok(header);
            }
        }
    }

    fn take_header(&mut self, source: &Header) {
        // The source's own head, so that a copy cannot make a shortened trail look whole.
        self.header.head = source.head;
        let mut settings = Settings {
            identity: self.header.settings.identity.clone(),
            known_damage: Damage::default(),
            ..Settings::clone(&source.settings)
        };
        if source.office.key != *self.office_key() {
            let former = (source.head.number, source.office.key.signer());
            settings.former_signers.push(former);
        }
        self.header.settings = Arc::new(settings);
    }

    /// Stores a bundle as it is, damage and all, except that nothing sound gives way to damage.
    fn put_bundle(
        &mut self,
        Bundle {
            mut dossier,
            records,
        }: Bundle,
    ) -> Result<()> {
        let mut old = self.dossier(&dossier.id)?;
        dossier.slot = old.slot;
        let rows = &dossier.enrollments;
        let is_same_person = match &dossier.key {
            Some(key) => old.key.as_ref() == Some(key),
            None => rows
                .iter()
                .any(|row| old.with_record(&row.record).is_some()),
        };
        if is_same_person {
            (dossier.key, dossier.wrapped_key) = (old.key.clone(), old.wrapped_key.clone());
            for gone in old
                .enrollments
                .iter()
                .filter(|e| dossier.with_record(&e.record).is_none())
            {
                self.remove_record(&gone.record)?;
            }
        } else {
            if old.slot.is_some() {
                self.destroy(&mut old)?;
            }
            match dossier.key.clone() {
                Some(key) => dossier.set_key(key, self.office_key()),
                None if dossier.is_blank() => dossier.clear(),
                None => dossier.is_key_unstored = true,
            }
        }
        for (row, mut sealed) in dossier.enrollments.iter().zip(records) {
            if let Some(key) = old
                .key
                .as_ref()
                .filter(|_| old.with_record(&row.record).is_some())
            {
                for (part, sealed) in Part::BULK.into_iter().zip(&mut sealed) {
                    if part.open(key, &row.record, sealed.clone()).is_none() {
                        *sealed = self.sealed_part(&row.record, part)?;
                    }
                }
            }
            self.put_record(&row.record, sealed)?;
        }
        self.store_as_is(&mut dossier)
    }

    /// Copies what the report is made from. The queue is not copied, as it would be stale.
    pub fn copy_activity(&mut self, source: &mut Gallery) -> Result<()> {
        let mut after = self.integer("SELECT max(number) FROM visits", vec![])?;
        let sql = "SELECT * FROM visits WHERE number > $1 ORDER BY number LIMIT $2";
        let mut read = |sql, parameters| source.read(|t| or_lost(t.query_new(sql, parameters)));
        while let rows @ [_, ..] = &mut read(sql, values![after, VISITS_A_READ])?[..] {
            for row in rows {
                after = row.integer().max(after + 1);
                self.execute(
                    "INSERT INTO visits VALUES ($1, $2, $3, $4, $5, $6)",
                    values![
                        after,
                        row.text(),
                        row.text(),
                        row.text(),
                        row.integer(),
                        row.integer()
                    ],
                )?;
            }
        }
        for mut row in read("SELECT * FROM booths", vec![])? {
            self.execute(
                "INSERT INTO booths VALUES ($1, $2, $3) ON CONFLICT (name) DO NOTHING",
                values![row.text(), row.text(), row.text()],
            )?;
        }
        Ok(())
    }

    /// What is wrong with the whole trail, if anything.
    pub fn trail_fault(&mut self) -> Result<Option<String>> {
        let mut replay = Replay::default();
        loop {
            match replay.advance(self) {
                Err(GalleryError::Tampered { cause, .. } | GalleryError::Damaged { cause, .. }) => {
                    return Ok(Some(cause));
                }
                Ok(true) => return Ok(None),
                more => more?,
            };
        }
    }
}
