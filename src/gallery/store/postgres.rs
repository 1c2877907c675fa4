//! The gallery in a PostgreSQL database.
//!
//! The client runs on a thread of its own, so every call has a deadline even against a frozen
//! server, and a connection may be used or dropped inside any other runtime.

use std::collections::HashMap;
use std::future::poll_fn;
use std::sync::{Arc, LazyLock, mpsc};
use std::task::Poll;
use std::time::Duration;

use jiff::Timestamp;
use tokio::runtime::{self, Runtime};
use tokio::task::AbortHandle;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Error, Statement};

use super::connection::{Condition, Row, Store, Value, values};
use super::postgres_error::explain;
use super::server::Server;
use crate::gallery::{GalleryError, Result};

const CONNECT_PATIENCE: Duration = Duration::from_secs(5);
const REPLY_PATIENCE: Duration = Duration::from_secs(15);
/// For a migration or a rewrite, whose time grows with the gallery.
const LONG_PATIENCE: Duration = Duration::from_secs(3600);
/// Statements sent in one round trip, at most.
const PIPELINE: usize = 64;
/// Other booths' transactions can keep an old key alive for a few milliseconds.
const WIPE_TRIES: u32 = 6;
const WIPE_PAUSE: Duration = Duration::from_millis(40);

/// The server gives up a lock wait before the client gives up on the server, and takes the write
/// lock from a booth that was cut off while holding it. Every query is written for an index, so the
/// planner's other choices could only be mistakes made from stale statistics.
const SETTINGS: &str = "
    SET lock_timeout = '12s';
    SET idle_in_transaction_session_timeout = '10s';
    SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off'";

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = runtime::Builder::new_multi_thread();
    let runtime = builder.worker_threads(1).enable_all().build();
    runtime.expect("the system can start one more thread")
});

pub struct Postgres {
    client: Arc<Client>,
    socket: AbortHandle,
    prepared: HashMap<String, Statement>,
    /// Held back to go with the next query, which shortens the time under the write lock.
    unsent: Vec<(Statement, Vec<Value>)>,
    has_turn: bool,
    place: String,
}

impl Postgres {
    pub fn connect(server: &Server) -> Result<Self> {
        let (config, tls) = (server.config.clone(), server.connector()?);
        let place = server.to_string();
        let (client, socket) = wait(&place, CONNECT_PATIENCE, async move {
            let (client, connection) = config.connect(tls).await?;
            Ok((Arc::new(client), tokio::spawn(connection).abort_handle()))
        })?;
        let mut store = Self {
            client,
            socket,
            prepared: HashMap::new(),
            unsent: Vec::new(),
            has_turn: false,
            place,
        };
        store.script(SETTINGS)?;
        Ok(store)
    }

    fn hold_back(&mut self, sql: &str, parameters: Vec<Value>) -> Result<()> {
        if !self.prepared.contains_key(sql) {
            let (client, text) = (self.client.clone(), sql.to_owned());
            let prepare = async move { client.prepare(&text).await };
            let statement = wait(&self.place, REPLY_PATIENCE, prepare)?;
            self.prepared.insert(sql.into(), statement);
        }
        self.unsent.push((self.prepared[sql].clone(), parameters));
        Ok(())
    }

    /// Sends all that is held back, and gives the last statement's rows.
    fn send(&mut self) -> Result<Vec<Row>> {
        if self.unsent.is_empty() {
            return Ok(Vec::new());
        }
        let (client, statements) = (self.client.clone(), std::mem::take(&mut self.unsent));
        let rows = wait(&self.place, REPLY_PATIENCE, async move {
            let client = &client;
            let run = async |(statement, parameters): (Statement, Vec<Value>)| {
                let parameters: Vec<_> = parameters.iter().map(parameter).collect();
                client.query(&statement, &parameters).await
            };
            // A request goes out when it is first polled, so all are sent before any is awaited.
            let mut requests = Vec::new();
            for statement in statements {
                let mut request = Box::pin(run(statement));
                let first = poll_fn(|context| Poll::Ready(request.as_mut().poll(context))).await;
                requests.push((first, request));
            }
            let mut rows = Vec::new();
            for (first, request) in requests {
                rows = match first {
                    Poll::Ready(reply) => reply?,
                    Poll::Pending => request.await?,
                };
            }
            Ok(rows)
        })?;
        Ok(rows.iter().map(row).collect())
    }

    fn script_within(&mut self, patience: Duration, sql: &str) -> Result<()> {
        self.send()?;
        let (client, sql) = (self.client.clone(), sql.to_owned());
        let script = async move { client.batch_execute(&sql).await };
        wait(&self.place, patience, script)
    }

    /// Rewrites one partition, and says whether that left out every key marked in it.
    fn rewrite(&mut self, part: &str) -> Result<bool> {
        let file = "SELECT pg_relation_filenode($1::text::regclass)::bigint";
        let before = self.query(file, values![part])?.remove(0).integer();
        // Booths queue up behind a rewrite that waits for its lock.
        self.script("SET lock_timeout = '200ms'")?;
        let rewritten = self.script_within(LONG_PATIENCE, &format!("VACUUM FULL {part}"));
        self.script("SET lock_timeout = '12s'")?;
        match rewritten {
            Err(GalleryError::Busy { .. }) => return Ok(false),
            rewritten => rewritten?,
        }
        // To a role that does not own the table, the server only gives a warning.
        if self.query(file, values![part])?.remove(0).integer() == before {
            let cause = "only the role that owns the tables can wipe it".into();
            return Err(GalleryError::Unwiped { cause });
        }
        // A rewrite keeps whatever an open transaction may still see. It drops all that was
        // overwritten before `relfrozenxid`, and a mark's `xmin` is the transaction that overwrote.
        let clear = "DELETE FROM wipes WHERE part = $1 AND age(xmin) >
                     (SELECT age(relfrozenxid) FROM pg_class WHERE oid = $1::text::regclass)";
        self.execute(clear, values![part])?;
        let left = self.query("SELECT part FROM wipes WHERE part = $1", values![part])?;
        Ok(left.is_empty())
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.socket.abort();
    }
}

impl Store for Postgres {
    fn begin_reading(&mut self) -> Result<()> {
        self.script("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
    }

    /// Each statement after the lock sees all that its last holder committed. The lock's number is
    /// "9lights" in ASCII.
    fn begin_writing(&mut self) -> Result<()> {
        self.script(
            "BEGIN ISOLATION LEVEL READ COMMITTED;
             SELECT pg_advisory_xact_lock(x'396c6967687473'::bigint)",
        )
    }

    fn set_turn(&mut self, wanted: bool) -> Result<()> {
        match (self.has_turn, wanted) {
            (false, true) => self.script("SELECT pg_advisory_lock(x'397475726e'::bigint)")?,
            (true, false) => self.script("SELECT pg_advisory_unlock_all()")?,
            _ => {}
        }
        self.has_turn = wanted;
        Ok(())
    }

    fn query(&mut self, sql: &str, parameters: Vec<Value>) -> Result<Vec<Row>> {
        self.hold_back(sql, parameters)?;
        self.send()
    }

    fn execute(&mut self, sql: &str, parameters: Vec<Value>) -> Result<()> {
        self.hold_back(sql, parameters)?;
        if self.unsent.len() >= PIPELINE {
            self.send()?;
        }
        Ok(())
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.script_within(REPLY_PATIENCE, sql)
    }

    fn condition(&mut self) -> Result<Condition> {
        let sql = "SELECT 1 FROM pg_class WHERE relname = 'ninelight' AND pg_table_is_visible(oid)";
        Ok(match self.query(sql, vec![])?.is_empty() {
            true => Condition::Empty,
            false => Condition::Sound,
        })
    }

    fn add_tables(&mut self, script: &str) -> Result<()> {
        let (keys, grants) = (
            include_str!("postgres.sql"),
            include_str!("postgres_grants.sql"),
        );
        self.script_within(LONG_PATIENCE, &[keys, script, grants].join("\n"))
    }

    fn clock(&mut self) -> Result<Timestamp> {
        let sql = "SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint";
        let microseconds = self.query(sql, vec![])?.remove(0).integer();
        Ok(Timestamp::from_microsecond(microseconds).unwrap_or_default())
    }

    fn mark_for_wipe(&mut self, first: i64, last: i64) -> Result<()> {
        let sql = "INSERT INTO wipes
                   SELECT DISTINCT tableoid::regclass::text FROM keys WHERE slot BETWEEN $1 AND $2";
        self.execute(sql, values![first, last])
    }

    fn is_wipe_pending(&mut self) -> Result<bool> {
        Ok(!self
            .query("SELECT 1 FROM wipes LIMIT 1", vec![])?
            .is_empty())
    }

    fn wipe(&mut self) -> Result<()> {
        // The cast quotes the name, whatever the table holds.
        let marked = "SELECT DISTINCT part::regclass::text FROM wipes";
        'parts: for mut part in self.query(marked, vec![])? {
            let part = part.text();
            for tries in 1..=WIPE_TRIES {
                if self.rewrite(&part)? {
                    continue 'parts;
                }
                std::thread::sleep(WIPE_PAUSE * tries);
            }
            let cause = "another program, such as pg_dump, has a transaction open".into();
            return Err(GalleryError::Unwiped { cause });
        }
        Ok(())
    }

    fn is_closed(&self) -> bool {
        self.client.is_closed()
    }
}

fn parameter(value: &Value) -> &(dyn ToSql + Sync) {
    match value {
        Value::Null => &None::<i64>,
        Value::Integer(integer) => integer,
        Value::Text(text) => text,
        Value::Bytes(bytes) => bytes,
    }
}

fn row(row: &tokio_postgres::Row) -> Row {
    let values = (0..row.len()).map(|column| match *row.columns()[column].type_() {
        Type::INT8 => row.try_get(column).map(Value::Integer),
        Type::BYTEA => row.try_get(column).map(Value::Bytes),
        _ => row.try_get(column).map(Value::Text),
    });
    Row::new(values.map(|value| value.unwrap_or(Value::Null)).collect())
}

fn wait<T: Send + 'static>(
    place: &str,
    patience: Duration,
    request: impl Future<Output = Result<T, Error>> + Send + 'static,
) -> Result<T> {
    let (sender, reply) = mpsc::channel();
    let task = RUNTIME.spawn(async move {
        let _ = sender.send(request.await);
    });
    let Ok(reply) = reply.recv_timeout(patience) else {
        task.abort();
        return Err(GalleryError::Away {
            place: place.into(),
            cause: format!("no answer in {} s", patience.as_secs()),
        });
    };
    reply.map_err(|error| explain(place.into(), &error))
}
