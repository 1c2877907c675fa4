//! Making the tables, and bringing format 1 up to format 2.
//!
//! Migration copies sealed values from table to table without opening them, in the transaction of
//! the first write. So a kill leaves format 1 whole, and a damaged record is carried over as it is.
//! The bulky `records` table is not touched.

use super::Result;
use super::header::{FORMAT, Header};
use super::store::Store;

/// Put before a query, it lets that read format 1.
pub const FORMAT_1_VIEW: &str = include_str!("format1_view.sql");

pub fn create(store: &mut dyn Store, header: &Header) -> Result<()> {
    store.script(include_str!("common.sql"))?;
    store.script("INSERT INTO ninelight VALUES (0, '', '')")?;
    add_format_2(store, "", header)
}

pub fn migrate(store: &mut dyn Store, header: &Header) -> Result<()> {
    tracing::info!("migrating the gallery to format {FORMAT}");
    let copy = format!(
        "INSERT INTO keys {FORMAT_1_VIEW} SELECT * FROM keys WHERE length(wrapped) > 0 ORDER BY slot;
         INSERT INTO persons {FORMAT_1_VIEW} SELECT * FROM persons ORDER BY slot;
         INSERT INTO enrollments {FORMAT_1_VIEW} SELECT * FROM enrollments ORDER BY slot;
         DROP TABLE people;"
    );
    add_format_2(store, &copy, header)
}

fn add_format_2(store: &mut dyn Store, then: &str, header: &Header) -> Result<()> {
    let tables = include_str!("format2.sql");
    store.add_tables(&format!(
        "{tables} INSERT INTO settings VALUES (''); {then}"
    ))?;
    header.write(store)
}
