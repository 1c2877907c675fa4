//! What is kept of one enrollment to recognize its person by, and the bytes that it is stored as.

use serde::{Deserialize, Serialize};

use super::embedding::{Embedding, Matrix};
use super::subspace::{SubspaceCode, SubspaceTemplate};
use crate::Direction;
use crate::face::Covering;
use crate::picture::Plane;

/// In a code, the portrait's embedding counts this many times the sweep's.
const PORTRAIT_WEIGHT: f32 = 2.0;

/// An aligned face under one light.
#[derive(Clone, Debug)]
pub struct LitPicture {
    pub plane: Plane,
    pub light: Option<Direction>,
}

/// A template as bytes, for a store that does not look inside.
#[derive(Clone)]
pub struct StoredTemplate {
    /// The [`Matcher::version`](super::Matcher::version) that made it.
    pub version: u32,
    /// For the full match, fetched when needed.
    pub template: Vec<u8>,
    /// For the shortlist, which every booth holds in memory.
    pub code: Vec<u8>,
}

pub struct Template {
    pub(super) subspace: SubspaceTemplate,
    pub(super) embeddings: Option<Embeddings>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Embeddings {
    pub portrait: Embedding,
    /// The mean over a sweep's pictures, which is nearer than the portrait's to a probe in hard light.
    pub sweep: Option<Embedding>,
    pub covering: Option<Covering>,
}

/// The small part of a template that stays in memory for everyone, to draw up shortlists.
#[derive(Clone)]
pub enum Code {
    /// A row of a [`Matrix`].
    Embedding(Vec<u8>),
    /// For generated people, whom an embedding cannot tell apart.
    Subspace(Box<SubspaceCode>),
}

impl Template {
    /// What hides part of the face, if anything does.
    pub fn covering(&self) -> Option<Covering> {
        self.embeddings.as_ref()?.covering
    }

    /// The portrait's embedding.
    pub fn embedding(&self) -> Option<&Embedding> {
        Some(&self.embeddings.as_ref()?.portrait)
    }

    /// The portrait's embedding, and then a sweep's.
    pub(super) fn each_embedding(&self) -> impl Iterator<Item = &Embedding> {
        (self.embeddings.iter()).flat_map(|one| std::iter::once(&one.portrait).chain(&one.sweep))
    }

    pub fn code(&self) -> Code {
        let Some(Embeddings {
            portrait, sweep, ..
        }) = &self.embeddings
        else {
            return Code::Subspace(Box::new(self.subspace.code.clone()));
        };
        let sweep = sweep.iter().map(|sweep| (1.0, sweep));
        Code::of(&Embedding::mean(sweep.chain([(PORTRAIT_WEIGHT, portrait)])))
    }

    /// With the rounding that a gallery's templates have been through.
    pub fn as_stored(&self) -> Self {
        Self::from_bytes(&self.to_bytes(), self.embeddings.is_some())
            .expect("a template reads back")
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let embeddings = self
            .embeddings
            .as_ref()
            .map(postcard::to_stdvec)
            .transpose();
        let embeddings = embeddings.expect("numbers always serialize");
        [embeddings.unwrap_or_default(), self.subspace.to_bytes()].concat()
    }

    pub(super) fn from_bytes(bytes: &[u8], has_embeddings: bool) -> Option<Self> {
        let (embeddings, rest) = match has_embeddings {
            true => postcard::take_from_bytes(bytes)
                .map(|(read, rest)| (Some(read), rest))
                .ok()?,
            false => (None, bytes),
        };
        Some(Self {
            subspace: SubspaceTemplate::from_bytes(rest)?,
            embeddings,
        })
    }
}

impl Code {
    pub fn of(embedding: &Embedding) -> Self {
        Self::Embedding(Matrix::quantize(embedding))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Embedding(row) => row.clone(),
            Self::Subspace(code) => code.to_bytes(),
        }
    }
}
