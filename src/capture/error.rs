//! What can stop a flow, other than a bad capture, which is a verdict.

use std::io;
use std::path::PathBuf;

use crate::acquisition::DeviceError;
use crate::rig::RigError;
use vision::picture::PictureError;

#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    #[error(transparent)]
    Device(#[from] DeviceError),
    #[error(transparent)]
    Gallery(#[from] office::Error),
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error(transparent)]
    LightFile(#[from] RigError),
    #[error(
        "{folder:?} holds {found} pictures and the rig has {lights} lights; give one picture for \
         each light, or name a single picture"
    )]
    WrongCount {
        folder: PathBuf,
        found: usize,
        lights: usize,
    },
    #[error("{0:?} holds more than one .lp file; name the one to use in place of the folder")]
    SeveralLightFiles(PathBuf),
    #[error(
        "{file:?} lists {name:?}, which is not beside it; put the picture there, or correct the name"
    )]
    Unlisted { file: PathBuf, name: String },
    #[error("{file:?} lists more than {most} pictures; keep those nearest the rig's lights")]
    TooManyPictures { file: PathBuf, most: usize },
    #[error(
        "{0:?} differs in size from the other pictures; use frames of one camera, or add \
         --cropped if they are face crops"
    )]
    SizesDiffer(PathBuf),
    #[error("{0:?} is not empty; name a new folder, so that no other pictures mix with the sweep")]
    FolderInUse(PathBuf),
    #[error(
        "{folder:?} is not a whole recording ({cause}); name a folder that --record wrote, which holds recording.json"
    )]
    NotARecording {
        folder: PathBuf,
        cause: NotARecording,
    },
    #[error("cannot write {path:?}: {cause}; check the name, its permissions and the free space")]
    Unwritable { path: PathBuf, cause: io::Error },
}

#[derive(Debug, thiserror::Error)]
pub enum NotARecording {
    #[error("recording.json: {0}")]
    Unreadable(io::Error),
    #[error("recording.json: {0}")]
    Malformed(serde_json::Error),
    #[error("it has format {format}, from ninelight {program}")]
    Format { format: u32, program: String },
    #[error("its frames differ in size")]
    SizesDiffer,
}
