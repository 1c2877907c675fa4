//! The first paper's Table 1: error by method and lighting subset, on Yale B's first ten people.

use indicatif::ProgressBar;
use nalgebra::DMatrix;
use rayon::prelude::*;
use serde::Serialize;

use super::baselines::{
    columns, nearest, nearest_by_eigenfaces, principal_rows, standardized, unit_columns,
};
use super::cone::Cone;
use super::yale_person::{Question, ask, enroll, halved, questions, rendered};
use super::{Result, YalePerson, best, count};
use crate::research::Count;
use crate::rig::Rig;
use vision::matching::PaperMethod;
use vision::picture::Plane;
use vision::shape::{Shadows, Surface, hemisphere};

pub const PEOPLE: usize = 10;
/// Methods that train do so on subsets 1 and 2, and all are tested on subsets 1 to 4.
pub(super) const LAST_TRAINING_SUBSET: usize = 2;
pub(super) const LAST_TESTED_SUBSET: usize = 4;
const CONE_RAYS: usize = 120;

/// Each array is for subsets 1 and 2 together, subset 3, and subset 4.
#[derive(Debug, Serialize)]
pub struct Row {
    pub method: &'static str,
    pub wrong: [Count; 3],
    pub paper_percent: Option<[f32; 3]>,
}

impl Row {
    fn new(
        method: &'static str,
        paper_percent: Option<[f32; 3]>,
        asked: &[Question],
        wrong: Vec<bool>,
    ) -> Self {
        let within = |subsets: std::ops::RangeInclusive<usize>| {
            let answers = asked.iter().zip(&wrong);
            count(
                answers
                    .filter(|(q, _)| subsets.contains(&q.flash.subset()))
                    .map(|(_, &wrong)| wrong),
            )
        };
        Self {
            method,
            wrong: [1..=2, 3..=3, 4..=4].map(within),
            paper_percent,
        }
    }
}

/// The paper's rows in its order, with ours among them.
pub fn table(sitters: &[YalePerson], progress: &ProgressBar) -> Result<Vec<Row>> {
    let lights = Rig::built_in().directions();
    let tested = |mut asked: Vec<_>| {
        asked.retain(|question: &Question| question.flash.subset() <= LAST_TESTED_SUBSET);
        asked
    };
    // As in the paper, training pictures are probes too. Real enrollment pictures are not.
    let (all, unseen) = (
        tested(questions(sitters, &[])),
        tested(questions(sitters, &[&lights])),
    );
    progress.set_length((2 * all.len() + unseen.len()) as u64);

    let surfaces = sitters
        .par_iter()
        .map(|sitter| sitter.surface(LAST_TRAINING_SUBSET));
    let surfaces: Vec<Surface> = surfaces.collect::<Result<_>>()?;
    let mut rows = older_methods(sitters, &surfaces, &all)?;
    progress.inc(all.len() as u64);

    let nine: Vec<_> = surfaces
        .iter()
        .map(|s| rendered(s, &lights, Shadows::Cast))
        .collect();
    let harmonic: Vec<_> = surfaces
        .par_iter()
        .map(|s| s.harmonic_images().to_vec())
        .collect();
    let real = sitters
        .par_iter()
        .map(|s| s.sweep(&lights))
        .collect::<Result<Vec<_>>>()?;
    let subspace = Some(PaperMethod::NinePoints);
    let paper = Some([0.0, 0.0, 2.8]);
    let from_shape = [
        ("harmonic subspace", None, subspace, &harmonic),
        ("9PL, rendered", paper, subspace, &nine),
    ];
    let from_sweep = [
        ("9PL, real", paper, subspace, &real),
        ("ninelight's subspace", None, None, &real),
    ];
    for (methods, asked) in [(from_shape, &all), (from_sweep, &unseen)] {
        let matchers = methods
            .iter()
            .map(|&(_, _, method, people)| enroll(method, people));
        let answers = ask(&matchers.collect::<Vec<_>>(), asked, progress)?;
        for (nth, (name, paper, ..)) in methods.into_iter().enumerate() {
            rows.push(Row::new(
                name,
                paper,
                asked,
                answers.iter().map(|a| a[nth].wrong).collect(),
            ));
        }
    }
    Ok(rows)
}

/// The methods that the product does not have.
fn older_methods(
    sitters: &[YalePerson],
    surfaces: &[Surface],
    asked: &[Question],
) -> Result<Vec<Row>> {
    let pictures = |sitter: &YalePerson| {
        Ok(sitter
            .shots(LAST_TRAINING_SUBSET)?
            .into_iter()
            .map(|shot| shot.1)
            .collect())
    };
    let training: Vec<Vec<Plane>> = sitters.par_iter().map(pictures).collect::<Result<_>>()?;
    let probes = asked
        .par_iter()
        .map(|question| Ok(halved(&question.flash.picture()?)));
    let probes: Vec<Plane> = probes.collect::<Result<_>>()?;

    let owners: Vec<usize> = (0..training.len())
        .flat_map(|person| vec![person; training[person].len()])
        .collect();
    let owners = |places: Vec<usize>| places.into_iter().map(|place| owners[place]).collect();
    let (known, centered, unit) = (
        standardized(&training.concat()),
        standardized(&probes),
        unit_columns(&probes),
    );
    let eigenfaces = |skipped| owners(nearest_by_eigenfaces(&known, &centered, skipped));

    let closest = |cosines: &(dyn Fn(usize) -> Vec<f32> + Sync)| -> Vec<usize> {
        let by_person: Vec<Vec<f32>> = (0..sitters.len()).into_par_iter().map(cosines).collect();
        let person =
            |probe| best(by_person.iter().map(|cosines| cosines[probe])).unwrap_or_default();
        (0..asked.len()).map(person).collect()
    };
    let subspace =
        |person: usize| lengths(&(principal_rows(&unit_columns(&training[person]), 3) * &unit));
    let rays = hemisphere(CONE_RAYS, 87.0);
    let cones = |shadows| {
        closest(&|person| Cone::new(&rendered(&surfaces[person], &rays, shadows)).cosines(&unit))
    };

    let guesses: [(_, _, Vec<usize>); 7] = [
        (
            "correlation",
            [0.0, 23.3, 73.6],
            owners(nearest(&known, &centered)),
        ),
        (
            "correlation, not normalized",
            [0.0, 23.3, 73.6],
            owners(nearest(&columns(&training.concat()), &columns(&probes))),
        ),
        ("eigenfaces", [0.0, 25.8, 75.7], eigenfaces(0)),
        (
            "eigenfaces without the first 3",
            [0.0, 19.2, 66.4],
            eigenfaces(3),
        ),
        ("3-D linear subspace", [0.0, 0.0, 15.0], closest(&subspace)),
        (
            "cones, attached shadows",
            [0.0, 0.0, 8.6],
            cones(Shadows::Attached),
        ),
        ("cones, cast shadows", [0.0; 3], cones(Shadows::Cast)),
    ];
    let row = |(method, paper, guesses): (_, _, Vec<usize>)| {
        let wrong = asked
            .iter()
            .zip(guesses)
            .map(|(question, guess)| question.person != guess);
        Row::new(method, Some(paper), asked, wrong.collect())
    };
    Ok(guesses.map(row).into())
}

fn lengths(columns: &DMatrix<f32>) -> Vec<f32> {
    columns.column_iter().map(|column| column.norm()).collect()
}
