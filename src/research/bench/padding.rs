//! Embeddings of invented people, distributed like real people's.
//!
//! Each is one real donor's offset from the mean, blended with a random signed sum of other donors'
//! offsets. That keeps the real mean and covariance, and the clusters of sex, age and descent that
//! give strangers' scores their long tail.

use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg32;
use rayon::prelude::*;
use serde::Serialize;

use crate::capture::{Photo, Purpose};
use crate::research::ResearchError;
use vision::matching::{Embedding, Matcher};
use vision::picture;

/// The share of an invented person's variance that is their one donor's.
const DONOR_SHARE: f32 = 0.5;
const OTHER_DONORS: usize = 12;
const FEWEST_PEOPLE: usize = 100;
/// Without real donors: how many random ones stand in, and real strangers' mean cosine.
const RANDOM_DONORS: usize = 1024;
const MEAN_COSINE: f32 = 0.1;
/// The shares of pairs at which real and invented strangers' cosines are compared.
const TAILS: [f64; 5] = [0.5, 1e-2, 1e-3, 1e-4, 1e-5];

pub struct Padding {
    mean: Vec<f32>,
    offsets: Vec<Vec<f32>>,
    donor_share: f32,
    /// Real people who are not donors.
    witnesses: Vec<Embedding>,
}

/// The cosine that a `share` of pairs of strangers exceed.
#[derive(Serialize)]
pub struct Tail {
    pub share: f64,
    pub real: f32,
    pub invented: f32,
}

impl Padding {
    /// Serves for timing. Its people are no likelier than noise to resemble a real face.
    pub fn random(length: usize) -> Self {
        let mut random = Pcg32::seed_from_u64(0);
        let mut vector = |energy: f32| -> Vec<f32> {
            let deviation = (energy / length as f32).sqrt();
            (0..length)
                .map(|_| deviation * random.sample::<f32, _>(StandardNormal))
                .collect()
        };
        Self {
            mean: vector(MEAN_COSINE),
            offsets: (0..RANDOM_DONORS)
                .map(|_| vector(1.0 - MEAN_COSINE))
                .collect(),
            donor_share: DONOR_SHARE,
            witnesses: Vec::new(),
        }
    }

    /// From the first photo in each person's folder. Every other person is a donor.
    pub fn like(folder: &Path, matcher: &Matcher) -> Result<Self, ResearchError> {
        let embed = |person: &std::path::PathBuf| {
            let Some(path) = picture::pictures_in(person)?.into_iter().next() else {
                return Ok(None);
            };
            let photo = Photo::open(&path, Purpose::Recognize, false, matcher.finder())?;
            Ok(photo
                .ok()
                .and_then(|photo| matcher.embed(&photo.pixels, &photo.face)))
        };
        let people: Result<Vec<_>, ResearchError> =
            picture::folders_in(folder)?.par_iter().map(embed).collect();
        let people: Vec<Embedding> = people?.into_iter().flatten().collect();
        if people.len() < FEWEST_PEOPLE {
            return Err(ResearchError::FewDonors(FEWEST_PEOPLE));
        }
        let donors: Vec<&[f32]> = people.iter().step_by(2).map(Embedding::values).collect();
        let mean_of =
            |axis: usize| donors.iter().map(|donor| donor[axis]).sum::<f32>() / donors.len() as f32;
        let mean: Vec<f32> = (0..donors[0].len()).map(mean_of).collect();
        let offset = |donor: &&[f32]| {
            donor
                .iter()
                .zip(&mean)
                .map(|(value, mean)| value - mean)
                .collect()
        };
        Ok(Self {
            offsets: donors.iter().map(offset).collect(),
            donor_share: DONOR_SHARE,
            witnesses: people.iter().skip(1).step_by(2).cloned().collect(),
            mean,
        })
    }

    /// With no main donor. Two who share one are as alike as twins, which matters only when invented
    /// people are compared with each other.
    pub fn unrelated(self) -> Self {
        Self {
            donor_share: 0.0,
            ..self
        }
    }

    pub fn embedding(&self, seed: u64) -> Embedding {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut values = self.mean.clone();
        let other = ((1.0 - self.donor_share) / OTHER_DONORS as f32).sqrt();
        for donor in 0..=OTHER_DONORS {
            let weight = match donor {
                0 => self.donor_share.sqrt(),
                _ => {
                    if random.random() {
                        other
                    } else {
                        -other
                    }
                }
            };
            let offset = &self.offsets[random.random_range(0..self.offsets.len())];
            values
                .iter_mut()
                .zip(offset)
                .for_each(|(value, offset)| *value += weight * offset);
        }
        Embedding::new(values, 0.0)
    }

    /// Compares the people who are not donors with each other, and with as many invented ones.
    pub fn tails(&self) -> Vec<Tail> {
        let invented: Vec<Embedding> = (0..self.witnesses.len() as u64)
            .map(|seed| self.embedding(seed))
            .collect();
        let cosines = |others: &[Embedding]| {
            let witnesses = self.witnesses.par_iter().enumerate();
            let pairs = witnesses.flat_map_iter(|(nth, witness)| {
                others[..nth].iter().map(|other| witness.cosine(other))
            });
            let mut cosines: Vec<f32> = pairs.collect();
            cosines.par_sort_unstable_by(|a, b| b.total_cmp(a));
            cosines
        };
        let (real, invented) = (cosines(&self.witnesses), cosines(&invented));
        let tail = |share: f64| {
            let rank = (share * real.len() as f64) as usize;
            (rank > 0).then(|| Tail {
                share,
                real: real[rank],
                invented: invented[rank],
            })
        };
        TAILS.into_iter().filter_map(tail).collect()
    }
}
