//! Why the office could not, or would not, do something.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use jiff::Timestamp;
use store::{CaseNumber, LoginName, PersonId, Role};
use strum::IntoStaticStr;
use vision::portrait::{Check, FileError};

use crate::Outcome;
use crate::rules::card;
use crate::rules::retention::Spared;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(transparent)]
    NotFound(#[from] NotFound),
    #[error(transparent)]
    Denied(#[from] Denied),
    #[error(transparent)]
    Conflict(#[from] Conflict),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(
        "nothing was erased, because {0}; set the clock, or if it is right, run `ninelight gallery \
         confirm-clock`"
    )]
    Clock(#[from] ClockFault),
}

#[derive(Debug, thiserror::Error, IntoStaticStr)]
pub enum NotFound {
    #[error("no one has the id {0}; `ninelight gallery list` shows who is enrolled")]
    NotEnrolled(PersonId),
    #[error("{id} has no standing enrollment {number}; `ninelight gallery history` lists them")]
    NoEnrollment { id: PersonId, number: u32 },
    #[error("{0} has no portrait; enroll them again to take one")]
    NoPortrait(PersonId),
    #[error("there is no case {0}; `ninelight review list` shows the open ones")]
    NoCase(CaseNumber),
    #[error("{0} is not in the queue; `ninelight queue add` sends an applicant")]
    NotQueued(PersonId),

    #[error("no person or token is called {0}; `ninelight access list` shows them")]
    NoLogin(LoginName),
}

/// This account may not, though another might.
#[derive(Debug, thiserror::Error, IntoStaticStr)]
pub enum Denied {
    #[error("{0} has been removed; a supervisor adds people and tokens with `ninelight access`")]
    Removed(LoginName),

    #[error("the role of {0} does not allow that; ask a supervisor")]
    NotInRole(Role),

    #[error(
        "only a supervisor may do that ({}), and this account is {account}; a supervisor names \
         another with `ninelight gallery supervisors --add`", supervisors.join(", ")
    )]
    NotSupervisor {
        account: String,
        supervisors: Vec<String>,
    },
    #[error(
        "{account} overrode case {case}, so a supervisor who had no part in it must decide it; `ninelight gallery supervisors --add ACCOUNT` names one"
    )]
    Overrode { account: String, case: CaseNumber },
    #[error(
        "case {case} would undo a ruling by {account}, so a supervisor who had no part in it must decide it"
    )]
    Ruled { account: String, case: CaseNumber },
}

/// The record's state forbids it.
#[derive(Debug, thiserror::Error, IntoStaticStr)]
pub enum Conflict {
    #[error(
        "a person or token is called {0} already; choose another name, or `ninelight access remove` it"
    )]
    LoginExists(LoginName),

    #[error("case {0} has changed since it was shown; look at it again before you rule")]
    CaseChanged(CaseNumber),

    #[error("{0} is in the queue on someone else's ticket; wait until that visit ends")]
    OthersTicket(PersonId),

    #[error("the visit of {0} has not ended; wait for its outcome")]
    VisitPending(PersonId),

    #[error("the visit of {0} has ended, and cannot be cancelled; read its outcome")]
    VisitEnded(PersonId),

    #[error("that is the only standing enrollment of {0}; to remove it, erase the person")]
    OnlyEnrollment(PersonId),
    #[error("case {0} is already closed; `ninelight review show {0}` says how")]
    CaseClosed(CaseNumber),
    #[error(
        "case {0} has no other ruling to overrule; `ninelight review show {0}` says how it stands"
    )]
    NothingToOverrule(CaseNumber),
    #[error(
        "case {0} is about a face that is enrolled, and one person may not have two ids; decide it \
         without --allow"
    )]
    NothingToExcuse(CaseNumber),
    #[error(
        "no card may be printed for {id}, who is {outcome}; `ninelight review list` shows the open cases"
    )]
    NoCard { id: PersonId, outcome: Outcome },
    #[error(
        "the portrait of {id} may not go on a card, as it fails {}; take it again, or have a \
         supervisor allow it with `ninelight gallery portrait {id} --out FILE --override REASON`",
        card::names(checks)
    )]
    UnfitPortrait { id: PersonId, checks: Vec<Check> },
    #[error(
        "{0} is under a legal hold, and was not erased; `ninelight gallery hold {0} --release` ends it"
    )]
    OnHold(PersonId),
    #[error(
        "{id} was not erased, as the record is {why}; if that is meant, run `ninelight gallery erase \
         {id} --yes --even-if-evidence`"
    )]
    Evidence { id: PersonId, why: Spared },
}

#[derive(Debug, thiserror::Error, IntoStaticStr)]
pub enum SetupError {
    #[error(
        "a password takes {} to {} characters; a few unrelated words make a good one",
        .0.start(), .0.end()
    )]
    PasswordLength(RangeInclusive<usize>),

    #[error(
        "{0} is a practice gallery, which takes no one from a real camera; move it aside or name \
         another with --gallery, and run `ninelight gallery create`"
    )]
    Practice(String),
    #[error(
        "practice and real records never mix; restore this backup into a new gallery, without --sim"
    )]
    PracticeAndReal,
    #[error(
        "that would leave no supervisor whose account exists on this computer; check the spelling, \
         or add another first"
    )]
    NoSupervisor,
    #[error(
        "this program's face embedding is not the gallery's, so nothing was searched or rewritten; name \
         the one that `ninelight gallery model` shows as `embedding` in the rig file, or have a \
         supervisor change it with `ninelight gallery model FILE`"
    )]
    OtherModel,
    #[error(
        "this gallery holds templates of a face embedding that it has no thresholds for, so nothing \
         was searched or rewritten; have a supervisor choose one with `ninelight gallery model FILE`"
    )]
    UnchosenModel,
    #[error("a practice gallery has no face embedding; name a real one with --gallery")]
    PracticeHasNoModel,
    #[error(
        "a model must be tried on at least {fewest} of the gallery's people, and it has {people}; enroll or \
         import more with the present model first"
    )]
    TooFewToTry { people: usize, fewest: usize },
    #[error(
        "the model does not tell this gallery's people apart: it recognized {recognized} of {people}, so \
         nothing was changed; check the [input] of its description against its maker's notes"
    )]
    UnfitModel { recognized: usize, people: usize },
    #[error("{0:?} does not end in .jpg, .png or .iso; choose one of those")]
    UnknownFormat(PathBuf),
    #[error(transparent)]
    Portrait(FileError),
}

#[derive(Debug, thiserror::Error)]
pub enum ClockFault {
    #[error("the clock says {now:.0}, before the audit trail's last entry of {last:.0}")]
    Behind { now: Timestamp, last: Timestamp },
    #[error("the server's clock says {server:.0}, and this computer's {own:.0}")]
    Apart { server: Timestamp, own: Timestamp },
    #[error(
        "the clock says {now:.0}, and may have jumped: the audit trail fell silent for over {days} \
         days on {start:.0}"
    )]
    Jumped {
        now: Timestamp,
        days: u32,
        start: Timestamp,
    },
}

impl Error {
    /// Names the fault and no person, for a log.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Store(error) => error.kind(),
            Self::NotFound(error) => error.into(),
            Self::Denied(error) => error.into(),
            Self::Conflict(error) => error.into(),
            Self::Setup(error) => error.into(),
            Self::Clock(_) => "Clock",
        }
    }

    /// The same call, made again, will succeed later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Store(error) if error.is_transient())
    }

    /// The person whose record alone is at fault.
    pub fn damaged_person(&self) -> Option<&PersonId> {
        match self {
            Self::Store(error) => error.damaged_person(),
            _ => None,
        }
    }
}
