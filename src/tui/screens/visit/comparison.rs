//! A likely duplicate, or a renewal whose face is not the one on file: both faces side by side.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};

use super::Sitting;
use crate::booth::CaseFace;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::record::{Captioned, draw_pair};
use crate::tui::widgets::theme::{CAUTION, Keys, badge};
use crate::tui::words::{date, name_in};
use store::{Case, CaseKind, CaseNumber, PersonId};

pub struct SideBySide {
    pub other: PersonId,
    pub case: CaseNumber,
    score: f32,
    is_renewal: bool,
    /// An earlier ruling on this face.
    ruling: Option<CaseNumber>,
    on_file: Option<CaseFace>,
}

impl SideBySide {
    pub fn new(case: &Case, ruling: Option<CaseNumber>) -> Box<Self> {
        Box::new(Self {
            other: case.other.clone(),
            case: case.number,
            score: case.score,
            is_renewal: case.kind == CaseKind::Renewal,
            ruling,
            on_file: None,
        })
    }

    /// Only with both faces on screen, and never against a ruling.
    pub fn may_override(&self) -> bool {
        self.on_file.is_some() && self.ruling.is_none()
    }

    pub fn fetched(&mut self, case: CaseNumber, [_, on_file]: [CaseFace; 2]) {
        if case == self.case {
            self.on_file = Some(on_file);
        }
    }

    pub fn keys(&self) -> Keys {
        let overriding = if self.is_renewal {
            "vouch: same person"
        } else {
            "vouch: different people"
        };
        let mut keys = vec![("Enter", "refer, and serve the next")];
        keys.extend(self.may_override().then_some(("o", overriding)));
        keys.push(("r", "retake"));
        keys
    }

    pub fn question(&self) -> &'static str {
        match self.is_renewal {
            true => "How do you know that this is the same person?",
            false => "How do you know that these are different people?",
        }
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, painter: &mut Painter, sitting: &Sitting) {
        let [top, pair] = area.layout(&Layout::vertical([
            Constraint::Length(2),
            Constraint::Fill(1),
        ]));
        let (label, finding) = match self.is_renewal {
            true => (
                " NOT VERIFIED ",
                "This face does not match the record that it would renew",
            ),
            false => (
                " LIKELY DUPLICATE ",
                "This face is on file under another id",
            ),
        };
        let (score, case) = (self.score.max(0.0), self.case);
        let words = format!(
            " {finding} (score {score:.2}). Both faces are kept for a reviewer, as case {case}."
        );
        let headline = Line::from_iter([Span::styled(label, badge(CAUTION)), Span::raw(words)]);
        frame.render_widget(Paragraph::new(headline).wrap(Wrap { trim: false }), top);

        let details = self.on_file.as_ref().and_then(|face| face.details.as_ref());
        let since = details.map(|details| format!(" since {}", date(details.enrolled)));
        let on_file = Captioned {
            title: format!("On file{}: {}", since.unwrap_or_default(), self.other),
            name: details.map_or("…", name_in),
            portrait: self
                .on_file
                .as_ref()
                .and_then(|face| face.portrait.as_ref()),
        };
        let now = Captioned {
            title: format!("Now: {}", sitting.visit.applicant.id),
            name: match &sitting.visit.applicant.name {
                Some(name) => name.as_str(),
                None if self.is_renewal => on_file.name,
                None => "(no name)",
            },
            portrait: sitting.capture().map(|capture| &capture.portrait),
        };
        draw_pair(frame, pair, painter, [now, on_file]);
    }
}
