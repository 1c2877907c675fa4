//! What there is to import, and listing it from a folder.

use std::path::{Path, PathBuf};

use office::Applicant;
use store::{Consent, PersonId};
use vision::picture::{self, PictureError};

/// How many subfolders are named.
const NAMED: usize = 5;

pub(super) struct Listing {
    pub entries: Vec<Entry>,
    /// What was passed over or assumed, each as a sentence with no full stop.
    pub remarks: Vec<String>,
}

pub(super) struct Entry {
    pub photo: PathBuf,
    /// In a CSV file.
    pub line: Option<u64>,
    /// Or why this entry is refused.
    pub applicant: Result<Applicant, String>,
}

pub(super) fn applicant(id: PersonId) -> Applicant {
    Applicant::new(id, Some(Consent::attested()))
}

/// Each file is named for its person's id. A file that is no picture is listed too, because a
/// photo in a format that cannot be read must be reported.
pub(super) fn of_folder(folder: &Path) -> Result<Listing, PictureError> {
    let entry = |photo: PathBuf| Entry {
        applicant: id_of(&photo).map(applicant),
        line: None,
        photo,
    };
    let subfolders = picture::folders_in(folder)?;
    let names = subfolders.iter().filter_map(|path| path.file_name());
    let mut names: Vec<String> = names.take(NAMED).map(|name| format!("{name:?}")).collect();
    if subfolders.len() > NAMED {
        names.push(format!("and {} more", subfolders.len() - NAMED));
    }
    let remark = format!(
        "Subfolders are not imported, so import each by itself: {}",
        names.join(", ")
    );
    Ok(Listing {
        entries: picture::files_in(folder)?.into_iter().map(entry).collect(),
        remarks: Vec::from_iter((!names.is_empty()).then_some(remark)),
    })
}

fn id_of(path: &Path) -> Result<PersonId, String> {
    if path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("csv"))
    {
        return Err(
            "this is not a picture; if it lists the people, import it in place of the folder"
                .into(),
        );
    }
    // What follows a dot is part of the id unless it names a picture format.
    let name = match picture::has_picture_ending(path) {
        true => path.file_stem(),
        false => path.file_name(),
    };
    let name = name.and_then(|name| name.to_str());
    let name = name.ok_or("the file's name is not valid text; rename it")?;
    name.parse().map_err(|error| format!("{error}"))
}
