//! A handle on a gallery: connecting to it, starting it, and running a transaction on it.

use std::time::{Duration, Instant};

use crate::account::account;
use crate::address::Address;
use crate::backend::{Condition, Connection, Place, Sqlite};
use crate::error::{DatabaseError, FileError, OpenError};
use crate::header::{FORMAT, Header};
use crate::record::Login;
use crate::transaction::Transaction;
use crate::{Error, Result, schema};

/// It connects when first used, and again after any failure.
///
/// A gallery that may start by itself reads as empty until the first save starts it.
pub struct Gallery {
    address: Address,
    open: Option<Open>,
    /// The gallery's identity, and the furthest audit entry seen. If either fails to hold later,
    /// every cursor handed out so far is void.
    seen: Option<(String, i64)>,
    lock_wait: Duration,
}

struct Open {
    connection: Box<dyn Connection>,
    condition: Condition,
    /// As the last transaction left it.
    header: Option<Header>,
    /// Whether this is a migrated copy of a file that could not be migrated itself.
    is_copy: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    Read,
    Write,
    /// Write, starting the gallery if it may start by itself.
    Start,
    /// Write, starting the gallery because the user has asked for that.
    Create,
}

#[derive(PartialEq)]
enum Ending {
    NoGallery,
    Clean,
    /// The work failed, and the connection is not to be used again.
    Abandoned,
}

/// Says whether to commit.
type Work<'a> = &'a mut dyn FnMut(&mut Transaction) -> bool;

impl Gallery {
    /// Touches nothing yet, so a booth can start while its server is unreachable.
    pub fn new(address: Address) -> Self {
        Self {
            address,
            open: None,
            seen: None,
            lock_wait: Duration::ZERO,
        }
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Names who is at work from now on, for the audit trail and the office's rules.
    pub fn act_as(&mut self, account: &str) {
        self.address.account = account.into();
    }

    /// The same for someone who has signed in, or with `None` for the system account again.
    pub fn sign_in(&mut self, login: Option<Login>) {
        self.act_as(
            login
                .as_ref()
                .map_or(account(), |login| login.name.as_str()),
        );
        self.address.login = login;
    }

    /// Starts an empty gallery: a practice one if the address is simulated.
    pub fn create(&mut self) -> Result<()> {
        self.require(Access::Create, |t| match t.is_first {
            true => Ok(()),
            false => Err(OpenError::Exists(t.address.to_string()).into()),
        })
    }

    /// `false` for one that is yet to start by itself. Fails if the store or the key cannot be used.
    pub fn exists(&mut self) -> Result<bool> {
        self.read(|_| Ok(true))
    }

    pub fn must_exist(&mut self) -> Result<()> {
        self.require(Access::Read, |_| Ok(()))
    }

    /// Whether the simulator started this gallery, or is about to.
    pub fn is_practice(&mut self) -> Result<bool> {
        let marked = self.read(|t| Ok::<_, Error>(Some(t.is_practice())))?;
        Ok(marked.unwrap_or(self.address.simulated))
    }

    /// Whether the file's own structure was found damaged.
    pub fn is_unsound(&self) -> bool {
        (self.open.as_ref()).is_some_and(|open| open.condition == Condition::Unsound)
    }

    /// How long the last write waited for the lock.
    pub fn lock_wait(&self) -> Duration {
        self.lock_wait
    }

    /// With it, booths that must search again retry one at a time. It only saves work, so a failure
    /// to get it is passed over, and dropping the connection gives it up.
    pub fn set_retry_lock(&mut self, wanted: bool) {
        self.open
            .take_if(|open| open.connection.set_retry_lock(wanted).is_err());
    }

    /// Runs `work` all or nothing, or gives `None` if the gallery is yet to start.
    pub fn transact<T, E: From<Error>>(
        &mut self,
        access: Access,
        work: impl FnOnce(&mut Transaction) -> Result<T, E>,
    ) -> Result<Option<T>, E> {
        let (mut work, mut done) = (Some(work), None);
        self.run(access, &mut |t| {
            done = work.take().map(|work| work(t));
            done.as_ref().is_some_and(Result::is_ok)
        })?;
        done.transpose()
    }

    /// A read, for which a gallery that is yet to start is an empty one.
    pub fn read<T: Default, E: From<Error>>(
        &mut self,
        work: impl FnOnce(&mut Transaction) -> Result<T, E>,
    ) -> Result<T, E> {
        Ok(self.transact(Access::Read, work)?.unwrap_or_default())
    }

    /// As `transact`, for work that makes no sense without a gallery.
    pub fn require<T, E: From<Error>>(
        &mut self,
        access: Access,
        work: impl FnOnce(&mut Transaction) -> Result<T, E>,
    ) -> Result<T, E> {
        let done = self.transact(access, work)?;
        done.ok_or_else(|| self.fault(OpenError::Absent).into())
    }

    /// A write that nothing depends on, which a gallery that takes no writes goes without.
    pub fn write_if_able<T: Default>(
        &mut self,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        match self.transact(Access::Write, work) {
            Err(error) if error.is_unwritable() => Ok(T::default()),
            written => Ok(written?.unwrap_or_default()),
        }
    }

    /// Clears overwritten keys from the database's files. Says whether there were any to clear.
    pub fn wipe(&mut self) -> Result<bool> {
        if !self.read(|t| t.is_wipe_pending())? {
            return Ok(false);
        }
        let mut open = self
            .open
            .take()
            .ok_or_else(|| self.fault(OpenError::Absent))?;
        open.connection.wipe().map_err(|error| match error {
            Error::Database(unwiped @ DatabaseError::Unwiped(_)) => unwiped,
            error => DatabaseError::Unwiped(error.into()),
        })?;
        self.open = Some(open);
        Ok(true)
    }

    fn run(&mut self, access: Access, work: Work) -> Result<()> {
        // A gallery that was once there is never made anew, nor read as empty.
        let may_start =
            self.seen.is_none() && (access == Access::Create || self.address.may_start());
        let starts = may_start && access >= Access::Start;
        let open = match self.open.take().filter(|open| !open.connection.is_closed()) {
            None => self.address.place.connect(starts)?.map(Open::new),
            open => open,
        };
        let found = match open {
            Some(mut open) => {
                if open.condition == Condition::Empty {
                    open = self.examine(open)?;
                }
                // Refused before any lock is taken, which also keeps the connection.
                if let Some(header) = open.header.as_ref().filter(|_| access != Access::Read)
                    && let Err(error) = self.check_writable(header, &open)
                {
                    self.open = Some(open);
                    return Err(error);
                }
                let ending = self.run_on(&mut open, access, starts, work)?;
                // Dropping the connection rolls back, and after a failover finds the new primary.
                self.open = (ending != Ending::Abandoned).then_some(open);
                ending != Ending::NoGallery
            }
            None => false,
        };
        match (found || may_start, &self.seen) {
            (true, _) => Ok(()),
            (false, None) => Err(self.fault(OpenError::Absent)),
            (false, Some(_)) => Err(self.fault(OpenError::Swapped)),
        }
    }

    /// Learns what is there, and migrates it: in place if it may be written, and else in a copy.
    fn examine(&mut self, mut open: Open) -> Result<Open> {
        open.connection.begin_reading()?;
        open.condition = open.connection.condition()?;
        if open.condition != Condition::Empty {
            open.header = Some(Header::read(&mut *open.connection, &self.address, None)?);
        }
        if open
            .header
            .as_ref()
            .is_some_and(|header| header.format == FORMAT)
        {
            schema::check(&mut *open.connection)?;
        }
        open.connection.script("ROLLBACK")?;
        let Some(header) = open.header.as_ref().filter(|header| header.format < FORMAT) else {
            return Ok(open);
        };
        let (condition, writable) = (open.condition, self.check_writable(header, &open));
        match writable.and_then(|()| open.migrate(&self.address)) {
            Err(error) if error.is_unwritable() => drop(open),
            migrated => return migrated.map(|()| open),
        }
        let Place::File(path) = &self.address.place else {
            return Err(self.fault(OpenError::NotMigrated));
        };
        let mut copy = Open {
            condition,
            is_copy: true,
            ..Open::new(Box::new(Sqlite::copy_of(path)?))
        };
        copy.migrate(&self.address)?;
        Ok(copy)
    }

    fn run_on(
        &mut self,
        open: &mut Open,
        access: Access,
        starts: bool,
        work: Work,
    ) -> Result<Ending> {
        if access == Access::Read {
            open.connection.begin_reading()?;
        } else {
            let asked = Instant::now();
            open.connection.begin_writing()?;
            self.lock_wait = asked.elapsed();
            tracing::trace!(wait = ?self.lock_wait, "took the write lock");
        }
        if open.condition == Condition::Empty {
            open.condition = open.connection.condition()?;
        }
        let is_first = open.condition == Condition::Empty;
        let stored = match (is_first, starts) {
            (false, _) => Header::read(&mut *open.connection, &self.address, open.header.take())?,
            (true, true) => Header::new(&self.address)?,
            (true, false) => {
                return open
                    .connection
                    .script("ROLLBACK")
                    .map(|()| Ending::NoGallery);
            }
        };
        let is_other = |(identity, furthest): &(String, i64)| {
            *identity != stored.settings.identity || *furthest > stored.end.number
        };
        if stored.format < FORMAT || self.seen.as_ref().is_some_and(is_other) {
            return Err(self.fault(OpenError::Swapped));
        } else if is_first {
            schema::create(&mut *open.connection)?;
        } else if access != Access::Read {
            self.check_writable(&stored, open)?;
        }

        let mut t = open.transaction(&self.address, &stored, is_first);
        if !work(&mut t) {
            let is_clean = access == Access::Read && open.connection.script("ROLLBACK").is_ok();
            return Ok(if is_clean {
                Ending::Clean
            } else {
                Ending::Abandoned
            });
        }
        let mut header = t.header;
        if access == Access::Read {
            // SQLite refuses to commit even a read that has met a damaged page.
            open.connection.script("ROLLBACK")?;
        } else {
            header.write_changes(&stored, &mut *open.connection)?;
            open.connection.script("COMMIT")?;
        }
        if is_first {
            open.condition = Condition::Sound;
        }
        self.note_seen(&header);
        open.header = Some(header);
        Ok(Ending::Clean)
    }

    fn check_writable(&self, header: &Header, open: &Open) -> Result<()> {
        if self.address.simulated && !header.settings.practice {
            Err(self.fault(OpenError::Simulated))
        } else if open.condition == Condition::Unsound {
            Err(self
                .address
                .damaged("it is cut short or partly overwritten"))
        } else if open.is_copy || self.address.is_backup {
            let (path, cause) = (self.address.to_string().into(), "it is read-only".into());
            Err(FileError::Unusable { path, cause }.into())
        } else {
            Ok(())
        }
    }

    fn note_seen(&mut self, Header { end, settings, .. }: &Header) {
        if let Some((_, furthest)) = &mut self.seen {
            *furthest = end.number;
            return;
        }
        self.seen = Some((settings.identity.clone(), end.number));
        if let Some(known) = self.address.known.as_ref().filter(|_| !settings.practice) {
            known.remember(&self.address.to_string());
        }
    }

    fn fault(&self, kind: fn(String) -> OpenError) -> Error {
        kind(self.address.to_string()).into()
    }
}

impl Open {
    fn new(connection: Box<dyn Connection>) -> Self {
        Self {
            connection,
            condition: Condition::Empty,
            header: None,
            is_copy: false,
        }
    }

    fn transaction<'a>(
        &'a mut self,
        address: &'a Address,
        header: &Header,
        is_first: bool,
    ) -> Transaction<'a> {
        Transaction {
            address,
            is_first,
            connection: &mut *self.connection,
            header: header.clone(),
            now: None,
        }
    }

    fn migrate(&mut self, address: &Address) -> Result<()> {
        self.connection.begin_writing()?;
        // Read again under the lock, as another program may have come first.
        self.connection.forget_statements();
        let stored = Header::read(&mut *self.connection, address, None)?;
        let mut t = self.transaction(address, &stored, false);
        if stored.format < FORMAT {
            schema::migrate(&mut t)?;
        }
        let mut header = t.header;
        header.write_changes(&stored, &mut *self.connection)?;
        self.header = None;
        self.connection.forget_statements();
        self.connection.script("COMMIT")
    }
}
