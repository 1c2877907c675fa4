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
use crate::runtime::off_runtime;
use crate::submission::Submission;
use office::cases::{self, Side};
use office::directory::Directory;
use office::looks::{Backlog, Look};
use office::{Applicant, Discard, Query, Result, RetryPolicy, SharedIndex, enroll, people};
use store::{CaseNumber, Gallery, Lighting, PersonId, Span};
use vision::portrait::Portrait;

type Read = Box<dyn FnOnce(&mut Gallery) -> Result<Event> + Send>;

pub struct GalleryTask {
    setup: Arc<Setup>,
    index: SharedIndex,
    events: Events,
    reads: mpsc::UnboundedSender<Read>,
    search: watch::Sender<NameSearch>,
    abandoned: CancellationToken,
    saving: Discard,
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
            saving: Discard::default(),
        }
    }

    pub fn carry_out(&mut self, command: GalleryCommand) {
        let (index, events) = (self.index.clone(), self.events.clone());
        let (abandoned, looks) = (self.abandoned.clone(), index.looks.clone());
        match command {
            GalleryCommand::LookUp(id) => self.read(move |gallery| look_up(gallery, id, &looks)),
            GalleryCommand::History(id) => self.read(move |gallery| history(gallery, id, &looks)),
            GalleryCommand::ListCases => {
                self.read(|gallery| cases::open(gallery).map(Event::Cases))
            }
            GalleryCommand::OpenCase(number) => {
                self.read(move |gallery| open_case(gallery, number, &looks))
            }
            GalleryCommand::Report(day) => self.read(move |gallery| report(gallery, day)),
            GalleryCommand::Search(search) => drop(self.search.send_replace(search)),
            GalleryCommand::Screen(applicant) => drop(spawn_blocking(move || {
                // A gallery that is unreachable may be back by the time of the save, which checks again.
                if let Err(error) = screen(&mut index.gallery(), &applicant)
                    && !error.is_transient()
                {
                    events.send(Event::CannotEnroll(error));
                }
            })),
            GalleryCommand::Save(submission) => {
                self.saving = submission.request.discard.clone();
                spawn_blocking(move || save(&index, &submission, &events));
            }
            GalleryCommand::Start(job) => {
                let setup = Arc::clone(&self.setup);
                spawn_blocking(move || {
                    let report = |progress| events.send(Event::Working(progress));
                    events.send(Event::Finished(job.run(&setup, &index, &abandoned, report)));
                });
            }
            GalleryCommand::Abandon => {
                self.saving.call_off();
                std::mem::take(&mut self.abandoned).cancel();
            }
        }
    }

    fn read(&self, read: impl FnOnce(&mut Gallery) -> Result<Event> + Send + 'static) {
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

/// A no to the lights goes into the record at once, whatever becomes of the visit.
fn screen(gallery: &mut Gallery, applicant: &Applicant) -> Result<()> {
    enroll::screen(gallery, applicant, true)?;
    if let Some(said) = applicant.lighting.filter(|_| applicant.replace)
        && said < people::lighting(gallery, &applicant.id)?.unwrap_or(Lighting::Flashes)
    {
        office::amend::set_lighting(gallery, &applicant.id, said)?;
    }
    Ok(())
}

fn save(index: &SharedIndex, submission: &Submission, events: &Events) {
    let started = Instant::now();
    let verdict = submission.submit(index, RetryPolicy::Attended, |_| {
        events.send(Event::SaveWaiting)
    });
    match &verdict {
        Ok(verdict) => {
            tracing::info!(took = ?started.elapsed(), refusal = verdict.refusal(), "save")
        }
        Err(error) => tracing::warn!(fault = kind(error), "save failed"),
    }
    // By now the screen may be saving someone else.
    if !submission.request.discard.is_called_off() {
        events.send(Event::Decided(verdict));
    }
}

fn look_up(gallery: &mut Gallery, id: PersonId, looks: &Backlog) -> Result<Event> {
    let Some(status) = people::status(gallery, &id)? else {
        return Ok(Event::LookedUp(id, None));
    };
    let portrait = if_sound(people::portrait(gallery, &id, None))?;
    looks.add(Look::Portrait(id.clone()));
    let on_file = OnFile {
        person: status.person,
        lighting: status.terms.lighting,
        portrait,
    };
    Ok(Event::LookedUp(id, Some(Box::new(on_file))))
}

fn history(gallery: &mut Gallery, id: PersonId, looks: &Backlog) -> Result<Event> {
    let mut entries = Vec::new();
    for enrollment in people::history(gallery, &id)? {
        let portrait = if_sound(people::portrait(gallery, &id, Some(enrollment.number)))?;
        entries.push(HistoryEntry {
            enrollment,
            portrait,
        });
    }
    looks.add(Look::Portrait(id.clone()));
    Ok(Event::History(id, entries))
}

fn open_case(gallery: &mut Gallery, number: CaseNumber, looks: &Backlog) -> Result<Event> {
    let file = cases::file(gallery, number)?;
    Look::at_case(&file.case)
        .into_iter()
        .for_each(|look| looks.add(look));
    let face = |side: Side, ruling| CaseFace {
        state: side.enrollment.as_ref().map(|enrollment| enrollment.state),
        details: side.enrollment.and_then(|enrollment| enrollment.details),
        portrait: side.portrait.map(|portrait| Arc::new(portrait.image)),
        ruling,
    };
    let earlier = file.earlier.map(|(case, by)| (case.number, by));
    Ok(Event::CaseOpened(
        number,
        Box::new([face(file.applicant, None), face(file.on_file, earlier)]),
    ))
}

fn report(gallery: &mut Gallery, day: Date) -> Result<Event> {
    let booths = match gallery.exists()? {
        true => office::report::by_booth(gallery, Span::days(Some(day), Some(day)))?,
        false => Vec::new(),
    };
    Ok(Event::Report(day, booths))
}

/// A damaged portrait does not hide the rest of its record.
fn if_sound(read: Result<Option<Portrait>>) -> Result<Option<Arc<RgbImage>>> {
    match read {
        Err(error) if error.damaged_person().is_some() => Ok(None),
        read => Ok(read?.map(|portrait| Arc::new(portrait.image))),
    }
}
