//! Making a backup, and the steps of a restore. A backup is itself a gallery file, under the same key.

mod bundle;
mod copy;
mod create;
mod open;
mod repair;

pub use bundle::{Bundle, Progress, adopt, counter};
pub use create::{BackedUp, create};
pub use open::{Backup, IfDamaged};
pub use repair::{Repair, repair};
