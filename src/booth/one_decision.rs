//! One decision from the camera, for the commands that have no screen.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::face_tracker::FaceTracker;
use crate::acquisition::{Acquisition, DeviceError};
use crate::capture::{CaptureError, Finding, Flaw, Halt, Plan, Setup, Sweep, finds_screen};
use crate::runtime::off_runtime;
use office::SharedIndex;
use store::PersonId;
use vision::face::NoFace;
use vision::liveness::{Attack, Liveness, Unchecked};
use vision::matching::{Recognition, Unusable, Vote};

/// A stranger gets many frames to be lucky in, so a match counts only after this many in a row.
const STREAK: usize = 4;
/// How long to try by the ambient light, and then under a steady one.
const BY_AMBIENT_LIGHT: Duration = Duration::from_millis(1500);
const BY_STEADY_LIGHT: Duration = Duration::from_millis(2500);

#[derive(Clone, Copy, PartialEq)]
pub enum Lighting {
    /// No light changes.
    Ambient,
    /// The frontal light comes on if the ambient light does not serve.
    AmbientThenSteady,
    /// The frontal light comes on at once, and is left on.
    Steady,
}

/// Looks until there is a steady match, or for a few seconds. Without a steady match it gives the
/// last decision that matched no one, or why there was none.
pub async fn look(
    acquisition: &mut Acquisition,
    setup: &Arc<Setup>,
    index: &SharedIndex,
    claimed: Option<PersonId>,
    lighting: Lighting,
) -> Result<Result<Recognition<PersonId>, Unusable>, CaptureError> {
    let looking = async {
        let refreshing = index.clone();
        off_runtime(move || refreshing.refresh()).await?;
        let mut tracker = FaceTracker::new(setup, true);
        tracker.reset_exposure(acquisition).await?;
        let frontal = [setup.rig.frontal().channel];
        let stages = match lighting {
            Lighting::Ambient => vec![(&[][..], BY_AMBIENT_LIGHT + BY_STEADY_LIGHT)],
            Lighting::AmbientThenSteady => {
                vec![(&[][..], BY_AMBIENT_LIGHT), (&frontal, BY_STEADY_LIGHT)]
            }
            Lighting::Steady => vec![(&frontal[..], BY_STEADY_LIGHT)],
        };
        let (mut vote, mut unmatched) = (Vote::new(), None);
        for (lights, patience) in stages {
            acquisition.shoot(lights).await?;
            let deadline = Instant::now() + patience;
            // A streak that is under way at the deadline may finish, or break.
            while Instant::now() < deadline || vote.streak() > 0 {
                let shot = acquisition.next_change(Duration::ZERO).await?;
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
    if lighting != Lighting::Steady {
        acquisition.darken();
    }
    looked
}

/// Whether the sitter is `claimed`. Only the steady light is lit until the face matches. The check
/// of liveness follows, and the decision is then on the very face that it checked. With no dome
/// there is no `plan`.
pub async fn verify(
    acquisition: &mut Acquisition,
    setup: &Arc<Setup>,
    index: &SharedIndex,
    claimed: &PersonId,
    plan: Option<Plan>,
) -> Result<(Result<Recognition<PersonId>, Finding>, Liveness), CaptureError> {
    let lighting = plan.map_or(Lighting::Ambient, |_| Lighting::Steady);
    let found = look(acquisition, setup, index, Some(claimed.clone()), lighting).await?;
    let found = found.map_err(|why| Finding::from(Flaw::Unusable(why)));
    let Some(plan) = plan else {
        return Ok((found, Liveness::NotChecked(Unchecked::NoDome)));
    };
    let refused = |finding: Finding| (Err(finding), finding.liveness());
    if !found.as_ref().is_ok_and(|found| found.matched().is_some()) {
        let lit = acquisition.settled().await?;
        return Ok(match finds_screen(acquisition, setup, lit).await? {
            true => refused(Flaw::Attack(Attack::Screen).into()),
            false => (found, Liveness::NotChecked(Unchecked::NoMatch)),
        });
    }
    if let Err(why) = plan.lights.can_check(&setup.rig, &[]) {
        return Ok((found, Liveness::NotChecked(why)));
    }
    Ok(match Sweep::check(acquisition, setup, plan).await {
        Ok((Liveness::Failed(attack), _)) => refused(Flaw::Attack(attack).into()),
        Ok((liveness, probe)) => {
            let (index, claimed) = (index.clone(), claimed.clone());
            let found = off_runtime(move || index.recognize(&probe, Some(&claimed))).await?;
            (Ok(found), liveness)
        }
        Err(Halt::Refused(finding)) => refused(finding),
        Err(Halt::Device(error)) => return Err(error.into()),
    })
}
