//! The tasks that follow the gallery for all requests.

use std::sync::Arc;
use std::time::Duration;

use store::{Access, Gallery, audit};
use tokio::time::sleep;

use crate::app::App;
use crate::changes::Change;
use crate::lock::lock;

const POLL: Duration = Duration::from_millis(100);
/// How long an erased person's code and name may stay in memory.
const CATCH_UP: Duration = Duration::from_secs(5);
/// After more entries than this at once, everyone looks for themselves.
const MOST_ENTRIES: i64 = 1024;

pub async fn watch(app: &Arc<App>) {
    let (mut seen, mut is_failing) = (None, false);
    loop {
        let read = app
            .office(None, move |gallery, _| since(gallery, seen))
            .await;
        if read.is_err() != std::mem::replace(&mut is_failing, read.is_err()) {
            tracing::warn!(is_failing, "the gallery's state has changed");
        }
        let (end, change) = read.map_or((None, None), |(end, change)| (Some(end), change));
        if end != seen || is_failing {
            app.changes.announce(change);
        }
        seen = end;
        sleep(if is_failing { 10 * POLL } else { POLL }).await;
    }
}

/// The trail's end, and what has changed after `seen`.
fn since(gallery: &mut Gallery, seen: Option<i64>) -> office::Result<(i64, Change)> {
    gallery.require(Access::Read, |t| {
        let end = t.last_entry();
        let entries = match seen.filter(|seen| end - seen <= MOST_ENTRIES) {
            Some(seen) if seen == end => Vec::new(),
            Some(seen) => audit::within(t, seen, end)?,
            None => return Ok((end, None)),
        };
        // A change of settings may have revoked a token.
        let is_for_all = entries
            .iter()
            .any(|entry| entry.is(audit::Action::Settings));
        let ids = entries.into_iter().filter_map(|entry| entry.id);
        Ok((end, (!is_for_all).then(|| Arc::new(ids.collect()))))
    })
}

pub async fn keep_indexes_current(app: &Arc<App>) {
    loop {
        sleep(CATCH_UP).await;
        // A request that needs them catches up itself, and reports any failure.
        let _ = app
            .office(None, |gallery, app| {
                lock(&app.directory).stay_current(gallery)
            })
            .await;
        let app = Arc::clone(app);
        let refresh = move || -> office::Result<()> {
            let mut faces = app.index.lock();
            faces.refresh()?;
            *lock(&app.thresholds) = faces.matcher.thresholds();
            Ok(())
        };
        let _ = tokio::task::spawn_blocking(refresh).await;
    }
}
