//! The gallery as one SQLite file.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{ErrorCode, OpenFlags, ToSql, params_from_iter};

use super::connection::{Condition, Connection};
use super::row::{Row, Value};
use crate::error::{DamageError, DatabaseError, FileError, OpenError};
use crate::{Error, Result};

const LOCK_TIMEOUT: Duration = Duration::from_secs(20);
/// Other booths' reads end sooner, and all writes wait behind a checkpoint.
const CHECKPOINT_TIMEOUT: Duration = Duration::from_millis(500);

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
    PRAGMA cell_size_check = ON;";

pub struct Sqlite {
    connection: rusqlite::Connection,
    path: PathBuf,
    inode: Option<u64>,
    /// For a copy, when its original was last changed.
    copied: Option<SystemTime>,
}

impl Sqlite {
    pub fn open(path: &Path, create: bool) -> Result<Option<Self>> {
        let new = !path.try_exists().map_err(Error::file(path))?;
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        if new && !create {
            return Ok(None);
        } else if new {
            let folder = path.parent().unwrap_or(path);
            fs::create_dir_all(folder).map_err(Error::file(folder))?;
            flags |= OpenFlags::SQLITE_OPEN_CREATE;
        } else if !path.is_file() {
            return Err(not_a_gallery(path));
        }
        let connection = connect(path, flags).map_err(|error| explain(path, error))?;
        // Journals of single statements hold keys too.
        (connection.execute_batch("PRAGMA temp_store = MEMORY"))
            .map_err(|error| explain(path, error))?;
        if new {
            // Some removable drives have no permissions to set, and the content is sealed anyway.
            let _ = fs::set_permissions(path, Permissions::from_mode(0o600));
        }
        Ok(Some(Self {
            connection,
            path: path.into(),
            inode: inode(path),
            copied: None,
        }))
    }

    /// A private copy: in memory, or if it is large, in a temporary file that has no name.
    pub fn copy_of(path: &Path) -> Result<Self> {
        let copied = modified(path);
        let is_small = path
            .metadata()
            .is_ok_and(|file| file.len() <= CHECKED_BYTES);
        let copy = || {
            let original = connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            let mut copy = connect(
                if is_small { ":memory:" } else { "" }.as_ref(),
                OpenFlags::default(),
            )?;
            let step = Backup::new(&original, &mut copy)?.step(-1)?;
            Ok((step == StepResult::Done).then_some(copy))
        };
        let copy = copy().map_err(|error| explain(path, error))?;
        Ok(Self {
            connection: copy.ok_or_else(|| DatabaseError::Busy(path.display().to_string()))?,
            path: path.into(),
            inode: inode(path),
            copied,
        })
    }

    fn rows(&self, sql: &str, parameters: Vec<Value>) -> rusqlite::Result<Vec<Row>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let names: Arc<[String]> = statement.column_names().map(Into::into).collect();
        let rows = statement.query_map(params_from_iter(parameters), |row| {
            let values = (0..names.len()).map(|column| match row.get_ref_unwrap(column) {
                ValueRef::Integer(integer) => Value::Integer(integer),
                ValueRef::Blob(bytes) => Value::Bytes(bytes.into()),
                ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into()),
                _ => Value::Null,
            });
            Ok(Row {
                names: Arc::clone(&names),
                values: values.collect(),
            })
        })?;
        rows.collect()
    }

    /// The first value that a statement gives.
    fn answer(&mut self, sql: &str) -> Result<Option<Value>> {
        let rows = self.query(sql, vec![])?;
        Ok(rows.into_iter().flat_map(|row| row.values).next())
    }

    fn is_intact(&mut self, length: u64) -> bool {
        let mut answer = |sql| self.answer(sql).ok().flatten();
        let page = answer("PRAGMA page_size");
        matches!(page, Some(Value::Integer(page)) if length.is_multiple_of(page as u64))
            && (length > CHECKED_BYTES
                || answer("PRAGMA integrity_check(1)") == Some(Value::Text("ok".into())))
    }

    /// Gives whether the log is now empty.
    fn truncate_log(&mut self) -> Result<bool> {
        let timeout = |file: &Self, timeout| {
            (file.connection.busy_timeout(timeout)).map_err(|error| explain(&file.path, error))
        };
        timeout(self, CHECKPOINT_TIMEOUT)?;
        let blocked = self.answer("PRAGMA wal_checkpoint(TRUNCATE)");
        timeout(self, LOCK_TIMEOUT)?;
        Ok(blocked? == Some(Value::Integer(0)))
    }
}

fn connect(path: &Path, flags: OpenFlags) -> rusqlite::Result<rusqlite::Connection> {
    let connection = rusqlite::Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(LOCK_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(96);
    // A backup comes from elsewhere, and must not bring SQL of its own to run.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.execute_batch(SETTINGS)?;
    Ok(connection)
}

impl Connection for Sqlite {
    fn begin_reading(&mut self) -> Result<()> {
        self.script("BEGIN")
    }

    fn begin_writing(&mut self) -> Result<()> {
        self.script("BEGIN IMMEDIATE")
    }

    /// One computer has too few booths to need it.
    fn set_retry_lock(&mut self, _: bool) -> Result<()> {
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
        // The library panics on a column's name that is not UTF-8.
        let schema = self.answer("SELECT group_concat(sql) FROM sqlite_schema")?;
        if matches!(schema, Some(Value::Text(sql)) if sql.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(not_a_gallery(&self.path));
        }
        let file = fs::metadata(&self.path).map_err(Error::file(&self.path))?;
        match (found, file.len()) {
            (false, 0) => Ok(Condition::Empty),
            (false, _) => Err(not_a_gallery(&self.path)),
            (true, length) if self.is_intact(length) => Ok(Condition::Sound),
            (true, _) => Ok(Condition::Unsound),
        }
    }

    fn change_schema(&mut self, sqlite: &str, _: &str) -> Result<()> {
        self.script(sqlite)
    }

    fn clock(&mut self) -> Result<Timestamp> {
        Ok(Timestamp::now())
    }

    /// The overwriting is the wipe, unless another program has given the file a write-ahead log.
    /// The old key then stays in the file or the log until a checkpoint.
    fn mark_for_wipe(&mut self, _: i64, _: i64) -> Result<()> {
        match self.answer("PRAGMA journal_mode")? == Some(Value::Text("wal".into())) {
            true => self.script("INSERT INTO wipes VALUES ('log')"),
            false => Ok(()),
        }
    }

    fn wipe(&mut self) -> Result<()> {
        let marked = self.answer("SELECT max(rowid) FROM wipes")?;
        if !self.truncate_log()? {
            let cause = "another program is reading the file's write-ahead log";
            return Err(DatabaseError::Unwiped(cause.into()).into());
        }
        self.execute(
            "DELETE FROM wipes WHERE rowid <= $1",
            Vec::from_iter(marked),
        )
    }

    fn is_closed(&self) -> bool {
        inode(&self.path) != self.inode
            || self
                .copied
                .is_some_and(|at| modified(&self.path) != Some(at))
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

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

fn not_a_gallery(path: &Path) -> Error {
    OpenError::NotAGallery(path.display().to_string()).into()
}

fn explain(path: &Path, error: rusqlite::Error) -> Error {
    use ErrorCode::*;
    let (place, code, cause) = (
        path.display().to_string(),
        error.sqlite_error_code(),
        error.into(),
    );
    match code {
        Some(DatabaseBusy) => DatabaseError::Busy(place).into(),
        Some(DiskFull) => DatabaseError::DiskFull(place).into(),
        Some(NotADatabase) => not_a_gallery(path),
        Some(CannotOpen | ReadOnly | PermissionDenied | SystemIoFailure | OutOfMemory) => {
            let path = path.into();
            FileError::Unusable { path, cause }.into()
        }
        Some(DatabaseCorrupt) => DamageError::Damaged { place, cause }.into(),
        _ => DatabaseError::Sql { place, cause }.into(),
    }
}
