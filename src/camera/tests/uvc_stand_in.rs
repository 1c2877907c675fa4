//! The real backend against the stand-in for the UVC driver in tests/uvc. Its play.py runs these
//! for each camera listing, and says which camera this is in `UVC_CAMERA`.

use std::os::unix::fs::FileExt;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use v4l::control::Value;
use v4l::v4l_sys::*;
use v4l::video::Capture;

use crate::acquisition::{Acquisition, Devices};
use crate::calibration::{CalibrationStep, Measurement};
use crate::camera::decode::Decoder;
use crate::camera::node::Node;
use crate::camera::source::FrameSource;
use crate::camera::*;
use crate::dome::{DomeError, Link};
use crate::rig::{CameraSettings, Rig};
use crate::sim::Board;

const NODE: &str = "/dev/video0";
const TIMEOUT: Duration = Duration::from_secs(2);

fn has(quirk: &str) -> bool {
    let camera = std::env::var("UVC_CAMERA").expect("run .ci/camera");
    camera.contains(&format!("quirk {quirk}"))
}

/// The light in the middle of the ramp, where a brightness of 1 gives 0.55.
fn middle(pixels: &RgbImage) -> f32 {
    let code = pixels[(pixels.width() / 2, pixels.height() / 2)][1];
    (f32::from(code) / 255.0).powf(2.2) / 0.55
}

/// A control's value and its default, if the camera has it.
fn control(id: u32) -> Option<(Value, Value)> {
    let node = Node::open(NODE).unwrap();
    let usual = Value::Integer(node.describe_control(id)?.default_value.into());
    Some((node.device.control(id).unwrap().value, usual))
}

fn is(id: u32, value: i64) -> bool {
    control(id).is_none_or(|(now, _)| now == Value::Integer(value))
}

#[tokio::test]
#[ignore = "needs the stand-in that .ci/camera builds"]
async fn serves_a_dome() {
    let mode = Format::for_dome(&list()[0].formats).unwrap();
    let mut rig = mode.settings(NODE);
    (rig.crop, rig.full_range) = (rig.crop_to(400), has("full-range"));
    let mut camera = open(&rig, TIMEOUT).await.unwrap();

    for id in [
        V4L2_CID_ZOOM_ABSOLUTE,
        V4L2_CID_BRIGHTNESS,
        V4L2_CID_CONTRAST,
        V4L2_CID_GAMMA,
        V4L2_CID_SHARPNESS,
    ] {
        assert!(
            control(id).is_none_or(|(now, usual)| now == usual),
            "{id:x}"
        );
    }
    for id in [
        V4L2_CID_AUTO_WHITE_BALANCE,
        V4L2_CID_FOCUS_AUTO,
        V4L2_CID_BACKLIGHT_COMPENSATION,
    ] {
        assert!(is(id, 0), "{id:x}");
    }
    assert!(is(V4L2_CID_POWER_LINE_FREQUENCY, 1));

    for wanted in [7000, 2500].map(Duration::from_micros) {
        let kept = camera.set_exposure(wanted).await.unwrap();
        assert!(
            (0.5..1.25).contains(&kept.div_duration_f32(wanted)),
            "{kept:?}"
        );
        assert_eq!(camera.set_exposure(kept).await, Ok(kept));
        let frame = camera.frame_after(Instant::now()).await.unwrap();
        assert_eq!(frame.pixels.dimensions(), (532, 400));
        // The stand-in's full scale is 80 ms, and the room adds 2%.
        let seen = middle(&frame.pixels) * 0.08 / 1.02;
        assert!(
            (seen / kept.as_secs_f32() - 1.0).abs() < 0.12,
            "{seen} s for {kept:?}"
        );
    }
}

#[test]
#[ignore = "needs the stand-in that .ci/camera builds"]
fn streams_in_every_mode() {
    let formats = list().remove(0).formats;
    assert!(!formats.is_empty());
    assert!(!has("ranges") || formats.len() == 3 * 4, "{formats:?}");
    for format in formats {
        let (node, mut source) =
            FrameSource::start(Node::open(NODE).unwrap(), format, TIMEOUT).unwrap();
        let nokhwa_can = matches!(
            format.encoding,
            Encoding::Yuyv | Encoding::Nv12 | Encoding::Mjpeg
        ) && format.rate().fract() == 0.0
            && !has("private-buffers");
        assert_eq!(
            matches!(source, FrameSource::Nokhwa(_)),
            nokhwa_can,
            "{format:?}"
        );
        let interval = node.device.params().unwrap().interval;
        assert_eq!(
            (interval.denominator, interval.numerator),
            (format.fps.frames, format.fps.seconds)
        );
        let mut decoder = Decoder::new(
            format.encoding,
            &node.device.format().unwrap(),
            (160, 120),
            has("full-range"),
        );
        let pixels = source
            .next(&node, |raw| decoder.decode(raw.bytes))
            .unwrap()
            .unwrap();
        // Under automatic exposure, or else the exposure that the camera started with.
        let expected = control(V4L2_CID_EXPOSURE_AUTO).map_or(1.02 * 156.0 / 800.0, |_| 0.5);
        assert!(
            (middle(&pixels) - expected).abs() < 0.02,
            "{format:?}: {}",
            middle(&pixels)
        );
    }
}

#[tokio::test]
#[ignore = "needs the stand-in that .ci/camera builds"]
async fn serves_without_a_dome() {
    // A dome may have had it before.
    let mode = Format::for_dome(&list()[0].formats).unwrap();
    drop(open(&mode.settings(NODE), TIMEOUT).await);

    let mut camera = open_automatic(&CameraSettings::default(), TIMEOUT)
        .await
        .unwrap();
    let brightness = middle(&camera.frame().await.unwrap().pixels);
    assert!(brightness > 0.45 || control(V4L2_CID_EXPOSURE_AUTO).is_none() && brightness > 0.1);
    assert!(is(V4L2_CID_AUTO_WHITE_BALANCE, 1) && is(V4L2_CID_FOCUS_AUTO, 1));
}

#[tokio::test]
#[ignore = "needs the stand-in that .ci/camera builds"]
async fn names_the_frames_that_the_driver_flags() {
    let mut camera = open(&CameraSettings::default(), TIMEOUT).await.unwrap();
    let mut errors = Vec::new();
    for _ in 0..12 {
        errors.extend(camera.next_frame().await.err());
    }
    errors.dedup();
    assert_eq!(errors, [CameraError::Damaged]);
}

/// The stall is in nokhwa's own wait for its first frame.
#[tokio::test]
#[ignore = "needs the stand-in that .ci/camera builds"]
async fn is_let_go_after_a_stall_on_opening() {
    let rig = CameraSettings::default();
    assert_eq!(
        open(&rig, Duration::ZERO).await.err(),
        Some(CameraError::Stalled)
    );
    open(&rig, TIMEOUT).await.unwrap().frame().await.unwrap();
}

/// The simulated board, and the real backend.
struct HalfReal(Board);

impl Devices for HalfReal {
    fn link(&self) -> Result<Box<dyn Link>, DomeError> {
        self.0.open()
    }

    fn camera(&self) -> Pending<'_, Box<dyn Camera>> {
        Box::pin(async { open(&CameraSettings::default(), TIMEOUT).await })
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs the stand-in that .ci/camera builds"]
async fn is_calibrated_to_its_true_gamma() {
    let (devices, mut rig) = (HalfReal(Board::new()), Rig::built_in());
    (rig.camera.width, rig.camera.height) = (640, 480);
    rig.timing.settle_ms = 300;
    let lit = std::fs::File::create(std::env::var("UVC_DEV").unwrap() + "/lit").unwrap();
    let board = devices.0.clone();
    tokio::spawn(async move {
        while lit
            .write_all_at(&[board.lit_at(Instant::now()).count() as u8], 0)
            .is_ok()
        {
            sleep(Duration::from_millis(10)).await;
        }
    });
    let mut acquisition = Acquisition::connect(&devices, &rig).await.unwrap();
    let measured = CalibrationStep::Response.run(&mut acquisition, &rig).await;
    let Ok(Measurement::Response(curve)) = measured else {
        panic!("{measured:?}");
    };
    println!("gamma {}", curve.gamma());
    assert!((curve.gamma() - 2.2).abs() < 0.05, "{curve:?}");
}
