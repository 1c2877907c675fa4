//! Finding and reading a rig file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Mistake, Rig, RigError, check};

pub(super) const MAX_MEGABYTES: u64 = 1;

/// A rig file's text, comments and all, and where it came from.
#[derive(Clone, Debug, PartialEq)]
pub struct RigFile {
    /// `None` for the built-in copy.
    pub path: Option<PathBuf>,
    pub text: String,
}

impl RigFile {
    pub fn built_in() -> Self {
        Self {
            path: None,
            text: include_str!("../../rig.toml").into(),
        }
    }

    pub fn read(path: &Path) -> Result<Self, RigError> {
        Ok(Self {
            text: read_text(path)?,
            path: Some(path.to_owned()),
        })
    }

    /// The file named, or else ./rig.toml, the config folder's, or the built-in copy.
    pub fn find(named: Option<&Path>) -> Result<Self, RigError> {
        let config = directories::ProjectDirs::from("", "", "ninelight")
            .map(|folders| folders.config_dir().join("rig.toml"));
        // A broken link counts as a file, so that it is reported and not passed over.
        let mut usual = [Some("rig.toml".into()), config]
            .into_iter()
            .flatten()
            .filter(|path: &PathBuf| path.symlink_metadata().is_ok());
        match named.map(Path::to_owned).or_else(|| usual.next()) {
            Some(path) => Self::read(&path),
            None => Ok(Self::built_in()),
        }
    }

    /// What to call the file in a message.
    pub fn name(&self) -> String {
        match &self.path {
            Some(path) => path.display().to_string(),
            None => "the built-in rig".into(),
        }
    }

    /// The rig, for work on files. Another dome's lights may be too many for the board, or repeat.
    pub fn parse(&self) -> Result<Rig, RigError> {
        self.checked(check::Purpose::Files)
    }

    /// The rig, if the board can drive it.
    pub fn parse_for_board(&self) -> Result<Rig, RigError> {
        self.checked(check::Purpose::Board)
    }

    fn checked(&self, purpose: check::Purpose) -> Result<Rig, RigError> {
        let mut rig = check::parse(&self.text, purpose).map_err(|found| self.mistaken(found))?;
        let folder = self.path.as_deref().and_then(Path::parent);
        let models = [
            &mut rig.recognition.detector,
            &mut rig.recognition.embedding,
        ];
        for (model, folder) in models.into_iter().flatten().zip(folder.into_iter().cycle()) {
            *model = folder.join(&model);
        }
        Ok(rig)
    }

    fn mistaken(&self, mistakes: Vec<Mistake>) -> RigError {
        RigError::Mistaken {
            file: self.name(),
            mistakes,
        }
    }
}

pub(super) fn read_text(path: &Path) -> Result<String, RigError> {
    let limit = MAX_MEGABYTES << 20;
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    let path = path.to_owned();
    match read {
        Err(cause) => Err(RigError::Unreadable { path, cause }),
        Ok(length) if length as u64 > limit => Err(RigError::TooLarge { path }),
        Ok(_) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
    }
}
