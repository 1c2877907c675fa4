//! What every screen can see, and how each talks back.

use std::collections::VecDeque;
use std::sync::Arc;

use image::RgbImage;
use ratatui::style::Style;

use crate::acquisition::DeviceError;
use crate::booth::{Command, DomeCommand, Mode, RecordsCommand, Sighting};
use crate::gallery::Person;
use crate::rig::Rig;

const LOG_LINES: usize = 50;

pub struct Shared {
    pub rig: Rig,
    pub booth_name: String,
    /// `None` until the first word of each.
    pub devices: Option<Result<(), DeviceError>>,
    pub enrolled: Option<Result<usize, String>>,
    pub is_lit: bool,
    pub picture: Option<Arc<RgbImage>>,
    pub sighting: Sighting,
    pub named: Vec<Person>,
    /// Newest first.
    pub log: VecDeque<Logged>,
    pub outbox: Vec<Command>,
}

pub struct Logged {
    pub time: jiff::ZonedDateTime,
    pub style: Style,
    pub text: String,
}

impl Shared {
    pub fn new(rig: &Rig, booth_name: &str) -> Self {
        Self {
            rig: rig.clone(),
            booth_name: booth_name.to_owned(),
            devices: None,
            enrolled: None,
            is_lit: false,
            picture: None,
            sighting: Sighting::default(),
            named: Vec::new(),
            log: VecDeque::new(),
            outbox: Vec::new(),
        }
    }

    pub fn dome(&mut self, command: DomeCommand) {
        self.outbox.push(Command::Dome(command));
    }

    pub fn watch(&mut self, mode: Mode, lit: bool) {
        self.sighting.recognition = None;
        self.dome(DomeCommand::Watch { mode, lit });
    }

    pub fn records(&mut self, command: RecordsCommand) {
        self.outbox.push(Command::Records(command));
    }

    /// Give ids and never names, which must not outlast an erasure on the screen.
    pub fn log(&mut self, style: Style, text: impl Into<String>) {
        let (time, text) = (jiff::ZonedDateTime::now(), text.into());
        self.log.push_front(Logged { time, style, text });
        self.log.truncate(LOG_LINES);
    }
}

pub fn name_of(person: &Person) -> &str {
    person
        .details
        .name
        .as_ref()
        .map_or("(no name)", |name| name.as_str())
}

pub fn enrolled_on(person: &Person) -> jiff::civil::Date {
    person
        .details
        .enrolled
        .to_zoned_datetime(jiff::tz::TimeZone::system())
        .date()
}

/// A message that begins in lower case, as errors and findings do, made to stand alone.
pub fn sentence(text: impl ToString) -> String {
    let text = text.to_string();
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
