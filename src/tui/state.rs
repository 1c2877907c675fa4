//! What every screen can see of the booth, and the commands that they leave for it.

use std::collections::VecDeque;
use std::sync::Arc;

use image::RgbImage;
use ratatui::style::Style;

use super::widgets::theme::{BAD, CAUTION};
use super::words::sentence;
use crate::acquisition::DeviceError;
use crate::booth::{Command, DomeCommand, Event, GalleryStatus, Mode, Office, Options, Sighting};
use crate::dome::DomeError;
use crate::rig::Rig;
use store::PersonId;
use vision::matching::Recognition;

const JOURNAL_LINES: usize = 50;

pub struct BoothState {
    pub rig: Rig,
    pub booth_name: String,
    pub options: Options,
    /// `None` until the first word of them.
    pub devices: Option<Result<(), DeviceError>>,
    pub gallery: GalleryStatus,
    pub office: Office,
    pub is_lit: bool,
    pub picture: Option<Arc<RgbImage>>,
    pub sighting: Sighting,
    /// The answer to the last key, if it did nothing.
    pub notice: Option<String>,
    /// What has happened at this booth, newest first.
    pub journal: VecDeque<JournalLine>,
    pub outbox: Vec<Command>,
}

pub struct JournalLine {
    pub time: jiff::ZonedDateTime,
    pub style: Style,
    pub text: String,
}

impl BoothState {
    pub fn new(rig: &Rig, booth_name: &str, options: Options) -> Self {
        Self {
            rig: rig.clone(),
            booth_name: booth_name.to_owned(),
            options,
            devices: None,
            gallery: GalleryStatus::Opening,
            office: Office::default(),
            is_lit: false,
            picture: None,
            sighting: Sighting::default(),
            notice: None,
            journal: VecDeque::new(),
            outbox: Vec::new(),
        }
    }

    pub fn update(&mut self, event: &Event) {
        match event {
            Event::Devices(devices) => {
                // Some faults clear before anyone has read the top line.
                if let Err(error) = devices
                    && self.devices.as_ref() != Some(devices)
                {
                    let message = sentence(error);
                    self.note(BAD, message.split(':').next().unwrap_or(&message));
                }
                self.devices = Some(devices.clone());
            }
            Event::Gallery(status) => {
                // A result from before the trouble must not come back when it ends.
                self.sighting
                    .recognition
                    .take_if(|_| self.gallery.is_in_trouble());
                self.gallery = status.clone();
            }
            Event::Office(office) => self.office = office.clone(),
            Event::Lit(is_lit) => self.is_lit = *is_lit,
            Event::Sighted(sighting) => self.sighting = Sighting::clone(sighting),
            Event::Recorded(Ok(folder)) => {
                let name = folder.file_name().unwrap_or_default().display();
                self.note(CAUTION, format!("Recorded {name}"));
            }
            Event::Recorded(Err(error)) => {
                self.notice = Some(format!("There is no recording: {error}"))
            }
            Event::CallLapsed(id) => {
                self.notice = Some(format!(
                    "{id} is no longer this booth's in the queue. Another booth may have called them."
                ));
            }
            _ => {}
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.devices == Some(Err(DomeError::Stopped.into()))
    }

    /// Who is in the seat, as long as the gallery can vouch for it.
    pub fn recognition(&self) -> Option<&Recognition<PersonId>> {
        let is_ready = matches!(self.gallery, GalleryStatus::Ready(_));
        self.sighting.recognition.as_ref().filter(|_| is_ready)
    }

    pub fn send(&mut self, command: impl Into<Command>) {
        self.outbox.push(command.into());
    }

    pub fn watch(&mut self, mode: Mode, lit: bool) {
        self.sighting.recognition = None;
        let lit = lit && !self.options.no_dome;
        self.send(DomeCommand::Watch { mode, lit });
    }

    /// Give ids and never names, which must not outlast an erasure on the screen.
    pub fn note(&mut self, style: Style, text: impl Into<String>) {
        let (time, text) = (jiff::ZonedDateTime::now(), text.into());
        self.journal.push_front(JournalLine { time, style, text });
        self.journal.truncate(JOURNAL_LINES);
    }

    pub fn ignore_text(&mut self) {
        self.notice = Some("Scanned or pasted text does nothing here. Press one key.".into());
    }
}
