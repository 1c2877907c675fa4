//! A data set on disk, split into enrollment pictures and probes.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::ResearchError;
use vision::Direction;
use vision::picture::{self, Plane};
use vision::yale_b;

pub struct Dataset {
    pub name: &'static str,
    pub subjects: Vec<PersonPictures>,
    /// Whether the pictures are face crops already.
    pub cropped: bool,
}

pub struct PersonPictures {
    pub name: String,
    pub enrollment: Vec<PathBuf>,
    /// Each with the group that it is reported in.
    pub probes: Vec<(PathBuf, String)>,
}

/// Half of a data set's people, in the order of their names.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Half {
    /// The first, on which the matcher was tuned
    Tuning,
    /// The second
    Report,
}

impl Dataset {
    /// Reads Yale B, Yale A, or a folder for each person. A Yale B person enrolls with the flashes
    /// nearest `lights`, a Yale A person with `normal`, and anyone else with their first picture.
    pub fn read(folder: &Path, lights: &[Direction]) -> Result<Self, ResearchError> {
        let flashed = yale_b::Person::read_all(folder)?;
        let dataset = if flashed
            .iter()
            .any(|person| person.flashes.len() > 2 * lights.len().max(9))
        {
            // The uncropped release has the same names, and wide pictures.
            let sample = flashed[0].flashes[0].picture()?;
            let subjects = flashed
                .iter()
                .map(|person| yale_b_subject(person, lights))
                .collect();
            Self {
                name: "Yale B",
                subjects,
                cropped: sample.width() < sample.height(),
            }
        } else if let subjects @ [_, ..] = yale_a_subjects(folder)?.as_slice() {
            let subjects = subjects
                .iter()
                .map(|(name, pictures)| subject(name, pictures, condition));
            Self {
                name: "Yale A",
                subjects: subjects.collect::<Result<_, _>>()?,
                cropped: false,
            }
        } else {
            let mut subjects = Vec::new();
            for folder in picture::folders_in(folder)? {
                let (name, pictures) = (file_name(&folder), picture::pictures_in(&folder)?);
                if !pictures.is_empty() {
                    subjects.push(subject(&name, &pictures, |_| String::new())?);
                }
            }
            Self {
                name: "A folder for each person",
                subjects,
                cropped: false,
            }
        };
        if dataset.subjects.is_empty() {
            return Err(ResearchError::NoDataset(folder.to_owned()));
        }
        Ok(dataset)
    }

    /// Drops the other half's probes, and unless they `stay_enrolled`, the people too.
    pub fn keep_half(&mut self, half: Half, stay_enrolled: bool) {
        let middle = self.subjects.len().div_ceil(2);
        let others = match half {
            Half::Tuning => middle..self.subjects.len(),
            Half::Report => 0..middle,
        };
        match stay_enrolled {
            true => self.subjects[others]
                .iter_mut()
                .for_each(|subject| subject.probes.clear()),
            false => drop(self.subjects.drain(others)),
        }
    }

    pub fn probes(&self) -> usize {
        self.subjects.iter().map(|one| one.probes.len()).sum()
    }

    /// Keeps those whose names end in a number in the range, as `yaleB07` ends in 7.
    pub fn keep(&mut self, numbers: &RangeInclusive<u32>) {
        self.subjects.retain(|subject| {
            let digits = subject.name.rsplit(|c: char| !c.is_ascii_digit()).next();
            digits
                .and_then(|digits| digits.parse().ok())
                .is_some_and(|number| numbers.contains(&number))
        });
    }
}

fn load(path: &Path) -> Result<Plane, ResearchError> {
    Ok(Plane::from_image(&picture::open(path)?))
}

fn yale_b_subject(person: &yale_b::Person, lights: &[Direction]) -> PersonPictures {
    let enrollment: Vec<PathBuf> = person
        .nearest(lights)
        .iter()
        .map(|flash| flash.path.clone())
        .collect();
    let others = person
        .flashes
        .iter()
        .filter(|flash| !enrollment.contains(&flash.path));
    let probes = others
        .map(|flash| (flash.path.clone(), format!("subset {}", flash.subset())))
        .collect();
    PersonPictures {
        name: person.name.clone(),
        enrollment,
        probes,
    }
}

/// Files named like `subject07.happy`, by person, with `normal` first.
fn yale_a_subjects(folder: &Path) -> Result<Vec<(String, Vec<PathBuf>)>, ResearchError> {
    let mut subjects: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for path in picture::pictures_in(folder)? {
        if let Some((name, _)) = file_name(&path)
            .split_once('.')
            .filter(|(name, _)| name.starts_with("subject"))
        {
            subjects.entry(name.to_owned()).or_default().push(path);
        }
    }
    subjects
        .values_mut()
        .for_each(|pictures| pictures.sort_by_key(|path| condition(path) != "normal"));
    Ok(subjects.into_iter().collect())
}

/// The published set has `subject01.gif` for that person's `centerlight`.
fn condition(path: &Path) -> String {
    file_name(path)
        .split('.')
        .nth(1)
        .unwrap_or_default()
        .replace("gif", "centerlight")
}

/// The first picture enrolls. A copy of an earlier picture would be no test, and is left out.
fn subject(
    name: &str,
    pictures: &[PathBuf],
    group: fn(&Path) -> String,
) -> Result<PersonPictures, ResearchError> {
    let (mut seen, mut probes) = (Vec::new(), Vec::new());
    for path in &pictures[1..] {
        if seen.is_empty() {
            seen.push(load(&pictures[0])?);
        }
        let picture = load(path)?;
        if !seen.contains(&picture) {
            seen.push(picture);
            probes.push((path.clone(), group(path)));
        }
    }
    Ok(PersonPictures {
        name: name.to_owned(),
        enrollment: pictures[..1].to_vec(),
        probes,
    })
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
