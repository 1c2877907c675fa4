//! The `models` command, and loading the face detector for the other commands.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use directories::ProjectDirs;
use serde_json::json;
use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig, TlsProvider};

use crate::cli::{Exit, Globals, output};
use crate::face::{Detector, Finder};
use crate::matching::Matcher;
use crate::rig::Rig;

const FILE_NAME: &str = "face_detection_yunet_2023mar.onnx";
const REPOSITORY: &str = "opencv/face_detection_yunet";
const SHA256: &str = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4";
/// The detector is 0.2 MB.
const MAX_BYTES: u64 = 16 << 20;

/// Get the face detector, which finds a face anywhere in a picture
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight models fetch")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download YuNet from Hugging Face into the data folder, where every command then finds it
    #[command(after_help = "Example:\n  ninelight models fetch\n\n\
        Offline, copy the file over and name it in NINELIGHT_DETECTOR, or as `detector` in rig.toml.")]
    Fetch {
        /// Hugging Face, or a mirror of it
        #[arg(
            long,
            value_name = "URL",
            env = "HF_ENDPOINT",
            default_value = "https://huggingface.co"
        )]
        endpoint: String,
    },
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let Action::Fetch { endpoint } = args.action;
    let path =
        fetched_path().context("there is no home folder to keep the detector in; set HOME")?;
    if !read(&path).is_ok_and(|bytes| is_yunet(&bytes)) {
        let url = format!(
            "{}/{REPOSITORY}/resolve/main/{FILE_NAME}",
            endpoint.trim_end_matches('/')
        );
        output::note(format_args!("Downloading {url}"));
        let bytes = download(&url).with_context(|| {
            format!("the download failed; try again, or get {FILE_NAME} another way and name it in NINELIGHT_DETECTOR")
        })?;
        ensure!(
            is_yunet(&bytes),
            "the download's SHA-256 is wrong, so it was not kept; try again, or use another --endpoint"
        );
        keep(&bytes, &path).with_context(|| {
            format!("cannot write {path:?}; check the folder's permissions and space")
        })?;
    }
    let text = format!("The face detector is at {}", path.display());
    globals.report(
        &json!({"path": path.to_string_lossy(), "sha256": SHA256}),
        text,
    )?;
    Ok(Exit::Done)
}

impl Globals {
    pub fn matcher(&self, rig: &Rig) -> Result<Matcher> {
        Ok(Matcher::new(
            self.finder(rig)?,
            rig.recognition.false_match_rate,
        ))
    }

    /// Uses the detector that NINELIGHT_DETECTOR names, else the rig's, else a fetched one, else none.
    pub fn finder(&self, rig: &Rig) -> Result<Finder> {
        let named = std::env::var_os("NINELIGHT_DETECTOR")
            .filter(|name| !name.is_empty())
            .map(PathBuf::from);
        let fetched = || fetched_path().filter(|path| path.exists());
        let Some(path) = named
            .or_else(|| rig.recognition.detector.clone())
            .or_else(fetched)
        else {
            return Ok(Finder::guided());
        };
        let onnx = read(&path).with_context(|| {
            format!("cannot read the face detector {path:?}; correct NINELIGHT_DETECTOR, or `detector` in rig.toml")
        })?;
        Ok(Finder::with_detector(
            Detector::new(onnx).with_context(|| format!("cannot use {path:?}"))?,
        ))
    }
}

fn fetched_path() -> Option<PathBuf> {
    Some(
        ProjectDirs::from("", "", "ninelight")?
            .data_dir()
            .join(FILE_NAME),
    )
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn is_yunet(bytes: &[u8]) -> bool {
    hex::encode(Sha256::digest(bytes)) == SHA256
}

fn download(url: &str) -> Result<Vec<u8>, ureq::Error> {
    let tls = TlsConfig::builder()
        .provider(TlsProvider::NativeTls)
        .root_certs(RootCerts::PlatformVerifier);
    let config = ureq::config::Config::builder()
        .tls_config(tls.build())
        .timeout_global(Some(Duration::from_secs(60)));
    config
        .build()
        .new_agent()
        .get(url)
        .call()?
        .body_mut()
        .with_config()
        .limit(MAX_BYTES)
        .read_to_vec()
}

/// Writes beside the destination and renames, so that a half-written detector is never loaded.
fn keep(bytes: &[u8], path: &Path) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    crate::atomic_file::write(path, bytes)
}
