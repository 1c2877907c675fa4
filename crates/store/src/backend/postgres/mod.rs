//! The gallery in a PostgreSQL database.

mod client;
mod connect;
mod error;
mod pgpass;
mod runtime;
mod server;
mod tls;
mod url;
mod wipe;

pub use client::Postgres;
pub use server::Server;
