//! Locking what requests share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// One request's panic must not stop all the others.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
