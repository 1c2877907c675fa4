//! One person's pictures, from the dome or from files: aligning them, judging them, and building
//! the template. No I/O, and heavy: keep it off the runtime.

use std::sync::Arc;

use image::RgbImage;

use super::Setup;
use super::checks::{self, Finding, Flaw, Irises, MM_A_UNIT, Step};
use super::judged::{Capture, Tile};
use crate::acquisition::Settled;
use crate::rig::Rig;
use vision::Direction;
use vision::face::{Face, align, window};
use vision::liveness::{Examination, Liveness, Responses, Unchecked};
use vision::matching::LitPicture;
use vision::matching::Subspace;
use vision::picture::{Plane, Warp};
use vision::portrait::{self, Assessment, Check};

/// The frontal light, taken again, may differ in brightness by this factor.
const MOST_DRIFT: f32 = 1.2;
/// The sine of the angle within which two coarse pictures are lit alike, though the head has moved.
const SAME_LIGHT: f32 = 0.3;
/// A light is out when it gives less than this share of a typical light's highlight. Files are
/// not linear, and their black is not quite black.
const OUT_IN_DOME: f32 = 0.01;
const OUT_IN_FILES: f32 = 0.04;
/// A low light that gives less than this share is in a shadow, and reaches the face only by scatter.
const SHADOWED: f32 = 0.08;
/// This many spoiled frames are one fault, and not worth taking again one by one.
const RESTLESS: usize = 4;
/// A head that moves leaves up to this share of the room light behind when it is subtracted.
const AMBIENT_RESIDUE: f32 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Sweep,
    SteadyLight,
    NoDome,
    Pictures,
    Crops,
}

impl Source {
    /// A live portrait is held up for what a retake can fix or a failed light spoils, and never
    /// for the rig's camera or backdrop. An old photo cannot be taken again, so its faults are notes.
    pub fn portrait_flaws(self, assessment: &Assessment) -> Vec<Flaw> {
        use Check::*;
        let flaw = |check| match (self, check) {
            (Self::Pictures, _) | (Self::Crops, HeadSize) => Some(Flaw::PortraitNote(check)),
            (Self::Crops, _) => None,
            (_, Framing | Pose | EyesOpen | MouthClosed | Glare)
            | (Self::Sweep, EvenLight)
            | (Self::SteadyLight, EvenLight | Exposure) => Some(Flaw::Portrait(check)),
            _ => None,
        };
        let mut failed = Vec::from_iter(assessment.failed().map(|one| one.check));
        // Glare hides open eyes too, so its remedy comes first.
        failed.sort_by_key(|&check| check != Glare);
        failed.into_iter().filter_map(flaw).collect()
    }
}

#[derive(Clone)]
pub struct Take {
    pub step: Step,
    pub direction: Option<Direction>,
    /// As the camera or the file gave them.
    pub pixels: Arc<RgbImage>,
    /// What this light alone adds.
    pub light: Arc<Plane>,
    pub settled: Settled,
    /// How many times the rig's limit it may lie from the others: more if not taken with them.
    pub leeway: f32,
}

#[derive(Clone)]
pub struct FrameSet {
    pub source: Source,
    /// The most frontal one first.
    pub takes: Vec<Take>,
    /// In the first take.
    pub face: Face,
    /// What was subtracted from each take.
    pub ambient: Option<Arc<Plane>>,
    /// For a single take: the gentle check's, each with a light added to it, or why there are none.
    pub changes: Result<Vec<Take>, Unchecked>,
}

/// A take that shows its own light, aligned.
struct Placed<'a> {
    take: &'a Take,
    pose: Warp,
    crop: Plane,
}

fn pictures_of(placed: &[Placed]) -> Vec<LitPicture> {
    let kept = placed.iter().filter(|one| one.take.step != Step::Repeat);
    kept.map(|one| LitPicture {
        plane: one.crop.clone(),
        light: one.take.direction,
    })
    .collect()
}

impl FrameSet {
    /// Fails only if there is nothing to make a template of, which no override can fix.
    pub fn judge(&self, Setup { rig, matcher }: &Setup) -> Result<Capture, Finding> {
        let unusable = |why| Finding::from(Flaw::Unusable(why));
        let key = &self.takes[0];
        let probe = matcher
            .probe(&key.pixels, &key.light, &self.face)
            .map_err(unusable)?;
        let (sound, unsound) = self.split_usable();
        let placed = self.place(&sound);
        let pictures = pictures_of(&placed);

        let (kind, framing): (_, fn(&_, &_) -> _) = match self.source {
            Source::Sweep => (store::CaptureKind::Sweep, portrait::of_head),
            Source::SteadyLight => (store::CaptureKind::SteadyLight, portrait::of_head),
            Source::NoDome => (store::CaptureKind::NoDome, portrait::of_head),
            Source::Pictures => (store::CaptureKind::Files, portrait::of_head),
            Source::Crops => (store::CaptureKind::Files, portrait::of_face),
        };
        let portrait = framing(&key.pixels, &self.face.pose);
        let calibration = rig
            .calibration
            .as_ref()
            .filter(|_| self.is_live() && self.source != Source::NoDome);
        let template = matcher
            .template(&pictures, Some(&portrait))
            .map_err(unusable)?;
        let assessment = portrait::assess(&portrait, matcher.finder());
        let mut capture = Capture {
            kind,
            tiles: self.takes.iter().map(|take| self.tile(take)).collect(),
            findings: Vec::new(),
            liveness: Liveness::NotChecked(Unchecked::Spoiled),
            relief: None,
            assessment: if self.is_live() {
                assessment
            } else {
                assessment.of_photo()
            },
            portrait: Arc::new(portrait.image),
            eye_distance: portrait.eye_distance,
            probe: Arc::new(probe),
            pictures,
            model: matcher.stored(&template),
            calibration: calibration.map(|calibration| calibration.id.clone()),
        };
        capture.add(
            self.flaws_of_whole(&placed, &unsound, rig)
                .map(Finding::from),
        );
        capture.add(self.flaws_of_each(&placed, &capture.tiles, rig));
        capture.add(unsound);
        capture.add(
            template
                .covering()
                .map(|covering| Flaw::Covered(covering).into()),
        );
        let flaws = self.source.portrait_flaws(&capture.assessment).into_iter();
        let step = self.is_live().then_some(Step::Portrait);
        capture.add(flaws.map(|flaw| Finding { flaw, step }));
        let is_spoiled = |one: &Finding| {
            matches!(
                one.flaw,
                Flaw::Moved | Flaw::Stale | Flaw::Unsteady | Flaw::Drift
            )
        };
        if capture
            .findings
            .iter()
            .filter(|one| is_spoiled(one))
            .count()
            >= RESTLESS
            && self.is_restless(rig)
        {
            // Movement explains all of those, and whatever else is said of single frames.
            capture
                .findings
                .retain(|one| one.step.is_none() && !is_spoiled(one));
            capture.findings.insert(0, Flaw::Restless.into());
        }
        capture.set_liveness(self.examine_placed(&placed));
        if self.takes.len() == 1 {
            // With one picture there is no telling which, and nothing to take again by itself.
            capture.findings.iter_mut().for_each(|f| f.step = None);
        }
        Ok(capture)
    }

    /// The check of liveness alone.
    pub fn examine(&self) -> Examination {
        self.examine_placed(&self.place(&self.split_usable().0))
    }

    fn examine_placed(&self, placed: &[Placed]) -> Examination {
        let gentle;
        let (takes, placed) = match (&self.takes[..], &self.changes) {
            ([_], Err(why)) => return Liveness::NotChecked(*why).into(),
            ([first], Ok(changes)) => {
                let takes: Vec<&Take> = [first].into_iter().chain(changes).collect();
                gentle = self.place(&takes);
                (takes, &gentle[..])
            }
            (takes, _) => (takes.iter().collect(), placed),
        };
        // A take that was set aside counts as a light that did not show.
        let response = |take: &&Take| {
            let kept = placed.iter().find(|one| one.take.step == take.step);
            let dark = || Plane::filled(window::WIDTH, window::HEIGHT, 0.0);
            Some((
                take.direction?,
                kept.map_or_else(dark, |one| one.crop.clone()),
            ))
        };
        let lit = takes.iter().filter(|take| take.step != Step::Repeat);
        let responses = Responses {
            pictures: &lit.filter_map(response).collect::<Vec<_>>(),
            first_stays_on: self.takes.len() == 1,
        };
        responses.examine()
    }

    /// The aligned pictures that a record would keep.
    pub fn pictures(&self) -> Vec<LitPicture> {
        pictures_of(&self.place(&self.split_usable().0))
    }

    pub fn tile(&self, take: &Take) -> Tile {
        Tile {
            step: take.step,
            thumbnail: Arc::new(portrait::thumbnail(&take.pixels, &self.face.pose)),
        }
    }

    fn is_live(&self) -> bool {
        matches!(
            self.source,
            Source::Sweep | Source::SteadyLight | Source::NoDome
        )
    }

    /// Sets aside each take whose light is out, or that may show another light. Not even an
    /// override brings those back.
    pub fn split_usable(&self) -> (Vec<&Take>, Vec<Finding>) {
        let highlight = |light: &Plane| checks::highlight(&self.face.crop(light));
        let highlights: Vec<f32> = self
            .takes
            .iter()
            .map(|take| highlight(&take.light))
            .collect();
        let typical = Plane::new(highlights.len(), 1, highlights.clone()).quantile(0.75);
        let share = if self.is_live() {
            OUT_IN_DOME
        } else {
            OUT_IN_FILES
        };
        let residue = self.ambient.as_deref().map_or(0.0, highlight) * AMBIENT_RESIDUE;

        // Armrests shadow all the low lights. One alone that is dark has more likely failed.
        let is_low = |take: &Take| {
            self.source == Source::Sweep && take.direction.is_some_and(checks::is_low)
        };
        let low = self
            .takes
            .iter()
            .zip(&highlights)
            .filter(|(take, _)| is_low(take));
        let are_shadowed = low.clone().count() > 1
            && low
                .clone()
                .all(|(_, &highlight)| highlight <= residue.max(SHADOWED * typical));

        let is_out_of_step = self.is_out_of_step();
        let (mut sound, mut unsound) = (vec![&self.takes[0]], Vec::new());
        for (take, highlight) in self.takes.iter().zip(highlights).skip(1) {
            match take.settled {
                _ if are_shadowed && is_low(take) => unsound.push(Flaw::Shadowed.at(take.step)),
                _ if highlight <= residue.max(share * typical) => {
                    unsound.push(Flaw::Out.at(take.step))
                }
                _ if is_out_of_step => unsound.push(Flaw::Stale.at(take.step)),
                Settled::Unchanged => unsound.push(Flaw::Stale.at(take.step)),
                Settled::Unsteady => unsound.push(Flaw::Unsteady.at(take.step)),
                Settled::Clean => sound.push(take),
            }
        }
        (sound, unsound)
    }

    /// Whether the head was elsewhere in many frames, counting those that were set aside.
    fn is_restless(&self, rig: &Rig) -> bool {
        let lights: Vec<&Plane> = self.takes.iter().map(|take| &*take.light).collect();
        let moved = |pose: &&Warp| {
            window::distance(&self.face.pose, pose) * MM_A_UNIT > rig.checks.max_movement_mm
        };
        self.source == Source::Sweep
            && align(&lights, self.face.pose).iter().filter(moved).count() >= RESTLESS - 1
    }

    /// Movement can hide a camera's falling behind, and each frame then shows the light before its
    /// own. The frontal light, taken again, gives that away.
    fn is_out_of_step(&self) -> bool {
        let shading = |take: &Take| self.face.crop(&take.light).binned(24);
        let repeat = self.takes.iter().find(|take| take.step == Step::Repeat);
        repeat.is_some_and(|repeat| {
            let first = Subspace::spanning(&[shading(&self.takes[0]).values()]);
            first.distance(shading(repeat).values()) > SAME_LIGHT
        })
    }

    fn place<'a>(&self, takes: &[&'a Take]) -> Vec<Placed<'a>> {
        let lights: Vec<&Plane> = takes.iter().map(|take| &*take.light).collect();
        let poses = align(&lights, self.face.pose);
        let place = |(&take, pose): (&&'a Take, Warp)| {
            let there = Face::at(pose);
            let mut crop = there.crop(&take.light);
            if let Some(ambient) = &self.ambient {
                // The room's light on the face moved with the face, and was subtracted unmoved.
                let error = there
                    .crop(ambient)
                    .zip(&self.face.crop(ambient), |a, b| a - b);
                crop = crop.zip(&error, |light, error| light + error);
            }
            Placed {
                take,
                pose,
                crop: crop.map(|light| light.max(0.0)),
            }
        };
        takes.iter().zip(poses).map(place).collect()
    }

    fn flaws_of_whole(
        &self,
        placed: &[Placed],
        unsound: &[Finding],
        rig: &Rig,
    ) -> impl Iterator<Item = Flaw> + use<> {
        let key = &placed[0].crop;
        let level = checks::level(key);
        let mut repeats = placed.iter().filter(|one| one.take.step == Step::Repeat);
        let drifted = repeats.any(|repeat| {
            !(1.0 / MOST_DRIFT..MOST_DRIFT).contains(&(checks::level(&repeat.crop) / level))
        });
        let out = unsound.iter().filter(|f| f.flaw == Flaw::Out).count();
        let may_be_out = if self.is_live() {
            1
        } else {
            self.takes.len() / 3
        };
        let ambient = self
            .ambient
            .as_ref()
            .map(|ambient| checks::level(&self.face.crop(ambient)));
        let noisy = self.is_live() && checks::is_noisy(key, rig.checks.min_signal_to_noise);
        let is_unlit = self.is_live() && out > may_be_out.max(self.takes.len() / 2);
        let verdicts = [
            (is_unlit, Flaw::NoLight),
            (out > may_be_out && !is_unlit, Flaw::LightsOut),
            (noisy, Flaw::TooDark),
            (drifted, Flaw::Drift),
            (
                ambient > Some(rig.checks.max_room_light * level),
                Flaw::RoomLight,
            ),
        ];
        verdicts
            .into_iter()
            .filter_map(|(has, flaw)| has.then_some(flaw))
    }

    fn flaws_of_each(&self, placed: &[Placed], tiles: &[Tile], rig: &Rig) -> Vec<Finding> {
        let is_frontal =
            |one: &&Placed| [self.takes[0].step, Step::Repeat].contains(&one.take.step);
        let frontal: Vec<&Plane> = placed
            .iter()
            .filter(is_frontal)
            .map(|one| &one.crop)
            .collect();
        let irises = Irises::find(&frontal);
        // Movement is measured from where the head mostly was, since the first take may be the odd one.
        let spread = |from: &Warp| -> f32 {
            placed
                .iter()
                .map(|one| window::distance(from, &one.pose))
                .sum()
        };
        let poses = placed.iter().map(|one| one.pose);
        let usual = poses
            .min_by(|a, b| spread(a).total_cmp(&spread(b)))
            .unwrap_or(self.face.pose);
        // A photograph's highlights are its maker's business.
        let most_clipped = if self.is_live() {
            rig.checks.max_clipped
        } else {
            1.0
        };

        let flaw = |(index, one): (usize, &Placed)| {
            let face = &tiles
                .iter()
                .find(|tile| tile.step == one.take.step)?
                .thumbnail;
            let moved_mm = window::distance(&usual, &one.pose) * MM_A_UNIT;
            let moved = moved_mm > rig.checks.max_movement_mm * one.take.leeway;
            let is_kept = one.take.step != Step::Repeat;
            let flaws = [
                moved.then_some(Flaw::Moved),
                (index == 0)
                    .then(|| checks::blur(&one.crop, one.pose.scale(), self.is_live()))
                    .flatten(),
                (is_kept && checks::has_glare(face)).then_some(Flaw::Glare),
                (is_kept && irises.closed_in(&one.crop)).then_some(Flaw::Blink),
                checks::clipping(face, most_clipped).filter(|_| is_kept),
            ];
            let worst = flaws
                .into_iter()
                .flatten()
                .min_by_key(|flaw| !flaw.refuses());
            worst.map(|flaw| flaw.at(one.take.step))
        };
        placed.iter().enumerate().filter_map(flaw).collect()
    }
}
