//! A photo from a file, and its one real face.

mod crop;
mod defects;
mod locate;
#[cfg(test)]
mod tests;

use std::path::Path;

use image::{DynamicImage, GenericImageView, RgbImage};

use vision::face::{Face, Finder, Landmarks, NoFace, aligned_crops, portrait_frame, window};
use vision::matching::LitPicture;
use vision::picture::{self, PictureError, Plane, Point, Warp};
use vision::portrait;
use vision::portrait::Portrait;

/// The face is sought in a copy of at most this many pixels a side.
const OVERVIEW: u32 = 1600;
/// The most pixels kept between the eyes, which prints a 35x45 mm portrait at 640 dpi.
const MOST_EYE_PIXELS: f32 = 240.0;
/// What is kept around the face, in portrait heights: room for a head that moves during a sweep.
const KEPT: f32 = 1.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// The face must be clear, whole and alone.
    Enroll,
    /// The face may be in hard light, or the central one of several.
    Recognize,
}

/// The part of a picture that holds the head. If that lies sideways or upside down, the face's pose
/// has the turn, so all that is cut through the pose is upright.
pub struct Photo {
    pub pixels: RgbImage,
    /// The brightness, as stored.
    pub light: Plane,
    pub face: Face,
}

impl Photo {
    /// `cropped` says that the picture is a face crop. Without it, its content decides.
    pub fn open(
        path: &Path,
        purpose: Purpose,
        cropped: bool,
        finder: &Finder,
    ) -> Result<Result<Self, NoFace>, PictureError> {
        Ok(Self::of(picture::open(path)?, purpose, cropped, finder))
    }

    pub fn of(
        image: DynamicImage,
        purpose: Purpose,
        cropped: bool,
        finder: &Finder,
    ) -> Result<Self, NoFace> {
        let mut image = [image];
        picture::use_full_range(&mut image);
        let photo = View::find(&image[0], purpose, cropped, finder)?.cut(&image[0]);
        photo.defect(purpose).map_or(Ok(photo), Err)
    }

    /// Why the face that was found is not a real and whole one.
    pub(super) fn defect(&self, purpose: Purpose) -> Option<NoFace> {
        // Hard light flattens much of a face, and that is no reason to pass over a probe.
        let is_judged = purpose == Purpose::Enroll || self.face.landmarks.is_some();
        is_judged.then(|| defects::find(self, purpose)).flatten()
    }
}

/// What a record would hold of pictures of one sitting, all of one size, with no further checks.
pub fn crops_and_portrait(
    pictures: &[DynamicImage],
    finder: &Finder,
) -> Result<(Vec<LitPicture>, Option<Portrait>), NoFace> {
    let view = View::find(&pictures[0], Purpose::Enroll, false, finder)?;
    let first = view.cut(&pictures[0]);
    first.defect(Purpose::Enroll).map_or(Ok(()), Err)?;
    let lights: Vec<Plane> = pictures
        .iter()
        .map(|picture| view.cut(picture).light)
        .collect();
    let crops = aligned_crops(&lights, &first.face).into_iter();
    let portrait = (!view.is_crop).then(|| portrait::of_head(&first.pixels, &first.face.pose));
    Ok((
        crops
            .map(|plane| LitPicture { plane, light: None })
            .collect(),
        portrait,
    ))
}

/// Where the face is in a whole picture. It also serves the other pictures of the same sitting.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub face: Face,
    /// Whether the picture shows the face from brow to chin, and no more.
    pub is_crop: bool,
}

impl View {
    pub fn find(
        image: &DynamicImage,
        purpose: Purpose,
        cropped: bool,
        finder: &Finder,
    ) -> Result<Self, NoFace> {
        let overview = match image.width().max(image.height()) > OVERVIEW {
            true => Plane::from_image(&image.thumbnail(OVERVIEW, OVERVIEW)),
            false => Plane::from_image(image),
        };
        let view = locate::face(&overview, purpose, cropped, finder)?;
        let enlarged = Warp::scaling(
            image.width() as f32 / overview.width() as f32,
            image.height() as f32 / overview.height() as f32,
        );
        let face = moved(&view.face, &enlarged);
        Ok(Self { face, ..view })
    }

    /// Keeps the picture's own resolution for the head, however small a part of it that is.
    pub fn cut(&self, image: &DynamicImage) -> Photo {
        let frame = portrait_frame::to_window(KEPT * portrait_frame::USUAL_HEIGHT);
        let corners = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)]
            .map(|(x, y)| self.face.pose.after(&frame).apply(Point::new(x, y)));
        let span = |axis: usize, size: u32| {
            let along = corners.iter().map(|corner| corner[axis] as u32);
            let start = along.clone().min().unwrap_or(0).min(size - 1);
            let end = along.max().unwrap_or(0).clamp(start + 1, size);
            (start, end - start)
        };
        let ((left, width), (top, height)) = (span(0, image.width()), span(1, image.height()));
        let mut part = image.crop_imm(left, top, width, height);

        let excess = self.face.pose.scale() * window::EYE_DISTANCE / MOST_EYE_PIXELS;
        if excess > 1.0 {
            let shrunk = |side: u32| (side as f32 / excess).ceil() as u32;
            part = part.resize_exact(shrunk(width), shrunk(height), image::imageops::Triangle);
        }
        let (columns, rows) = part.dimensions();
        let to_part = Warp::scaling(columns as f32 / width as f32, rows as f32 / height as f32)
            .after(&Warp::shift(-Point::new(left as f32, top as f32)));
        Photo {
            light: Plane::from_image(&part),
            pixels: part.into_rgb8(),
            face: moved(&self.face, &to_part),
        }
    }
}

fn moved(face: &Face, warp: &Warp) -> Face {
    Face {
        pose: warp.after(&face.pose),
        landmarks: face.landmarks.map(|marks: Landmarks| marks.through(warp)),
    }
}
