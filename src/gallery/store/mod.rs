//! The two stores, behind one narrow trait. Both run the same SQL, and see only sealed bytes.

mod connection;
mod pgpass;
mod place;
mod postgres;
mod postgres_error;
mod server;
mod sqlite;
mod tls;
mod url;

pub(super) use connection::values;
pub use connection::{Condition, Row, Store, Value};
pub use place::Place;
pub use server::Server;
