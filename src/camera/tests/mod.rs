//! Reading frames with a deadline, and the real backend against two stand-ins for a camera.

mod uvc_stand_in;
mod virtual_camera;

use tokio::time::sleep;

use super::*;

const PERIOD: Duration = Duration::from_millis(40);

/// Sends sound (true) and damaged frames in turn, then stalls.
struct Scripted(std::vec::IntoIter<bool>);

impl Camera for Scripted {
    fn next_frame(&mut self) -> Pending<'_, Frame> {
        Box::pin(async {
            sleep(PERIOD).await;
            let (pixels, arrived) = (RgbImage::new(1, 1), Instant::now());
            match self.0.next() {
                Some(true) => Ok(Frame { pixels, arrived }),
                Some(false) => Err(CameraError::Damaged),
                None => std::future::pending().await,
            }
        })
    }

    fn set_exposure(&mut self, exposure: Duration) -> Pending<'_, Duration> {
        Box::pin(async move { Ok(exposure) })
    }

    fn exposure_range(&self) -> RangeInclusive<Duration> {
        PERIOD..=PERIOD
    }

    fn frame_timeout(&self) -> Duration {
        10 * PERIOD
    }
}

/// The outcome, and how many frame periods it took.
async fn read(script: &[bool], after: u32) -> (Result<(), CameraError>, u128) {
    let mut camera: Box<dyn Camera> = Box::new(Scripted(Vec::from(script).into_iter()));
    let start = Instant::now();
    let frame = camera.frame_after(start + after * PERIOD).await;
    let periods = start.elapsed().as_millis() / PERIOD.as_millis();
    (frame.map(drop), periods)
}

#[tokio::test(start_paused = true)]
async fn early_and_damaged_frames_are_passed_over() {
    assert_eq!(read(&[true; 30], 20).await, (Ok(()), 20));
    assert_eq!(read(&[false, false, true], 0).await, (Ok(()), 3));
}

#[tokio::test(start_paused = true)]
async fn a_camera_with_no_sound_frames_times_out_with_its_cause() {
    assert_eq!(read(&[], 0).await, (Err(CameraError::Stalled), 10));
    assert_eq!(read(&[false; 30], 0).await, (Err(CameraError::Damaged), 10));
}
