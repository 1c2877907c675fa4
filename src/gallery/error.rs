//! What can go wrong with a gallery, and what to do about it.

use std::io;
use std::path::PathBuf;

use super::text::PersonId;

/// `place` is a file's path, or a server's URL without its password.
#[derive(Debug, thiserror::Error)]
pub enum GalleryError {
    #[error("no one has the id {0}; `ninelight gallery list` shows who is enrolled")]
    NotEnrolled(PersonId),
    #[error("{id} has no standing enrollment {number}; `ninelight gallery history` lists them")]
    NoEnrollment { id: PersonId, number: u32 },
    #[error("that is the only standing enrollment of {0}; to remove it, erase the person")]
    OnlyEnrollment(PersonId),
    #[error("there is no case {0}; `ninelight review list` shows the open ones")]
    NoCase(i64),
    #[error("case {0} is already closed; `ninelight review show {0}` says how")]
    CaseClosed(i64),
    #[error("{0} is not in the queue; `ninelight queue add` sends an applicant")]
    NotQueued(PersonId),
    #[error(
        "the record of {id} is damaged (its {part} cannot be read); `ninelight gallery restore` \
         mends it from a backup, or else erase it and enroll them again"
    )]
    DamagedRecord { id: PersonId, part: &'static str },
    #[error(
        "there is no gallery at {place}; check --gallery and that its disk is mounted, or start a \
         new one there with `ninelight gallery create`"
    )]
    Absent { place: String },
    #[error("there is a gallery at {place} already; name another place with --gallery")]
    Exists { place: String },
    #[error(
        "{place} is a real gallery, which --sim never changes; leave out --gallery to use the \
         practice gallery"
    )]
    Simulated { place: String },
    #[error(
        "{place} is a practice gallery, which takes no one from a real camera; move it aside or \
         name another with --gallery, and run `ninelight gallery create`"
    )]
    Practice { place: String },
    #[error(
        "practice and real records never mix; restore this backup into a new gallery, without --sim"
    )]
    PracticeAndReal,
    #[error("only a supervisor may do that ({supervisors}), and this account is {account}")]
    NotSupervisor {
        account: &'static str,
        supervisors: String,
    },
    #[error(
        "none of those accounts exists on this computer; check the spelling, or name your own too"
    )]
    UnknownAccounts,
    #[error(
        "nothing was erased, because {cause}; set the clock, or if it is right, run `ninelight \
         gallery confirm-clock`"
    )]
    Clock { cause: String },
    #[error("the gallery address {0}; give a file or postgres://USER@HOST/DATABASE")]
    BadAddress(&'static str),
    #[error("there is no home folder; set HOME")]
    NoHome,
    #[error(
        "the key file {path:?} is missing, and nothing can be read without it; copy it from your \
         key backup or another booth, or name it in NINELIGHT_KEY_FILE"
    )]
    MissingKey { path: PathBuf },
    #[error("{path:?} is not a key file (64 hex digits); put back the copy from your key backup")]
    NotAKey { path: PathBuf },
    #[error(
        "{path:?} is the wrong key for {place}; use the key that the gallery was made with, or \
         name it in NINELIGHT_KEY_FILE"
    )]
    WrongKey { place: String, path: PathBuf },
    #[error(
        "the key of {place} was changed {when}, and {path:?} does not hold the new one; copy the \
         key file from that computer"
    )]
    KeyChanged {
        place: String,
        when: String,
        path: PathBuf,
    },
    #[error(
        "another booth has rebuilt the templates for another face model; name the same embedding \
         in every booth's rig file, and start this booth again"
    )]
    OtherModel,
    #[error("the key was changed while the backup ran; back up again")]
    KeyChangedMidway,
    #[error(
        "a practice gallery shares its key file with the real one; change the real gallery's key \
         first, without --sim"
    )]
    SharedKey,
    #[error("{place} is not a ninelight gallery or backup, or is damaged; check the name")]
    NotAGallery { place: String },
    #[error("{place} has the newer format {format}; upgrade ninelight to open it")]
    Newer { place: String, format: i64 },
    #[error(
        "{place} is damaged ({cause}); restore an earlier backup into a new gallery, or a new one \
         if `ninelight gallery backup` can still save what is sound"
    )]
    Damaged { place: String, cause: String },
    #[error(
        "{place} was damaged or altered after it was made ({cause}); use another backup, or add \
         --salvage to restore all that is sound"
    )]
    DamagedBackup { place: String, cause: String },
    #[error("cannot write to {place}: {cause}; use the role that owns its tables")]
    ReadOnly { place: String, cause: String },
    #[error(
        "the audit trail of {place} was altered or damaged: {cause}; keep it as it is, and compare \
         it with a backup"
    )]
    Tampered { place: String, cause: String },
    #[error(
        "{place} was removed, or swapped for another gallery or an older copy; start ninelight again"
    )]
    Swapped { place: String },
    #[error(
        "the disk that holds {place} is full, so the last change was not made; free some space"
    )]
    DiskFull { place: String },
    #[error("{place} is busy with another program's long write; try again when that ends")]
    Busy { place: String },
    #[error("the gallery server {place} is away ({cause}); check the server and the network")]
    Away { place: String, cause: String },
    #[error(
        "cannot use {place}: {cause}; check the user, the database and its rights, the password \
         (PGPASSWORD or ~/.pgpass) and the TLS settings (sslmode, sslrootcert, sslcert); a server on \
         another computer must have a trusted certificate"
    )]
    Rejected { place: String, cause: String },
    #[error("cannot use {path:?}: {cause}; check the name, its permissions and the free space")]
    File { path: PathBuf, cause: String },
    #[error("there is no folder {path:?}; create it, or choose another")]
    NoFolder { path: PathBuf },
    #[error("{path:?} already exists, and a backup overwrites nothing; choose a new name")]
    WouldOverwrite { path: PathBuf },
    #[error(
        "the change is made, but wiping the old key from the server's files is pending: {cause}; \
         the next `erase` or `purge`, or a running booth, finishes it"
    )]
    Unwiped { cause: String },
}

impl GalleryError {
    /// The store is merely out of reach for now: the same call, made again, will succeed later.
    pub fn is_away(&self) -> bool {
        matches!(self, Self::Away { .. } | Self::Busy { .. })
    }

    /// The gallery may be readable, but takes no writes from this program.
    pub fn is_unwritable(&self) -> bool {
        use GalleryError::*;
        matches!(
            self,
            Simulated { .. } | ReadOnly { .. } | DiskFull { .. } | File { .. } | Damaged { .. }
        )
    }

    /// The fault lies with the store, and the connection to it is not to be trusted.
    pub(super) fn is_from_store(&self) -> bool {
        self.is_away() || self.is_unwritable() || matches!(self, Self::Rejected { .. })
    }

    pub(super) fn file(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::File {
            path: path.into(),
            cause: cause.to_string(),
        }
    }
}
