//! The firmware's rules, restated. One conformance suite holds this and firmware/dome.c together.

use crate::dome::protocol::{Command, CommandOutcome, Greeting, Halt, Line, LineReader, Status};
use crate::dome::{Lights, Limits};

pub const LIMITS: Limits = Limits {
    channels: 10,
    most_lit: 4,
    lease_ms: 450,
    gap_ms: 337,
    allowance_s: 600,
};
const ALLOWANCE_MS: u32 = LIMITS.allowance_s as u32 * 1000;
/// Milliseconds of allowance earned back by each dark millisecond.
const RECOVERY: u32 = 20;

pub struct Logic {
    reader: LineReader,
    lit: Lights,
    halt: Option<Halt>,
    button_down: bool,
    /// The last command's number, once greeted.
    sequence: Option<u16>,
    clock: u16,
    lease_ms: u16,
    gap_ms: u16,
    spent_ms: u32,
    resting: bool,
}

impl Logic {
    pub fn new() -> Self {
        Self {
            reader: LineReader::default(),
            lit: Lights::NONE,
            halt: Some(Halt::Restarted),
            button_down: false,
            sequence: None,
            clock: 0,
            lease_ms: 0,
            gap_ms: LIMITS.gap_ms,
            spent_ms: 0,
            resting: false,
        }
    }

    pub fn lit(&self) -> Lights {
        self.lit
    }

    /// One millisecond passes.
    pub fn tick(&mut self, button_down: bool) {
        self.clock = self.clock.wrapping_add(1);
        self.gap_ms = self.gap_ms.saturating_sub(1);
        self.lease_ms = self.lease_ms.saturating_sub(1);
        self.button_down = button_down;
        self.spent_ms = match self.lit.count() {
            0 => self.spent_ms.saturating_sub(RECOVERY),
            count => ALLOWANCE_MS.min(self.spent_ms + u32::from(count)),
        };
        self.resting =
            self.spent_ms == ALLOWANCE_MS || (self.resting && self.spent_ms > ALLOWANCE_MS / 2);
        if self.lit != Lights::NONE && self.lease_ms == 0 {
            self.stop(Halt::Lapsed);
        }
        self.stop_while_unsafe();
    }

    /// Takes bytes from the host, and gives the answers.
    pub fn receive(&mut self, bytes: &[u8]) -> Vec<Line> {
        let lines = self.reader.read(bytes);
        let answer = |line: &Line| Some(self.answer(Command::from_line(line)?, line.sequence));
        lines.iter().filter_map(answer).collect()
    }

    fn answer(&mut self, command: Command, sequence: u16) -> Line {
        if command == Command::Hello {
            self.lit = Lights::NONE;
            self.sequence = Some(sequence);
            self.halt = self.halt.filter(|&halt| halt == Halt::Stopped);
            self.stop_while_unsafe();
            return Greeting::Known(LIMITS).to_line(sequence);
        }
        let outcome = self.obey(command, sequence);
        let status = Status {
            outcome,
            halt: self.halt,
            lit: self.lit,
            clock: self.clock,
            left_s: ((ALLOWANCE_MS - self.spent_ms) / 1000) as u16,
        };
        status.to_line(sequence)
    }

    fn obey(&mut self, command: Command, sequence: u16) -> CommandOutcome {
        match self.sequence {
            None => return CommandOutcome::Halted,
            Some(last) if sequence.wrapping_sub(last).cast_signed() <= 0 => {
                return CommandOutcome::Stale;
            }
            Some(_) => self.sequence = Some(sequence),
        }
        if command == Command::Release && self.halt == Some(Halt::Stopped) {
            self.halt = None;
            self.stop_while_unsafe();
        }
        if self.halt.is_some() {
            return CommandOutcome::Halted;
        }
        match command {
            Command::Light { lights, stamp } => return self.light(lights, stamp),
            Command::Keep => self.lease_ms = LIMITS.lease_ms,
            Command::Off => self.lit = Lights::NONE,
            Command::Hello | Command::Release => {}
        }
        CommandOutcome::Done
    }

    fn light(&mut self, lights: Lights, stamp: u16) -> CommandOutcome {
        if self.clock.wrapping_sub(stamp) > LIMITS.lease_ms {
            return CommandOutcome::Stale;
        }
        if lights.0 >> LIMITS.channels != 0 || lights.count() > LIMITS.most_lit {
            return CommandOutcome::Forbidden;
        }
        if lights.adds_to(self.lit) {
            if self.gap_ms > 0 {
                return CommandOutcome::TooSoon;
            }
            self.gap_ms = LIMITS.gap_ms;
        }
        self.lit = lights;
        self.lease_ms = LIMITS.lease_ms;
        CommandOutcome::Done
    }

    fn stop_while_unsafe(&mut self) {
        if self.resting {
            self.stop(Halt::Resting);
        }
        if self.button_down {
            self.stop(Halt::Stopped);
        }
    }

    fn stop(&mut self, halt: Halt) {
        self.lit = Lights::NONE;
        self.halt = self.halt.max(Some(halt));
    }
}
