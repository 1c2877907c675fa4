//! Drawing the form, and the words of each question.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Padding, Paragraph, Wrap};

use store::Lighting;

use super::{Asking, FormScreen};
use crate::tui::state::BoothState;
use crate::tui::widgets::live;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::theme::{
    ACCENT, BAD, CAUTION, GOOD, QUIET, STRONG, key_help, panel, wrapped_rows,
};
use crate::tui::words::{date, name_in};

/// A wording of more characters than this takes the camera's place too.
const SHORT_WORDING: usize = 240;
/// For an office that has not worded these in the chosen language.
const FLASHING: &str = "The lights flash for a few seconds, which can set off seizures or \
    migraine. Is flashing light all right for you?";
const GENTLE: &str = "Then nothing will flash. May the light change slowly, a few times and \
    seconds apart, without going dark?";
const RECORDING: &str = "Ask: “To find a fault, may we also keep the camera's pictures of this \
    sitting, even if it fails? You can say no and still enroll.”";

impl FormScreen {
    pub(super) fn draw_form(
        &mut self,
        frame: &mut Frame,
        mut area: Rect,
        painter: &mut Painter,
        state: &BoothState,
    ) {
        if self
            .wording()
            .is_none_or(|words| words.chars().count() <= SHORT_WORDING)
        {
            area = live::beside(frame, area, painter, state);
        }
        let title = if self.is_called {
            "Called from the queue"
        } else {
            "Enroll"
        };
        let block = panel(title).padding(Padding::new(1, 1, 1, 0));
        let inner = block.inner(area);
        frame.render_widget(block, area);

        let (question, answers) = (self.words(), self.answers());
        let needed = wrapped_rows(&question, inner.width);
        let [id, name, words, more, keys] = inner.layout(&Layout::vertical([
            Constraint::Length(1),
            Constraint::Length(2),
            Constraint::Max(needed),
            Constraint::Length(1),
            Constraint::Length(answers.len() as u16),
        ]));
        for (row, label, field, asking) in [
            (id, "Id", &self.id, Asking::Id),
            (name, "Name", &self.name, Asking::Name),
        ] {
            let columns = Layout::horizontal([Constraint::Length(6), Constraint::Fill(1)]);
            let [left, right] = row.layout(&columns);
            let has_cursor = self.asking == asking;
            let style = if has_cursor {
                ACCENT.patch(STRONG)
            } else {
                Style::new()
            };
            frame.render_widget(Line::styled(label, style), left);
            field.draw(frame, right, has_cursor);
        }
        let hidden = needed.saturating_sub(words.height);
        self.scrolled = self.scrolled.min(hidden);
        let question = Paragraph::new(question).wrap(Wrap { trim: false });
        frame.render_widget(question.scroll((self.scrolled, 0)), words);
        if self.scrolled < hidden {
            frame.render_widget(Line::styled("↓ there is more to read", CAUTION), more);
        }
        frame.render_widget(Paragraph::new(answers), keys);
    }

    /// What to read out, for a question that the office can word.
    fn wording(&self) -> Option<&str> {
        let wording = self.wordings.get(self.language)?;
        let (own, built_in) = match self.asking {
            Asking::Consent => return Some(wording.words.as_str()),
            Asking::Flashing => (&wording.flashes, FLASHING),
            Asking::Gentle => (&wording.gentle, GENTLE),
            _ => return None,
        };
        Some(own.as_ref().map_or(built_in, |words| words.as_str()))
    }

    fn words(&self) -> Vec<Line<'static>> {
        if !self.objection.is_empty() {
            return vec![Line::styled(self.objection.clone(), BAD)];
        }
        let mut lines = Vec::new();
        if let Some(holder) = self.holder.as_ref().filter(|_| self.asking > Asking::Id) {
            let details = &holder.person.details;
            let on_file = format!(
                "On file since {}: {}",
                date(details.enrolled),
                name_in(details)
            );
            let said = holder.lighting.map(|lighting| match lighting {
                Lighting::Flashes => Line::raw("Last time: yes to flashes"),
                Lighting::Gentle => Line::styled("Last time: NO FLASHES, slow changes only", BAD),
                Lighting::Steady => Line::styled("Last time: NO FLASHES, one steady light", BAD),
            });
            lines.push(Line::styled(on_file, CAUTION));
            lines.extend(said);
        }
        if let Some(consent) = self
            .consent
            .as_ref()
            .filter(|_| self.asking > Asking::Consent)
        {
            let by = if consent.guardian {
                " by a guardian"
            } else {
                ""
            };
            lines.push(Line::styled(format!("✓ Consent given{by}"), GOOD));
        }
        lines.extend((!lines.is_empty()).then(Line::default));
        let (style, text) = match (self.asking, &self.holder) {
            (Asking::Id, _) => (
                QUIET,
                "Type the id and press Enter, or scan it or a license.",
            ),
            (Asking::Name, _) if !self.name.text().is_empty() => {
                (QUIET, "Check the name, then press Enter.")
            }
            (Asking::Name, None) => (QUIET, "Leave it blank for no name."),
            (Asking::Name, Some(_)) => (QUIET, "Leave it blank to keep the name on file."),
            (Asking::Renewal, _) if self.card.is_some() => (
                STRONG,
                "Look at the card: other states use the same numbers. Is it the card of that \
                 record, and is this a renewal?",
            ),
            (Asking::Renewal, _) => (STRONG, "Is this a renewal of that record?"),
            (Asking::StillNo, _) => (STRONG, "Ask whether that is still what they want."),
            (Asking::Consent | Asking::Flashing | Asking::Gentle, _) => (
                STRONG,
                &*format!("Ask: “{}”", self.wording().unwrap_or_default()),
            ),
            (Asking::Recording, _) => (STRONG, RECORDING),
        };
        lines.extend(
            text.lines()
                .map(|line| Line::styled(line.to_owned(), style)),
        );
        lines
    }

    fn answers(&self) -> Vec<Line<'static>> {
        let answers: &[_] = match self.asking {
            Asking::Id | Asking::Name => &[],
            Asking::Renewal if self.is_called => &[
                ("y", "yes, check the face and renew"),
                ("n", "no, cancel it"),
            ],
            Asking::Renewal if self.card.is_some() => &[
                ("y", "yes, check the face and renew"),
                ("n", "no, it is someone else's"),
            ],
            Asking::Renewal => &[
                ("y", "yes, check the face and renew"),
                ("n", "no, correct the id"),
            ],
            Asking::Consent => &[
                ("y", "yes, they consent"),
                ("g", "yes, their guardian consents"),
                ("n", "no, stop here"),
            ],
            Asking::StillNo => &[
                ("y", "yes or unsure, no flashes"),
                ("n", "no, ask about the lights again"),
            ],
            Asking::Gentle => &[
                ("y", "yes, change the light slowly"),
                ("n", "no or unsure, one steady light"),
            ],
            Asking::Flashing => &[
                ("y", "yes, flash once they sit still"),
                ("n", "no or unsure"),
            ],
            Asking::Recording => &[("y", "yes, record it"), ("n", "no, go on without")],
        };
        let mut lines = Vec::from_iter(answers.iter().map(|answer| key_help(&[*answer])));
        if self.wording().is_some() && self.wordings.len() > 1 {
            let language = &self.wordings[self.language].language;
            lines.push(key_help(&[(
                "l",
                &format!("another language (now {language})"),
            )]));
        }
        lines
    }
}
