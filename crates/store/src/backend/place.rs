//! Where a database is.

use std::fmt;
use std::path::PathBuf;

use super::connection::Connection;
use super::postgres::{Postgres, Server};
use super::sqlite::Sqlite;
use crate::Result;

#[derive(Clone)]
pub enum Place {
    File(PathBuf),
    Server(Box<Server>),
}

impl Place {
    /// Gives `None` for a file that is not there, unless asked to create it.
    pub fn connect(&self, create: bool) -> Result<Option<Box<dyn Connection>>> {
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
