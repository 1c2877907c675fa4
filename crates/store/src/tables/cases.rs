//! Finding cases. They are changed, and checked, as part of their applicant's record.

use crate::backend::values;
use crate::record::{Case, CaseNumber, PersonId};
use crate::{Result, Transaction};

/// Oldest first.
pub fn open(t: &mut Transaction) -> Result<Vec<Case>> {
    t.select_readable(
        "SELECT * FROM cases WHERE state = 'open' ORDER BY number + 0",
        vec![],
    )
}

/// Whose case it is.
pub fn applicant(t: &mut Transaction, number: CaseNumber) -> Result<Option<PersonId>> {
    t.answer(
        "SELECT id AS answer FROM cases WHERE number = $1",
        values![number],
    )
}

/// The other applicants who have a case about this person.
pub fn applicants_against(t: &mut Transaction, id: &PersonId) -> Result<Vec<PersonId>> {
    let sql = "SELECT DISTINCT id AS answer FROM cases WHERE other = $1 AND id <> $1 AND other_record <> ''";
    t.answers(sql, values![id])
}

/// Open or closed, on either side, and oldest first.
pub fn of(t: &mut Transaction, id: &PersonId) -> Result<Vec<Case>> {
    let sql = "SELECT * FROM cases WHERE id = $1 OR other = $1 ORDER BY number + 0";
    t.select_readable(sql, values![id])
}
