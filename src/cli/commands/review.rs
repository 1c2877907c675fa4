//! The `review` command, and `gallery duplicates`, which opens cases for it.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::{ImageFormat, Rgb, RgbImage, imageops};
use serde_json::json;

use super::gallery::{describe_enrollment, local_time, name_damaged};
use crate::atomic_file::AtomicFile;
use crate::cli::{Exit, Globals, output};
use crate::enrollment::Enroller;
use crate::gallery::{Case, CaseFile, CaseKind, CaseNumber, Event, Gallery, Reason, Ruling, Side};
use crate::gallery_index::SharedIndex;

/// Each face in the side-by-side picture, in pixels, and the gap between the two.
const FACE: (u32, u32) = (420, 540);
const GAP: u32 = 20;

/// List and decide the cases: likely duplicates, and renewals that did not match
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight review list")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the open cases, oldest first
    #[command(after_help = "Example:\n  ninelight review list")]
    List,
    /// Show one case, open or closed
    #[command(after_help = "Example:\n  ninelight review show 17 --out faces.png")]
    Show {
        /// The case's number
        case: CaseNumber,
        /// Write both faces to this .png file, with the applicant on the left
        #[arg(long, value_name = "FILE", value_parser = png)]
        out: Option<PathBuf>,
    },
    /// Close a case
    ///
    /// A decision for the applicant enrolls the capture that was held. One against them refuses it,
    /// or withdraws it if an override had let it in.
    #[command(after_help = "Example:\n  ninelight review decide 17 --different --reason \"Twins\"")]
    #[command(group = clap::ArgGroup::new("ruling").required(true))]
    Decide {
        /// The case's number
        case: CaseNumber,
        /// The two faces are one person's
        #[arg(long, group = "ruling")]
        same: bool,
        /// They are different people's
        #[arg(long, group = "ruling")]
        different: bool,
        /// How you know; it goes on record
        #[arg(long, value_name = "TEXT")]
        reason: Reason,
    },
}

fn png(typed: &str) -> Result<PathBuf, &'static str> {
    let is_png = ImageFormat::from_path(typed).is_ok_and(|format| format == ImageFormat::Png);
    is_png.then(|| typed.into()).ok_or("end the name in .png")
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.open_gallery()?;
    match args.action {
        Action::List => {
            let cases = gallery.open_cases()?;
            cases
                .iter()
                .try_for_each(|case| globals.report(case, describe(case)))?;
            if cases.is_empty() {
                output::note("No case is open.");
            }
        }
        Action::Show { case, out } => show(&mut gallery, case, out.as_deref(), globals)?,
        Action::Decide {
            case, same, reason, ..
        } => {
            // A case that cannot be decided is refused before any model is loaded.
            let before = gallery.proceedings(case)?.case;
            let (ruling, name, words) = match same {
                true => (Ruling::Same, "same", "the same person"),
                false => (Ruling::Different, "different", "different people"),
            };
            let index = SharedIndex::new(gallery.address().clone(), &globals.setup()?.matcher);
            let decide = || Enroller::new(&index).decide(case, ruling, &reason);
            let effect = output::while_rebuilding(|| index.rebuilding(), decide)?;
            let mut line = json!(effect);
            (line["case"], line["state"]) = (json!(case), json!(name));
            (line["id"], line["other"]) = (json!(before.id), json!(before.other));
            globals.report(
                &line,
                format_args!("Closed case {case} as {words}: {effect}."),
            )?;
            if same && before.kind == CaseKind::Search {
                output::note("Both identities are still enrolled. Erase the one that is false.");
            }
        }
    }
    Ok(Exit::Done)
}

pub fn find_duplicates(globals: &Globals) -> Result<Exit> {
    let address = globals.existing_gallery()?.address().clone();
    let index = SharedIndex::new(address, &globals.setup()?.matcher);
    output::while_rebuilding(|| index.rebuilding(), || index.refresh())?;
    let bar = output::progress("Searching", 0);
    let found = Enroller::new(&index).find_duplicates(|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        ControlFlow::Continue(())
    })?;
    drop(bar);
    found
        .cases
        .iter()
        .try_for_each(|case| globals.report(case, describe(case)))?;
    name_damaged(&found.damaged);
    let count = found.cases.len();
    let plural = if count == 1 { "" } else { "s" };
    output::note(format_args!(
        "Opened {count} case{plural}; `ninelight review list` shows all that are open."
    ));
    Ok(Exit::Done)
}

fn describe(case: &Case) -> String {
    let Case {
        number,
        id,
        other,
        score,
        booth,
        ..
    } = case;
    let grounds = match case.kind {
        CaseKind::Duplicate => format!("{id} applied, and looks like {other}"),
        CaseKind::Renewal => format!("{id} came to renew, and does not match the record"),
        CaseKind::Search => format!("{id} and {other} are both enrolled, and look alike"),
    };
    format!(
        "{number:<5} {}  {grounds} (score {score:.2}, at {booth})",
        local_time(case.opened)
    )
}

fn show(
    gallery: &mut Gallery,
    number: CaseNumber,
    out: Option<&Path>,
    globals: &Globals,
) -> Result<()> {
    let file = gallery.case_file(number)?;
    if let Some(path) = out {
        write_faces(gallery, &file, path)?;
    }
    let CaseFile {
        case,
        applicant,
        on_file,
        decision,
    } = file;
    let side = |side: &Side| {
        side.enrollment
            .as_ref()
            .map_or("erased".into(), describe_enrollment)
    };
    let outcome = decision.as_ref().map_or(String::new(), |by| {
        format!(
            ", decided {} by {}: {}",
            local_time(by.time),
            by.account,
            by.reason
        )
    });
    let text = format!(
        "{}\nThe applicant:\n   {}\nOn file:\n   {}\nState: {}{outcome}",
        describe(&case),
        side(&applicant),
        side(&on_file),
        case.state
    );
    let mut line = json!(case);
    (line["applicant"], line["on_file"]) = (json!(applicant.enrollment), json!(on_file.enrollment));
    line["decision"] = json!(decision);
    globals.report(&line, text)
}

/// The file appears only once the export is logged, for both people.
fn write_faces(gallery: &mut Gallery, file: &CaseFile, path: &Path) -> Result<()> {
    let (width, height) = FACE;
    let mut sheet = RgbImage::from_pixel(2 * width + GAP, height, Rgb([255; 3]));
    for (left, side) in [(0, &file.applicant), (width + GAP, &file.on_file)] {
        if let Some(portrait) = &side.portrait {
            let face = imageops::resize(&portrait.image, width, height, imageops::CatmullRom);
            imageops::replace(&mut sheet, &face, left.into(), 0);
        }
    }
    let unwritable = || format!("cannot write {path:?}; check the name and the free space");
    let mut partial = AtomicFile::create(path).with_context(unwritable)?;
    sheet
        .write_to(partial.file(), ImageFormat::Png)
        .with_context(unwritable)?;
    let Case { id, other, .. } = &file.case;
    for id in [Some(id), (other != id).then_some(other)]
        .into_iter()
        .flatten()
    {
        gallery.log(id, Event::Exported("a case's faces"))?;
    }
    partial.commit().with_context(unwritable)
}
