//! The `calibrate` command.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use crate::acquisition::Acquisition;
use crate::calibration::{
    CalibrationError, CalibrationStep, Circle, Diagnosis, Measurement, directions_in,
};
use crate::cli::{Exit, Globals, output};
use crate::rig::Rig;
use crate::sim::Seat;
use crate::tui;
use vision::Direction;

/// Measure the camera and the lights, with the mirror ball and gray card in the seat
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight calibrate\n  \
                        ninelight calibrate --sim --sim-fault crooked:1\n  \
                        ninelight calibrate --headless --save")]
pub struct Args {
    #[command(subcommand)]
    step: Option<Action>,

    /// Run all four steps and print the results, without the guided screen
    #[arg(long)]
    headless: bool,

    /// Write the printed results to the rig file, without the guided screen
    #[arg(long, global = true)]
    save: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Measure the delay from a switch to a clean frame, and the safe margin
    #[command(after_help = "Example:\n  ninelight calibrate timing --save")]
    Timing,
    /// Measure the camera's tone curve and black level
    #[command(after_help = "Example:\n  ninelight calibrate response --save")]
    Response,
    /// Measure each light's strength, and its fall-off across the face
    #[command(after_help = "Example:\n  ninelight calibrate strength --save")]
    Strength,
    /// Measure each light's direction in the mirror ball, say how to move its mount, and crop a wide view
    #[command(after_help = "Examples:\n  ninelight calibrate sphere --save\n  \
                            ninelight calibrate sphere --from ball-pictures --circle 536,478,421")]
    Sphere {
        /// Read one picture for each light, in name order, taken with a distant camera and lights
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
        /// The ball's center and radius in pixels from the top left [default: found in the picture]
        #[arg(long, value_name = "X,Y,R")]
        circle: Option<Circle>,
    },
    /// Bring back the calibration from before the last save
    #[command(after_help = "Example:\n  ninelight calibrate undo")]
    Undo,
}

#[derive(Serialize)]
struct TimingLine {
    delay_ms: f32,
    settle_ms: u32,
}

#[derive(Serialize)]
struct ResponseLine<'a> {
    black_level: f32,
    gamma: f32,
    light: &'a [f32],
}

#[derive(Serialize)]
struct UnfitLine<'a> {
    findings: &'a [Diagnosis],
}

#[derive(Serialize)]
struct PictureLine<'a> {
    image: &'a str,
    direction: Direction,
}

#[derive(Serialize)]
struct UndoneLine {
    rig: String,
    calibration: Option<String>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let steps = match args.step {
        None if args.headless || args.save || globals.json => CalibrationStep::ALL.to_vec(),
        None => return guided(globals),
        Some(Action::Timing) => vec![CalibrationStep::Timing],
        Some(Action::Response) => vec![CalibrationStep::Response],
        Some(Action::Strength) => vec![CalibrationStep::Strength],
        Some(Action::Sphere { from: None, circle }) => vec![CalibrationStep::Sphere(circle)],
        Some(Action::Sphere {
            from: Some(folder),
            circle,
        }) => {
            anyhow::ensure!(
                !args.save,
                "only what the dome's own camera measures can be saved; leave out --save or --from"
            );
            return from_pictures(&folder, circle, globals);
        }
        Some(Action::Undo) => return undo(globals),
    };
    headless(&steps, args.save, globals)
}

/// The rig to measure with. What the simulator measured says nothing about a real dome.
fn starting_rig(globals: &Globals) -> Result<Rig> {
    let mut rig = globals.rig()?;
    rig.calibration
        .take_if(|old| old.is_simulated() != globals.sim);
    Ok(rig)
}

fn guided(globals: &Globals) -> Result<Exit> {
    tui::Terminal::require()?;
    let (file, rig) = (globals.rig_file()?, starting_rig(globals)?);
    let devices = Arc::new(globals.connector(&rig, Seat::Target)?);
    let session = tui::calibration::run(devices, file, rig, globals.sim);
    output::line(tokio::runtime::Runtime::new()?.block_on(session)?)?;
    Ok(Exit::Done)
}

fn headless(steps: &[CalibrationStep], save: bool, globals: &Globals) -> Result<Exit> {
    let (mut file, mut rig) = (globals.rig_file()?, starting_rig(globals)?);
    let connector = globals.connector(&rig, Seat::Target)?;
    let measured = connector.run_unwatched(async {
        let mut acquisition = Acquisition::connect(&connector, &rig)
            .await
            .map_err(CalibrationError::from)?;
        for step in steps {
            output::note(format_args!(
                "{}: measuring. The lights will flash.",
                step.title()
            ));
            let measurement = step.run(&mut acquisition, &rig).await?;
            measurement.apply(&mut rig);
            print(&measurement, globals)?;
        }
        anyhow::Ok(())
    })?;
    if let Err(error) = measured {
        let Some(unfit @ CalibrationError::Unfit(findings)) = error.downcast_ref() else {
            return Err(error);
        };
        globals.report(
            &UnfitLine { findings },
            format_args!("Not calibrated: {unfit}"),
        )?;
        return Ok(Exit::Refused);
    }
    if save {
        let id = file.save_calibration(&rig, globals.sim)?;
        output::note(format_args!(
            "Saved as calibration {id} in {}.",
            file.name()
        ));
    } else {
        output::note("Nothing was saved. Add --save to write the results to the rig file.");
    }
    Ok(Exit::Done)
}

fn print(measurement: &Measurement, globals: &Globals) -> Result<()> {
    if let Measurement::Sphere(..) = measurement {
        output::note("Moves are as the sitter faces: forward is toward the camera.");
    }
    match measurement {
        _ if !globals.json => output::line(measurement.lines().join("\n")),
        &Measurement::Timing {
            delay_ms,
            settle_ms,
        } => output::json(&TimingLine {
            delay_ms,
            settle_ms,
        }),
        Measurement::Response(curve) => output::json(&ResponseLine {
            black_level: curve.black_level,
            gamma: curve.gamma(),
            light: &curve.light,
        }),
        Measurement::Strength(lights) => lights.iter().try_for_each(output::json),
        Measurement::Sphere(_, lights, framing) => {
            lights.iter().try_for_each(output::json)?;
            if !framing.fits() {
                output::json(framing)?;
            }
            Ok(())
        }
    }
}

fn from_pictures(folder: &Path, circle: Option<Circle>, globals: &Globals) -> Result<Exit> {
    let (Circle { center, radius }, lights) = directions_in(folder, circle)?;
    output::note(format_args!(
        "The ball is at {:.1},{:.1},{radius:.1}.",
        center.x, center.y
    ));
    for (path, direction) in lights {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (polar, around) = (direction.polar(), direction.around());
        globals.report(
            &PictureLine {
                image: &name,
                direction,
            },
            format_args!("{name}: polar {polar:.1}, around {around:.1}"),
        )?;
    }
    Ok(Exit::Done)
}

fn undo(globals: &Globals) -> Result<Exit> {
    let mut file = globals.rig_file()?;
    file.undo_calibration()?;
    let rig = file.parse()?;
    let label = rig.calibration_label(jiff::Timestamp::now());
    globals.report(
        &UndoneLine {
            rig: file.name(),
            calibration: rig.calibration.map(|c| c.id),
        },
        format_args!("Undone. {} is now: {label}.", file.name()),
    )?;
    Ok(Exit::Done)
}
