//! One decision from the camera, for the commands that have no screen.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::face_tracker::FaceTracker;
use crate::acquisition::{Acquisition, DeviceError};
use crate::capture::{CaptureError, Setup};
use crate::face::NoFace;
use crate::gallery::PersonId;
use crate::matching::{Recognition, SharedIndex, Unusable, Vote};
use crate::runtime::off_runtime;

/// A stranger gets many frames to be lucky in, so a match counts only after this many in a row.
const STREAK: usize = 4;
/// How long to try by the ambient light, and then under a steady one.
const BY_AMBIENT_LIGHT: Duration = Duration::from_millis(1500);
const BY_STEADY_LIGHT: Duration = Duration::from_millis(2500);

/// Looks until there is a steady match, or for a few seconds: by the ambient light, and then, if
/// it `may_light`, under one steady light. Without a steady match it gives the last decision that
/// matched no one, or why there was none. It leaves the dome dark.
pub async fn look(
    acquisition: &mut Acquisition,
    setup: &Arc<Setup>,
    index: &SharedIndex,
    claimed: Option<PersonId>,
    may_light: bool,
) -> Result<Result<Recognition<PersonId>, Unusable>, CaptureError> {
    let looking = async {
        let refreshing = index.clone();
        off_runtime(move || refreshing.refresh()).await?;
        let mut tracker = FaceTracker::new(setup, true);
        tracker.reset_exposure(acquisition).await?;
        let frontal = [setup.rig.frontal().channel];
        let steady = may_light.then_some((&frontal[..], BY_STEADY_LIGHT));
        let (mut vote, mut unmatched) = (Vote::new(), None);
        for (lights, patience) in [(&[][..], BY_AMBIENT_LIGHT)].into_iter().chain(steady) {
            acquisition.shoot(lights).await?;
            let deadline = Instant::now() + patience;
            // A streak that is under way at the deadline may finish, or break.
            while Instant::now() < deadline || vote.streak() > 0 {
                let shot = acquisition.news(Duration::ZERO).await?;
                let probe;
                (tracker, probe) =
                    (acquisition.during(tracker.track(shot)).await).map_err(DeviceError::from)?;
                match probe {
                    None if tracker.face.is_ok() => vote.miss(),
                    None => vote.reset(),
                    Some(probe) => {
                        let (index, claimed) = (index.clone(), claimed.clone());
                        let search = off_runtime(move || index.recognize(&probe, claimed.as_ref()));
                        let frame = acquisition
                            .during(search)
                            .await
                            .map_err(DeviceError::from)??;
                        match vote.add(frame) {
                            Some(found) if vote.streak() >= STREAK => return Ok(Ok(found)),
                            Some(found) if found.matched().is_none() => unmatched = Some(found),
                            _ => {}
                        }
                    }
                }
                tracker.adjust_exposure(acquisition).await?;
            }
        }
        Ok(unmatched.ok_or(tracker.face.err().unwrap_or(NoFace::NotFound.into())))
    };
    let looked = looking.await;
    acquisition.darken();
    looked
}
