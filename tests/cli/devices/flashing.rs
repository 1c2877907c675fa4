//! `firmware flash`: the real avrdude against both of Arduino's bootloaders in the emulator, and a
//! scripted avrdude for what they cannot show.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use serialport::{SerialPort, TTYPort};

use super::emulator::Emulator;
use super::office_with_port;
use crate::support::{Office, Ran};

/// Flashes a port that nothing answers on. `script` is the only avrdude, if there is one.
fn flash_with(script: Option<&str>) -> (Ran, String) {
    let (office, (_board, port)) = (Office::new(), TTYPort::pair().unwrap());
    if let Some(script) = script {
        let path = office.path("avrdude");
        fs::write(&path, format!("#!/bin/sh\necho \"$*\" >>calls\n{script}")).unwrap();
        fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    let mut command = office.command(&["firmware", "flash", "--port", &port.name().unwrap()]);
    let ran = Ran::of(command.env("PATH", office.path(".")));
    (
        ran,
        fs::read_to_string(office.path("calls")).unwrap_or_default(),
    )
}

#[test]
fn a_missing_avrdude_or_port_is_named() {
    flash_with(None).0.exits(1).says("apt install avrdude");
    let office = office_with_port("no-such-port");
    office
        .run(&["firmware", "flash"])
        .exits(1)
        .says("no light board at no-such-port");
    office
        .run(&["firmware", "flash", "--sim"])
        .exits(1)
        .says("leave out --sim");
}

#[test]
fn only_a_chip_that_runs_the_image_is_forced_and_a_silent_board_is_a_failure() {
    let chip = |signature: &str| {
        let refusal = format!("echo 'avrdude: device signature = {signature}' >&2; exit 1");
        flash_with(Some(&format!(
            "case \"$*\" in *' -F') exit 0;; esac; {refusal}"
        )))
    };
    let (ran, calls) = chip("0x1e9516 (probably m328pb)");
    ran.exits(1)
        .says("was written, but the board does not greet");
    assert!(
        calls.lines().count() == 2 && calls.ends_with(" -F\n"),
        "{calls}"
    );

    let (ran, calls) = chip("0x1e9406 (probably m168)");
    ran.exits(1).says("could not be flashed").says("m168");
    assert!(
        calls.contains("-b 57600") && !calls.contains(" -F"),
        "{calls}"
    );
}

mod emulated_firmware {
    use super::*;

    fn flashes_a_blank_board(bootloader: &str, baud: u32) {
        let board = Emulator::blank(bootloader);
        let office = office_with_port(&board.port);
        let told = office.run(&["firmware", "flash", "--json"]).exits(0).json();
        assert_eq!(
            told,
            [json!({"port": board.port, "baud": baud, "protocol": 1})]
        );
        office.run(&["light", "3", "--seconds", "0.1"]).exits(0);
        // The bootloader blinks D13, which is no channel.
        let lit = board.finish().into_iter().flat_map(|change| change.lit);
        assert_eq!(
            lit.filter(|&channel| channel <= 10).collect::<Vec<_>>(),
            [3]
        );
    }

    #[test]
    #[ignore = "needs the emulator that .ci/firmware builds"]
    fn a_board_with_optiboot_is_flashed() {
        flashes_a_blank_board("optiboot.hex", 115_200);
    }

    #[test]
    #[ignore = "needs the emulator that .ci/firmware builds"]
    fn a_board_with_the_old_bootloader_is_flashed() {
        flashes_a_blank_board("old-bootloader.hex", 57_600);
    }
}
