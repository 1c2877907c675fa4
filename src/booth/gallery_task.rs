//! Work on the records for a running booth, each job on a thread of its own.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use super::messages::{Event, OnFile, RecordsCommand};
use crate::capture::Setup;
use crate::enrollment::EnrollRequest;
use crate::enrollment::import;
use crate::gallery::{Directory, GalleryError, Page, PersonId, Query};
use crate::matching::SharedIndex;
use crate::runtime::off_runtime;

/// How soon another booth's enrollment or erasure is noticed.
const REFRESH: Duration = Duration::from_millis(500);
/// More than anyone scrolls through: past this, type more of the name.
const MOST_LISTED: usize = 1000;

#[derive(Clone)]
pub struct GalleryTask {
    setup: Arc<Setup>,
    index: SharedIndex,
    events: UnboundedSender<Event>,
    listing: Arc<Mutex<Option<Directory>>>,
    abandoned: CancellationToken,
}

impl GalleryTask {
    pub fn new(setup: Arc<Setup>, index: SharedIndex, events: UnboundedSender<Event>) -> Self {
        Self {
            setup,
            index,
            events,
            listing: Arc::default(),
            abandoned: CancellationToken::new(),
        }
    }

    /// Keeps the roster current, and reports each change, for as long as anyone listens.
    pub async fn keep_up(self) {
        let mut reported = None;
        while !self.events.is_closed() {
            let index = self.index.clone();
            let state =
                off_runtime(move || index.refresh().map_err(|error| error.to_string())).await;
            if reported.replace(state.clone()).as_ref() != Some(&state) {
                // An erased name must not linger here. A search under way has just read afresh.
                drop(self.listing.try_lock().map(|mut listing| listing.take()));
                self.send(Event::Gallery(state.map(|(_, people)| people)));
            }
            tokio::time::sleep(REFRESH).await;
        }
    }

    pub fn start(&mut self, command: RecordsCommand) {
        let gallery_task = self.clone();
        match command {
            RecordsCommand::Abandon => std::mem::take(&mut self.abandoned).cancel(),
            RecordsCommand::Save(request) => drop(tokio::spawn(gallery_task.save(*request))),
            RecordsCommand::LookUp(id) => self.read(move |gallery_task| gallery_task.look_up(id)),
            RecordsCommand::Search(query) => self.read(move |gallery_task| gallery_task.search(query)),
            RecordsCommand::Erase(id) => self.finish(move |gallery_task| {
                gallery_task.index.gallery().erase(&id)?;
                gallery_task.index.refresh()?;
                Ok(format!("Erased {id}. Backups made before now still hold the record."))
            }),
            RecordsCommand::ExportPortrait(id, path) => self.finish(move |gallery_task| {
                let warning = crate::portrait::export(&mut gallery_task.index.gallery(), &id, &path, None)?.warning;
                let warning = warning.map(|text| format!(" Warning: {text}."));
                Ok(format!("Wrote {}.{}", path.display(), warning.unwrap_or_default()))
            }),
            RecordsCommand::Import(folder) => self.finish(move |gallery_task| {
                let tally = import(&folder, &gallery_task.setup, &gallery_task.index, false, |step| {
                    gallery_task.send(Event::Importing(step));
                    match gallery_task.abandoned.is_cancelled() {
                        true => ControlFlow::Break(()),
                        false => ControlFlow::Continue(()),
                    }
                })?;
                Ok(match gallery_task.abandoned.is_cancelled() {
                    true => format!("Stopped: {tally}. Import the folder again to go on."),
                    false => format!("Imported: {tally}."),
                })
            }),
            RecordsCommand::Backup(path) => self.finish(move |gallery_task| {
                let mut gallery = gallery_task.index.gallery();
                let people = gallery.backup(&path, &|_, _| ())?.people;
                Ok(format!(
                    "Backed up the gallery to {}, with {people} enrolled. It cannot be read without the key, {}: keep a copy of that too, elsewhere.",
                    path.display(),
                    gallery.address().key_file.display()
                ))
            }),
            RecordsCommand::CheckAudit => self.finish(|gallery_task| {
                let entries = gallery_task.index.gallery().verify_audit()?.head.number;
                Ok(format!("The audit trail is intact, to entry {entries}."))
            }),
        }
    }

    async fn save(self, request: EnrollRequest) {
        let away = |_: &GalleryError| self.send(Event::Waiting);
        let enroller = crate::enrollment::Enroller::new(&self.index);
        let saving = enroller.submit(request, crate::enrollment::Patience::Attended, away);
        if let Some(verdict) = self.abandoned.run_until_cancelled(saving).await {
            self.send(Event::Decided(verdict.map_err(|error| error.to_string())));
        }
    }

    fn look_up(&self, id: PersonId) -> Result<Event, GalleryError> {
        let Some(person) = self.index.person(&id)? else {
            return Ok(Event::LookedUp(id, None));
        };
        let portrait = self
            .index
            .portrait(&id)?
            .map(|portrait| Arc::new(portrait.image));
        Ok(Event::LookedUp(id, Some(OnFile { person, portrait })))
    }

    fn search(&self, query: String) -> Result<Event, GalleryError> {
        let mut listing = self.listing.lock().unwrap_or_else(PoisonError::into_inner);
        let (directory, words) = (listing.get_or_insert_default(), Query::new(&query));
        let Page { people, total, .. } =
            directory.page(&mut self.index.gallery(), &words, 0, MOST_LISTED)?;
        Ok(Event::Found {
            query,
            people,
            total,
        })
    }

    fn read(&self, job: impl FnOnce(&Self) -> Result<Event, GalleryError> + Send + 'static) {
        let gallery_task = self.clone();
        tokio::task::spawn_blocking(move || {
            gallery_task.send(
                job(&gallery_task).unwrap_or_else(|error| Event::Unreadable(error.to_string())),
            );
        });
    }

    fn finish(
        &self,
        job: impl FnOnce(&Self) -> Result<String, Box<dyn std::error::Error>> + Send + 'static,
    ) {
        self.read(|gallery_task| {
            Ok(Event::Finished(
                job(gallery_task).map_err(|error| error.to_string()),
            ))
        });
    }

    fn send(&self, event: Event) {
        // With the screen gone, there is no one left to tell.
        let _ = self.events.send(event);
    }
}
