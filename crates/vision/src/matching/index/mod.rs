//! Everyone's codes, in memory, kept so that enrolling or erasing one person rebuilds nothing.

mod pair_search;
mod row_keys;

use std::hash::Hash;
use std::sync::Arc;

use indexmap::IndexSet;

use super::cohort::{self, Cohort};
use super::embedding::Matrix;
use super::subspace::{self, Poses, SubspaceCode};
use super::{Calibration, Code, Embedding, Probe, Template, Thresholds, tuning};
pub use pair_search::PairSearch;
use row_keys::RowKeys;

/// People on a shortlist: for a good view of the face, and more for each unit of degradation,
/// where the embedding ranks less surely and the subspace must choose.
const SHORTLIST: usize = 8;
const MORE_WHEN_DEGRADED: f32 = 12.0;
/// Rows fetched for each person wanted, as one person may have several enrollments.
const ROWS_A_PERSON: usize = 3;
/// A measurement of impostors looks at one person in this many, and at least at `FEWEST_MEASURED`.
const MEASURED_SHARE: usize = 25;
const FEWEST_MEASURED: usize = 32;

pub struct Index<K> {
    rows: RowKeys<K>,
    people: usize,
    /// One matcher makes all the codes, so one of these is empty.
    embeddings: Matrix,
    subspaces: Vec<SubspaceCode>,
    /// Each member by whichever of their codes is first in line. Shortlists share it.
    cohort: Arc<Cohort<K>>,
}

/// Wherever the templates of an index's people are kept.
pub trait Templates<K> {
    type Error;

    /// Each person's, one for each enrollment. Someone who is gone has none.
    fn of(&mut self, people: &[K]) -> Result<Vec<Arc<[Template]>>, Self::Error>;
}

/// Whom a search must and must not consider.
pub struct Search<'a, K> {
    /// On the shortlist whether likely or not.
    pub claimed: Option<&'a K>,
    /// Treated as not enrolled.
    pub without: Option<&'a K>,
}

impl<K> Default for Search<'_, K> {
    fn default() -> Self {
        Self {
            claimed: None,
            without: None,
        }
    }
}

/// The people worth a full comparison, and what the search learned about the probe.
pub struct Shortlist<K> {
    pub keys: Vec<K>,
    /// How many people were searched.
    pub(super) people: usize,
    pub(super) cohort: Arc<Cohort<K>>,
    pub(super) without: Option<K>,
    pub(super) poses: Option<Poses>,
}

impl<K: Clone + Eq + Hash> Default for Index<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Clone + Eq + Hash> Index<K> {
    pub fn new() -> Self {
        Self {
            rows: RowKeys::new(),
            people: 0,
            embeddings: Matrix::default(),
            subspaces: Vec::new(),
            cohort: Arc::new(Cohort::new()),
        }
    }

    /// People, however many enrollments each has.
    pub fn len(&self) -> usize {
        self.people
    }

    pub fn is_empty(&self) -> bool {
        self.people == 0
    }

    pub fn contains(&self, key: &K) -> bool {
        self.rows.rows_of(key).next().is_some()
    }

    /// Makes room for so many more embeddings of this `length`. Growing by steps takes longer, and
    /// leaves memory behind.
    pub fn reserve(&mut self, codes: usize, length: usize) {
        self.rows.reserve(codes);
        self.embeddings.reserve(codes, length);
    }

    /// Holds these codes for a person, in place of any before.
    pub fn insert(&mut self, key: K, codes: Vec<Code>) {
        self.remove(&key);
        self.people += usize::from(!codes.is_empty());
        let rows = codes.iter().filter_map(|code| match code {
            Code::Embedding(row) => Some(row),
            Code::Subspace(_) => None,
        });
        if let Some(row) = rows.min_by_key(|row| cohort::hash(row))
            && self.cohort.admits(row)
        {
            Arc::make_mut(&mut self.cohort).add(key.clone(), row);
        }
        for code in codes {
            self.rows.push(key.clone());
            match code {
                Code::Embedding(row) => self.embeddings.push(&row),
                Code::Subspace(code) => self.subspaces.push(*code),
            }
        }
    }

    pub fn remove(&mut self, key: &K) {
        let mut rows = Vec::from_iter(self.rows.rows_of(key));
        // The last first, so that none of the others moves.
        rows.sort_unstable();
        for &row in rows.iter().rev() {
            self.rows.swap_remove(row);
            match self.subspaces.is_empty() {
                true => self.embeddings.swap_remove(row),
                false => drop(self.subspaces.swap_remove(row)),
            }
        }
        self.people -= usize::from(!rows.is_empty());
        if !rows.is_empty() && self.cohort.contains(key) {
            self.replace_in_cohort(key);
        }
    }

    /// Gives a member's place to the next in line. That reads every code, but few people are members.
    fn replace_in_cohort(&mut self, gone: &K) {
        let cohort = Arc::make_mut(&mut self.cohort);
        cohort.remove(gone);
        if cohort.len() == self.people {
            return;
        }
        let mut next: Option<(u64, usize)> = None;
        for (row, key) in self.rows.all().iter().enumerate() {
            let hash = cohort::hash(self.embeddings.row(row));
            if next.is_none_or(|(lowest, _)| hash < lowest) && !cohort.contains(key) {
                next = Some((hash, row));
            }
        }
        if let Some((_, row)) = next {
            cohort.add(self.rows.all()[row].clone(), self.embeddings.row(row));
        }
    }

    pub fn shortlist(&self, probe: &Probe, Search { claimed, without }: Search<K>) -> Shortlist<K> {
        let holds = |key: &&K| self.contains(key);
        let people = self.people - usize::from(without.filter(holds).is_some());
        let (mut keys, poses) = match &probe.embedding {
            Some(embedding) => {
                let length = SHORTLIST + (MORE_WHEN_DEGRADED * embedding.degradation) as usize;
                let nearest = self.nearest(embedding, length, without).into_iter();
                (
                    IndexSet::<K>::from_iter(nearest.map(|(key, _)| key.clone())),
                    None,
                )
            }
            None => {
                let codes = self.rows.all().iter().zip(&self.subspaces);
                let codes = codes.filter(|(key, _)| Some(*key) != without);
                let (keys, codes): (Vec<&K>, Vec<&SubspaceCode>) = codes.unzip();
                let (best, poses) = subspace::shortlist(&probe.subspace, &codes);
                (
                    best.into_iter().map(|place| keys[place].clone()).collect(),
                    Some(poses),
                )
            }
        };
        keys.extend(claimed.filter(holds).cloned());
        Shortlist {
            keys: keys.into_iter().collect(),
            people,
            cohort: Arc::clone(&self.cohort),
            without: without.cloned(),
            poses,
        }
    }

    /// The next nearest after a `shortlist`: enough to hold the impostors that a rate must count.
    pub fn beyond(&self, probe: &Probe, shortlist: Shortlist<K>) -> Shortlist<K> {
        let count = FEWEST_MEASURED.max(self.people / MEASURED_SHARE);
        let nearest = (probe.embedding.iter())
            .flat_map(|embedding| self.nearest(embedding, count, shortlist.without.as_ref()));
        let further = nearest.filter(|(key, _)| !shortlist.keys.contains(key));
        Shortlist {
            keys: further.map(|(key, _)| key.clone()).collect(),
            ..shortlist
        }
    }

    /// The `count` nearest people by the embedding alone, nearest first, with their cosines.
    pub fn nearest(
        &self,
        embedding: &Embedding,
        count: usize,
        without: Option<&K>,
    ) -> Vec<(&K, f32)> {
        let mut nearest: Vec<(&K, f32)> = Vec::new();
        for (row, cosine) in self.embeddings.nearest(embedding, ROWS_A_PERSON * count) {
            let key = &self.rows.all()[row];
            if nearest.len() < count
                && Some(key) != without
                && nearest.iter().all(|other| other.0 != key)
            {
                nearest.push((key, cosine));
            }
        }
        nearest
    }

    /// How often the cohort's people reach the `model`'s threshold for 0.1% with each other, by their
    /// codes, and the thresholds that hold for them. `None` if they are too few.
    pub fn measure_impostors(&self, model: &Calibration) -> Option<(f32, Thresholds)> {
        tuning::measure(&self.cohort.nearest_pairs(), self.cohort.len(), model)
    }

    /// Bytes that a search reads.
    pub fn size_in_bytes(&self) -> usize {
        self.embeddings.size_in_bytes() + size_of_val(&self.subspaces[..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn axis(number: usize) -> Embedding {
        Embedding::new(
            (0..64)
                .map(|other| if other / 16 == number { 1.0 } else { 0.0 })
                .collect(),
            0.0,
        )
    }

    #[test]
    fn a_person_is_found_by_any_enrollment_once_and_not_after_removal() {
        let mut index = Index::new();
        index.insert('a', vec![Code::of(&axis(0)), Code::of(&axis(1))]);
        index.insert('b', vec![Code::of(&axis(2))]);
        index.insert('c', vec![Code::of(&axis(3))]);
        let first = |index: &Index<char>, number| *index.nearest(&axis(number), 9, None)[0].0;
        assert_eq!(
            [0, 1, 2, 3].map(|number| first(&index, number)),
            ['a', 'a', 'b', 'c']
        );
        assert_eq!(
            (index.len(), index.nearest(&axis(0), 9, None).len()),
            (3, 3)
        );
        assert_eq!(index.nearest(&axis(0), 9, Some(&'a')).len(), 2);

        index.insert('b', vec![Code::of(&axis(0))]);
        index.remove(&'a');
        assert_eq!([0, 3].map(|number| first(&index, number)), ['b', 'c']);
        assert_eq!((index.len(), index.size_in_bytes()), (2, 128));
    }
}
