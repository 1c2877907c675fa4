//! Hundreds of people, and a thousand sweeps with faults.

use std::process::Command as Process;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::*;
use store::Address;
use vision::face::{Face, guide};

#[tokio::test(start_paused = true)]
#[ignore = "needs a minute"]
async fn two_hundred_people_enroll_at_the_first_sweep_whatever_their_skin() {
    let mut heads: Vec<Head> = (1000..1200).map(Head::generate).collect();
    heads.sort_by(|a, b| a.tone.total_cmp(&b.tone));
    let mut harness = Harness::new(Seat::Empty).await;
    let index = SharedIndex::new(Address::throwaway().unwrap(), &harness.setup.matcher);
    let (mut enrolled, mut retakes) = (Vec::new(), 0);
    for head in heads {
        harness
            .simulator
            .seat(Seat::Person(Sitter::Generated(head)));
        let verdict = match harness.capture().await {
            Ok(capture) => {
                if !capture.findings.is_empty() || !harness.retaken.is_empty() {
                    eprintln!(
                        "noted or retaken: {} {:.2} {:?} {:?}",
                        head.seed, head.tone, capture.findings, harness.retaken
                    );
                }
                let applicant = crate::import::tests::applicant(&head.seed.to_string());
                crate::import::tests::submit(&index, &office::Visit::begin(applicant), &capture)
                    .refusal()
            }
            Err(Halt::Refused(finding)) => Some(finding.flaw.name()),
            Err(Halt::Device(error)) => panic!("{error}"),
        };
        retakes += harness.retaken.len();
        enrolled.push(verdict.is_none());
        if enrolled.last() == Some(&false) {
            eprintln!("seed {}, tone {:.2}: {verdict:?}", head.seed, head.tone);
        }
    }
    let percent =
        |of: &[bool]| 100.0 * of.iter().filter(|&&yes| yes).count() as f32 / of.len() as f32;
    let [all, lightest, darkest] = [&enrolled[..], &enrolled[..40], &enrolled[160..]].map(percent);
    eprintln!("enrolled {all}%: lightest fifth {lightest}%, darkest {darkest}%; {retakes} retakes");
    assert!(all >= 97.0 && (lightest - darkest).abs() <= 3.0);
}

/// Runs alone in a process of its own, where its memory can be told from other tests'.
#[test]
#[ignore = "needs a minute"]
fn a_thousand_faulty_sweeps_keep_no_wrong_frame_and_do_not_grow() {
    const ALONE: &str = "NINELIGHT_SOAK_ALONE";
    if std::env::var_os(ALONE).is_some() {
        return soak();
    }
    let mut again = Process::new(std::env::current_exe().unwrap());
    again
        .args(["--ignored", "--nocapture", "a_thousand_faulty_sweeps"])
        .env(ALONE, "1")
        // Otherwise glibc keeps megabytes of freed memory for each thread, which would count as growth.
        .env("MALLOC_ARENA_MAX", "1")
        .env("MALLOC_MMAP_THRESHOLD_", "131072");
    assert!(again.status().unwrap().success());
}

pub const FAULTS: [&str; 19] = [
    "lag",
    "glitches",
    "noisy-cable",
    "reset",
    "blocked-writes",
    "unplug-board",
    "stop-button",
    "stall",
    "damaged",
    "unplug-camera",
    "replug",
    "auto-exposure",
    "flicker",
    "pwm",
    "dead:4",
    "stuck:6",
    "fidget",
    "blink",
    "restless",
];

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn soak() {
    let mut random = rand_pcg::Pcg32::seed_from_u64(4);
    let mut harness = Harness::with(setup(72), person(1)).await;
    let plan = Plan {
        face: Some(Face::at(guide(96, 72))),
        ..Plan::default()
    };
    let (mut whole, mut doubtful, mut warmed_up) = (0, 0, 0);
    for round in 0..1000 {
        let mut plants = Vec::new();
        for _ in 0..random.random_range(0..3) {
            let plant = format!(
                "{}@{}",
                FAULTS.choose(&mut random).unwrap(),
                random.random_range(1..=9)
            );
            harness.simulator.plant(plant.parse().unwrap());
            plants.push(plant);
        }
        // Judging costs more than all the rest, so most sweeps skip it unless it has something to catch.
        let swept = if round % 20 == 0 {
            harness.capture_by(plan).await.map(drop)
        } else {
            let mut shot =
                Sweep::shoot(&mut harness.acquisition, &harness.setup, plan, &|_| ()).await;
            if let Ok(sweep) = &mut shot
                && !harness.mispaired(sweep).is_empty()
            {
                doubtful += 1;
                let judged = sweep.finish(&mut harness.acquisition, &|_| ()).await;
                let would_be_saved = judged.is_ok_and(|capture| capture.refusal().is_none());
                assert!(
                    !would_be_saved || harness.mispaired(sweep).is_empty(),
                    "{plants:?}"
                );
            }
            // `shoot` leaves its light on. The booth's own soak tests that lights go out.
            harness.acquisition.darken();
            shot.map(drop)
        };
        let is_broken = match swept {
            Err(halt) => matches!(halt, Halt::Device(_)),
            Ok(()) => {
                whole += 1;
                false
            }
        };
        harness.simulator.repair();
        harness.witness.arrivals.lock().unwrap().clear();
        // Long enough for blocked writes to arrive, and for a pulled cable to be back.
        tokio::time::sleep(Duration::from_secs(2)).await;
        if is_broken || harness.acquisition.dome().unwrap().fault().is_some() {
            harness.reconnect().await;
        }
        if round == 200 {
            warmed_up = resident_pages();
        }
    }
    let growth = (resident_pages() - warmed_up) * 4;
    eprintln!(
        "{whole} of 1000 sweeps ran to the end, {doubtful} with a wrong frame left for judging to catch; memory grew by {growth} KB over the last 800"
    );
    assert!(
        (400..900).contains(&whole),
        "the soak must see both outcomes"
    );
    // Keeping as little as one frame of each sweep would add 16 MB.
    assert!(growth < 8 << 10);
}

fn resident_pages() -> i64 {
    let sizes = std::fs::read_to_string("/proc/self/statm").unwrap();
    sizes.split(' ').nth(1).unwrap().parse().unwrap()
}
