//! One conversation with a board: numbering commands, and repeating them until they are answered.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::protocol::{Command, Greeting, Limits, Line, LineReader, Status};
use super::{DomeError, Link};

/// An exchange takes about 6 ms on the wire, and a USB adapter may add 16.
const REPEAT_AFTER: Duration = Duration::from_millis(60);
const SILENT_AFTER: Duration = Duration::from_secs(1);
/// Opening the port resets an Arduino, whose bootloader then holds it for up to 3 s.
const BOOTED_AFTER: Duration = Duration::from_secs(4);

pub struct Session {
    link: Box<dyn Link>,
    reader: LineReader,
    sequence: u16,
}

impl Session {
    pub fn new(link: Box<dyn Link>) -> Self {
        Self {
            link,
            reader: LineReader::default(),
            sequence: 0,
        }
    }

    pub async fn greet(&mut self) -> Result<Limits, DomeError> {
        let greeting = self.exchange(Command::Hello, BOOTED_AFTER, Greeting::from_line);
        match greeting.await? {
            Some(Greeting::Known(limits)) => Ok(limits),
            Some(Greeting::Foreign { version }) => Err(DomeError::WrongFirmware(version)),
            None => Err(DomeError::NoGreeting),
        }
    }

    pub async fn ask(&mut self, command: Command) -> Result<Status, DomeError> {
        let status = self.exchange(command, SILENT_AFTER, Status::from_line);
        status.await?.ok_or(DomeError::Silent)
    }

    /// Obeying any command twice is the same as obeying it once, so any copy's answer will do.
    async fn exchange<T>(
        &mut self,
        command: Command,
        timeout: Duration,
        decode: fn(&Line) -> Option<T>,
    ) -> Result<Option<T>, DomeError> {
        let first = self.sequence.wrapping_add(1);
        let give_up = Instant::now() + timeout;
        while Instant::now() < give_up {
            self.send(command);
            let last = self.sequence.wrapping_sub(first);
            let repeat = Instant::now() + REPEAT_AFTER;
            // A port that chatters without pause would never time out.
            while Instant::now() < repeat
                && let Ok(bytes) = timeout_at(repeat, self.link.receive()).await
            {
                let lines = self.reader.read(&bytes.ok_or(DomeError::Unplugged)?);
                let answer = lines
                    .iter()
                    .filter(|line| line.sequence.wrapping_sub(first) <= last)
                    .find_map(decode);
                if answer.is_some() {
                    return Ok(answer);
                }
            }
        }
        Ok(None)
    }

    fn send(&mut self, command: Command) {
        self.sequence = self.sequence.wrapping_add(1);
        self.link.send(&command.to_line(self.sequence).to_bytes());
    }
}

/// Runs even when the runtime is torn down by a panic or an early return.
impl Drop for Session {
    fn drop(&mut self) {
        self.send(Command::Off);
    }
}
