//! The real backend against the kernel's `vivid` webcams, which .ci/camera provides.

use std::os::unix::fs::symlink;
use std::time::Duration;

use tokio::time::Instant;
use v4l::control::{Control, Value};
use v4l::video::Capture;
use v4l::{Device, FourCC};

use crate::camera::decode::Decoder;
use crate::camera::multiplanar::{self, MultiplanarStream};
use crate::camera::node::Node;
use crate::camera::source::FrameSource;
use crate::camera::{Camera, CameraError, Encoding, Format, Frame, list, open};
use crate::rig::CameraSettings;

const TIMEOUT: Duration = Duration::from_secs(2);
/// Entries of vivid's "Test Pattern" menu.
const BARS: i64 = 0;
const BLACK: i64 = 5;
const WHITE: i64 = 6;
const RED: i64 = 7;
/// This camera and the next have the multi-planar interface.
const MULTIPLANAR: usize = 4;

/// The world's side of a webcam.
struct Vivid(Device);

impl Vivid {
    fn new(index: usize) -> Self {
        let vivid = Self(Device::new(index).expect(".ci/camera provides vivid"));
        vivid.set("OSD Text Mode", 2);
        vivid
    }

    fn id(&self, name: &str) -> u32 {
        let controls = self.0.query_controls().unwrap();
        controls.iter().find(|c| c.name == name).expect(name).id
    }

    fn set(&self, name: &str, value: i64) {
        let (id, value) = (self.id(name), Value::Integer(value));
        self.0.set_control(Control { id, value }).unwrap();
    }

    fn get(&self, name: &str) -> Value {
        self.0.control(self.id(name)).unwrap().value
    }
}

fn rig(index: usize) -> CameraSettings {
    CameraSettings {
        name: format!("/dev/video{index}"),
        width: 320,
        height: 180,
        fps: 15.0,
        ..CameraSettings::default()
    }
}

async fn refusal(rig: CameraSettings) -> CameraError {
    open(&rig, TIMEOUT).await.err().unwrap()
}

/// Reads past the frames that were already on their way.
async fn failure(camera: &mut dyn Camera) -> CameraError {
    let too_late = Instant::now() + 3 * TIMEOUT;
    camera.frame_after(too_late).await.unwrap_err()
}

#[track_caller]
fn assert_shows(frame: &Frame, color: [u8; 3]) {
    // Within the first of the color bars, which is 75% gray.
    let seen = frame.pixels[(20, 120)].0;
    let close = (0..3).all(|i| seen[i].abs_diff(color[i]) <= 3);
    assert!(close, "{seen:?} is not {color:?}");
}

#[tokio::test]
#[ignore = "needs vivid, which .ci/camera provides"]
async fn the_format_is_exactly_the_rigs_or_refused() {
    let vivid = Vivid::new(0);
    for (width, height, fps) in [(640, 480, 10), (320, 180, 30), (640, 360, 30_u32)] {
        let rig = CameraSettings {
            width,
            height,
            fps: fps as f32,
            ..rig(0)
        };
        let frame = open(&rig, TIMEOUT).await.unwrap().frame().await.unwrap();
        assert_eq!(frame.pixels.dimensions(), (width, height));
        assert_eq!(vivid.0.format().unwrap().fourcc, FourCC::new(b"YUYV"));
        assert_eq!(vivid.0.params().unwrap().interval.denominator, fps);
    }
    let refusal = refusal(CameraSettings {
        fps: 16.0,
        ..rig(0)
    })
    .await;
    assert!(refusal.to_string().contains("nearest is 320x180 at 15 fps"));
}

#[tokio::test]
#[ignore = "needs vivid, which .ci/camera provides"]
async fn controls_are_locked_and_read_back() {
    let vivid = Vivid::new(0);
    vivid.set("Gain, Automatic", 1);
    vivid.set("Brightness", 200);
    let mut camera = open(&CameraSettings { gain: 77, ..rig(0) }, TIMEOUT)
        .await
        .unwrap();
    assert_eq!(vivid.get("Gain, Automatic"), Value::Boolean(false));
    assert_eq!(vivid.get("Gain"), Value::Integer(77));
    assert_eq!(vivid.get("Brightness"), Value::Integer(128));

    let set = camera.set_exposure(Duration::from_millis(5)).await;
    assert_eq!(set, Err(CameraError::NoExposure));
    drop(camera);

    let refusal = refusal(CameraSettings {
        gain: 999,
        ..rig(0)
    })
    .await;
    assert!(
        refusal
            .to_string()
            .contains("gain to 999 (it takes 0 to 255")
    );
}

#[tokio::test]
#[ignore = "needs vivid, which .ci/camera provides"]
async fn after_a_pause_the_first_frame_dated_after_a_change_shows_it() {
    let vivid = Vivid::new(0);
    let mut camera = open(&rig(0), TIMEOUT).await.unwrap();
    for (pattern, color) in [(BLACK, [0; 3]), (WHITE, [255; 3]), (RED, [255, 0, 0])] {
        std::thread::sleep(Duration::from_millis(500));
        vivid.set("Test Pattern", pattern);
        let changed = Instant::now();
        assert!(camera.frame().await.unwrap().arrived < changed);
        let settled = changed + rig(0).frame_period();
        assert_shows(&camera.frame_after(settled).await.unwrap(), color);
    }

    // With nobody reading, the stream is still drained.
    vivid.set("Test Pattern", WHITE);
    std::thread::sleep(Duration::from_secs(2));
    assert_shows(&camera.frame().await.unwrap(), [255; 3]);
}

#[tokio::test]
#[ignore = "needs vivid, which .ci/camera provides"]
async fn a_gray_is_the_same_in_full_and_limited_range() {
    let vivid = Vivid::new(1);
    vivid.set("Test Pattern", BARS);
    for quantization in [1, 2] {
        vivid.set("Quantization", quantization);
        let frame = open(&rig(1), TIMEOUT).await.unwrap().frame().await.unwrap();
        assert_shows(&frame, [191; 3]);
    }
}

#[tokio::test]
#[ignore = "needs vivid, which .ci/camera provides"]
async fn a_camera_in_use_is_busy_and_left_alone() {
    let vivid = Vivid::new(0);
    let mut first = open(&CameraSettings { gain: 5, ..rig(0) }, TIMEOUT)
        .await
        .unwrap();
    let device = rig(0).name;
    assert_eq!(refusal(rig(0)).await, CameraError::Busy { device });
    assert_eq!(vivid.get("Gain"), Value::Integer(5));
    first.frame_after(Instant::now()).await.unwrap();
}

#[tokio::test]
#[ignore = "needs vivid, which .ci/camera provides"]
async fn a_frame_that_the_driver_flags_is_never_passed_on() {
    let vivid = Vivid::new(0);
    let mut camera = open(&rig(0), TIMEOUT).await.unwrap();
    camera.frame_after(Instant::now()).await.unwrap();
    vivid.set("Inject V4L2_BUF_FLAG_ERROR", 1);
    let mut damaged = Vec::new();
    for _ in 0..10 {
        damaged.extend(camera.next_frame().await.err());
    }
    assert_eq!(damaged, [CameraError::Damaged]);
}

#[tokio::test]
#[ignore = "needs vivid, which .ci/camera provides"]
async fn a_stall_times_out_and_the_camera_can_be_opened_again() {
    let vivid = Vivid::new(1);
    let mut camera = open(&rig(1), TIMEOUT).await.unwrap();
    vivid.set("Percentage of Dropped Buffers", 100);
    assert_eq!(failure(&mut *camera).await, CameraError::Stalled);
    drop(camera);

    vivid.set("Percentage of Dropped Buffers", 0);
    open(&rig(1), TIMEOUT).await.unwrap().frame().await.unwrap();
}

#[tokio::test]
#[ignore = "needs vivid, which .ci/camera provides"]
async fn an_unplug_is_named_and_a_stable_name_follows_the_camera_back() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("usb-webcam-video-index0");
    let rig = CameraSettings {
        name: link.to_str().unwrap().into(),
        ..rig(2)
    };
    symlink("/dev/video2", &link).unwrap();
    let mut camera = open(&rig, TIMEOUT).await.unwrap();
    Vivid::new(2).set("Disconnect", 1);
    assert_eq!(failure(&mut *camera).await, CameraError::Unplugged);
    drop(camera);

    // As udev does, when the camera comes back under another number.
    std::fs::remove_file(&link).unwrap();
    let gone = refusal(rig.clone()).await;
    assert!(matches!(gone, CameraError::NotFound { .. }), "{gone}");
    symlink("/dev/video3", &link).unwrap();
    open(&rig, TIMEOUT).await.unwrap().frame().await.unwrap();
}

#[tokio::test]
#[ignore = "needs vivid, which .ci/camera provides"]
async fn a_camera_that_stalls_on_opening_is_let_go() {
    let vivid = Vivid::new(1);
    vivid.set("Percentage of Dropped Buffers", 100);
    assert_eq!(refusal(rig(1)).await, CameraError::Stalled);
    // Were it still held, this would find it busy.
    assert_eq!(refusal(rig(1)).await, CameraError::Stalled);
    vivid.set("Percentage of Dropped Buffers", 0);
    open(&rig(1), TIMEOUT).await.unwrap().frame().await.unwrap();
}

#[test]
#[ignore = "needs vivid, which .ci/camera provides"]
fn each_uncompressed_encoding_streams_and_shows_the_same_gray() {
    let vivid = Vivid::new(1);
    vivid.set("Test Pattern", BARS);
    vivid.set("Quantization", 2);
    let offered = Format::offered_by(&Node::open(&rig(1).name).unwrap().device);
    use Encoding::*;
    for (encoding, by_nokhwa) in [
        (Yuyv, true),
        (Uyvy, false),
        (Nv12, true),
        (Yu12, false),
        (Grey, false),
        (Y16, false),
    ] {
        let of_encoding: Vec<_> = offered
            .iter()
            .filter(|f| f.encoding == encoding)
            .copied()
            .collect();
        let format = Format::choose(&of_encoding, &rig(1)).unwrap();
        let (node, mut source) =
            FrameSource::start(Node::open(&rig(1).name).unwrap(), format, TIMEOUT).unwrap();
        assert_eq!(
            matches!(source, FrameSource::Nokhwa(_)),
            by_nokhwa,
            "{encoding:?}"
        );
        let mut decoder = Decoder::new(encoding, &node.device.format().unwrap(), (320, 180), false);
        let pixels = source
            .next(&node, |raw| decoder.decode(raw.bytes))
            .unwrap()
            .unwrap();
        assert_shows(
            &Frame {
                pixels,
                arrived: Instant::now(),
            },
            [191; 3],
        );
    }
}

#[test]
#[ignore = "needs vivid, which .ci/camera provides"]
fn a_multiplanar_camera_is_listed_and_shows_red_in_each_encoding() {
    let vivid = Vivid::new(MULTIPLANAR);
    vivid.set("Test Pattern", RED);
    let name = rig(MULTIPLANAR).name;
    let listed = list().into_iter().find(|camera| camera.path == name);
    let offered = listed.unwrap().formats;
    use Encoding::*;
    // vivid grants an encoding's first code, so its second is set here.
    for (encoding, code, planes) in [
        (Yuyv, b"YUYV", 1),
        (Nv12, b"NV12", 1),
        (Yu12, b"YU12", 1),
        (Nv12, b"NM12", 2),
        (Yu12, b"YM12", 3),
    ] {
        assert!(encoding.codes().any(|own| own == FourCC::new(code)));
        assert!(offered.iter().any(|format| format.encoding == encoding));
        let node = Node::open(&name).unwrap();
        let wanted = v4l::Format::new(320, 180, FourCC::new(code));
        let (layout, strides) = multiplanar::set_format(&node.device.handle(), &wanted).unwrap();
        assert_eq!(strides.len(), planes);
        let stream = MultiplanarStream::start(node.device.handle(), TIMEOUT).unwrap();
        let mut source = FrameSource::Multiplanar {
            stream,
            layout,
            strides,
        };
        let mut decoder = Decoder::new(encoding, &layout, (320, 180), false);
        let pixels = source.next(&node, |raw| decoder.decode(raw.bytes));
        let (pixels, arrived) = (pixels.unwrap().unwrap(), Instant::now());
        assert_shows(&Frame { pixels, arrived }, [255, 0, 0]);
    }
}

#[tokio::test]
#[ignore = "needs vivid, which .ci/camera provides"]
async fn a_multiplanar_camera_is_fresh_and_its_faults_are_named() {
    let (vivid, rig) = (Vivid::new(MULTIPLANAR + 1), rig(MULTIPLANAR + 1));
    let mut camera = open(&rig, TIMEOUT).await.unwrap();
    for (pattern, color) in [(BLACK, [0; 3]), (WHITE, [255; 3])] {
        vivid.set("Test Pattern", pattern);
        let settled = Instant::now() + rig.frame_period();
        assert_shows(&camera.frame_after(settled).await.unwrap(), color);
    }
    let device = rig.name.clone();
    assert_eq!(refusal(rig.clone()).await, CameraError::Busy { device });

    camera.frame_after(Instant::now()).await.unwrap();
    vivid.set("Inject V4L2_BUF_FLAG_ERROR", 1);
    let mut damaged = Vec::new();
    for _ in 0..10 {
        damaged.extend(camera.next_frame().await.err());
    }
    assert_eq!(damaged, [CameraError::Damaged]);
    drop(camera);

    vivid.set("Percentage of Dropped Buffers", 100);
    assert_eq!(refusal(rig.clone()).await, CameraError::Stalled);
    vivid.set("Percentage of Dropped Buffers", 0);
    let mut camera = open(&rig, TIMEOUT).await.unwrap();
    vivid.set("Disconnect", 1);
    assert_eq!(failure(&mut *camera).await, CameraError::Unplugged);
}
