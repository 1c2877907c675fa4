//! A capture's pictures, drawn for a page.

use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage, RgbImage, imageops};
use office::people;
use serde::Deserialize;
use store::PersonId;
use vision::Direction;
use vision::face::{Face, window};
use vision::matching::LitPicture;
use vision::picture::{FILE_GAMMA, Plane};
use vision::portrait::{self, Portrait};
use vision::shape::{Shadows, Surface};

use super::session::Examiner;
use super::words::encoded;
use crate::app::AppState;
use crate::problem::{Problem, Result};

/// In pixels: enough for a laptop's screen at twice the zoom, and for a dense one's thumbnail.
const ALIGNED_ROWS: u32 = 1080;
const THUMBNAIL_ROWS: u32 = 288;
const TILES_ACROSS: usize = 5;
const QUALITY: u8 = 92;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    Aligned,
    Thumbnail,
    Sweep,
}

#[derive(Deserialize)]
pub struct Wanted {
    id: String,
    enrollment: u32,
    view: View,
}

pub fn address(id: &PersonId, enrollment: u32, view: View) -> String {
    let view = match view {
        View::Aligned => "aligned",
        View::Thumbnail => "thumbnail",
        View::Sweep => "sweep",
    };
    format!(
        "/picture?id={}&enrollment={enrollment}&view={view}",
        encoded(id.as_str())
    )
}

pub async fn picture(
    State(app): AppState,
    examiner: Examiner,
    Query(wanted): Query<Wanted>,
) -> Result<impl IntoResponse> {
    let (id, number, view) = (wanted.id.parse()?, Some(wanted.enrollment), wanted.view);
    let (viewer, heavy) = (examiner.clone(), app.heavy()?);
    let stored = app.office(Some(&examiner.login), move |gallery, _| {
        let portrait = match view {
            View::Sweep => None,
            _ => people::portrait(gallery, &id, number)?,
        };
        let lit = match portrait {
            None => people::pictures(gallery, &id, number)?,
            Some(_) => Vec::new(),
        };
        viewer.record_picture(gallery, &id)?;
        Ok((portrait, lit))
    });
    let (portrait, lit) = stored.await?;
    let drawn = heavy.run(move || {
        let face = || portrait.or_else(|| lit.first().map(as_portrait));
        let image = match view {
            View::Sweep => sweep(&lit)?,
            View::Aligned => portrait::aligned(&face()?, ALIGNED_ROWS),
            View::Thumbnail => imageops::thumbnail(
                &portrait::aligned(&face()?, 2 * THUMBNAIL_ROWS),
                THUMBNAIL_ROWS * 7 / 9,
                THUMBNAIL_ROWS,
            ),
        };
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, QUALITY)
            .encode_image(&image)
            .ok()
            .map(|()| jpeg)
    });
    let jpeg = drawn.await?.ok_or_else(|| {
        Problem::new(StatusCode::NOT_FOUND, "The enrollment has no such picture.")
    })?;
    Ok(([(header::CONTENT_TYPE, "image/jpeg")], jpeg))
}

/// For a capture that was only ever a face crop.
fn as_portrait(LitPicture { plane, .. }: &LitPicture) -> Portrait {
    let white = plane.quantile(0.995).max(f32::MIN_POSITIVE);
    let pixels = DynamicImage::from(plane.map(|light| light / white).to_gray()).into_rgb8();
    portrait::of_face(&pixels, &Face::of_crop(plane).pose)
}

/// Each light's picture, all on one scale, and then the relief as if in plaster.
fn sweep(lit: &[LitPicture]) -> Option<RgbImage> {
    let (width, height) = (window::WIDTH, window::HEIGHT);
    let planes = Vec::from_iter(lit.iter().map(|one| one.plane.resized(width, height)));
    let white = planes
        .iter()
        .map(|plane| plane.quantile(0.995))
        .reduce(f32::max)?
        .max(f32::MIN_POSITIVE);
    let toned =
        |plane: &Plane| plane.map(|light| (light.max(0.0) / white).powf(FILE_GAMMA.recip()));
    let mut tiles = Vec::from_iter(planes.iter().map(toned));

    let shots = Vec::from_iter(
        lit.iter()
            .zip(&planes)
            .filter_map(|(one, plane)| Some((one.light?, plane))),
    );
    let from_upper_left = Direction::from_vector([-0.45, 0.5, 0.75].into())?;
    let relief = Surface::recover(&shots).map(|surface| {
        surface
            .relief
            .irradiance(from_upper_left, Shadows::Attached)
    });
    tiles.extend(relief);

    let rows = tiles.len().div_ceil(TILES_ACROSS);
    let mut sheet = GrayImage::new((TILES_ACROSS * width) as u32, (rows * height) as u32);
    for (nth, tile) in tiles.iter().enumerate() {
        let (left, top) = (nth % TILES_ACROSS * width, nth / TILES_ACROSS * height);
        imageops::replace(&mut sheet, &tile.to_gray(), left as i64, top as i64);
    }
    Some(DynamicImage::from(sheet).into_rgb8())
}
