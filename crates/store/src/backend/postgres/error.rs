//! Telling a server that is unreachable from one that refuses.

use std::error::Error as _;
use std::{fmt, io};

use tokio_postgres::error::SqlState;

use crate::error::DatabaseError;

/// The library's error, shown with the cause that it keeps to itself.
#[derive(Debug, thiserror::Error)]
struct ClientError(tokio_postgres::Error);

impl fmt::Display for ClientError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.as_db_error(), self.0.source()) {
            (Some(answer), _) => f.write_str(answer.message()),
            (None, Some(source)) => write!(f, "{}: {source}", self.0),
            (None, None) => self.0.fmt(f),
        }
    }
}

pub fn explain(place: String, error: tokio_postgres::Error) -> DatabaseError {
    let (code, is_broken) = (error.code().cloned(), connection_broke(&error));
    let cause = ClientError(error).into();
    let Some(code) = code else {
        return match is_broken {
            true => DatabaseError::Unreachable { place, cause },
            false => DatabaseError::Rejected { place, cause },
        };
    };
    match code {
        SqlState::DISK_FULL => DatabaseError::DiskFull(place),
        SqlState::READ_ONLY_SQL_TRANSACTION => DatabaseError::ReadOnly(place),
        SqlState::INSUFFICIENT_PRIVILEGE => DatabaseError::Forbidden { place, cause },
        SqlState::LOCK_NOT_AVAILABLE | SqlState::T_R_DEADLOCK_DETECTED => {
            DatabaseError::Busy(place)
        }
        SqlState::DUPLICATE_PSTATEMENT | SqlState::UNDEFINED_PSTATEMENT => {
            DatabaseError::Pooled(place)
        }
        SqlState::ADMIN_SHUTDOWN
        | SqlState::CRASH_SHUTDOWN
        | SqlState::CANNOT_CONNECT_NOW
        | SqlState::TOO_MANY_CONNECTIONS
        | SqlState::QUERY_CANCELED
        | SqlState::CONNECTION_FAILURE
        | SqlState::IDLE_SESSION_TIMEOUT
        | SqlState::IDLE_IN_TRANSACTION_SESSION_TIMEOUT => {
            DatabaseError::Unreachable { place, cause }
        }
        // The classes of a connection, a login and a database's name.
        _ if ["08", "28", "3D"]
            .iter()
            .any(|class| code.code().starts_with(class)) =>
        {
            DatabaseError::Rejected { place, cause }
        }
        _ => DatabaseError::Sql { place, cause },
    }
}

/// A failed TLS handshake counts too, as a stopping server causes those, unless it was the
/// certificate that failed. OpenSSL tells the two apart only in words.
fn connection_broke(error: &tokio_postgres::Error) -> bool {
    let is_handshake = error.to_string().contains("TLS");
    error.is_closed()
        || error.source().is_some_and(|source| {
            let words = source.to_string();
            let is_refusal = words.contains("certificate") || words.contains("does not support");
            (source.is::<io::Error>() || is_handshake) && !is_refusal
        })
}
