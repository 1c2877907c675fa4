//! The trail as stored: each entry signs the one before it.

use strum::{EnumString, IntoStaticStr};

use crate::backend::{table_row, values};
use crate::header::TrailEnd;
use crate::key::Key;
use crate::record::PersonId;
use crate::{Result, Transaction};

/// The label of an entry's sealed reason.
pub const REASON: &str = "reason";
/// [`Action::revises`], in SQL.
pub const REVISING: &str =
    "action NOT IN ('override', 'verify', 'export', 'search', 'view', 'outcome', 'note')";

/// Stored by name, so the names are part of the format.
#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Enroll,
    Replace,
    /// A capture was kept, and is no enrollment yet.
    Capture,
    /// Any other answer to the licensing system than `Enroll` and `Replace` give.
    Outcome,
    Override,
    Withdraw,
    Edit,
    Hold,
    Rebuild,
    #[strum(serialize = "mend")]
    Repair,
    Case,
    Decide,
    /// An examiner's remark on a case.
    Note,
    Queue,
    Attach,
    Verify,
    Search,
    View,
    Export,
    Erase,
    Purge,
    Backup,
    Restore,
    Rekey,
    Settings,
    Clock,
}

impl Action {
    /// Whether the entry becomes the revision of the person whom it names.
    pub fn revises(self) -> bool {
        use Action::*;
        !matches!(
            self,
            Override | Verify | Export | Search | View | Outcome | Note
        )
    }
}

table_row! {
    /// All of it is text or bytes, as it was signed.
    pub struct SignedEntry {
        pub number: i64,
        pub time: String,
        pub account: String,
        pub booth: String,
        pub action: String,
        pub person: Option<PersonId>,
        pub detail: String,
        pub reason: Vec<u8>,
        pub signature: Vec<u8>,
    }
}

impl SignedEntry {
    pub fn action(&self) -> Option<Action> {
        self.action.parse().ok()
    }

    pub fn end(&self) -> TrailEnd {
        TrailEnd {
            number: self.number,
            signature: self.signature.as_slice().try_into().unwrap_or_default(),
        }
    }

    pub fn signature_after(&self, signer: &Key, previous: &TrailEnd) -> [u8; 32] {
        let person = self.person.as_ref().map_or("", PersonId::as_str);
        let text = [
            &self.time,
            &self.account,
            &self.booth,
            &self.action,
            person,
            &self.detail,
        ];
        let message = postcard::to_stdvec(&(previous.signature, self.number, text, &self.reason));
        signer.sign(&message.expect("numbers and text always serialize"))
    }
}

/// The entries numbered above `after`, up to `last`.
pub fn range(t: &mut Transaction, after: i64, last: i64) -> Result<Vec<SignedEntry>> {
    let sql = "SELECT * FROM audit WHERE number > $1 AND number <= $2 ORDER BY number";
    t.select_readable(sql, values![after, last])
}

/// The entry of this number, if its signature is true.
pub fn signed_entry(t: &mut Transaction, number: i64) -> Result<Option<SignedEntry>> {
    let mut pair = range(t, number - 2, number)?;
    let entry = pair.pop().filter(|entry| entry.number == number);
    let previous = pair.pop().map_or(TrailEnd::default(), |entry| entry.end());
    let signer = t.header.signer(number);
    Ok(entry.filter(|entry| entry.signature == entry.signature_after(&signer, &previous)))
}

/// The last entry that changed a person's record, if its signature is true.
pub fn latest_change(t: &mut Transaction, id: &PersonId) -> Result<Option<SignedEntry>> {
    let sql =
        format!("SELECT max(number + 0) AS answer FROM audit WHERE person = $1 AND {REVISING}");
    match t.answer(&sql, values![id])? {
        Some(number) => signed_entry(t, number),
        None => Ok(None),
    }
}

/// Appends an entry about the gallery as a whole.
pub fn log(t: &mut Transaction, action: Action, detail: &str) -> Result<()> {
    append_new(t, None, action, detail, Vec::new()).map(drop)
}

/// Appends an entry that changes nothing of the person's. `persons::note` logs those that do.
pub fn log_about(t: &mut Transaction, id: &PersonId, action: Action, detail: &str) -> Result<()> {
    assert!(!action.revises(), "{action:?} must be noted in the record");
    append_new(t, Some(id), action, detail, Vec::new()).map(drop)
}

/// Gives the entry's number. `reason` is sealed, or empty.
pub fn append_new(
    t: &mut Transaction,
    id: Option<&PersonId>,
    action: Action,
    detail: &str,
    reason: Vec<u8>,
) -> Result<i64> {
    let previous = t.header.end;
    let mut entry = SignedEntry {
        number: previous.number + 1,
        time: format!("{:.3}", t.now()?),
        account: t.address.account.clone(),
        booth: t.address.booth_label(),
        action: <&str>::from(action).into(),
        person: id.cloned(),
        detail: detail.into(),
        reason,
        signature: Vec::new(),
    };
    entry.signature = entry
        .signature_after(&t.header.signer(entry.number), &previous)
        .into();
    append(t, &entry)?;
    Ok(entry.number)
}

/// Stores a signed entry as the trail's last.
pub fn append(t: &mut Transaction, entry: &SignedEntry) -> Result<()> {
    t.header.end = entry.end();
    t.put("audit", None, entry)
}
