//! The task that owns the dome and the camera, as a state machine.
//!
//! ```text
//! Connecting ──> Working ──fault──> Stopped ──Resume──> Resuming ──> Working
//!     ^             │ └─────fault that passes─────────────^
//!     └──unplugged──┘
//! ```
//!
//! Only `Working` lights anything. Every state ends in `Closed` when the commands end.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use office::report::{Fault, Health};
use store::tables::activity::BoothState;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;
use tokio::time::sleep;

use super::commands::DomeCommand;
use super::events::{Event, Events};
use super::seat::SeatWork;
use crate::acquisition::{Acquisition, DeviceError, Devices, Preview};
use crate::camera::CameraError;
use crate::capture::Setup;
use crate::dome::{Dome, DomeError};

const RETRY: Duration = Duration::from_millis(500);

enum State {
    /// Opening the devices: at the start, or after this fault.
    Connecting(Option<DeviceError>),
    /// Watching the seat, and capturing on command.
    Working(Acquisition),
    /// The stop button was pressed, which only a person may undo.
    Stopped(Acquisition),
    /// Clearing this fault on the board, with the port kept open.
    Resuming(Acquisition, DeviceError),
    Closed,
}

pub struct DeviceTask {
    setup: Arc<Setup>,
    devices: Arc<dyn Devices>,
    commands: UnboundedReceiver<DomeCommand>,
    events: Events,
    preview: Preview,
    seat: SeatWork,
    health: watch::Sender<Health>,
}

impl DeviceTask {
    pub fn new(
        setup: &Arc<Setup>,
        devices: Arc<dyn Devices>,
        seat: SeatWork,
        commands: UnboundedReceiver<DomeCommand>,
        events: Events,
        preview: Preview,
    ) -> Self {
        Self {
            setup: Arc::clone(setup),
            seat,
            events,
            devices,
            commands,
            preview,
            health: watch::Sender::new(Health {
                calibrated: (setup.rig.calibration.as_ref()).map(|calibration| calibration.date),
                ..Health::default()
            }),
        }
    }

    pub fn health(&self) -> watch::Receiver<Health> {
        self.health.subscribe()
    }

    /// Runs until the commands end, and leaves the dome dark.
    pub async fn run(mut self) {
        let mut state = State::Connecting(None);
        loop {
            state = match state {
                State::Connecting(fault) => self.connect(fault).await,
                State::Working(acquisition) => self.work(acquisition).await,
                State::Stopped(acquisition) => self.wait_for_resume(acquisition).await,
                State::Resuming(acquisition, fault) => self.resume(acquisition, fault).await,
                State::Closed => break,
            };
        }
        self.health
            .send_modify(|health| health.state = BoothState::Offline);
        tracing::info!("devices closed");
    }

    async fn connect(&mut self, fault: Option<DeviceError>) -> State {
        let (devices, setup) = (Arc::clone(&self.devices), Arc::clone(&self.setup));
        let connecting = async {
            sleep(RETRY * u32::from(fault.is_some())).await;
            Acquisition::connect(&*devices, &setup.rig).await
        };
        let excuse = fault.clone().unwrap_or(DomeError::Silent.into());
        match self.declining_commands(connecting, &excuse).await {
            None => State::Closed,
            Some(Ok(mut acquisition)) => {
                acquisition.preview_to(self.preview.clone());
                State::Working(acquisition)
            }
            // "Not found" after an unplug says less than the unplug did.
            Some(Err(
                DeviceError::Dome(DomeError::NotFound { .. })
                | DeviceError::Camera(CameraError::NotFound { .. }),
            )) if fault.is_some() => State::Connecting(fault),
            Some(Err(error)) => {
                if fault.as_ref() != Some(&error) {
                    self.report(&error);
                }
                State::Connecting(Some(error))
            }
        }
    }

    /// Each command cancels the one before it.
    async fn work(&mut self, mut acquisition: Acquisition) -> State {
        if let Some(fault) = acquisition.dome().and_then(Dome::fault) {
            return self.fail(acquisition, fault.into()).await;
        }
        tracing::info!("devices ready");
        self.health
            .send_modify(|health| health.state = BoothState::Ready);
        self.events.send(Event::Devices(Ok(())));
        let mut command = DomeCommand::Resume;
        let fault = loop {
            command = tokio::select! {
                biased;
                next = self.commands.recv() => match next {
                    Some(next) => next,
                    None => break None,
                },
                Err(fault) = self.seat.carry_out(command, &mut acquisition) => break Some(fault),
            };
            // The steady light stays on from seating into the sweep, which starts with it.
            let is_steady = acquisition.showing() == [self.setup.rig.frontal().channel];
            if !(is_steady && matches!(command, DomeCommand::Capture { .. })) {
                acquisition.darken();
            }
        };
        match fault {
            Some(fault) => self.fail(acquisition, fault).await,
            None => self.release(acquisition, State::Closed).await,
        }
    }

    async fn wait_for_resume(&mut self, acquisition: Acquisition) -> State {
        let fault = DomeError::Stopped.into();
        loop {
            match self.commands.recv().await {
                Some(DomeCommand::Resume) => return State::Resuming(acquisition, fault),
                Some(command) => self.seat.decline(command, &fault),
                None => return self.release(acquisition, State::Closed).await,
            }
        }
    }

    async fn resume(&mut self, acquisition: Acquisition, fault: DeviceError) -> State {
        let dome = acquisition.dome();
        let resuming = async {
            sleep(RETRY * u32::from(fault != DomeError::Stopped.into())).await;
            match dome {
                Some(dome) => dome.resume().await,
                None => Ok(()),
            }
        };
        match self.declining_commands(resuming, &fault).await {
            Some(Ok(())) => State::Working(acquisition),
            Some(Err(fault)) => self.fail(acquisition, fault.into()).await,
            None => self.release(acquisition, State::Closed).await,
        }
    }

    /// Goes dark, reports the fault, and gives the state that deals with it.
    async fn fail(&mut self, mut acquisition: Acquisition, fault: DeviceError) -> State {
        acquisition.darken();
        self.seat.clear_sighting();
        self.report(&fault);
        match fault {
            DeviceError::Dome(DomeError::Stopped) => State::Stopped(acquisition),
            // Opening the port again would only reset the board once more.
            DeviceError::Dome(DomeError::Restarted | DomeError::Lapsed | DomeError::Resting) => {
                State::Resuming(acquisition, fault)
            }
            _ => (self.release(acquisition, State::Connecting(Some(fault)))).await,
        }
    }

    async fn release(&mut self, acquisition: Acquisition, next: State) -> State {
        acquisition.close().await;
        self.preview.send_replace(None);
        next
    }

    /// Waits for `work`, while there are no devices to carry commands out. `None` if they end.
    async fn declining_commands<T>(
        &mut self,
        work: impl Future<Output = T>,
        fault: &DeviceError,
    ) -> Option<T> {
        tokio::pin!(work);
        loop {
            tokio::select! {
                done = &mut work => return Some(done),
                command = self.commands.recv() => self.seat.decline(command?, fault),
            }
        }
    }

    fn report(&self, fault: &DeviceError) {
        tracing::warn!(%fault, "device fault");
        let (time, message) = (Timestamp::now(), fault.to_string());
        self.health.send_modify(|health| {
            (health.state, health.last_fault) = (BoothState::Fault, Some(Fault { time, message }));
        });
        self.events.send(Event::Devices(Err(fault.clone())));
    }
}
