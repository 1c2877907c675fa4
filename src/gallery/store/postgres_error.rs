//! Telling a server that is away from one that refuses.

use std::error::Error as _;
use std::io;

use tokio_postgres::Error;
use tokio_postgres::error::SqlState;

use crate::gallery::GalleryError;

pub fn explain(place: String, error: &Error) -> GalleryError {
    let Some(answer) = error.as_db_error() else {
        let cause = match error.source() {
            Some(source) => format!("{error}: {source}"),
            None => error.to_string(),
        };
        return if connection_broke(error) {
            GalleryError::Away { place, cause }
        } else {
            GalleryError::Rejected { place, cause }
        };
    };
    let cause = answer.message().to_owned();
    match *answer.code() {
        SqlState::DISK_FULL => GalleryError::DiskFull { place },
        SqlState::READ_ONLY_SQL_TRANSACTION | SqlState::INSUFFICIENT_PRIVILEGE => {
            GalleryError::ReadOnly { place, cause }
        }
        SqlState::LOCK_NOT_AVAILABLE | SqlState::T_R_DEADLOCK_DETECTED => {
            GalleryError::Busy { place }
        }
        SqlState::ADMIN_SHUTDOWN
        | SqlState::CRASH_SHUTDOWN
        | SqlState::CANNOT_CONNECT_NOW
        | SqlState::TOO_MANY_CONNECTIONS
        | SqlState::QUERY_CANCELED
        | SqlState::CONNECTION_FAILURE
        | SqlState::IDLE_SESSION_TIMEOUT
        | SqlState::IDLE_IN_TRANSACTION_SESSION_TIMEOUT => GalleryError::Away { place, cause },
        _ => GalleryError::Rejected { place, cause },
    }
}

/// A failed TLS handshake counts too, as a stopping server causes those, unless it was the
/// certificate that failed. OpenSSL tells the two apart only in words.
fn connection_broke(error: &Error) -> bool {
    error.is_closed()
        || error.source().is_some_and(|source| {
            source.is::<io::Error>()
                || source.is::<native_tls::Error>() && !source.to_string().contains("certificate")
        })
}
