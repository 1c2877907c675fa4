//! What must be stated about an embedding model: how to feed it, and what its scores mean.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use vision::matching::{Calibration, Fusion, Preprocessing, Thresholds};

const SFACE: &str = include_str!("sface.toml");
const MOST_BYTES: u64 = 1 << 16;

pub struct Description {
    pub preprocessing: Preprocessing,
    /// [`Calibration::UNTUNED`] if the file gives none.
    pub calibration: Calibration,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sections {
    input: Preprocessing,
    fusion: Option<Fusion>,
    thresholds: Option<Thresholds>,
}

#[derive(Debug, thiserror::Error)]
pub enum DescriptionError {
    #[error(
        "a model other than SFace needs a description, since a network that is fed wrongly accepts \
         strangers; write {0:?} from its maker's notes. For the ArcFace family:\n\n\
         [input]\nchannels = \"RGB\"\nlayout = \"NCHW\"\nmean = 127.5\nscale = 0.00784314"
    )]
    Missing(PathBuf),
    #[error("cannot read the model's description {0:?} ({1})")]
    Read(PathBuf, #[source] io::Error),
    #[error("correct the model's description {0:?}: {1}")]
    Syntax(PathBuf, Box<toml::de::Error>),
    #[error(
        "[fusion] and [thresholds] in {0:?} are incomplete or out of range; \
         replace both with what `ninelight models tune` prints"
    )]
    Calibration(PathBuf),
}

impl Description {
    pub fn sface() -> Self {
        Self::parse(SFACE, Path::new("sface.toml")).expect("the built-in description is sound")
    }

    pub fn path_for(onnx: &Path) -> PathBuf {
        onnx.with_extension("toml")
    }

    /// Reads the one beside an ONNX file.
    pub fn beside(onnx: &Path) -> Result<Self, DescriptionError> {
        let (path, mut text) = (Self::path_for(onnx), String::new());
        let file = std::fs::File::open(&path);
        match file.and_then(|file| file.take(MOST_BYTES).read_to_string(&mut text)) {
            Ok(_) => Self::parse(&text, &path),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                Err(DescriptionError::Missing(path))
            }
            Err(cause) => Err(DescriptionError::Read(path, cause)),
        }
    }

    fn parse(text: &str, path: &Path) -> Result<Self, DescriptionError> {
        let sections: Sections = toml::from_str(text)
            .map_err(|cause| DescriptionError::Syntax(path.into(), Box::new(cause)))?;
        let calibration = match (sections.fusion, sections.thresholds) {
            (None, None) => Some(Calibration::UNTUNED),
            (Some(fusion), Some(thresholds)) => {
                Some(Calibration { fusion, thresholds }).filter(Calibration::is_in_range)
            }
            _ => None,
        };
        Ok(Self {
            preprocessing: sections.input,
            calibration: calibration.ok_or_else(|| DescriptionError::Calibration(path.into()))?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_guessed_and_no_threshold_is_borrowed() {
        let parse = |text: &str| Description::parse(text, Path::new("m.toml"));
        let refusal = |text: &str| parse(text).err().unwrap().to_string();
        assert!(Description::sface().calibration.is_tuned());
        let input = SFACE.split("[fusion]").next().unwrap();
        assert!(!parse(input).unwrap().calibration.is_tuned());
        for key in ["channels", "layout", "mean", "scale"] {
            assert!(refusal(&input.replace(key, "#")).contains(key));
        }
        assert!(refusal(&input.replace("mean = 0", "mean = [1, 2]")).contains("list of three"));
        assert!(refusal(SFACE.split("[thresholds]").next().unwrap()).contains("models tune"));
        for wrong in ["nan", "-1", "0"] {
            let text = SFACE.replace(
                "one_in_a_thousand =",
                &format!("one_in_a_thousand = {wrong} #"),
            );
            assert!(refusal(&text).contains("out of range"));
        }
    }
}
