//! Controller for a nine-light face capture dome.
//!
//! The product is the `ninelight` program, which [`run`] is. For other programs there is also its
//! matcher, as a [`Recognizer`]:
//!
//! ```
//! use ninelight::{Recognizer, generated_picture};
//!
//! let lights = [(0.0, 0.0), (68.0, -90.0), (74.0, 108.0), (80.0, 52.0), (85.0, -42.0)];
//! let sweep = lights.map(|(polar, around)| generated_picture(1, polar, around));
//!
//! let mut recognizer = Recognizer::new();
//! recognizer.enroll("D123", &sweep)?;
//!
//! let under_new_light = generated_picture(1, 40.0, 100.0);
//! assert_eq!(recognizer.identify(&under_new_light)?.as_deref(), Some("D123"));
//!
//! let stranger = generated_picture(2, 40.0, 100.0);
//! assert_eq!(recognizer.identify(&stranger)?, None);
//! # Ok::<(), ninelight::UnusablePicture>(())
//! ```

mod acquisition;
mod booth;
mod calibration;
mod camera;
mod capture;
mod cause;
mod cli;
mod dome;
mod import;
mod models;
mod recognizer;
mod research;
mod rig;
mod runtime;
mod sim;
mod submission;
mod tui;

pub use cli::run;
/// The version of the `image` crate whose pictures this library takes.
pub use image;
pub use recognizer::{Recognizer, UnusablePicture, generated_picture};
