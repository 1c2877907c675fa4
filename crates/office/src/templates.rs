//! Templates as they are stored, and making them anew from a record's pictures.

use std::sync::Arc;

use rayon::prelude::*;
use store::audit::Action;
use store::tables::parts::{self, Part, Sealed};
use store::tables::persons;
use store::{Enrollment, Gallery, PersonId, PersonRecord, Transaction};
use vision::matching::{Matcher, StoredTemplate, Template};

use crate::error::SetupError;
use crate::transact::{self, unless_damaged};
use crate::{Result, model, pictures};

/// A person's record, and some of their captures with a template for each.
pub struct Faces {
    pub record: PersonRecord,
    pub captures: Vec<Enrollment>,
    pub templates: Arc<[Template]>,
}

/// Which of a record's captures to use.
pub type Choice = fn(&PersonRecord, &Enrollment) -> bool;

/// The code and the template. The version goes last, so that unpacking moves no bytes.
pub(crate) fn pack(stored: &StoredTemplate) -> (Vec<u8>, Vec<u8>) {
    let pack = |bytes: &[u8]| [bytes, &stored.version.to_le_bytes()].concat();
    (pack(&stored.code), pack(&stored.template))
}

/// The version of the matcher that made a code or a template, and its bytes.
pub fn unpack(mut bytes: Vec<u8>) -> Option<(u32, Vec<u8>)> {
    let (content, &version) = bytes.split_last_chunk()?;
    bytes.truncate(content.len());
    Some((u32::from_le_bytes(version), bytes))
}

/// `None` if it is damaged.
pub fn stored(
    t: &mut Transaction,
    record: &PersonRecord,
    capture: &str,
) -> Result<Option<(u32, Vec<u8>)>> {
    Ok(parts::get(t, record, capture, Part::Template)?.and_then(unpack))
}

/// For each id, or `None` if the record is damaged. A template that cannot be read is rebuilt.
pub fn load(
    gallery: &mut Gallery,
    matcher: &Matcher,
    ids: &[PersonId],
    choice: Choice,
) -> Result<Vec<Option<Faces>>> {
    let mut found = read(gallery, matcher, ids, choice)?;
    found.resize_with(ids.len(), || None);
    let mut complete = |found: Option<Found>| match found {
        Some(found) if found.templates.iter().any(|(_, one)| one.is_none()) => {
            let rebuilt = rebuild_found(gallery, matcher, vec![found], |one| one.is_none())?;
            Ok(rebuilt.into_iter().next())
        }
        found => Ok(found.map(Found::faces)),
    };
    found.into_iter().map(&mut complete).collect()
}

/// Builds every template of these people from their pictures, and stores them. Where the pictures
/// are damaged, the stored template serves if it can. A damaged record is left out.
pub fn rebuild(gallery: &mut Gallery, matcher: &Matcher, ids: &[PersonId]) -> Result<Vec<Faces>> {
    let found = read(gallery, matcher, ids, |_, _| true)?;
    rebuild_found(
        gallery,
        matcher,
        found.into_iter().flatten().collect(),
        |_| true,
    )
}

/// Stores templates in one transaction, and says how many. It leaves out each whose capture is gone,
/// and all if the gallery takes no writes.
pub fn store(
    gallery: &mut Gallery,
    templates: &[(PersonId, String, StoredTemplate)],
) -> Result<usize> {
    if templates.is_empty() {
        return Ok(0);
    }
    Ok(gallery.write_if_able(|t| {
        let mut stored = 0;
        // The gallery's model may have been changed since these were made.
        for (id, capture, new) in templates {
            if model::must_take(t, new.version).is_err() {
                continue;
            }
            let mut record = persons::load_even_damaged(t, id)?;
            let Some(one) = record.named(capture).filter(|_| !record.is_damaged()) else {
                continue;
            };
            let detail = format!(
                "enrollment {}, template version {}",
                one.number, new.version
            );
            let (code, template) = pack(new);
            parts::put(t, &mut record, capture, Part::Code, code)?;
            parts::put(t, &mut record, capture, Part::Template, template)?;
            persons::note(t, &mut record, Action::Rebuild, &detail, None)?;
            persons::store(t, &mut record)?;
            stored += 1;
        }
        Ok(stored)
    })?)
}

struct Found {
    record: PersonRecord,
    templates: Vec<(Enrollment, Option<Template>)>,
}

impl Found {
    fn faces(self) -> Faces {
        let read = self
            .templates
            .into_iter()
            .filter_map(|(one, template)| Some((one, template?)));
        let (captures, templates): (_, Vec<_>) = read.unzip();
        Faces {
            record: self.record,
            captures,
            templates: templates.into(),
        }
    }
}

/// A record, and the templates of its chosen captures.
type Fetched = (PersonRecord, Vec<(Enrollment, Sealed)>);

fn read(
    gallery: &mut Gallery,
    matcher: &Matcher,
    ids: &[PersonId],
    choice: Choice,
) -> Result<Vec<Option<Found>>> {
    let (fetched, is_settled) = transact::read(gallery, |t| {
        let fetched = ids.iter().map(|id| fetch(t, matcher, id, choice));
        Ok((fetched.collect::<Result<Vec<_>>>()?, model::is_settled(t)))
    })?;
    let open = |(record, sealed): Fetched| {
        let mut templates = Vec::new();
        for (one, sealed) in sealed {
            let stored = sealed.open(&record).and_then(unpack);
            if !is_settled && (stored.as_ref()).is_some_and(|one| matcher.is_other_model(one.0)) {
                return Err(SetupError::UnchosenModel.into());
            }
            let template =
                stored.and_then(|(version, bytes)| matcher.read_template(version, &bytes));
            templates.push((one, template));
        }
        Ok(Found { record, templates })
    };
    let found = fetched.into_par_iter().map(|one| one.map(open).transpose());
    found.collect()
}

fn fetch(
    t: &mut Transaction,
    matcher: &Matcher,
    id: &PersonId,
    choice: Choice,
) -> Result<Option<Fetched>> {
    let Some(record) = unless_damaged(persons::load(t, id))? else {
        return Ok(None);
    };
    model::must_take(t, matcher.version())?;
    let mut sealed = Vec::new();
    for one in record.enrollments.iter().filter(|one| choice(&record, one)) {
        let template = parts::fetch(t, &record, &one.record, Part::Template)?;
        sealed.push((one.clone(), template));
    }
    Ok(Some((record, sealed)))
}

fn rebuild_found(
    gallery: &mut Gallery,
    matcher: &Matcher,
    mut people: Vec<Found>,
    is_due: fn(&Option<Template>) -> bool,
) -> Result<Vec<Faces>> {
    let mut sources = Vec::new();
    for Found { record, templates } in &mut people {
        for (one, template) in templates
            .iter_mut()
            .filter(|(_, template)| is_due(template))
        {
            let source = transact::read(gallery, |t| {
                let portrait =
                    unless_damaged(pictures::portrait(t, record, &one.record))?.flatten();
                Ok(unless_damaged(pictures::lit(t, record, &one.record))?
                    .map(|lit| (lit, portrait)))
            })?;
            sources.extend(
                source.map(|source| (record.id.clone(), one.record.clone(), source, template)),
            );
        }
    }
    let built = sources
        .into_par_iter()
        .filter_map(|(id, capture, (lit, portrait), template)| {
            let new = template.insert(matcher.template(&lit, portrait.as_ref()).ok()?);
            Some((id, capture, matcher.stored(new)))
        });
    store(gallery, &built.collect::<Vec<_>>())?;
    Ok(people.into_iter().map(Found::faces).collect())
}
