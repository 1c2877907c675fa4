//! A soak of the running booth. The test only sends commands and reads the board's pins, so any
//! darkness that it finds is the product's doing.

use std::sync::Arc;
use std::time::Duration;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use tokio::time::{Instant, sleep, timeout};

use crate::booth::{Booth, DomeCommand, Event, Mode, Options};
use crate::capture::tests::endurance::FAULTS;
use crate::capture::tests::{person, setup};
use crate::capture::{Halt, Progress};
use crate::dome::Lights;
use crate::sim::Simulator;
use office::SharedIndex;
use store::Address;

const ROUNDS: usize = 120;
/// The board's lease, after which it goes dark even if it cannot be told to.
const LEASE: Duration = Duration::from_millis(500);
const DARK: DomeCommand = DomeCommand::Watch {
    mode: Mode::Track,
    lit: false,
};

#[derive(Debug)]
enum Ending {
    Judged,
    DeviceFailed,
    Cancelled,
}

#[tokio::test(start_paused = true)]
#[ignore = "needs a minute"]
async fn however_a_sweep_ends_the_booth_puts_its_lights_out() {
    let mut random = rand_pcg::Pcg32::seed_from_u64(4);
    let setup = setup(72);
    let simulator = Simulator::new(&setup.rig);
    simulator.seat(person(1));
    let index = SharedIndex::new(Address::throwaway().unwrap(), &setup.matcher);
    let mut booth = Booth::open(
        &setup,
        &index,
        Arc::new(simulator.clone()),
        Options::default(),
    );
    let is_dark = || simulator.board().lit_at(Instant::now()) == Lights::NONE;
    let mut endings = [0; 3];
    for _ in 0..ROUNDS {
        wait_until_ready(&mut booth).await;
        let plants = Vec::from_iter((0..random.random_range(0..3)).map(|_| {
            let fault = FAULTS.choose(&mut random).unwrap();
            format!("{fault}@{}", random.random_range(1..=9))
        }));
        for plant in &plants {
            simulator.plant(plant.parse().unwrap());
        }
        let ending = sweep(&mut booth, random.random_range(1..24)).await;
        sleep(LEASE).await;
        assert!(is_dark(), "{ending:?} with {plants:?}");
        // A write that was held up must not light anything when it arrives.
        let dark_since = Instant::now();
        simulator.repair();
        sleep(Duration::from_secs(2)).await;
        let changes = simulator.board().changes();
        let relit = (changes.iter()).any(|&(at, lit)| at > dark_since && lit != Lights::NONE);
        assert!(!relit, "{ending:?} with {plants:?}");
        endings[ending as usize] += 1;
    }
    eprintln!("judged, failed and cancelled: {endings:?}");
    assert!(endings.iter().all(|&count| count >= ROUNDS / 10));
}

/// Ready is when a frame has been searched, which no state but working does.
async fn wait_until_ready(booth: &mut Booth) {
    let ready = async {
        while booth.events.try_recv().is_ok() {}
        booth.send(DARK);
        booth.send(DomeCommand::Resume);
        while !matches!(booth.events.recv().await, Some(Event::Sighted(..))) {}
    };
    timeout(Duration::from_secs(30), ready).await.unwrap();
}

/// Cancels the sweep, as Esc does, if it lasts so many steps.
async fn sweep(booth: &mut Booth, mut steps: usize) -> Ending {
    booth.send(DomeCommand::Capture {
        lights: crate::capture::LightChoice::Sweep,
        insist: true,
        record: None,
    });
    while steps > 0 {
        match booth.events.recv().await.unwrap() {
            Event::Captured(Err(Halt::Device(_))) => return Ending::DeviceFailed,
            Event::Captured(_) => return Ending::Judged,
            Event::Progress(Progress::Taking(_)) => steps -= 1,
            _ => {}
        }
    }
    booth.send(DARK);
    Ending::Cancelled
}
