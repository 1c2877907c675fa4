//! One steady decision from a stream of frames.

use std::collections::VecDeque;

use super::{Parts, Recognition};

/// Frames that are averaged, and how many are needed before anything is said.
const FRAMES: usize = 6;
const QUORUM: usize = 3;
/// So that a score near the threshold does not flicker, a match is held while its average stays
/// above this share of the threshold, for at most this many frames in a row.
const HOLD: f32 = 0.8;
const LONGEST_HOLD: usize = FRAMES;
/// A frame shows someone else when it fails, and scores below this share of the threshold or of
/// the sitter's average.
const GONE: f32 = 0.4;

pub struct Vote<K> {
    frames: VecDeque<Recognition<K>>,
    matched: Option<K>,
    /// The last answer, which one odd frame does not change.
    standing: Option<Recognition<K>>,
    /// Frames in a row in which the match has passed the threshold, or has only been held.
    streak: usize,
    held_for: usize,
}

impl<K: Clone + PartialEq> Default for Vote<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Clone + PartialEq> Vote<K> {
    pub fn new() -> Self {
        Self {
            frames: VecDeque::new(),
            matched: None,
            standing: None,
            streak: 0,
            held_for: 0,
        }
    }

    /// Forgets the sitter, as when the seat empties.
    pub fn reset(&mut self) {
        *self = Self::new();
    }

    /// Counts a frame in which no face was found. The next face may be someone else's, so it gets
    /// no benefit of the doubt.
    pub fn miss(&mut self) {
        (self.streak, self.held_for, self.standing) = (0, LONGEST_HOLD, None);
    }

    /// For how many frames in a row one person has been matched at the full threshold.
    pub fn streak(&self) -> usize {
        self.streak
    }

    /// Counts one more frame. Gives nothing until enough frames have shown the same sitter.
    pub fn add(&mut self, frame: Recognition<K>) -> Option<Recognition<K>> {
        if self
            .frames
            .back()
            .is_some_and(|last| self.shows_someone_else(last, &frame))
        {
            // A hand or a change of light can spoil one frame. Two in a row are a new sitter.
            if let Some(standing) = self.standing.take().filter(|_| frame.matched().is_none()) {
                self.streak = 0;
                return Some(standing);
            }
            self.reset();
        }
        if self.frames.len() == FRAMES {
            self.frames.pop_front();
        }
        // Only those in the newest frame count, so that an erased person drops out at once.
        let (mut candidates, threshold) = (frame.candidates.clone(), frame.threshold);
        self.frames.push_back(frame);
        if self.frames.len() < QUORUM {
            return None;
        }
        for candidate in &mut candidates {
            candidate.score = self.average(&candidate.key);
            candidate.parts = Parts {
                embedding: self.average_part(&candidate.key, |parts| parts.embedding),
                subspace: self.average_part(&candidate.key, |parts| parts.subspace),
            };
        }
        let leader = candidates.iter().max_by(|a, b| a.score.total_cmp(&b.score));
        let is_held = self.held_for < LONGEST_HOLD
            && leader.is_some_and(|leader| {
                leader.score < threshold && Some(&leader.key) == self.matched.as_ref()
            });
        let steady = Recognition::new(candidates, threshold * if is_held { HOLD } else { 1.0 });
        self.streak = match steady.matched() {
            Some(_) if is_held => 0,
            Some(key) if Some(key) == self.matched.as_ref() => self.streak + 1,
            Some(_) => 1,
            None => 0,
        };
        self.held_for = if is_held { self.held_for + 1 } else { 0 };
        self.matched = steady.matched().cloned();
        self.standing = Some(steady.clone());
        Some(steady)
    }

    fn shows_someone_else(&self, last: &Recognition<K>, frame: &Recognition<K>) -> bool {
        let absent = |key: &K, from: &Recognition<K>, usual: f32| {
            score(from, key) < (GONE * usual).clamp(GONE * from.threshold, from.threshold)
        };
        let sitter = self.matched.as_ref().or(last.matched());
        sitter.is_some_and(|key| absent(key, frame, self.average(key)))
            || frame
                .matched()
                .is_some_and(|key| absent(key, last, score(frame, key)))
    }

    /// Over the frames that have it.
    fn average_part(&self, key: &K, part: fn(Parts) -> Option<f32>) -> Option<f32> {
        let candidates = self.frames.iter().flat_map(|frame| &frame.candidates);
        let own = candidates.filter(|candidate| candidate.key == *key);
        let values = Vec::from_iter(own.filter_map(|candidate| part(candidate.parts)));
        (!values.is_empty()).then(|| values.iter().sum::<f32>() / values.len() as f32)
    }

    fn average(&self, key: &K) -> f32 {
        self.frames
            .iter()
            .map(|frame| score(frame, key))
            .sum::<f32>()
            / self.frames.len() as f32
    }
}

fn score<K: PartialEq>(frame: &Recognition<K>, key: &K) -> f32 {
    let found = frame
        .candidates
        .iter()
        .find(|candidate| candidate.key == *key);
    found.map_or(0.0, |candidate| candidate.score)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matching::Candidate;

    /// A frame in which `a` and `b` score as given, at a threshold of 1.
    fn frame((a, b): (f32, f32)) -> Recognition<char> {
        let candidate = |(key, score)| Candidate::new(key, score);
        Recognition::new([('a', a), ('b', b)].map(candidate).into(), 1.0)
    }

    fn answers(frames: &[(f32, f32)]) -> String {
        let mut vote = Vote::new();
        let mut answer = |&scores| {
            vote.add(frame(scores))
                .map_or('.', |steady| *steady.matched().unwrap_or(&'?'))
        };
        frames.iter().map(&mut answer).collect()
    }

    #[test]
    fn a_lookalike_who_takes_the_seat_does_not_keep_the_last_sitters_name() {
        let frames = [[(1.1, 0.0); 3].as_slice(), &[(0.82, 0.0); 9]].concat();
        assert_eq!(answers(&frames), "..aaaaaaaa??");
    }

    #[test]
    fn a_streak_counts_only_frames_that_show_the_match() {
        let streaks = |frames: &[Option<f32>]| {
            let mut vote = Vote::new();
            let mut streak = |score: &Option<f32>| {
                match score {
                    Some(a) => drop(vote.add(frame((*a, 0.0)))),
                    None => vote.miss(),
                }
                vote.streak()
            };
            Vec::from_iter(frames.iter().map(&mut streak))
        };
        let [a, near, stranger, no_face] = [Some(1.1), Some(0.6), Some(0.0), None];
        assert_eq!(streaks(&[a, a, a, a, no_face, a]), [0, 0, 1, 2, 0, 1]);
        assert_eq!(streaks(&[a, a, a, stranger, a]), [0, 0, 1, 0, 1]);
        assert_eq!(streaks(&[a, a, a, near, near]), [0, 0, 1, 0, 0]);
    }

    #[test]
    fn a_score_near_the_threshold_does_not_flicker() {
        let frames = [1.2, 0.9, 1.2, 0.8, 0.9, 0.8, 1.1, 0.8].map(|a| (a, 0.0));
        assert_eq!(answers(&frames), "..aaaaaa");
    }

    #[test]
    fn the_last_sitters_name_outlasts_one_odd_frame_and_no_more() {
        let [a, b, stranger] = [(3.0, 0.0), (0.1, 3.0), (0.9, 0.1)];
        assert_eq!(
            answers(&[
                a, a, a, b, b, b, a, a, a, stranger, a, stranger, stranger, stranger, stranger, a
            ]),
            "..a..b..aaaa..?."
        );
    }

    #[test]
    fn one_lucky_frame_matches_no_one() {
        assert_eq!(
            answers(&[0.6, 0.7, 1.3, 0.6, 0.5].map(|a| (a, 0.0))),
            "..???"
        );
    }
}
