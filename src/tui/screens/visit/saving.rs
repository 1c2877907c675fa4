//! Handing a capture to the office, and telling the operator its answer.

use office::Answer;
use office::enroll::Verdict;
use store::{Liveness, PersonId};

use super::comparison::SideBySide;
use super::{Dialog, Phase, VisitScreen};
use crate::booth::{GalleryCommand, OfficeCommand};
use crate::tui::screens::screen::Route;
use crate::tui::state::BoothState;
use crate::tui::widgets::theme::{CAUTION, GOOD};
use crate::tui::words::sentence;

impl VisitScreen {
    pub(super) fn save(&mut self, state: &mut BoothState) {
        self.shows_applicant = false;
        if self.sitting.needs_witness() {
            self.dialog = Some(Dialog::Presence);
        } else if let Some(request) = self.sitting.submission() {
            state.send(GalleryCommand::Save(Box::new(request)));
            (self.phase, self.remark) = (Phase::Saving { is_waiting: false }, String::new());
        }
    }

    pub(super) fn give_up(&mut self, state: &mut BoothState) -> Route {
        let id = &self.sitting.visit.applicant.id;
        let outcome = match (&self.phase, self.kept.take()) {
            (Phase::Saving { .. }, _) if !self.sitting.discard.call_off() => {
                format!("Too late to discard {id}: look for it in the gallery")
            }
            (_, Some(kept)) => kept,
            (_, None) => format!("{id} cancelled: nothing saved"),
        };
        state.note(CAUTION, outcome);
        state.send(GalleryCommand::Abandon);
        state.send(OfficeCommand::Record(self.sitting.tally()));
        state.send(OfficeCommand::Finish(self.sitting.visit.outcome()));
        Route::Home
    }

    pub(super) fn decided(&mut self, verdict: Verdict, state: &mut BoothState) -> Option<Route> {
        self.sitting.visit.decided(&verdict);
        let visit = &self.sitting.visit;
        match verdict {
            Verdict::Kept {
                answer,
                stopped_by: Some(case),
                ruling,
            } => {
                self.kept = Some(describe(&visit.applicant.id, &answer, false));
                state.send(GalleryCommand::OpenCase(case.number));
                self.phase = Phase::Comparing(SideBySide::new(*case, ruling));
            }
            Verdict::Kept { answer, .. } => {
                let outcome = describe(&visit.applicant.id, &answer, visit.is_overridden());
                state.notice = (!answer.enrolled).then(|| format!("{outcome}."));
                state.note(if answer.enrolled { GOOD } else { CAUTION }, outcome);
                state.send(OfficeCommand::Record(self.sitting.tally()));
                // The save has finished the ticket, if there was one. This only lets go of it.
                state.send(OfficeCommand::PutBack);
                return Some(Route::Home);
            }
            Verdict::IdTaken => self.phase = Phase::IdTaken,
            Verdict::FailedCheck(_) | Verdict::IdUnderReview(_) => {
                self.fall_back(format!("not saved: {verdict}"))
            }
            Verdict::NoConsent | Verdict::Discarded => return Some(self.give_up(state)),
        }
        None
    }
}

/// The answer that the licensing system gets, and what it means for the card.
fn describe(id: &PersonId, answer: &Answer, is_overridden: bool) -> String {
    let cases =
        Vec::from_iter(answer.cases.iter().map(|case| format!("case {case}"))).join(" and ");
    let how = if is_overridden { ", by override" } else { "" };
    let meaning = match answer.outcome {
        office::Outcome::Referred => format!(": no card until a reviewer decides {cases}"),
        _ if !answer.enrolled => format!(": no card, by the ruling in {cases}"),
        _ if answer.liveness == Liveness::NotChecked => ", liveness not checked".into(),
        _ => String::new(),
    };
    format!("{} {id}{how}{meaning}", sentence(answer.outcome))
}
