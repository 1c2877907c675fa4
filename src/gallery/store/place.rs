//! Where a store is.

use std::fmt;
use std::path::PathBuf;

use super::connection::Store;
use super::postgres::Postgres;
use super::server::Server;
use super::sqlite::Sqlite;
use crate::gallery::Result;

#[derive(Clone)]
pub enum Place {
    File(PathBuf),
    Server(Box<Server>),
}

impl Place {
    /// Gives `None` for a file that is not there, unless asked to create it.
    pub fn connect(&self, create: bool) -> Result<Option<Box<dyn Store>>> {
        Ok(match self {
            Self::File(path) => Sqlite::open(path, create)?.map(|file| Box::new(file) as _),
            Self::Server(server) => Some(Box::new(Postgres::connect(server)?)),
        })
    }
}

/// Never shows a password.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Server(server) => server.fmt(f),
        }
    }
}
