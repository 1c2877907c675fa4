//! The two databases, behind one narrow trait. Both run the same SQL, and see only sealed bytes.

mod connection;
mod place;
mod postgres;
mod row;
mod sqlite;

pub use connection::{Condition, Connection};
pub use place::Place;
pub use postgres::Server;
pub use row::{BadColumn, Column, Row, Value};
pub(crate) use row::{TableRow, named_column, table_row, values};
pub(crate) use sqlite::Sqlite;
