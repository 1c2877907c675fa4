//! Writing out all that is held on one person, for someone who asks to see it.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use image::DynamicImage;
use serde::Serialize;
use store::audit::{self, Action, Entry};
use store::tables::{attachments, persons};
use store::{Access, Attestation, Case, Enrollment, Gallery, PersonId, PersonRecord, Terms};
use tempfile::TempDir;

use crate::error::NotFound;
use crate::people::{self, HistoryEntry};
use crate::queue::{self, Ticket};
use crate::transact::{self, unless_damaged};
use crate::{Result, cases, pictures, templates};

/// `record.json`.
#[derive(Serialize)]
struct Everything<'a> {
    id: &'a PersonId,
    #[serde(flatten)]
    terms: &'a Terms,
    enrollments: Vec<Capture>,
    cases: Vec<DecidedCase>,
    queue: Option<Ticket>,
    audit: Vec<Entry>,
}

#[derive(Serialize)]
struct Capture {
    #[serde(flatten)]
    entry: HistoryEntry,
    files: Vec<String>,
    /// A damaged part is left out, so that the rest can still be handed over.
    damaged: bool,
}

#[derive(Serialize)]
struct DecidedCase {
    #[serde(flatten)]
    case: Case,
    /// The reason is about the applicant, and is theirs alone to see.
    decision: Option<Attestation>,
}

/// Fills a new or empty folder, open to its owner alone, and gives the files' names. The folder
/// appears whole, and only once the export is logged. It holds no one else's enrollment.
pub fn export(gallery: &mut Gallery, id: &PersonId, folder: &Path) -> Result<Vec<String>> {
    let record = transact::supervised(gallery, Access::Read, |t| Ok(persons::load(t, id)?))?;
    if record.is_blank() {
        return Err(NotFound::NotEnrolled(id.clone()).into());
    }
    let mut files = Files::beside(folder)?;
    let enrollments = record
        .enrollments
        .iter()
        .map(|one| files.add_capture(gallery, &record, one));
    let enrollments = enrollments.collect::<Result<_>>()?;
    for name in gallery.read(|t| attachments::names(t, id))? {
        // One that opens has the name that it was kept under.
        if let Some(bytes) = gallery.read(|t| attachments::get(t, &record, &name))? {
            files.add(name, |path| fs::write(path, bytes))?;
        }
    }
    let decided = |case: Case| DecidedCase {
        decision: record.decision(&case),
        case,
    };
    let (cases, queue) = (
        cases::of(gallery, id)?.into_iter().map(decided).collect(),
        queue::ticket(gallery, id)?,
    );
    let audit = transact::supervised(gallery, Access::Write, |t| {
        audit::log_about(t, id, Action::Export, "everything")?;
        Ok(audit::about(t, id)?)
    })?;
    let everything = Everything {
        id,
        terms: &record.terms,
        enrollments,
        cases,
        queue,
        audit,
    };
    files.add("record.json".into(), |path| {
        fs::write(path, serde_json::to_string_pretty(&everything)? + "\n")
    })?;
    files.commit()
}

struct Files<'a> {
    folder: &'a Path,
    partial: TempDir,
    names: Vec<String>,
}

impl<'a> Files<'a> {
    fn beside(folder: &'a Path) -> Result<Self> {
        if folder.exists()
            && !folder
                .read_dir()
                .is_ok_and(|mut files| files.next().is_none())
        {
            return Err(fault(folder)(io::ErrorKind::DirectoryNotEmpty.into()));
        }
        let whole = std::path::absolute(folder).map_err(fault(folder))?;
        let mut builder = tempfile::Builder::new();
        builder
            .prefix(".ninelight-partial-")
            .permissions(fs::Permissions::from_mode(0o700));
        let parent = whole.parent().unwrap_or(&whole);
        let partial = fs::create_dir_all(parent).and_then(|()| builder.tempdir_in(parent));
        Ok(Self {
            folder,
            partial: partial.map_err(|error| fault(folder)(error.kind().into()))?,
            names: Vec::new(),
        })
    }

    fn add(&mut self, name: String, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        let path = self.partial.path().join(&name);
        let private = || fs::set_permissions(&path, fs::Permissions::from_mode(0o600));
        store::atomic_file::create_private_folder(path.parent().unwrap_or(&path))
            .and_then(|()| write(&path))
            .and_then(|()| private())
            .map_err(fault(self.folder))?;
        self.names.push(name);
        Ok(())
    }

    fn add_picture(&mut self, name: String, picture: DynamicImage) -> Result<()> {
        self.add(name, |path| picture.save(path).map_err(io::Error::other))
    }

    fn add_capture(
        &mut self,
        gallery: &mut Gallery,
        record: &PersonRecord,
        one: &Enrollment,
    ) -> Result<Capture> {
        let (entry, portrait, lit, template) = transact::run(gallery, Access::Read, |t| {
            Ok((
                people::entry(t, record, one)?,
                unless_damaged(pictures::portrait(t, record, &one.record))?,
                unless_damaged(pictures::lit(t, record, &one.record))?,
                templates::stored(t, record, &one.record)?,
            ))
        })?;
        let (number, first) = (one.number, self.names.len());
        let damaged = entry.details.is_none() || portrait.is_none() || lit.is_none();
        if let Some(portrait) = portrait.flatten() {
            self.add_picture(format!("{number}-portrait.png"), portrait.image.into())?;
        }
        for (nth, picture) in (1..).zip(lit.into_iter().flatten()) {
            // As they are stored: the brightest pixel is white, and the gamma is 2.
            let peak = picture.plane.quantile(1.0).max(f32::MIN_POSITIVE);
            let gray = picture.plane.map(|light| (light / peak).sqrt()).to_gray();
            self.add_picture(format!("{number}-picture-{nth}.png"), gray.into())?;
        }
        if let Some((_, bytes)) = template {
            self.add(format!("{number}-template.bin"), |path| {
                fs::write(path, bytes)
            })?;
        }
        Ok(Capture {
            entry,
            files: self.names[first..].into(),
            damaged,
        })
    }

    fn commit(self) -> Result<Vec<String>> {
        fs::rename(self.partial.path(), self.folder).map_err(fault(self.folder))?;
        Ok(self.names)
    }
}

fn fault(folder: &Path) -> impl FnOnce(io::Error) -> crate::Error {
    move |cause| store::Error::file(folder)(cause).into()
}
