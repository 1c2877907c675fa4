//! Who is signed in. Sessions live in memory, so a restart ends them all.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, header};
use cookie::{Cookie, SameSite};
use office::looks::{self, Look};
use store::{Gallery, Login, PersonId};
use tokio::time::Instant;

use crate::lock::lock;
use crate::problem::{Problem, Result};

const COOKIE: &str = "ninelight_session";
const LONGEST_IDLE: Duration = Duration::from_secs(30 * 60);
const LONGEST: Duration = Duration::from_secs(12 * 60 * 60);
/// A page's audit entry covers its pictures for this long.
const SAME_LOOK: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Sessions(Mutex<HashMap<String, Session>>);

struct Session {
    examiner: Examiner,
    started: Instant,
    used: Instant,
}

/// Someone who is signed in, as an examiner or as a supervisor.
#[derive(Clone)]
pub struct Examiner {
    pub login: Login,
    /// Every form carries it, and no other site can know it.
    pub form_secret: String,
    key: String,
    /// When the audit trail was last told that they saw each person.
    seen: Arc<Mutex<HashMap<PersonId, Instant>>>,
}

impl Session {
    fn is_live(&self) -> bool {
        self.started.elapsed() < LONGEST && self.used.elapsed() < LONGEST_IDLE
    }
}

impl Sessions {
    /// Gives the session's key.
    pub fn start(&self, login: Login) -> String {
        let [key, form_secret] = [(); 2].map(|()| hex::encode(rand::random::<[u8; 32]>()));
        let examiner = Examiner {
            login,
            form_secret,
            key: key.clone(),
            seen: Arc::default(),
        };
        let (mut sessions, now) = (lock(&self.0), Instant::now());
        sessions.retain(|_, session| session.is_live());
        sessions.insert(
            key.clone(),
            Session {
                examiner,
                started: now,
                used: now,
            },
        );
        key
    }

    pub fn end(&self, examiner: &Examiner) {
        lock(&self.0).remove(&examiner.key);
    }

    /// By a request's cookie.
    pub fn find(&self, headers: &HeaderMap) -> Option<Examiner> {
        let lines = headers
            .get_all(header::COOKIE)
            .iter()
            .flat_map(|line| line.to_str());
        let cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies
            .filter(|one| one.name() == COOKIE)
            .find_map(|one| self.resume(one.value()))
    }

    fn resume(&self, key: &str) -> Option<Examiner> {
        let mut sessions = lock(&self.0);
        let session = sessions.get_mut(key).filter(|session| session.is_live())?;
        session.used = Instant::now();
        Some(session.examiner.clone())
    }
}

/// The `Set-Cookie` value for a session's key, or with `None` to forget it.
pub fn cookie(key: Option<String>, is_https: bool) -> String {
    let cookie = Cookie::build((COOKIE, key.clone().unwrap_or_default()));
    let mut cookie = cookie
        .path("/")
        .http_only(true)
        .same_site(SameSite::Strict)
        .secure(is_https)
        .build();
    if key.is_none() {
        cookie.make_removal();
    }
    cookie.to_string()
}

impl Examiner {
    pub fn must_have_sent(&self, form_secret: &str) -> Result<()> {
        let (own, sent) = (self.form_secret.as_bytes(), form_secret.as_bytes());
        match own.len() == sent.len() && openssl::memcmp::eq(own, sent) {
            true => Ok(()),
            false => Err(Problem::new(
                StatusCode::FORBIDDEN,
                "The form is not from this sign-in. Load its page again.",
            )),
        }
    }

    /// Puts on record what a page shows.
    pub fn record(&self, gallery: &mut Gallery, looks: &[Look]) -> office::Result<()> {
        looks::record(gallery, looks)?;
        let mut seen = lock(&self.seen);
        seen.retain(|_, at| at.elapsed() < SAME_LOOK);
        for look in looks {
            if let Look::Portrait(id) | Look::Case(_, id) = look {
                seen.insert(id.clone(), Instant::now());
            }
        }
        Ok(())
    }

    /// The same for a picture, unless its page has just done so.
    pub fn record_picture(&self, gallery: &mut Gallery, id: &PersonId) -> office::Result<()> {
        let is_recorded = lock(&self.seen)
            .get(id)
            .is_some_and(|at| at.elapsed() < SAME_LOOK);
        match is_recorded {
            true => Ok(()),
            false => self.record(gallery, &[Look::Portrait(id.clone())]),
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_session_ends_when_left_idle_and_after_a_shift_however_busy() {
        let login = Login {
            name: "ann".parse().unwrap(),
            role: store::Role::Examiner,
            added: jiff::Timestamp::UNIX_EPOCH,
            hash: String::new(),
        };
        let sessions = Sessions::default();
        let (idle, busy) = (sessions.start(login.clone()), sessions.start(login));
        for step in 1..=36 {
            advance(Duration::from_secs(20 * 60)).await;
            assert_eq!(sessions.resume(&busy).is_some(), step < 36, "{step}");
            assert!(step < 2 || sessions.resume(&idle).is_none());
        }
    }
}
