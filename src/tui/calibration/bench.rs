//! The task that holds the devices, so that the screen never waits for one.

use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio::time::sleep;

use crate::acquisition::{Acquisition, DeviceError, Devices};
use crate::calibration::{CalibrationError, Measurement, Step};
use crate::rig::Rig;

/// Between steps the frontal light is on to set up the target by, but not all afternoon.
const WORK_LIGHT: Duration = Duration::from_secs(120);

pub enum Order {
    Measure(Step, Box<Rig>),
    /// Abandons the step that is running.
    Stop,
}

pub enum News {
    Picture(Arc<RgbImage>),
    Measured(Measurement),
    Failed(CalibrationError),
}

/// Dropping it puts the lights out.
pub struct Bench {
    orders: mpsc::UnboundedSender<Order>,
    results: mpsc::UnboundedReceiver<News>,
    preview: watch::Receiver<Option<Arc<RgbImage>>>,
    task: JoinHandle<()>,
}

struct Worker {
    devices: Arc<dyn Devices>,
    rig: Rig,
    acquisition: Option<Acquisition>,
    results: mpsc::UnboundedSender<News>,
    preview: watch::Sender<Option<Arc<RgbImage>>>,
}

impl Bench {
    pub fn start(devices: Arc<dyn Devices>, rig: Rig) -> Self {
        let (orders, ordered) = mpsc::unbounded_channel();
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
            orders,
            results,
            preview,
            task: tokio::spawn(worker.run(ordered)),
        }
    }

    pub fn order(&self, order: Order) {
        // The worker lives as long as this does.
        let _ = self.orders.send(order);
    }

    /// Safe to cancel.
    pub async fn news(&mut self) -> News {
        loop {
            tokio::select! {
                biased;
                news = self.results.recv() => return news.expect("the worker does not end"),
                Ok(()) = self.preview.changed() => {}
            }
            if let Some(picture) = self.preview.borrow().clone() {
                return News::Picture(picture);
            }
        }
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Worker {
    async fn run(mut self, mut orders: mpsc::UnboundedReceiver<Order>) {
        let mut next = Some(Order::Stop);
        while let Some(order) = next {
            next = tokio::select! {
                next = orders.recv() => next,
                Err(error) = self.obey(order) => {
                    // Nothing is lit again until a key is pressed, as a stop button requires.
                    self.acquisition = None;
                    let _ = self.results.send(News::Failed(error.into()));
                    orders.recv().await
                }
            };
        }
    }

    /// Goes on showing the live picture afterwards, so it ends only if a device fails.
    async fn obey(&mut self, order: Order) -> Result<(), DeviceError> {
        let acquisition = match &mut self.acquisition {
            Some(acquisition) => acquisition,
            none => none.insert(Acquisition::connect(&*self.devices, &self.rig).await?),
        };
        acquisition.preview_to(self.preview.clone());
        acquisition.darken();
        if let Order::Measure(step, rig) = order {
            let _ = self.results.send(match step.run(acquisition, &rig).await {
                Ok(measurement) => News::Measured(measurement),
                Err(CalibrationError::Device(error)) => return Err(error),
                Err(unfit) => News::Failed(unfit),
            });
        }
        acquisition.expose(self.rig.camera.exposure()).await?;
        acquisition.light(&[self.rig.frontal().channel]).await?;
        acquisition.during(sleep(WORK_LIGHT)).await?;
        acquisition.darken();
        Ok(acquisition.during(std::future::pending()).await?)
    }
}
