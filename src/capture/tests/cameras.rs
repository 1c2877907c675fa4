//! Whole sweeps through cameras with the quirks that owners report.

use super::*;
use crate::capture::checks::level;

#[tokio::test(start_paused = true)]
async fn light_and_dark_skin_are_well_exposed_whatever_the_camera_does_with_an_exposure() {
    for quirks in [
        "exposure-stops",
        "exposure-stops exposure-late blank-frames",
        "exposure-offset",
        "exposure-stops exposure-unreported",
        "exposure-ceiling mono",
    ] {
        for tone in [0.0, 1.0] {
            let mut harness = Harness::planted(quirks).await;
            let head = Head {
                tone,
                ..Head::generate(6)
            };
            harness
                .simulator
                .seat(Seat::Person(Sitter::Generated(head)));
            harness.reconnect().await;
            let captured = harness.capture().await;
            let capture = captured.unwrap_or_else(|halt| panic!("{quirks}, {tone}: {halt:?}"));
            assert_eq!(capture.refusal(), None, "{quirks}, {tone}");
            // The darkest skin needs 30 ms, which the last two of these cannot be made to give.
            let least = if quirks.contains("ceiling") || quirks.contains("unreported") {
                0.02
            } else {
                0.08
            };
            let level = level(&capture.pictures[0].plane);
            assert!((least..0.6).contains(&level), "{quirks}, {tone}: {level}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_coarse_camera_that_ignores_its_exposure_is_still_noticed() {
    for faults in [
        "exposure-stops exposure-ignored",
        "exposure-stops exposure-late auto-exposure",
    ] {
        let mut harness = Harness::planted(faults).await;
        harness.reconnect().await;
        assert_eq!(
            harness.refusal().await,
            Some(Flaw::ExposureIgnored.into()),
            "{faults}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn trying_again_for_a_missing_camera_leaves_the_boards_port_alone() {
    let harness = Harness::planted("reset-on-open unplug-camera").await;
    for _ in 0..3 {
        let connected = Acquisition::connect(&harness.simulator, &harness.setup.rig).await;
        assert!(connected.is_err());
    }
    // Opening the port again would have reset the board, and hung up on this link.
    assert_eq!(harness.acquisition.dome().unwrap().confirm().await, Ok(()));
}
