//! Who may do what.

use store::CaseNumber;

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
    supervisors: &[String],
    case: CaseNumber,
    involved: &Involved,
) -> Result<(), Denied> {
    let is_in = |names: &[String]| names.iter().any(|name| name == account);
    let account = account.into();
    match supervisors.len() > 1 {
        true if is_in(&involved.overriders) => Err(Denied::Overrode { account, case }),
        true if is_in(&involved.rulers) => Err(Denied::Ruled { account, case }),
        _ => Ok(()),
    }
}
