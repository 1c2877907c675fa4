//! Keeping the index in step with every booth's changes, and reporting the gallery's health.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::events::{Event, Events, GalleryStatus, GallerySummary};
use super::live_recognizer::STALLED_AFTER;
use crate::runtime::off_runtime;
use office::SharedIndex;

/// With [`STALLED_AFTER`], this bounds how long a stall goes unreported, to under a second.
const PERIOD: Duration = Duration::from_millis(300);

/// Runs for as long as anyone listens.
pub async fn monitor(index: SharedIndex, events: Events) {
    let (mut status, started) = (GalleryStatus::Opening, Instant::now());
    while !events.0.is_closed() {
        let refreshing = index.clone();
        let mut refresh = std::pin::pin!(off_runtime(move || summarize(&refreshing)));
        let mut is_done = false;
        while !is_done {
            let answer = timeout(STALLED_AFTER, &mut refresh).await;
            is_done = answer.is_ok();
            let next = match (answer, index.rebuilding.get(), &status) {
                (Ok(Ok(summary)), ..) => GalleryStatus::Ready(summary),
                (Ok(Err(error)), ..) => GalleryStatus::Failed(Arc::new(error)),
                (Err(_), Some((done, total)), _) => GalleryStatus::Rebuilding { done, total },
                (Err(_), None, GalleryStatus::Ready(_)) => GalleryStatus::Stalled,
                // A large gallery takes seconds to open, and an error says more than a stall.
                (Err(_), None, _) => continue,
            };
            if !is_same(&status, &next) {
                log(&status, &next, started);
                events.send(Event::Gallery(next.clone()));
                status = next;
            }
        }
        sleep(PERIOD).await;
    }
}

fn summarize(index: &SharedIndex) -> Result<GallerySummary, office::Error> {
    let mut faces = index.lock();
    faces.refresh()?;
    Ok(GallerySummary {
        cursor: faces.cursor(),
        enrolled: faces.enrolled(),
        damaged: faces.damaged(),
    })
}

fn is_same(last: &GalleryStatus, next: &GalleryStatus) -> bool {
    match (last, next) {
        (GalleryStatus::Ready(last), GalleryStatus::Ready(next)) => last == next,
        (GalleryStatus::Failed(last), GalleryStatus::Failed(next)) => {
            last.to_string() == next.to_string()
        }
        _ => false,
    }
}

fn log(last: &GalleryStatus, next: &GalleryStatus, started: Instant) {
    match (last, next) {
        (GalleryStatus::Ready(_), GalleryStatus::Ready(_)) | (_, GalleryStatus::Opening) => {}
        (
            _,
            GalleryStatus::Ready(GallerySummary {
                enrolled, damaged, ..
            }),
        ) => {
            let (damaged, uptime) = (damaged.len(), started.elapsed());
            tracing::info!(enrolled, damaged, ?uptime, "gallery ready");
        }
        (_, GalleryStatus::Rebuilding { done, total }) => {
            tracing::debug!(done, total, "rebuilding")
        }
        (_, GalleryStatus::Stalled) => tracing::warn!("gallery stalled"),
        (_, GalleryStatus::Failed(error)) => tracing::warn!(fault = kind(error), "gallery fault"),
    }
}

/// An error as the log may have it. A message can hold an id, so only one about the connection is
/// given whole.
pub fn kind(error: &office::Error) -> String {
    match error.is_transient() {
        true => error.to_string(),
        false => error.kind().into(),
    }
}
