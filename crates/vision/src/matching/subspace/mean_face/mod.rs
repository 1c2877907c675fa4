//! An average face. It shows what a stranger would score, and how light would fall on someone who
//! is known from few pictures.
//!
//! It is the mean of generated heads (see `training.rs`), so no picture of anyone is behind it.

#[cfg(test)]
mod training;

use std::sync::LazyLock;

use crate::face::{Face, Patches, Region, window};
use crate::picture::{Plane, Warp};

/// `pictures.png` stacks one picture of this size for each light, the frontal one on top. It holds
/// the square root of the light, so that shadows keep their detail.
const WIDTH: usize = window::WIDTH / 2;
const HEIGHT: usize = window::HEIGHT / 2;
/// Light from the room, as a share of the brightest, that softens a guessed shadow.
const FILL: f32 = 0.1;

pub struct MeanFace {
    /// As if enrolled in a dome.
    pub patches: Patches,
    /// What each light does to a face lit from the front.
    relightings: Vec<Plane>,
}

impl MeanFace {
    pub fn get() -> &'static Self {
        static MEAN_FACE: LazyLock<MeanFace> = LazyLock::new(|| MeanFace::new(&pictures()));
        &MEAN_FACE
    }

    /// A guess at how a face in an evenly lit crop would look under a dome's lights.
    pub fn relight(&self, crop: &Plane) -> Vec<Plane> {
        let small = crop.resized(WIDTH, HEIGHT);
        self.relightings
            .iter()
            .map(|light| light.zip(&small, |light, face| light * face))
            .collect()
    }

    fn new(pictures: &[Plane]) -> Self {
        let gradients = |picture: &Plane| {
            Patches::gradients(
                &Region::new(picture, &Face::of_crop(picture).pose, 0.0),
                &Warp::identity(),
            )
        };
        let relighting = |lit: &Plane| {
            lit.zip(&pictures[0], |new, old| (new + FILL) / (old + FILL))
                .blurred(1.0)
        };
        Self {
            patches: Patches::new(&pictures.iter().map(gradients).collect::<Vec<_>>()),
            relightings: pictures.iter().map(relighting).collect(),
        }
    }
}

fn pictures() -> Vec<Plane> {
    let stack = image::load_from_memory(include_bytes!("pictures.png")).expect("training wrote it");
    let light = Plane::from_image(&stack).map(|root| root * root);
    light
        .values()
        .chunks(WIDTH * HEIGHT)
        .map(|values| Plane::new(WIDTH, HEIGHT, values.to_vec()))
        .collect()
}
