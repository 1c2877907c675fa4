//! `gallery model`: naming and changing the gallery's face embedding.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;

use super::common::{local_time, name_damaged};
use crate::cli::{Exit, Globals, output};
use crate::models;
use crate::rig::RecognitionSettings;
use office::impostors::{FEWEST_MEASURED, calibration_in_force};
use office::{model, settings};
use store::Gallery;

/// Name the gallery's face embedding, or change it and rebuild the templates
///
/// A model other than SFace needs a description beside it, as NAME.toml. It must first tell this
/// gallery's people apart, and gets its own thresholds from them. Only a supervisor may change it.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight gallery model\n  ninelight gallery model arcface.onnx"
)]
pub struct Args {
    /// An ONNX network that takes one aligned face of 112x112 pixels
    file: Option<PathBuf>,
}

/// What decides matches in a gallery.
#[derive(Clone, Serialize)]
pub struct Matching {
    model: String,
    fingerprint: String,
    /// The score that verification needs.
    threshold: f32,
    /// `None` while the gallery assumes a one-camera crowd.
    impostors: Option<Measured>,
}

#[derive(Clone, Serialize)]
struct Measured {
    measured: Timestamp,
    people: usize,
    /// At the model's own threshold for 0.1%.
    rate: f32,
    raised_by: f32,
}

impl Matching {
    /// `None` for a practice gallery, which has no model.
    pub fn of(gallery: &mut Gallery, globals: &Globals) -> Result<Option<Self>> {
        let (settings, rate) = (
            settings::get(gallery)?,
            globals.rig()?.recognition.false_match_rate,
        );
        let model = model::named_in(&settings);
        let calibration = calibration_in_force(&settings, models::built_in_calibration());
        let matching = Self {
            model: model.name,
            fingerprint: format!("{:08x}", model.fingerprint),
            threshold: calibration.thresholds.verification(rate),
            impostors: settings.impostors.map(|last| Measured {
                measured: last.time,
                people: last.people,
                rate: last.rate,
                raised_by: last.raised_by,
            }),
        };
        Ok((!gallery.is_practice()?).then_some(matching))
    }
}

impl fmt::Display for Matching {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (model, fingerprint, threshold) = (&self.model, &self.fingerprint, self.threshold);
        writeln!(
            f,
            "The model is {model} ({fingerprint}), and verification needs {threshold:.3}."
        )?;
        let Some(last) = &self.impostors else {
            return write!(
                f,
                "Until the gallery has {FEWEST_MEASURED} people to measure, it assumes that strangers \
                 look as alike as a crowd before one camera."
            );
        };
        let (time, people, percent) = (local_time(last.measured), last.people, 100.0 * last.rate);
        write!(
            f,
            "On {time}, among {people} people, {percent:.3}% of impostors reached the model's threshold for 0.1%"
        )?;
        match last.raised_by > 0.0 {
            true => write!(
                f,
                ", so every threshold is raised by {:.3}.",
                last.raised_by
            ),
            false => write!(f, "."),
        }
    }
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.existing_gallery()?;
    ensure!(
        !gallery.is_practice()?,
        "a practice gallery has no face embedding; name a real one with --gallery"
    );
    if let Some(file) = args.file {
        change(&mut gallery, file, &globals.rig()?.recognition)?;
    }
    if let Some(matching) = Matching::of(&mut gallery, globals)? {
        globals.report(&matching, &matching)?;
    }
    Ok(Exit::Done)
}

fn change(gallery: &mut Gallery, file: PathBuf, rig: &RecognitionSettings) -> Result<()> {
    settings::must_supervise(gallery)?;
    let matcher = models::matcher_with(rig, &file)?;
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let bar = output::progress("Trying the model", 0);
    let tried = model::change(gallery, &matcher, &name, |done, of| {
        bar.set_length(of as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    output::note(match tried? {
        Some(tried) => format!(
            "It recognized {} of {} people. Every booth now needs it: name it as `embedding` in each \
             rig file.",
            tried.recognized, tried.people
        ),
        None => "Every booth now needs SFace: name no other `embedding` in any rig file.".into(),
    });
    let index = super::open_index(gallery.address().clone(), &matcher)?;
    name_damaged(&index.lock().damaged());
    Ok(())
}
