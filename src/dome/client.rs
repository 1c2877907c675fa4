//! The handle through which the flows switch lights.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::Instant;

use super::lease_task::{LeaseTask, Reply, Request};
use super::session::Session;
use super::{DomeError, Lights, Limits, Link};
use crate::rig::Channel;

/// A connected light board. A task of its own renews the lease and watches for faults.
///
/// A fault leaves the dome dark, and fails every call until [`Dome::resume`] succeeds, so none
/// can pass unseen. After [`DomeError::Unplugged`], connect again.
pub struct Dome {
    requests: mpsc::UnboundedSender<Request>,
    fault: watch::Receiver<Option<DomeError>>,
    limits: Limits,
}

/// Holds lights on. Dropping it switches them off, unless others have since taken their place.
#[derive(Debug)]
#[must_use = "the lights go off when this is dropped"]
pub struct Lit {
    /// The lights had changed by this time, and a few milliseconds before it at best.
    pub since: Instant,
    pub(super) _held: oneshot::Sender<()>,
}

impl Dome {
    /// Waits for the board to start and greet. Switch-ons will be at least `gap` apart, and never
    /// closer than the board allows. A stop button that is down is a fault, not a failure to connect.
    pub async fn connect(link: Box<dyn Link>, gap: Duration) -> Result<Self, DomeError> {
        let mut session = Session::new(link);
        let limits = session.greet().await?;
        tracing::info!(?limits, "the board greeted");
        let (mut lease_task, fault) = LeaseTask::new(session, gap.max(limits.gap()));
        lease_task.release().await;
        let (requests, inbox) = mpsc::unbounded_channel();
        tokio::spawn(lease_task.run(inbox));
        Ok(Self {
            requests,
            fault,
            limits,
        })
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Waits out the gap since the last switch-on, then lights these channels and no others.
    /// Whatever was lit stays lit meanwhile, and is confirmed as by [`Dome::confirm`].
    /// Cancelling it leaves the dome dark.
    pub async fn light(&self, channels: &[Channel]) -> Result<Lit, DomeError> {
        let lights = self.allowed(channels)?;
        self.request(|reply| Request::Light(lights, reply)).await
    }

    /// Goes dark, and gives the time by which it had. Confirms as [`Dome::confirm`] does.
    pub async fn off(&self) -> Result<Instant, DomeError> {
        self.request(Request::Off).await
    }

    /// Succeeds only if the board has shown all that was asked of it, unbroken, until now.
    pub async fn confirm(&self) -> Result<(), DomeError> {
        self.request(Request::Confirm).await
    }

    /// Goes dark and clears the fault, waiting for a board that is restarting. After
    /// [`DomeError::Stopped`], call this only when a person asks to go on.
    pub async fn resume(&self) -> Result<(), DomeError> {
        self.request(Request::Resume).await
    }

    /// The fault in force, at most a tenth of a second out of date.
    pub fn fault(&self) -> Option<DomeError> {
        self.fault.borrow().clone()
    }

    /// Waits for a fault.
    pub async fn failed(&self) -> DomeError {
        let mut watched = self.fault.clone();
        let failed = watched.wait_for(Option::is_some).await;
        let fault = failed.ok().and_then(|fault| fault.clone());
        fault.unwrap_or(DomeError::Unplugged)
    }

    fn allowed(&self, channels: &[Channel]) -> Result<Lights, DomeError> {
        let last = self.limits.channels;
        let mut lights = Lights::NONE;
        for &channel in channels {
            lights.0 |= Lights::bit(channel)
                .filter(|bit| bit.ilog2() < last.into())
                .ok_or(DomeError::NoSuchChannel { channel, last })?;
        }
        let (asked, allowed) = (lights.count(), self.limits.most_lit);
        if asked > allowed {
            return Err(DomeError::TooManyLights { asked, allowed });
        }
        Ok(lights)
    }

    async fn request<T>(&self, request: impl FnOnce(Reply<T>) -> Request) -> Result<T, DomeError> {
        let (reply, answer) = oneshot::channel();
        // A lease task that has ended drops the reply, which is seen below.
        let _ = self.requests.send(request(reply));
        answer.await.unwrap_or(Err(DomeError::Unplugged))
    }
}
