//! What each answer does, and which question follows it.

use office::{Applicant, Outcome};
use store::{Consent, Lighting};

use super::{Asking, FormScreen};
use crate::booth::OfficeCommand;
use crate::capture::LightChoice;
use crate::tui::screens::screen::Route;
use crate::tui::screens::visit::Sitting;
use crate::tui::state::BoothState;
use crate::tui::widgets::theme::CAUTION;

impl FormScreen {
    pub(super) fn answer(&mut self, letter: char, state: &mut BoothState) -> Option<Route> {
        self.scrolled = 0;
        match (self.asking, letter) {
            (_, 'a') if self.is_called => {
                state.note(CAUTION, format!("{} did not come", self.id.text()));
                return self.leave(OfficeCommand::Finish(Outcome::Absent), state);
            }
            (Asking::Renewal, 'y') => (self.replace, self.asking) = (true, Asking::Consent),
            (Asking::Renewal, 'n') if self.is_called => {
                state.note(CAUTION, format!("{} cancelled: id in use", self.id.text()));
                return self.leave(OfficeCommand::Finish(Outcome::Cancelled), state);
            }
            (Asking::Renewal, 'n') if self.card.is_some() => self.set_apart(state),
            (Asking::Renewal, 'n') => self.back_to_id(),
            (Asking::Consent | Asking::Flashing | Asking::Gentle, 'l') => {
                self.language = (self.language + 1) % self.wordings.len();
            }
            (Asking::Consent, 'y' | 'g') => {
                self.consent = Some(Consent::to(&self.wordings[self.language], letter == 'g'));
                self.asking = match self.said_before() {
                    _ if state.options.no_dome => return self.after_the_lights(None, state),
                    Some(Lighting::Steady | Lighting::Gentle) => Asking::StillNo,
                    Some(Lighting::Flashes) | None => Asking::Flashing,
                };
            }
            (Asking::Consent, 'n') => {
                state.note(CAUTION, "No consent: nothing was taken or kept");
                state.send(OfficeCommand::Record(Sitting::without_consent()));
                return self.leave(OfficeCommand::Finish(Outcome::NoConsent), state);
            }
            // An operator's habitual yes keeps their no.
            (Asking::StillNo, 'y') => return self.after_the_lights(self.said_before(), state),
            (Asking::StillNo, 'n') => self.asking = Asking::Flashing,
            (Asking::Flashing, 'y') => {
                return self.after_the_lights(Some(Lighting::Flashes), state);
            }
            (Asking::Flashing, 'n') => self.asking = Asking::Gentle,
            (Asking::Gentle, 'y') => return self.after_the_lights(Some(Lighting::Gentle), state),
            (Asking::Gentle, 'n') => return self.after_the_lights(Some(Lighting::Steady), state),
            (Asking::Recording, 'y' | 'n') => return self.begin(letter == 'y'),
            _ => {}
        }
        None
    }

    /// What the holder of the record to renew last said of the lights.
    pub(super) fn said_before(&self) -> Option<Lighting> {
        self.holder.as_ref()?.lighting
    }

    fn after_the_lights(&mut self, said: Option<Lighting>, state: &BoothState) -> Option<Route> {
        self.lighting = said;
        if state.options.record.is_none() {
            return self.begin(false);
        }
        self.asking = Asking::Recording;
        None
    }

    fn begin(&self, may_record: bool) -> Option<Route> {
        let applicant = Applicant {
            name: self.typed_name().ok()?,
            replace: self.replace,
            lighting: self.lighting,
            ..Applicant::new(self.id.text().parse().ok()?, self.consent.clone())
        };
        let lights = match self.lighting {
            Some(Lighting::Flashes) => LightChoice::Sweep,
            Some(Lighting::Gentle) => LightChoice::Gentle,
            Some(Lighting::Steady) | None => LightChoice::Steady,
        };
        let mut sitting = Sitting::begin(applicant, lights, may_record);
        sitting.old_portrait = (self.holder.as_ref()).and_then(|holder| holder.portrait.clone());
        Some(Route::Visit(Box::new(sitting)))
    }

    pub(super) fn leave(
        &self,
        for_the_queue: OfficeCommand,
        state: &mut BoothState,
    ) -> Option<Route> {
        state.send(for_the_queue);
        Some(Route::Home)
    }
}
