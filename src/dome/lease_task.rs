//! The task behind a [`Dome`](super::Dome): paces switch-ons, renews the lease and latches faults.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep_until};

use super::protocol::{Command, CommandOutcome, Status};
use super::session::Session;
use super::{DomeError, Lights, Lit};

/// Leaves room in a lease for five repeats of a lost renewal.
const RENEW_EVERY: Duration = Duration::from_millis(100);
/// The board's clock may run slower than ours, and it counts its own start as a switch-on.
const RETRY_AFTER: Duration = Duration::from_millis(5);
const REFUSED_FOR_GOOD: Duration = Duration::from_secs(2);

pub type Reply<T> = oneshot::Sender<Result<T, DomeError>>;

pub enum Request {
    Light(Lights, Reply<Lit>),
    Off(Reply<Instant>),
    Confirm(Reply<()>),
    Resume(Reply<()>),
}

struct Held {
    lights: Lights,
    /// Closes when the caller drops its [`Lit`].
    dropped: oneshot::Receiver<()>,
}

pub struct LeaseTask {
    session: Session,
    fault: watch::Sender<Option<DomeError>>,
    gap: Duration,
    held: Option<Held>,
    next_switch_on: Instant,
    next_renewal: Instant,
    board_clock: u16,
}

impl LeaseTask {
    pub fn new(session: Session, gap: Duration) -> (Self, watch::Receiver<Option<DomeError>>) {
        let (fault, watched) = watch::channel(None);
        let lease_task = Self {
            session,
            fault,
            gap,
            held: None,
            next_switch_on: Instant::now(),
            next_renewal: Instant::now(),
            board_clock: 0,
        };
        (lease_task, watched)
    }

    /// Returns once the board is unplugged, as a port that is held open keeps its number taken.
    pub async fn run(mut self, mut requests: mpsc::UnboundedReceiver<Request>) {
        while self.sound() != Err(DomeError::Unplugged) {
            tokio::select! {
                biased;
                () = dropped(&mut self.held) => self.darken().await,
                request = requests.recv() => match request {
                    Some(request) => self.serve(request).await,
                    None => return,
                },
                () = sleep_until(self.next_renewal) => self.renew().await,
            }
        }
    }

    /// A caller that has stopped waiting needs no answer, and a [`Lit`] sent to it is dropped.
    async fn serve(&mut self, request: Request) {
        match request {
            Request::Light(lights, mut reply) => {
                if let Some(lit) = self.light(lights, &mut reply).await.transpose() {
                    let _ = reply.send(lit);
                }
            }
            Request::Off(reply) => {
                self.darken().await;
                let _ = reply.send(self.sound().map(|()| Instant::now()));
            }
            Request::Confirm(reply) => {
                self.renew().await;
                let _ = reply.send(self.sound());
            }
            Request::Resume(reply) => {
                self.resume().await;
                let _ = reply.send(self.sound());
            }
        }
    }

    /// `None` if the caller gave up before the lights changed.
    async fn light(
        &mut self,
        lights: Lights,
        reply: &mut Reply<Lit>,
    ) -> Result<Option<Lit>, DomeError> {
        let switches_on = lights.adds_to(self.lit());
        let mut due = Instant::now();
        if switches_on {
            due = due.max(self.next_switch_on);
        }
        let give_up = due + REFUSED_FOR_GOOD;
        while self.wait_until(due, reply).await? {
            let stamp = self.board_clock;
            let status = self.ask(Command::Light { lights, stamp }).await;
            let (outcome, lit) = status.map(|status| (status.outcome, status.lit)).unzip();
            // An unanswered command may have been obeyed.
            if switches_on && lit.is_none_or(|lit| lit == lights) {
                self.next_switch_on = Instant::now() + self.gap;
            }
            self.sound()?;
            match outcome {
                Some(CommandOutcome::Done) if lit == Some(lights) => {
                    return Ok(Some(self.hold(lights)));
                }
                Some(CommandOutcome::TooSoon | CommandOutcome::Stale)
                    if Instant::now() < give_up =>
                {
                    due = Instant::now() + RETRY_AFTER;
                }
                _ => self.fail(DomeError::Disobeyed),
            }
        }
        // A repeat of the command may have been obeyed after the first copy was refused.
        self.darken().await;
        Ok(None)
    }

    /// Minds the lights that are on meanwhile. False if the caller gave up.
    async fn wait_until(
        &mut self,
        due: Instant,
        reply: &mut Reply<Lit>,
    ) -> Result<bool, DomeError> {
        loop {
            self.sound()?;
            tokio::select! {
                biased;
                () = dropped(&mut self.held) => self.darken().await,
                () = reply.closed() => return Ok(false),
                () = sleep_until(due) => return Ok(true),
                () = sleep_until(self.next_renewal) => self.renew().await,
            }
        }
    }

    fn hold(&mut self, lights: Lights) -> Lit {
        tracing::debug!(mask = lights.0, "lights on");
        let (held, dropped) = oneshot::channel();
        self.held = Some(Held { lights, dropped });
        Lit {
            since: Instant::now(),
            _held: held,
        }
    }

    /// With nothing held this says "off" again, which makes up for any command that went astray.
    async fn renew(&mut self) {
        if self.held.is_none() {
            return self.darken().await;
        }
        let status = self.ask(Command::Keep).await;
        if self.held.is_some() && status.is_some_and(|status| status.lit != self.lit()) {
            self.fail(DomeError::Disobeyed);
        }
    }

    async fn darken(&mut self) {
        self.held = None;
        self.ask(Command::Off).await;
    }

    async fn resume(&mut self) {
        self.held = None;
        match self.session.greet().await {
            // A stop that nobody has been told of must not be cleared along with another fault.
            Ok(_) if self.sound() == Err(DomeError::Stopped) => self.release().await,
            Ok(_) => self.start_afresh(Command::Off).await,
            Err(DomeError::NoGreeting) => self.fail(DomeError::Silent),
            Err(error) => self.fail(error),
        }
    }

    pub async fn release(&mut self) {
        self.start_afresh(Command::Release).await;
    }

    async fn start_afresh(&mut self, command: Command) {
        if self.ask(command).await.is_some_and(|s| s.halt.is_none()) {
            self.fault.send_replace(None);
        }
    }

    /// Any halt or silence becomes the fault in force.
    async fn ask(&mut self, command: Command) -> Option<Status> {
        let answer = self.session.ask(command).await;
        self.next_renewal = Instant::now() + RENEW_EVERY;
        let status = answer.map_err(|error| self.fail(error)).ok()?;
        self.board_clock = status.clock;
        if let Some(halt) = status.halt {
            self.fail(halt.into());
        }
        Some(status)
    }

    /// A stop outranks all but an unplug, since other faults may be cleared with nobody asking.
    fn fail(&mut self, error: DomeError) {
        self.held = None;
        if self.sound().as_ref() != Err(&error) {
            tracing::warn!(%error, "board fault");
        }
        if self.sound() != Err(DomeError::Stopped) || error == DomeError::Unplugged {
            self.fault.send_replace(Some(error));
        }
    }

    fn sound(&self) -> Result<(), DomeError> {
        self.fault.borrow().clone().map_or(Ok(()), Err)
    }

    fn lit(&self) -> Lights {
        self.held.as_ref().map_or(Lights::NONE, |held| held.lights)
    }
}

async fn dropped(held: &mut Option<Held>) {
    match held {
        Some(held) => _ = (&mut held.dropped).await,
        None => std::future::pending().await,
    }
}
