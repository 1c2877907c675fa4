//! The poses at which a probe's face may really lie, the likeliest first.

use rayon::prelude::*;

use super::{CoarseSubspace, SubspaceProbe};
use crate::face::{CoarseDescriptor, LinearDetector, window};
use crate::picture::Warp;

/// How far a face may lie from where it was found: window units, ratios and degrees.
const REACH: f32 = 16.0;
const SCALES: [f32; 5] = [0.87, 0.935, 1.0, 1.07, 1.15];
const TILTS: [f32; 3] = [-4.5, 0.0, 4.5];
/// The inverse temperature of the votes: how much more a voter's best poses count than fair ones.
const SHARPNESS: f32 = 30.0;
/// Brings the linear detector's score to a coarse subspace's scale.
const DETECTOR_SCALE: f32 = 0.08;
/// Window units. Poses nearer than this score much alike, so trying both would add little.
const DISTINCT: f32 = 6.5;
/// How many of the likeliest poses back up a subspace's own choice.
const FALLBACKS: usize = 3;

pub struct Poses {
    poses: Vec<Warp>,
    descriptors: Vec<CoarseDescriptor>,
}

impl Poses {
    /// Ranks poses by how well the linear detector or any of the `voters` fits there. Other
    /// people's subspaces locate a face, under any light, better than the detector alone.
    pub fn ranked(probe: &SubspaceProbe, voters: &[&CoarseSubspace]) -> Self {
        let starts = SCALES.map(|scale| TILTS.map(|tilt| window::nudge(0.0, 0.0, scale, tilt)));
        let vote = |&start: &Warp| {
            let (poses, descriptors): (Vec<Warp>, Vec<CoarseDescriptor>) =
                probe.canvas.shifted_descriptors(start, REACH).unzip();
            let detected = LinearDetector::get().score_each(&descriptors).into_iter();
            let mut votes: Vec<f32> = detected
                .map(|score| (SHARPNESS * DETECTOR_SCALE * score).exp())
                .collect();
            for voter in voters {
                for (votes, score) in votes.iter_mut().zip(voter.score_each(&descriptors)) {
                    *votes += (SHARPNESS * score).exp();
                }
            }
            votes.into_iter().zip(poses).zip(descriptors)
        };
        let voted: Vec<((f32, Warp), CoarseDescriptor)> = starts
            .as_flattened()
            .par_iter()
            .flat_map_iter(vote)
            .collect();
        let mut order: Vec<&_> = voted.iter().collect();
        order.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
        // The pose as found goes first whatever the vote, as enrollments are found likewise.
        order.sort_by_cached_key(|((_, pose), _)| window::distance(&Warp::identity(), pose) > 0.1);
        let (poses, descriptors) = order
            .into_iter()
            .map(|((_, pose), descriptor)| (*pose, descriptor.clone()))
            .unzip();
        Self { poses, descriptors }
    }

    /// Where to start aligning someone whose coarse subspace fits at `own`. That misleads under a
    /// light that it has not seen, so the likeliest poses are tried too, unless they are near it.
    pub fn starts(&self, own: Warp) -> Vec<Warp> {
        let mut starts = vec![own];
        for pose in &self.poses[..FALLBACKS] {
            if starts
                .iter()
                .all(|start| window::distance(start, pose) > DISTINCT)
            {
                starts.push(*pose);
            }
        }
        starts
    }

    /// Of the likeliest `count` poses, the one where `subspace` scores best, and that score.
    pub fn best_for(&self, subspace: &CoarseSubspace, count: usize) -> (Warp, f32) {
        let scores = subspace
            .score_each(&self.descriptors[..count.next_multiple_of(8).min(self.descriptors.len())]);
        let best = self
            .poses
            .iter()
            .copied()
            .zip(scores)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        best.expect("there is always a pose")
    }
}
