//! Slowing down the guessing of a password.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use crate::lock::lock;

const FREE_ATTEMPTS: u32 = 3;
/// Short enough that a stranger's guesses do not lock an examiner out for long.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(3600);
/// Names share this many counts, so that made-up ones take no memory and are treated like real ones.
const COUNTS: u64 = 1 << 16;

#[derive(Default)]
pub struct Throttle {
    hasher: RandomState,
    /// How many attempts have not succeeded, and when the last was.
    attempts: Mutex<HashMap<u64, (u32, Instant)>>,
}

impl Throttle {
    /// Counts an attempt before it is checked, so that many at once gain nothing. If it must wait,
    /// gives how long.
    pub fn attempt(&self, name: &str) -> Result<(), Duration> {
        let (mut attempts, now) = (lock(&self.attempts), Instant::now());
        let (count, last) = attempts.entry(self.place(name)).or_insert((0, now));
        if now - *last > FORGOTTEN_AFTER {
            *count = 0;
        }
        let pause = match count.checked_sub(FREE_ATTEMPTS) {
            Some(beyond) => Duration::from_secs(2 << beyond.min(16)).min(LONGEST_PAUSE),
            None => Duration::ZERO,
        };
        if now < *last + pause {
            return Err(*last + pause - now);
        }
        (*count, *last) = (*count + 1, now);
        Ok(())
    }

    pub fn succeeded(&self, name: &str) {
        lock(&self.attempts).remove(&self.place(name));
    }

    fn place(&self, name: &str) -> u64 {
        self.hasher.hash_one(office::rules::access::folded(name)) % COUNTS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn the_pause_doubles_up_to_its_limit_in_any_letter_case() {
        let (throttle, mut pauses) = (Throttle::default(), Vec::new());
        for name in ["ann", " Ann", "ANN"].repeat(4) {
            let pause = throttle.attempt(name).err();
            pauses.push(pause.unwrap_or_default().as_secs());
            if let Some(pause) = pause {
                tokio::time::advance(pause).await;
                throttle.attempt(name).unwrap();
            }
        }
        assert_eq!(pauses, [0, 0, 0, 2, 4, 8, 16, 32, 64, 128, 256, 300]);
        throttle.succeeded("ann");
        assert_eq!(throttle.attempt("ann"), Ok(()));
    }
}
