//! `enroll` from the camera.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Result, bail};

use super::{Args, unless_signalled};
use crate::acquisition::Acquisition;
use crate::capture::{
    Capture, Destination, Finding, Halt, LightChoice, Plan, Progress, Recorded, Setup, Sweep,
};
use crate::cli::commands::liveness::within_agreement;
use crate::cli::{Globals, output};
use crate::runtime::{Signals, off_runtime};
use crate::sim::Seat;
use office::Visit;
use store::Lighting;

impl Args {
    /// Where the files go that are asked for in `folder`. Call it before any light fires.
    pub(super) fn destination(
        &self,
        globals: &Globals,
        folder: Option<&Path>,
        kind: &str,
    ) -> Result<Option<Destination>> {
        Ok(match folder {
            None => None,
            Some(folder) if globals.is_practice()? => Some(Destination::folder(folder)?),
            Some(_) => Some(Destination::gallery(
                globals.gallery_unchecked()?.address(),
                &self.id,
                kind,
            )),
        })
    }

    /// The light for this sitting: what the flags ask for, but no more than was agreed `before`.
    /// `None` where nothing is lit.
    pub(super) fn lighting(&self, before: Option<Lighting>) -> Option<Lighting> {
        let asked = match (self.no_flash, self.gentle) {
            (true, _) => Lighting::Steady,
            (_, true) => Lighting::Gentle,
            _ if self.from.is_some() || self.dome.no_dome => return None,
            _ => Lighting::Flashes,
        };
        Some(within_agreement(&self.id, asked, before))
    }

    pub(super) async fn capture(
        &self,
        globals: &Globals,
        setup: &Arc<Setup>,
        signals: &mut Signals,
        visit: &mut Visit,
    ) -> Result<(Option<Sweep>, Result<Capture, Finding>)> {
        let destination = self.destination(globals, self.record.as_deref(), "recording")?;
        let connector =
            globals.connector_for(self.dome, &setup.rig, Seat::person_named(self.id.as_str()))?;
        let mut acquisition =
            unless_signalled(Acquisition::connect(&connector, &setup.rig), signals).await??;
        let lights = (visit.applicant.lighting).map_or(LightChoice::Steady, LightChoice::from);
        let plan = Plan {
            lights,
            order: globals.order(),
            insist: self.reason.is_some(),
            face: None,
        };
        let bar = output::progress("Hold still", lights.frames(&setup.rig));
        let retakes = AtomicU32::new(0);
        let report = |progress| match progress {
            Progress::Taking(_) => {}
            Progress::Taken(_) => bar.inc(1),
            Progress::Retaking(finding) => {
                bar.inc_length(1);
                retakes.fetch_add(1, Ordering::Relaxed);
                bar.suspend(|| output::note(format_args!("taking again: {finding}")));
            }
        };
        let capturing = async {
            if destination.is_none() {
                return (
                    Sweep::capture(&mut acquisition, setup, plan, &report).await,
                    None,
                );
            }
            let (captured, recorded) =
                Recorded::capture(&mut acquisition, setup, plan, &report).await;
            (captured, Some(recorded))
        };
        let captured = unless_signalled(capturing, signals).await;
        acquisition.close().await;
        drop(bar);
        (0..retakes.into_inner()).for_each(|_| visit.count_retake());
        let (captured, recorded) = captured?;
        if let Some((recorded, destination)) = recorded.zip(destination) {
            let rig = globals.rig_file()?;
            let keeping =
                off_runtime(move || recorded.keep(&rig, &destination).map(|()| destination));
            match unless_signalled(keeping, signals).await? {
                Ok(destination) => output::note(format_args!("Recorded {destination}")),
                // The applicant should not sit again for a recording's sake.
                Err(error) => output::note(format_args!("warning: there is no recording: {error}")),
            }
        }
        match captured {
            Ok((sweep, capture)) => Ok((Some(sweep), Ok(capture))),
            Err(Halt::Refused(finding)) => Ok((None, Err(finding))),
            Err(Halt::Device(error)) => bail!("nothing was saved, because {error}"),
        }
    }
}
