//! What can go wrong with a gallery, and what to do about it.
//!
//! `place` is a file's path, or a server's URL without its password.

use std::io;
use std::path::PathBuf;

use strum::IntoStaticStr;

use crate::record::PersonId;

/// A library's own error, of whichever database.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error(transparent)]
    Database(#[from] DatabaseError),
    #[error(transparent)]
    Damage(#[from] DamageError),
    #[error(transparent)]
    File(#[from] FileError),
}

#[derive(Debug, thiserror::Error, IntoStaticStr)]
pub enum OpenError {
    #[error("the gallery address {0}; give a file or postgres://USER@HOST/DATABASE")]
    BadAddress(&'static str),
    #[error("there is no home folder; set HOME")]
    NoHome,
    #[error(
        "there is no gallery at {0}; check --gallery and that its disk is mounted, or start a new \
         one there with `ninelight gallery create`"
    )]
    Absent(String),
    #[error("there is a gallery at {0} already; name another place with --gallery")]
    Exists(String),
    #[error("{0} is not a ninelight gallery or backup, or is damaged; check the name")]
    NotAGallery(String),
    #[error("{place} has the newer format {format}; upgrade ninelight to open it")]
    Newer { place: String, format: i64 },
    #[error(
        "{0} has an earlier format; open it once without --sim, on the primary server, as the \
         role that owns its tables"
    )]
    NotMigrated(String),
    #[error(
        "{0} was removed, or swapped for another gallery or an older copy; start ninelight again"
    )]
    Swapped(String),
    #[error(
        "{0} is a real gallery, which --sim never changes; leave out --gallery to use the practice \
         gallery"
    )]
    Simulated(String),
}

#[derive(Debug, thiserror::Error, IntoStaticStr)]
pub enum KeyError {
    #[error(
        "the key file {0:?} is missing, and nothing can be read without it; copy it from your key \
         backup or another booth, or name it in NINELIGHT_KEY_FILE"
    )]
    MissingKey(PathBuf),
    #[error("{0:?} is not a key file (64 hex digits); put back the copy from your key backup")]
    NotAKey(PathBuf),
    #[error(
        "{path:?} is the wrong key for {place}; use the key that the gallery was made with, or \
         name it in NINELIGHT_KEY_FILE"
    )]
    WrongKey { place: String, path: PathBuf },
    #[error(
        "the key of {place} was changed on {time:.10} at {booth}, and {path:?} does not hold the \
         new one; copy the key file from that computer"
    )]
    KeyChanged {
        place: String,
        time: String,
        booth: String,
        path: PathBuf,
    },
    #[error("the key was changed while the backup ran; back up again")]
    KeyChangedMidway,
    #[error(
        "a practice gallery shares its key file with the real one; change the real gallery's key \
         first, without --sim"
    )]
    SharedKey,
}

#[derive(Debug, thiserror::Error, IntoStaticStr)]
pub enum DatabaseError {
    #[error("cannot reach the gallery server {place} ({cause}); check the server and the network")]
    Unreachable { place: String, cause: Cause },
    #[error("{0} is busy with another program's long write; try again when that ends")]
    Busy(String),
    #[error("the disk that holds {0} is full, so the last change was not made; free some space")]
    DiskFull(String),
    #[error("cannot write to {place}: {cause}; use the role that owns its tables")]
    Forbidden { place: String, cause: Cause },
    #[error(
        "cannot write to {0}, as the server is read-only: it is a standby, or \
         default_transaction_read_only is on; name the primary, or list both hosts in the URL"
    )]
    ReadOnly(String),
    #[error(
        "{0} shares its connections by the transaction, as PgBouncer can; set pool_mode = session \
         for this database, or connect to the server itself"
    )]
    Pooled(String),
    #[error(
        "cannot use {place}: {cause}; check the user, the database and its rights, the password \
         (PGPASSWORD or ~/.pgpass) and the TLS settings (sslmode, sslrootcert, sslcert); a server on \
         another computer must have a trusted certificate"
    )]
    Rejected { place: String, cause: Cause },
    #[error(
        "an SQL statement failed on {place} ({cause}); if another program has changed or damaged \
         its tables, undo that, or restore a backup into a new gallery"
    )]
    Sql { place: String, cause: Cause },
    #[error(
        "the change is made, but wiping the old key from the database's files is pending: {0}; the \
         next `erase` or `purge`, or a running booth, finishes it"
    )]
    Unwiped(Cause),
}

#[derive(Debug, thiserror::Error, IntoStaticStr)]
pub enum DamageError {
    #[error(
        "the record of {id} is damaged or was altered (its {part} cannot be read); `ninelight \
         gallery restore` repairs it from a backup, or else erase it and enroll them again"
    )]
    DamagedRecord { id: PersonId, part: &'static str },
    #[error(
        "{place} is damaged ({cause}); restore an earlier backup into a new gallery, or a new one \
         if `ninelight gallery backup` can still save what is sound"
    )]
    Damaged { place: String, cause: Cause },
    #[error(
        "{place} was damaged or altered after it was made ({cause}); use another backup, or add \
         --salvage to restore all that is sound"
    )]
    DamagedBackup { place: String, cause: Cause },
    #[error(
        "the audit trail of {place} was altered or damaged: {cause}; keep it as it is, and compare \
         it with a backup"
    )]
    Tampered { place: String, cause: TrailFault },
}

#[derive(Debug, thiserror::Error)]
pub enum TrailFault {
    #[error("entry {0} is missing")]
    Missing(i64),
    #[error("entry {0} is not as it was written")]
    Altered(i64),
    #[error("it ends at entry {found}, but {written} were written")]
    Shortened { found: i64, written: i64 },
    #[error("the record of {0} was added, changed or removed with no entry")]
    Unaccounted(PersonId),
}

#[derive(Debug, thiserror::Error, IntoStaticStr)]
pub enum FileError {
    #[error("cannot use {path:?}: {cause}; check the name, its permissions and the free space")]
    Unusable { path: PathBuf, cause: Cause },
    #[error("there is no folder {0:?}; create it, or choose another")]
    NoFolder(PathBuf),
    #[error("{0:?} already exists, and a backup overwrites nothing; choose a new name")]
    WouldOverwrite(PathBuf),
}

impl Error {
    /// Names the fault and no person, for a log.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Open(error) => error.into(),
            Self::Key(error) => error.into(),
            Self::Database(error) => error.into(),
            Self::Damage(error) => error.into(),
            Self::File(error) => error.into(),
        }
    }

    /// The same call, made again, will succeed later.
    pub fn is_transient(&self) -> bool {
        use DatabaseError::{Busy, Unreachable};
        matches!(self, Self::Database(Unreachable { .. } | Busy(_)))
    }

    /// The gallery may be readable, but takes no writes from this program.
    pub fn is_unwritable(&self) -> bool {
        use DatabaseError::{DiskFull, Forbidden, ReadOnly};
        matches!(
            self,
            Self::Open(OpenError::Simulated(_))
                | Self::Database(DiskFull(_) | Forbidden { .. } | ReadOnly(_))
                | Self::Damage(DamageError::Damaged { .. })
                | Self::File(_)
        )
    }

    /// The person whose record alone is at fault.
    pub fn damaged_person(&self) -> Option<&PersonId> {
        match self {
            Self::Damage(DamageError::DamagedRecord { id, .. }) => Some(id),
            _ => None,
        }
    }

    pub fn file(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| {
            let (path, cause) = (path.into(), cause.into());
            FileError::Unusable { path, cause }.into()
        }
    }
}

/// Takes what lies on a corrupt page as missing, so that its neighbors can be used.
pub(crate) fn or_lost<T: Default>(read: Result<T, Error>) -> Result<T, Error> {
    match read {
        Err(Error::Damage(DamageError::Damaged { .. })) => Ok(T::default()),
        read => read,
    }
}
