//! The `liveness` command, and what other commands say of a rig's power to check it.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::capture::{CaptureError, LightChoice, Order, files};
use crate::cli::{Exit, Globals, output};
use crate::rig::{Channel, Rig};
use store::{Lighting, PersonId};
use vision::liveness::{Liveness, Unchecked};

/// With `--sim`, a number that fixes the order of the lights. A real dome's cannot be fixed.
const SEED: &str = "NINELIGHT_SIM_SEED";

/// Tell a face from a print, a screen or a replay, in a folder of one picture a light
///
/// The lights are those of the folder's .lp file, or else the rig's, in the natural order of the
/// pictures' names. Nothing is saved. The exit code is 0 if it passes, and 3 if it fails or cannot
/// be checked.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight liveness sweep-D123\n  \
    ninelight liveness crops --cropped --relief relief.png")]
pub struct Args {
    dir: PathBuf,

    /// The pictures are already face crops, roughly aligned
    #[arg(long)]
    cropped: bool,

    /// Write the relief that the check saw, lit from the side, to this PNG file
    #[arg(long, value_name = "FILE")]
    relief: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    liveness: Liveness,
    likeness: Option<f32>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let (setup, mut warnings) = (globals.setup()?, Vec::new());
    let examination = match files::examine(&args.dir, args.cropped, &setup, &mut warnings) {
        Err(error @ CaptureError::WrongCount { found: 1.., .. }) => {
            warnings.push(format!("{error}; an .lp file can give other lights"));
            Liveness::NotChecked(Unchecked::UnknownLights).into()
        }
        examined => examined?,
    };
    for warning in warnings {
        output::note(format_args!("warning: {warning}"));
    }
    let (liveness, likeness) = (examination.liveness, examination.likeness);
    let hint = match liveness {
        Liveness::NotChecked(Unchecked::NoFace) => {
            " If the pictures are face crops, add --cropped."
        }
        _ => "",
    };
    let report = Report { liveness, likeness };
    globals.report(&report, format_args!("Liveness {liveness}.{hint}"))?;
    if let Some((path, relief)) = args.relief.zip(examination.relief) {
        let written = (relief.to_gray()).save_with_format(&path, image::ImageFormat::Png);
        written.with_context(|| format!("cannot write {path:?}; choose another place"))?;
    }
    Ok(match liveness {
        Liveness::Passed => Exit::Done,
        _ => Exit::Refused,
    })
}

impl Globals {
    pub fn order(&self) -> Order {
        let seed = std::env::var(SEED).ok().filter(|_| self.sim);
        (seed.and_then(|seed| seed.parse().ok())).map_or(Order::Random, Order::Seeded)
    }
}

/// The light that was `asked` for, unless the person has agreed to less.
pub fn within_agreement(id: &PersonId, asked: Lighting, agreed: Option<Lighting>) -> Lighting {
    let Some(less) = agreed.filter(|&agreed| agreed < asked) else {
        return asked;
    };
    let used = match less {
        Lighting::Steady => "changes of light, so one steady light is used",
        _ => "flashes, so the gentle check is used",
    };
    output::note(format_args!(
        "{id} has declined {used}. If they now agree to more, see `ninelight gallery edit --lighting`."
    ));
    less
}

/// Warns of what a rig cannot check without the lights that are `out`. True if its sweep can check.
pub fn warn_of_shortfall(rig: &Rig, out: &[Channel]) -> bool {
    if let Some(shortfall) = shortfall(rig, out) {
        output::note(format_args!("warning: {shortfall}"));
    }
    LightChoice::Sweep.can_check(rig, out).is_ok()
}

fn shortfall(rig: &Rig, out: &[Channel]) -> Option<String> {
    /// With fewer, a replay guesses the order more often than once in 200 tries.
    const LIGHTS_FOR_A_CHALLENGE: usize = 7;
    let unable = |lights: LightChoice| lights.can_check(rig, out).err();
    let working = rig.lights.len().saturating_sub(out.len());
    match (unable(LightChoice::Sweep), unable(LightChoice::Gentle)) {
        (Some(why), _) => Some(format!(
            "liveness will not be checked: {why}; repair or add lights, or move them apart"
        )),
        (_, Some(why)) => Some(format!(
            "liveness will not be checked by the gentle check: {why}; repair or add lights, or move them apart"
        )),
        _ => (working < LIGHTS_FOR_A_CHALLENGE).then(|| {
            format!(
                "a replayed video may guess the order of {working} lights and pass the check of \
                 liveness; use {LIGHTS_FOR_A_CHALLENGE} or more"
            )
        }),
    }
}
