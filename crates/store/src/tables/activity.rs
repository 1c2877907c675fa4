//! What the report is made from: visits, which name no one, and when each booth was last seen.

use jiff::Timestamp;
use serde::Serialize;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::backend::{named_column, table_row, values};
use crate::{Result, Span, Transaction};

table_row! {
    pub struct VisitRow {
        /// `add_visit` sets it.
        pub number: i64,
        pub time: Timestamp,
        pub booth: String,
        /// Causes, separated by spaces.
        pub refusals: String,
        pub retakes: u32,
        pub repeats: u32,
        /// From the start to the save, or -1.
        pub milliseconds: i64,
    }
}

table_row! {
    pub struct BoothRow {
        pub name: String,
        pub seen: Timestamp,
        pub calibrated: Option<Timestamp>,
        pub state: BoothState,
        /// The last one, even if it has passed, and its time.
        pub fault: Option<String>,
        pub faulted: Option<Timestamp>,
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum BoothState {
    #[default]
    Offline,
    Ready,
    /// Its dome or its camera cannot be used.
    Fault,
}

named_column!(BoothState);

pub fn add_visit(t: &mut Transaction, visit: VisitRow) -> Result<()> {
    let number = last_visit(t)? + 1;
    t.put("visits", None, &VisitRow { number, ..visit })
}

pub(crate) fn last_visit(t: &mut Transaction) -> Result<i64> {
    Ok(
        t.answer("SELECT max(number) AS answer FROM visits", vec![])?
            .unwrap_or(0),
    )
}

pub fn visits(t: &mut Transaction, span: Span) -> Result<Vec<VisitRow>> {
    t.select_readable(
        "SELECT * FROM visits WHERE time >= $1 AND time < $2",
        span.bounds(),
    )
}

pub fn booths(t: &mut Transaction) -> Result<Vec<BoothRow>> {
    t.select_readable("SELECT * FROM booths", vec![])
}

pub fn booth(t: &mut Transaction, name: &str) -> Result<Option<BoothRow>> {
    Ok(t.select_readable(
        "SELECT * FROM booths WHERE name = $1",
        values![name.to_owned()],
    )?
    .pop())
}

pub fn put_booth(t: &mut Transaction, booth: &BoothRow) -> Result<()> {
    t.put("booths", Some("name"), booth)
}
