//! Backing up and restoring. A backup is itself a gallery file, under the same key.

mod bundle;
mod copy;
mod create;
mod mend;
mod merge;
mod restore;

pub use create::BackedUp;
pub use restore::IfDamaged;
#[cfg(test)]
pub use restore::Restored;
