//! Everyone's code, in memory, kept so that enrolling or erasing one person rebuilds nothing.

use std::collections::HashMap;
use std::hash::Hash;

use super::poses::Poses;
use super::search::{self, CROWD};
use super::subspace::CoarseSubspace;
use super::{Code, Kind, Probe, Recognition, Template, compare, threshold};
use crate::picture::Warp;

/// People whose outlines vote on the poses. A crowd has more poses to vote on.
const VOTERS: usize = 32;
const VOTERS_IN_A_CROWD: usize = 16;
/// Up to this many people enrolled by a sweep, a short list finds as many as a long one.
const SHORT_LIST_SERVES: usize = 2_000;

/// Someone worth a full comparison, and where the probe's face may lie if it is them.
#[derive(Clone, Debug)]
pub struct Lead<K> {
    pub key: K,
    pub kind: Kind,
    pub poses: Vec<Warp>,
}

#[derive(Clone)]
pub struct Index<K> {
    shelves: [Shelf<K>; Kind::ALL.len()],
    places: HashMap<K, (Kind, usize)>,
}

/// The people of one kind. Their outlines lie end to end, for the scan to stream through.
#[derive(Clone)]
struct Shelf<K> {
    keys: Vec<K>,
    outlines: Vec<CoarseSubspace>,
}

impl<K: Clone + Eq + Hash> Index<K> {
    pub fn new() -> Self {
        let shelves = Kind::ALL.map(|_| Shelf {
            keys: Vec::new(),
            outlines: Vec::new(),
        });
        Self {
            shelves,
            places: HashMap::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn insert(&mut self, key: K, code: Code) {
        self.remove(&key);
        let shelf = &mut self.shelves[code.kind as usize];
        self.places
            .insert(key.clone(), (code.kind, shelf.keys.len()));
        shelf.keys.push(key);
        shelf.outlines.push(code.outline);
    }

    pub fn remove(&mut self, key: &K) {
        let Some((kind, slot)) = self.places.remove(key) else {
            return;
        };
        let shelf = &mut self.shelves[kind as usize];
        shelf.keys.swap_remove(slot);
        shelf.outlines.swap_remove(slot);
        if let Some(moved) = shelf.keys.get(slot) {
            self.places.insert(moved.clone(), (kind, slot));
        }
    }

    /// The likeliest few of each kind, best first, and `claimed` whether likely or not.
    pub fn shortlist(&self, probe: &Probe, claimed: Option<&K>) -> Vec<Lead<K>> {
        let poses = self.poses(probe);
        let claimed = claimed.and_then(|key| self.places.get(key));
        let mut leads = Vec::new();
        for (kind, shelf) in Kind::ALL.into_iter().zip(&self.shelves) {
            let claimed = claimed.filter(|place| place.0 == kind).map(|place| place.1);
            let found = search::narrow(
                &shelf.outlines,
                probe,
                &poses,
                shortlist_length(kind, shelf.keys.len()),
                claimed,
            );
            // A sweep that stands out in a crowd does so at the right pose.
            let is_polished = kind == Kind::Sweep && shelf.keys.len() > CROWD;
            leads.extend(found.into_iter().map(|(slot, pose)| Lead {
                key: shelf.keys[slot].clone(),
                kind,
                poses: if is_polished {
                    vec![pose]
                } else {
                    poses.starts(pose)
                },
            }));
        }
        leads
    }

    /// Who a probe shows, when every template is at hand.
    pub fn recognize<'a>(
        &self,
        probe: &Probe,
        template: impl Fn(&K) -> &'a Template,
        false_match_rate: f32,
    ) -> Recognition<K>
    where
        K: Sync,
    {
        let leads = self.shortlist(probe, None).into_iter();
        let shortlist: Vec<_> = leads
            .map(|lead| (lead.clone(), template(&lead.key)))
            .collect();
        Recognition::new(
            compare(probe, &shortlist),
            threshold(false_match_rate, self.len()),
        )
    }

    /// The scan of everyone, alone, for the benchmark to time. Each call gives the bytes it read.
    pub fn scanner(&self, probe: &Probe) -> impl Fn() -> usize {
        let poses = self.poses(probe);
        let scanners =
            (self.shelves.each_ref()).map(|shelf| search::scanner(&shelf.outlines, &poses));
        move || scanners.iter().map(|scan| scan()).sum()
    }

    fn poses(&self, probe: &Probe) -> Poses {
        let is_crowd = self.len() > CROWD;
        let voters = if is_crowd { VOTERS_IN_A_CROWD } else { VOTERS };
        let everyone = self.shelves.iter().flat_map(|shelf| &shelf.outlines);
        let sample: Vec<&CoarseSubspace> = everyone
            .step_by(self.len().div_ceil(voters).max(1))
            .collect();
        Poses::ranked(probe, &sample, is_crowd)
    }
}

/// One picture's outline is partly a guess, and its full comparison is cheap.
fn shortlist_length(kind: Kind, people: usize) -> usize {
    match kind {
        Kind::Sweep if people <= SHORT_LIST_SERVES => 8,
        _ => 16,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::{Face, window};
    use crate::rig::{Direction, Rig};
    use crate::sim::heads::Head;

    #[test]
    fn the_shortlist_follows_enrollments_and_erasures_past_the_size_that_is_scanned() {
        let faces = [0, 1, 2, 3].map(|seed| Head::generate(seed).face(1.0));
        let code = |face: usize| {
            let lights = Rig::built_in().directions();
            Code::build(
                &lights
                    .iter()
                    .map(|&light| faces[face].crop(light))
                    .collect::<Vec<_>>(),
            )
            .unwrap()
        };
        let crowd = [1, 2, 3].map(code);
        let mut index = Index::new();
        let newcomer = 10 * CROWD;
        (0..newcomer).for_each(|key| index.insert(key, crowd[key % 3].clone()));
        index.insert(newcomer, code(0));
        index.remove(&7);

        let moved = faces[0].crop(Direction::from_polar(45.0, -60.0)).warped(
            &window::nudge(7.0, -6.0, 1.04, 3.0),
            168,
            192,
        );
        let probe = Probe::new(&moved, &Face::of_crop(&moved)).unwrap();
        let keys = |index: &Index<usize>, claimed: Option<&usize>| {
            index
                .shortlist(&probe, claimed)
                .iter()
                .map(|lead| lead.key)
                .collect::<Vec<_>>()
        };
        assert_eq!(keys(&index, None)[0], newcomer);
        assert!((150..153).all(|key| keys(&index, Some(&key)).contains(&key)));

        index.remove(&newcomer);
        assert_eq!(index.len(), 10 * CROWD - 1);
        assert!(!keys(&index, Some(&newcomer)).contains(&newcomer));
    }
}
