//! Finding the face in a picture, with the detector or by searching around the seating guide.

use std::sync::Arc;

use image::RgbImage;

use super::search::{Extent, search};
use super::{Chip, Detection, Detector, Landmarks, guide, window};
use crate::picture::{Plane, Warp};

const AROUND_THE_GUIDE: Extent = Extent {
    reach: 128.0,
    scales: &[0.68, 0.78, 0.88, 1.0, 1.14, 1.3],
};
const SINCE_THE_LAST_FRAME: Extent = Extent {
    reach: 24.0,
    scales: &[1.0],
};

/// The linear detector's score at which a face is still where it was, at which something is a face, and at
/// which it surely is.
const SAME_FACE: f32 = 4.0;
const FACE: f32 = 5.0;
const CLEAR_FACE: f32 = 6.5;

/// Pixels along the longer side of what the detector sees: when following, when looking afresh,
/// and for a second look at a picture large enough to hold a small but usable face.
const FOLLOWING: usize = 160;
const COARSE: usize = 192;
const FINE: usize = 640;

/// A second face counts when it is at least this large beside the first, and within this many eye
/// distances of it. Anyone else is in the queue behind.
const RIVAL_SIZE: f32 = 0.55;
const RIVAL_DISTANCE: f32 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    /// From the face window to the picture.
    pub pose: Warp,
    /// Known only when the detector saw the face.
    pub landmarks: Option<Landmarks>,
}

impl Face {
    pub fn at(pose: Warp) -> Self {
        Self {
            pose,
            landmarks: None,
        }
    }

    pub fn with_landmarks(landmarks: Landmarks) -> Self {
        Self {
            pose: landmarks.pose(),
            landmarks: Some(landmarks),
        }
    }

    /// The face of a picture that is already cropped to it.
    pub fn of_crop(picture: &Plane) -> Self {
        let (x, y) = (
            picture.width() as f32 / window::WIDTH as f32,
            picture.height() as f32 / window::HEIGHT as f32,
        );
        Self::at(Warp::scaling(x, y))
    }

    /// The face window, at one pixel a unit.
    pub fn crop(&self, picture: &Plane) -> Plane {
        picture.warped(&self.pose, window::WIDTH, window::HEIGHT)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoFace {
    #[error("no face found: face the camera, inside the guide")]
    NotFound,
    #[error("a second face is near the first: one person at a time")]
    SecondFace,
    #[error("no face found: use a photo that shows the whole face, from the front")]
    NotInPhoto,
    #[error("a second face is in the photo: crop it to one person")]
    TwoInPhoto,
    #[error("the face is a drawing: use a photo of the person")]
    Drawing,
    #[error("part of the face is blanked out or garbled: use an undamaged copy of the photo")]
    Damaged,
}

#[derive(Clone)]
pub struct Finder {
    detector: Option<Arc<Detector>>,
}

impl Finder {
    /// Needs no model file, and finds a face seated roughly in the guide.
    pub fn guided() -> Self {
        Self { detector: None }
    }

    pub fn with_detector(detector: Detector) -> Self {
        Self {
            detector: Some(Arc::new(detector)),
        }
    }

    pub fn has_detector(&self) -> bool {
        self.detector.is_some()
    }

    /// Finds the one face in a picture. The search around the guide also backs up the detector,
    /// which can lose a face under a hard side light.
    pub fn find(&self, picture: &Plane) -> Result<Face, NoFace> {
        let large = picture.width().max(picture.height()) > FINE;
        let detected = self
            .detect(picture, COARSE)
            .or_else(|| large.then(|| self.detect(picture, FINE))?);
        let least = if self.has_detector() {
            CLEAR_FACE
        } else {
            FACE
        };
        detected.unwrap_or_else(|| {
            match search(
                picture,
                guide(picture.width(), picture.height()),
                &AROUND_THE_GUIDE,
            ) {
                ((_, score), _) if score < least => Err(NoFace::NotFound),
                (_, Some((_, score))) if score >= CLEAR_FACE => Err(NoFace::SecondFace),
                ((pose, _), _) => Ok(Face::at(pose)),
            }
        })
    }

    /// Finds a face again that was at `last` a moment ago, for much less work.
    pub fn follow(&self, picture: &Plane, last: &Face) -> Result<Face, NoFace> {
        self.detect(picture, FOLLOWING).unwrap_or_else(|| {
            let ((pose, score), _) = search(picture, last.pose, &SINCE_THE_LAST_FRAME);
            // A weak fit may be a face that has moved on, or a track that has drifted off one.
            let drifted = window::distance(&last.pose, &pose) > SINCE_THE_LAST_FRAME.reach / 2.0;
            let kept = (score >= SAME_FACE).then_some(Face::at(pose));
            match kept {
                Some(face) if score >= CLEAR_FACE && !drifted => Ok(face),
                _ => self
                    .find(picture)
                    .or_else(|lost| kept.filter(|_| lost == NoFace::NotFound).ok_or(lost)),
            }
        })
    }

    /// The face as an embedding network takes it.
    pub fn chip(&self, pixels: &RgbImage, face: &Face) -> Chip {
        let rough = face.landmarks.unwrap_or_else(|| Landmarks::at(&face.pose));
        let refined = (self.detector.as_ref()).and_then(|detector| detector.refine(pixels, &rough));
        Chip::new(pixels, &refined.unwrap_or(rough))
    }

    /// Every face that the detector sees with the picture scaled to `side` pixels along its longer
    /// side, the most confident first. Empty without a detector.
    pub fn detections(&self, picture: &Plane, side: usize) -> Vec<Detection> {
        let detect = |detector: &Arc<Detector>| detector.detect(picture, side);
        self.detector.as_ref().map(detect).unwrap_or_default()
    }

    /// The largest face, or `None` if there is no detector or it sees no one.
    fn detect(&self, picture: &Plane, side: usize) -> Option<Result<Face, NoFace>> {
        let seen = self.detections(picture, side).into_iter();
        let mut faces: Vec<Face> = seen
            .map(|seen| Face::with_landmarks(seen.landmarks))
            .collect();
        faces.sort_by(|a, b| b.pose.scale().total_cmp(&a.pose.scale()));
        let (first, others) = faces.split_first()?;
        let rivals = |other: &Face| {
            other.pose.scale() >= RIVAL_SIZE * first.pose.scale()
                && window::distance(&first.pose, &other.pose)
                    <= RIVAL_DISTANCE * window::EYE_DISTANCE
        };
        Some(if others.iter().any(rivals) {
            Err(NoFace::SecondFace)
        } else {
            Ok(*first)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Direction;
    use crate::generated::Head;

    /// A 640x480 frame of people, each with a seed and sitting so far off the guide.
    fn frame(sitters: &[(u64, Warp)], light: Direction) -> Plane {
        sitters
            .iter()
            .fold(Plane::filled(640, 480, 0.01), |behind, (seed, off)| {
                let bust = Head::generate(*seed).bust(0.5);
                let seen = |plane: &Plane| {
                    plane.warped(&bust.seen_at(&guide(640, 480).after(off)), 640, 480)
                };
                let behind = behind.zip(&seen(bust.coverage()), |behind, covered| {
                    behind * (1.0 - covered)
                });
                behind.zip(&seen(&bust.lit(light)[1]), |behind, body| behind + body)
            })
    }

    fn error(face: Result<Face, NoFace>, off: &Warp) -> f32 {
        window::distance(&guide(640, 480).after(off), &face.unwrap().pose)
    }

    #[test]
    fn faces_that_the_linear_detector_never_saw_are_found_off_the_guide() {
        let seatings = [
            (60.0, -30.0, 0.8, 6.0),
            (-90.0, 20.0, 1.2, -8.0),
            (10.0, 50.0, 1.0, 0.0),
        ];
        for (seed, (x, y, scale, tilt)) in (100..).zip(seatings) {
            let off = window::nudge(x, y, scale, tilt);
            let found =
                Finder::guided().find(&frame(&[(seed, off)], Direction::from_polar(40.0, 70.0)));
            assert!(error(found, &off) < 12.0, "seed {seed}");
        }
    }

    #[test]
    fn an_empty_seat_and_a_second_face_are_named() {
        let find =
            |sitters: &[(u64, Warp)]| Finder::guided().find(&frame(sitters, Direction::FRONTAL));
        assert_eq!(find(&[]), Err(NoFace::NotFound));
        let beside = |x: f32| window::nudge(x, 0.0, 0.9, 0.0);
        assert_eq!(
            find(&[(100, beside(-120.0)), (101, beside(120.0))]),
            Err(NoFace::SecondFace)
        );
    }

    mod real_data {
        use super::*;
        use crate::picture::Point;
        use crate::yale_b::Person;

        #[test]
        #[ignore = "needs the research data sets"]
        fn the_detector_sees_every_dome_frame_and_a_face_that_it_loses_is_followed() {
            let data =
                std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
            let onnx =
                std::fs::read(data.join("models/face_detection_yunet_2023mar.onnx")).unwrap();
            let finder = Finder::with_detector(Detector::new(&onnx).unwrap());
            let people = crate::picture::folders_in(&data.join("yale-b-uncropped")).unwrap();
            let frames = people
                .iter()
                .flat_map(|person| crate::picture::pictures_in(person).unwrap());
            let found = frames
                .map(|path| finder.find(&Plane::from_image(&crate::picture::open(&path).unwrap())));
            assert_eq!(
                found
                    .filter(|face| face.is_ok_and(|face| face.landmarks.is_some()))
                    .count(),
                24
            );

            // Real faces lit from beyond 77 degrees, fading into a black frame.
            let seated = Face::at(guide(640, 480));
            let to_crop = seated.pose.inverse();
            let (mut lost, mut followed) = (0, 0);
            for person in &Person::read_all(&data.join("yale-b")).unwrap()[13..] {
                for flash in person.flashes.iter().filter(|flash| flash.subset() == 5) {
                    let crop = flash.picture().unwrap();
                    let frame = Plane::from_fn(640, 480, |x, y| {
                        let at = to_crop.apply(Point::new(x as f32, y as f32));
                        let beyond = ((at - window::CENTER).abs() - window::CENTER)
                            .max()
                            .max(0.0);
                        crop.sample(at.x, at.y) * (-beyond / 14.0).exp()
                    });
                    if finder.detect(&frame, FOLLOWING).is_none() {
                        let face = finder.follow(&frame, &seated);
                        lost += 1;
                        followed +=
                            usize::from(face.is_ok_and(|face| {
                                window::distance(&seated.pose, &face.pose) < 24.0
                            }));
                    }
                }
            }
            eprintln!("{followed} followed of {lost} that the detector lost");
            assert!(lost >= 10 && followed * 10 >= lost * 8);
        }
    }
}
