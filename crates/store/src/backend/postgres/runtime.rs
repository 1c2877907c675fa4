//! The client's own thread. With it every call has a deadline, even against a frozen server, and a
//! connection may be used or dropped inside any other runtime.

use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use tokio::runtime::{self, Runtime};

use super::error::explain;
use crate::Result;
use crate::error::DatabaseError;

pub const REPLY_TIMEOUT: Duration = Duration::from_secs(15);
/// For a migration or a rewrite, whose time grows with the gallery.
pub const LONG_TIMEOUT: Duration = Duration::from_secs(3600);

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = runtime::Builder::new_multi_thread();
    let runtime = builder.worker_threads(1).enable_all().build();
    runtime.expect("the system can start one more thread")
});

pub fn wait<T: Send + 'static>(
    place: &str,
    timeout: Duration,
    request: impl Future<Output = Result<T, tokio_postgres::Error>> + Send + 'static,
) -> Result<T> {
    let (sender, reply) = mpsc::channel();
    let task = RUNTIME.spawn(async move {
        let _ = sender.send(request.await);
    });
    let Ok(reply) = reply.recv_timeout(timeout) else {
        task.abort();
        let (place, cause) = (
            place.into(),
            format!("no answer in {} s", timeout.as_secs()).into(),
        );
        return Err(DatabaseError::Unreachable { place, cause }.into());
    };
    reply.map_err(|error| explain(place.into(), error).into())
}
