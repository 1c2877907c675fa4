//! Which face embedding a gallery uses, and changing that.
//!
//! A gallery's is the built-in one until a supervisor changes it. A program that has another neither
//! searches nor writes a template. A practice gallery takes any.

use rand::seq::IndexedRandom;
use rayon::prelude::*;
use store::tables::persons;
use store::{FaceModel, Gallery, PersonId, Settings, Transaction};
use vision::Direction;
use vision::matching::{Audition, Calibration, Matcher, Pictures, Sitter, Version};

use crate::error::SetupError;
use crate::transact::{self, unless_damaged};
use crate::{Result, people, pictures, settings};

/// SFace's name and fingerprint.
pub const BUILT_IN: (&str, u32) = ("SFace", 0xfb14_3eea);
/// People on whom a model is tried: at least, and at most.
const FEWEST_TRIED: usize = 30;
const MOST_TRIED: usize = 500;
/// The share of them that it must recognize.
const LEAST_RECOGNIZED: f32 = 0.9;
const PEOPLE_AT_ONCE: usize = 32;

/// The one that a supervisor chose, or else the built-in one.
pub fn named_in(settings: &Settings) -> FaceModel {
    settings.model.clone().unwrap_or(FaceModel {
        name: BUILT_IN.0.into(),
        fingerprint: BUILT_IN.1,
        calibration: None,
    })
}

/// Fails unless the gallery takes templates of this `version`.
pub(crate) fn must_take(t: &mut Transaction, version: u32) -> Result<()> {
    let (chosen, version) = (t.settings().model.as_ref(), Version(version));
    let takes = match chosen {
        Some(model) => version.is_of(model.fingerprint),
        None => version.is_of(BUILT_IN.1) || !version.has_embedding(),
    };
    match takes || t.is_practice() {
        true => Ok(()),
        false => Err(SetupError::OtherModel.into()),
    }
}

/// Whether a template of another model may be rebuilt. Where none was chosen, it was made on purpose
/// under an earlier format, and stays until a supervisor decides.
pub(crate) fn is_settled(t: &mut Transaction) -> bool {
    t.settings().model.is_some() || t.is_practice()
}

/// The gallery's own calibration for its model, or else the `stated` one, and what the gallery has
/// added since.
pub fn calibration(settings: &Settings, stated: Calibration) -> Calibration {
    let own = (settings.model.as_ref()).and_then(|model| model.calibration.clone());
    // One that a later release wrote may not be readable, and must then match no one.
    let read = |json| serde_json::from_value(json).unwrap_or(Calibration::UNTUNED);
    own.map_or(stated, read)
}

/// For a supervisor. Tries the `matcher`'s embedding on the gallery's people, unless it is the
/// built-in one, and makes it the gallery's. The next refresh of a face index rebuilds the templates.
pub fn change(
    gallery: &mut Gallery,
    matcher: &Matcher,
    name: &str,
    progress: impl FnMut(usize, usize),
) -> Result<Option<Audition>> {
    settings::must_supervise(gallery)?;
    let is_practice = gallery.is_practice()?;
    let fingerprint = matcher.fingerprint().filter(|_| !is_practice);
    let fingerprint = fingerprint.ok_or(SetupError::PracticeHasNoModel)?;
    let audition = (fingerprint != BUILT_IN.1).then(|| audition(gallery, matcher, progress));
    let audition = audition.transpose()?;
    let name = audition.as_ref().map_or(BUILT_IN.0, |_| name);
    settings::change(gallery, |settings| {
        let old = named_in(settings);
        let as_json = |tried: &Audition| serde_json::json!(tried.calibration);
        (settings.impostors, settings.searched) = (None, None);
        settings.model = Some(FaceModel {
            name: name.into(),
            fingerprint,
            calibration: audition.as_ref().map(as_json),
        });
        let tried = audition.as_ref().map(|tried| {
            let threshold = tried.calibration.thresholds.one_in_a_thousand;
            format!(
                "; recognized {} of {}, threshold {threshold:.3}",
                tried.recognized, tried.people
            )
        });
        Ok(format!(
            "model: {name} ({fingerprint:08x}) in place of {} ({:08x}){}",
            old.name,
            old.fingerprint,
            tried.unwrap_or_default()
        ))
    })?;
    Ok(audition)
}

fn audition(
    gallery: &mut Gallery,
    matcher: &Matcher,
    mut progress: impl FnMut(usize, usize),
) -> Result<Audition> {
    let everyone = people::enrolled(gallery)?;
    let chosen = Vec::from_iter(everyone.sample(&mut rand::rng(), MOST_TRIED));
    let mut sitters = Vec::new();
    for ids in chosen.chunks(PEOPLE_AT_ONCE) {
        let read = ids
            .iter()
            .map(|id| unless_damaged(newest_captures(gallery, id)));
        let people: Vec<_> = read.collect::<Result<_>>()?;
        let sitter = |all: Vec<Pictures>| Sitter::new(matcher, all.first()?, all.get(1));
        sitters.par_extend(people.into_par_iter().flatten().filter_map(sitter));
        progress(sitters.len(), chosen.len());
    }
    let people = sitters.len();
    let tried = (people >= FEWEST_TRIED).then(|| Audition::of(matcher, sitters));
    let tried = tried.ok_or(SetupError::TooFewToTry {
        people,
        fewest: FEWEST_TRIED,
    })?;
    let recognized = tried.as_ref().map_or(0, |tried| tried.recognized);
    let is_fit = recognized as f32 >= LEAST_RECOGNIZED * people as f32;
    Ok(tried
        .filter(|_| is_fit)
        .ok_or(SetupError::UnfitModel { recognized, people })?)
}

/// The last two that stand, newest first.
fn newest_captures(gallery: &mut Gallery, id: &PersonId) -> Result<Vec<Pictures>> {
    transact::read(gallery, |t| {
        let (record, mut captures) = (persons::load(t, id)?, Vec::new());
        for one in Vec::from_iter(record.standing()).into_iter().rev().take(2) {
            let mut lit = pictures::lit(t, &record, &one.record)?;
            let angle = |light: Option<Direction>| {
                light.map_or(0.0, |to| to.degrees_to(Direction::FRONTAL))
            };
            lit.sort_by(|a, b| angle(a.light).total_cmp(&angle(b.light)));
            captures.push((lit, pictures::portrait(t, &record, &one.record)?));
        }
        Ok(captures)
    })
}
