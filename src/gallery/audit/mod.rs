//! The audit trail: who did what, where and when. It holds ids, but no names and no biometrics.

pub mod chain;
pub mod entries;
pub mod verify;
