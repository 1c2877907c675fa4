//! A likely duplicate, or a renewal whose face is not the one on file: both faces side by side.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};

use crate::booth::CaseFace;
use crate::enrollment::Visit;
use crate::gallery::{CaseNumber, PersonId};
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::record::{Captioned, draw_pair};
use crate::tui::widgets::theme::{CAUTION, Keys, badge};
use crate::tui::words::{date, name_in};

pub struct SideBySide {
    pub other: PersonId,
    pub case: CaseNumber,
    score: f32,
    is_renewal: bool,
    on_file: Option<CaseFace>,
}

impl SideBySide {
    pub fn new(other: PersonId, score: f32, case: CaseNumber, is_renewal: bool) -> Box<Self> {
        Box::new(Self {
            other,
            case,
            score,
            is_renewal,
            on_file: None,
        })
    }

    pub fn fetched(&mut self, case: CaseNumber, [_, on_file]: [CaseFace; 2]) {
        if case == self.case {
            self.on_file = Some(on_file);
        }
    }

    pub fn keys(&self) -> Keys {
        let overriding = match self.is_renewal {
            true => "same person: renew",
            false => "different people: save",
        };
        vec![
            ("Enter", "refer, and serve the next"),
            ("o", overriding),
            ("r", "retake"),
        ]
    }

    pub fn question(&self) -> &'static str {
        match self.is_renewal {
            true => "How do you know that this is the same person?",
            false => "How do you know that these are different people?",
        }
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, painter: &mut Painter, visit: &Visit) {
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
            title: format!("Now: {}", visit.applicant.id),
            name: match &visit.applicant.name {
                Some(name) => name.as_str(),
                None if self.is_renewal => on_file.name,
                None => "(no name)",
            },
            portrait: visit.capture().map(|capture| &capture.portrait),
        };
        draw_pair(frame, pair, painter, [now, on_file]);
    }
}
