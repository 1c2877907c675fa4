//! Opening and starting a gallery, and running a transaction on it.

use std::time::{Duration, Instant};

use super::address::Address;
use super::header::{FORMAT, Header};
use super::store::{Condition, Store};
use super::transaction::Transaction;
use super::{GalleryError, Result, schema};

/// One booth's handle on a gallery. It connects when first used, and again after any failure.
///
/// A gallery that may start by itself reads as empty until the first save starts it.
pub struct Gallery {
    address: Address,
    connection: Option<Connection>,
    /// The gallery's identity, and the furthest audit entry seen. If either fails to hold later,
    /// every cursor handed out so far is void.
    seen: Option<(String, i64)>,
    lock_wait: Duration,
}

struct Connection {
    store: Box<dyn Store>,
    condition: Condition,
    /// As the last transaction left it.
    header: Option<Header>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Access {
    Read,
    Write,
    /// Write, starting the gallery if it may start by itself.
    Start,
    /// Write, starting the gallery because the user has asked for that.
    Create,
}

type Work<'a> = &'a mut dyn FnMut(&mut Transaction) -> Result<()>;

impl Gallery {
    /// Touches nothing yet, so a booth can start while its server is away.
    pub fn new(address: Address) -> Self {
        Self {
            address,
            connection: None,
            seen: None,
            lock_wait: Duration::ZERO,
        }
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Starts an empty gallery: a practice one if the address is simulated.
    pub fn create(&mut self) -> Result<()> {
        let place = self.address.to_string();
        self.require(Access::Create, |t| match t.is_first {
            true => Ok(()),
            false => Err(GalleryError::Exists { place }),
        })
    }

    /// `false` for one that is yet to start by itself. Fails if the store or the key cannot be used.
    pub fn exists(&mut self) -> Result<bool> {
        Ok(self.transact(Access::Read, |_| Ok(()))?.is_some())
    }

    pub fn must_exist(&mut self) -> Result<()> {
        self.require(Access::Read, |_| Ok(()))
    }

    /// Whether the simulator started this gallery, or is about to.
    pub fn is_practice(&mut self) -> Result<bool> {
        let marked = self.transact(Access::Read, |t| Ok(t.header.settings.practice))?;
        Ok(marked.unwrap_or(self.address.simulated))
    }

    /// How long the last write waited for the lock.
    pub fn lock_wait(&self) -> Duration {
        self.lock_wait
    }

    /// Takes or gives up the turn to save, so that booths which must search again retry one at a
    /// time. It only saves work, so a failure to
    /// get the turn is passed over, and dropping the connection gives it up.
    pub fn set_turn(&mut self, wanted: bool) {
        (self.connection).take_if(|open| open.store.set_turn(wanted).is_err());
    }

    pub(super) fn is_unsound(&self) -> bool {
        (self.connection.as_ref()).is_some_and(|open| open.condition == Condition::Unsound)
    }

    /// Runs `work` all or nothing, or gives `None` if the gallery is yet to start.
    pub(super) fn transact<T>(
        &mut self,
        access: Access,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<Option<T>> {
        let (mut work, mut outcome) = (Some(work), None);
        self.run(access, &mut |transaction| {
            outcome = work.take().map(|work| work(transaction)).transpose()?;
            Ok(())
        })?;
        Ok(outcome)
    }

    /// A read, for which a gallery that is yet to start is an empty one.
    pub(super) fn read<T: Default>(
        &mut self,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        Ok(self.transact(Access::Read, work)?.unwrap_or_default())
    }

    /// As `transact`, for work that makes no sense without a gallery.
    pub(super) fn require<T>(
        &mut self,
        access: Access,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        self.transact(access, work)?.ok_or_else(|| self.absent())
    }

    /// A write that nothing depends on, which a gallery that takes no writes goes without.
    pub(super) fn write_if_able<T: Default>(
        &mut self,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        match self.transact(Access::Write, work) {
            Err(error) if error.is_unwritable() => Ok(T::default()),
            written => Ok(written?.unwrap_or_default()),
        }
    }

    /// Clears overwritten keys from the store's files. Says whether there were any to clear.
    pub(super) fn wipe(&mut self) -> Result<bool> {
        if !self.read(|t| Ok(t.header.format == FORMAT && t.store.is_wipe_pending()?))? {
            return Ok(false);
        }
        let mut connection = self.connection.take().ok_or_else(|| self.absent())?;
        connection.store.wipe().map_err(|error| match error {
            GalleryError::Unwiped { .. } => error,
            _ => GalleryError::Unwiped {
                cause: error.to_string(),
            },
        })?;
        self.connection = Some(connection);
        Ok(true)
    }

    fn run(&mut self, access: Access, work: Work) -> Result<()> {
        // A gallery that was once there is never made anew, nor read as empty.
        let may_start =
            self.seen.is_none() && (access == Access::Create || self.address.may_start());
        let starts = may_start && access >= Access::Start;
        let found = match self.connect(starts)? {
            Some(mut connection) => {
                let found = self.run_on(&mut connection, access, starts, work);
                // After a fault of the store's, dropping the connection is what rolls back.
                let is_usable = match &found {
                    Ok(_) => true,
                    Err(error) if error.is_from_store() => false,
                    Err(_) => connection.store.script("ROLLBACK").is_ok(),
                };
                self.connection = is_usable.then_some(connection);
                found?
            }
            None => false,
        };
        match (found || may_start, &self.seen) {
            (true, _) => Ok(()),
            (false, None) => Err(self.absent()),
            (false, Some(_)) => Err(self.swapped()),
        }
    }

    fn connect(&mut self, create: bool) -> Result<Option<Connection>> {
        if let Some(open) = self
            .connection
            .take()
            .filter(|open| !open.store.is_closed())
        {
            return Ok(Some(open));
        }
        let store = self.address.place.connect(create)?;
        Ok(store.map(|store| Connection {
            store,
            condition: Condition::Empty,
            header: None,
        }))
    }

    /// Says whether there was a gallery to work on.
    fn run_on(
        &mut self,
        connection: &mut Connection,
        access: Access,
        starts: bool,
        work: Work,
    ) -> Result<bool> {
        let store = &mut *connection.store;
        if access == Access::Read {
            store.begin_reading()?;
        } else {
            let asked = Instant::now();
            store.begin_writing()?;
            self.lock_wait = asked.elapsed();
            tracing::trace!(wait = ?self.lock_wait, "took the write lock");
        }
        if connection.condition == Condition::Empty {
            connection.condition = store.condition()?;
        }
        let is_first = connection.condition == Condition::Empty;
        let mut header = match (is_first, starts) {
            (false, _) => Header::read(store, &self.address, connection.header.take())?,
            (true, true) => Header::new(&self.address)?,
            (true, false) => return store.script("ROLLBACK").map(|()| false),
        };
        if let Some((identity, furthest)) = &self.seen
            && (*identity != header.settings.identity || *furthest > header.head.number)
        {
            return Err(self.swapped());
        }
        if is_first {
            schema::create(store, &header)?;
        } else if access != Access::Read {
            self.check_writable(&header, connection.condition)?;
            if header.format < FORMAT {
                schema::migrate(store, &header)?;
                header.format = FORMAT;
            }
        }

        let mut transaction = Transaction {
            store,
            address: &self.address,
            header: header.clone(),
            is_first,
            now: None,
        };
        work(&mut transaction)?;
        let changed = transaction.header;
        changed.write_changes(&header, store)?;
        // SQLite refuses to commit even a read that has met a damaged page.
        store.script(if access == Access::Read {
            "ROLLBACK"
        } else {
            "COMMIT"
        })?;
        if is_first {
            connection.condition = Condition::Sound;
        }
        self.note_seen(&changed);
        connection.header = Some(changed);
        Ok(true)
    }

    fn check_writable(&self, header: &Header, condition: Condition) -> Result<()> {
        if self.address.simulated && !header.settings.practice {
            let place = self.address.to_string();
            Err(GalleryError::Simulated { place })
        } else if condition == Condition::Unsound {
            Err(self
                .address
                .damaged("it is cut short or partly overwritten"))
        } else {
            Ok(())
        }
    }

    fn note_seen(&mut self, Header { head, settings, .. }: &Header) {
        if let Some((_, furthest)) = &mut self.seen {
            *furthest = head.number;
            return;
        }
        self.seen = Some((settings.identity.clone(), head.number));
        if let Some(known) = self.address.known.as_ref().filter(|_| !settings.practice) {
            known.remember(&self.address.to_string());
        }
    }

    fn absent(&self) -> GalleryError {
        let place = self.address.to_string();
        GalleryError::Absent { place }
    }

    fn swapped(&self) -> GalleryError {
        let place = self.address.to_string();
        GalleryError::Swapped { place }
    }
}
