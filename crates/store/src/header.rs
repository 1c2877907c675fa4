//! What every transaction starts from: the format, the key, the trail's end and the settings.
//!
//! Each sealed value is stored twice, so that damage to one copy stops no one. The next write
//! replaces it.

use std::sync::Arc;

use crate::address::Address;
use crate::backend::{Connection, Row, values};
use crate::error::{KeyError, OpenError};
use crate::key::Key;
use crate::key_file::OfficeKey;
use crate::record::{Settings, StoredSettings};
use crate::schema::format1_settings;
use crate::{Error, Result};

pub const FORMAT: i64 = 3;
const KEY_CHECK: &str = "key check";
const HEAD: &str = "audit head";
/// It names the format, and so vouches for that column too.
const SPARE_HEAD: &str = "audit head of format 3";
const SETTINGS: &str = "settings";

#[derive(Clone)]
pub struct Header {
    pub format: i64,
    pub office: OfficeKey,
    pub end: TrailEnd,
    pub settings: Arc<StoredSettings>,
    /// Whether all of it is stored, and reads back.
    pub is_whole: bool,
}

/// Where a trail ends. Without it, removing the newest entries would leave a valid chain.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TrailEnd {
    pub number: i64,
    pub signature: [u8; 32],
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
            end: TrailEnd::default(),
            settings: Arc::new(StoredSettings {
                identity: hex::encode(rand::random::<[u8; 16]>()),
                practice: address.simulated,
                office: Settings {
                    supervisors: vec![address.account.clone()],
                    ..Settings::default()
                },
                ..StoredSettings::default()
            }),
            is_whole: false,
        })
    }

    /// `last` is what this connection read before, which saves finding the key and settings again.
    pub fn read(
        connection: &mut dyn Connection,
        address: &Address,
        last: Option<Self>,
    ) -> Result<Self> {
        let damaged = || address.damaged("its header is unreadable");
        // Only `format` is promised by formats to come.
        let row = connection.query("SELECT * FROM ninelight", vec![])?.pop();
        let mut row = row.ok_or_else(damaged)?;
        let stated: Option<i64> = row.take("format").ok();
        let [key_check, head, spare] = sealed(&mut row, ["key_check", "audit_head", "spare_head"]);
        let ends = |key: &Key| {
            [
                TrailEnd::open(key, HEAD, &head),
                TrailEnd::open(key, SPARE_HEAD, &spare),
            ]
        };
        let fits = |key: &Key| {
            ends(key) != [None, None] || key.open(KEY_CHECK, key_check.clone()).is_some()
        };
        let office = match last.as_ref().filter(|last| fits(&last.office.key)) {
            Some(last) => Ok(Some(last.office.clone())),
            None => OfficeKey::find(&address.key_file, fits),
        };
        let [head, spare] = office
            .iter()
            .flatten()
            .next()
            .map_or([None; 2], |office| ends(&office.key));
        let is_flipped =
            spare.is_some() && stated.is_none_or(|stated| (stated ^ FORMAT).count_ones() == 1);
        let format = match stated {
            _ if is_flipped => FORMAT,
            Some(format @ 1..=FORMAT) => format,
            Some(format) if format > FORMAT => {
                let place = address.to_string();
                return Err(OpenError::Newer { place, format }.into());
            }
            _ => return Err(damaged()),
        };
        let Some(office) = office? else {
            return Err(wrong_key(connection, address)?);
        };
        let end = head.or(spare).ok_or_else(damaged)?;
        let (settings, are_whole) =
            match last.filter(|last| (last.format, last.end) == (format, end)) {
                Some(last) => (last.settings, last.is_whole),
                None if format == 1 => {
                    let settings =
                        format1_settings::infer(connection, &office.key, &key_check, end.number)?;
                    (Arc::new(settings), false)
                }
                None => {
                    let row = connection.query("SELECT * FROM settings", vec![])?.pop();
                    let copies = sealed(&mut row.ok_or_else(damaged)?, ["sealed", "spare"]);
                    let [first, second] = copies.map(|copy| office.key.open(SETTINGS, copy));
                    let are_whole = first == second;
                    let settings = first
                        .or(second)
                        .and_then(|json| serde_json::from_slice(&json).ok());
                    (Arc::new(settings.ok_or_else(damaged)?), are_whole)
                }
            };
        let is_whole = are_whole && head == spare && !is_flipped;
        Ok(Self {
            format,
            office,
            end,
            settings,
            is_whole,
        })
    }

    /// Stores whatever differs from `stored`.
    pub fn write_changes(&mut self, stored: &Self, connection: &mut dyn Connection) -> Result<()> {
        let key = &self.office.key;
        let is_same =
            self.is_whole && *key == stored.office.key && self.settings == stored.settings;
        if !is_same {
            let json = serde_json::to_vec(&*self.settings).expect("settings are plain data");
            let copies = values![key.seal(SETTINGS, json.clone()), key.seal(SETTINGS, json)];
            connection.execute("UPDATE settings SET sealed = $1, spare = $2", copies)?;
        }
        if !is_same || self.end != stored.end {
            let (head, spare) = (self.end.seal(key, HEAD), self.end.seal(key, SPARE_HEAD));
            connection.execute(
                "UPDATE ninelight SET format = $1, key_check = $2, audit_head = $3, spare_head = $4",
                values![FORMAT, key.seal(KEY_CHECK, Vec::new()), head, spare],
            )?;
        }
        self.is_whole = true;
        Ok(())
    }

    /// The key that signs the audit entry of this number.
    pub fn signer(&self, number: i64) -> Key {
        let mut former = self.settings.former_signers.iter();
        let former = former.find(|(last, _)| number <= *last);
        former.map_or_else(|| self.office.key.signer(), |(_, key)| key.clone())
    }
}

impl TrailEnd {
    fn seal(&self, key: &Key, label: &str) -> Vec<u8> {
        key.seal(
            label,
            [&self.number.to_le_bytes()[..], &self.signature].concat(),
        )
    }

    fn open(key: &Key, label: &str, sealed: &[u8]) -> Option<Self> {
        let bytes = key.open(label, sealed.into())?;
        let (&number, signature) = bytes.split_first_chunk()?;
        Some(Self {
            number: i64::from_le_bytes(number),
            signature: signature.try_into().ok()?,
        })
    }
}

/// A copy that is lost, or that an earlier format lacks, is empty, and so does not open.
fn sealed<const N: usize>(row: &mut Row, columns: [&'static str; N]) -> [Vec<u8>; N] {
    columns.map(|column| row.take(column).unwrap_or_default())
}

fn wrong_key(connection: &mut dyn Connection, address: &Address) -> Result<Error> {
    let (place, path) = (address.to_string(), address.key_file.clone());
    let sql = "SELECT time, booth FROM audit WHERE person = '' AND action = 'rekey'
               ORDER BY number + 0 DESC LIMIT 1";
    let change = connection.query(sql, vec![])?.pop();
    Ok(Error::Key(
        match change.map(|mut row| (row.take("time"), row.take("booth"))) {
            Some((Ok(time), Ok(booth))) => KeyError::KeyChanged {
                place,
                time,
                booth,
                path,
            },
            _ => KeyError::WrongKey { place, path },
        },
    ))
}
