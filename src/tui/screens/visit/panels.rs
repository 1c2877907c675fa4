//! Laying out a visit's screens, and saying what happens next.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{LineGauge, Padding, Paragraph, Wrap};

use super::{Dialog, Phase, Visit};
use crate::capture::{Finding, Step};
use crate::tui::shared::{Shared, sentence};
use crate::tui::widgets::live;
use crate::tui::widgets::painter::{Painter, Picture};
use crate::tui::widgets::theme::{ACCENT, BAD, CAUTION, GOOD, QUIET, badge, panel};

const STATUS_ROWS: u16 = 7;

impl Visit {
    pub fn draw(&self, frame: &mut Frame, area: Rect, painter: &mut Painter, shared: &Shared) {
        let split = |area: Rect, rows| {
            area.layout(&Layout::vertical([
                Constraint::Fill(1),
                Constraint::Length(rows),
            ]))
        };
        let status = match (&self.phase, &self.capture) {
            (Phase::Seating, _) => {
                let beside = live::beside(frame, area, painter, shared);
                let [status, dome] = split(beside, beside.height * 9 / 20);
                self.draw_dome(frame, dome, &shared.rig);
                status
            }
            (Phase::Comparing(comparison), Some(capture)) => {
                let [pair, status] = split(area, self.dialog.as_ref().map_or(0, |_| 6));
                comparison.draw(frame, pair, painter, &self.applicant, capture);
                status
            }
            _ => {
                let width = Constraint::Length((area.width * 3 / 10).min(area.height * 5 / 4));
                let [left, right] = area.layout(&Layout::horizontal([width, Constraint::Fill(1)]));
                let ([face, dome], [lights, status]) =
                    (split(left, left.height * 9 / 20), split(right, STATUS_ROWS));
                self.draw_face(frame, face, painter, shared);
                self.draw_dome(frame, dome, &shared.rig);
                let block = panel(&self.title());
                self.draw_thumbnails(frame, block.inner(lights), painter, &shared.rig);
                frame.render_widget(block, lights);
                status
            }
        };
        match &self.dialog {
            Some(Dialog::Reason(ask)) => ask.draw(frame, status),
            _ => self.draw_status(frame, status, shared),
        }
    }

    fn title(&self) -> String {
        let doing = if self.applicant.replace {
            "Renewing"
        } else {
            "Enrolling"
        };
        match &self.applicant.name {
            Some(name) => format!("{doing} {}, {name}", self.applicant.id),
            None => format!("{doing} {}", self.applicant.id),
        }
    }

    fn draw_face(&self, frame: &mut Frame, area: Rect, painter: &mut Painter, shared: &Shared) {
        match (&self.phase, &self.capture) {
            (Phase::Capturing(_), _) | (_, None) => live::draw(frame, area, painter, shared, false),
            (_, Some(capture)) => {
                let block = panel("Portrait");
                painter.paint(
                    &Picture::new(&capture.portrait),
                    block.inner(area),
                    frame.buffer_mut(),
                );
                frame.render_widget(block, area);
            }
        }
    }

    fn draw_status(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        let (style, label, advice) = self.headline();
        let title = match self.phase {
            Phase::Seating => self.title(),
            Phase::Capturing(_) => "Capture".into(),
            _ => "Review".into(),
        };
        let block = panel(&title).padding(Padding::horizontal(1));
        let mut inner = block.inner(area);
        frame.render_widget(block, area);
        if let Phase::Capturing(step) = self.phase {
            let [words, bar] = inner.layout(&Layout::vertical([
                Constraint::Fill(1),
                Constraint::Length(1),
            ]));
            frame.render_widget(self.progress(step, shared), bar);
            inner = words;
        }
        let mut lines = vec![Line::from_iter([
            Span::styled(format!(" {label} "), badge(style)),
            Span::raw(format!(" {advice}")),
        ])];
        if !self.remark.is_empty() {
            lines.push(Line::styled(self.remark.clone(), CAUTION));
        }
        if let (Phase::Review, None, Some(capture)) = (&self.phase, &self.dialog, &self.capture) {
            lines.extend(capture.findings.iter().map(finding));
        }
        frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: false }), inner);
    }

    fn headline(&self) -> (Style, &'static str, &'static str) {
        let is_flawless = self.capture.as_ref().is_some_and(|c| c.findings.is_empty());
        match self.phase {
            _ if self.dialog.is_some() => (CAUTION, "DISCARD?", "This capture will be lost."),
            Phase::Seating | Phase::Review if self.may_override() => {
                (BAD, "REFUSED AGAIN", "Enter tries again, o overrides.")
            }
            Phase::Seating if self.no_flash => (
                ACCENT,
                "SEATING",
                "Face in the oval, looking at the lens. Enter takes one picture, with no flashes.",
            ),
            Phase::Seating => (
                ACCENT,
                "SEATING",
                "Face in the oval, looking at the lens. Say that the lights will flash, and press Enter.",
            ),
            Phase::Capturing(_) => (ACCENT, "HOLD STILL", "Eyes open, looking at the lens."),
            Phase::Review if self.is_refused() => (BAD, "REFUSED", "Enter tries again."),
            Phase::Review if is_flawless => (GOOD, "GOOD", "Every check passed. Enter saves."),
            Phase::Review => (CAUTION, "USABLE", "Enter saves it, with these notes."),
            Phase::Saving { is_waiting: true } => (
                CAUTION,
                "NOT SAVED YET",
                "The gallery is away. The capture is kept, and will be checked for duplicates and saved when it is back. Keep this window open.",
            ),
            Phase::Saving { .. } | Phase::Comparing(_) => {
                (ACCENT, "SAVING", "Searching for this face.")
            }
            Phase::IdTaken => (
                CAUTION,
                "ID IN USE",
                "This id already has a record. Renew it, if the face is the same?",
            ),
        }
    }

    fn progress(&self, step: Step, shared: &Shared) -> LineGauge<'_> {
        // Each light, the frontal one again, and the portrait.
        let frames = if self.no_flash {
            1
        } else {
            shared.rig.lights.len() + 2
        };
        LineGauge::default()
            .ratio((self.tiles.len() as f64 + 0.5).min(frames as f64) / frames as f64)
            .label(format!("{:24}", sentence(step)))
            .filled_symbol("━")
            .filled_style(ACCENT)
            .unfilled_style(QUIET)
    }
}

fn finding(finding: &Finding) -> Line<'static> {
    let (style, sign) = if finding.flaw.refuses() {
        (BAD, '✗')
    } else {
        (CAUTION, '!')
    };
    Line::styled(format!("{sign} {}", sentence(finding)), style)
}
