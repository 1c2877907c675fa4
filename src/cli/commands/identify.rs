//! The `identify` command: who, of everyone enrolled, is this?

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::gallery::{name_damaged, open_index, record_looks};
use super::live_search::LiveSearch;
use crate::booth::Lighting;
use crate::capture::{Photo, Purpose};
use crate::cli::connect::DomeArgs;
use crate::cli::{Exit, Globals};
use crate::models;
use crate::research::Method;
use office::SharedIndex;
use office::looks::Look;
use store::PersonId;
use vision::matching::{Decision, Matcher, Parts, Probe, Recognition, Unusable};
use vision::picture::PictureError;

const CANDIDATES_SHOWN: usize = 5;
/// `--method` reads everyone's pictures, so it takes this many probes at each reading.
const METHOD_BATCH: usize = 1024;
/// A commit takes about as long as a search, so audit entries share one.
const LOOKS_A_WRITE: usize = 32;

/// Say who is in each picture, or in front of the camera
///
/// The decision is match, ambiguous, unknown or unusable. The exit code is 0 whatever is decided,
/// and 1 if a file cannot be read.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight identify\n  ninelight identify --json first.jpg second.png"
)]
pub struct Args {
    /// Pictures to identify; with none, the camera is used
    #[arg(value_name = "IMAGE", conflicts_with = "no_dome")]
    images: Vec<PathBuf>,

    /// The pictures are face crops already, of any size and only roughly aligned
    #[arg(long, requires = "images")]
    cropped: bool,

    /// A paper's own method, or one half of the default matcher
    #[arg(long, value_name = "M", requires = "images")]
    method: Option<Method>,

    #[command(flatten)]
    dome: DomeArgs,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.existing_gallery()?;
    if args.images.is_empty() {
        let live = LiveSearch::open(globals, args.dome, None)?;
        let found = live.with_devices(async |acquisition| {
            live.look(acquisition, Lighting::AmbientThenSteady).await
        })?;
        let answer = Answer::new(None, found.map_err(|unusable| unusable.to_string()));
        globals.report(&answer, &answer)?;
        record_looks(&mut gallery, &Vec::from_iter(answer.look()))?;
        return Ok(Exit::Done);
    }
    let rig = globals.rig()?;
    let mut matcher = match args.method {
        None => globals.matcher(&rig)?,
        Some(Method::Embedding) => {
            Method::Embedding.matcher(&models::matcher_to_tune(&rig.recognition)?)
        }
        Some(method) => method.matcher(&globals.matcher(&rig)?),
    };
    if args.method == Some(Method::Embedding) {
        matcher.calibration = office::impostors::calibration_of(&mut gallery, &matcher)?;
    }
    let index = match args.method {
        None => open_index(gallery.address().clone(), &matcher)?,
        Some(_) => SharedIndex::new(gallery.address().clone(), &matcher),
    };

    let (mut exit, mut looks) = (Exit::Done, Vec::new());
    for paths in args.images.chunks(args.method.map_or(1, |_| METHOD_BATCH)) {
        let probes: Vec<_> = paths
            .iter()
            .map(|path| probe(path, args.cropped, &matcher))
            .collect();
        let usable: Vec<&Probe> = probes.iter().flatten().flatten().collect();
        let mut recognitions = match args.method {
            Some(method) => method.identify(&matcher, &mut gallery, &usable)?,
            None => usable
                .iter()
                .map(|probe| index.recognize(probe, None))
                .collect::<Result<_, _>>()?,
        }
        .into_iter();
        for (path, probe) in paths.iter().zip(&probes) {
            let outcome = match probe {
                Ok(Ok(_)) => Ok(recognitions.next().expect("one for each usable probe")),
                Ok(Err(unusable)) => Err(unusable.to_string()),
                Err(unreadable) => {
                    exit = Exit::Failed;
                    Err(unreadable.to_string())
                }
            };
            let answer = Answer::new(Some(path), outcome);
            looks.extend(answer.look());
            globals.report(&answer, &answer)?;
        }
        if looks.len() >= LOOKS_A_WRITE {
            record_looks(&mut gallery, &std::mem::take(&mut looks))?;
        }
    }
    record_looks(&mut gallery, &looks)?;
    name_damaged(&index.lock().damaged());
    Ok(exit)
}

pub fn probe(
    path: &Path,
    cropped: bool,
    matcher: &Matcher,
) -> Result<Result<Probe, Unusable>, PictureError> {
    let photo = Photo::open(path, Purpose::Recognize, cropped, matcher.finder())?;
    Ok(photo
        .map_err(Unusable::from)
        .and_then(|photo| matcher.probe(&photo.pixels, &photo.light, &photo.face)))
}

/// One line of output. `image` is null for the camera.
#[derive(Serialize)]
pub struct Answer {
    image: Option<String>,
    decision: &'static str,
    pub id: Option<PersonId>,
    #[serde(flatten)]
    grounds: Grounds,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Grounds {
    Scores {
        candidates: Vec<Scored>,
        threshold: f32,
    },
    Unusable {
        reason: String,
    },
}

#[derive(Serialize)]
struct Scored {
    id: PersonId,
    score: f32,
    #[serde(flatten)]
    parts: Parts,
}

impl Answer {
    /// `None` if there was no face to search for.
    fn look(&self) -> Option<Look> {
        matches!(self.grounds, Grounds::Scores { .. }).then(|| Look::Search(self.id.clone()))
    }

    pub fn new(image: Option<&Path>, outcome: Result<Recognition<PersonId>, String>) -> Self {
        let image = image.map(|path| path.to_string_lossy().into_owned());
        let recognition = match outcome {
            Ok(recognition) => recognition,
            Err(reason) => {
                return Self {
                    image,
                    decision: "unusable",
                    id: None,
                    grounds: Grounds::Unusable { reason },
                };
            }
        };
        let decision = match recognition.decision {
            Decision::Match => "match",
            Decision::Ambiguous => "ambiguous",
            Decision::Unknown => "unknown",
        };
        let best = recognition.candidates.iter().take(CANDIDATES_SHOWN);
        let candidates = best
            .map(|candidate| Scored {
                id: candidate.key.clone(),
                score: candidate.score,
                parts: candidate.parts,
            })
            .collect();
        let grounds = Grounds::Scores {
            candidates,
            threshold: recognition.threshold,
        };
        Self {
            image,
            decision,
            id: recognition.matched().cloned(),
            grounds,
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {}",
            self.image.as_deref().unwrap_or("camera"),
            self.decision
        )?;
        if let Some(id) = &self.id {
            write!(f, " {id}")?;
        }
        match &self.grounds {
            Grounds::Unusable { reason } => write!(f, " ({reason})"),
            Grounds::Scores { candidates, .. } if candidates.is_empty() => Ok(()),
            Grounds::Scores {
                candidates,
                threshold,
            } => {
                let best: Vec<String> = candidates
                    .iter()
                    .take(3)
                    .map(
                        |Scored { id, score, parts }| match (parts.embedding, parts.subspace) {
                            (Some(embedding), Some(subspace)) => format!(
                                "{id} {score:.2} [embedding {embedding:.2}, subspace {subspace:.2}]"
                            ),
                            _ => format!("{id} {score:.2}"),
                        },
                    )
                    .collect();
                write!(f, " ({}; a match needs {threshold:.2})", best.join(", "))
            }
        }
    }
}
