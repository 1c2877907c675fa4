//! Who is in the seat, frame by frame, and never from a frame that has grown old.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{Instant, timeout};

use super::face_tracker::FaceTracker;
use crate::acquisition::Shot;
use crate::capture::Setup;
use office::SharedIndex;
use office::looks::{Backlog, Look};
use office::people::{self, Person};
use store::PersonId;
use vision::face::{Face, NoFace, Prompt};
use vision::matching::{Probe, Recognition, Unusable, Vote};

/// The gallery is stalled when it takes longer than this to answer. The sitter may have changed by
/// then, so a later answer is thrown away.
pub const STALLED_AFTER: Duration = Duration::from_millis(500);
/// A match is withdrawn this long after the last frame that showed it, whatever held things up.
const MATCH_LASTS: Duration = Duration::from_secs(1);
const NAMED_CANDIDATES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// Only where the face is.
    Track,
    Identify,
}

/// What the newest frame shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    pub face: Result<Face, Unusable>,
    pub prompt: Option<Prompt>,
    /// Once several frames have shown the same person.
    pub recognition: Option<Recognition<PersonId>>,
    /// The records of the first few candidates.
    pub named: Vec<Person>,
}

impl Default for Sighting {
    fn default() -> Self {
        Self {
            face: Err(NoFace::NotFound.into()),
            prompt: None,
            recognition: None,
            named: Vec::new(),
        }
    }
}

/// The vote, and its answer with the records of the first few candidates.
struct Votes {
    vote: Vote<PersonId>,
    recognition: Option<Recognition<PersonId>>,
    named: Vec<Person>,
}

/// One sitter's searches, which leave one audit entry however many frames they take.
struct Sitter {
    looks: Backlog,
    was_searched: bool,
    matched: Option<PersonId>,
}

impl Sitter {
    fn new(index: &SharedIndex) -> Self {
        Self {
            looks: index.looks.clone(),
            was_searched: false,
            matched: None,
        }
    }

    fn searched(&mut self, found: &Recognition<PersonId>) {
        self.was_searched = true;
        if let Some(id) = found
            .matched()
            .filter(|id| self.matched.as_ref() != Some(id))
        {
            self.looks
                .add(Look::Search(Some(self.matched.insert(id.clone()).clone())));
        }
    }
}

impl Drop for Sitter {
    fn drop(&mut self) {
        if self.was_searched && self.matched.is_none() {
            self.looks.add(Look::Search(None));
        }
    }
}

pub struct LiveRecognizer {
    pub tracker: FaceTracker,
    index: SharedIndex,
    votes: Votes,
    sitter: Sitter,
    /// When the last frame that showed the match arrived.
    matched_at: Instant,
    /// A search that ran out of time. No other starts until it returns.
    stalled: Option<JoinHandle<office::Result<Votes>>>,
}

impl LiveRecognizer {
    pub fn new(setup: &Arc<Setup>, index: &SharedIndex, mode: Mode) -> Self {
        Self {
            tracker: FaceTracker::new(setup, mode == Mode::Identify),
            index: index.clone(),
            votes: Votes::new(),
            sitter: Sitter::new(index),
            matched_at: Instant::now(),
            stalled: None,
        }
    }

    pub fn sighting(&self) -> Sighting {
        Sighting {
            face: self.tracker.face,
            prompt: self.tracker.prompt,
            recognition: self.votes.recognition.clone(),
            named: self.votes.named.clone(),
        }
    }

    /// Takes in one frame, and hands itself back.
    pub async fn see(mut self, shot: Shot) -> Self {
        let arrived = shot.arrived;
        let probe;
        (self.tracker, probe) = self.tracker.track(shot).await;
        match probe {
            Some(probe) => self.search(probe).await,
            None if self.tracker.face.is_ok() => self.votes.vote.miss(),
            None => (self.votes, self.sitter) = (Votes::new(), Sitter::new(&self.index)),
        }
        self.votes
            .recognition
            .iter()
            .for_each(|found| self.sitter.searched(found));
        if self.votes.vote.streak() > 0 {
            self.matched_at = arrived;
        }
        let is_match = (self.votes.recognition.as_ref()).is_some_and(|r| r.matched().is_some());
        if is_match && self.matched_at.elapsed() >= MATCH_LASTS {
            self.votes = Votes::new();
        }
        tracing::trace!(latency = ?arrived.elapsed(), is_match, "frame judged");
        self
    }

    /// The votes go with the search, so a search that fails or stalls leaves none.
    async fn search(&mut self, probe: Probe) {
        let votes = std::mem::replace(&mut self.votes, Votes::new());
        self.stalled.take_if(|search| search.is_finished());
        if self.stalled.is_some() {
            return;
        }
        let index = self.index.clone();
        let mut search = spawn_blocking(move || votes.add_frame(&probe, &index));
        match timeout(STALLED_AFTER, &mut search).await {
            Ok(Ok(Ok(votes))) => self.votes = votes,
            // The gallery monitor's next refresh fails or stalls in the same way, and reports it.
            Ok(_) => {}
            Err(_) => self.stalled = Some(search),
        }
    }
}

impl Votes {
    fn new() -> Self {
        Self {
            vote: Vote::new(),
            recognition: None,
            named: Vec::new(),
        }
    }

    fn add_frame(mut self, probe: &Probe, index: &SharedIndex) -> office::Result<Self> {
        self.recognition = self.vote.add(index.recognize(probe, None)?);
        let candidates = self.recognition.iter().flat_map(|found| &found.candidates);
        self.named = candidates
            .take(NAMED_CANDIDATES)
            .filter_map(|candidate| people::find(&mut index.lock().gallery, &candidate.key).ok()?)
            .collect();
        Ok(self)
    }
}
