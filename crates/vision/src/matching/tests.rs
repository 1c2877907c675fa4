//! The cohort and the tuning, on crowds of made-up embeddings.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::subspace::{SubspaceProbe, SubspaceTemplate};
use super::template::Embeddings;
use super::*;
use crate::face::{Face, Finder, window};
use crate::picture::Plane;

const RATE: f32 = 0.01;
const CALIBRATION: Calibration = Calibration {
    fusion: Fusion::START,
    thresholds: Thresholds {
        one_in_a_thousand: 0.3,
        per_tenfold: 0.04,
    },
};

/// People who share this much of their embedding, as those before one camera do.
struct Crowd {
    faces: Vec<Embedding>,
    random: Pcg32,
    crop: Plane,
    subspace: Vec<u8>,
}

fn any(random: &mut Pcg32) -> Embedding {
    let values = (0..128).map(|_| random.sample(rand_distr::StandardNormal));
    Embedding::new(values.collect(), 0.0)
}

impl Crowd {
    fn new(people: usize, shared: f32, seed: u64) -> Self {
        let mut random = Pcg32::seed_from_u64(seed);
        let camera = any(&mut random);
        let mut face = || {
            let own = any(&mut random);
            Embedding::mean([(shared.sqrt(), &camera), ((1.0 - shared).sqrt(), &own)])
        };
        let faces = (0..people).map(|_| face()).collect();
        let crop = Plane::from_fn(window::WIDTH, window::HEIGHT, |x, y| (x * y % 7) as f32);
        Self {
            faces,
            random,
            subspace: SubspaceTemplate::new(&[&crop]).to_bytes(),
            crop,
        }
    }

    fn template(&self, person: usize) -> std::sync::Arc<[Template]> {
        let template = Template {
            subspace: SubspaceTemplate::from_bytes(&self.subspace).unwrap(),
            embeddings: Some(Embeddings {
                portrait: self.faces[person].clone(),
                sweep: None,
                covering: None,
            }),
        };
        [template].into()
    }

    fn gallery(&self, calibration: Calibration) -> MemoryGallery<usize> {
        let mut matcher = Matcher::subspace_only(Finder::guided(), RATE).without_subspace();
        matcher.calibration = calibration;
        let mut gallery = MemoryGallery::new(matcher);
        (0..self.faces.len()).for_each(|person| gallery.insert(person, self.template(person)));
        gallery
    }

    fn probe(&self) -> Probe {
        Probe {
            subspace: SubspaceProbe::new(&self.crop, &Face::of_crop(&self.crop)).unwrap(),
            embedding: None,
        }
    }

    fn another_picture(&mut self, person: usize) -> Option<Embedding> {
        let noise = any(&mut self.random);
        Some(Embedding::mean([(1.0, &self.faces[person]), (0.4, &noise)]))
    }

    /// Gives `each` person's comparison as themselves, and as a stranger.
    fn search(
        &mut self,
        calibration: Calibration,
        mut each: impl FnMut(usize, Comparison<usize>, Comparison<usize>),
    ) {
        let (gallery, mut probe) = (self.gallery(calibration), self.probe());
        for person in 0..self.faces.len() {
            probe.embedding = self.another_picture(person);
            let stranger = || Search {
                claimed: None,
                without: Some(&person),
            };
            let others = gallery.compare(&probe, stranger());
            let others = others.joined(gallery.compare_beyond(&probe, stranger()));
            each(person, gallery.compare(&probe, Search::default()), others);
        }
    }
}

#[test]
fn thresholds_tuned_on_a_mixed_crowd_hold_for_a_crowd_twice_as_alike() {
    let mut sample = Sample::new(199);
    Crowd::new(200, 0.1, 1).search(Calibration::UNTUNED, |person, own, stranger| {
        assert_eq!(own.verification(&person, RATE).matched(), None);
        sample.add_genuine(&person, own);
        sample.add_stranger(stranger);
    });
    let calibration = tune(&[sample]).unwrap();
    assert!(calibration.is_in_range(), "{calibration:?}");

    let (mut verified, mut refused) = (0, 0);
    Crowd::new(300, 0.2, 2).search(calibration, |person, own, stranger| {
        verified += stranger.each_verification(RATE).passing().count();
        refused += usize::from(own.identification(RATE).matched() != Some(&person));
    });
    assert!((10..=300 * 299 / 1000).contains(&verified), "{verified}");
    assert_eq!(refused, 0);
}

/// The score of one fixed picture of person 0, against their record.
fn own_score(crowd: &Crowd, gallery: &MemoryGallery<usize>) -> f32 {
    let mut probe = crowd.probe();
    probe.embedding = Some(crowd.faces[0].clone());
    let search = Search {
        claimed: Some(&0),
        without: None,
    };
    let found = gallery.compare(&probe, search).verification(&0, RATE);
    found.candidates[0].score
}

#[test]
fn a_gallery_of_one_assumes_its_level_and_a_large_one_measures_it() {
    let score = |people| {
        let crowd = Crowd::new(people, 0.0, 3);
        own_score(&crowd, &crowd.gallery(CALIBRATION))
    };
    assert!((score(1) - (1.15 - Fusion::START.assumed_level)).abs() < 1e-4);
    // The nearest tenth of random directions in 128 dimensions has a mean cosine of 0.155.
    assert!((score(500) - (1.15 - 0.165)).abs() < 0.02);
}

#[test]
fn the_same_face_under_other_ids_does_not_hide_itself() {
    let crowd = Crowd::new(45, 0.1, 4);
    let mut gallery = crowd.gallery(CALIBRATION);
    let before = own_score(&crowd, &gallery);
    (100..104).for_each(|id| gallery.insert(id, crowd.template(0)));
    assert_eq!(own_score(&crowd, &gallery), before);
}

#[test]
fn scores_depend_on_who_is_enrolled_and_not_on_who_was_or_on_the_order() {
    let crowd = Crowd::new(900, 0.1, 5);
    let mut churned = crowd.gallery(CALIBRATION);
    let before = own_score(&crowd, &churned);
    (700..900).for_each(|person| churned.insert(person, [].into()));
    let fresh = churned.subset((0..700).rev());
    assert_eq!(own_score(&crowd, &churned), own_score(&crowd, &fresh));
    assert_ne!(own_score(&crowd, &churned), before);
}

#[test]
fn a_gallery_tightens_as_far_as_its_people_are_alike_and_not_for_twins() {
    // Faces that vary in fewer ways have a wider spread of cosines.
    let measure = |ways: usize, people: usize, twins: usize| {
        let (mut random, mut index) = (Pcg32::seed_from_u64(6), Index::new());
        let mut face = || {
            let mut values = any(&mut random).values().to_vec();
            values[ways..].fill(0.0);
            Embedding::new(values, 0.0)
        };
        let mut faces = Vec::from_iter((0..people).map(|_| face()));
        for twin in 0..twins {
            faces.push(Embedding::mean([
                (1.0, &faces[twin % people]),
                (0.3, &face()),
            ]));
        }
        for (person, face) in faces.iter().enumerate() {
            index.insert(person, vec![Code::of(face)]);
        }
        index.measure_impostors(&CALIBRATION).unwrap()
    };
    for (people, twins) in [(300, 0), (300, 30), (60, 120)] {
        assert_eq!(measure(128, people, twins).1, CALIBRATION.thresholds);
    }
    let ((rate, raised), (_, with_twins)) = (measure(48, 300, 0), measure(48, 300, 30));
    // At 48, one cosine in a thousand reaches 0.43, and the level is 0.26.
    assert!(rate > 0.0015, "{rate}");
    assert!(
        (0.32..0.35).contains(&raised.one_in_a_thousand),
        "{raised:?}"
    );
    assert!((with_twins.one_in_a_thousand - raised.one_in_a_thousand).abs() < 0.01);
}

#[test]
fn a_score_says_how_rarely_strangers_reach_it() {
    let thresholds = CALIBRATION.thresholds;
    assert!((thresholds.rate_at(thresholds.verification(RATE)) - 1e-3).abs() < 1e-6);
    assert!((thresholds.rate_at(thresholds.identification(RATE, 10_000)) - 1e-6).abs() < 1e-9);
    assert_eq!(thresholds.rate_at(-1.0), 1.0);
}
