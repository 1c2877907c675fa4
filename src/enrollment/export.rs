//! Writing out all that is held on one person, for someone who asks to see it.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use image::DynamicImage;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::gallery::{AuditFilter, Enrollment, Event, Gallery, GalleryError, PersonId};

type Result<T> = std::result::Result<T, GalleryError>;

/// Fills a new or empty folder, open to its owner alone, and gives the files' names. The folder
/// appears whole, and only once the export is logged. It holds no one else's enrollment.
pub fn export(gallery: &mut Gallery, id: &PersonId, folder: &Path) -> Result<Vec<String>> {
    gallery.may_supervise()?;
    let (history, ticket) = (gallery.history(id)?, gallery.ticket(id)?);
    if history.is_empty() && ticket.is_none() {
        return Err(GalleryError::NotEnrolled(id.clone()));
    }
    let mut files = Files::beside(folder)?;
    let mut enrollments = Vec::new();
    for enrollment in &history {
        enrollments.push(files.add_enrollment(gallery, id, enrollment)?);
    }
    let mut cases = Vec::new();
    for case in gallery.cases_of(id)? {
        let mut line = json!(case);
        // The reason is about the applicant, and is theirs alone to see.
        if case.id == *id {
            line["decision"] = json!(gallery.case_file(case.number)?.decision);
        }
        cases.push(line);
    }
    gallery.log(id, Event::Exported("everything"))?;
    let (mut audit, own) = (Vec::new(), Some(id.clone()));
    let filter = AuditFilter {
        id: own,
        ..AuditFilter::default()
    };
    gallery.audit(&filter, |entry| -> Result<()> {
        audit.push(entry);
        Ok(())
    })?;
    let record = json!({
        "id": id, "enrollments": enrollments, "cases": cases, "queue": ticket, "audit": audit,
    });
    files.add("record.json".into(), |path| {
        fs::write(path, format!("{record:#}\n"))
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
        write(&path)
            .and_then(|()| private())
            .map_err(fault(self.folder))?;
        self.names.push(name);
        Ok(())
    }

    fn add_picture(&mut self, name: String, picture: DynamicImage) -> Result<()> {
        self.add(name, |path| picture.save(path).map_err(io::Error::other))
    }

    /// Gives the enrollment's part of `record.json`.
    fn add_enrollment(
        &mut self,
        gallery: &mut Gallery,
        id: &PersonId,
        of: &Enrollment,
    ) -> Result<Value> {
        let (number, first, mut damaged) = (of.number, self.names.len(), of.details.is_none());
        if let Some(portrait) = sound(gallery.portrait_of(id, number), &mut damaged)? {
            self.add_picture(format!("{number}-portrait.png"), portrait.image.into())?;
        }
        let source = sound(gallery.source(id, number), &mut damaged)?;
        for (nth, picture) in (1..).zip(source.into_iter().flat_map(|source| source.pictures)) {
            // As they are stored: the brightest pixel is white, and the gamma is 2.
            let peak = picture.plane.quantile(1.0).max(f32::MIN_POSITIVE);
            let gray = picture.plane.map(|light| (light / peak).sqrt()).to_gray();
            self.add_picture(format!("{number}-picture-{nth}.png"), gray.into())?;
        }
        let templates = gallery
            .templates_of(std::slice::from_ref(id))?
            .into_iter()
            .flatten();
        for stored in templates.filter(|stored| stored.enrollment == number) {
            if let Some(template) = stored.content {
                self.add(format!("{number}-template.bin"), |path| {
                    fs::write(path, template.bytes)
                })?;
            }
        }
        let mut line = json!(of);
        (line["files"], line["damaged"]) = (json!(self.names[first..]), json!(damaged));
        Ok(line)
    }

    fn commit(self) -> Result<Vec<String>> {
        fs::rename(self.partial.path(), self.folder).map_err(fault(self.folder))?;
        Ok(self.names)
    }
}

/// A damaged part is left out and noted, so that the rest can still be handed over.
fn sound<T>(read: Result<Option<T>>, damaged: &mut bool) -> Result<Option<T>> {
    if matches!(read, Err(GalleryError::DamagedRecord { .. })) {
        *damaged = true;
        return Ok(None);
    }
    read
}

fn fault(folder: &Path) -> impl FnOnce(io::Error) -> GalleryError {
    move |cause| GalleryError::File {
        path: folder.into(),
        cause: cause.to_string(),
    }
}
