//! The panel that says how a visit stands, and what happens next.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{LineGauge, Padding, Paragraph, Wrap};
use vision::liveness::{Attack, Liveness};

use super::view::split_off_rows;
use super::{Dialog, Phase, VisitScreen, checks};
use crate::capture::{LightChoice, Step};
use crate::tui::state::BoothState;
use crate::tui::widgets::theme::{ACCENT, BAD, CAUTION, GOOD, badge, gauge, panel};
use crate::tui::words::sentence;

impl VisitScreen {
    pub(super) fn draw_status(
        &self,
        frame: &mut Frame,
        area: Rect,
        lines: Vec<Line>,
        state: &BoothState,
    ) {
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

    pub(super) fn status(&self, state: &BoothState) -> Vec<Line<'static>> {
        let faults = match (&self.phase, &self.dialog, self.sitting.capture()) {
            (Phase::Review, None, Some(capture)) => checks::faults(capture),
            _ => Vec::new(),
        };
        let (style, label, advice) = self.headline(faults.is_empty(), state);
        let detail = match (&self.phase, &self.dialog) {
            (Phase::Seating(Some(countdown)), _) => {
                (countdown.seconds_left()).map(|left| format!(": STARTS IN {left}"))
            }
            (Phase::Seating(None) | Phase::Review, None) => self.sitting.attack().map(|attack| {
                match attack {
                    Attack::Print => ": A PRINT",
                    Attack::Screen => ": A SCREEN",
                    Attack::Replay => ": A REPLAY",
                }
                .into()
            }),
            _ => None,
        };
        let mut lines = vec![Line::from_iter([
            Span::styled(
                format!(" {label}{} ", detail.unwrap_or_default()),
                badge(style),
            ),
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
        let sitting = &self.sitting;
        let is_live = sitting.capture().is_some_and(|capture| capture.liveness == Liveness::Passed);
        match self.phase {
            _ if matches!(self.dialog, Some(Dialog::Presence)) => (CAUTION, "LOOK AT THE SEAT",
                "Liveness was not checked. Is this very person in the seat, and not a print or a screen?"),
            _ if self.dialog.is_some() => (CAUTION, "DISCARD?", "This capture will be lost."),
            Phase::Seating(None) | Phase::Review if sitting.visit.may_offer_override() =>
                (BAD, "REFUSED AGAIN", "Enter tries again, o overrides."),
            Phase::Seating(None) if sitting.attack().is_some() => (BAD, "REFUSED", "Enter tries again."),
            Phase::Seating(None) => (ACCENT, "SEATING",
                "Nothing starts until you press Enter, or a to start when they sit still."),
            Phase::Seating(_) => (ACCENT, "SEATING", match sitting.lights {
                _ if state.options.no_dome =>
                    "Looking at the lens, in even light. One picture is taken when they are still.",
                _ if self.is_for_portrait =>
                    "Face in the oval, looking at the lens. Another portrait is taken when they are still.",
                LightChoice::Sweep =>
                    "Face in the oval, looking at the lens. Say that the lights will flash when they are still.",
                LightChoice::Gentle =>
                    "Face in the oval, looking at the lens. Say that the light will change slowly when they are still.",
                LightChoice::Steady =>
                    "Face in the oval, looking at the lens. One picture is taken when they are still, with no flashes.",
            }),
            Phase::Capturing(_) => (ACCENT, "HOLD STILL", "Eyes open, looking at the lens."),
            Phase::Review if !sitting.may_save() => (BAD, "REFUSED", "Enter tries again."),
            Phase::Review if is_flawless && is_live => (GOOD, "GOOD", "Every check passed. Enter saves."),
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
        // A sweep ends with the portrait. The frame under way counts as half.
        let frames = self.sitting.lights.frames(&state.rig) + usize::from(self.sitting.is_sweep());
        gauge(2 * self.tiles.len() + 1, 2 * frames).label(format!("{:24}", sentence(step)))
    }
}
