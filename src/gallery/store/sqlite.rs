//! The gallery as one SQLite file.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::config::DbConfig;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, ToSql, params_from_iter};

use super::connection::{Condition, Row, Store, Value};
use crate::gallery::{GalleryError, Result};

const LOCK_PATIENCE: Duration = Duration::from_secs(20);

/// A file up to this size has all its pages checked on opening, which takes tens of milliseconds.
/// In a larger one, damage is found where it is read.
const CHECKED_BYTES: u64 = 64 << 20;

/// The default rollback journal is kept on purpose: it is deleted at each commit, whereas a
/// write-ahead log would hold an erased person for as long as any booth is reading.
/// `EXTRA` also syncs that deletion, which is the moment of commit.
const SETTINGS: &str = "
    PRAGMA page_size = 8192;
    PRAGMA synchronous = EXTRA;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA cell_size_check = ON;";

/// Rows are only appended, or overwritten at the same length. SQLite then never moves one, so
/// overwriting a key leaves no stale copy in another page.
const KEYS: &str = "
    CREATE TABLE keys (slot BIGINT NOT NULL PRIMARY KEY, id TEXT NOT NULL, wrapped BYTEA NOT NULL)";

pub struct Sqlite {
    connection: Connection,
    path: PathBuf,
    inode: Option<u64>,
}

impl Sqlite {
    pub fn open(path: &Path, create: bool) -> Result<Option<Self>> {
        let new = !path.try_exists().map_err(GalleryError::file(path))?;
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        if new && !create {
            return Ok(None);
        } else if new {
            let folder = path.parent().unwrap_or(path);
            fs::create_dir_all(folder).map_err(GalleryError::file(folder))?;
            flags |= OpenFlags::SQLITE_OPEN_CREATE;
        } else if !path.is_file() {
            return Err(not_a_gallery(path));
        }
        let connection = connect(path, flags).map_err(|error| explain(path, error))?;
        if new {
            // Some removable drives have no permissions to set, and the content is sealed anyway.
            let _ = fs::set_permissions(path, Permissions::from_mode(0o600));
        }
        Ok(Some(Self {
            connection,
            path: path.into(),
            inode: inode(path),
        }))
    }

    fn rows(&self, sql: &str, parameters: Vec<Value>) -> rusqlite::Result<Vec<Row>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let columns = statement.column_count();
        let rows = statement.query_map(params_from_iter(parameters), |row| {
            let values = (0..columns).map(|column| match row.get_ref_unwrap(column) {
                ValueRef::Integer(integer) => Value::Integer(integer),
                ValueRef::Blob(bytes) => Value::Bytes(bytes.into()),
                ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into()),
                _ => Value::Null,
            });
            Ok(Row::new(values.collect()))
        })?;
        rows.collect()
    }

    fn is_intact(&mut self, length: u64) -> bool {
        let answer = |sql| self.rows(sql, vec![]).ok()?.pop();
        answer("PRAGMA page_size")
            .is_some_and(|mut row| length.is_multiple_of(row.integer() as u64))
            && (length > CHECKED_BYTES
                || answer("PRAGMA integrity_check(1)").is_some_and(|mut row| row.text() == "ok"))
    }
}

fn connect(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(96);
    // A backup comes from elsewhere, and must not bring SQL of its own to run.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.execute_batch(SETTINGS)?;
    Ok(connection)
}

impl Store for Sqlite {
    fn begin_reading(&mut self) -> Result<()> {
        self.script("BEGIN")
    }

    fn begin_writing(&mut self) -> Result<()> {
        self.script("BEGIN IMMEDIATE")
    }

    /// One computer has too few booths to need turns.
    fn set_turn(&mut self, _: bool) -> Result<()> {
        Ok(())
    }

    fn query(&mut self, sql: &str, parameters: Vec<Value>) -> Result<Vec<Row>> {
        self.rows(sql, parameters)
            .map_err(|error| explain(&self.path, error))
    }

    fn execute(&mut self, sql: &str, parameters: Vec<Value>) -> Result<()> {
        self.query(sql, parameters).map(drop)
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.connection
            .execute_batch(sql)
            .map_err(|error| explain(&self.path, error))
    }

    fn condition(&mut self) -> Result<Condition> {
        // Reading first takes the lock, so the length is that of a settled file.
        let sql = "SELECT 1 FROM sqlite_schema WHERE name = 'ninelight'";
        let found = !self.query(sql, vec![])?.is_empty();
        let file = fs::metadata(&self.path).map_err(GalleryError::file(&self.path))?;
        match (found, file.len()) {
            (false, 0) => Ok(Condition::Empty),
            (false, _) => Err(not_a_gallery(&self.path)),
            (true, length) if self.is_intact(length) => Ok(Condition::Sound),
            (true, _) => Ok(Condition::Unsound),
        }
    }

    fn add_tables(&mut self, script: &str) -> Result<()> {
        self.script(KEYS)?;
        self.script(script)
    }

    fn clock(&mut self) -> Result<Timestamp> {
        Ok(Timestamp::now())
    }

    /// The overwriting was the wipe: see [`KEYS`].
    fn mark_for_wipe(&mut self, _: i64, _: i64) -> Result<()> {
        Ok(())
    }

    fn is_wipe_pending(&mut self) -> Result<bool> {
        Ok(false)
    }

    fn wipe(&mut self) -> Result<()> {
        Ok(())
    }

    fn is_closed(&self) -> bool {
        inode(&self.path) != self.inode
    }
}

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        match self {
            Self::Null => rusqlite::types::Null.to_sql(),
            Self::Integer(integer) => integer.to_sql(),
            Self::Text(text) => text.to_sql(),
            Self::Bytes(bytes) => bytes.to_sql(),
        }
    }
}

fn inode(path: &Path) -> Option<u64> {
    path.metadata().map(|file| file.ino()).ok()
}

fn not_a_gallery(path: &Path) -> GalleryError {
    let place = path.display().to_string();
    GalleryError::NotAGallery { place }
}

fn explain(path: &Path, error: rusqlite::Error) -> GalleryError {
    use ErrorCode::*;
    let (place, cause) = (path.display().to_string(), error.to_string());
    match error.sqlite_error_code() {
        Some(DatabaseBusy) => GalleryError::Busy { place },
        Some(DiskFull) => GalleryError::DiskFull { place },
        Some(NotADatabase) => not_a_gallery(path),
        Some(CannotOpen | ReadOnly | PermissionDenied | SystemIoFailure | OutOfMemory) => {
            let path = path.into();
            GalleryError::File { path, cause }
        }
        _ => GalleryError::Damaged { place, cause },
    }
}
