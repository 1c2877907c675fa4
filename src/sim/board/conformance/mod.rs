//! One suite for the compiled firmware and the simulated board, so that they cannot drift apart.

mod boards;
mod host;
mod rules;
mod watchdog;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::dome::Lights;
use crate::dome::protocol::{Command, CommandOutcome, Halt, Line, Status};
use boards::{BoardUnderTest, Emulated, Simulated};
use host::Host;

macro_rules! for_both_boards {
    ($($rule:ident,)*) => {
        mod simulated {
            $(#[test]
            fn $rule() {
                super::rules::$rule(&mut super::Host::new(super::Simulated::new()));
            })*
        }
        mod emulated_firmware {
            $(#[test]
            #[ignore = "needs the emulator that .ci/firmware builds"]
            fn $rule() {
                super::rules::$rule(&mut super::Host::new(super::Emulated::new()));
            })*
        }
    };
}

for_both_boards! {
    says_what_the_specification_shows,
    lights_nothing_until_greeted,
    drives_each_channel_alone,
    goes_dark_when_the_host_falls_silent,
    keeps_switch_ons_apart,
    counts_its_start_as_a_switch_on,
    caps_the_lights_lit_together,
    limits_the_time_lit,
    latches_the_stop_button,
    is_dark_after_a_reset_and_says_so,
    ignores_a_repeated_command,
    ignores_a_delayed_command,
    ignores_half_a_command,
    counts_on_past_the_last_sequence_number,
    goes_dark_under_a_flood,
}

#[derive(Clone, Debug)]
enum Stimulus {
    /// A command, numbered this far on from the last, with a byte perhaps overwritten.
    Send(Command, i16, Option<(prop::sample::Index, u8)>),
    Bytes(Vec<u8>),
    Button(bool),
    Wait(u32),
}

fn any_step() -> impl Strategy<Value = Stimulus> {
    use Command::*;
    let lights = (0..0x800_u16, 0..0x800_u16).prop_map(|(a, b)| Lights(a & b));
    let command = prop_oneof![
        lights.prop_map(|lights| Light { lights, stamp: 0 }),
        prop::sample::select(vec![Hello, Keep, Keep, Off, Release]),
    ];
    let damage = prop::option::weighted(0.2, any::<(prop::sample::Index, u8)>());
    let odd_line = (
        prop::sample::select(&b"HLKORSGh"[..]),
        vec(any::<u16>(), 0..9),
    );
    let odd_line = odd_line.prop_filter("is no light", |(_, fields)| fields.len() != 2);
    prop_oneof![
        12 => (command, -1..6_i16, damage).prop_map(|(c, ahead, damage)| Stimulus::Send(c, ahead, damage)),
        2 => vec(any::<u8>(), 0..150).prop_map(Stimulus::Bytes),
        1 => odd_line.prop_map(|(kind, fields)| Stimulus::Bytes(Line { kind, sequence: 0, fields }.to_bytes())),
        1 => prop::bool::weighted(0.2).prop_map(Stimulus::Button),
        2 => (1..12_u32).prop_map(Stimulus::Wait),
    ]
}

type Seen = (
    Vec<(u8, u16, Option<(CommandOutcome, Option<Halt>)>)>,
    Lights,
);

/// Steps fall every 40 ms, so none is within a line's travel time of the gap or the lease.
fn play(board: impl BoardUnderTest + 'static, steps: &[Stimulus]) -> Vec<Seen> {
    const BEAT_MS: u32 = 40;
    let mut host = Host::new(board);
    host.hello();
    host.ask(Command::Keep);
    host.board.run(BEAT_MS - host::EXCHANGE_MS);
    let seen = steps.iter().map(|step| {
        match step.clone() {
            Stimulus::Send(command, ahead, damage) => {
                host.sequence = host.sequence.wrapping_add_signed(ahead - 1);
                let mut bytes = host.line(command);
                if let Some((at, byte)) = damage {
                    *at.get_mut(&mut bytes) = byte;
                }
                host.board.send(&bytes);
            }
            Stimulus::Bytes(bytes) => host.board.send(&bytes),
            Stimulus::Button(down) => host.board.button(down),
            Stimulus::Wait(beats) => _ = host.board.run(beats * BEAT_MS),
        }
        let told = |line: &Line| Status::from_line(line).map(|s| (s.outcome, s.halt));
        let lines = host.listen(BEAT_MS);
        let answers = lines.iter().map(|l| (l.kind, l.sequence, told(l)));
        (answers.collect(), host.board.lit())
    });
    seen.collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    #[ignore = "needs the emulator that .ci/firmware builds"]
    fn emulated_firmware_and_simulated_board_agree_on_anything(steps in vec(any_step(), 0..80)) {
        prop_assert_eq!(play(Emulated::new(), &steps), play(Simulated::new(), &steps));
    }
}
