//! The license portrait: its lights, its frame, its checks and its file formats.

mod checks;
mod encoding;
mod export;
mod framing;
mod iso_record;
mod lighting;
#[cfg(test)]
pub mod tests;

pub use checks::{Assessment, Check, assess, sharpness};
pub use encoding::Size;
pub use export::{ExportError, Exported, export};
pub use framing::{of_face, of_head, pose_in, thumbnail};
pub use lighting::evenest_mix;
