//! A booth at work: send it commands, and hear its events.

use std::sync::Arc;

use image::RgbImage;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;

use super::device_task::DeviceTask;
use super::gallery_task::GalleryTask;
use super::messages::{Command, DomeCommand, Event, RecordsCommand};
use crate::acquisition::Devices;
use crate::capture::Setup;
use crate::matching::SharedIndex;

/// No call on it waits for a device or for the gallery.
pub struct Booth {
    pub events: mpsc::UnboundedReceiver<Event>,
    /// The live picture, or `None` while there is no camera.
    pub picture: watch::Receiver<Option<Arc<RgbImage>>>,
    commands: mpsc::UnboundedSender<DomeCommand>,
    device_task: JoinHandle<()>,
    gallery_task: GalleryTask,
}

impl Booth {
    pub fn open(setup: &Arc<Setup>, index: &SharedIndex, devices: Arc<dyn Devices>) -> Self {
        let (sender, events) = mpsc::unbounded_channel();
        let (commands, inbox) = mpsc::unbounded_channel();
        let (preview, picture) = watch::channel(None);
        let device_task = DeviceTask::new(setup, index, devices, inbox, sender.clone(), preview);
        let gallery_task = GalleryTask::new(Arc::clone(setup), index.clone(), sender);
        tokio::spawn(gallery_task.clone().keep_up());
        Self {
            device_task: tokio::spawn(device_task.run()),
            events,
            picture,
            commands,
            gallery_task,
        }
    }

    pub fn send(&mut self, command: Command) {
        match command {
            // The device task outlives this sender.
            Command::Dome(command) => drop(self.commands.send(command)),
            Command::Records(command) => self.gallery_task.start(command),
        }
    }

    /// Cancels whatever is under way, and waits for the lights to go out.
    pub async fn close(mut self) {
        self.gallery_task.start(RecordsCommand::Abandon);
        drop(self.commands);
        let _ = self.device_task.await;
    }
}
