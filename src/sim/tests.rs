//! The simulated camera misbehaves as real ones do, or the tests above it would prove nothing.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::*;
use crate::camera::{CameraError, Frame};
use crate::dome::{Dome, Lights};
use vision::generated::Head;
use vision::picture::{Plane, Point, Warp};

struct Harness {
    rig: Rig,
    simulator: Simulator,
    dome: Dome,
    camera: Box<dyn Camera>,
}

impl Harness {
    async fn new(seat: Seat) -> Self {
        let mut rig = Rig::built_in();
        (rig.camera.width, rig.camera.height) = (160, 120);
        let simulator = Simulator::new(&rig);
        simulator.seat(seat);
        let dome = Dome::connect(simulator.link().unwrap(), rig.timing.switch_interval());
        Self {
            dome: dome.await.unwrap(),
            camera: simulator.camera().await.unwrap(),
            simulator,
            rig,
        }
    }

    fn plant(&self, name: &str) {
        self.simulator.plant(name.parse().unwrap());
    }

    fn linear(&self, frame: &Frame) -> Plane {
        self.rig.tone_curve().linearize(&frame.pixels)
    }

    async fn under(&mut self, nth: usize) -> Plane {
        let lit = self.dome.light(&[self.rig.lights[nth].channel]).await;
        let settled = lit.as_ref().unwrap().since + self.rig.timing.settle();
        let frame = self.camera.frame_after(settled).await.unwrap();
        self.linear(&frame)
    }
}

fn someone() -> Seat {
    Seat::Person(Sitter::Generated(Head::generate(2)))
}

fn difference(a: &Plane, b: &Plane) -> f32 {
    a.zip(b, |a, b| (a - b).abs()).mean() / a.mean()
}

#[tokio::test(start_paused = true)]
async fn a_switch_shows_late_and_sweeps_down_one_frame() {
    let mut harness = Harness::new(Seat::GrayCard).await;
    let lit = harness
        .dome
        .light(&[harness.rig.frontal().channel])
        .await
        .unwrap();
    let mut seen = Vec::new();
    for _ in 0..5 {
        let frame = harness.camera.frame_after(lit.since).await.unwrap();
        seen.push((
            harness.simulator.shown(frame.arrived),
            harness.linear(&frame),
        ));
    }
    let (dark, bright) = (seen[0].1.mean(), seen[4].1.mean());
    assert_eq!(
        (&seen[0].0, &seen[4].0),
        (&vec![Lights::NONE], &vec![Lights(1)])
    );
    assert!(bright > 10.0 * dark);
    let (_, torn) = seen.iter().find(|(shown, _)| shown.len() == 2).unwrap();
    let share = |y: usize| torn.row(y).iter().sum::<f32>() / seen[4].1.row(y).iter().sum::<f32>();
    assert!(share(119) > share(0) + 0.3, "{} {}", share(0), share(119));
}

#[tokio::test(start_paused = true)]
async fn three_old_frames_come_first_after_a_pause() {
    let mut harness = Harness::new(Seat::Empty).await;
    sleep(Duration::from_secs(1)).await;
    let resumed = Instant::now();
    for old in [true, true, true, false] {
        assert_eq!(harness.camera.frame().await.unwrap().arrived < resumed, old);
    }
}

#[tokio::test(start_paused = true)]
async fn light_follows_exposure_until_it_clips_or_the_setting_is_ignored() {
    let mut harness = Harness::new(Seat::Target).await;
    let short = harness.under(0).await;
    assert!(short.quantile(1.0) > 0.999 && short.quantile(0.99) < 0.2);
    for (fault, exposure_ms) in [("noisy-cable", 20), ("exposure-ignored", 5)] {
        harness.plant(fault);
        let exposure = Duration::from_millis(exposure_ms);
        assert_eq!(harness.camera.set_exposure(exposure).await, Ok(exposure));
        let ratio = harness.under(0).await.quantile(0.8) / short.quantile(0.8);
        assert!((ratio - 2.0).abs() < 0.1, "{fault}: {ratio}");
    }
}

#[tokio::test(start_paused = true)]
async fn each_camera_fault_ends_in_its_own_error() {
    for (fault, error) in [
        ("stall", CameraError::Stalled),
        ("damaged", CameraError::Damaged),
        ("unplug-camera", CameraError::Unplugged),
        ("replug", CameraError::Unplugged),
    ] {
        let mut harness = Harness::new(Seat::Empty).await;
        harness.plant(fault);
        assert_eq!(harness.camera.frame().await.err(), Some(error));
        harness.simulator.repair();
        harness
            .simulator
            .camera()
            .await
            .unwrap()
            .frame()
            .await
            .unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn a_fidget_spoils_its_own_light_once() {
    let mut harness = Harness::new(someone()).await;
    let still = [harness.under(8).await, harness.under(0).await];
    harness.plant("fidget@1");
    for (nth, expected, moved) in [(8, 0, false), (0, 1, true), (8, 0, false), (0, 1, false)] {
        let change = difference(&still[expected], &harness.under(nth).await);
        assert_eq!(change > 0.17, moved, "light {nth}: {change}");
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_person_changes_shape_with_the_light() {
    let sitter = Sitter::Generated(Head::generate(2));
    for (seat, has_relief) in [
        (Seat::Print(sitter.clone(), crate::sim::Paper::MATTE), false),
        (Seat::Screen(sitter.clone()), false),
        (Seat::Person(sitter), true),
    ] {
        let mut harness = Harness::new(seat).await;
        // Not the frontal light, which glints off a screen's glass.
        let (one, other) = (harness.under(8).await, harness.under(4).await);
        let change = difference(&one, &other.map(|v| v * one.mean() / other.mean()));
        assert_eq!(change > 0.4, has_relief, "{change}");
    }
}

#[tokio::test(start_paused = true)]
async fn armrests_take_the_two_low_lights_off_the_face_and_leave_with_the_sitter() {
    let mut harness = Harness::new(someone()).await;
    let mut face_levels = async |fault: Option<&str>| {
        harness.simulator.seat(someone());
        fault.inspect(|fault| harness.plant(fault));
        let mut levels = Vec::new();
        for nth in 0..9 {
            let face =
                harness
                    .under(nth)
                    .await
                    .warped(&Warp::shift(Point::new(60.0, 40.0)), 40, 50);
            levels.push(face.quantile(0.97));
        }
        levels
    };
    let (shadowed, clear) = (
        face_levels(Some("wheelchair")).await,
        face_levels(None).await,
    );
    let lost = (1..=9).filter(|light| shadowed[light - 1] < 0.5 * clear[light - 1]);
    assert_eq!(lost.collect::<Vec<_>>(), [6, 7], "{shadowed:?} {clear:?}");
}

#[tokio::test(start_paused = true)]
async fn the_backdrop_lights_the_background_evenly_and_leaves_the_face_alone() {
    let mut harness = Harness::new(someone()).await;
    let plain = harness.under(0).await;
    let both = [
        harness.rig.frontal().channel,
        harness.rig.backdrop.unwrap().channel,
    ];
    let lit = harness.dome.light(&both).await.unwrap();
    let frame = harness
        .camera
        .frame_after(lit.since + harness.rig.timing.settle())
        .await;
    let backed = harness.linear(&frame.unwrap());
    for (x, y) in [(10, 10), (150, 10), (10, 70), (150, 70)] {
        assert!(plain.at(x, y) < 0.05 && (backed.at(x, y) - 0.62).abs() < 0.05);
    }
    let face = |picture: &Plane| {
        picture
            .warped(&Warp::shift(Point::new(70.0, 45.0)), 20, 35)
            .mean()
    };
    assert!((face(&backed) / face(&plain) - 1.0).abs() < 0.03);
}
