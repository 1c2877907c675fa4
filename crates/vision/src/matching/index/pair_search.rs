//! Comparing some people's codes with everyone's, each pair once.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::Index;
use crate::matching::cohort::Cohort;
use crate::matching::embedding::{AllPairs, Matrix};
use crate::matching::{Embedding, Fusion};

/// A copy of the codes, so that the index stays free. Those who are new come last, in their order.
pub struct PairSearch<K> {
    keys: Vec<K>,
    /// Where each new person's rows start, and where the last one's end.
    starts: Vec<usize>,
    codes: AllPairs,
    cohort: Arc<Cohort<K>>,
}

impl<K: Clone + Eq + Hash + Sync> Index<K> {
    /// `None` if the codes are not embeddings.
    pub fn pair_search(&self, new: &[K]) -> Option<PairSearch<K>> {
        if !self.subspaces.is_empty() {
            return None;
        }
        let mut is_new = vec![false; self.rows.all().len()];
        new.iter()
            .flat_map(|key| self.rows.rows_of(key))
            .for_each(|row| is_new[row] = true);
        let mut order = Vec::from_iter((0..is_new.len()).filter(|&row| !is_new[row]));
        let mut starts = vec![order.len()];
        for key in new {
            order.extend(self.rows.rows_of(key));
            starts.push(order.len());
        }
        let matrix: &Matrix = &self.embeddings;
        Some(PairSearch {
            keys: order
                .iter()
                .map(|&row| self.rows.all()[row].clone())
                .collect(),
            starts,
            codes: AllPairs::new(order.len(), |nth| matrix.embedding(order[nth])),
            cohort: Arc::clone(&self.cohort),
        })
    }
}

impl<K: Clone + PartialEq + Send + Sync> PairSearch<K> {
    /// Each of these new `people` with the nearest person before them, where the two codes alone
    /// would score at least `least`.
    pub fn alike(&self, people: Range<usize>, fusion: &Fusion, least: f32) -> Vec<[&K; 2]> {
        let rows = people.flat_map(|person| {
            let first = self.starts[person];
            (first..self.starts[person + 1]).map(move |row| (row, first))
        });
        let rows = Vec::from_iter(rows);
        let alike = |(&(row, _), nearest): (&(usize, usize), Option<(usize, f32)>)| {
            // No cohort's level is low enough to lift a score above its cosine.
            let pair = [row, nearest.filter(|&(_, cosine)| cosine >= least)?.0];
            let (keys, faces): (_, [Embedding; 2]) = (
                pair.map(|row| &self.keys[row]),
                pair.map(|row| self.codes.embedding(row)),
            );
            (self.cohort.similarity(keys, faces.each_ref()).score(fusion) >= least).then_some(keys)
        };
        rows.par_iter()
            .zip(self.codes.nearest(&rows))
            .filter_map(alike)
            .collect()
    }
}
