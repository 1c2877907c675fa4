//! The trail as stored: each entry signs the one before it.

use serde::{Deserialize, Serialize};

use crate::gallery::Result;
use crate::gallery::account::account;
use crate::gallery::header::Head;
use crate::gallery::key::Key;
use crate::gallery::store::{Row, values};
use crate::gallery::text::{PersonId, name_of, named};
use crate::gallery::transaction::Transaction;

/// Stored by name, so the names are part of the format.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Enroll,
    Replace,
    Override,
    Withdraw,
    Edit,
    Rebuild,
    Mend,
    Case,
    Decide,
    Queue,
    Verify,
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
        !matches!(self, Self::Override | Self::Verify | Self::Export)
    }
}

/// A row of `audit`.
pub struct Link {
    pub number: i64,
    pub time: String,
    pub account: String,
    pub booth: String,
    pub action: String,
    pub person: String,
    pub detail: String,
    pub reason: Vec<u8>,
    pub signature: Vec<u8>,
}

impl Link {
    pub fn read(mut row: Row) -> Self {
        Self {
            number: row.integer(),
            time: row.text(),
            account: row.text(),
            booth: row.text(),
            action: row.text(),
            person: row.text(),
            detail: row.text(),
            reason: row.bytes(),
            signature: row.bytes(),
        }
    }

    pub fn id(&self) -> Option<PersonId> {
        (!self.person.is_empty()).then(|| PersonId(self.person.clone()))
    }

    pub fn action(&self) -> Option<Action> {
        named(&self.action)
    }

    pub fn head(&self) -> Head {
        Head {
            number: self.number,
            signature: self.signature.as_slice().try_into().unwrap_or_default(),
        }
    }

    pub fn signature_after(&self, signer: &Key, previous: &Head) -> [u8; 32] {
        let text = [
            &self.time,
            &self.account,
            &self.booth,
            &self.action,
            &self.person,
            &self.detail,
        ];
        let message = postcard::to_stdvec(&(previous.signature, self.number, text, &self.reason));
        signer.sign(&message.expect("numbers and text always serialize"))
    }
}

impl Transaction<'_> {
    /// The entries numbered above `after`, up to `last`.
    pub fn links(&mut self, after: i64, last: i64) -> Result<Vec<Link>> {
        let sql = "SELECT * FROM audit WHERE number > $1 AND number <= $2 ORDER BY number";
        let rows = self.query(sql, values![after, last])?;
        Ok(rows.into_iter().map(Link::read).collect())
    }

    pub fn links_of(&mut self, id: &PersonId) -> Result<Vec<Link>> {
        let rows = self.query("SELECT * FROM audit WHERE person = $1", values![id])?;
        let mut links: Vec<_> = rows.into_iter().map(Link::read).collect();
        links.sort_by_key(|link| link.number);
        Ok(links)
    }

    /// Appends an entry about the gallery as a whole.
    pub fn log(&mut self, action: Action, detail: &str) -> Result<()> {
        self.log_for("", action, detail, Vec::new()).map(drop)
    }

    /// Appends an entry, and gives its number. `reason` is sealed, or empty.
    pub fn log_for(
        &mut self,
        person: &str,
        action: Action,
        detail: &str,
        reason: Vec<u8>,
    ) -> Result<i64> {
        let previous = self.header.head;
        let mut link = Link {
            number: previous.number + 1,
            time: format!("{:.3}", self.now()?),
            account: account().into(),
            booth: self.address.booth_label(),
            action: name_of(action),
            person: person.into(),
            detail: detail.into(),
            reason,
            signature: Vec::new(),
        };
        link.signature = (link.signature_after(&self.header.signer(link.number), &previous)).into();
        self.append(link)?;
        Ok(self.header.head.number)
    }

    /// Stores a signed entry as the trail's last.
    pub fn append(&mut self, link: Link) -> Result<()> {
        self.header.head = link.head();
        self.execute(
            "INSERT INTO audit VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
            values![
                link.number,
                link.time,
                link.account,
                link.booth,
                link.action,
                link.person,
                link.detail,
                link.reason,
                link.signature,
            ],
        )
    }
}
