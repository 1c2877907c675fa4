//! A bounded sample of the gallery, which shows how alike strangers look to a face.
//!
//! One camera and one light raise everyone's cosines, and some faces resemble many. A face's
//! [`Level`] measures both, and scores are relative to it: adaptive S-norm, in speaker verification.
//! Nothing is stored, so whoever leaves the index leaves the cohort.

use super::Embedding;
use super::embedding::Matrix;
use super::fusion::{Similarity, Views};

/// People. With this many, chance moves a level by about 0.006.
const SIZE: usize = 512;
/// A level is taken from the nearest one in this many.
const SHARE: usize = 10;
/// The assumed level counts as this many of those nearest, so it rules a gallery of under 30.
const ASSUMED_WEIGHT: f32 = 3.0;
/// So many members may be the same face under other ids. They are left out if their cosine is over
/// the next one's by `CLEAR_GAP`, and over `SAME_FACE`.
const MOST_OTHER_IDS: usize = 4;
const CLEAR_GAP: f32 = 0.2;
const SAME_FACE: f32 = 0.5;

/// The people whose codes have the lowest hashes: the same at every booth, in any order of arrival.
#[derive(Clone)]
pub struct Cohort<K> {
    /// The hash and the person, for each row.
    members: Vec<(u64, K)>,
    rows: Matrix,
    highest_hash: u64,
}

/// A face's cosines to the nearest tenth of the cohort.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Level {
    sum: f32,
    count: usize,
}

impl Level {
    /// Their mean, pulled toward `assumed` as far as they are few.
    pub fn or_assumed(self, assumed: f32) -> f32 {
        (self.sum + ASSUMED_WEIGHT * assumed) / (self.count as f32 + ASSUMED_WEIGHT)
    }
}

/// The members nearest to one face, nearest first.
pub struct Neighbors<'a, K> {
    cohort: &'a Cohort<K>,
    nearest: Vec<(usize, f32)>,
}

impl<K: Clone + PartialEq> Cohort<K> {
    pub fn new() -> Self {
        Self {
            members: Vec::new(),
            rows: Matrix::default(),
            highest_hash: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn contains(&self, key: &K) -> bool {
        self.members.iter().any(|(_, member)| member == key)
    }

    /// Whether someone with this code belongs in it.
    pub fn admits(&self, row: &[u8]) -> bool {
        self.len() < SIZE || hash(row) < self.highest_hash
    }

    /// Adds someone whom it admits, in place of the last in line if it is full.
    pub fn add(&mut self, key: K, row: &[u8]) {
        if self.len() == SIZE {
            let last = self.highest_hash;
            self.remove_first(|(hash, _)| *hash == last);
        }
        self.highest_hash = self.highest_hash.max(hash(row));
        self.members.push((hash(row), key));
        self.rows.push(row);
    }

    pub fn remove(&mut self, key: &K) {
        self.remove_first(|(_, member)| member == key);
    }

    fn remove_first(&mut self, is_it: impl Fn(&(u64, K)) -> bool) {
        if let Some(place) = self.members.iter().position(is_it) {
            self.members.swap_remove(place);
            self.rows.swap_remove(place);
            self.highest_hash = self.members.iter().map(|one| one.0).max().unwrap_or(0);
        }
    }

    /// Each member against their nearest others, as if each were a stranger to the other. No pair is
    /// given twice.
    pub fn nearest_pairs(&self) -> Vec<Similarity> {
        let faces = Vec::from_iter((0..self.len()).map(|row| self.rows.embedding(row)));
        let around = Vec::from_iter(faces.iter().map(|face| self.neighbors(face)));
        let pairs = around.iter().enumerate().flat_map(|(first, neighbors)| {
            let later = neighbors.nearest.iter().filter(move |one| one.0 > first);
            later.map(move |&(second, _)| [first, second])
        });
        let similarity = |pair: [usize; 2]| {
            let [first, second] = pair.map(|row| &self.members[row].1);
            let levels = pair.map(|row| around[row].level(first, Some(second)));
            Similarity::of_views(Views::new(pair.map(|row| &faces[row]), levels))
        };
        pairs.map(similarity).collect()
    }

    /// Of two people's faces, by the embedding alone.
    pub fn similarity(&self, [first, second]: [&K; 2], faces: [&Embedding; 2]) -> Similarity {
        let levels = faces.map(|face| self.neighbors(face).level(first, Some(second)));
        Similarity::of_views(Views::new(faces, levels))
    }

    pub fn neighbors(&self, face: &Embedding) -> Neighbors<'_, K> {
        let wanted = self.len() / SHARE + MOST_OTHER_IDS + 3;
        Neighbors {
            cohort: self,
            nearest: self.rows.nearest(face, wanted),
        }
    }
}

impl<K: Clone + PartialEq> Neighbors<'_, K> {
    /// Among all but the person `compared`, and the one whom the search treats as not enrolled.
    pub fn level(&self, compared: &K, without: Option<&K>) -> Level {
        let is_other = |key: &K| key != compared && Some(key) != without;
        let members = &self.cohort.members;
        let others = self
            .nearest
            .iter()
            .filter(|one| is_other(&members[one.0].1));
        let cosines = others.map(|&(_, cosine)| cosine);
        let stranger = cosines.clone().nth(MOST_OTHER_IDS).unwrap_or(0.0);
        let ceiling = SAME_FACE.max(stranger + CLEAR_GAP);
        let nearest = cosines.filter(|&cosine| cosine < ceiling);
        let nearest = nearest.take(members.len().saturating_sub(1) / SHARE);
        nearest.fold(Level::default(), |level, cosine| Level {
            sum: level.sum + cosine,
            count: level.count + 1,
        })
    }
}

/// A code's place in line. Its first bytes are as good as random, and only need mixing.
pub fn hash(row: &[u8]) -> u64 {
    let words = row.as_chunks::<8>().0.iter().take(2);
    words.fold(0, |hash: u64, word| {
        let mixed = (hash ^ u64::from_le_bytes(*word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93)
    })
}
