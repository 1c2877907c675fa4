//! The embedding descriptor: a network's unit vector for a face, compared by cosine.

mod all_pairs;
mod embedder;
mod matrix;
mod preprocessing;

use serde::{Deserialize, Serialize};

pub use all_pairs::AllPairs;
pub use embedder::{Embedder, EmbedderError};
pub use matrix::Matrix;
pub use preprocessing::Preprocessing;
#[cfg(test)]
pub use preprocessing::{ChannelOrder, PerChannel};

#[derive(Clone, Serialize, Deserialize)]
pub struct Embedding {
    values: Vec<f32>,
    /// How poor a view the network had: 0 for a whole, evenly lit head, 1 for a tight crop or hard
    /// light, and more if the face is tiny too. Strangers look more alike in poor views.
    pub degradation: f32,
}

impl Embedding {
    /// The embedding that points along `direction`.
    pub fn new(mut direction: Vec<f32>, degradation: f32) -> Self {
        let length = dot(&direction, &direction).sqrt().max(f32::MIN_POSITIVE);
        direction.iter_mut().for_each(|value| *value /= length);
        Self {
            values: direction,
            degradation,
        }
    }

    /// The weighted mean direction, with the worst of the degradations.
    pub fn mean<'a>(embeddings: impl IntoIterator<Item = (f32, &'a Self)>) -> Self {
        let (mut sum, mut degradation) = (Vec::new(), 0.0f32);
        for (weight, embedding) in embeddings {
            sum.resize(embedding.values.len(), 0.0);
            sum.iter_mut()
                .zip(&embedding.values)
                .for_each(|(sum, value)| *sum += weight * value);
            degradation = degradation.max(embedding.degradation);
        }
        Self::new(sum, degradation)
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values)
    }
}

fn dot(first: &[f32], second: &[f32]) -> f32 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}
