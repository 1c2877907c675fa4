//! A booth at work: send it commands, and hear its events.

use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::commands::{Command, DomeCommand, GalleryCommand, OfficeCommand, Options};
use super::device_task::DeviceTask;
use super::events::{Event, Events};
use super::gallery_monitor::monitor;
use super::gallery_task::GalleryTask;
use super::office_task::OfficeTask;
use super::seat::SeatWork;
use crate::acquisition::Devices;
use crate::capture::Setup;
use office::SharedIndex;

/// How long closing waits to give a called applicant back. Their lease runs out in any case.
const CLOSING: Duration = Duration::from_secs(1);

/// No call on it waits for a device or for the gallery.
pub struct Booth {
    pub events: mpsc::UnboundedReceiver<Event>,
    /// The live picture, or `None` while there is no camera.
    pub picture: watch::Receiver<Option<Arc<RgbImage>>>,
    devices: (mpsc::UnboundedSender<DomeCommand>, JoinHandle<()>),
    office: (mpsc::UnboundedSender<OfficeCommand>, JoinHandle<()>),
    gallery: GalleryTask,
}

impl Booth {
    pub fn open(
        setup: &Arc<Setup>,
        index: &SharedIndex,
        devices: Arc<dyn Devices>,
        options: Options,
    ) -> Self {
        let (sender, events) = mpsc::unbounded_channel();
        let sender = Events(sender);
        tokio::spawn(monitor(index.clone(), sender.clone()));

        let (preview, picture) = watch::channel(None);
        let (to_devices, commands) = mpsc::unbounded_channel();
        let seat = SeatWork::new(setup, index, options, sender.clone());
        let device_task = DeviceTask::new(setup, devices, seat, commands, sender.clone(), preview);

        let (to_office, commands) = mpsc::unbounded_channel();
        let office_task = OfficeTask::new(index, device_task.health(), sender.clone());
        Self {
            devices: (to_devices, tokio::spawn(device_task.run())),
            office: (to_office, tokio::spawn(office_task.run(commands))),
            gallery: GalleryTask::start(setup, index, sender),
            events,
            picture,
        }
    }

    pub fn send(&mut self, command: impl Into<Command>) {
        // The tasks outlive their senders.
        match command.into() {
            Command::Dome(command) => drop(self.devices.0.send(command)),
            Command::Office(command) => drop(self.office.0.send(command)),
            Command::Gallery(command) => self.gallery.carry_out(command),
        }
    }

    /// Cancels whatever is under way, and waits for the lights to go out.
    pub async fn close(mut self) {
        self.gallery.carry_out(GalleryCommand::Abandon);
        drop(self.devices.0);
        let _ = self.devices.1.await;
        // Only now, so that the last sitter's search is put on record too.
        drop(self.office.0);
        let _ = timeout(CLOSING, self.office.1).await;
    }
}
