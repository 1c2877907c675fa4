//! Listing the pictures in a folder.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::PictureError;
use super::format::Format;
use crate::portrait::record;

/// What file managers leave beside photos, in lower case.
const SYSTEM_FILES: [&str; 10] = [
    "thumbs.db",
    "ehthumbs.db",
    "ehthumbs_vista.db",
    "desktop.ini",
    "picasa.ini",
    "zbthumbnail.info",
    "icon\r",
    "__macosx",
    "@eadir",
    "$recycle.bin",
];
/// Endings of the files in which photo editors and downloads keep notes on a photo.
const SIDECARS: [&str; 4] = [".xmp", ".aae", ":zone.identifier", ":encryptable"];

/// The picture files in a folder, in natural name order: `2.png` comes before `10.png`.
/// A file counts if its ending or its first bytes say so.
pub fn pictures_in(folder: &Path) -> Result<Vec<PathBuf>, PictureError> {
    entries(folder, |path| path.is_file() && looks_like_a_picture(path))
}

/// Every file in a folder, in natural name order. No listing has hidden or system files.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, PictureError> {
    entries(folder, Path::is_file)
}

/// The folders in a folder, in natural name order.
pub fn folders_in(folder: &Path) -> Result<Vec<PathBuf>, PictureError> {
    entries(folder, Path::is_dir)
}

/// Whether the name ends as a picture file's does.
pub fn has_picture_ending(path: &Path) -> bool {
    const OTHERS: [&str; 9] = [
        "jp2", "j2k", "jpx", "jpf", "jpe", "heic", "heif", "btf", "tf8",
    ];
    let is_other = |ending: &std::ffi::OsStr| OTHERS.iter().any(|o| ending.eq_ignore_ascii_case(o));
    image::ImageFormat::from_path(path).is_ok() || path.extension().is_some_and(is_other)
}

fn entries(folder: &Path, wanted: fn(&Path) -> bool) -> Result<Vec<PathBuf>, PictureError> {
    let unreadable = |cause| PictureError::Unreadable {
        path: folder.to_owned(),
        cause,
    };
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        if !is_clutter(&entry.file_name().to_string_lossy()) && wanted(&entry.path()) {
            paths.push(entry.path());
        }
    }
    paths.sort_by(|a, b| natord::compare_ignore_case(&a.to_string_lossy(), &b.to_string_lossy()));
    Ok(paths)
}

fn is_clutter(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with('.')
        || SYSTEM_FILES.contains(&&*name)
        || SIDECARS.iter().any(|ending| name.ends_with(ending))
}

fn looks_like_a_picture(path: &Path) -> bool {
    has_picture_ending(path) || {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
        read.is_ok() && (Format::of(&start).is_some() || record::picture_in(&start).is_some())
    }
}
