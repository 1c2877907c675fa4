//! The one place where a picture becomes a probe or a template, and where the two are compared.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::Arc;

use image::{DynamicImage, RgbImage};

use super::comparison::SUBSPACE_THRESHOLDS;
use super::embedding::Matrix;
use super::fusion::{Similarity, Views};
use super::index::Shortlist;
use super::subspace::{self, SubspaceCode, SubspaceProbe, SubspaceTemplate};
use super::template::Embeddings;
use super::{
    Calibration, Code, Comparison, Embedder, Embedding, Index, Probe, Search, StoredTemplate,
    Template, Templates, Thresholds, Unusable, Version,
};
use crate::face::{Chip, Covering, Face, Finder, window};
use crate::matching::LitPicture;
use crate::picture::Plane;
use crate::portrait;
use crate::portrait::Portrait;

/// Clones share the models.
#[derive(Clone)]
pub struct Matcher {
    finder: Finder,
    embedder: Option<Arc<Embedder>>,
    uses_subspace: bool,
    /// The embedding's weights and thresholds.
    pub calibration: Calibration,
    /// The share of strangers that may be matched to anyone: the FPIR.
    pub false_match_rate: f32,
}

impl Matcher {
    /// Both descriptors, for real faces.
    pub fn new(
        finder: Finder,
        embedder: Embedder,
        calibration: Calibration,
        false_match_rate: f32,
    ) -> Self {
        Self {
            calibration,
            embedder: Some(Arc::new(embedder)),
            ..Self::subspace_only(finder, false_match_rate)
        }
    }

    /// For generated people. It needs no model, and knows a real face only within one sitting.
    pub fn subspace_only(finder: Finder, false_match_rate: f32) -> Self {
        Self {
            finder,
            embedder: None,
            uses_subspace: true,
            calibration: Calibration::UNTUNED,
            false_match_rate,
        }
    }

    pub fn without_embedding(&self) -> Self {
        Self::subspace_only(self.finder.clone(), self.false_match_rate)
    }

    pub fn without_subspace(&self) -> Self {
        Self {
            uses_subspace: false,
            ..self.clone()
        }
    }

    pub fn finder(&self) -> &Finder {
        &self.finder
    }

    pub fn has_embedding(&self) -> bool {
        self.embedder.is_some()
    }

    /// What its scores mean: [`Thresholds::rate_at`] says how rarely strangers reach one.
    pub fn thresholds(&self) -> Thresholds {
        match self.has_embedding() {
            true => self.calibration.thresholds,
            false => SUBSPACE_THRESHOLDS,
        }
    }

    /// How many values an embedding has, if there is one.
    pub fn embedding_length(&self) -> Option<usize> {
        Some(self.embedder.as_ref()?.length)
    }

    /// `pixels` is the picture as it came, and `light` its brightness, linear in light if known.
    pub fn probe(&self, pixels: &RgbImage, light: &Plane, face: &Face) -> Result<Probe, Unusable> {
        self.probe_by(Embedder::embed_still, pixels, light, face)
    }

    /// The same with one run of the network, for live frames: the [`Vote`](super::Vote) steadies those.
    pub fn probe_of_frame(
        &self,
        pixels: &RgbImage,
        light: &Plane,
        face: &Face,
    ) -> Result<Probe, Unusable> {
        self.probe_by(Embedder::embed_frame, pixels, light, face)
    }

    fn probe_by(
        &self,
        embed: fn(&Embedder, &Chip) -> Embedding,
        pixels: &RgbImage,
        light: &Plane,
        face: &Face,
    ) -> Result<Probe, Unusable> {
        let (subspace, embedding) = rayon::join(
            || SubspaceProbe::new(light, face),
            || {
                Some(embed(
                    self.embedder.as_ref()?,
                    &self.finder.chip(pixels, face),
                ))
            },
        );
        Ok(Probe {
            subspace: subspace?,
            embedding,
        })
    }

    /// A probe of a gray picture that is all face.
    pub fn probe_of_crop(&self, crop: &Plane) -> Result<Probe, Unusable> {
        self.probe(
            &DynamicImage::from(crop.to_gray()).into_rgb8(),
            crop,
            &Face::of_crop(crop),
        )
    }

    /// `None` for a matcher without the embedding.
    pub fn embed(&self, pixels: &RgbImage, face: &Face) -> Option<Embedding> {
        Some(
            self.embedder
                .as_ref()?
                .embed(&self.finder.chip(pixels, face)),
        )
    }

    /// A stored enrollment as a probe, from its template and its frontal picture.
    pub fn probe_of(&self, template: &Template, frontal: &Plane) -> Result<Probe, Unusable> {
        Ok(Probe {
            subspace: SubspaceProbe::new(frontal, &Face::of_crop(frontal))?,
            embedding: template.embedding().cloned(),
        })
    }

    /// Takes exactly what a record stores, so that a rebuilt template equals the enrolled one.
    pub fn template(
        &self,
        pictures: &[LitPicture],
        portrait: Option<&Portrait>,
    ) -> Result<Template, Unusable> {
        let crops = subspace::usable(pictures.iter().map(|picture| &picture.plane))?;
        let embeddings = |embedder: &Arc<Embedder>| {
            let chip = self.portrait_chip(portrait, crops[0]);
            Embeddings {
                portrait: embedder.embed(&chip),
                sweep: (crops.len() > 1).then(|| embedder.embed_crops(&crops)),
                covering: Covering::of(&chip),
            }
        };
        let (subspace, embeddings) = rayon::join(
            || SubspaceTemplate::new(&crops),
            || self.embedder.as_ref().map(embeddings),
        );
        Ok(Template {
            subspace,
            embeddings,
        })
    }

    /// A template of face crops with an embedding given, for invented people.
    pub fn template_with(crops: &[Plane], portrait: Embedding) -> Result<Template, Unusable> {
        Ok(Template {
            subspace: SubspaceTemplate::new(&subspace::usable(crops)?),
            embeddings: Some(Embeddings {
                portrait,
                sweep: None,
                covering: None,
            }),
        })
    }

    /// The network learned on whole heads, so the portrait serves unless it shows only the face.
    fn portrait_chip(&self, portrait: Option<&Portrait>, frontal: &Plane) -> Chip {
        if let Some(portrait) = portrait.filter(|portrait| shows_head(portrait)) {
            let face = Face::at(portrait::pose_in(portrait));
            return self.finder.chip(&portrait.image, &face);
        }
        let pixels = DynamicImage::from(frontal.to_gray()).into_rgb8();
        self.finder.chip(&pixels, &Face::of_crop(frontal))
    }

    /// Draws up a shortlist from the index, and compares the probe with those people's templates.
    pub fn search<K: Clone + Eq + Hash, S: Templates<K>>(
        &self,
        index: &Index<K>,
        probe: &Probe,
        search: Search<K>,
        mut source: S,
    ) -> Result<Comparison<K>, S::Error> {
        let shortlist = index.shortlist(probe, search);
        let templates = source.of(&shortlist.keys)?;
        Ok(self.compare(probe, shortlist, &templates))
    }

    /// Compares a probe with the `templates` of each person on a shortlist, in its order.
    pub fn compare<K: Clone + PartialEq, T: Borrow<Template>>(
        &self,
        probe: &Probe,
        shortlist: Shortlist<K>,
        templates: &[impl AsRef<[T]>],
    ) -> Comparison<K> {
        let enrollments: Vec<(&K, &Template)> = (shortlist.keys.iter().zip(templates))
            .flat_map(|(key, templates)| {
                templates
                    .as_ref()
                    .iter()
                    .map(move |one| (key, one.borrow()))
            })
            .collect();
        let subspaces: Vec<&SubspaceTemplate> =
            enrollments.iter().map(|(_, one)| &one.subspace).collect();
        let owners: Vec<usize> = (templates.iter().enumerate())
            .flat_map(|(owner, templates)| std::iter::repeat_n(owner, templates.as_ref().len()))
            .collect();
        let poses = shortlist.poses;
        let mut leads = match self.uses_subspace {
            // Inside the pool, no thread sleeps between its steps.
            true => {
                rayon::scope(|_| subspace::compare(&probe.subspace, &subspaces, &owners, poses))
            }
            false => Vec::new(),
        }
        .into_iter();
        let (cohort, without) = (&shortlist.cohort, shortlist.without.as_ref());
        let seen = (probe.embedding.as_ref()).map(|face| (face, cohort.neighbors(face)));
        let similarity = |(key, template): (&K, &Template)| {
            let views = |enrolled: &Embedding| {
                let (face, around) = seen.as_ref()?;
                let levels = [around, &cohort.neighbors(enrolled)];
                Some(Views::new(
                    [face, enrolled],
                    levels.map(|one| one.level(key, without)),
                ))
            };
            let similarity = Similarity {
                views: template.each_embedding().filter_map(views).collect(),
                lead: leads.next(),
                is_covered: template.covering().is_some(),
            };
            (key.clone(), similarity)
        };
        Comparison {
            people: shortlist.people,
            calibration: seen.is_some().then_some(self.calibration),
            similarities: enrollments.into_iter().map(similarity).collect(),
        }
    }

    /// Tells embedding models apart.
    pub fn fingerprint(&self) -> Option<u32> {
        Some(self.embedder.as_ref()?.fingerprint)
    }

    /// Names the descriptors and the model, so that embeddings from two models are never compared.
    pub fn version(&self) -> u32 {
        Version::current(self.fingerprint()).0
    }

    /// Whether `version` has an embedding that is not this matcher's, nor an earlier release's of it.
    pub fn is_other_model(&self, version: u32) -> bool {
        let version = Version(version);
        version.has_embedding() && !self.fingerprint().is_some_and(|own| version.is_of(own))
    }

    /// A template as the gallery stores it.
    pub fn stored(&self, template: &Template) -> StoredTemplate {
        StoredTemplate {
            version: self.version(),
            template: template.to_bytes(),
            code: template.code().to_bytes(),
        }
    }

    /// `None` if another matcher made it.
    pub fn read_template(&self, version: u32, bytes: &[u8]) -> Option<Template> {
        Template::from_bytes(bytes, self.has_embedding()).filter(|_| version == self.version())
    }

    pub fn read_code(&self, version: u32, bytes: Vec<u8>) -> Option<Code> {
        match self.has_embedding() {
            _ if version != self.version() => None,
            true => Matrix::is_row(&bytes).then_some(Code::Embedding(bytes)),
            false => Some(Code::Subspace(Box::new(SubspaceCode::from_bytes(&bytes)?))),
        }
    }
}

/// Whether it has more than the face.
pub(super) fn shows_head(portrait: &Portrait) -> bool {
    let scale = portrait::pose_in(portrait).scale();
    portrait.image.height() as f32 > 1.5 * window::HEIGHT as f32 * scale
}
