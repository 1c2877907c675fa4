//! The lines that pass between host and board, as firmware/PROTOCOL.md specifies them.

use std::time::Duration;

use crc::{CRC_16_IBM_3740, Crc};

use super::Lights;

pub const VERSION: u16 = 1;
pub const BAUD: u32 = 115_200;

/// The most characters between a line's `$` and its end.
const LONGEST_LINE: usize = 64;
const CHECKSUM: Crc<u16> = Crc::<u16>::new(&CRC_16_IBM_3740);

/// One message in either direction: `$L 002A 0004 1F40*` and a checksum.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub kind: u8,
    pub sequence: u16,
    pub fields: Vec<u16>,
}

impl Line {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut body = format!("{} {:04X}", char::from(self.kind), self.sequence);
        body.extend(self.fields.iter().map(|field| format!(" {field:04X}")));
        format!("${body}*{:04X}\n", CHECKSUM.checksum(body.as_bytes())).into_bytes()
    }

    fn parse(text: &[u8]) -> Option<Self> {
        let (body, checksum) = text.split_last_chunk()?;
        if word(b'*', checksum)? != CHECKSUM.checksum(body) {
            return None;
        }
        let (&kind, words) = body.split_first()?;
        let (words, []) = words.as_chunks() else {
            return None;
        };
        let mut words = words.iter().map(|text| word(b' ', text));
        Some(Self {
            kind,
            sequence: words.next()??,
            fields: words.collect::<Option<_>>()?,
        })
    }
}

/// Four capital hexadecimal digits after a separator.
fn word(separator: u8, [first, digits @ ..]: &[u8; 5]) -> Option<u16> {
    let value = digits.iter().try_fold(0, |value, digit| {
        let digit = b"0123456789ABCDEF".iter().position(|d| d == digit)?;
        Some(value << 4 | digit as u16)
    });
    value.filter(|_| *first == separator)
}

/// Picks the sound lines out of a stream of bytes, and passes over all else.
#[derive(Default)]
pub struct LineReader {
    begun: Option<Vec<u8>>,
}

impl LineReader {
    pub fn read(&mut self, bytes: &[u8]) -> Vec<Line> {
        bytes.iter().filter_map(|&byte| self.push(byte)).collect()
    }

    fn push(&mut self, byte: u8) -> Option<Line> {
        match (byte, &mut self.begun) {
            (b'$', begun) => *begun = Some(Vec::new()),
            (b'\n' | b'\r', begun) => return Line::parse(&begun.take()?),
            (_, Some(text)) if text.len() < LONGEST_LINE => text.push(byte),
            (_, begun) => *begun = None,
        }
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    /// Begins a conversation: goes dark, and clears any halt but the stop button's.
    Hello,
    /// `stamp` is the clock from a recent [`Status`], so that a delayed command lights nothing.
    Light {
        lights: Lights,
        stamp: u16,
    },
    /// Renews the lease on whatever is lit.
    Keep,
    Off,
    /// Clears the stop button's halt, once the button is out.
    Release,
}

impl Command {
    pub fn to_line(self, sequence: u16) -> Line {
        let (kind, fields) = match self {
            Self::Hello => (b'H', vec![]),
            Self::Light { lights, stamp } => (b'L', vec![lights.0, stamp]),
            Self::Keep => (b'K', vec![]),
            Self::Off => (b'O', vec![]),
            Self::Release => (b'R', vec![]),
        };
        Line {
            kind,
            sequence,
            fields,
        }
    }

    pub fn from_line(line: &Line) -> Option<Self> {
        match (line.kind, &line.fields[..]) {
            (b'H', []) => Some(Self::Hello),
            (b'L', &[lights, stamp]) => Some(Self::Light {
                lights: Lights(lights),
                stamp,
            }),
            (b'K', []) => Some(Self::Keep),
            (b'O', []) => Some(Self::Off),
            (b'R', []) => Some(Self::Release),
            _ => None,
        }
    }
}

/// What a board has and enforces, from its greeting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub channels: u16,
    pub most_lit: u16,
    /// How long light outlasts the last word from the host.
    pub lease_ms: u16,
    /// The least time from one switch-on to the next.
    pub gap_ms: u16,
    /// How long one light may stay on. Several together share it.
    pub allowance_s: u16,
}

impl Limits {
    pub fn gap(&self) -> Duration {
        Duration::from_millis(self.gap_ms.into())
    }
}

/// The board's answer to [`Command::Hello`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Greeting {
    Known(Limits),
    /// Only the version is in the same place in every protocol.
    Foreign {
        version: u16,
    },
}

impl Greeting {
    pub fn to_line(self, sequence: u16) -> Line {
        let fields = match self {
            Self::Known(limits) => vec![
                VERSION,
                limits.channels,
                limits.most_lit,
                limits.lease_ms,
                limits.gap_ms,
                limits.allowance_s,
            ],
            Self::Foreign { version } => vec![version],
        };
        Line {
            kind: b'G',
            sequence,
            fields,
        }
    }

    pub fn from_line(line: &Line) -> Option<Self> {
        match (line.kind, &line.fields[..]) {
            (b'G', &[VERSION, channels, most_lit, lease_ms, gap_ms, allowance_s]) => {
                Some(Self::Known(Limits {
                    channels,
                    most_lit,
                    lease_ms,
                    gap_ms,
                    allowance_s,
                }))
            }
            (b'G', &[version, ..]) if version != VERSION => Some(Self::Foreign { version }),
            _ => None,
        }
    }
}

/// What became of a command.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CommandOutcome {
    Done = 0,
    Halted = 1,
    /// Its sequence number or its stamp was old.
    Stale = 2,
    TooSoon = 3,
    /// It named a channel that the board lacks, or too many.
    Forbidden = 4,
}

/// Why the board has gone dark and stays so. A greater halt replaces a lesser one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Halt {
    Restarted = 1,
    Lapsed = 2,
    Resting = 3,
    Stopped = 4,
}

/// The board's answer to every command but [`Command::Hello`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status {
    pub outcome: CommandOutcome,
    pub halt: Option<Halt>,
    pub lit: Lights,
    /// Milliseconds since the board started, wrapping.
    pub clock: u16,
    /// What is left of the allowance.
    pub left_s: u16,
}

impl Status {
    pub fn to_line(self, sequence: u16) -> Line {
        let halt = self.halt.map_or(0, |halt| halt as u16);
        Line {
            kind: b'S',
            sequence,
            fields: vec![
                self.outcome as u16,
                halt,
                self.lit.0,
                self.clock,
                self.left_s,
            ],
        }
    }

    pub fn from_line(line: &Line) -> Option<Self> {
        use {CommandOutcome::*, Halt::*};
        let (b'S', &[outcome, halt, lit, clock, left_s]) = (line.kind, &line.fields[..]) else {
            return None;
        };
        let outcomes = [Done, Halted, Stale, TooSoon, Forbidden];
        let halts = [
            None,
            Some(Restarted),
            Some(Lapsed),
            Some(Resting),
            Some(Stopped),
        ];
        Some(Self {
            outcome: *outcomes.get(usize::from(outcome))?,
            halt: *halts.get(usize::from(halt))?,
            lit: Lights(lit),
            clock,
            left_s,
        })
    }
}
