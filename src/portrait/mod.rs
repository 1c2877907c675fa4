//! The license portrait: its lights, its frame, its checks and its file formats. No I/O.

mod checks;
mod framing;
mod lighting;

pub use checks::{Assessment, Check, Measurement, assess, sharpness};
pub use framing::{of_face, of_head, pose_in, thumbnail};
pub use lighting::evenest_mix;
