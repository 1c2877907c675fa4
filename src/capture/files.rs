//! Captures from picture files, and sweeps saved as picture files.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::imageops::FilterType;
use image::{DynamicImage, RgbImage};

use super::checks::{Finding, Flaw, Step};
use super::frame_set::{FrameSet, Source, Take};
use super::judged::Capture;
use super::sweep::Sweep;
use super::{CaptureError, Setup};
use crate::acquisition::Settled;
use crate::face::{Face, guide, window};
use crate::picture::{self, Plane};
use crate::rig::{Channel, Direction, Rig, lp};
use crate::yale_b;

pub(super) const MOST_PICTURES: usize = 64;
/// Larger pictures are scaled down to this, which still leaves a portrait ample detail.
const LONGEST_SIDE: u32 = 1600;
/// Pictures that were not taken in one sweep may lie this many times farther apart than the rig
/// allows. Crops need only be roughly aligned.
const LEEWAY_OF_PICTURES: f32 = 2.0;
const LEEWAY_OF_CROPS: f32 = 5.0;
/// A picture this much darker than the brightest is no picture to find the face in.
const FAILED_FLASH: f32 = 0.15;

struct Listed {
    path: PathBuf,
    channel: Channel,
    direction: Option<Direction>,
}

/// What was made of the files, and any doubts about how they were read.
pub struct Loaded {
    pub capture: Result<Capture, Finding>,
    pub warnings: Vec<String>,
}

/// Reads one picture, an `.lp` file, or a folder: with an `.lp` file, of a Yale B person, or of
/// one picture for each of the rig's lights.
pub fn load(path: &Path, cropped: bool, setup: &Setup) -> Result<Loaded, CaptureError> {
    let mut warnings = Vec::new();
    let listed = list(path, &setup.rig, &mut warnings)?;
    let images: Vec<_> = listed
        .iter()
        .map(|one| open(&one.path))
        .collect::<Result<_, _>>()?;
    let (width, height) = (images[0].width(), images[0].height());
    let cropped = cropped || window::is_crop(width as usize, height as usize);
    let mut takes = Vec::new();
    for (one, mut image) in listed.into_iter().zip(images) {
        if (image.width(), image.height()) != (width, height) {
            if !cropped {
                return Err(CaptureError::SizesDiffer(one.path));
            }
            image = image.resize_exact(width, height, FilterType::Triangle);
        }
        takes.push(Take {
            step: Step::Light(one.channel),
            direction: one.direction,
            light: Arc::new(Plane::from_image(&image)),
            pixels: Arc::new(image.into_rgb8()),
            settled: Settled::Clean,
            leeway: if cropped {
                LEEWAY_OF_CROPS
            } else {
                LEEWAY_OF_PICTURES
            },
        });
    }
    let capture = judge(takes, cropped, setup);
    Ok(Loaded { capture, warnings })
}

fn judge(mut takes: Vec<Take>, cropped: bool, setup: &Setup) -> Result<Capture, Finding> {
    let brightest = takes
        .iter()
        .map(|take| take.light.mean())
        .fold(0.0, f32::max);
    let rank = |take: &Take| {
        let polar = take.direction.map_or(0.0, |direction| direction.polar());
        (take.light.mean() < FAILED_FLASH * brightest, polar as u32)
    };
    let key = (0..takes.len())
        .min_by_key(|&nth| rank(&takes[nth]))
        .unwrap_or(0);
    takes[..=key].rotate_right(1);

    let picture = &takes[0].light;
    let (source, found) = match cropped {
        true => (Source::Crops, Ok(Face::of_crop(picture))),
        false => (Source::Pictures, setup.matcher.finder().find(picture)),
    };
    // Under an override, a face that cannot be found is taken to be in the guide.
    let face = found.unwrap_or(Face::at(guide(picture.width(), picture.height())));
    let room = None;
    let mut capture = FrameSet {
        source,
        takes,
        face,
        room,
    }
    .judge(setup)?;
    if let Err(why) = found {
        // Whatever else was measured, it was not measured on a face.
        capture.findings = vec![Flaw::Unusable(why.into()).into()];
    }
    Ok(capture)
}

fn open(path: &Path) -> Result<DynamicImage, CaptureError> {
    let image = picture::open(path)?;
    Ok(match image.width().max(image.height()) > LONGEST_SIDE {
        true => image.thumbnail(LONGEST_SIDE, LONGEST_SIDE),
        false => image,
    })
}

/// Never empty.
fn list(path: &Path, rig: &Rig, warnings: &mut Vec<String>) -> Result<Vec<Listed>, CaptureError> {
    if !path.is_dir() {
        return match is_light_file(path) {
            true => listed_in(path, rig, warnings),
            false => Ok(vec![Listed {
                path: path.to_owned(),
                channel: rig.frontal().channel,
                direction: None,
            }]),
        };
    }
    let pictures = picture::pictures_in(path)?;
    let entries = path.read_dir().into_iter().flatten().flatten();
    let light_files: Vec<_> = entries
        .map(|e| e.path())
        .filter(|p| is_light_file(p))
        .collect();
    let lights = rig.lights.len();
    let lit: Vec<(PathBuf, Direction)> = match (&light_files[..], yale_b::Person::read(path)?) {
        ([file], _) => return listed_in(file, rig, warnings),
        ([_, ..], _) => return Err(CaptureError::SeveralLightFiles(path.to_owned())),
        (_, Some(person)) if person.flashes.len() >= lights => {
            let nearest = person.nearest(&rig.directions()).into_iter();
            nearest
                .map(|flash| (flash.path.clone(), flash.direction))
                .collect()
        }
        _ if pictures.len() == lights => pictures.into_iter().zip(rig.directions()).collect(),
        _ => {
            let (folder, found) = (path.to_owned(), pictures.len());
            return Err(CaptureError::WrongCount {
                folder,
                found,
                lights,
            });
        }
    };
    let listed = lit
        .into_iter()
        .zip(&rig.lights)
        .map(|((path, direction), light)| Listed {
            path,
            channel: light.channel,
            direction: Some(direction),
        });
    Ok(listed.collect())
}

fn is_light_file(path: &Path) -> bool {
    let hidden = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !hidden
        && path
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("lp"))
}

/// The pictures beside an `.lp` file. Its paths may be another computer's, so only names count.
fn listed_in(
    file: &Path,
    rig: &Rig,
    warnings: &mut Vec<String>,
) -> Result<Vec<Listed>, CaptureError> {
    let light_file = lp::read(file)?;
    warnings.extend(light_file.warnings);
    let folder = file
        .parent()
        .filter(|folder| *folder != Path::new(""))
        .unwrap_or(Path::new("."));
    let pictures = picture::pictures_in(folder)?;
    let lights = light_file.entries.len();
    if lights > MOST_PICTURES {
        return Err(CaptureError::TooManyPictures(file.to_owned()));
    }
    let picture_for = |nth: usize, written: Option<&str>| match written {
        Some(written) => {
            let name = written.rsplit(['/', '\\']).next().unwrap_or(written);
            let is_named = |path: &&PathBuf| {
                path.file_name()
                    .is_some_and(|own| own.eq_ignore_ascii_case(name))
            };
            pictures
                .iter()
                .find(is_named)
                .ok_or_else(|| CaptureError::Unlisted {
                    file: file.to_owned(),
                    name: name.to_owned(),
                })
        }
        None if pictures.len() == lights => Ok(&pictures[nth]),
        None => Err(CaptureError::WrongCount {
            folder: folder.to_owned(),
            found: pictures.len(),
            lights,
        }),
    };
    let numbers = (1..).filter_map(Channel::new);
    let entries = light_file.entries.iter().enumerate().zip(numbers);
    let listed = entries.map(|((nth, entry), number)| {
        Ok(Listed {
            path: picture_for(nth, entry.picture.as_deref())?.clone(),
            channel: if lights == rig.lights.len() {
                rig.lights[nth].channel
            } else {
                number
            },
            direction: Some(entry.direction),
        })
    });
    listed.collect()
}

/// A folder that is ready for a sweep's pictures. Claim it before any light fires.
pub struct SweepFolder(PathBuf);

impl SweepFolder {
    pub fn claim(folder: &Path) -> Result<Self, CaptureError> {
        fs::create_dir_all(folder).map_err(unwritable(folder))?;
        match folder.read_dir().map_err(unwritable(folder))?.next() {
            None => Ok(Self(folder.to_owned())),
            Some(_) => Err(CaptureError::FolderInUse(folder.to_owned())),
        }
    }

    /// Writes each light's frame as the camera gave it, and `sweep.lp`.
    pub fn write(&self, sweep: &Sweep) -> Result<(), CaptureError> {
        let mut frames: Vec<(Channel, Direction, &RgbImage)> = Vec::new();
        for take in sweep.frames.sift().0 {
            if let (Step::Light(channel), Some(direction)) = (take.step, take.direction) {
                frames.push((channel, direction, &take.pixels));
            }
        }
        frames.sort_by_key(|frame| frame.0);
        let mut entries = Vec::new();
        for (channel, direction, pixels) in frames {
            let name = format!("light-{:02}.png", channel.number());
            let path = self.0.join(&name);
            pixels
                .save(&path)
                .map_err(io::Error::other)
                .map_err(unwritable(&path))?;
            let picture = Some(name);
            entries.push(lp::Entry { picture, direction });
        }
        let path = self.0.join("sweep.lp");
        fs::write(&path, lp::write(&entries)).map_err(unwritable(&path))
    }
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> CaptureError {
    let path = path.to_owned();
    |cause| CaptureError::Unwritable { path, cause }
}
