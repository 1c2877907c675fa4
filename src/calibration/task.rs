//! The task that holds the devices during a guided calibration, so that the screen never waits for one.

use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio::time::sleep;

use super::{CalibrationError, CalibrationStep, Measurement};
use crate::acquisition::{Acquisition, DeviceError, Devices};
use crate::rig::Rig;

/// Between steps the frontal light is on to set up the target by, for at most this long.
const WORK_LIGHT: Duration = Duration::from_secs(120);

pub enum CalibrationCommand {
    Measure(CalibrationStep, Box<Rig>),
    /// Abandons the step that is running.
    Stop,
}

pub enum CalibrationEvent {
    Picture(Arc<RgbImage>),
    Measured(Measurement),
    Failed(CalibrationError),
}

/// Dropping it puts the lights out.
pub struct CalibrationTask {
    commands: mpsc::UnboundedSender<CalibrationCommand>,
    results: mpsc::UnboundedReceiver<CalibrationEvent>,
    preview: watch::Receiver<Option<Arc<RgbImage>>>,
    task: JoinHandle<()>,
}

struct Worker {
    devices: Arc<dyn Devices>,
    rig: Rig,
    acquisition: Option<Acquisition>,
    results: mpsc::UnboundedSender<CalibrationEvent>,
    preview: watch::Sender<Option<Arc<RgbImage>>>,
}

impl CalibrationTask {
    pub fn start(devices: Arc<dyn Devices>, rig: Rig) -> Self {
        let (commands, inbox) = mpsc::unbounded_channel();
        let (reported, results) = mpsc::unbounded_channel();
        let (previewed, preview) = watch::channel(None);
        let worker = Worker {
            devices,
            rig,
            acquisition: None,
            results: reported,
            preview: previewed,
        };
        Self {
            commands,
            results,
            preview,
            task: tokio::spawn(worker.run(inbox)),
        }
    }

    pub fn send(&self, command: CalibrationCommand) {
        // The worker lives as long as this does.
        let _ = self.commands.send(command);
    }

    /// Safe to cancel.
    pub async fn event(&mut self) -> CalibrationEvent {
        loop {
            tokio::select! {
                biased;
                event = self.results.recv() => return event.expect("the worker does not end"),
                Ok(()) = self.preview.changed() => {}
            }
            if let Some(picture) = self.preview.borrow().clone() {
                return CalibrationEvent::Picture(picture);
            }
        }
    }
}

impl Drop for CalibrationTask {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Worker {
    async fn run(mut self, mut commands: mpsc::UnboundedReceiver<CalibrationCommand>) {
        let mut next = Some(CalibrationCommand::Stop);
        while let Some(command) = next {
            next = tokio::select! {
                next = commands.recv() => next,
                Err(error) = self.execute(command) => {
                    // Nothing is lit again until a key is pressed, as a stop button requires.
                    self.acquisition = None;
                    let _ = self.results.send(CalibrationEvent::Failed(error.into()));
                    commands.recv().await
                }
            };
        }
    }

    /// Goes on showing the live picture afterwards, so it ends only if a device fails.
    async fn execute(&mut self, command: CalibrationCommand) -> Result<(), DeviceError> {
        let acquisition = match &mut self.acquisition {
            Some(acquisition) => acquisition,
            none => none.insert(Acquisition::connect(&*self.devices, &self.rig).await?),
        };
        acquisition.preview_to(self.preview.clone());
        acquisition.darken();
        if let CalibrationCommand::Measure(step, rig) = command {
            let _ = self.results.send(match step.run(acquisition, &rig).await {
                Ok(measurement) => CalibrationEvent::Measured(measurement),
                Err(CalibrationError::Device(error)) => return Err(error),
                Err(unfit) => CalibrationEvent::Failed(unfit),
            });
        }
        acquisition.expose(self.rig.camera.exposure()).await?;
        acquisition.light(&[self.rig.frontal().channel]).await?;
        acquisition.during(sleep(WORK_LIGHT)).await?;
        acquisition.darken();
        Ok(acquisition.during(std::future::pending()).await?)
    }
}
