//! What every transaction starts from: the format, the key, the trail's head and the settings.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::address::{Address, SIMULATED};
use super::consent::Wording;
use super::key::Key;
use super::key_file::OfficeKey;
use super::record::Details;
use super::store::{Store, values};
use super::text::PersonId;
use super::{GalleryError, Result};

pub const FORMAT: i64 = 2;
const KEY_CHECK: &str = "key check";
const HEAD: &str = "audit head";
const SETTINGS: &str = "settings";

#[derive(Clone)]
pub struct Header {
    pub format: i64,
    pub office: OfficeKey,
    pub head: Head,
    pub settings: Arc<Settings>,
}

/// Where a trail ends. Without it, removing the newest entries would leave a valid chain.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Head {
    pub number: i64,
    pub signature: [u8; 32],
}

/// Stored as JSON, so these names are part of the format. Each change makes an audit entry.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Tells galleries apart.
    pub identity: String,
    pub practice: bool,
    /// The last audit entry that was written in format 1.
    pub format_1_end: i64,
    pub supervisors: Vec<String>,
    pub wordings: Vec<Wording>,
    /// Oldest first, each with the last entry that it signed.
    pub former_signers: Vec<(i64, Key)>,
    /// In a backup: the damage that its gallery already had.
    pub known_damage: Damage,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Damage {
    pub people: Vec<PersonId>,
    /// What is wrong with the audit trail.
    pub trail: Option<String>,
}

impl Header {
    pub fn new(address: &Address) -> Result<Self> {
        if let Some(known) = address
            .known
            .as_ref()
            .filter(|_| !address.key_file.exists())
        {
            known.begin();
        }
        Ok(Self {
            format: FORMAT,
            office: OfficeKey::read_or_create(&address.key_file)?,
            head: Head::default(),
            settings: Arc::new(Settings {
                identity: hex::encode(rand::random::<[u8; 16]>()),
                practice: address.simulated,
                ..Settings::default()
            }),
        })
    }

    /// `last` is what this connection read before, which saves finding the key and settings again.
    pub fn read(store: &mut dyn Store, address: &Address, last: Option<Self>) -> Result<Self> {
        let damaged = || address.damaged("its header is unreadable");
        // Only the first column is promised by formats to come.
        let row = store.query("SELECT * FROM ninelight", vec![])?.pop();
        let mut row = row.ok_or_else(damaged)?;
        let (format, key_check, head) = (row.integer(), row.bytes(), row.bytes());
        if format > FORMAT {
            let place = address.to_string();
            return Err(GalleryError::Newer { place, format });
        } else if format < 1 {
            return Err(damaged());
        }
        let fits = |key: &Key| {
            Head::open(key, &head).is_some() || key.open(KEY_CHECK, key_check.clone()).is_some()
        };
        let office = match last.as_ref().filter(|last| fits(&last.office.key)) {
            Some(last) => Some(last.office.clone()),
            None => OfficeKey::find(&address.key_file, fits)?,
        };
        let Some(office) = office else {
            return Err(wrong_key(store, address)?);
        };
        let head = Head::open(&office.key, &head).ok_or_else(damaged)?;
        let settings = match last.filter(|last| (last.format, last.head) == (format, head)) {
            Some(last) => last.settings,
            None if format == 1 => Arc::new(Settings {
                identity: hex::encode(&key_check),
                practice: match was_all_simulated(store, &office.key) {
                    Err(GalleryError::Damaged { .. }) => false,
                    answer => answer?,
                },
                format_1_end: head.number,
                ..Settings::default()
            }),
            None => {
                let row = store.query("SELECT sealed FROM settings", vec![])?.pop();
                let json = row.and_then(|mut row| office.key.open(SETTINGS, row.bytes()));
                let settings = json.and_then(|json| serde_json::from_slice(&json).ok());
                Arc::new(settings.ok_or_else(damaged)?)
            }
        };
        Ok(Self {
            format,
            office,
            head,
            settings,
        })
    }

    pub fn write(&self, store: &mut dyn Store) -> Result<()> {
        let key = &self.office.key;
        let sql = "UPDATE ninelight SET format = $1, key_check = $2, audit_head = $3";
        let key_check = key.seal(KEY_CHECK, Vec::new());
        store.execute(sql, values![FORMAT, key_check, self.head.seal(key)])?;
        let json = serde_json::to_vec(&*self.settings).expect("settings are plain data");
        let sealed = key.seal(SETTINGS, json);
        store.execute("UPDATE settings SET sealed = $1", values![sealed])
    }

    /// Stores whatever differs from `stored`.
    pub fn write_changes(&self, stored: &Self, store: &mut dyn Store) -> Result<()> {
        if self.office.key != stored.office.key || self.settings != stored.settings {
            self.write(store)
        } else if self.head != stored.head {
            let head = self.head.seal(&self.office.key);
            store.execute("UPDATE ninelight SET audit_head = $1", values![head])
        } else {
            Ok(())
        }
    }

    /// The key that signs the audit entry of this number.
    pub fn signer(&self, number: i64) -> Key {
        let mut former = self.settings.former_signers.iter();
        let former = former.find(|(last, _)| number <= *last);
        former.map_or_else(|| self.office.key.signer(), |(_, key)| key.clone())
    }
}

impl Head {
    fn seal(&self, key: &Key) -> Vec<u8> {
        let bytes = [&self.number.to_le_bytes()[..], &self.signature].concat();
        key.seal(HEAD, bytes)
    }

    fn open(key: &Key, sealed: &[u8]) -> Option<Self> {
        let bytes = key.open(HEAD, sealed.into())?;
        let (&number, signature) = bytes.split_first_chunk()?;
        Some(Self {
            number: i64::from_le_bytes(number),
            signature: signature.try_into().ok()?,
        })
    }
}

/// The label ties a person's key to their id, so a record moved under another id does not open.
pub fn key_label(id: &PersonId) -> String {
    ["key of ", id.as_str()].concat()
}

fn wrong_key(store: &mut dyn Store, address: &Address) -> Result<GalleryError> {
    let (place, path) = (address.to_string(), address.key_file.clone());
    let sql = "SELECT time, booth FROM audit WHERE person = '' AND action = 'rekey'
               ORDER BY number + 0 DESC LIMIT 1";
    Ok(match store.query(sql, vec![])?.pop() {
        Some(mut row) => {
            let when = format!("on {:.10} at {}", row.text(), row.text());
            GalleryError::KeyChanged { place, when, path }
        }
        None => GalleryError::WrongKey { place, path },
    })
}

/// Format 1 had no mark for practice, but each record names its booth. Where no record can be
/// read, the trail's enrollments tell.
fn was_all_simulated(store: &mut dyn Store, office: &Key) -> Result<bool> {
    let sql = "SELECT revision, id, record_key, details FROM people JOIN records USING (id)
               WHERE revision > $1 ORDER BY revision LIMIT 16";
    let (mut after, mut any) = (0, false);
    while let rows @ [_, ..] = &mut store.query(sql, values![after])?[..] {
        for row in rows {
            after = row.integer().max(after + 1);
            let key = office.unwrap(&key_label(&row.id()), row.bytes());
            let details = key.and_then(|key| key.open("details", row.bytes()));
            match details.and_then(Details::unpack) {
                Some(details) if !details.booth.ends_with(SIMULATED) => return Ok(false),
                details => any |= details.is_some(),
            }
        }
    }
    if any {
        return Ok(true);
    }
    let sql = "SELECT DISTINCT booth FROM audit WHERE action = 'enroll'";
    let mut booths = store.query(sql, vec![])?;
    Ok(!booths.is_empty() && booths.iter_mut().all(|row| row.text().ends_with(SIMULATED)))
}
