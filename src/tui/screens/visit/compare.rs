//! Two portraits side by side, for the operator to decide whether they are one person.

use std::sync::Arc;

use image::RgbImage;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Color;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};

use crate::booth::OnFile;
use crate::capture::Capture;
use crate::enrollment::Applicant;
use crate::gallery::{Person, PersonId};
use crate::tui::shared::{enrolled_on, name_of};
use crate::tui::widgets::painter::{Painter, Picture};
use crate::tui::widgets::theme::{CAUTION, badge, panel};

/// A likely duplicate, or a renewal whose face is not the one on file.
pub struct Comparison {
    pub id: PersonId,
    person: Option<Person>,
    score: f32,
    is_renewal: bool,
    portrait: Option<Arc<RgbImage>>,
}

impl Comparison {
    pub fn new(id: PersonId, score: f32, is_renewal: bool) -> Box<Self> {
        Box::new(Self {
            id,
            person: None,
            score,
            is_renewal,
            portrait: None,
        })
    }

    pub fn fetched(&mut self, on_file: OnFile) {
        if on_file.person.id == self.id {
            self.person = Some(on_file.person);
            self.portrait = on_file.portrait;
        }
    }

    pub fn keys(&self) -> Vec<(&'static str, &'static str)> {
        match self.is_renewal {
            true => vec![
                ("Esc", "different people: discard"),
                ("o", "same person: renew"),
                ("r", "retake"),
            ],
            false => vec![
                ("Esc", "same person: discard"),
                ("o", "different people: save"),
                ("r", "retake"),
            ],
        }
    }

    pub fn question(&self) -> &'static str {
        match self.is_renewal {
            true => "How do you know that this is the same person?",
            false => "How do you know that these are different people?",
        }
    }

    pub fn draw(
        &self,
        frame: &mut Frame,
        area: Rect,
        painter: &mut Painter,
        applicant: &Applicant,
        capture: &Capture,
    ) {
        let [top, pair] = area.layout(&Layout::vertical([
            Constraint::Length(2),
            Constraint::Fill(1),
        ]));
        let (label, finding) = match self.is_renewal {
            true => (
                " NOT VERIFIED ",
                "This face does not match the record it would replace",
            ),
            false => (
                " LIKELY DUPLICATE ",
                "This face is on file under another id",
            ),
        };
        let words = format!(
            " {finding} (score {:.2}). Is it the same person?",
            self.score.max(0.0)
        );
        let headline = Line::from_iter([Span::styled(label, badge(CAUTION)), Span::raw(words)]);
        frame.render_widget(Paragraph::new(headline).wrap(Wrap { trim: false }), top);

        let now = format!("Now: {}", applicant.id);
        let then = format!(
            "On file since {}: {}",
            self.person
                .as_ref()
                .map(|person| enrolled_on(person).to_string())
                .unwrap_or_default(),
            self.id
        );
        let name = match &applicant.name {
            Some(name) => name.as_str(),
            None if self.is_renewal => self.person.as_ref().map_or("", name_of),
            None => "(no name)",
        };
        let sides = [
            (now, name, Some(&capture.portrait)),
            (
                then,
                self.person.as_ref().map_or("", name_of),
                self.portrait.as_ref(),
            ),
        ];
        let halves: [Rect; 2] = pair.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
        for ((title, name, portrait), half) in sides.into_iter().zip(halves) {
            let block = panel(&title)
                .title_bottom(Line::styled(format!(" {name} "), Color::Reset).centered());
            if let Some(portrait) = portrait {
                painter.paint(
                    &Picture::new(portrait),
                    block.inner(half),
                    frame.buffer_mut(),
                );
            }
            frame.render_widget(block, half);
        }
    }
}
