//! Tests of the running booth with no screen. The terminal UI's tests drive it too.

mod endurance;
