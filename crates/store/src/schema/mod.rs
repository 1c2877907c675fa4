//! Making the tables, and bringing earlier formats up to date. Nothing else knows those formats.
//!
//! A new gallery is built by the steps that migrate an old one, so the two cannot differ. All steps
//! run in one transaction, so a kill leaves the earlier format whole.

pub mod format1_settings;
mod format1_signatures;

use crate::Result;
use crate::backend::Connection;
use crate::header::FORMAT;
use crate::transaction::Transaction;

pub fn create(connection: &mut dyn Connection) -> Result<()> {
    connection.script(include_str!("format1.sql"))?;
    connection.script("INSERT INTO ninelight VALUES (0, '', '')")?;
    add_format_2(connection, "")?;
    add_format_3(connection)
}

pub fn check(connection: &mut dyn Connection) -> Result<()> {
    connection.script(include_str!("check.sql"))
}

pub fn migrate(t: &mut Transaction) -> Result<()> {
    let from = std::mem::replace(&mut t.header.format, FORMAT);
    tracing::info!("migrating the gallery from format {from} to {FORMAT}");
    if from == 1 {
        add_format_2(t.connection, include_str!("from_format1.sql"))?;
    }
    add_format_3(t.connection)?;
    check(t.connection)?;
    format1_signatures::sign_records(t)
}

fn add_format_2(connection: &mut dyn Connection, then: &str) -> Result<()> {
    let shared = include_str!("format2.sql");
    let sqlite = [include_str!("format2_sqlite.sql"), shared, then];
    let postgres = [include_str!("format2_postgres.sql"), shared, then];
    connection.change_schema(&sqlite.join("\n"), &postgres.join("\n"))
}

fn add_format_3(connection: &mut dyn Connection) -> Result<()> {
    let shared = include_str!("format3.sql");
    let sqlite = [shared, include_str!("format3_sqlite.sql")];
    let postgres = [
        shared,
        include_str!("format3_postgres.sql"),
        include_str!("grants_postgres.sql"),
    ];
    connection.change_schema(&sqlite.join("\n"), &postgres.join("\n"))
}
