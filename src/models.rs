//! The pretrained networks: where their files are, fetching them, and loading a [`Matcher`].

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use directories::ProjectDirs;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig, TlsProvider};

use crate::atomic_file;
use crate::rig::RecognitionSettings;
use vision::face::{Detector, Finder};
use vision::matching::{Embedder, Matcher};

pub const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
/// The largest embedding networks in common use are 260 MB. The published two are under 11.
const MOST_BYTES: u64 = 1 << 30;
const MOST_DOWNLOADED: u64 = 64 << 20;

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
        cause: String,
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
    Unusable(PathBuf, String),
}

type Result<T> = std::result::Result<T, ModelError>;

/// The matcher for real faces. It fetches a missing model, and never goes on without one.
pub fn matcher(settings: &RecognitionSettings) -> Result<Matcher> {
    let detector = finder(settings)?;
    let (path, onnx) = EMBEDDING.obtain(&settings.embedding)?;
    let embedder =
        Embedder::new(&onnx).map_err(|cause| ModelError::Unusable(path, cause.to_string()))?;
    Ok(Matcher::new(detector, embedder, settings.false_match_rate))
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
        Detector::new(&onnx).map_err(|cause| ModelError::Unusable(path, cause.to_string()))?;
    Ok(Finder::with_detector(detector))
}

impl Published {
    /// Downloads it unless a sound copy is in place, and gives its path. Progress goes to standard error.
    pub fn fetch(&'static self, endpoint: &str) -> Result<PathBuf> {
        let path = self.path()?;
        if self.read(&path).is_ok_and(|bytes| self.is_sound(&bytes)) {
            return Ok(path);
        }
        let url = format!(
            "{}/{}/resolve/main/{}",
            endpoint.trim_end_matches('/'),
            self.repository,
            self.file
        );
        eprintln!("Downloading the {} from {url}", self.role);
        let bytes = download(&url).map_err(|cause| ModelError::Download {
            model: self,
            cause: cause.to_string(),
        })?;
        if !self.is_sound(&bytes) {
            return Err(ModelError::WrongDownload);
        }
        // The models are public, and booths under other accounts may share the folder.
        std::fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| atomic_file::write(&path, &bytes))
            .and_then(|()| {
                std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o644))
            })
            .map_err(|cause| ModelError::Write(path.clone(), cause))?;
        Ok(path)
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
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
        read.map_err(|cause| ModelError::Read {
            model: self,
            path: path.into(),
            cause,
        })?;
        Ok(bytes)
    }

    fn is_sound(&self, bytes: &[u8]) -> bool {
        hex::encode(Sha256::digest(bytes)) == self.sha256
    }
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

fn download(url: &str) -> std::result::Result<Vec<u8>, ureq::Error> {
    let tls = TlsConfig::builder()
        .provider(TlsProvider::NativeTls)
        .root_certs(RootCerts::PlatformVerifier);
    let config = ureq::config::Config::builder()
        .tls_config(tls.build())
        .timeout_resolve(Some(Duration::from_secs(15)))
        .timeout_connect(Some(Duration::from_secs(15)))
        .timeout_recv_response(Some(Duration::from_secs(30)))
        .timeout_recv_body(Some(Duration::from_secs(600)));
    let body = config.build().new_agent().get(url).call()?.into_body();
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}");
    let bar = ProgressBar::new(body.content_length().unwrap_or(0))
        .with_style(style.expect("the template is well formed"))
        .with_finish(ProgressFinish::AndClear);
    let mut bytes = Vec::new();
    bar.wrap_read(body.into_reader().take(MOST_DOWNLOADED))
        .read_to_end(&mut bytes)?;
    Ok(bytes)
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
