//! The `inspect` command: pictures of one person's model.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::cli::{Exit, Globals, output};
use crate::research::papers::inspect;
use store::PersonId;
use vision::Direction;

const MOST_LIGHTS: usize = 100;

/// Write labelled pictures of one person's model
///
/// The frames, the basis, albedo, normals, depth, the harmonic images, the face relit, and the
/// reflectance image. These show the face unencrypted, so the audit trail records an export.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight inspect D123 --out model\n  \
    ninelight inspect D123 --out model --light 40,-90 --light 70,180")]
pub struct Args {
    /// The person's id in the gallery
    id: PersonId,

    /// The folder for the pictures
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// A direction to relight from, in degrees as in rig.toml; may be repeated
    #[arg(long, value_name = "POLAR,AROUND", value_parser = light,
          default_values = ["0,0", "30,90", "60,90", "45,0", "45,45", "45,180", "30,-90", "60,-90", "80,-90", "60,-135"])]
    light: Vec<Direction>,
}

#[derive(Serialize)]
struct Written<'a> {
    id: &'a PersonId,
    files: &'a [String],
    skipped: &'a [String],
}

pub fn run(Args { id, out, light }: Args, globals: &Globals) -> Result<Exit> {
    ensure!(
        light.len() <= MOST_LIGHTS,
        "that is past the limit of {MOST_LIGHTS} lights; give fewer"
    );
    let mut gallery = globals.open_gallery()?;
    let pictures = office::people::pictures(&mut gallery, &id, None)?;
    ensure!(
        !pictures.is_empty(),
        "{id} has no pictures in the gallery; enroll them again"
    );
    office::looks::export(&mut gallery, &id, "model pictures")?;
    let found = inspect::write(&pictures, &light, &out)?;
    let files: Vec<String> = found
        .written
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    globals.report(
        &Written {
            id: &id,
            files: &files,
            skipped: &found.skipped,
        },
        files.join("\n"),
    )?;
    for skipped in &found.skipped {
        output::note(format_args!(
            "Left out the {skipped}. Enroll with a sweep to see it."
        ));
    }
    Ok(Exit::Done)
}

/// Finite numbers with commas between them.
pub fn angles(text: &str) -> Option<Vec<f32>> {
    let number = |part: &str| {
        part.trim()
            .parse()
            .ok()
            .filter(|angle: &f32| angle.is_finite())
    };
    text.split(',').map(number).collect()
}

pub fn direction(polar: f32, around: f32) -> Result<Direction, String> {
    if (0.0..=180.0).contains(&polar) && around.abs() <= 360.0 {
        Ok(Direction::from_polar(polar, around))
    } else {
        Err("polar runs from 0 to 180 degrees, and around from -360 to 360".into())
    }
}

fn light(text: &str) -> Result<Direction, String> {
    match angles(text).as_deref() {
        Some(&[polar, around]) => direction(polar, around),
        _ => Err("give polar and around in degrees, as in 40,-90".into()),
    }
}
