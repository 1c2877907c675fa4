//! Where a recording or a saved sweep goes. Both show a face, so a real gallery keeps them itself.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use image::{ImageFormat, RgbImage};

use super::CaptureError;
use store::{Address, Gallery, PersonId, atomic_file};

/// Each file's name and content.
pub type NamedFiles = Vec<(String, Vec<u8>)>;

pub enum Destination {
    /// Unencrypted, and open to its owner alone.
    Folder(PathBuf),
    /// Encrypted, audited, and erased with the person.
    Gallery {
        address: Box<Address>,
        id: PersonId,
        name: String,
    },
}

impl Destination {
    /// Makes a private folder, or takes one that is empty. Blocks.
    pub fn folder(folder: &Path) -> Result<Self, CaptureError> {
        atomic_file::create_private_folder(folder).map_err(unwritable(folder))?;
        match folder.read_dir().map_err(unwritable(folder))?.next() {
            None => Ok(Self::Folder(folder.to_owned())),
            Some(_) => Err(CaptureError::FolderInUse(folder.to_owned())),
        }
    }

    /// The name is `kind` and the time, and no word of the user's: the audit trail outlasts erasure.
    pub fn gallery(address: &Address, id: &PersonId, kind: &str) -> Self {
        Self::Gallery {
            address: Box::new(address.clone()),
            id: id.clone(),
            name: format!("{kind}-{}", Self::time()),
        }
    }

    /// Now, as part of a name.
    pub fn time() -> String {
        (jiff::ZonedDateTime::now().strftime("%Y-%m-%d-%H%M%S-%3f")).to_string()
    }

    /// The folder, or the one that an export of the person will hold.
    pub fn path(&self) -> &Path {
        match self {
            Self::Folder(folder) => folder,
            Self::Gallery { name, .. } => Path::new(name),
        }
    }

    /// Keeps the files, in order. Blocks.
    pub fn keep(&self, files: image::ImageResult<NamedFiles>) -> Result<(), CaptureError> {
        let files = (files.map_err(io::Error::other)).map_err(unwritable(self.path()))?;
        match self {
            Self::Folder(folder) => files.iter().try_for_each(|(name, content)| {
                let path = folder.join(name);
                atomic_file::write(&path, content).map_err(unwritable(&path))
            }),
            Self::Gallery { address, id, name } => {
                let gallery = &mut Gallery::new(Address::clone(address));
                Ok(office::attachments::keep(gallery, id, name, files)?)
            }
        }
    }
}

/// Follows "Recorded" or "Saved".
impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => write!(
                f,
                "in {}, with the face unencrypted. Delete it when it has served.",
                folder.display()
            ),
            Self::Gallery { id, name, .. } => write!(
                f,
                "in the gallery as {name}, encrypted, and not in the folder. For a plain copy, run \
                 `ninelight gallery export {id} --out DIR`."
            ),
        }
    }
}

pub(super) fn png(pixels: &RgbImage) -> image::ImageResult<Vec<u8>> {
    let mut png = io::Cursor::new(Vec::new());
    pixels.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> CaptureError {
    let path = path.to_owned();
    |cause| CaptureError::Unwritable { path, cause }
}
