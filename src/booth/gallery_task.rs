//! Reading and changing records for a running booth. Nothing here waits on the screen's thread.

use std::sync::Arc;

use image::RgbImage;
use jiff::civil::Date;
use tokio::sync::{mpsc, watch};
use tokio::task::spawn_blocking;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::commands::{GalleryCommand, NameSearch};
use super::events::{CaseFace, Event, Events, HistoryEntry, OnFile};
use super::gallery_monitor::kind;
use crate::capture::Setup;
use crate::enrollment::{EnrollRequest, Enroller, Patience};
use crate::gallery::{CaseNumber, Directory, Gallery, GalleryError, PersonId, Query, Side, Span};
use crate::gallery_index::SharedIndex;
use crate::runtime::off_runtime;
use vision::portrait::Portrait;

type Read = Box<dyn FnOnce(&mut Gallery) -> Result<Event, GalleryError> + Send>;

pub struct GalleryTask {
    setup: Arc<Setup>,
    index: SharedIndex,
    events: Events,
    reads: mpsc::UnboundedSender<Read>,
    search: watch::Sender<NameSearch>,
    abandoned: CancellationToken,
}

impl GalleryTask {
    pub fn start(setup: &Arc<Setup>, index: &SharedIndex, events: Events) -> Self {
        let (reads, queued) = mpsc::unbounded_channel();
        let (search, wanted) = watch::channel(NameSearch::default());
        tokio::spawn(serve_reads(index.gallery(), queued, events.clone()));
        tokio::spawn(serve_searches(index.gallery(), wanted, events.clone()));
        Self {
            setup: Arc::clone(setup),
            index: index.clone(),
            events,
            reads,
            search,
            abandoned: CancellationToken::new(),
        }
    }

    pub fn carry_out(&mut self, command: GalleryCommand) {
        let (index, events) = (self.index.clone(), self.events.clone());
        let abandoned = self.abandoned.clone();
        match command {
            GalleryCommand::LookUp(id) => self.read(|gallery| look_up(gallery, id)),
            GalleryCommand::History(id) => self.read(|gallery| history(gallery, id)),
            GalleryCommand::ListCases => {
                self.read(|gallery| gallery.open_cases().map(Event::Cases))
            }
            GalleryCommand::OpenCase(number) => {
                self.read(move |gallery| open_case(gallery, number))
            }
            GalleryCommand::Report(day) => self.read(move |gallery| report(gallery, day)),
            GalleryCommand::Search(search) => drop(self.search.send_replace(search)),
            GalleryCommand::Screen(applicant) => drop(spawn_blocking(move || {
                // A gallery that is away may be back by the time of the save, which checks again.
                if let Err(error) = Enroller::new(&index).screen(&applicant, true)
                    && !error.is_away()
                {
                    events.send(Event::CannotEnroll(error));
                }
            })),
            GalleryCommand::Save(request) => {
                tokio::spawn(abandoned.run_until_cancelled_owned(save(index, *request, events)));
            }
            GalleryCommand::Start(job) => {
                let setup = Arc::clone(&self.setup);
                spawn_blocking(move || {
                    let report = |progress| events.send(Event::Working(progress));
                    events.send(Event::Finished(job.run(&setup, &index, &abandoned, report)));
                });
            }
            GalleryCommand::Abandon => std::mem::take(&mut self.abandoned).cancel(),
        }
    }

    fn read(
        &self,
        read: impl FnOnce(&mut Gallery) -> Result<Event, GalleryError> + Send + 'static,
    ) {
        // The task ends only when this sender does.
        let _ = self.reads.send(Box::new(read));
    }
}

/// In order, on a connection of their own, so that they never hold up recognition.
async fn serve_reads(
    mut gallery: Gallery,
    mut reads: mpsc::UnboundedReceiver<Read>,
    events: Events,
) {
    while let Some(read) = reads.recv().await {
        let answer;
        (answer, gallery) = off_runtime(move || (read(&mut gallery), gallery)).await;
        events.send(answer.unwrap_or_else(Event::Failed));
    }
}

/// Only the newest search is served, however fast the operator types.
async fn serve_searches(gallery: Gallery, mut wanted: watch::Receiver<NameSearch>, events: Events) {
    let mut reader = (gallery, Directory::default());
    while wanted.changed().await.is_ok() {
        let (search, started) = (wanted.borrow_and_update().clone(), Instant::now());
        let answer;
        (answer, reader) = off_runtime(move || {
            let ((gallery, directory), query) = (&mut reader, Query::new(&search.words));
            let page = directory.page(gallery, &query, search.offset, search.limit);
            (page.map(|page| Event::Found(search, page)), reader)
        })
        .await;
        tracing::debug!(took = ?started.elapsed(), "searched by name");
        events.send(answer.unwrap_or_else(Event::Failed));
    }
}

async fn save(index: SharedIndex, request: EnrollRequest, events: Events) {
    let (enroller, started) = (Enroller::new(&index), Instant::now());
    let away = |_: &GalleryError| events.send(Event::SaveWaiting);
    let verdict = enroller.submit(request, Patience::Attended, away).await;
    match &verdict {
        Ok(verdict) => {
            tracing::info!(took = ?started.elapsed(), refusal = verdict.refusal(), "save")
        }
        Err(error) => tracing::warn!(fault = kind(error), "save failed"),
    }
    events.send(Event::Decided(verdict));
}

fn look_up(gallery: &mut Gallery, id: PersonId) -> Result<Event, GalleryError> {
    let on_file = match gallery.person(&id)? {
        Some(person) => Some(Box::new(OnFile {
            portrait: if_sound(gallery.portrait(&id))?,
            person,
        })),
        None => None,
    };
    Ok(Event::LookedUp(id, on_file))
}

fn history(gallery: &mut Gallery, id: PersonId) -> Result<Event, GalleryError> {
    let mut entries = Vec::new();
    for enrollment in gallery.history(&id)? {
        let portrait = if_sound(gallery.portrait_of(&id, enrollment.number))?;
        entries.push(HistoryEntry {
            enrollment,
            portrait,
        });
    }
    Ok(Event::History(id, entries))
}

fn open_case(gallery: &mut Gallery, number: CaseNumber) -> Result<Event, GalleryError> {
    let file = gallery.case_file(number)?;
    let face = |side: Side| CaseFace {
        details: side.enrollment.and_then(|enrollment| enrollment.details),
        portrait: side.portrait.map(|portrait| Arc::new(portrait.image)),
    };
    Ok(Event::CaseOpened(
        number,
        Box::new([file.applicant, file.on_file].map(face)),
    ))
}

fn report(gallery: &mut Gallery, day: Date) -> Result<Event, GalleryError> {
    let booths = match gallery.exists()? {
        true => gallery.report(Span::days(Some(day), Some(day)))?,
        false => Vec::new(),
    };
    Ok(Event::Report(day, booths))
}

/// A damaged portrait does not hide the rest of its record.
fn if_sound(
    read: Result<Option<Portrait>, GalleryError>,
) -> Result<Option<Arc<RgbImage>>, GalleryError> {
    match read {
        Err(GalleryError::DamagedRecord { .. }) => Ok(None),
        read => Ok(read?.map(|portrait| Arc::new(portrait.image))),
    }
}
