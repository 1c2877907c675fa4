//! Choosing among a URL's hosts, and refusing a pooler that would mix up our sessions.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::task::AbortHandle;
use tokio_postgres::{Client, Config, SimpleQueryMessage};

use super::runtime::{REPLY_TIMEOUT, wait};
use super::server::Server;
use crate::Result;
use crate::error::DatabaseError;

/// For each host.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// The hosts that this process has found to give each connection a session of its own.
static UNPOOLED: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub struct Session {
    pub client: Arc<Client>,
    pub place: String,
    socket: AbortHandle,
}

impl Drop for Session {
    fn drop(&mut self) {
        self.socket.abort();
    }
}

impl Session {
    /// With the first host that takes writes, or else the first that answers at all.
    pub fn open(server: &Server) -> Result<Self> {
        let (mut read_only, mut fault) = (None, None);
        for host in &server.hosts {
            let tried = Self::unpooled(server, host).and_then(|session| {
                let is_writable = server.hosts.len() == 1
                    || session.ask("SHOW transaction_read_only")?.as_deref() == Some("off");
                Ok((session, is_writable))
            });
            match tried {
                Ok((session, true)) => return Ok(session),
                Ok((session, false)) => read_only = read_only.or(Some(session)),
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        read_only.ok_or_else(|| fault.expect("a server has a host"))
    }

    /// Prepared statements, settings and locks belong to a session. Under transaction pooling, a
    /// second client is given the first's server process, or the first is given another.
    fn unpooled(server: &Server, host: &Config) -> Result<Self> {
        const PROCESS: &str = "SELECT pg_backend_pid()";
        let session = Self::with(server, host)?;
        let known = || UNPOOLED.lock().unwrap_or_else(PoisonError::into_inner);
        let name = format!("{server} {:?} {:?}", host.get_hosts(), host.get_ports());
        if known().contains(&name) {
            return Ok(session);
        }
        let first = session.ask(PROCESS)?;
        // A role that is allowed one connection has no second, and no pooler either.
        if let Ok(second) = Self::with(server, host)
            && (second.ask(&format!("BEGIN; {PROCESS}"))? == first
                || session.ask(PROCESS)? != first)
        {
            return Err(DatabaseError::Pooled(server.to_string()).into());
        }
        known().push(name);
        Ok(session)
    }

    fn with(server: &Server, host: &Config) -> Result<Self> {
        let (host, tls, place) = (host.clone(), server.connector()?, server.to_string());
        let (client, socket) = wait(&place, CONNECT_TIMEOUT, async move {
            let (client, connection) = host.connect(tls).await?;
            Ok((Arc::new(client), tokio::spawn(connection).abort_handle()))
        })?;
        Ok(Self {
            client,
            place,
            socket,
        })
    }

    /// The first value that a script gives, with nothing prepared.
    fn ask(&self, sql: &str) -> Result<Option<String>> {
        let (client, sql) = (self.client.clone(), sql.to_owned());
        let reply = wait(&self.place, REPLY_TIMEOUT, async move {
            client.simple_query(&sql).await
        })?;
        Ok(reply.iter().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => row.get(0).map(Into::into),
            _ => None,
        }))
    }
}
