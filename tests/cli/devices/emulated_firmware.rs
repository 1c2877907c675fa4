//! The program, through serialport, against the compiled firmware, judged at the pins.

use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::emulator::{Change, Emulator};
use super::office_with_port;
use crate::support::{Office, Ran};

/// A simulated camera and sitter, under the emulated board's lights.
fn enroll(office: &Office, board: &Emulator) -> Command {
    let mut command = office.command(&["enroll", "D1", "--consent", "--sim", "--gallery", "g"]);
    command.env("NINELIGHT_SIM_PORT", &board.port);
    command
}

fn enrolled(office: &Office) -> usize {
    let list = office.run(&["gallery", "list", "--json", "--gallery", "g"]);
    list.exits(0).json().len()
}

fn spawn(mut command: Command) -> Child {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().unwrap()
}

fn signal(child: &mut Child, signal: Signal) -> Option<i32> {
    kill(Pid::from_raw(child.id() as i32), signal).unwrap();
    child.wait().unwrap().code()
}

fn switch_ons(changes: &[Change]) -> Vec<&Change> {
    let before = [&[][..]]
        .into_iter()
        .chain(changes.iter().map(|c| &c.lit[..]));
    let pairs = changes.iter().zip(before);
    pairs
        .filter(|(change, before)| change.lit.iter().any(|light| !before.contains(light)))
        .map(|(change, _)| change)
        .collect()
}

#[test]
#[ignore = "needs the emulator that .ci/firmware builds"]
fn an_enrollment_lights_each_pin_once_and_in_time() {
    let (office, board) = (Office::new(), Emulator::start());
    Ran::of(&mut enroll(&office, &board)).exits(0);
    assert_eq!(enrolled(&office), 1);

    let changes = board.finish();
    let switch_ons = switch_ons(&changes);
    let order: Vec<_> = switch_ons.iter().map(|change| &change.lit[..]).collect();
    let sweep: [&[u32]; 10] = [&[1], &[2], &[3], &[4], &[5], &[6], &[7], &[8], &[9], &[1]];
    let (portrait, before) = order.split_last().unwrap();
    // The order between the two frontal frames is drawn for each sweep.
    let mut before = before.to_vec();
    before[1..9].sort_unstable();
    assert_eq!(before, sweep);
    assert!((2..=4).contains(&portrait.len()), "{portrait:?}");
    for pair in switch_ons.windows(2) {
        assert!(pair[1].at - pair[0].at >= 334.0, "{pair:?}");
    }
    let last = changes.last().unwrap();
    assert!(
        last.lit.is_empty() && last.at - last.last_heard < 10.0,
        "{last:?}"
    );
}

#[test]
#[ignore = "needs the emulator that .ci/firmware builds"]
fn killing_the_host_mid_sweep_leaves_the_pins_dark_in_time() {
    let (office, board) = (Office::new(), Emulator::start());
    let mut host = spawn(enroll(&office, &board));
    board.wait_for(&[4]);
    assert_eq!(signal(&mut host, Signal::SIGKILL), None);

    let dark = board.wait_for(&[]);
    let silence = dark.at - dark.last_heard;
    assert!((400.0..500.0).contains(&silence), "{dark:?}");
    assert_eq!(board.finish(), []);
    assert_eq!(enrolled(&office), 0);
}

#[test]
#[ignore = "needs the emulator that .ci/firmware builds"]
fn light_holds_its_pin_until_a_signal_and_then_puts_it_out_itself() {
    for ending in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        let board = Emulator::start();
        let office = office_with_port(&board.port);
        let mut host = spawn(office.command(&["light", "7"]));
        let lit = board.wait_for(&[7]);
        std::thread::sleep(std::time::Duration::from_secs(1));
        assert_eq!(signal(&mut host, ending), Some(0));

        let [dark] = board.finish().try_into().unwrap();
        assert!(dark.lit.is_empty() && dark.at - lit.at > 500.0, "{dark:?}");
        assert!(dark.at - dark.last_heard < 10.0, "{dark:?}");
    }
}

#[test]
#[ignore = "needs the emulator that .ci/firmware builds"]
fn pulling_the_cable_is_named() {
    let board = Emulator::start();
    let office = office_with_port(&board.port);
    let ran = std::thread::scope(|scope| {
        let host = scope.spawn(|| office.run(&["light", "2"]));
        board.wait_for(&[2]);
        board.finish();
        host.join().unwrap()
    });
    ran.exits(1).says("unplugged");
}

#[test]
#[ignore = "needs the emulator that .ci/firmware builds"]
fn probing_finds_the_dome_and_lights_nothing() {
    let board = Emulator::start();
    let office = office_with_port(&board.port);
    let ran = office.run(&["devices", "--write", "new.toml"]);
    ran.exits(0).says("answers as a dome");
    let written = std::fs::read_to_string(office.path("new.toml")).unwrap();
    assert!(written.contains(&format!("port = {:?}", board.port)));
    assert_eq!(board.finish(), []);
}
