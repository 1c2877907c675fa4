//! An enrollment's bulk: parts that are sealed, read and damaged one by one.

use strum::IntoStaticStr;

use crate::backend::{Value, table_row, values};
use crate::error::or_lost;
use crate::key::Key;
use crate::record::{Details, Enrollment, PersonRecord, Standing};
use crate::{Result, Transaction};

/// Starts an enrollment's name, unless that is the person's id, as for the oldest records.
pub(crate) const NAME_PREFIX: char = '\t';

/// Each is named as its column.
#[derive(Clone, Copy, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Part {
    Details,
    Template,
    Portrait,
    Pictures,
    /// Kept in `enrollments`, which is narrow enough to scan.
    Code,
}

/// A value for each of [`Part::BULK`].
pub(crate) type Bulk<T> = [T; 4];

table_row! {
    struct BulkRow {
        details: Vec<u8>,
        template: Vec<u8>,
        portrait: Vec<u8>,
        pictures: Vec<u8>,
    }
}

/// A new enrollment. The store looks inside none of the bytes.
pub struct NewEnrollment<'a> {
    pub state: Standing,
    pub details: &'a Details,
    pub code: Vec<u8>,
    pub template: Vec<u8>,
    pub portrait: &'a [u8],
    pub pictures: &'a [u8],
}

/// A part as it was read.
pub struct Sealed {
    part: Part,
    name: String,
    bytes: Vec<u8>,
}

impl Sealed {
    /// `None` if it is damaged.
    pub fn open(self, of: &PersonRecord) -> Option<Vec<u8>> {
        self.part.open(of.key.as_ref()?, &self.name, self.bytes)
    }
}

impl Part {
    /// The columns of `records`.
    pub(crate) const BULK: Bulk<Self> = [
        Self::Details,
        Self::Template,
        Self::Portrait,
        Self::Pictures,
    ];

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Names the enrollment too, so that a part moved to another of the person's does not open.
    fn label(self, name: &str) -> String {
        [
            self.name(),
            if name.starts_with(NAME_PREFIX) {
                name
            } else {
                ""
            },
        ]
        .concat()
    }

    pub(crate) fn seal(self, key: &Key, name: &str, bytes: Vec<u8>) -> Vec<u8> {
        key.seal(&self.label(name), bytes)
    }

    pub(crate) fn open(self, key: &Key, name: &str, sealed: Vec<u8>) -> Option<Vec<u8>> {
        key.open(&self.label(name), sealed)
    }
}

/// Adds an enrollment, in place of the one named `replaced`, and gives its name.
pub fn add(
    t: &mut Transaction,
    to: &mut PersonRecord,
    new: NewEnrollment,
    replaced: Option<&str>,
) -> Result<String> {
    let key = to.key_or_new(t.office_key())?;
    let random = || format!("{NAME_PREFIX}{}", hex::encode(rand::random::<[u8; 12]>()));
    let name = replaced.map_or_else(random, Into::into);
    let seal = |part: Part, bytes| part.seal(&key, &name, bytes);
    let bulk = [
        seal(Part::Details, new.details.pack()),
        seal(Part::Template, new.template),
        seal(Part::Portrait, new.portrait.into()),
        seal(Part::Pictures, new.pictures.into()),
    ];
    put_sealed(t, &name, bulk)?;
    to.enrollments.retain(|one| one.record != name);
    to.enrollments.push(Enrollment {
        number: to.next_number(),
        state: new.state,
        code: seal(Part::Code, new.code),
        record: name.clone(),
    });
    if new.state == Standing::Stands {
        (to.summary, to.summarized) = (seal_summary(&key, new.details), Some(name.clone()));
    }
    Ok(name)
}

/// `None` if it is damaged.
pub fn get(
    t: &mut Transaction,
    of: &PersonRecord,
    name: &str,
    part: Part,
) -> Result<Option<Vec<u8>>> {
    Ok(fetch(t, of, name, part)?.open(of))
}

/// The same in two steps, so that many can be opened at once, on every core.
pub fn fetch(t: &mut Transaction, of: &PersonRecord, name: &str, part: Part) -> Result<Sealed> {
    let bytes = match part {
        Part::Code => of
            .named(name)
            .map(|one| one.code.clone())
            .unwrap_or_default(),
        _ => sealed(t, name, part)?,
    };
    let name = name.into();
    Ok(Sealed { part, name, bytes })
}

pub fn details(t: &mut Transaction, of: &PersonRecord, name: &str) -> Result<Option<Details>> {
    Ok(get(t, of, name, Part::Details)?.and_then(Details::unpack))
}

/// Those of the newest standing enrollment. `None` if there is none, or both copies are damaged.
pub fn current_details(t: &mut Transaction, of: &PersonRecord) -> Result<Option<Details>> {
    let (Some(current), Some(key)) = (of.current(), &of.key) else {
        return Ok(None);
    };
    let summary = || open_summary(key, of.summary.clone());
    Ok(details(t, of, &current.record)?.or_else(summary))
}

/// The record is then to be stored.
pub fn put(
    t: &mut Transaction,
    of: &mut PersonRecord,
    name: &str,
    part: Part,
    bytes: Vec<u8>,
) -> Result<()> {
    let sealed = part.seal(of.key()?, name, bytes);
    if part == Part::Code {
        let named = of.enrollments.iter_mut().filter(|one| one.record == name);
        named.for_each(|one| one.code = sealed.clone());
        return Ok(());
    }
    of.summarized = None;
    let sql = format!("UPDATE records SET {} = $1 WHERE id = $2", part.name());
    t.execute(&sql, values![sealed, name.to_owned()])
}

pub fn put_details(
    t: &mut Transaction,
    of: &mut PersonRecord,
    name: &str,
    details: &Details,
) -> Result<()> {
    put(t, of, name, Part::Details, details.pack())
}

/// Copies the details of the newest standing enrollment into the record.
pub(crate) fn summarize(t: &mut Transaction, of: &mut PersonRecord) -> Result<()> {
    let current = of.current().map(|one| one.record.clone());
    if current.is_some() && current == of.summarized {
        return Ok(());
    }
    let details = match &current {
        Some(name) => details(t, of, name)?,
        None => None,
    };
    let summary = of.key.as_ref().zip(details);
    of.summary = summary.map_or(Vec::new(), |(key, details)| seal_summary(key, &details));
    of.summarized = current;
    Ok(())
}

fn seal_summary(key: &Key, details: &Details) -> Vec<u8> {
    Part::Details.seal(key, "", details.pack())
}

pub(crate) fn open_summary(key: &Key, sealed: Vec<u8>) -> Option<Details> {
    Details::unpack(Part::Details.open(key, "", sealed)?)
}

/// Empty if it is lost, and then it does not open.
pub(crate) fn sealed(t: &mut Transaction, name: &str, part: Part) -> Result<Vec<u8>> {
    let sql = format!(
        "SELECT {} AS answer FROM records WHERE id = $1",
        part.name()
    );
    Ok(or_lost(t.answer(&sql, values![name.to_owned()]))?.unwrap_or_default())
}

pub(crate) fn all_sealed(t: &mut Transaction, name: &str) -> Result<Bulk<Vec<u8>>> {
    // One round trip, as a backup makes this for everyone.
    let sql = "SELECT details, template, portrait, pictures FROM records WHERE id = $1";
    if let Some(row) = or_lost(t.select_readable::<BulkRow>(sql, values![name.to_owned()]))?.pop() {
        return Ok([row.details, row.template, row.portrait, row.pictures]);
    }
    // The parts that lie before the damage can still be read.
    let mut parts = Bulk::default();
    for (place, part) in parts.iter_mut().zip(Part::BULK) {
        *place = sealed(t, name, part)?;
    }
    Ok(parts)
}

/// In place of any with that name.
pub(crate) fn put_sealed(t: &mut Transaction, name: &str, sealed: Bulk<Vec<u8>>) -> Result<()> {
    remove(t, name)?;
    let columns = [Value::Text(name.into())]
        .into_iter()
        .chain(sealed.map(Value::Bytes));
    let sql = "INSERT INTO records (id, details, template, portrait, pictures, code) VALUES ($1, $2, $3, $4, $5, '')";
    t.execute(sql, columns.collect())
}

pub(crate) fn remove(t: &mut Transaction, name: &str) -> Result<()> {
    t.execute(
        "DELETE FROM records WHERE id = $1",
        values![name.to_owned()],
    )
}
