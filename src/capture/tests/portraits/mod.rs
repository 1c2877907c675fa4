//! The portrait that a sweep takes: its lights, its exposure and its retakes.

pub mod real_data;

use image::imageops;

use super::*;
use vision::generated::Glasses;
use vision::portrait::{Assessment, Check};

fn steady() -> Plan {
    Plan {
        lights: crate::capture::LightChoice::Steady,
        ..Plan::default()
    }
}

fn seated(head: Head) -> Seat {
    Seat::Person(Sitter::Generated(head))
}

fn value(assessment: &Assessment, check: Check) -> f32 {
    let found = assessment.checks.iter().find(|one| one.check == check);
    found.unwrap().value
}

/// All but the eye distance, which the tests' small camera cannot give.
fn failed(capture: &Capture) -> Vec<Check> {
    let failed = capture.assessment.failed().map(|one| one.check);
    failed.filter(|&one| one != Check::EyeDistance).collect()
}

#[tokio::test(start_paused = true)]
async fn face_and_backdrop_are_in_range_from_the_lightest_skin_to_the_darkest() {
    let mut harness = Harness::with(setup(360), Seat::Empty).await;
    for (seed, tone) in [(1, 0.0), (3, 0.75), (5, 1.0)] {
        for plan in [Plan::default(), steady()] {
            let head = Head::generate(seed);
            harness.simulator.seat(seated(Head { tone, ..head }));
            let (_, capture) = harness.capture_by(plan).await.unwrap();
            let levels = [Check::Exposure, Check::BackgroundLight];
            let levels = levels.map(|check| value(&capture.assessment, check));
            eprintln!("tone {tone}, {:?}: {levels:?}", plan.lights);
            assert_eq!((capture.refusal(), failed(&capture)), (None, vec![]));
            // With no white pixel, each one on the hair's edge still shows its share of hair.
            let is_white = |pixel: &image::Rgb<u8>| pixel.0.iter().all(|&code| code >= 254);
            let white = capture.portrait.pixels().filter(|pixel| is_white(pixel));
            assert!(white.count() < capture.portrait.len() / 3000, "{tone}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_backdrop_brighter_than_designed_is_brought_into_range_with_no_more_flashes() {
    let mut harness = Harness::with(setup(360), person(1)).await;
    let mut build = harness.simulator.build();
    build.backdrop.as_mut().unwrap().strength = 3.0;
    harness.simulator.rebuild(build);
    let capture = harness.capture().await.unwrap();
    assert_eq!(failed(&capture), []);
    assert!(value(&capture.assessment, Check::BackgroundLight) < 98.0);
    assert_eq!(harness.switch_ons().len(), 11);
}

#[tokio::test(start_paused = true)]
async fn a_blink_in_the_portrait_takes_the_portrait_alone_again() {
    for tone in [0.1, 1.0] {
        let head = Head::generate(2);
        let mut harness = Harness::new(seated(Head { tone, ..head })).await;
        // Channel 10 is the backdrop, which is lit only for the portrait.
        harness.simulator.plant("blink@10".parse().unwrap());
        let capture = harness.capture().await.unwrap();
        let steps: Vec<_> = harness.retaken.iter().map(|one| one.step).collect();
        assert_eq!(steps, [Some(Step::Portrait)], "{tone}");
        assert_eq!((capture.findings, harness.switch_ons().len()), (vec![], 12));
    }
}

#[tokio::test(start_paused = true)]
async fn glasses_that_glare_under_the_frontal_light_do_not_in_the_portrait_and_are_never_called_blur()
 {
    let mut harness = Harness::with(setup(360), Seat::Empty).await;
    for seed in 5..=8 {
        let glasses = Some(Glasses::Glaring);
        let head = Head::generate(seed);
        harness.simulator.seat(seated(Head { glasses, ..head }));
        let (_, frontal) = harness.capture_by(steady()).await.unwrap();
        let swept = harness.capture().await.unwrap();
        let glare = [&frontal, &swept].map(|one| value(&one.assessment, Check::Glare));
        eprintln!("glare under the frontal light, and in the portrait: {glare:?}");
        assert_eq!(frontal.refusal(), Some(Flaw::Portrait(Check::Glare).into()));
        assert_eq!((swept.refusal(), failed(&swept)), (None, vec![]), "{seed}");
        assert!(!failed(&frontal).contains(&Check::Focus), "{seed}");
        let mut findings = frontal.findings.iter().chain(&swept.findings);
        assert!(!findings.any(|one| matches!(one.flaw, Flaw::Blurred | Flaw::Soft)));
    }
}

#[tokio::test(start_paused = true)]
#[ignore = "redraws docs/portrait.png"]
async fn draw_the_frontal_lights_portrait_beside_the_sweeps() {
    let glasses = Some(Glasses::Glaring);
    let head = Head::generate(4);
    let mut harness = Harness::with(setup(768), seated(Head { glasses, ..head })).await;
    let (_, frontal) = harness.capture_by(steady()).await.unwrap();
    let swept = harness.capture().await.unwrap();
    let mut sheet = image::RgbImage::from_pixel(570, 360, [255; 3].into());
    for (left, capture) in [(0, frontal), (290, swept)] {
        let small = imageops::resize(&*capture.portrait, 280, 360, imageops::CatmullRom);
        imageops::replace(&mut sheet, &small, left, 0);
    }
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/portrait.png");
    sheet.save(file).unwrap();
}
