//! A host that says exactly what a test tells it to, with none of the real client's care.

use super::boards::BoardUnderTest;
use crate::dome::Lights;
use crate::dome::protocol::{Command, CommandOutcome, Greeting, Line, LineReader, Status};

/// Time enough for a command and its answer.
pub const EXCHANGE_MS: u32 = 10;

pub struct Host {
    pub board: Box<dyn BoardUnderTest>,
    pub sequence: u16,
    reader: LineReader,
    stamp: u16,
}

impl Host {
    /// Waits out the gap that follows the board's start.
    pub fn new(mut board: impl BoardUnderTest + 'static) -> Self {
        board.run(400);
        Self {
            board: Box::new(board),
            sequence: 0,
            reader: LineReader::default(),
            stamp: 0,
        }
    }

    /// The command with the next number, and the latest stamp if it takes one.
    pub fn line(&mut self, mut command: Command) -> Vec<u8> {
        if let Command::Light { stamp, .. } = &mut command {
            *stamp = self.stamp;
        }
        self.sequence = self.sequence.wrapping_add(1);
        command.to_line(self.sequence).to_bytes()
    }

    pub fn light_line(&mut self, mask: u16) -> Vec<u8> {
        let lights = Lights(mask);
        self.line(Command::Light { lights, stamp: 0 })
    }

    pub fn listen(&mut self, ms: u32) -> Vec<Line> {
        let lines = self.reader.read(&self.board.run(ms));
        if let Some(status) = lines.iter().rev().find_map(Status::from_line) {
            self.stamp = status.clock;
        }
        lines
    }

    /// Also checks that the board tells the truth about its pins.
    #[track_caller]
    pub fn say(&mut self, bytes: &[u8]) -> Status {
        let status = Status::from_line(&self.exchange(bytes)).unwrap();
        assert_eq!(status.lit, self.board.lit());
        status
    }

    #[track_caller]
    pub fn ask(&mut self, command: Command) -> Status {
        let bytes = self.line(command);
        self.say(&bytes)
    }

    #[track_caller]
    pub fn light(&mut self, mask: u16) -> CommandOutcome {
        let bytes = self.light_line(mask);
        self.say(&bytes).outcome
    }

    #[track_caller]
    pub fn hello(&mut self) {
        let bytes = self.line(Command::Hello);
        assert!(Greeting::from_line(&self.exchange(&bytes)).is_some());
    }

    /// Greets, learns the clock, and lights these.
    #[track_caller]
    pub fn begin(&mut self, mask: u16) {
        self.hello();
        self.ask(Command::Keep);
        assert_eq!(self.light(mask), CommandOutcome::Done);
        assert_eq!(self.lit(), mask);
    }

    /// Renews the lease for this many 400 ms spells, and gives the last status.
    pub fn keep(&mut self, spells: u32) -> Status {
        let statuses = (0..spells).map(|_| {
            self.board.run(400 - EXCHANGE_MS);
            self.ask(Command::Keep)
        });
        statuses.collect::<Vec<_>>().pop().unwrap()
    }

    pub fn lit(&self) -> u16 {
        self.board.lit().0
    }

    #[track_caller]
    fn exchange(&mut self, bytes: &[u8]) -> Line {
        self.board.send(bytes);
        let [answer] = self.listen(EXCHANGE_MS).try_into().unwrap();
        answer
    }
}
