//! Real faces and real flat surfaces under subsets of their lights, through the code that reads files.

use std::path::{Path, PathBuf};

use image::DynamicImage;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rayon::prelude::*;

use super::{PERSON, Pictures, Row};
use crate::capture::{CaptureError, Setup, files, gentle_lights};
use crate::research::Half;
use vision::Direction;
use vision::face::window;
use vision::liveness::{Liveness, Responses};
use vision::picture::{self, FILE_GAMMA, Plane};
use vision::yale_b::Person;

/// How many lights are drawn, and from within how many degrees of the camera's axis.
const SUBSETS: [(usize, f32); 5] = [(9, 26.0), (5, 26.0), (9, 52.0), (4, 52.0), (9, 180.0)];
const DRAWS_A_PERSON: usize = 4;
const DRAWS_A_FOLDER: usize = 60;
/// Yale B's uncropped sample has the same names, but each light with another pose.
const LEAST_FLASHES: usize = 32;
const DEEPEST: usize = 3;

type Sitting = Vec<(Direction, DynamicImage)>;

/// Under `folder`, Yale B people are real people, and so is each folder with an `.lp` file, unless
/// its parent is named `flat`.
pub fn real_rows(
    folder: &Path,
    half: Option<Half>,
    setup: &Setup,
) -> Result<Vec<Row>, CaptureError> {
    let (mut people, mut swept) = (Vec::new(), Vec::new());
    search(folder, DEEPEST, &mut people, &mut swept)?;
    let middle = people.len() / 2;
    let people = match half {
        None => &people[..],
        Some(Half::Tuning) => &people[..middle],
        Some(Half::Report) => &people[middle..],
    };
    let mut rows = yale_b_rows(people, setup)?;
    let frontal = |person: &Person| person.nearest(&[Direction::FRONTAL])[0].picture();
    let photos = people.iter().map(frontal).collect::<Result<Vec<_>, _>>()?;
    for folder in swept {
        let listed = files::read(&folder, &setup.rig, &mut Vec::new())?.into_iter();
        let all: Sitting = listed
            .filter_map(|(light, image)| Some((light?, image)))
            .collect();
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let random = &mut Pcg32::seed_from_u64(0);
        let mut draw = |all: &Sitting| {
            let count = random.random_range(4..=9);
            let within = [40.0, 180.0][usize::from(random.random_bool(0.5))];
            subset(all, count, within, random)
        };
        let drawn = (0..DRAWS_A_FOLDER).map(|_| draw(&all));
        let sittings: Vec<Sitting> = drawn.chain([all.clone()]).collect();
        if folder
            .parent()
            .is_some_and(|parent| parent.ends_with("flat"))
        {
            rows.push(Row::new(
                Pictures::Real,
                "flat object",
                &name,
                &verdicts(sittings, true, setup)?,
            ));
            let prints = photos.iter().map(|photo| printed_on(&all, photo));
            let prints = prints.flat_map(|print| [(); DRAWS_A_PERSON].map(|()| draw(&print)));
            rows.push(Row::new(
                Pictures::Composed,
                "print",
                &name,
                &verdicts(prints.collect(), true, setup)?,
            ));
        } else {
            let replays = (0..DRAWS_A_FOLDER / 4)
                .map(|_| shuffled(all.clone(), random))
                .collect();
            rows.push(Row::new(
                Pictures::Real,
                PERSON,
                &name,
                &verdicts(sittings, false, setup)?,
            ));
            rows.push(Row::new(
                Pictures::Real,
                "replay",
                &name,
                &verdicts(replays, false, setup)?,
            ));
        }
    }
    rows.retain(|row| row.passed + row.failed + row.not_checked > 0);
    Ok(rows)
}

fn search(
    folder: &Path,
    depth: usize,
    people: &mut Vec<Person>,
    swept: &mut Vec<PathBuf>,
) -> Result<(), CaptureError> {
    let has_lights = picture::files_in(folder)?
        .iter()
        .any(|file| files::is_light_file(file));
    match Person::read(folder)? {
        Some(person) if person.flashes.len() >= LEAST_FLASHES => people.push(person),
        _ if has_lights && !picture::pictures_in(folder)?.is_empty() => {
            swept.push(folder.to_owned())
        }
        _ if depth == 0 => {}
        _ => {
            for inner in picture::folders_in(folder)? {
                search(&inner, depth - 1, people, swept)?;
            }
        }
    }
    Ok(())
}

fn yale_b_rows(people: &[Person], setup: &Setup) -> Result<Vec<Row>, CaptureError> {
    let subsets = SUBSETS.map(|(count, within)| match within {
        ..90.0 => format!("Yale B, {count} lights within {within} degrees"),
        _ => format!("Yale B, any {count} lights"),
    });
    let names = ["Yale B, the rig's lights".to_owned()]
        .into_iter()
        .chain(subsets);
    let mut sets: Vec<_> = names.map(|name| (name, Vec::new(), Vec::new())).collect();
    let mut gentle = Vec::new();
    for (seed, person) in (0..).zip(people) {
        let random = &mut Pcg32::seed_from_u64(seed);
        let open =
            |flash: &vision::yale_b::Flash| Ok((flash.direction, picture::open(&flash.path)?));
        let all = person
            .flashes
            .iter()
            .map(open)
            .collect::<Result<Sitting, CaptureError>>()?;
        let as_rig = person
            .nearest(&setup.rig.directions())
            .into_iter()
            .map(open);
        let mut drawn = vec![vec![as_rig.collect::<Result<Sitting, _>>()?]];
        drawn.extend(SUBSETS.map(|(count, within)| {
            Vec::from([(); DRAWS_A_PERSON].map(|()| subset(&all, count, within, random)))
        }));
        for ((_, faces, replays), sittings) in sets.iter_mut().zip(drawn) {
            // A sweep has more lights than these, and so more orders than can be guessed.
            let many = sittings.iter().filter(|sitting| sitting.len() >= 9);
            let reordered = many
                .map(|sitting| shuffled(sitting.clone(), random))
                .collect();
            replays.extend(verdicts(reordered, true, setup)?);
            faces.extend(verdicts(sittings, true, setup)?);
        }
        gentle.push(gently(person, setup)?);
    }
    let rows = sets.iter().flat_map(|(name, faces, replays)| {
        [(PERSON, faces), ("replay", replays)]
            .map(|(kind, all)| Row::new(Pictures::Real, kind, name, all))
    });
    let gentle = Row::new(
        Pictures::Composed,
        PERSON,
        "Yale B, the gentle check",
        &gentle,
    );
    Ok(rows.chain([gentle]).collect())
}

/// Each side light's picture added to the frontal one, as lights add.
fn gently(person: &Person, setup: &Setup) -> Result<Liveness, CaptureError> {
    let sides = gentle_lights(&setup.rig).into_iter().map(|light| light.1);
    let lights: Vec<Direction> = [setup.rig.frontal().direction]
        .into_iter()
        .chain(sides)
        .collect();
    let mut pictures: Vec<(Direction, Plane)> = Vec::new();
    for (&light, flash) in lights.iter().zip(person.nearest(&lights)) {
        let own = flash.picture()?.resized(window::WIDTH, window::HEIGHT);
        let both = pictures
            .first()
            .map(|(_, frontal)| frontal.zip(&own, |a, b| a + b));
        pictures.push((light, both.unwrap_or(own)));
    }
    let responses = Responses {
        pictures: &pictures,
        first_stays_on: true,
    };
    Ok(responses.examine().liveness)
}

fn verdicts(
    sittings: Vec<Sitting>,
    cropped: bool,
    setup: &Setup,
) -> Result<Vec<Liveness>, CaptureError> {
    let examine = |sitting| Ok(files::examine_pictures(sitting, cropped, setup)?.liveness);
    let sittings = sittings
        .into_par_iter()
        .filter(|sitting| !sitting.is_empty());
    sittings.map(examine).collect()
}

fn subset(all: &Sitting, count: usize, within: f32, random: &mut Pcg32) -> Sitting {
    let mut near: Vec<_> = all
        .iter()
        .filter(|(light, _)| light.polar() <= within)
        .collect();
    near.shuffle(random);
    near.into_iter().take(count).cloned().collect()
}

/// The same pictures, each said to be under some light of the set.
fn shuffled(sitting: Sitting, random: &mut Pcg32) -> Sitting {
    let (lights, mut pictures): (Vec<_>, Vec<_>) = sitting.into_iter().unzip();
    pictures.shuffle(random);
    lights.into_iter().zip(pictures).collect()
}

/// A photo with a real surface's gloss, grain and uneven light.
fn printed_on(surface: &Sitting, photo: &Plane) -> Sitting {
    let in_window = |plane: &Plane| {
        plane
            .resized(window::WIDTH, window::HEIGHT)
            .map(|code| code.max(0.0).powf(FILE_GAMMA))
    };
    let lit: Vec<Plane> = surface
        .iter()
        .map(|(_, image)| in_window(&Plane::from_image(image)))
        .collect();
    let mean = Plane::from_fn(window::WIDTH, window::HEIGHT, |x, y| {
        lit.iter().map(|plane| plane.at(x, y)).sum::<f32>() / lit.len() as f32
    });
    let ink = in_window(photo).zip(&mean, |ink, mean| ink / mean.max(1e-4));
    let print = |((light, _), lit): (&(Direction, _), &Plane)| {
        let codes = lit.zip(&ink, |lit, ink| (lit * ink).min(1.0).powf(1.0 / FILE_GAMMA));
        (*light, codes.to_gray().into())
    };
    surface.iter().zip(&lit).map(print).collect()
}
