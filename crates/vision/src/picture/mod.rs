//! Pixel buffers, warps and filters.
//!
//! Encoded pixels, as a camera or a file gives them, are `image` buffers. Pixels to compute with
//! are a [`Plane`]. Pixel `(x, y)` covers the square from `(x, y)` to `(x + 1, y + 1)`, so scaling
//! a picture scales its coordinates exactly.

mod color;
mod density;
mod directory;
mod file;
mod filter;
mod folder;
mod format;
mod jpeg;
mod pages;
mod plane;
#[cfg(test)]
mod tests;
mod tiff;
mod tone;
mod warp;

pub use color::use_full_range;
pub use file::{PictureError, from_bytes, open};
pub use folder::{files_in, folders_in, has_picture_ending, pictures_in};
pub use plane::Plane;
pub use tone::{FILE_GAMMA, ToneCurve};
pub use warp::{Point, Warp};
