//! Laying out a visit's screens, and saying what happens next.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{LineGauge, Padding, Paragraph, Wrap};

use super::{Dialog, Phase, VisitScreen, checks};
use crate::capture::Step;
use crate::tui::state::BoothState;
use crate::tui::widgets::live;
use crate::tui::widgets::painter::{Painter, Picture};
use crate::tui::widgets::theme::{ACCENT, BAD, CAUTION, GOOD, badge, gauge, panel, wrapped_rows};
use crate::tui::words::sentence;

/// The status panel's height with its border, unless the findings need more.
const STATUS_ROWS: u16 = 7;

fn split_off_rows(area: Rect, rows: u16) -> [Rect; 2] {
    area.layout(&Layout::vertical([
        Constraint::Fill(1),
        Constraint::Length(rows),
    ]))
}

impl VisitScreen {
    pub(super) fn draw_visit(
        &self,
        frame: &mut Frame,
        area: Rect,
        painter: &mut Painter,
        state: &BoothState,
    ) {
        let lines = self.status(state);
        let status = match &self.phase {
            Phase::Seating(_) => {
                let beside = live::beside(frame, area, painter, state);
                self.above_the_dome(frame, beside, state)
            }
            Phase::Comparing(comparison) => {
                let [pair, status] = split_off_rows(area, self.dialog.as_ref().map_or(0, |_| 6));
                comparison.draw(frame, pair, painter, &self.sitting);
                status
            }
            _ => {
                let width = Constraint::Length((area.width * 3 / 10).min(area.height * 5 / 4));
                let [left, right] = area.layout(&Layout::horizontal([width, Constraint::Fill(1)]));
                let face = self.above_the_dome(frame, left, state);
                self.draw_face(frame, face, painter, state);
                let needed = wrapped_rows(&lines, right.width - 4) + 2;
                let rows = needed.min(right.height * 3 / 5).max(STATUS_ROWS);
                let [evidence, status] = split_off_rows(right, rows);
                self.draw_evidence(frame, evidence, painter, state);
                status
            }
        };
        match &self.dialog {
            Some(Dialog::Reason(ask)) => ask.draw(frame, status),
            _ => self.draw_status(frame, status, lines, state),
        }
    }

    /// Draws the map of the dome, if there is a dome, and gives the area above it.
    fn above_the_dome(&self, frame: &mut Frame, area: Rect, state: &BoothState) -> Rect {
        if state.options.no_dome {
            return area;
        }
        let [above, dome] = split_off_rows(area, area.height * 9 / 20);
        self.draw_dome(frame, dome, &state.rig);
        above
    }

    fn title(&self) -> String {
        let applicant = &self.sitting.visit.applicant;
        let doing = if applicant.replace {
            "Renewing"
        } else {
            "Enrolling"
        };
        match &applicant.name {
            Some(name) => format!("{doing} {}, {name}", applicant.id),
            None => format!("{doing} {}", applicant.id),
        }
    }

    fn draw_face(&self, frame: &mut Frame, area: Rect, painter: &mut Painter, state: &BoothState) {
        match (&self.phase, self.sitting.capture()) {
            (Phase::Capturing(_), _) | (_, None) => live::draw(frame, area, painter, state, false),
            (_, Some(capture)) => {
                let (block, picture) = (panel("Portrait"), Picture::new(&capture.portrait));
                painter.paint(&picture, block.inner(area), frame.buffer_mut());
                frame.render_widget(block, area);
            }
        }
    }

    /// The lights' pictures, or the portrait's checks.
    fn draw_evidence(
        &self,
        frame: &mut Frame,
        area: Rect,
        painter: &mut Painter,
        state: &BoothState,
    ) {
        let block = panel(&self.title());
        let inner = block.inner(area);
        frame.render_widget(block, area);
        let judged =
            (self.sitting.capture()).filter(|_| !matches!(self.phase, Phase::Capturing(_)));
        match judged {
            Some(capture) if self.shows_checks || self.sitting.no_flash => {
                checks::draw_table(frame, inner, capture);
            }
            _ if state.options.no_dome => {}
            _ => self.draw_thumbnails(frame, inner, painter, &state.rig),
        }
    }

    fn draw_status(&self, frame: &mut Frame, area: Rect, lines: Vec<Line>, state: &BoothState) {
        let title = match self.phase {
            Phase::Seating(_) => self.title(),
            Phase::Capturing(_) => "Capture".into(),
            _ => "Review".into(),
        };
        let mut block = panel(&title).padding(Padding::horizontal(1));
        if self.sitting.may_record {
            block = block.title_bottom(Line::styled(" ● recorded ", BAD).right_aligned());
        }
        let mut inner = block.inner(area);
        frame.render_widget(block, area);
        if let Phase::Capturing(step) = self.phase {
            let [words, bar] = split_off_rows(inner, 1);
            frame.render_widget(self.progress(step, state), bar);
            inner = words;
        }
        frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: false }), inner);
    }

    fn status(&self, state: &BoothState) -> Vec<Line<'static>> {
        let faults = match (&self.phase, &self.dialog, self.sitting.capture()) {
            (Phase::Review, None, Some(capture)) => checks::faults(capture),
            _ => Vec::new(),
        };
        let (style, label, advice) = self.headline(faults.is_empty(), state);
        let label = match &self.phase {
            Phase::Seating(Some(countdown)) => (countdown.seconds_left())
                .map_or(label.into(), |left| format!("{label}: STARTS IN {left}")),
            _ => label.to_owned(),
        };
        let mut lines = vec![Line::from_iter([
            Span::styled(format!(" {label} "), badge(style)),
            Span::raw(format!(" {advice}")),
        ])];
        lines.extend((!self.remark.is_empty()).then(|| Line::styled(self.remark.clone(), CAUTION)));
        lines.extend(faults);
        if matches!(self.phase, Phase::Seating(None) | Phase::Review)
            && self.sitting.may_use_steady_light()
        {
            lines.push(Line::raw(
                "Press l for one picture, under the steady light.",
            ));
        }
        lines
    }

    #[rustfmt::skip]
    fn headline(&self, is_flawless: bool, state: &BoothState) -> (Style, &'static str, &'static str) {
        match self.phase {
            _ if self.dialog.is_some() => (CAUTION, "DISCARD?", "This capture will be lost."),
            Phase::Seating(None) | Phase::Review if self.sitting.visit.may_offer_override() =>
                (BAD, "REFUSED AGAIN", "Enter tries again, o overrides."),
            Phase::Seating(None) => (ACCENT, "SEATING",
                "Nothing starts until you press Enter, or a to start when they sit still."),
            Phase::Seating(_) if state.options.no_dome => (ACCENT, "SEATING",
                "Looking at the lens, in even light. One picture is taken when they are still."),
            Phase::Seating(_) if self.sitting.no_flash => (ACCENT, "SEATING",
                "Face in the oval, looking at the lens. One picture is taken when they are still, with no flashes."),
            Phase::Seating(_) => (ACCENT, "SEATING",
                "Face in the oval, looking at the lens. Say that the lights will flash when they are still."),
            Phase::Capturing(_) => (ACCENT, "HOLD STILL", "Eyes open, looking at the lens."),
            Phase::Review if !self.sitting.may_save() => (BAD, "REFUSED", "Enter tries again."),
            Phase::Review if is_flawless => (GOOD, "GOOD", "Every check passed. Enter saves."),
            Phase::Review => (CAUTION, "USABLE", "Enter saves it, with these notes."),
            Phase::Saving { is_waiting } if is_waiting || state.gallery.is_in_trouble() => (CAUTION, "NOT SAVED YET",
                "Cannot reach the gallery. The capture is kept, and will be checked for duplicates and \
                 saved when it is back. Keep this window open."),
            Phase::Saving { .. } | Phase::Comparing(_) => (ACCENT, "SAVING", "Searching for this face."),
            Phase::IdTaken =>
                (CAUTION, "ID IN USE", "This id already has a record. Renew it, if the face is the same?"),
        }
    }

    fn progress(&self, step: Step, state: &BoothState) -> LineGauge<'static> {
        // Each light, the frontal one again, and the portrait. The one under way counts as half.
        let frames = if self.sitting.no_flash {
            1
        } else {
            state.rig.lights.len() + 2
        };
        gauge(2 * self.tiles.len() + 1, 2 * frames).label(format!("{:24}", sentence(step)))
    }
}
