//! `gallery portrait`.

use std::path::PathBuf;

use anyhow::Result;
use office::portrait::Exported;
use serde::Serialize;

use crate::cli::{Exit, Globals, output};
use crate::models;
use store::PersonId;
use vision::portrait::{self, Check, Size};

/// Export a person's 35x45 mm portrait, and say which checks it fails
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight gallery portrait D123 --out D123.jpg\n  \
    ninelight gallery portrait D123 --out D123.iso --size 413x531 --json"
)]
pub struct Args {
    /// The person's id
    id: PersonId,

    /// The file to write, ending in .jpg, .png, or .iso for an ISO/IEC 19794-5 record
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Width and height in pixels; 413x531 prints at 300 dpi [default: as stored]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
}

#[derive(Serialize)]
struct Line<'a, C> {
    id: &'a PersonId,
    file: &'a str,
    #[serde(flatten)]
    exported: &'a Exported,
    checks: C,
}

pub fn run(Args { id, out, size }: &Args, globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.existing_gallery()?;
    // An export never waits for a download: it uses the detector if that is at hand.
    let matcher = models::practice_matcher(&globals.rig()?.recognition)?;
    let exported = office::portrait::export(&mut gallery, id, None, out, *size)?;
    let assessment = portrait::assess(&exported.stored, matcher.finder());

    // The export's own warning covers the eye distance.
    let faults = assessment
        .failed()
        .filter(|one| one.check != Check::EyeDistance);
    let faults = faults.map(|one| {
        format!(
            "{} ({}: {})",
            one.check.fault(),
            one.check.label(),
            one.reading()
        )
    });
    for warning in exported.warning.iter().cloned().chain(faults) {
        output::note(format_args!("warning: {warning}"));
    }
    let (file, width, height) = (out.display().to_string(), exported.width, exported.height);
    let fields = Line {
        id,
        file: &file,
        exported: &exported,
        checks: &assessment.checks,
    };
    globals.report(
        &fields,
        format_args!("Wrote {file}, {width}x{height} px at {} dpi.", exported.dpi),
    )?;
    Ok(Exit::Done)
}
