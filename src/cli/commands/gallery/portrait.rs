//! `gallery portrait`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use office::portrait::{self, Order, Purpose};
use serde::Serialize;

use crate::cli::{Exit, Globals, output};
use crate::models;
use store::{PersonId, Reason};
use vision::portrait::record::Standard;
use vision::portrait::{CheckResult, FileOptions, Format, Size};

/// Export a person's 35x45 mm portrait, and say which checks the file fails
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight gallery portrait D123 --out D123.jpg\n  \
    ninelight gallery portrait D123 --out D123.iso --standard 39794-5 --max-bytes 15000\n  \
    ninelight gallery portrait D123 --out D123.jpg --override \"Cannot open the left eye\""
)]
pub struct Args {
    /// The person's id
    id: PersonId,

    /// The file to write, ending in .jpg, .png, or .iso for a standard face record
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Width and height in pixels; 413x531 prints at 300 dpi [default: as stored]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,

    /// The ISO/IEC standard of an .iso file: 19794-5:2005, 19794-5:2011 or 39794-5 [default: the first]
    #[arg(long, value_name = "NUMBER")]
    standard: Option<Standard>,

    /// The largest file allowed; the quality falls, and with no --size then the size
    #[arg(long, value_name = "N")]
    max_bytes: Option<usize>,

    /// Allow cards with this portrait, though it fails the office's checks; the reason goes on record
    #[arg(long = "override", value_name = "REASON")]
    reason: Option<Reason>,
}

#[derive(Serialize)]
struct Line<'a> {
    id: &'a PersonId,
    file: &'a str,
    width: u32,
    height: u32,
    dpi: u16,
    bytes: usize,
    eye_distance: u32,
    full_frontal: bool,
    warning: &'a Option<String>,
    checks: &'a [CheckResult],
    unmet: Vec<&'static str>,
}

pub fn run(args: &Args, globals: &Globals) -> Result<Exit> {
    let Args { id, out, .. } = args;
    let options = FileOptions {
        standard: args.standard.unwrap_or_default(),
        size: args.size,
        max_bytes: args.max_bytes,
        ..portrait::options_for(out)?
    };
    ensure!(
        args.standard.is_none() || options.format == Format::IsoRecord,
        "--standard is for a face record; give --out a name that ends in .iso"
    );
    let order = Order {
        id,
        enrollment: None,
        options,
        purpose: args
            .reason
            .as_ref()
            .map_or(Purpose::Inspection, Purpose::Override),
    };
    let mut gallery = globals.existing_gallery()?;
    // An export never waits for a download: it uses the detector if that is at hand.
    let matcher = models::practice_matcher(&globals.rig()?.recognition)?;
    let exported = portrait::export(&mut gallery, order, matcher.finder(), out)?;
    let file = &exported.file;

    output::portrait_faults(file);
    if let Some(objection) = exported.objection(id) {
        output::note(format_args!("warning: {objection}"));
    }
    let line = Line {
        id,
        file: &out.display().to_string(),
        width: file.width,
        height: file.height,
        dpi: file.dpi,
        bytes: file.bytes.len(),
        eye_distance: file.eye_distance,
        full_frontal: file.is_full_frontal,
        warning: &file.warning,
        checks: &file.assessment.checks,
        unmet: exported.unmet.iter().map(|check| check.name()).collect(),
    };
    let record = match (options.format, file.is_full_frontal) {
        (Format::IsoRecord, true) => {
            format!(", as a Full Frontal ISO/IEC {} record", options.standard)
        }
        (Format::IsoRecord, false) => format!(", as a Basic ISO/IEC {} record", options.standard),
        _ => String::new(),
    };
    globals.report(
        &line,
        format_args!(
            "Wrote {}, {}x{} px at {} dpi in {} bytes{record}.",
            line.file, line.width, line.height, line.dpi, line.bytes
        ),
    )?;
    Ok(Exit::Done)
}
