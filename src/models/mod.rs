//! The pretrained networks: where their files are, fetching them, and loading a [`Matcher`].

mod description;
mod download;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use directories::ProjectDirs;
use sha2::{Digest, Sha256};

use crate::rig::RecognitionSettings;
use vision::face::{Detector, Finder};
use vision::matching::{Calibration, Embedder, Matcher};

use description::{Description, DescriptionError};
use download::DownloadError;

pub const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
/// The largest embedding networks in common use are 260 MB. The published two are under 11.
const MOST_BYTES: u64 = 1 << 30;

/// A model that OpenCV's zoo publishes on Hugging Face.
#[derive(Debug)]
pub struct Published {
    pub role: &'static str,
    repository: &'static str,
    pub file: &'static str,
    pub sha256: &'static str,
    /// Names another file to use in its place.
    variable: &'static str,
}

pub const DETECTOR: Published = Published {
    role: "face detector",
    repository: "opencv/face_detection_yunet",
    file: "face_detection_yunet_2023mar.onnx",
    sha256: "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    variable: "NINELIGHT_DETECTOR",
};

pub const EMBEDDING: Published = Published {
    role: "face embedding",
    repository: "opencv/face_recognition_sface",
    file: "face_recognition_sface_2021dec_int8bq.onnx",
    sha256: "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    variable: "NINELIGHT_EMBEDDING",
};

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("there is no home folder to keep the models in; set NINELIGHT_MODELS to a folder")]
    NoFolder,
    #[error(
        "real faces need the {role}, which is not at {path:?}, and HF_HUB_OFFLINE forbids fetching it; \
         run `ninelight models fetch`, or name a folder that holds both models in NINELIGHT_MODELS"
    )]
    Offline { role: &'static str, path: PathBuf },
    #[error(
        "real faces need the {role}, and downloading it failed ({cause}); try `ninelight models fetch` \
         again, or get {file} another way and name its folder in NINELIGHT_MODELS",
        role = model.role, file = model.file
    )]
    Download {
        model: &'static Published,
        cause: DownloadError,
    },
    #[error(
        "the download's SHA-256 is wrong, so it was not kept; try again, or use another --endpoint"
    )]
    WrongDownload,
    #[error(
        "{0:?} is damaged or another model, as its SHA-256 is wrong; `ninelight models fetch` replaces it"
    )]
    WrongFile(PathBuf),
    #[error("cannot write {0:?} ({1}); check the folder's permissions and space")]
    Write(PathBuf, io::Error),
    #[error(
        "cannot read the {role} {path:?} ({cause}); correct {variable}, NINELIGHT_MODELS or rig.toml",
        role = model.role, variable = model.variable
    )]
    Read {
        model: &'static Published,
        path: PathBuf,
        cause: io::Error,
    },
    #[error("cannot use {0:?}: {1}")]
    Unusable(PathBuf, Box<dyn std::error::Error + Send + Sync>),
    #[error(transparent)]
    Description(#[from] DescriptionError),
    #[error(
        "this embedding has no thresholds of its own, and SFace's would not hold for it; \
         add what `ninelight models tune` prints to its description"
    )]
    Untuned,
}

type Result<T> = std::result::Result<T, ModelError>;

/// The matcher for real faces. It fetches a missing model, and never goes on without one.
pub fn matcher(settings: &RecognitionSettings) -> Result<Matcher> {
    let matcher = matcher_to_tune(settings)?;
    match matcher.calibration.is_tuned() {
        true => Ok(matcher),
        false => Err(ModelError::Untuned),
    }
}

/// The same, though the embedding may have no thresholds yet. It then matches no one.
pub fn matcher_to_tune(settings: &RecognitionSettings) -> Result<Matcher> {
    let finder = finder(settings)?;
    let (path, onnx) = EMBEDDING.obtain(&settings.embedding)?;
    let is_named = EMBEDDING.named(&settings.embedding).is_some();
    let description = match is_named {
        true => description_of(&path, &onnx)?,
        false => Description::sface(),
    };
    load(finder, (path, onnx), description, settings)
}

/// The same with the embedding in this `file`, whatever the settings name.
pub fn matcher_with(settings: &RecognitionSettings, file: &Path) -> Result<Matcher> {
    let onnx = read(file).map_err(|cause| ModelError::Unusable(file.into(), cause.into()))?;
    let description = description_of(file, &onnx)?;
    load(
        finder(settings)?,
        (file.into(), onnx),
        description,
        settings,
    )
}

pub fn built_in_calibration() -> Calibration {
    Description::sface().calibration
}

/// The one beside the file. SFace needs none.
fn description_of(path: &Path, onnx: &[u8]) -> Result<Description> {
    match Description::beside(path) {
        Err(DescriptionError::Missing(_)) if EMBEDDING.is_sound(onnx) => Ok(Description::sface()),
        description => Ok(description?),
    }
}

fn load(
    finder: Finder,
    (path, onnx): (PathBuf, Vec<u8>),
    description: Description,
    settings: &RecognitionSettings,
) -> Result<Matcher> {
    let embedder = Embedder::new(&onnx, description.preprocessing)
        .map_err(|cause| ModelError::Unusable(path, cause.into()))?;
    // However it was described, the built-in model has the thresholds that galleries report.
    let calibration = match embedder.fingerprint == office::model::BUILT_IN.1 {
        true => built_in_calibration(),
        false => description.calibration,
    };
    let rate = settings.false_match_rate;
    Ok(Matcher::new(finder, embedder, calibration, rate))
}

/// The matcher for generated people. It uses the detector if that is at hand, and fetches nothing.
pub fn practice_matcher(settings: &RecognitionSettings) -> Result<Matcher> {
    let finder = match DETECTOR.is_at_hand(&settings.detector) {
        true => finder(settings)?,
        false => Finder::guided(),
    };
    Ok(Matcher::subspace_only(finder, settings.false_match_rate))
}

/// Whether [`matcher`] would fetch nothing.
pub fn are_at_hand(settings: &RecognitionSettings) -> bool {
    DETECTOR.is_at_hand(&settings.detector) && EMBEDDING.is_at_hand(&settings.embedding)
}

/// A finder with the detector, which is fetched if it is missing.
pub fn finder(settings: &RecognitionSettings) -> Result<Finder> {
    let (path, onnx) = DETECTOR.obtain(&settings.detector)?;
    let detector =
        Detector::new(&onnx).map_err(|cause| ModelError::Unusable(path, cause.into()))?;
    Ok(Finder::with_detector(detector))
}

impl Published {
    /// Downloads it unless a sound copy is in place, and gives its path. Progress goes to standard error.
    pub fn fetch(&'static self, endpoint: &str) -> Result<PathBuf> {
        let path = self.path()?;
        if self.is_at(&path) {
            return Ok(path);
        }
        let url = format!(
            "{}/{}/resolve/main/{}",
            endpoint.trim_end_matches('/'),
            self.repository,
            self.file
        );
        eprintln!("Downloading the {} from {url}", self.role);
        let partial = path.with_extension("partial");
        let unwritable = |cause| ModelError::Write(partial.clone(), cause);
        std::fs::create_dir_all(path.parent().unwrap_or(&path)).map_err(unwritable)?;
        let file = File::options().create(true).append(true).open(&partial);
        let mut file = file.map_err(unwritable)?;
        // Another program may be fetching it, and finish while this one waits.
        file.lock().map_err(unwritable)?;
        if self.is_at(&path) {
            std::fs::remove_file(&partial).ok();
            return Ok(path);
        }
        loop {
            let is_resumed = file.metadata().map_err(unwritable)?.len() > 0;
            download::complete(&url, &mut file).map_err(|cause| match cause {
                DownloadError::Write(cause) => unwritable(cause),
                cause => ModelError::Download { model: self, cause },
            })?;
            if self.is_at(&partial) {
                break;
            }
            // What an earlier run left may be to blame.
            file.set_len(0).map_err(unwritable)?;
            if !is_resumed {
                return Err(ModelError::WrongDownload);
            }
        }
        // The models are public, and booths under other accounts may share the folder.
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))
            .and_then(|()| file.sync_all())
            .and_then(|()| std::fs::rename(&partial, &path))
            .map_err(|cause| ModelError::Write(path.clone(), cause))?;
        Ok(path)
    }

    fn is_at(&'static self, path: &Path) -> bool {
        self.read(path).is_ok_and(|bytes| self.is_sound(&bytes))
    }

    /// The file that the user named in its place, or else the published one with its hash checked.
    fn obtain(&'static self, in_rig: &Option<PathBuf>) -> Result<(PathBuf, Vec<u8>)> {
        if let Some(path) = self.named(in_rig) {
            return self.read(&path).map(|bytes| (path, bytes));
        }
        let path = self.path()?;
        if !path.exists() {
            if is_offline() {
                return Err(ModelError::Offline {
                    role: self.role,
                    path,
                });
            }
            self.fetch(&std::env::var("HF_ENDPOINT").unwrap_or(DEFAULT_ENDPOINT.into()))?;
        }
        match self.read(&path)? {
            bytes if self.is_sound(&bytes) => Ok((path, bytes)),
            _ => Err(ModelError::WrongFile(path)),
        }
    }

    fn is_at_hand(&self, in_rig: &Option<PathBuf>) -> bool {
        self.named(in_rig).is_some() || self.path().is_ok_and(|path| path.exists())
    }

    fn named(&self, in_rig: &Option<PathBuf>) -> Option<PathBuf> {
        path_in(self.variable).or_else(|| in_rig.clone())
    }

    fn path(&self) -> Result<PathBuf> {
        let data = || {
            Some(
                ProjectDirs::from("", "", "ninelight")?
                    .data_dir()
                    .to_owned(),
            )
        };
        Ok(path_in("NINELIGHT_MODELS")
            .or_else(data)
            .ok_or(ModelError::NoFolder)?
            .join(self.file))
    }

    fn read(&'static self, path: &Path) -> Result<Vec<u8>> {
        read(path).map_err(|cause| ModelError::Read {
            model: self,
            path: path.into(),
            cause,
        })
    }

    fn is_sound(&self, bytes: &[u8]) -> bool {
        hex::encode(Sha256::digest(bytes)) == self.sha256
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn path_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable)
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
}

fn is_offline() -> bool {
    let value = std::env::var("HF_HUB_OFFLINE")
        .unwrap_or_default()
        .to_lowercase();
    !["", "0", "false", "no", "off"].contains(&value.as_str())
}

/// The matcher with the models in `../shared/data`, for the `real_data` tests.
#[cfg(test)]
pub fn shared_matcher() -> Matcher {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/models");
    let settings = RecognitionSettings {
        detector: Some(folder.join(DETECTOR.file)),
        embedding: Some(folder.join(EMBEDDING.file)),
        ..RecognitionSettings::default()
    };
    matcher(&settings).unwrap()
}
