//! Holds this booth's claim on a queued applicant, records visits and looks, and polls the office's counts.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::commands::OfficeCommand;
use super::events::{Event, Events, Office};
use super::gallery_monitor::kind;
use crate::runtime::off_runtime;
use office::cautions::{self, Caution};
use office::looks::Backlog;
use office::queue::{self, Claim};
use office::report::Health;
use office::{Error, SharedIndex, cases, report, settings};
use store::Gallery;

/// How soon a new applicant in the queue shows.
const PERIOD: Duration = Duration::from_secs(1);

pub struct OfficeTask {
    gallery: Gallery,
    looks: Backlog,
    are_looks_unrecorded: bool,
    events: Events,
    health: watch::Receiver<Health>,
    /// What the gallery was last told.
    checked_in: Health,
    /// In order. What cannot reach the gallery waits here until it can.
    backlog: VecDeque<OfficeCommand>,
    claim: Option<Claim>,
    next_renewal: Instant,
    next_check_in: Instant,
    reported: Option<Office>,
}

impl OfficeTask {
    pub fn new(index: &SharedIndex, health: watch::Receiver<Health>, events: Events) -> Self {
        Self {
            gallery: index.gallery(),
            looks: index.looks.clone(),
            are_looks_unrecorded: false,
            events,
            health,
            checked_in: Health::default(),
            backlog: VecDeque::new(),
            claim: None,
            next_renewal: Instant::now(),
            next_check_in: Instant::now(),
            reported: None,
        }
    }

    /// Runs until the commands end, and then gives back anyone whom it has called.
    pub async fn run(mut self, mut commands: UnboundedReceiver<OfficeCommand>) {
        let mut is_closing = false;
        loop {
            let now = Instant::now();
            self = off_runtime(move || {
                if let Err(error) = self.catch_up(now) {
                    // The gallery's monitor reports a gallery that has failed.
                    tracing::debug!(fault = kind(&error), "office work put off");
                }
                self
            })
            .await;
            if is_closing {
                return;
            }
            if let Ok(command) = timeout(PERIOD, commands.recv()).await {
                is_closing = command.is_none();
                self.backlog
                    .push_back(command.unwrap_or(OfficeCommand::PutBack));
            }
        }
    }

    fn catch_up(&mut self, now: Instant) -> Result<(), Error> {
        while let Some(command) = self.backlog.pop_front() {
            match self.carry_out(&command, now) {
                Ok(()) => {}
                // A call is for now: no one should be called some minutes after the key.
                Err(error)
                    if error.is_transient() && !matches!(command, OfficeCommand::CallNext) =>
                {
                    self.backlog.push_front(command);
                    self.backlog
                        .retain(|later| !matches!(later, OfficeCommand::CallNext));
                    return Err(error);
                }
                Err(error) => self.events.send(Event::Failed(error)),
            }
        }
        if let Some(claim) = self.claim.as_ref().filter(|_| now >= self.next_renewal) {
            if !queue::renew(&mut self.gallery, claim)? {
                self.events.send(Event::CallLapsed(claim.ticket.id.clone()));
                self.claim = None;
            }
            self.next_renewal = now + Claim::RENEW_EVERY;
        }
        if let Some(is_recorded) = self.looks.flush(&mut self.gallery)? {
            self.are_looks_unrecorded = !is_recorded;
        }
        self.report()?;
        let health = self.health.borrow().clone();
        if now >= self.next_check_in || health != self.checked_in {
            report::check_in(&mut self.gallery, &health)?;
            (self.next_check_in, self.checked_in) = (now + Health::CHECK_IN_EVERY, health);
        }
        Ok(())
    }

    fn carry_out(&mut self, command: &OfficeCommand, now: Instant) -> Result<(), Error> {
        let result = match (command, &self.claim) {
            (OfficeCommand::Record(tally), _) => {
                // The first visit may have started the gallery, which has yet to hear of this booth.
                self.next_check_in = now;
                return report::record_visit(&mut self.gallery, tally);
            }
            (OfficeCommand::CallNext, None) => {
                (self.claim, self.next_renewal) = (
                    queue::call_next(&mut self.gallery)?,
                    now + Claim::RENEW_EVERY,
                );
                let ticket = self.claim.as_ref().map(|claim| claim.ticket.clone());
                self.events.send(Event::Called(ticket));
                return Ok(());
            }
            // The key was pressed twice, or no one was called.
            (OfficeCommand::CallNext, Some(_)) | (_, None) => return Ok(()),
            (OfficeCommand::PutBack, Some(claim)) => queue::release(&mut self.gallery, claim),
            (OfficeCommand::Finish(outcome), Some(claim)) => {
                queue::finish(&mut self.gallery, claim, *outcome)
            }
        };
        if !result.as_ref().is_err_and(Error::is_transient) {
            self.claim = None;
        }
        result
    }

    fn report(&mut self) -> Result<(), Error> {
        let mut cautions = cautions::all(&mut self.gallery)?;
        cautions.extend(
            self.are_looks_unrecorded
                .then_some(Caution::LooksUnrecorded),
        );
        let office = Office {
            is_practice: self.gallery.is_practice()?,
            wordings: settings::wordings(&mut self.gallery)?,
            waiting: queue::waiting(&mut self.gallery)?,
            open_cases: cases::open(&mut self.gallery)?.len(),
            cautions,
        };
        if self.reported.as_ref() != Some(&office) {
            self.events
                .send(Event::Office(self.reported.insert(office).clone()));
        }
        Ok(())
    }
}
