//! Aligning the pictures of one sweep to each other, across their different lighting.

use rayon::prelude::*;

use super::{Gradients, Patches, Region, window};
use crate::picture::{Plane, Warp};

/// Window units around the face that a picture can be followed into.
const MARGIN: f32 = 24.0;
const ROUNDS: usize = 3;
/// Window units. A smaller movement is within the method's own error, and is left alone.
const STILL: f32 = 1.5;
/// The mean evidence below which a picture is too dark or unlike the others to be placed.
const LEAST_AGREEMENT: f32 = 0.22;

/// The face's pose in each picture, given its `pose` in the first and that it moved only a little.
///
/// No two lights show the same edges, but the other pictures together show most of this one's. So
/// each picture in turn is fitted to the subspace of all the others, a few times over.
pub fn register(pictures: &[Plane], pose: Warp) -> Vec<Warp> {
    let still = Warp::identity();
    // For each picture, the change of pose that fits it to the others, if they clearly fit.
    let mut changes = vec![None; pictures.len()];
    if pictures.len() > 1 {
        let regions: Vec<Region> = pictures
            .par_iter()
            .map(|picture| Region::new(picture, &pose, MARGIN))
            .collect();
        let mut gradients: Vec<Gradients> = regions
            .iter()
            .map(|region| Patches::gradients(region, &still))
            .collect();
        for index in (0..ROUNDS).flat_map(|_| (0..pictures.len()).rev()) {
            let others = Patches::new(gradients[..index].iter().chain(&gradients[index + 1..]));
            let (change, evidence) =
                others.fit(&regions[index], &[changes[index].unwrap_or(still)]);
            let agreement = evidence.iter().sum::<f32>() / evidence.len() as f32;
            changes[index] = (agreement >= LEAST_AGREEMENT).then_some(change);
            gradients[index] =
                Patches::gradients(&regions[index], &changes[index].unwrap_or(still));
        }
    }
    let undo_first = changes
        .first()
        .copied()
        .flatten()
        .unwrap_or(still)
        .inverse();
    let place = |change: Option<Warp>| {
        let placed = change.map_or(pose, |change| pose.after(&change.after(&undo_first)));
        let moved = window::distance(&pose, &placed);
        if moved < STILL { pose } else { placed }
    };
    changes.into_iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generated::Head;

    #[test]
    fn it_finds_the_picture_that_moved_and_leaves_a_black_one_alone() {
        let face = Head::generate(4).face(1.0);
        let mut pictures: Vec<Plane> = crate::generated::nine_lights()
            .into_iter()
            .map(|light| face.crop(light))
            .collect();
        let moved = window::nudge(4.0, -3.0, 1.0, 0.0);
        pictures[3] = pictures[3].warped(&moved, window::WIDTH, window::HEIGHT);
        pictures[6] = pictures[6].map(|_| 0.0);
        for (light, pose) in register(&pictures, Warp::identity())
            .into_iter()
            .enumerate()
        {
            let truth = if light == 3 {
                moved.inverse()
            } else {
                Warp::identity()
            };
            let error = window::distance(&truth, &pose);
            assert!(error < 2.0, "light {light} is {error} units off");
        }
    }
}
