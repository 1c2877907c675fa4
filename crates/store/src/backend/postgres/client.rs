//! A connection to the server, which sends statements in batches.

use std::collections::HashMap;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use jiff::Timestamp;
use tokio_postgres::Statement;
use tokio_postgres::types::{ToSql, Type};

use super::connect::Session;
use super::runtime::{LONG_TIMEOUT, REPLY_TIMEOUT, wait};
use super::server::Server;
use super::wipe;
use crate::Result;
use crate::backend::{Column, Condition, Connection, Row, Value, values};
use crate::error::DatabaseError;

/// Statements sent in one round trip, at most.
const PIPELINE: usize = 64;

/// The server gives up a lock wait before the client gives up on the server, and takes the write
/// lock from a booth that was cut off while holding it. Every query is written for an index, so the
/// planner's other choices could only be mistakes made from stale statistics.
const SETTINGS: &str = "
    SET lock_timeout = '12s';
    SET idle_in_transaction_session_timeout = '10s';
    SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off'";

pub struct Postgres {
    session: Session,
    prepared: HashMap<String, Statement>,
    /// Held back to go with the next query, which shortens the time under the write lock.
    unsent: Vec<(Statement, Vec<Value>)>,
    has_retry_lock: bool,
}

impl Postgres {
    pub fn connect(server: &Server) -> Result<Self> {
        let mut store = Self {
            session: Session::open(server)?,
            prepared: HashMap::new(),
            unsent: Vec::new(),
            has_retry_lock: false,
        };
        store.script(SETTINGS)?;
        Ok(store)
    }

    fn hold_back(&mut self, sql: &str, parameters: Vec<Value>) -> Result<()> {
        if !self.prepared.contains_key(sql) {
            let (client, text) = (self.session.client.clone(), sql.to_owned());
            let prepare = async move { client.prepare(&text).await };
            let statement = wait(&self.session.place, REPLY_TIMEOUT, prepare)?;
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
        let (client, statements) = (
            self.session.client.clone(),
            std::mem::take(&mut self.unsent),
        );
        let rows = wait(&self.session.place, REPLY_TIMEOUT, async move {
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
        let columns = rows.first().map_or(&[][..], |row| row.columns());
        let names: Arc<[String]> = columns.iter().map(|column| column.name().into()).collect();
        let read = |row| Row {
            names: Arc::clone(&names),
            values: values_in(row),
        };
        Ok(rows.iter().map(read).collect())
    }

    fn script_within(&mut self, timeout: Duration, sql: &str) -> Result<()> {
        self.send()?;
        let (client, sql) = (self.session.client.clone(), sql.to_owned());
        let script = async move { client.batch_execute(&sql).await };
        wait(&self.session.place, timeout, script)
    }

    /// One column of every row.
    fn column<T: Column>(&mut self, sql: &str) -> Result<Vec<T>> {
        let rows = self.query(sql, vec![])?.into_iter();
        let read: Result<_, _> = rows.map(|mut row| row.take("answer")).collect();
        let place = self.session.place.clone();
        Ok(read.map_err(|bad| DatabaseError::Sql {
            place,
            cause: bad.into(),
        })?)
    }
}

impl Connection for Postgres {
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

    fn set_retry_lock(&mut self, wanted: bool) -> Result<()> {
        match (self.has_retry_lock, wanted) {
            (false, true) => self.script("SELECT pg_advisory_lock(x'397475726e'::bigint)")?,
            (true, false) => self.script("SELECT pg_advisory_unlock_all()")?,
            _ => {}
        }
        self.has_retry_lock = wanted;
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
        self.script_within(REPLY_TIMEOUT, sql)
    }

    fn condition(&mut self) -> Result<Condition> {
        let sql = "SELECT 1 FROM pg_class WHERE relname = 'ninelight' AND pg_table_is_visible(oid)";
        Ok(match self.query(sql, vec![])?.is_empty() {
            true => Condition::Empty,
            false => Condition::Sound,
        })
    }

    fn change_schema(&mut self, _: &str, postgres: &str) -> Result<()> {
        self.script_within(LONG_TIMEOUT, postgres)
    }

    fn forget_statements(&mut self) {
        self.prepared.clear();
    }

    fn clock(&mut self) -> Result<Timestamp> {
        let sql = r#"SELECT to_char(clock_timestamp() AT TIME ZONE 'UTC',
                                    'YYYY-MM-DD"T"HH24:MI:SS.US"Z"') AS answer"#;
        Ok(self.column(sql)?.remove(0))
    }

    fn mark_for_wipe(&mut self, first: i64, last: i64) -> Result<()> {
        let sql = "INSERT INTO wipes
                   SELECT DISTINCT tableoid::regclass::text FROM keys WHERE slot BETWEEN $1 AND $2";
        self.execute(sql, values![first, last])
    }

    fn wipe(&mut self) -> Result<()> {
        // The cast quotes the name, whatever the table holds.
        let marked = "SELECT DISTINCT part::regclass::text AS answer FROM wipes";
        let parts: Vec<String> = self.column(marked)?;
        parts
            .iter()
            .try_for_each(|part| wipe::partition(&self.session, part))
    }

    fn is_closed(&self) -> bool {
        self.session.client.is_closed()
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

fn values_in(row: &tokio_postgres::Row) -> Vec<Value> {
    let values = (0..row.len()).map(|column| match *row.columns()[column].type_() {
        Type::INT8 => row.try_get(column).map(Value::Integer),
        Type::BYTEA => row.try_get(column).map(Value::Bytes),
        _ => row.try_get(column).map(Value::Text),
    });
    values.map(|value| value.unwrap_or(Value::Null)).collect()
}
