//! Helpers for the async runtime: blocking work, and signals.

mod signals;

pub use signals::Signals;

/// Starts heavy or blocking work at once on another thread. The runtime must stay free, because
/// the lights go out if it is late to renew them.
pub fn off_runtime<T, W>(work: W) -> impl Future<Output = T>
where
    T: Send + 'static,
    W: FnOnce() -> T + Send + 'static,
{
    let task = tokio::task::spawn_blocking(work);
    async {
        match task.await.map_err(|error| error.try_into_panic()) {
            Ok(done) => done,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            // The runtime is shutting down, and is about to drop this future.
            Err(Err(_)) => std::future::pending().await,
        }
    }
}
