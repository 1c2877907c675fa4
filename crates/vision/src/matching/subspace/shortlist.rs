//! A shortlist by coarse subspaces, for galleries without embeddings. It tries everyone at many
//! poses, so it suits thousands of people and no more.

use rayon::prelude::*;

use super::{Kind, Poses, SubspaceCode, SubspaceProbe};

/// People whose coarse subspaces vote on the poses.
const VOTERS: usize = 32;
/// Scores to compute, shared out among the people as poses to try.
const BUDGET: usize = 16_000;
const FEWEST_POSES: usize = 64;

/// The places in `codes` of the likeliest few of each kind, and the poses that were tried.
pub fn shortlist(probe: &SubspaceProbe, codes: &[&SubspaceCode]) -> (Vec<usize>, Poses) {
    let voters = codes.iter().step_by(codes.len().div_ceil(VOTERS).max(1));
    let poses = Poses::ranked(probe, &voters.map(|code| &code.coarse).collect::<Vec<_>>());
    let tries = (BUDGET / codes.len().max(1)).max(FEWEST_POSES);
    let score =
        |(place, code): (usize, &&SubspaceCode)| (place, poses.best_for(&code.coarse, tries).1);
    let mut scored: Vec<(usize, f32)> = codes.par_iter().enumerate().map(score).collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));

    // One picture's coarse subspace is partly a guess, and its full comparison is cheap.
    let best = [(Kind::Photo, 16), (Kind::Sweep, 8)]
        .into_iter()
        .flat_map(|(kind, length)| {
            let places = scored.iter().map(|&(place, _)| place);
            places
                .filter(move |&place| codes[place].kind == kind)
                .take(length)
        });
    (best.collect(), poses)
}
