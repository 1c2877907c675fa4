//! The `models` command.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::cli::{Exit, Globals, output};
use crate::models::{self, DEFAULT_ENDPOINT, DETECTOR, EMBEDDING};
use crate::research::{Dataset, Disturbance, Experiment, Half};

/// Get the face detector and the face embedding, which all work on real faces needs, or tune an embedding
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight models fetch")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download YuNet and SFace from Hugging Face, 11 MB in all, to where every command finds them
    #[command(after_help = "Example:\n  ninelight models fetch\n\n\
        For a booth that is offline, copy both files to a folder and name it in NINELIGHT_MODELS.")]
    Fetch {
        /// Hugging Face, or a mirror of it
        #[arg(long, value_name = "URL", env = "HF_ENDPOINT", default_value = DEFAULT_ENDPOINT)]
        endpoint: String,
    },
    /// Find an embedding's weights and thresholds, and print them for its description
    ///
    /// Each DIR is a data set as for `eval`. Only the first half of its people is used, so that
    /// `eval --half report` stays a fair test. The worst set decides: include one from a single
    /// camera. Name the embedding in NINELIGHT_EMBEDDING or the rig file.
    #[command(
        after_help = "Example:\n  ninelight models tune london portraits yale-b --cropped pie-32/lights"
    )]
    Tune {
        #[arg(value_name = "DIR", required_unless_present = "cropped")]
        sets: Vec<PathBuf>,

        /// A data set whose pictures are face crops already
        #[arg(long, value_name = "DIR")]
        cropped: Vec<PathBuf>,
    },
}

#[derive(Serialize)]
struct Fetched<'a> {
    model: &'a str,
    path: &'a str,
    sha256: &'a str,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    match args.action {
        Action::Fetch { endpoint } => fetch(&endpoint, globals)?,
        Action::Tune { sets, cropped } => tune(&sets, &cropped, globals)?,
    }
    Ok(Exit::Done)
}

fn fetch(endpoint: &str, globals: &Globals) -> Result<()> {
    for model in [&DETECTOR, &EMBEDDING] {
        let path = model.fetch(endpoint)?;
        let fetched = Fetched {
            model: model.role,
            path: &path.to_string_lossy(),
            sha256: model.sha256,
        };
        let text = format!("The {} is at {}", model.role, path.display());
        globals.report(&fetched, text)?;
    }
    Ok(())
}

fn tune(sets: &[PathBuf], cropped: &[PathBuf], globals: &Globals) -> Result<()> {
    let rig = globals.rig()?;
    let mut datasets = Vec::new();
    for folder in sets.iter().chain(cropped) {
        let read = |lights: &[_]| {
            let mut dataset = Dataset::read(folder, lights)?;
            dataset.cropped |= cropped.contains(folder);
            dataset.keep_half(Half::Tuning, false);
            ensure!(
                dataset.subjects.len() > 1 && dataset.probes() > 0,
                "the first half of {folder:?} needs at least two people, and a second picture of some"
            );
            Ok(dataset)
        };
        let dataset = read(&rig.directions())?;
        // A set of sweeps is from one sitting, so its probes are moved. It serves as photos too.
        if dataset.subjects[0].enrollment.len() > 1 {
            datasets.push((read(&[rig.frontal().direction])?, Disturbance::Probes));
            datasets.push((dataset, Disturbance::Probes));
        } else {
            datasets.push((dataset, Disturbance::None));
        }
    }
    let matcher = models::matcher_to_tune(&rig.recognition)?;
    let steps = datasets
        .iter()
        .map(|(one, _)| one.subjects.len() + one.probes());
    let bar = output::progress("Matching", steps.sum());
    let sample = |(dataset, disturbance): &(Dataset, Disturbance)| {
        let experiment = Experiment {
            dataset,
            matcher: matcher.clone(),
            paper: None,
            gallery_size: None,
        };
        experiment.sample(*disturbance, || bar.inc(1))
    };
    let samples: Vec<_> = datasets.iter().map(sample).collect::<Result<_, _>>()?;
    bar.finish_and_clear();
    let calibration = vision::matching::tune(&samples)
        .context("a set has too few pairs of strangers to tune on; give it more people")?;
    let text = toml::to_string(&calibration)?;
    globals.report(&calibration, text.trim_end())?;
    Ok(())
}
