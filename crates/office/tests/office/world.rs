//! An office whose faces are numbers, so that its rules can be tried with no pictures.

use std::collections::HashMap;

use crate::support::*;

/// A person's face, or a photo blended from two people's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Face {
    Of(u8),
    Blend(u8, u8),
}

impl Face {
    pub fn matches(self, other: Self) -> bool {
        let people = |face| match face {
            Self::Of(one) => [one, one],
            Self::Blend(one, two) => [one, two],
        };
        people(self).iter().any(|one| people(other).contains(one))
    }
}

pub struct World {
    pub gallery: Gallery,
    /// Of every capture ever kept, by its name.
    pub faces: HashMap<String, Face>,
}

impl World {
    pub fn new(site: &Site) -> Self {
        Self {
            gallery: site.gallery(),
            faces: HashMap::new(),
        }
    }

    pub fn records(gallery: &mut Gallery) -> Vec<PersonRecord> {
        let mut ids = Vec::new();
        let note = |change| {
            ids.extend(if let Change::Kept(id, _) = change {
                Some(id)
            } else {
                None
            })
        };
        scan::codes(gallery, Cursor::default(), note).unwrap();
        ids.iter()
            .map(|id| record_of(gallery, id.as_str()))
            .collect()
    }

    /// What a matcher that never errs would find.
    fn search(
        gallery: &mut Gallery,
        faces: &HashMap<String, Face>,
        who: &PersonId,
        face: Face,
    ) -> Likenesses {
        let mut found = Likenesses {
            searched: Cursor(i64::MAX),
            ..Likenesses::default()
        };
        for PersonRecord {
            id, enrollments, ..
        } in Self::records(gallery)
        {
            for one in enrollments {
                let passes = faces[&one.record].matches(face);
                let likeness = Likeness {
                    id: id.clone(),
                    capture: one.record,
                    score: f32::from(u8::from(passes)),
                    passes,
                };
                if id == *who {
                    &mut found.own
                } else {
                    &mut found.others
                }
                .push(likeness);
            }
        }
        found
    }

    /// With a ticket, and a new capture. A blend can only come from a file.
    pub fn apply(&mut self, who: &str, face: Face, overriding: bool) -> Verdict {
        let mut request = record(who);
        if matches!(face, Face::Blend(..)) {
            request.capture.kind = CaptureKind::Files;
        }
        let compared = Self::records(&mut self.gallery)
            .into_iter()
            .map(|record| record.id)
            .collect();
        request.overridden = overriding.then(|| Override {
            reason: reason(),
            compared,
        });
        queue::add(&mut self.gallery, &id(who), None, None).unwrap();
        self.submit(&request, face)
    }

    pub fn submit(&mut self, request: &Request, face: Face) -> Verdict {
        let who = &request.applicant.id;
        let found = Self::search(&mut self.gallery, &self.faces, who, face);
        let verdict = save(&mut self.gallery, request, &found).unwrap().unwrap();
        for one in record_of(&mut self.gallery, who.as_str()).enrollments {
            self.faces.entry(one.record).or_insert(face);
        }
        verdict
    }

    pub fn decide(&mut self, account: &str, decision: &review::Decision) -> Result<Effect> {
        let Self { gallery, faces } = self;
        review::decide_with(
            &mut acting_as(gallery, account),
            decision,
            |who, capture| Ok(Self::search(gallery, faces, who, faces[capture])),
        )
    }

    /// As the account that started the gallery.
    pub fn rule(&mut self, case: CaseNumber, ruling: Ruling) -> Effect {
        self.decide(
            &self.gallery.address().account.clone(),
            &decision(case, ruling),
        )
        .unwrap()
    }

    /// What `queue wait` would say.
    pub fn outcome(&mut self, who: &str) -> Option<Outcome> {
        Some(
            queue::ticket(&mut self.gallery, &id(who))
                .unwrap()?
                .answer?
                .outcome,
        )
    }

    /// The feed's last word on an id.
    pub fn announced(&mut self, who: &str) -> Option<Outcome> {
        let mut feed = office::announcements(&mut self.gallery, 0, u32::MAX)
            .unwrap()
            .outcomes
            .into_iter();
        Some(feed.rfind(|one| one.id == id(who))?.outcome)
    }
}
