//! Narrowing everyone's outlines to a shortlist.
//!
//! An outline picks the right person out of thousands only at the right pose, which is not known,
//! and trying every pose on everyone would be too slow. So each pass tries more poses on fewer
//! people: two blends of the likely poses, then eight, then the poses one by one, then a climb.

use rayon::prelude::*;

use super::Probe;
use super::poses::Poses;
use super::subspace::{CoarseSubspace, Common};
use crate::face::{CoarseDescriptor, window};
use crate::picture::Warp;

/// More people than this are too many to try at every pose.
pub const CROWD: usize = 160;
/// Those who outlast a scan: at least so many, and one more for each so many enrolled.
const AFTER_FIRST_SCAN: (usize, usize) = (1_000, 8);
const AFTER_SECOND_SCAN: (usize, usize) = (CROWD, 250);
/// People whose outlines show what faces have in common.
const COMMON_SAMPLE: usize = 16;
/// Scores to spend on the survivors of the scans, shared out as poses to try.
const SURVIVOR_SCORES: usize = 16_000;
const FEWEST_SURVIVOR_POSES: usize = 64;
/// Survivors of a crowd whose pose is refined before the shortlist is drawn.
const POLISHED: usize = 28;

/// The slots of the best `length` outlines and of the one `claimed`, each with its best pose.
pub fn narrow(
    outlines: &[CoarseSubspace],
    probe: &Probe,
    poses: &Poses,
    length: usize,
    claimed: Option<usize>,
) -> Vec<(usize, Warp)> {
    let is_crowd = outlines.len() > CROWD;
    let mut survivors: Vec<usize> = (0..outlines.len()).collect();
    if is_crowd {
        let common = common(outlines);
        survivors = scan(
            outlines,
            survivors,
            &poses.blends::<2>(&common),
            AFTER_FIRST_SCAN,
        );
        survivors = scan(
            outlines,
            survivors,
            &poses.blends::<8>(&common),
            AFTER_SECOND_SCAN,
        );
    }
    survivors.extend(claimed.filter(|slot| !survivors.contains(slot)));

    let tries = (SURVIVOR_SCORES / survivors.len().max(1)).max(FEWEST_SURVIVOR_POSES);
    let mut tried: Vec<(usize, (Warp, f32))> = survivors
        .into_par_iter()
        .map(|slot| (slot, poses.best_for(&outlines[slot], tries)))
        .collect();

    // The poses tried so far are coarse, and cost the right person more than they cost a look-alike.
    let (polished, steps) = if is_crowd {
        (POLISHED, &[3.0, 1.5][..])
    } else {
        (length, &[3.0][..])
    };
    keep_best(&mut tried, polished, claimed);
    tried.par_iter_mut().for_each(|(slot, fit)| {
        *fit = window::climb(fit.0, steps, |pose| {
            outlines[*slot].score(&probe.canvas.sketch(pose))
        });
    });
    keep_best(&mut tried, length, claimed);
    tried
        .into_iter()
        .map(|(slot, (pose, _))| (slot, pose))
        .collect()
}

/// The first scan alone, of everyone however few. Each call gives the bytes it read.
pub fn scanner<'a>(outlines: &'a [CoarseSubspace], poses: &Poses) -> impl Fn() -> usize + use<'a> {
    let blends = poses.blends::<2>(&common(outlines));
    move || {
        let everyone = (0..outlines.len()).collect();
        std::hint::black_box(scan(outlines, everyone, &blends, (0, AFTER_FIRST_SCAN.1)));
        size_of_val(outlines)
    }
}

fn common(outlines: &[CoarseSubspace]) -> Common {
    let step = outlines.len().div_ceil(COMMON_SAMPLE).max(1);
    Common::new(outlines.iter().step_by(step))
}

/// Those of the `slots` whose outlines score best on any of the sketches.
fn scan<const N: usize>(
    outlines: &[CoarseSubspace],
    slots: Vec<usize>,
    sketches: &[CoarseDescriptor; N],
    (least, one_in): (usize, usize),
) -> Vec<usize> {
    let kept = least + outlines.len() / one_in;
    if slots.len() <= kept {
        return slots;
    }
    let score = |slot: usize| {
        let scores = outlines[slot].scores(sketches);
        (slot as u32, scores.into_iter().fold(0.0, f32::max))
    };
    let mut scored: Vec<(u32, f32)> = slots.into_par_iter().with_min_len(128).map(score).collect();
    scored.select_nth_unstable_by(kept, |a, b| b.1.total_cmp(&a.1));
    scored[..kept]
        .iter()
        .map(|&(slot, _)| slot as usize)
        .collect()
}

fn keep_best(tried: &mut Vec<(usize, (Warp, f32))>, count: usize, claimed: Option<usize>) {
    tried.sort_by(|a, b| b.1.1.total_cmp(&a.1.1));
    let rest = tried.split_off(count.min(tried.len()));
    tried.extend(rest.into_iter().filter(|&(slot, _)| Some(slot) == claimed));
}
