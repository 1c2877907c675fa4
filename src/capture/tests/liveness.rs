//! People and attacks in the simulated dome, by the sweep and by the gentle check.

use std::path::Path;

use super::*;
use crate::research::liveness::simulated_rows;
use crate::sim::Paper;
use vision::liveness::{Attack, Liveness, Unchecked};

fn plan(lights: LightChoice, seed: u64) -> Plan {
    Plan {
        lights,
        order: Order::Seeded(seed),
        ..Plan::default()
    }
}

async fn verdict(harness: &mut Harness, plan: Plan) -> Liveness {
    match Sweep::check(&mut harness.acquisition, &harness.setup, plan).await {
        Ok((liveness, _)) => liveness,
        Err(Halt::Refused(finding)) => finding.liveness(),
        Err(Halt::Device(error)) => panic!("{error}"),
    }
}

fn attacks(seed: u64) -> [(Seat, Attack); 7] {
    let sitter = || Sitter::Generated(Head::generate(seed));
    let crumpled = Paper {
        crumpled: Some(seed),
        ..Paper::MATTE
    };
    [
        (Seat::Print(sitter(), Paper::MATTE), Attack::Print),
        (Seat::Print(sitter(), Paper::CURVED), Attack::Print),
        (Seat::Print(sitter(), Paper::GLOSSY), Attack::Print),
        (Seat::Print(sitter(), crumpled), Attack::Print),
        (Seat::CutOut(sitter()), Attack::Print),
        (Seat::Screen(sitter()), Attack::Screen),
        (Seat::Replay(sitter(), 1000 + seed), Attack::Replay),
    ]
}

#[tokio::test(start_paused = true)]
async fn a_refusal_names_the_kind_of_attack() {
    for (nth, (seat, attack)) in attacks(2).into_iter().enumerate() {
        // One of each kind for the gentle check, which takes four times the frames.
        let ways = [LightChoice::Sweep, LightChoice::Gentle];
        for &lights in &ways[..1 + usize::from(nth >= 4)] {
            let mut harness = Harness::new(seat.clone()).await;
            let refusal = match harness.capture_by(plan(lights, 2)).await {
                Ok((_, capture)) => {
                    assert_eq!(
                        capture.liveness,
                        Liveness::Failed(attack),
                        "{nth} {lights:?} {:?}",
                        capture.findings
                    );
                    capture.refusal()
                }
                Err(Halt::Refused(finding)) => Some(finding),
                Err(Halt::Device(error)) => panic!("{error}"),
            };
            assert_eq!(
                refusal,
                Some(Flaw::Attack(attack).into()),
                "{nth} {lights:?}"
            );
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_replay_fails_by_its_order_alone() {
    let sitter = Sitter::Generated(Head::generate(3));
    let mut harness = Harness::new(Seat::Replay(sitter, 7)).await;
    assert_eq!(
        verdict(&mut harness, plan(LightChoice::Sweep, 7)).await,
        Liveness::Passed
    );
}

#[tokio::test(start_paused = true)]
async fn the_gentle_check_is_slow_never_dark_and_passes_a_person() {
    let mut harness = Harness::new(person(4)).await;
    let (_, capture) = harness
        .capture_by(plan(LightChoice::Gentle, 1))
        .await
        .unwrap();
    assert_eq!(
        (capture.liveness, capture.refusal(), capture.pictures()),
        (Liveness::Passed, None, 1)
    );
    assert!(capture.relief.is_some());
    let changes = harness.simulator.board().changes();
    let lit: Vec<_> = changes
        .iter()
        .skip_while(|change| change.1 == Lights::NONE)
        .collect();
    assert_eq!(lit.len(), 8);
    assert!(lit[..7].iter().all(|(_, lights)| lights.0 & 1 == 1));
    assert!(
        lit.windows(2)
            .all(|pair| pair[1].0 - pair[0].0 >= Duration::from_secs(2))
    );
}

#[tokio::test(start_paused = true)]
async fn a_print_for_the_portrait_and_a_person_for_the_gentle_check_do_not_pass() {
    let print = Seat::Print(Sitter::Generated(Head::generate(1)), Paper::MATTE);
    let mut harness = Harness::new(print).await;
    let simulator = harness.simulator.clone();
    tokio::spawn(async move {
        tokio::time::sleep(Duration::from_millis(2500)).await;
        simulator.seat(person(2));
    });
    assert_eq!(
        verdict(&mut harness, plan(LightChoice::Gentle, 1)).await,
        Liveness::NotChecked(Unchecked::Spoiled)
    );
}

#[tokio::test(start_paused = true)]
async fn a_dead_light_a_wheelchair_or_a_crooked_dome_refuses_no_one() {
    for (faults, lights) in [
        ("dead:1", LightChoice::Sweep),
        ("crooked:3 wheelchair dead:5", LightChoice::Sweep),
        ("wheelchair room-light", LightChoice::Gentle),
    ] {
        let mut harness = Harness::planted(faults).await;
        assert_eq!(
            verdict(&mut harness, plan(lights, 5)).await,
            Liveness::Passed,
            "{faults}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_dome_too_small_to_tell_enrolls_and_says_that_it_did_not_check() {
    let Setup { mut rig, matcher } = Arc::into_inner(setup(240)).unwrap();
    rig.lights.truncate(3);
    let mut harness = Harness::with(Arc::new(Setup { rig, matcher }), person(5)).await;
    let capture = harness.capture().await.unwrap();
    let unchecked = Liveness::NotChecked(Unchecked::FewLights);
    assert_eq!((capture.liveness, capture.refusal()), (unchecked, None));
}

#[test]
fn a_seed_gives_the_order_that_recordings_count_on() {
    let lights = Vec::from_iter((2..=9).filter_map(Channel::new));
    let order = Order::Seeded(1).of(lights).into_iter().map(Channel::number);
    assert_eq!(Vec::from_iter(order), [6, 3, 5, 7, 4, 9, 8, 2]);
}

#[tokio::test(start_paused = true)]
async fn a_recording_of_the_first_format_replays() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/recording-format-1");
    let replay = Replay::read(&folder).unwrap();
    let Setup { matcher, .. } = Arc::into_inner(setup(240)).unwrap();
    let setup = Arc::new(Setup {
        rig: replay.rig.parse().unwrap(),
        matcher,
    });
    let (_, capture) = replay.run(&setup, &|_| ()).await.unwrap();
    assert_eq!(
        (capture.refusal(), capture.pictures(), capture.liveness),
        (None, 9, Liveness::Passed)
    );
}

#[test]
fn generated_people_of_any_skin_pass_and_attacks_on_them_do_not() {
    for row in simulated_rows(4, &Rig::built_in()) {
        assert_eq!(row.apcer.or(row.bpcer), Some(0.0), "{row:?}");
    }
}

mod endurance {
    use super::*;

    #[tokio::test(start_paused = true)]
    #[ignore = "needs a minute"]
    async fn through_the_whole_simulator_people_pass_and_attacks_do_not() {
        let mut harness = Harness::new(Seat::Empty).await;
        for seed in 10..14 {
            for lights in [LightChoice::Sweep, LightChoice::Gentle] {
                let seats = [person(seed)]
                    .into_iter()
                    .chain(attacks(seed).map(|attack| attack.0));
                for (nth, seat) in seats.enumerate() {
                    harness.simulator.seat(seat);
                    let liveness = verdict(&mut harness, plan(lights, seed)).await;
                    assert_eq!(
                        liveness == Liveness::Passed,
                        nth == 0,
                        "{seed} {lights:?} {nth}: {liveness}"
                    );
                    harness.assert_goes_dark().await;
                    // The board stops lights that get no rest.
                    tokio::time::sleep(std::time::Duration::from_secs(15)).await;
                }
            }
        }
    }
}
