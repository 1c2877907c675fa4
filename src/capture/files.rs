//! Captures from picture files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::imageops::FilterType;
use image::{DynamicImage, GenericImageView};

use super::checks::{Finding, Flaw, Step};
use super::frame_set::{FrameSet, Source, Take};
use super::judged::Capture;
use super::photo::{Photo, Purpose, View};
use super::{CaptureError, Setup};
use crate::acquisition::Settled;
use crate::rig::{Channel, Rig, lp};
use vision::Direction;
use vision::face::{Face, NoFace, guide};
use vision::liveness::{Examination, Liveness, Unchecked};
use vision::picture::{self, Plane};
use vision::yale_b;

const MOST_PICTURES: usize = 64;
/// The pictures of a set are scaled down to this, which bounds their memory.
const LONGEST_SIDE: u32 = 1600;
/// Pictures that were not taken in one sweep may lie this many times farther apart than the rig
/// allows. Crops need only be roughly aligned.
const LEEWAY_OF_PICTURES: f32 = 2.0;
const LEEWAY_OF_CROPS: f32 = 5.0;
/// A picture this much darker than the brightest is no picture to find the face in.
const FAILED_FLASH: f32 = 0.15;

/// How many pictures of a set to seek the face in, when only its liveness is checked.
const MOST_SEARCHED: usize = 9;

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
    let pictures = open_all(list(path, &setup.rig, &mut warnings)?)?;
    let found = View::find(
        &pictures[0].1,
        Purpose::Enroll,
        cropped,
        setup.matcher.finder(),
    );
    let (frames, unfit) = frame_set(pictures, found, cropped)?;
    let mut capture = frames.judge(setup);
    // Whatever else was measured, it was not measured on a face.
    match (
        &mut capture,
        unfit.map(|why| Flaw::Unusable(why.into()).into()),
    ) {
        (Ok(capture), Some(finding)) => {
            capture.findings = vec![finding];
            capture.liveness = Liveness::NotChecked(Unchecked::NoFace);
        }
        (Err(cause), Some(finding)) if unfit == Some(NoFace::TwoInPhoto) => *cause = finding,
        _ => {}
    }
    Ok(Loaded { capture, warnings })
}

/// The pictures that [`load`] would read, each with its light if that is known.
pub fn read(
    path: &Path,
    rig: &Rig,
    warnings: &mut Vec<String>,
) -> Result<Vec<(Option<Direction>, DynamicImage)>, CaptureError> {
    let pictures = open_all(list(path, rig, warnings)?)?.into_iter();
    Ok(pictures
        .map(|(one, image)| (one.direction, image))
        .collect())
}

/// Checks only the liveness of what [`load`] would read.
pub fn examine(
    path: &Path,
    cropped: bool,
    setup: &Setup,
    warnings: &mut Vec<String>,
) -> Result<Examination, CaptureError> {
    examine_opened(open_all(list(path, &setup.rig, warnings)?)?, cropped, setup)
}

/// As [`examine`], for pictures of one size that are in memory. There must be one at least.
pub fn examine_pictures(
    pictures: Vec<(Direction, DynamicImage)>,
    cropped: bool,
    setup: &Setup,
) -> Result<Examination, CaptureError> {
    let numbered = pictures.into_iter().zip((1..).filter_map(Channel::new));
    let listed = numbered.map(|((light, image), channel)| {
        let (path, direction) = (PathBuf::new(), Some(light));
        (
            Listed {
                path,
                channel,
                direction,
            },
            image,
        )
    });
    examine_opened(frontal_first(listed.collect()), cropped, setup)
}

fn examine_opened(
    pictures: Vec<(Listed, DynamicImage)>,
    cropped: bool,
    setup: &Setup,
) -> Result<Examination, CaptureError> {
    let find = |(_, image): &(Listed, DynamicImage), purpose| {
        View::find(image, purpose, cropped, setup.matcher.finder())
    };
    // In a replay, the picture that claims the frontal light may be the worst lit.
    let found = match cropped {
        true => find(&pictures[0], Purpose::Recognize).ok(),
        false => {
            (pictures.iter().take(MOST_SEARCHED)).find_map(|one| find(one, Purpose::Enroll).ok())
        }
    };
    Ok(match found {
        Some(view) => frame_set(pictures, Ok(view), cropped)?.0.examine(),
        None => Liveness::NotChecked(Unchecked::NoFace).into(),
    })
}

fn open_all(listed: Vec<Listed>) -> Result<Vec<(Listed, DynamicImage)>, CaptureError> {
    let open = |one: &Listed| {
        let image = picture::open(&one.path)?;
        let is_large = listed.len() > 1 && image.width().max(image.height()) > LONGEST_SIDE;
        Ok(match is_large {
            true => image.thumbnail(LONGEST_SIDE, LONGEST_SIDE),
            false => image,
        })
    };
    let mut images = (listed.iter().map(open)).collect::<Result<Vec<_>, CaptureError>>()?;
    picture::use_full_range(&mut images);
    Ok(frontal_first(listed.into_iter().zip(images).collect()))
}

fn frontal_first(mut pictures: Vec<(Listed, DynamicImage)>) -> Vec<(Listed, DynamicImage)> {
    let key = most_frontal(&pictures);
    pictures[..=key].rotate_right(1);
    pictures
}

fn most_frontal(pictures: &[(Listed, DynamicImage)]) -> usize {
    if pictures.len() == 1 {
        return 0;
    }
    let brightness = |(_, image): &(_, DynamicImage)| Plane::from_image(image).mean();
    let levels: Vec<f32> = pictures.iter().map(brightness).collect();
    let brightest = levels.iter().copied().fold(0.0, f32::max);
    let rank = |&nth: &usize| {
        let polar = pictures[nth].0.direction.map_or(0.0, |light| light.polar());
        (levels[nth] < FAILED_FLASH * brightest, polar as u32)
    };
    (0..pictures.len()).min_by_key(rank).unwrap_or(0)
}

/// The pictures cut to the face that was `found`, and why that is no face to enroll, if it is not.
fn frame_set(
    pictures: Vec<(Listed, DynamicImage)>,
    found: Result<View, NoFace>,
    cropped: bool,
) -> Result<(FrameSet, Option<NoFace>), CaptureError> {
    let (width, height) = pictures[0].1.dimensions();
    // Under an override, a face that cannot be found is taken to be where it should be.
    let view = found.unwrap_or_else(|_| View {
        face: match cropped {
            true => Face::of_crop(&Plane::from_image(&pictures[0].1)),
            false => Face::at(guide(width as usize, height as usize)),
        },
        is_crop: cropped,
    });
    let (source, leeway) = match view.is_crop {
        true => (Source::Crops, LEEWAY_OF_CROPS),
        false => (Source::Pictures, LEEWAY_OF_PICTURES),
    };
    let mut photos = Vec::new();
    for (one, mut image) in pictures {
        if image.dimensions() != (width, height) {
            if !view.is_crop {
                return Err(CaptureError::SizesDiffer(one.path));
            }
            image = image.resize_exact(width, height, FilterType::Triangle);
        }
        photos.push((one, view.cut(&image)));
    }
    let (face, unfit) = (
        photos[0].1.face,
        found.err().or_else(|| photos[0].1.defect(Purpose::Enroll)),
    );
    let take = |(one, photo): (Listed, Photo)| Take {
        step: Step::Light(one.channel),
        direction: one.direction,
        light: Arc::new(photo.light),
        pixels: Arc::new(photo.pixels),
        settled: Settled::Clean,
        leeway,
    };
    let frames = FrameSet {
        source,
        takes: photos.into_iter().map(take).collect(),
        face,
        ambient: None,
        changes: Err(Unchecked::OnePicture),
    };
    Ok((frames, unfit))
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

pub fn is_light_file(path: &Path) -> bool {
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
        return Err(CaptureError::TooManyPictures {
            file: file.to_owned(),
            most: MOST_PICTURES,
        });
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
