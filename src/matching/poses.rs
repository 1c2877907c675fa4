//! The poses at which a probe's face may really lie, the likeliest first.

use rayon::prelude::*;

use super::Probe;
use super::subspace::{CoarseSubspace, Common};
use crate::face::{CoarseDescriptor, LinearDetector, window};
use crate::picture::Warp;

/// How far a face may lie from where it was found: window units, ratios and degrees.
const REACH: f32 = 16.0;
const SCALES: [f32; 5] = [0.87, 0.935, 1.0, 1.07, 1.15];
const TILTS: [f32; 3] = [-4.5, 0.0, 4.5];
/// Grids of poses that lie between those: shift, scale and tilt.
#[rustfmt::skip]
const BETWEEN: [(f32, f32, f32, f32); 8] = [
    (4.0, 4.0, 0.965, -2.3), (4.0, 4.0, 0.965, 2.3), (4.0, 4.0, 1.035, -2.3), (4.0, 4.0, 1.035, 2.3),
    (4.0, 0.0, 0.965, -2.3), (0.0, 4.0, 0.965, 2.3), (0.0, 4.0, 1.035, -2.3), (4.0, 0.0, 1.035, 2.3),
];
/// Window units: how far off a found face usually is.
const USUAL_ERROR: f32 = 4.0;
/// How much more a voter's best poses count than its fair ones.
const SHARPNESS: f32 = 30.0;
/// Brings the spotter's score to an outline's scale.
const SPOTTER_WORTH: f32 = 0.08;
/// Window units. Poses nearer than this score much alike, so trying both would add little.
const DISTINCT: f32 = 6.5;
/// How many of the likeliest poses back up an outline's own choice.
const FALLBACKS: usize = 3;
/// How many of the likeliest poses go into blends, and the power of its likelihood that each weighs.
const BLENDED: usize = 48;
const TEMPER: f32 = 0.35;

pub struct Poses {
    poses: Vec<Warp>,
    likelihoods: Vec<f32>,
    sketches: Vec<CoarseDescriptor>,
}

impl Poses {
    /// Ranks poses by how well the spotter or any of the `voters` fits there. Other people's
    /// faces know where a face lies, under any light, better than the spotter alone.
    ///
    /// In a `crowd` some look-alike wins at any pose that is a little off, so poses are finer.
    pub fn ranked(probe: &Probe, voters: &[&CoarseSubspace], crowd: bool) -> Self {
        let coarse = SCALES.map(|scale| TILTS.map(|tilt| (0.0, 0.0, scale, tilt)));
        let grids = coarse
            .as_flattened()
            .iter()
            .chain(if crowd { &BETWEEN[..] } else { &[] });
        let starts: Vec<Warp> = grids
            .map(|&(x, y, scale, tilt)| window::nudge(x, y, scale, tilt))
            .collect();
        let vote = |&start: &Warp| {
            let (poses, sketches): (Vec<Warp>, Vec<CoarseDescriptor>) =
                probe.canvas.shifted_sketches(start, REACH).unzip();
            let spotted = LinearDetector::get().score_each(&sketches).into_iter();
            let mut votes: Vec<f32> = spotted
                .map(|score| (SHARPNESS * SPOTTER_WORTH * score).exp())
                .collect();
            for voter in voters {
                for (votes, score) in votes.iter_mut().zip(voter.score_each(&sketches)) {
                    *votes += (SHARPNESS * score).exp();
                }
            }
            let rank = move |(pose, votes): (Warp, f32)| {
                let off = window::distance(&Warp::identity(), &pose) / USUAL_ERROR;
                let prior = if crowd { (-0.5 * off * off).exp() } else { 1.0 };
                (votes * prior, pose)
            };
            poses.into_iter().zip(votes).map(rank).zip(sketches)
        };
        let voted: Vec<((f32, Warp), CoarseDescriptor)> =
            starts.par_iter().flat_map_iter(vote).collect();
        let mut order: Vec<&_> = voted.iter().collect();
        order.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
        // The pose as found goes first whatever the vote, as enrollments are found likewise.
        order.sort_by_cached_key(|((_, pose), _)| window::distance(&Warp::identity(), pose) > 0.1);
        let (likelihoods, poses, sketches) = order
            .into_iter()
            .map(|((likelihood, pose), sketch)| (*likelihood, *pose, sketch.clone()))
            .collect();
        Self {
            poses,
            likelihoods,
            sketches,
        }
    }

    /// `N` sketches, 2, 4 or 8, that stand for all the likely poses. Each is a blend of neighboring
    /// ones, with what is `common` to faces taken out.
    pub fn blends<const N: usize>(&self, common: &Common) -> [CoarseDescriptor; N] {
        let weigh = |pose: usize| (self.likelihoods[pose].powf(TEMPER), pose);
        let mut groups: Vec<Group> = vec![(0..BLENDED).map(weigh).collect()];
        // A face's edges mostly run across it, so blending heights blurs it most.
        let height: fn(&Warp) -> f32 = |pose| pose.apply(window::CENTER).y;
        for place in &[height, height, Warp::scale][..N.ilog2() as usize] {
            let part = |group| halves(group, |pose| place(&self.poses[pose]));
            groups = groups.into_iter().flat_map(part).collect();
        }
        let blends: Vec<CoarseDescriptor> = groups
            .par_iter()
            .map(|group| {
                common.particular(
                    group
                        .iter()
                        .map(|&(weight, pose)| (weight, &self.sketches[pose])),
                )
            })
            .collect();
        std::array::from_fn(|group| blends[group].clone())
    }

    /// Where to start aligning someone whose outline fits at `own`. An outline misleads under a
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

    /// Of the likeliest `count` poses, the one where `outline` scores best, and that score.
    pub fn best_for(&self, outline: &CoarseSubspace, count: usize) -> (Warp, f32) {
        let scores = outline
            .score_each(&self.sketches[..count.next_multiple_of(8).min(self.sketches.len())]);
        let best = self
            .poses
            .iter()
            .copied()
            .zip(scores)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        best.expect("there is always a pose")
    }
}

/// Weights, and the ranks of poses.
type Group = Vec<(f32, usize)>;

/// The poses before the group's mean `place`, and the rest.
fn halves(group: Group, place: impl Fn(usize) -> f32) -> [Group; 2] {
    let total: f32 = group.iter().map(|(weight, _)| weight).sum();
    let mean = group
        .iter()
        .map(|&(weight, pose)| weight * place(pose))
        .sum::<f32>()
        / total;
    group
        .into_iter()
        .partition(|&(_, pose)| place(pose) < mean)
        .into()
}
