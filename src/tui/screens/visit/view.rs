//! Laying out a visit's screens.

use std::sync::Arc;

use image::RgbImage;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::Block;
use vision::liveness::Liveness;

use super::{Dialog, Phase, VisitScreen, checks};
use crate::capture::Capture;
use crate::tui::state::BoothState;
use crate::tui::widgets::live;
use crate::tui::widgets::painter::{Painter, Picture};
use crate::tui::widgets::theme::{BAD, CAUTION, GOOD, panel, wrapped_rows};

/// The status panel's height with its border, unless the findings need more.
const STATUS_ROWS: u16 = 7;

pub fn split_off_rows(area: Rect, rows: u16) -> [Rect; 2] {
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
        let status = match (&self.phase, self.sitting.capture()) {
            (Phase::Seating(_), _) => {
                let beside = live::beside(frame, area, painter, state);
                self.above_the_dome(frame, beside, state)
            }
            (Phase::Comparing(comparison), _) => {
                let [pair, status] = split_off_rows(area, self.dialog.as_ref().map_or(0, |_| 6));
                comparison.draw(frame, pair, painter, &self.sitting);
                status
            }
            // Nothing of anyone's record shows here.
            (Phase::Review, Some(capture)) if self.shows_applicant => {
                let block = panel("Is this portrait all right?");
                return draw_picture(frame, area, painter, block, Some(&capture.portrait));
            }
            (phase, capture) => {
                let judged = capture.filter(|_| !matches!(phase, Phase::Capturing(_)));
                let width = match judged.and(self.sitting.old_portrait.as_ref()) {
                    Some(_) => (area.width * 9 / 20).min(area.height * 2),
                    None => (area.width * 3 / 10).min(area.height * 5 / 4),
                };
                let columns = Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]);
                let [left, right] = area.layout(&columns);
                if let Some(capture) = judged {
                    self.draw_faces(frame, left, painter, capture);
                } else {
                    let camera = self.above_the_dome(frame, left, state);
                    live::draw(frame, camera, painter, state, false);
                }
                let needed = wrapped_rows(&lines, right.width - 4) + 2;
                let rows = needed.min(right.height * 3 / 5).max(STATUS_ROWS);
                let [evidence, status] = split_off_rows(right, rows);
                self.draw_evidence(frame, evidence, painter, judged, state);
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

    pub(super) fn title(&self) -> String {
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

    /// The portrait, beside the old one in a renewal, and below it what the check of liveness saw.
    fn draw_faces(&self, frame: &mut Frame, area: Rect, painter: &mut Painter, capture: &Capture) {
        let rows = capture.relief.as_ref().map_or(0, |_| area.height * 9 / 20);
        let [mut new, relief] = split_off_rows(area, rows);
        if let Some(portrait) = &self.sitting.old_portrait {
            let old;
            [new, old] = new.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
            draw_picture(frame, old, painter, panel("On file"), Some(portrait));
        }
        draw_picture(
            frame,
            new,
            painter,
            panel("Portrait"),
            Some(&capture.portrait),
        );
        let verdict = match capture.liveness {
            Liveness::Passed => Line::styled(" ✓ a live face ", GOOD),
            Liveness::Failed(attack) => Line::styled(format!(" ✗ a {} ", attack.name()), BAD),
            Liveness::NotChecked(_) => Line::styled(" ! not checked ", CAUTION),
        };
        let block = panel("Relief").title_bottom(verdict.centered());
        draw_picture(frame, relief, painter, block, capture.relief.as_ref());
    }

    /// The lights' pictures, or the portrait's checks.
    fn draw_evidence(
        &self,
        frame: &mut Frame,
        area: Rect,
        painter: &mut Painter,
        judged: Option<&Capture>,
        state: &BoothState,
    ) {
        let block = panel(&self.title());
        let inner = block.inner(area);
        frame.render_widget(block, area);
        match judged {
            Some(capture) if self.shows_checks || !self.sitting.is_sweep() => {
                checks::draw_table(frame, inner, capture)
            }
            _ if state.options.no_dome => {}
            _ => self.draw_thumbnails(frame, inner, painter, &state.rig),
        }
    }
}

fn draw_picture(
    frame: &mut Frame,
    area: Rect,
    painter: &mut Painter,
    block: Block,
    pixels: Option<&Arc<RgbImage>>,
) {
    if let Some(pixels) = pixels {
        painter.paint(&Picture::new(pixels), block.inner(area), frame.buffer_mut());
    }
    frame.render_widget(block, area);
}
