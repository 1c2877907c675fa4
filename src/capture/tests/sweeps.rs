//! A sweep's order, pace and verdicts, with sound devices.

use super::*;
use crate::rig::{Calibration, MeasuredLight};
use vision::generated::Glasses;
use vision::picture::Plane;

#[tokio::test(start_paused = true)]
async fn a_sweep_keeps_its_pace_and_files_each_picture_under_its_own_light() {
    let mut harness = Harness::new(person(1)).await;
    let started = Instant::now();
    let capture = harness.capture().await.unwrap();
    assert_eq!((&capture.findings, &harness.retaken), (&vec![], &vec![]));

    let ons = harness.switch_ons();
    let singly: Vec<u32> = ons[..10]
        .iter()
        .map(|(_, lights)| lights.0.ilog2() + 1)
        .collect();
    assert_eq!(singly, [1, 6, 3, 5, 7, 4, 9, 8, 2, 1]);
    assert!(
        ons.len() == 11 && ons[10].1.count() > 1,
        "the portrait is under a mix"
    );
    let gap = Duration::from_millis(334);
    assert!(ons.windows(2).all(|pair| pair[1].0 - pair[0].0 >= gap));
    let dark_again = harness.simulator.board().changes().last().unwrap().0;
    assert!(
        dark_again - started <= (gap * 11).mul_f32(1.15),
        "{:?}",
        dark_again - started
    );

    // Independently of the board: each picture is most like this head lit from its stated direction.
    let (face, directions) = (Head::generate(1).face(1.0), harness.setup.rig.directions());
    let likeness = |a: &Plane, b: &Plane| {
        let (a, b) = (a.binned(8), b.binned(8));
        a.zip(&b, |a, b| a * b).mean() / b.map(|b| b * b).mean().sqrt()
    };
    let renders: Vec<Plane> = directions.iter().map(|&light| face.crop(light)).collect();
    assert_eq!(capture.pictures.len(), 9);
    for picture in &capture.pictures {
        let scores = renders
            .iter()
            .map(|render| likeness(&picture.plane, render));
        let (_, likest) = scores
            .zip(&directions)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap();
        assert_eq!(picture.light, Some(*likest));
    }
}

#[tokio::test(start_paused = true)]
async fn only_the_light_that_failed_is_taken_again() {
    for (fault, expected) in [
        ("fidget@2", Flaw::Moved.at(light(2))),
        ("fidget@6", Flaw::Moved.at(light(6))),
        ("blink@9", Flaw::Blink.at(light(9))),
    ] {
        let mut harness = Harness::planted(fault).await;
        let capture = harness.capture().await.unwrap();
        assert_eq!(
            (&harness.retaken, &capture.findings),
            (&vec![expected], &vec![])
        );
        assert_eq!(harness.switch_ons().len(), 12);
    }
}

#[tokio::test(start_paused = true)]
async fn a_refusal_says_what_to_do() {
    for (fault, words) in [
        ("shift@8", "moved during light 2: hold still"),
        ("restless", "hold still"),
        ("off-guide", "guide"),
        ("blur", "check the focus"),
    ] {
        let refusal = Harness::planted(fault).await.refusal().await;
        assert!(
            refusal.is_some_and(|why| why.to_string().contains(words)),
            "{fault}: {refusal:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn an_empty_seat_is_refused() {
    let mut empty = Harness::new(Seat::Empty).await;
    assert!(matches!(
        empty.refusal().await.unwrap().flaw,
        Flaw::Unusable(_)
    ));
    assert_eq!(
        empty.switch_ons().len(),
        1,
        "nothing flashes at an empty seat"
    );
}

#[tokio::test(start_paused = true)]
async fn glare_is_noted_and_neither_coated_glasses_nor_a_head_covering_is() {
    let flaws = async |glasses, head_covering| {
        let head = Head {
            glasses: Some(glasses),
            head_covering,
            ..Head::generate(3)
        };
        let capture = Harness::new(Seat::Person(Sitter::Generated(head)))
            .await
            .capture()
            .await;
        capture.unwrap().findings
    };
    assert_eq!(flaws(Glasses::Clear, true).await, []);
    let glaring = flaws(Glasses::Glaring, false).await;
    assert!(glaring.contains(&Flaw::Glare.at(light(1))), "{glaring:?}");
    assert!(
        !glaring.iter().any(|finding| finding.flaw.refuses()),
        "{glaring:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn closed_eyes_are_taken_again_and_then_hold_up_the_save() {
    let head = Head {
        eyes_closed: true,
        ..Head::generate(3)
    };
    let mut bench = Harness::new(Seat::Person(Sitter::Generated(head))).await;
    let closed = Flaw::Portrait(vision::portrait::Check::EyesOpen).at(Step::Portrait);
    assert_eq!(bench.refusal().await, Some(closed));
    assert!(bench.retaken.contains(&closed));
}

#[tokio::test(start_paused = true)]
async fn no_flash_switches_one_light_on_once() {
    let mut harness = Harness::new(person(4)).await;
    let plan = Plan {
        lights: LightChoice::Steady,
        ..Plan::default()
    };
    let (_, capture) = harness.capture_by(plan).await.unwrap();
    assert_eq!((capture.pictures(), capture.refusal()), (1, None));
    assert_eq!(capture.liveness.name(), "not_checked");
    assert_eq!(harness.switch_ons().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn one_light_out_is_noted_and_two_are_refused() {
    for dead in [1, 5] {
        let capture = Harness::planted(&format!("dead:{dead}"))
            .await
            .capture()
            .await
            .unwrap();
        assert_eq!(
            (capture.pictures(), capture.findings),
            (8, vec![Flaw::Out.at(light(dead))])
        );
    }
    for faults in ["dead:3 dead:4", "dead:1 dead:6"] {
        assert_eq!(
            Harness::planted(faults).await.refusal().await,
            Some(Flaw::LightsOut.into())
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_rig_of_five_lights_in_any_order_works() {
    let Setup { mut rig, matcher } = Arc::into_inner(setup(240)).unwrap();
    rig.lights = [4, 1, 0, 5, 7].map(|nth| rig.lights[nth]).into();
    let capture = Harness::with(Arc::new(Setup { rig, matcher }), person(5))
        .await
        .capture()
        .await
        .unwrap();
    assert_eq!((capture.pictures(), capture.findings), (5, vec![]));
}

#[tokio::test(start_paused = true)]
async fn the_calibration_evens_out_a_weak_light_and_is_recorded() {
    let brightness =
        |capture: &Capture| capture.pictures[2].plane.mean() / capture.pictures[0].plane.mean();
    let sound = brightness(&Harness::new(person(1)).await.capture().await.unwrap());

    let Setup { mut rig, matcher } = Arc::into_inner(setup(240)).unwrap();
    let measured: MeasuredLight = toml::from_str("channel = 3\nstrength = 0.35").unwrap();
    let calibration: Calibration =
        toml::from_str("id = \"c7\"\ndate = \"2026-01-02T03:04:05Z\"").unwrap();
    rig.calibration = Some(Calibration {
        lights: vec![measured],
        ..calibration
    });
    let mut harness = Harness::planted("dim:3").await;
    harness.setup = Arc::new(Setup { rig, matcher });
    let capture = harness.capture().await.unwrap();
    assert!(
        (brightness(&capture) / sound - 1.0).abs() < 0.1,
        "{} for {sound}",
        brightness(&capture)
    );
    assert_eq!(capture.calibration.as_deref(), Some("c7"));
}

#[tokio::test(start_paused = true)]
async fn room_light_is_taken_out_of_the_pictures() {
    let shadow = async |faults| {
        let capture = Harness::planted(faults).await.capture().await.unwrap();
        assert_eq!(capture.refusal(), None);
        // Light 2 is at the picture's left, and reaches none of the right cheek.
        let cheek = |nth: usize| capture.pictures[nth].plane.binned(12).at(11, 8);
        (
            cheek(1) / cheek(0),
            capture.findings.contains(&Flaw::RoomLight.into()),
        )
    };
    let (dim, bright) = (shadow("faded:7").await, shadow("room-light").await);
    assert!(
        (dim.0 - bright.0).abs() < 0.05 && !dim.1 && bright.1,
        "{dim:?} {bright:?}"
    );
}
