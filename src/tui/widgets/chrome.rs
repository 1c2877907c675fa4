//! What surrounds every screen: the booth's state above, any trouble, and the keys below.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};

use super::theme::{ACCENT, BAD, CAUTION, GOOD, Keys, QUIET, badge, key_rows, wrapped_rows};
use crate::acquisition::DeviceError;
use crate::booth::GalleryStatus;
use crate::tui::state::BoothState;
use crate::tui::words::{sentence, some_of};

/// Columns and rows.
const SMALLEST_WINDOW: (u16, u16) = (60, 20);

pub struct Chrome<'a> {
    pub state: &'a BoothState,
    pub keys: Keys,
    /// The simulator's own line of keys.
    pub simulator: Option<Line<'static>>,
    /// Whether to show lasting warnings, for which a visit has no room.
    pub shows_cautions: bool,
}

impl Chrome<'_> {
    /// Gives the area that is left for the screen, unless the window is too small for one.
    pub fn draw(self, frame: &mut Frame) -> Option<Rect> {
        let area = frame.area();
        if area.width < SMALLEST_WINDOW.0 || area.height < SMALLEST_WINDOW.1 {
            let text = "Enlarge this window to 80x24. Ctrl-C quits.";
            frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: true }), area);
            return None;
        }
        let (troubles, keys) = (self.troubles(), key_rows(&self.keys, area.width));
        let [top, trouble, body, simulator, bottom] = area.layout(&Layout::vertical([
            Constraint::Length(1),
            Constraint::Length(wrapped_rows(&troubles, area.width).min(area.height / 3)),
            Constraint::Fill(1),
            Constraint::Length(u16::from(self.simulator.is_some())),
            Constraint::Length(keys.len() as u16),
        ]));
        self.draw_header(frame, top);
        frame.render_widget(Paragraph::new(troubles).wrap(Wrap { trim: false }), trouble);
        frame.render_widget(self.simulator, simulator);
        frame.render_widget(Paragraph::new(keys), bottom);
        Some(body)
    }

    fn draw_header(&self, frame: &mut Frame, area: Rect) {
        let state = self.state;
        let calibration = state.rig.calibration_label(jiff::Timestamp::now());
        let rig = match &state.rig.calibration {
            _ if state.options.no_dome => Span::styled("no dome: one picture", CAUTION),
            Some(_) => Span::raw(calibration),
            None => Span::styled(calibration, CAUTION),
        };
        let gallery = match &state.gallery {
            GalleryStatus::Ready(summary) => Span::raw(format!("{} enrolled", summary.enrolled)),
            GalleryStatus::Opening => Span::styled("opening gallery", CAUTION),
            GalleryStatus::Rebuilding { .. } => Span::styled("updating gallery", CAUTION),
            GalleryStatus::Stalled | GalleryStatus::Failed(_) => Span::styled("✗ gallery", BAD),
        };
        let devices = match (&state.devices, &state.gallery) {
            (None, _) => Span::styled("○ connecting", CAUTION),
            (Some(Err(DeviceError::Camera(_))), _) => Span::styled("✗ camera", BAD),
            (Some(Err(DeviceError::Dome(_))), _) => Span::styled("✗ dome", BAD),
            _ if state.is_lit => Span::styled("● light on", CAUTION),
            (_, GalleryStatus::Ready(_)) => Span::styled("● ready", GOOD),
            _ => Span::styled("○ waiting", CAUTION),
        };
        let dot = || Span::styled(" · ", QUIET);
        let status = Line::from(vec![rig, dot(), gallery, dot(), devices, Span::raw(" ")]);
        let width = Constraint::Length(status.width() as u16);
        let halves = Layout::horizontal([Constraint::Fill(1), width]).spacing(1);
        let [left, right] = area.layout(&halves);
        let name = match (&self.simulator, state.office.is_practice) {
            (_, true) => "practice gallery",
            (Some(_), false) => "simulated dome",
            (None, false) => &state.booth_name,
        };
        let title = [
            Span::styled(" ninelight ", badge(ACCENT)),
            Span::raw(format!(" {name}")),
        ];
        frame.render_widget(Line::from_iter(title), left);
        frame.render_widget(status, right);
    }

    /// The most urgent first.
    fn troubles(&self) -> Vec<Line<'static>> {
        let state = self.state;
        let devices = match &state.devices {
            _ if state.is_stopped() => {
                let how = self.simulator.as_ref().map_or("", |_| " (f, Enter)");
                Some(format!(
                    "Stop button pressed. Release it{how}, then press c to continue."
                ))
            }
            Some(Err(error)) => Some(format!("{}. Reconnecting…", sentence(error))),
            _ => None,
        };
        let (gallery, damaged) = match &state.gallery {
            GalleryStatus::Stalled => {
                let text = "The gallery is not answering. If this lasts, check its server or disk.";
                (Some(text.into()), &[][..])
            }
            GalleryStatus::Failed(error) => (Some(sentence(error)), &[][..]),
            GalleryStatus::Ready(summary) => (None, &summary.damaged[..]),
            _ => (None, &[][..]),
        };
        let damaged = (!damaged.is_empty()).then(|| {
            let remedy = "`ninelight gallery restore` repairs it from a backup";
            format!(
                "Damaged record, so not recognized: {}. {remedy}.",
                some_of(damaged)
            )
        });
        let cautions = (damaged.into_iter())
            .chain(state.office.cautions.iter().map(sentence))
            .filter(|_| self.shows_cautions);
        let faults = devices.into_iter().chain(gallery);
        let warnings = state.notice.clone().into_iter().chain(cautions);
        (faults.map(|text| flagged(BAD, text)))
            .chain(warnings.map(|text| flagged(CAUTION, text)))
            .collect()
    }
}

fn flagged(style: Style, text: String) -> Line<'static> {
    Line::from_iter([
        Span::styled(" ! ", badge(style)),
        Span::styled(format!(" {text}"), style),
    ])
}
