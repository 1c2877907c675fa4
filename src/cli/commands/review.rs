//! The `review` command.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::{ImageFormat, Rgb, RgbImage, imageops};
use serde::Serialize;

use super::gallery::{describe_case, describe_enrollment, local_time, record_looks};
use crate::cli::{Exit, Globals, output};
use office::cases::{self, CaseFile, Side};
use office::looks::{self, Look};
use office::people::HistoryEntry;
use office::review::{self, Decision};
use office::rules::ruling::{Effect, Ruling};
use store::atomic_file::AtomicFile;
use store::{Attestation, Case, CaseKind, CaseNumber, CaseState, Gallery, PersonId, Reason};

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
        /// With --same, where the face on file was itself stopped or withdrawn: let the applicant in
        /// even so, as after a mistyped id
        #[arg(long, conflicts_with = "different")]
        allow: bool,
        /// Take the place of another supervisor's ruling on a closed case
        #[arg(long)]
        overrule: bool,
        /// How you know; it goes on record
        #[arg(long, value_name = "TEXT")]
        reason: Reason,
    },
}

#[derive(Serialize)]
struct Decided<'a> {
    case: CaseNumber,
    id: &'a PersonId,
    other: &'a PersonId,
    state: CaseState,
    #[serde(flatten)]
    effect: &'a Effect,
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    case: &'a Case,
    decision: &'a Option<Attestation>,
    #[serde(flatten)]
    sides: Option<Sides<'a>>,
}

#[derive(Serialize)]
struct Sides<'a> {
    applicant: &'a Option<HistoryEntry>,
    on_file: &'a Option<HistoryEntry>,
    /// The ruling on the capture on file.
    earlier: Option<Box<Shown<'a>>>,
    notes: &'a [store::audit::Entry],
}

fn png(typed: &str) -> Result<PathBuf, &'static str> {
    let is_png = ImageFormat::from_path(typed).is_ok_and(|format| format == ImageFormat::Png);
    is_png.then(|| typed.into()).ok_or("end the name in .png")
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.open_gallery()?;
    match args.action {
        Action::List => {
            let cases = cases::open(&mut gallery)?;
            cases
                .iter()
                .try_for_each(|case| globals.report(case, describe_case(case)))?;
            if cases.is_empty() {
                output::note("No case is open.");
            }
        }
        Action::Show { case, out } => show(&mut gallery, case, out.as_deref(), globals)?,
        Action::Decide {
            case,
            same,
            allow,
            overrule,
            reason,
            ..
        } => {
            let (ruling, words) = match (same, allow) {
                (true, true) => (Ruling::Excused, "the same person, and excused"),
                (true, false) => (Ruling::Same, "the same person"),
                (false, _) => (Ruling::Different, "different people"),
            };
            let decision = Decision {
                case,
                ruling,
                reason,
                overrule,
                seen: None,
            };
            // A case that cannot be decided is refused before any model is loaded.
            let before = review::check(&mut gallery, &decision)?;
            let index =
                office::SharedIndex::new(gallery.address().clone(), &globals.setup()?.matcher);
            let effect = output::while_rebuilding(
                || index.rebuilding.get(),
                || review::decide(&index, &decision),
            )?;
            let line = Decided {
                case,
                id: &before.id,
                other: &before.other,
                state: ruling.state(),
                effect: &effect,
            };
            globals.report(
                &line,
                format_args!("Closed case {case} as {words}: {effect}."),
            )?;
            if same && before.kind == CaseKind::Search {
                output::note(
                    "Both identities are still enrolled, and the later gets no card. Erase the one that is false, with --even-if-evidence.",
                );
            }
        }
    }
    Ok(Exit::Done)
}

fn show(
    gallery: &mut Gallery,
    number: CaseNumber,
    out: Option<&Path>,
    globals: &Globals,
) -> Result<()> {
    let file = cases::file(gallery, number)?;
    match out {
        Some(path) => write_faces(gallery, &file, path)?,
        None => record_looks(gallery, &Look::at_case(&file.case))?,
    }
    let CaseFile {
        case,
        applicant,
        on_file,
        decision,
        earlier,
        notes,
    } = &file;
    let side = |side: &Side| {
        side.enrollment
            .as_ref()
            .map_or("erased".into(), describe_enrollment)
    };
    let state = |case: &Case, decision: &Option<Attestation>| match decision {
        Some(by) => format!(
            "{}, decided {} by {}: {}",
            case.state,
            local_time(by.time),
            by.account,
            by.reason
        ),
        None => case.state.to_string(),
    };
    let ruled = earlier.as_ref().map(|(case, by)| {
        format!(
            "\n   ruled against in case {}: {}",
            case.number,
            state(case, by)
        )
    });
    let noted = notes.iter().map(|note| {
        let words = note.reason.as_deref().unwrap_or_default();
        format!("\nNote by {}: {words}", note.account)
    });
    let text = format!(
        "{}\nThe applicant:\n   {}\nOn file:\n   {}{}{}\nState: {}",
        describe_case(case),
        side(applicant),
        side(on_file),
        ruled.unwrap_or_default(),
        noted.collect::<String>(),
        state(case, decision),
    );
    let earlier = earlier.as_ref().map(|(case, decision)| {
        Box::new(Shown {
            case,
            decision,
            sides: None,
        })
    });
    let sides = Some(Sides {
        applicant: &applicant.enrollment,
        on_file: &on_file.enrollment,
        earlier,
        notes,
    });
    globals.report(
        &Shown {
            case,
            decision,
            sides,
        },
        text,
    )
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
    looks::export_case(gallery, &file.case)?;
    partial.commit().with_context(unwritable)
}
