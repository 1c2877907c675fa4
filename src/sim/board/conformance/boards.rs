//! The two boards under test, each behind the same wires and a clock that moves only when told.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::time::{Instant, sleep, timeout_at};

use crate::dome::{Lights, Link};
use crate::sim::board::state::BOOT;
use crate::sim::{Board, BoardFault};

/// A board whose firmware has just started.
pub trait BoardUnderTest {
    fn send(&mut self, bytes: &[u8]);
    /// Lets time pass, and gives what the board said.
    fn run(&mut self, ms: u32) -> Vec<u8>;
    fn lit(&self) -> Lights;
    fn button(&mut self, down: bool);
    /// Returns as the firmware starts again.
    fn reset(&mut self);
}

pub struct Simulated {
    runtime: Runtime,
    board: Board,
    link: Box<dyn Link>,
}

impl Simulated {
    pub fn new() -> Self {
        let mut builder = Builder::new_current_thread();
        let runtime = builder.enable_time().start_paused(true).build().unwrap();
        let board = runtime.block_on(async { Board::new() });
        let link = runtime.block_on(async { board.open().unwrap() });
        let mut board = Self {
            runtime,
            board,
            link,
        };
        board.reset();
        board
    }
}

impl BoardUnderTest for Simulated {
    fn send(&mut self, bytes: &[u8]) {
        let _clock = self.runtime.enter();
        self.link.send(bytes);
    }

    fn run(&mut self, ms: u32) -> Vec<u8> {
        self.runtime.block_on(async {
            let end = Instant::now() + Duration::from_millis(ms.into());
            let mut said = Vec::new();
            while let Ok(bytes) = timeout_at(end, self.link.receive()).await {
                said.extend(bytes.unwrap());
            }
            said
        })
    }

    fn lit(&self) -> Lights {
        let _clock = self.runtime.enter();
        self.board.lit_at(Instant::now())
    }

    fn button(&mut self, down: bool) {
        let _clock = self.runtime.enter();
        self.board.inject(match down {
            true => BoardFault::PressStop,
            false => BoardFault::ReleaseStop,
        });
    }

    fn reset(&mut self) {
        self.runtime.block_on(async {
            self.board.inject(BoardFault::Reset);
            sleep(BOOT).await;
        });
    }
}

/// The shipped firmware in tests/emulator, which describes these orders and events.
pub struct Emulated {
    process: Child,
    events: Lines<BufReader<ChildStdout>>,
    pins: u16,
}

impl Emulated {
    pub fn new() -> Self {
        Self::behind(None)
    }

    /// With a bootloader, the firmware is yet to start.
    pub fn behind(bootloader: Option<&str>) -> Self {
        let built = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/emulator");
        let mut process = Command::new(built.join("emulator"))
            .current_dir(&built)
            .args(["ninelight.elf", "script"])
            .args(bootloader)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect(".ci/firmware builds the emulator");
        Self {
            events: BufReader::new(process.stdout.take().unwrap()).lines(),
            process,
            pins: 0,
        }
    }

    pub fn hang(&mut self) {
        self.order("hang", 0);
    }

    pub fn freeze(&mut self) {
        self.order("freeze", 0);
    }

    fn order(&mut self, order: &str, value: u32) {
        let input = self.process.stdin.as_mut().unwrap();
        input
            .write_all(format!("{order} {value}\n").as_bytes())
            .unwrap();
    }
}

impl BoardUnderTest for Emulated {
    fn send(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.order("byte", byte.into());
        }
    }

    fn run(&mut self, ms: u32) -> Vec<u8> {
        self.order("run", ms);
        let mut said = Vec::new();
        loop {
            let event = self.events.next().expect("the firmware runs on").unwrap();
            match event.split(' ').collect::<Vec<_>>()[..] {
                [_, "ran", _] => return said,
                [_, "said", byte] => said.push(byte.parse().unwrap()),
                [_, "pins", mask] => self.pins = mask.parse().unwrap(),
                _ => {}
            }
        }
    }

    /// Channel 1 is pin D2, and the rest follow. D13 is the LED that a bootloader blinks.
    fn lit(&self) -> Lights {
        Lights((self.pins & !(1 << 13)).rotate_right(2))
    }

    fn button(&mut self, down: bool) {
        self.order("button", down.into());
    }

    fn reset(&mut self) {
        self.order("reset", 0);
        self.run(2);
    }
}

impl Drop for Emulated {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
