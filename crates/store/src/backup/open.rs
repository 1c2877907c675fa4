//! Opening a backup, checking all of it, and reading it into a gallery.

use std::path::Path;

use super::bundle::{Bundle, STEP};
use super::copy;
use crate::error::{DamageError, OpenError, or_lost};
use crate::record::Damage;
use crate::tables::persons;
use crate::{Access, Address, Error, Gallery, Result, Transaction, audit};

/// What to do with a backup that has been damaged since it was made.
#[derive(Clone, Copy, PartialEq)]
pub enum IfDamaged {
    Refuse,
    Salvage,
}

pub struct Backup {
    gallery: Gallery,
    pub people: usize,
    pub is_practice: bool,
    /// What its gallery already had.
    known_damage: Damage,
}

impl Backup {
    /// With the keys of `address`.
    pub fn open(address: &Address, file: &Path) -> Result<Self> {
        let length = file.metadata().map_err(Error::file(file))?.len();
        let mut address = address.with_file(file)?;
        address.is_backup = true;
        if length == 0 {
            return Err(OpenError::NotAGallery(address.to_string()).into());
        }
        let mut gallery = Gallery::new(address);
        let (people, settings) = gallery.require(Access::Read, |t| {
            or_lost(persons::count(t)).map(|people| (people, t.header.settings.clone()))
        })?;
        let (is_practice, known_damage) = (settings.practice, settings.known_damage.clone());
        Ok(Self {
            gallery,
            people,
            is_practice,
            known_damage,
        })
    }

    /// Reads all of it, and gives its damage.
    pub fn check(&mut self, if_damaged: IfDamaged, step: &mut dyn FnMut()) -> Result<Damage> {
        let trail = self.gallery.require(Access::Read, audit::fault)?;
        let mut people = Vec::new();
        self.each(|_, bundle| {
            people.extend((!bundle.is_sound()).then_some(bundle.record.id));
            step();
            Ok::<_, Error>(())
        })?;
        let found = Damage { people, trail };
        match self
            .new_damage(&found)
            .filter(|_| if_damaged == IfDamaged::Refuse)
        {
            None => Ok(found),
            Some(cause) => {
                let (place, cause) = (self.gallery.address().to_string(), cause.into());
                Err(DamageError::DamagedBackup { place, cause }.into())
            }
        }
    }

    /// Passes on every record, with a transaction on the backup.
    pub fn each<E: From<Error>>(
        &mut self,
        mut each: impl FnMut(&mut Transaction, Bundle) -> Result<(), E>,
    ) -> Result<(), E> {
        let end = self
            .gallery
            .require(Access::Read, |t| Ok::<_, Error>(t.last_entry()))?;
        (0..end).step_by(STEP as usize).try_for_each(|after| {
            self.gallery.require(Access::Read, |t| {
                let bundles = Bundle::revised(t, after, after + STEP)?;
                bundles.into_iter().try_for_each(|bundle| each(t, bundle))
            })
        })
    }

    /// Whether its trail passes through the end of this gallery's, as every trail does through the start.
    pub fn continues(&mut self, t: &Transaction) -> Result<bool> {
        let end = t.header.end;
        let entries = self
            .gallery
            .read(|t| or_lost(audit::range(t, end.number - 1, end.number)))?;
        Ok(end.number == 0 || entries.iter().any(|entry| entry.end() == end))
    }

    /// Makes a gallery that it `continues` equal to it. Gives how many enrolled people were copied.
    pub fn copy_into(&mut self, t: &mut Transaction, step: &mut dyn FnMut()) -> Result<usize> {
        let mut copied = 0;
        copy::catch_up(t, &mut self.gallery, |bundle| {
            copied += usize::from(bundle.record.current().is_some());
            step();
        })?;
        copy::copy_activity(t, &mut self.gallery)?;
        Ok(copied)
    }

    fn new_damage(&self, found: &Damage) -> Option<String> {
        let known = &self.known_damage;
        let mut people = found.people.iter().filter(|id| !known.people.contains(id));
        match (people.next(), people.count()) {
            (Some(id), 0) => Some(format!("the record of {id} is unreadable")),
            (Some(id), more) => Some(format!(
                "the records of {id} and {more} more are unreadable"
            )),
            _ if self.gallery.is_unsound() => Some("it is cut short or partly overwritten".into()),
            _ if found.trail == known.trail => None,
            _ => (found.trail.as_ref()).map(|fault| format!("in its audit trail, {fault}")),
        }
    }
}
