//! One steady decision from a stream of frames.

use std::collections::VecDeque;

use super::{Candidate, Recognition};

/// Frames that are averaged, and how many are needed before anything is said.
const FRAMES: usize = 6;
const QUORUM: usize = 3;
/// Shares of the threshold. A match is held while its average stays above the first, so that a
/// score near the threshold does not flicker. A frame that fails, and is below the second of
/// the threshold or of what the sitter has been scoring, shows someone else.
const HOLD: f32 = 0.8;
const GONE: f32 = 0.4;

pub struct Vote<K> {
    frames: VecDeque<Recognition<K>>,
    held: Option<K>,
    /// The last answer, which one odd frame does not change.
    standing: Option<Recognition<K>>,
}

impl<K: Clone + PartialEq> Vote<K> {
    pub fn new() -> Self {
        Self {
            frames: VecDeque::new(),
            held: None,
            standing: None,
        }
    }

    /// Forgets the sitter, as when the seat empties or the gallery changes.
    pub fn reset(&mut self) {
        *self = Self::new();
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
                return Some(standing);
            }
            self.reset();
        }
        if self.frames.len() == FRAMES {
            self.frames.pop_front();
        }
        let mut threshold = frame.threshold;
        // Only those in the newest frame count, so that an erased person drops out at once.
        let keys: Vec<K> = frame
            .candidates
            .iter()
            .map(|candidate| candidate.key.clone())
            .collect();
        self.frames.push_back(frame);
        if self.frames.len() < QUORUM {
            return None;
        }
        let average = |key: K| Candidate {
            score: self.average(&key),
            key,
        };
        let candidates: Vec<Candidate<K>> = keys.into_iter().map(average).collect();
        let leader = candidates.iter().max_by(|a, b| a.score.total_cmp(&b.score));
        if leader.is_some_and(|leader| {
            leader.score < threshold && Some(&leader.key) == self.held.as_ref()
        }) {
            threshold *= HOLD;
        }
        let steady = Recognition::new(candidates, threshold);
        self.held = steady.matched().cloned();
        self.standing = Some(steady.clone());
        Some(steady)
    }

    fn shows_someone_else(&self, last: &Recognition<K>, frame: &Recognition<K>) -> bool {
        let absent = |key: &K, from: &Recognition<K>, usual: f32| {
            score(from, key) < (GONE * usual).clamp(GONE * from.threshold, from.threshold)
        };
        let sitter = self.held.as_ref().or(last.matched());
        sitter.is_some_and(|key| absent(key, frame, self.average(key)))
            || frame
                .matched()
                .is_some_and(|key| absent(key, last, score(frame, key)))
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

    /// The steady answers to frames in which `a` and `b` score as given, at a threshold of 1.
    fn answers(frames: &[(f32, f32)]) -> String {
        let mut vote = Vote::new();
        let mut answer = |&(a, b): &(f32, f32)| {
            let candidates = vec![
                Candidate { key: 'a', score: a },
                Candidate { key: 'b', score: b },
            ];
            vote.add(Recognition::new(candidates, 1.0))
                .map_or('.', |steady| *steady.matched().unwrap_or(&'?'))
        };
        frames.iter().map(&mut answer).collect()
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
