//! The task that owns the dome and the camera: it watches, captures on command, and reconnects.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::time::{Instant, sleep};

use super::face_tracker::{FaceTracker, Mode, Sighting};
use super::messages::{DomeCommand, Event};
use crate::acquisition::Preview;
use crate::acquisition::{Acquisition, DeviceError, Devices, Shot};
use crate::camera::CameraError;
use crate::capture::Capture;
use crate::capture::{Halt, Plan, Sweep};
use crate::capture::{Setup, metering};
use crate::dome::DomeError;
use crate::face::Face;
use crate::gallery::Person;
use crate::matching::SharedIndex;
use crate::runtime::off_runtime;

const RECONNECT: Duration = Duration::from_millis(500);
/// How often to look at an empty seat in which nothing stirs.
const IDLE_LOOK: Duration = Duration::from_secs(3);
/// A scene that has just changed, perhaps while the lookout was busy, is watched this much longer.
const AFTER_A_STIR: Duration = Duration::from_millis(500);
/// The steady light goes out by itself once the seat has been empty this long.
const LIT_FOR_NOBODY: Duration = Duration::from_secs(30);
const NAMED_CANDIDATES: usize = 3;

pub struct DeviceTask {
    setup: Arc<Setup>,
    index: SharedIndex,
    events: UnboundedSender<Event>,
    mode: Mode,
    /// The steady light was asked for while there was no dome to light it.
    owes_light: bool,
    face: Option<Face>,
    /// Kept until the booth moves on, for retakes.
    sweep: Option<Sweep>,
}

type Commands = UnboundedReceiver<DomeCommand>;
type Look = Pin<Box<dyn Future<Output = (FaceTracker, Vec<Person>)> + Send>>;

impl DeviceTask {
    pub fn new(setup: Arc<Setup>, index: SharedIndex, events: UnboundedSender<Event>) -> Self {
        Self {
            setup,
            index,
            events,
            mode: Mode::Identify,
            owes_light: false,
            face: None,
            sweep: None,
        }
    }

    /// Runs until the commands end, and leaves the dome dark.
    pub async fn run(
        mut self,
        devices: Arc<dyn Devices>,
        preview: Preview,
        mut commands: Commands,
    ) {
        let (setup, mut trouble) = (Arc::clone(&self.setup), None);
        loop {
            let connecting = async {
                sleep(RECONNECT * u32::from(trouble.is_some())).await;
                Acquisition::connect(&*devices, &setup.rig).await
            };
            let error = match self
                .meanwhile(connecting, trouble.as_ref(), &mut commands)
                .await
            {
                None => return,
                // "Not found" after an unplug says less than the unplug did.
                Some(Err(
                    DeviceError::Dome(DomeError::NotFound { .. })
                    | DeviceError::Camera(CameraError::NotFound { .. }),
                )) if trouble.is_some() => continue,
                Some(Err(error)) => error,
                Some(Ok(mut acquisition)) => {
                    acquisition.preview_to(preview.clone());
                    let ended = self.serve(&mut acquisition, &mut commands).await;
                    // A board that cannot hear this goes dark by itself.
                    let _ = acquisition.dome.off().await;
                    preview.send_replace(None);
                    trouble = ended;
                    match trouble {
                        Some(_) => continue,
                        None => return,
                    }
                }
            };
            if trouble.replace(error.clone()).as_ref() != Some(&error) {
                self.send(Event::Devices(Err(error)));
            }
        }
    }

    /// Answers commands while there are no devices to carry them out. `None` if they end.
    async fn meanwhile<T>(
        &mut self,
        work: impl Future<Output = T>,
        trouble: Option<&DeviceError>,
        commands: &mut Commands,
    ) -> Option<T> {
        let trouble = trouble.cloned().unwrap_or(DomeError::Silent.into());
        tokio::pin!(work);
        loop {
            tokio::select! {
                done = &mut work => return Some(done),
                command = commands.recv() => self.decline(command?, &trouble),
            }
        }
    }

    fn decline(&mut self, command: DomeCommand, trouble: &DeviceError) {
        match command {
            DomeCommand::Watch { mode, lit } => (self.mode, self.owes_light) = (mode, lit),
            DomeCommand::Resume => {}
            DomeCommand::Capture { .. } | DomeCommand::Retake(_) => {
                self.send(Event::Captured(Err(Halt::Device(trouble.clone()))));
            }
        }
    }

    /// Works with these devices until they must be opened again. `None` if the commands end.
    async fn serve(
        &mut self,
        acquisition: &mut Acquisition,
        commands: &mut Commands,
    ) -> Option<DeviceError> {
        let mut error = None;
        loop {
            let fault = match error.take() {
                Some(error) => error,
                None => self.work(acquisition, commands).await?,
            };
            acquisition.darken();
            self.send(Event::Sighted(Sighting::default(), Vec::new()));
            self.send(Event::Lit(false));
            self.send(Event::Devices(Err(fault.clone())));
            match fault {
                // Only a person may undo the stop button.
                DeviceError::Dome(DomeError::Stopped) => loop {
                    match commands.recv().await? {
                        DomeCommand::Resume => break,
                        other => self.decline(other, &fault),
                    }
                },
                // Opening the port again would only reset the board once more.
                DeviceError::Dome(
                    DomeError::Restarted | DomeError::Lapsed | DomeError::Resting,
                ) => {
                    self.meanwhile(sleep(RECONNECT), Some(&fault), commands)
                        .await?;
                }
                _ => return Some(fault),
            }
            let resumed = self
                .meanwhile(acquisition.dome.resume(), Some(&fault), commands)
                .await?;
            error = resumed.err().map(DeviceError::from);
        }
    }

    /// Carries out commands until a device fails. `None` if the commands end.
    async fn work(
        &mut self,
        acquisition: &mut Acquisition,
        commands: &mut Commands,
    ) -> Option<DeviceError> {
        if let Some(fault) = acquisition.dome.fault() {
            return Some(fault.into());
        }
        self.send(Event::Devices(Ok(())));
        let mut command = DomeCommand::Resume;
        loop {
            command = tokio::select! {
                biased;
                next = commands.recv() => next?,
                Err(error) = self.carry_out(command, acquisition) => return Some(error),
            };
            // The steady light stays on from seating into the sweep, which starts with it.
            let is_steady = acquisition.showing() == [self.setup.rig.frontal().channel];
            if !(is_steady && matches!(command, DomeCommand::Capture { .. })) {
                acquisition.darken();
            }
        }
    }

    /// Does one thing, and then watches the seat.
    async fn carry_out(
        &mut self,
        command: DomeCommand,
        acquisition: &mut Acquisition,
    ) -> Result<Infallible, DeviceError> {
        let events = self.events.clone();
        let report = move |progress| drop(events.send(Event::Progress(progress)));
        let mut lit = std::mem::take(&mut self.owes_light);
        match command {
            DomeCommand::Resume => {}
            DomeCommand::Watch { mode, lit: wanted } => {
                if mode == Mode::Identify {
                    self.sweep = None;
                }
                (self.mode, lit) = (mode, wanted);
            }
            DomeCommand::Capture { no_flash, insist } => {
                let plan = Plan {
                    no_flash,
                    insist,
                    face: self.face.take(),
                };
                let captured = Sweep::capture(acquisition, &self.setup, plan, &report).await;
                let capture = captured.map(|(sweep, capture)| {
                    self.sweep = Some(sweep);
                    capture
                });
                self.hand_over(capture)?;
            }
            DomeCommand::Retake(step) => {
                if let Some(sweep) = &mut self.sweep {
                    let capture = sweep.retake(acquisition, step, &report).await;
                    self.hand_over(capture)?;
                }
            }
        }
        self.watch(acquisition, lit).await
    }

    fn hand_over(&self, capture: Result<Capture, Halt>) -> Result<(), DeviceError> {
        let fault = match &capture {
            Err(Halt::Device(error)) => Err(error.clone()),
            _ => Ok(()),
        };
        self.send(Event::Captured(capture.map(Box::new)));
        fault
    }

    /// Frames go to the screen at the camera's rate. The lookout takes the newest whenever it is free.
    async fn watch(
        &mut self,
        acquisition: &mut Acquisition,
        lit: bool,
    ) -> Result<Infallible, DeviceError> {
        let rig = &self.setup.rig;
        if lit {
            acquisition.light(&[rig.frontal().channel]).await?;
        }
        self.send(Event::Lit(lit));
        acquisition
            .expose(metering::usable(acquisition, rig, rig.camera.exposure()))
            .await?;
        let mut free = Some(FaceTracker::new(
            &self.setup,
            &self.index,
            self.mode.clone(),
        ));
        let mut looking: Look = Box::pin(std::future::pending());
        let (mut eager_until, mut last_seated) = (Instant::now() + AFTER_A_STIR, Instant::now());
        let mut last_news = Instant::now();
        loop {
            let is_eager = self.face.is_some() || Instant::now() < eager_until;
            tokio::select! {
                biased;
                (mut tracker, named) = &mut looking, if free.is_none() => {
                    self.face = tracker.sighting.face.ok();
                    self.send(Event::Sighted(tracker.sighting.clone(), named));
                    tracker.adjust(acquisition).await?;
                    free = Some(tracker);
                }
                shot = acquisition.news(if is_eager { Duration::ZERO } else { IDLE_LOOK }) => {
                    let shot = shot?;
                    if !is_eager && shot.arrived < last_news + IDLE_LOOK {
                        eager_until = shot.arrived + AFTER_A_STIR;
                    }
                    last_news = shot.arrived;
                    if let Some(tracker) = free.take() {
                        looking = self.look(tracker, shot);
                    }
                }
            }
            if self.face.is_some() {
                last_seated = Instant::now();
            } else if last_seated.elapsed() > LIT_FOR_NOBODY && !acquisition.showing().is_empty() {
                acquisition.darken();
                self.send(Event::Lit(false));
            }
        }
    }

    fn look(&self, tracker: FaceTracker, shot: Shot) -> Look {
        let index = self.index.clone();
        Box::pin(async move {
            // A gallery that fails here fails the clerk's next refresh too, which tells the screen.
            let (tracker, _) = tracker.see(shot).await;
            let Some(found) = tracker.sighting.recognition.clone() else {
                return (tracker, Vec::new());
            };
            let named = off_runtime(move || {
                let first = found.candidates.iter().take(NAMED_CANDIDATES);
                first
                    .filter_map(|one| index.person(&one.key).ok()?)
                    .collect()
            });
            (tracker, named.await)
        })
    }

    fn send(&self, event: Event) {
        // With the screen gone, the commands end too.
        let _ = self.events.send(event);
    }
}
