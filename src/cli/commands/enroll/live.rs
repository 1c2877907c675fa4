//! `enroll` from the camera.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Result, bail};

use super::{Args, unless_signalled};
use crate::acquisition::Acquisition;
use crate::capture::{
    Capture, Finding, Halt, LightChoice, Plan, Progress, RecordingFolder, Setup, Sweep,
};
use crate::cli::{Globals, output};
use crate::runtime::Signals;
use crate::sim::Seat;
use office::Visit;

impl Args {
    pub(super) async fn capture(
        &self,
        globals: &Globals,
        setup: &Arc<Setup>,
        signals: &mut Signals,
        visit: &mut Visit,
    ) -> Result<(Option<Sweep>, Result<Capture, Finding>)> {
        let recording = match &self.record {
            Some(folder) => Some(RecordingFolder::claim(folder, &globals.rig_file()?)?),
            None => None,
        };
        let connector =
            globals.connector_for(self.dome, &setup.rig, Seat::person_named(self.id.as_str()))?;
        let mut acquisition =
            unless_signalled(Acquisition::connect(&connector, &setup.rig), signals).await??;
        let lights = match self.no_flash || !acquisition.has_dome() {
            true => LightChoice::Steady,
            false => LightChoice::Sweep,
        };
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
            match recording {
                Some(folder) => folder.capture(&mut acquisition, setup, plan, &report).await,
                None => (
                    Sweep::capture(&mut acquisition, setup, plan, &report).await,
                    Ok(()),
                ),
            }
        };
        let captured = unless_signalled(capturing, signals).await;
        acquisition.close().await;
        drop(bar);
        (0..retakes.into_inner()).for_each(|_| visit.count_retake());
        let (captured, written) = captured?;
        match (&self.record, written) {
            (Some(folder), Ok(())) => output::note(format_args!(
                "Recorded in {}, with the face unencrypted. Delete it when it has served.",
                folder.display()
            )),
            // The applicant should not sit again for a recording's sake.
            (_, Err(error)) => {
                output::note(format_args!("warning: there is no recording: {error}"))
            }
            (None, Ok(())) => {}
        }
        match captured {
            Ok((sweep, capture)) => Ok((Some(sweep), Ok(capture))),
            Err(Halt::Refused(finding)) => Ok((None, Err(finding))),
            Err(Halt::Device(error)) => bail!("nothing was saved, because {error}"),
        }
    }
}
