//! What the device task does while the devices work: watch the seat, capture, and retake.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::commands::{DomeCommand, Options, Recordings};
use super::events::{Event, Events};
use super::live_recognizer::{LiveRecognizer, Mode};
use crate::acquisition::{Acquisition, DeviceError};
use crate::capture::sweep::Report;
use crate::capture::{Capture, Destination, Halt, Order, Plan, Recorded, Setup, Sweep};
use office::SharedIndex;
use store::PersonId;
use vision::face::Face;

/// How often to search an empty seat whose picture does not change.
const IDLE_PERIOD: Duration = Duration::from_secs(3);
/// After the picture changes, every frame is searched for this long.
const AFTER_MOTION: Duration = Duration::from_millis(500);
/// The steady light goes out by itself once the seat has been empty this long.
const LIT_WHILE_EMPTY: Duration = Duration::from_secs(30);

pub struct SeatWork {
    setup: Arc<Setup>,
    index: SharedIndex,
    events: Events,
    options: Options,
    mode: Mode,
    /// The steady light was asked for while there was no dome to light it.
    owes_light: bool,
    face: Option<Face>,
    /// Kept until the booth moves on, for retakes.
    sweep: Option<Sweep>,
}

impl SeatWork {
    pub fn new(setup: &Arc<Setup>, index: &SharedIndex, options: Options, events: Events) -> Self {
        Self {
            setup: Arc::clone(setup),
            index: index.clone(),
            events,
            options,
            mode: Mode::Identify,
            owes_light: false,
            face: None,
            sweep: None,
        }
    }

    /// Carries out one command, and then watches the seat until cancelled or a device fails.
    pub async fn carry_out(
        &mut self,
        command: DomeCommand,
        acquisition: &mut Acquisition,
    ) -> Result<Infallible, DeviceError> {
        match &command {
            // The log holds no one's id.
            DomeCommand::Capture { lights, insist, .. } => {
                tracing::debug!(?lights, insist, "capture")
            }
            command => tracing::debug!(?command),
        }
        let (events, started) = (self.events.clone(), Instant::now());
        let report = move |progress| events.send(Event::Progress(progress));
        let mut lit = std::mem::take(&mut self.owes_light);
        match command {
            DomeCommand::Resume => {}
            DomeCommand::Watch { mode, lit: wanted } => {
                self.set_mode(mode);
                lit = wanted;
            }
            DomeCommand::Capture {
                lights,
                insist,
                record,
            } => {
                self.sweep = None;
                let plan = Plan {
                    lights,
                    order: Order::Random,
                    insist,
                    face: self.face.take(),
                };
                let captured = self.capture(acquisition, plan, record, &report).await;
                let capture = captured.map(|(sweep, capture)| {
                    self.sweep = Some(sweep);
                    capture
                });
                self.hand_over(capture, started)?;
            }
            DomeCommand::Retake(step) => {
                if let Some(sweep) = &mut self.sweep {
                    let capture = sweep.retake(acquisition, step, &report).await;
                    self.hand_over(capture, started)?;
                }
            }
        }
        self.watch(acquisition, lit).await
    }

    /// Answers a command that `fault` keeps from being carried out.
    pub fn decline(&mut self, command: DomeCommand, fault: &DeviceError) {
        match command {
            DomeCommand::Watch { mode, lit } => {
                self.set_mode(mode);
                self.owes_light = lit;
            }
            DomeCommand::Resume => {}
            DomeCommand::Capture { .. } | DomeCommand::Retake(_) => {
                self.events
                    .send(Event::Captured(Err(Halt::Device(fault.clone()))));
            }
        }
    }

    /// Withdraws all that was said of the seat, which can no longer be seen.
    pub fn clear_sighting(&mut self) {
        self.face = None;
        self.events.send(Event::Sighted(Box::default()));
        self.events.send(Event::Lit(false));
    }

    /// A recording that fails is reported, and costs the sitter nothing.
    async fn capture(
        &self,
        acquisition: &mut Acquisition,
        plan: Plan,
        record: Option<PersonId>,
        report: Report<'_>,
    ) -> Result<(Sweep, Capture), Halt> {
        let Some((Recordings { folder, rig }, id)) = self.options.record.clone().zip(record) else {
            return Sweep::capture(acquisition, &self.setup, plan, report).await;
        };
        let (captured, recorded) = Recorded::capture(acquisition, &self.setup, plan, report).await;
        let (index, events) = (self.index.clone(), self.events.clone());
        // Neither the lights nor the review wait for a disk or a server.
        tokio::task::spawn_blocking(move || {
            let destination = match folder {
                Some(folder) => Destination::folder(&folder.join(Destination::time())),
                None => Ok(Destination::gallery(
                    index.gallery().address(),
                    &id,
                    "recording",
                )),
            };
            let kept =
                destination.and_then(|to| recorded.keep(&rig, &to).map(|()| to.path().to_owned()));
            events.send(Event::Recorded(kept));
        });
        captured
    }

    fn set_mode(&mut self, mode: Mode) {
        self.mode = mode;
        self.sweep.take_if(|_| mode == Mode::Identify);
    }

    fn hand_over(
        &self,
        capture: Result<Capture, Halt>,
        started: Instant,
    ) -> Result<(), DeviceError> {
        let (took, mut fault) = (started.elapsed(), Ok(()));
        match &capture {
            Ok(capture) => {
                let findings = Vec::from_iter(capture.findings.iter().map(|f| f.flaw.name()));
                tracing::info!(
                    ?took,
                    ?findings,
                    liveness = capture.liveness.name(),
                    "captured"
                );
            }
            Err(Halt::Refused(finding)) => {
                tracing::info!(?took, finding = finding.flaw.name(), "capture refused");
            }
            Err(Halt::Device(error)) => fault = Err(error.clone()),
        }
        self.events.send(Event::Captured(capture.map(Box::new)));
        fault
    }

    /// Frames go to the screen at the camera's rate. The recognizer takes the next one whenever it
    /// is free.
    async fn watch(
        &mut self,
        acquisition: &mut Acquisition,
        lit: bool,
    ) -> Result<Infallible, DeviceError> {
        if lit {
            acquisition
                .light(&[self.setup.rig.frontal().channel])
                .await?;
        }
        self.events.send(Event::Lit(lit));
        let recognizer = LiveRecognizer::new(&self.setup, &self.index, self.mode);
        recognizer.tracker.reset_exposure(acquisition).await?;
        let mut free = Some(recognizer);
        let mut busy: Pin<Box<dyn Future<Output = LiveRecognizer> + Send>> =
            Box::pin(std::future::pending());
        let (mut last_motion, mut last_frame, mut last_seated) =
            (Instant::now(), Instant::now(), Instant::now());
        loop {
            let is_active = self.face.is_some() || last_motion.elapsed() < AFTER_MOTION;
            tokio::select! {
                biased;
                mut recognizer = &mut busy, if free.is_none() => {
                    let sighting = recognizer.sighting();
                    self.face = sighting.face.ok();
                    self.events.send(Event::Sighted(Box::new(sighting)));
                    recognizer.tracker.adjust_exposure(acquisition).await?;
                    free = Some(recognizer);
                }
                shot = acquisition.next_change(if is_active { Duration::ZERO } else { IDLE_PERIOD }) => {
                    let shot = shot?;
                    // While idle, a frame comes early only if the picture has changed.
                    if !is_active && shot.arrived < last_frame + IDLE_PERIOD {
                        last_motion = shot.arrived;
                    }
                    last_frame = shot.arrived;
                    if let Some(recognizer) = free.take() {
                        busy = Box::pin(recognizer.see(shot));
                    }
                }
            }
            if self.face.is_some() {
                last_seated = Instant::now();
            } else if last_seated.elapsed() > LIT_WHILE_EMPTY && !acquisition.showing().is_empty() {
                acquisition.darken();
                self.events.send(Event::Lit(false));
            }
        }
    }
}
