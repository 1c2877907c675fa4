//! Each rule of firmware/PROTOCOL.md, as seen on the wire and at the pins.

use super::host::{EXCHANGE_MS, Host};
use crate::dome::protocol::{Command::*, CommandOutcome::*, Halt::*};
use crate::dome::protocol::{Greeting, Line, LineReader, Status};

/// The specification's example is replayed. The clock, and what depends on it, is left out.
pub fn says_what_the_specification_shows(host: &mut Host) {
    let example = include_str!("../../../../firmware/PROTOCOL.md").lines();
    let example: Vec<_> = example.filter(|line| line.starts_with('$')).collect();
    assert!(example.len() >= 8);
    let timeless = |line: &Line| {
        let status = Status::from_line(line).map(|s| (s.outcome, s.halt, s.lit));
        (line.sequence, Greeting::from_line(line), status)
    };
    for [command, answer] in example.as_chunks().0 {
        let sent = |line: &str| format!("{}\r\n", line.split("  ").next().unwrap());
        host.board.send(sent(command).as_bytes());
        let shown = LineReader::default().read(sent(answer).as_bytes());
        assert_eq!(timeless(&host.listen(100)[0]), timeless(&shown[0]));
    }
}

pub fn lights_nothing_until_greeted(host: &mut Host) {
    assert_eq!(host.ask(Release).halt, Some(Restarted));
    assert_eq!((host.light(1), host.lit()), (Halted, 0));
    host.begin(1);
    host.hello();
    assert_eq!(host.lit(), 0);
}

pub fn drives_each_channel_alone(host: &mut Host) {
    host.begin(0);
    for mask in (0..10).map(|bit| 1 << bit) {
        assert_eq!((host.light(mask), host.lit()), (Done, mask));
        assert_eq!(host.keep(1).lit.0, mask);
    }
    assert_eq!(host.ask(Off).lit.0, 0);
    assert_eq!(host.keep(1).lit.0, 0);
}

pub fn goes_dark_when_the_host_falls_silent(host: &mut Host) {
    host.begin(0b101);
    assert_eq!(host.keep(10).lit.0, 0b101);
    host.board.run(445 - EXCHANGE_MS);
    assert_eq!(host.lit(), 0b101);
    host.board.run(10);
    assert_eq!(host.lit(), 0);

    assert_eq!(host.ask(Keep).halt, Some(Lapsed));
    assert_eq!((host.light(0b101), host.lit()), (Halted, 0));
    host.begin(0b101);
}

pub fn keeps_switch_ons_apart(host: &mut Host) {
    host.begin(0b011);
    assert_eq!((host.light(0b111), host.lit()), (TooSoon, 0b011));
    assert_eq!((host.light(0b001), host.lit()), (Done, 0b001));
    // Neither going dark nor a new greeting starts the count again.
    host.hello();
    host.board.run(333 - 4 * EXCHANGE_MS);
    assert_eq!((host.light(0b001), host.lit()), (TooSoon, 0));
    assert_eq!((host.light(0b001), host.lit()), (Done, 0b001));
}

pub fn counts_its_start_as_a_switch_on(host: &mut Host) {
    host.board.reset();
    host.begin(0);
    host.board.run(325 - 3 * EXCHANGE_MS);
    assert_eq!(host.light(1), TooSoon);
    host.board.run(5);
    assert_eq!(host.light(1), Done);
}

pub fn caps_the_lights_lit_together(host: &mut Host) {
    host.begin(0b10_0101_0001);
    host.keep(1);
    for mask in [0b1_1111, 0b11_0101_0001, 1 << 10, 1 << 15, u16::MAX] {
        assert_eq!((host.light(mask), host.lit()), (Forbidden, 0b10_0101_0001));
    }
}

pub fn limits_the_time_lit(host: &mut Host) {
    // Four lights spend 600 s in 150 s, and a new greeting refunds nothing.
    host.begin(0b1111);
    assert_eq!(host.keep(251).left_s, 198);
    host.begin(0b1111);
    assert_eq!(host.keep(123).halt, None);
    let status = host.keep(2);
    assert_eq!((status.halt, status.lit.0), (Some(Resting), 0));

    host.board.run(14_000);
    host.hello();
    assert_eq!(host.ask(Keep).halt, Some(Resting));
    host.board.run(1_000);
    host.begin(1);
}

pub fn latches_the_stop_button(host: &mut Host) {
    host.begin(1);
    host.board.button(true);
    host.board.run(2);
    assert_eq!(host.lit(), 0);
    assert_eq!(host.ask(Release).halt, Some(Stopped));

    host.board.button(false);
    host.hello();
    assert_eq!(host.keep(1).halt, Some(Stopped));
    assert_eq!((host.light(1), host.lit()), (Halted, 0));
    let status = host.ask(Release);
    assert_eq!((status.halt, status.lit.0), (None, 0));
    assert_eq!(host.light(1), Done);
}

pub fn is_dark_after_a_reset_and_says_so(host: &mut Host) {
    host.begin(0b11_0000_0011);
    host.board.reset();
    assert_eq!(host.lit(), 0);
    assert_eq!(host.keep(1).halt, Some(Restarted));
    assert_eq!((host.light(1), host.lit()), (Halted, 0));

    host.board.button(true);
    host.board.reset();
    host.board.run(2);
    host.hello();
    assert_eq!(host.ask(Release).halt, Some(Stopped));
}

pub fn ignores_a_repeated_command(host: &mut Host) {
    host.begin(0);
    let light = host.light_line(1);
    assert_eq!(host.say(&light).outcome, Done);
    host.ask(Off);
    host.board.run(340);
    assert_eq!((host.say(&light).outcome, host.lit()), (Stale, 0));

    // Nor does an echo of a renewal hold a light on.
    assert_eq!(host.light(1), Done);
    let keep = host.line(Keep);
    for _ in 0..500 / EXCHANGE_MS {
        host.board.send(&keep);
        host.board.run(EXCHANGE_MS);
    }
    assert_eq!(host.lit(), 0);
}

pub fn ignores_a_delayed_command(host: &mut Host) {
    host.begin(0);
    let light = host.light_line(1);
    host.board.run(460);
    assert_eq!((host.say(&light).outcome, host.lit()), (Stale, 0));
    assert_eq!(host.light(1), Done);
}

pub fn ignores_half_a_command(host: &mut Host) {
    host.begin(0);
    for length in 0..host.light_line(1).len() - 1 {
        for ending in [&b""[..], b"\n"] {
            let light = host.light_line(1);
            host.board.send(&[&light[..length], ending].concat());
            assert_eq!((host.listen(EXCHANGE_MS), host.lit()), (vec![], 0));
            assert_eq!(host.ask(Keep).outcome, Done);
        }
    }
    assert_eq!(host.light(1), Done);
}

pub fn counts_on_past_the_last_sequence_number(host: &mut Host) {
    host.sequence = u16::MAX - 4;
    host.begin(1);
    assert_eq!(host.keep(3).outcome, Done);
    host.sequence += 0x7FFF;
    assert_eq!(host.ask(Keep).outcome, Stale);
}

/// Answers are longer than commands, so a flood overruns a real board's buffer.
pub fn goes_dark_under_a_flood(host: &mut Host) {
    host.begin(1);
    let echo = Keep.to_line(host.sequence).to_bytes();
    host.board.send(&echo.repeat(500));
    host.board.run(460 - EXCHANGE_MS);
    assert_eq!(host.lit(), 0);
    host.board.run(500);
    host.begin(1);
}
