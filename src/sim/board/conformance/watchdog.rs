//! The compiled firmware when it hangs, behind each of Arduino's bootloaders.

use super::boards::{BoardUnderTest, Emulated};
use crate::dome::Lights;
use crate::dome::protocol::{Command, Halt, LineReader, Status};

const OPTIBOOT: &str = "optiboot.hex";
const OLD_BOOTLOADER: &str = "old-bootloader.hex";

fn ask(board: &mut Emulated, command: Command, sequence: u16) -> Option<Status> {
    board.send(&command.to_line(sequence).to_bytes());
    let lines = LineReader::default().read(&board.run(10));
    Status::from_line(lines.first()?)
}

fn light_two(board: &mut Emulated) {
    board.run(400);
    ask(board, Command::Hello, 1);
    let stamp = ask(board, Command::Off, 2)
        .expect("the firmware answers")
        .clock;
    let lights = Lights(0b11);
    ask(board, Command::Light { lights, stamp }, 3);
    assert_eq!(board.lit(), lights);
}

fn started_behind(bootloader: &str) -> Emulated {
    let mut board = Emulated::behind(Some(bootloader));
    board.run(3000);
    board
}

fn halt(board: &mut Emulated) -> Option<Halt> {
    ask(board, Command::Keep, 4)?.halt
}

#[test]
#[ignore = "needs the emulator that .ci/firmware builds"]
fn emulated_firmware_that_hangs_goes_dark_and_starts_again() {
    for mut board in [
        Emulated::new(),
        started_behind(OPTIBOOT),
        started_behind(OLD_BOOTLOADER),
    ] {
        for _ in 0..3 {
            light_two(&mut board);
            board.hang();
            board.run(20);
            assert_eq!(board.lit(), Lights::NONE);
            assert_eq!(halt(&mut board), Some(Halt::Restarted));
        }
    }
}

/// The old bootloader leaves the watchdog running, and is reset by it before it listens.
#[test]
#[ignore = "needs the emulator that .ci/firmware builds"]
fn emulated_firmware_that_hangs_with_interrupts_off_is_reset_and_stays_dark() {
    for (bootloader, answer) in [(OPTIBOOT, Some(Halt::Restarted)), (OLD_BOOTLOADER, None)] {
        let mut board = started_behind(bootloader);
        light_two(&mut board);
        board.freeze();
        board.run(35);
        for _ in 0..50 {
            assert_eq!(board.lit(), Lights::NONE);
            board.run(20);
        }
        assert_eq!(halt(&mut board), answer, "{bootloader}");
    }
}
