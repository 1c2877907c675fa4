//! The `rig` command, and finding the rig for every other command.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use crate::cli::{Exit, Globals, output};
use crate::rig::{Channel, Mistake, Rig, RigError, RigFile, lp};
use vision::Direction;

/// Check the rig file, or exchange its lights with RTI tools
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight rig check")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Report each mistake in the rig file, with its line and a remedy
    #[command(after_help = "Example:\n  ninelight rig check --rig booth-2.toml")]
    Check,
    /// Print a rig file with the lights of an RTI `.lp` file, and this rig's other settings
    #[command(after_help = "Example:\n  ninelight rig import-lp dome.lp > imported.toml")]
    ImportLp {
        /// The `.lp` file
        file: PathBuf,
    },
    /// Print the lights as an RTI `.lp` file, with their measured directions if calibrated
    #[command(after_help = "Example:\n  ninelight rig export-lp > dome.lp")]
    ExportLp,
}

#[derive(Serialize)]
struct ImportedLine<'a> {
    toml: &'a str,
    lights: usize,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct LightLine {
    channel: Channel,
    direction: Direction,
}

#[derive(Serialize)]
struct SoundLine<'a> {
    rig: &'a str,
    ok: bool,
    lights: usize,
    calibration: Option<String>,
    checks_liveness: bool,
}

#[derive(Serialize)]
struct MistakenLine {
    rig: String,
    ok: bool,
    mistakes: Vec<Mistake>,
}

impl Globals {
    pub fn rig_file(&self) -> Result<RigFile> {
        Ok(RigFile::find(self.rig.as_deref())?)
    }

    pub fn rig(&self) -> Result<Rig> {
        Ok(self.rig_file()?.parse()?)
    }
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    match args.action {
        Action::Check => check(globals),
        Action::ImportLp { file } => import(&file, globals),
        Action::ExportLp => export(globals),
    }
}

fn import(path: &Path, globals: &Globals) -> Result<Exit> {
    let lights = lp::read(path)?;
    let directions: Vec<_> = lights.entries.iter().map(|entry| entry.direction).collect();
    // With `> rig.toml`, the shell has already made an empty rig.toml.
    let base = Some(globals.rig_file()?).filter(|file| !file.text.is_empty());
    let text = base
        .unwrap_or_else(RigFile::built_in)
        .with_lights(&directions)?
        .replace("\r\n", "\n");
    let imported = RigFile { path: None, text };
    let mut warnings = lights.warnings;
    if let Err(RigError::Mistaken { mistakes, .. }) = imported.parse_for_board() {
        warnings.extend(mistakes.into_iter().map(|mistake| mistake.problem));
    }
    for warning in &warnings {
        output::note(format_args!("warning: {}: {warning}", path.display()));
    }
    let json = ImportedLine {
        toml: &imported.text,
        lights: directions.len(),
        warnings,
    };
    globals.report(&json, imported.text.trim_end())?;
    Ok(Exit::Done)
}

fn export(globals: &Globals) -> Result<Exit> {
    let rig = globals.rig()?;
    let entries: Vec<_> = rig
        .lights
        .iter()
        .zip(rig.directions())
        .map(|(light, direction)| lp::Entry {
            picture: Some(format!("light-{:02}.png", light.channel.number())),
            direction,
        })
        .collect();
    if globals.json {
        for (light, entry) in rig.lights.iter().zip(&entries) {
            output::json(&LightLine {
                channel: light.channel,
                direction: entry.direction,
            })?;
        }
    } else {
        output::line(lp::write(&entries).trim_end())?;
    }
    Ok(Exit::Done)
}

fn check(globals: &Globals) -> Result<Exit> {
    let file = globals.rig_file()?;
    match file.parse_for_board() {
        Ok(rig) => {
            if let Err(error) = crate::models::practice_matcher(&rig.recognition) {
                output::note(format_args!("warning: {error:#}"));
            }
            let checks_liveness = super::liveness::warn_of_shortfall(&rig, &[]);
            let (name, lights) = (file.name(), rig.lights.len());
            let label = rig.calibration_label(jiff::Timestamp::now());
            let calibration = rig.calibration.map(|calibration| calibration.id);
            globals.report(
                &SoundLine {
                    rig: &name,
                    ok: true,
                    lights,
                    calibration,
                    checks_liveness,
                },
                format_args!("{name}: no mistakes; {lights} lights; {label}"),
            )?;
            Ok(Exit::Done)
        }
        Err(RigError::Mistaken { file, mistakes }) if globals.json => {
            output::json(&MistakenLine {
                rig: file,
                ok: false,
                mistakes,
            })?;
            Ok(Exit::Failed)
        }
        Err(error) => Err(error.into()),
    }
}
