//! Reading the camera's frames, and passing them on to the live picture.

use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;
use tokio::sync::watch;
use tokio::time::Instant;

use super::frame_signature::{FrameSignature, NOISE};
use super::{Settled, Shot, Tap};
use crate::camera::{Camera, CameraError};

/// Decoding is most of the cost of watching a still scene, so it is sampled this far apart.
const IDLE_SPACING: Duration = Duration::from_millis(150);

/// Holds only the newest frame, so that a slow screen skips frames and delays nothing.
pub type Preview = watch::Sender<Option<Arc<RgbImage>>>;

pub(super) struct FrameReader {
    pub tap: Tap,
    pub latest: Option<(Instant, FrameSignature)>,
    pub preview: Preview,
    previewed: Option<(Instant, FrameSignature)>,
}

impl FrameReader {
    pub fn new(tap: Tap) -> Self {
        Self {
            tap,
            latest: None,
            preview: Preview::default(),
            previewed: None,
        }
    }

    pub async fn read(
        &mut self,
        camera: &mut dyn Camera,
    ) -> Result<(Shot, FrameSignature), CameraError> {
        camera.set_frame_spacing(Duration::ZERO);
        let (shot, signature) = self.read_unseen(camera).await?;
        self.show(&shot, &signature);
        Ok((shot, signature))
    }

    /// Reads on, so that no frame waits in the camera's queue, until the camera fails.
    pub async fn drain(&mut self, camera: &mut dyn Camera) -> CameraError {
        loop {
            if let Err(error) = self.read(camera).await {
                return error;
            }
        }
    }

    pub async fn next_change(
        &mut self,
        camera: &mut dyn Camera,
        patience: Duration,
    ) -> Result<Shot, CameraError> {
        let spacing = IDLE_SPACING.min(camera.frame_timeout() / 4);
        camera.set_frame_spacing(spacing.min(patience));
        loop {
            let (shot, signature) = self.read_unseen(camera).await?;
            let is_news = self.previewed.as_ref().is_none_or(|(at, last)| {
                shot.arrived >= *at + patience || signature.distance(last) > NOISE
            });
            if is_news {
                self.show(&shot, &signature);
                return Ok(shot);
            }
        }
    }

    async fn read_unseen(
        &mut self,
        camera: &mut dyn Camera,
    ) -> Result<(Shot, FrameSignature), CameraError> {
        // On a slow computer a frame is always ready, and whatever is raced against this would starve.
        tokio::task::yield_now().await;
        let frame = camera.frame().await?;
        let signature = FrameSignature::of(&frame.pixels);
        self.latest = Some((frame.arrived, signature.clone()));
        let shot = Shot {
            pixels: Arc::new(frame.pixels),
            arrived: frame.arrived,
            settled: Settled::Clean,
        };
        self.tap.frame(&shot);
        Ok((shot, signature))
    }

    fn show(&mut self, shot: &Shot, signature: &FrameSignature) {
        self.previewed = Some((shot.arrived, signature.clone()));
        self.preview.send_replace(Some(Arc::clone(&shot.pixels)));
    }
}
