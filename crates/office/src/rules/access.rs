//! Who may do what.

use store::{CaseNumber, Login, Role};
use unicode_normalization::UnicodeNormalization;

use crate::error::Denied;

pub fn must_supervise(account: &str, supervisors: &[String]) -> Result<(), Denied> {
    if supervisors.iter().any(|name| name == account) {
        return Ok(());
    }
    let (account, supervisors) = (account.into(), supervisors.into());
    Err(Denied::NotSupervisor {
        account,
        supervisors,
    })
}

/// A login counts only for as long as it is among the gallery's, unchanged.
pub fn must_be_current(login: &Login, logins: &[Login]) -> Result<(), Denied> {
    match logins.contains(login) {
        true => Ok(()),
        false => Err(Denied::Removed(login.name.clone())),
    }
}

pub fn must_have_role(login: &Login, roles: &[Role]) -> Result<(), Denied> {
    match roles.contains(&login.role) {
        true => Ok(()),
        false => Err(Denied::NotInRole(login.role)),
    }
}

/// An examiner decides a case, but only a supervisor undoes a ruling.
pub fn roles_to_decide(involved: &Involved) -> &'static [Role] {
    match involved.rulers.is_empty() {
        true => &[Role::Examiner, Role::Supervisor],
        false => &[Role::Supervisor],
    }
}

/// Who has had a hand in a case.
#[derive(Default)]
pub struct Involved {
    pub overriders: Vec<String>,
    /// Whose ruling the decision would undo.
    pub rulers: Vec<String>,
}

/// No one judges their own act, unless the office has no one else.
pub fn must_be_impartial(
    account: &str,
    deciders: &[String],
    case: CaseNumber,
    involved: &Involved,
) -> Result<(), Denied> {
    let is_in = |names: &[String]| names.iter().any(|name| folded(name) == folded(account));
    let account = account.into();
    match deciders.len() > 1 {
        true if is_in(&involved.overriders) => Err(Denied::Overrode { account, case }),
        true if is_in(&involved.rulers) => Err(Denied::Ruled { account, case }),
        _ => Ok(()),
    }
}

/// Names that differ only in letter case, or in how an accent was typed, are one name.
pub fn folded(name: &str) -> String {
    name.trim().nfc().collect::<String>().to_lowercase()
}
