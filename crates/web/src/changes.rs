//! Waking a waiting request when its ticket may have changed, so that it costs nothing until then.

use std::collections::HashSet;
use std::sync::Arc;

use store::PersonId;
use tokio::sync::broadcast;

/// Whose tickets may have changed. `None` is anyone's.
pub type Change = Option<Arc<HashSet<PersonId>>>;

pub struct Changes(broadcast::Sender<Change>);

pub struct Subscription(broadcast::Receiver<Change>);

impl Default for Changes {
    fn default() -> Self {
        Self(broadcast::Sender::new(16))
    }
}

impl Changes {
    /// Subscribe first and read afterward, so that nothing falls between.
    pub fn subscribe(&self) -> Subscription {
        Subscription(self.0.subscribe())
    }

    pub fn announce(&self, change: Change) {
        // It fails only if no one is waiting.
        let _ = self.0.send(change);
    }

    pub fn subscribers(&self) -> usize {
        self.0.receiver_count()
    }
}

impl Subscription {
    /// Ends when the ticket is worth reading again.
    pub async fn touches(&mut self, id: &PersonId) {
        while matches!(self.0.recv().await, Ok(Some(ids)) if !ids.contains(id)) {}
    }
}
