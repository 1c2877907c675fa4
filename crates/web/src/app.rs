//! What all requests share, and how they reach the gallery without holding up the runtime.

use std::sync::{Arc, Mutex};

use axum::http::StatusCode;
use image::DynamicImage;
use office::SharedIndex;
use office::directory::Directory;
use store::{Gallery, Login};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use vision::matching::{Matcher, Probe, Thresholds, Unusable};

use crate::changes::Changes;
use crate::limits;
use crate::lock::lock;
use crate::metrics::Metrics;
use crate::pages::{Sessions, Throttle};
use crate::problem::{Problem, Result};

/// Finds the face in a photo as `verify` does.
pub type MakeProbe = fn(DynamicImage, &Matcher) -> Result<Probe, Unusable>;

pub type AppState = axum::extract::State<Arc<App>>;

pub struct App {
    pub index: SharedIndex,
    /// Copies of the index's, for work that should not wait for its lock.
    pub matcher: Matcher,
    pub thresholds: Mutex<Thresholds>,
    pub make_probe: MakeProbe,
    pub directory: Mutex<Directory>,
    pub changes: Changes,
    pub sessions: Sessions,
    pub throttle: Throttle,
    pub metrics: Metrics,
    pub is_https: bool,
    idle: Mutex<Vec<Gallery>>,
    connections: Arc<Semaphore>,
    heavy_requests: Arc<Semaphore>,
    heavy_cores: Arc<Semaphore>,
}

/// A place in the line for work that takes a core.
pub struct Heavy {
    _place: OwnedSemaphorePermit,
    cores: Arc<Semaphore>,
}

impl App {
    pub fn new(index: SharedIndex, make_probe: MakeProbe, is_https: bool) -> Self {
        let matcher = index.lock().matcher.clone();
        Self {
            index,
            thresholds: Mutex::new(matcher.thresholds()),
            matcher,
            make_probe,
            directory: Mutex::default(),
            changes: Changes::default(),
            sessions: Sessions::default(),
            throttle: Throttle::default(),
            metrics: Metrics::default(),
            is_https,
            idle: Mutex::default(),
            connections: Arc::new(Semaphore::new(limits::GALLERY_CONNECTIONS)),
            heavy_requests: Arc::new(Semaphore::new(limits::HEAVY_REQUESTS)),
            heavy_cores: Arc::new(Semaphore::new(limits::HEAVY_CORES)),
        }
    }

    /// Calls the office for `login`, or with `None` for the server itself.
    pub async fn office<T: Send + 'static>(
        self: &Arc<Self>,
        login: Option<&Login>,
        work: impl FnOnce(&mut Gallery, &Self) -> office::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (app, login) = (Arc::clone(self), login.cloned());
        let call = async {
            let connection = Arc::clone(&self.connections).acquire_owned().await;
            let call = move || {
                let _connection = connection;
                let idle = lock(&app.idle).pop();
                let mut gallery = idle.unwrap_or_else(|| app.index.gallery());
                gallery.sign_in(login);
                let done = work(&mut gallery, &app);
                lock(&app.idle).push(gallery);
                done
            };
            spawn_blocking(call).await
        };
        let done = timeout(limits::GALLERY_TIME, call).await;
        Ok(done.map_err(|_| Problem::no_gallery())???)
    }

    pub async fn logins(self: &Arc<Self>) -> Result<Vec<Login>> {
        self.office(None, |gallery, _| office::logins::list(gallery))
            .await
    }

    pub fn heavy(&self) -> Result<Heavy> {
        let place = Arc::clone(&self.heavy_requests).try_acquire_owned();
        let busy = |_| {
            Problem::new(
                StatusCode::TOO_MANY_REQUESTS,
                "The server is busy. Try again in a moment.",
            )
        };
        Ok(Heavy {
            _place: place.map_err(busy)?,
            cores: Arc::clone(&self.heavy_cores),
        })
    }
}

impl Heavy {
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let core = Arc::clone(&self.cores).acquire_owned().await;
        // Both are held until the work ends, even if its client has left.
        let work = move || {
            let _held = (self, core);
            work()
        };
        Ok(spawn_blocking(work).await?)
    }
}
