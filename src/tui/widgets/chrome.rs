//! What surrounds every screen: the booth's state above, any trouble, and the keys below.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};

use crate::acquisition::DeviceError;
use crate::dome::DomeError;
use crate::tui::shared::{Shared, sentence};
use crate::tui::sim_controls::SimControls;
use crate::tui::widgets::theme::{ACCENT, BAD, CAUTION, GOOD, QUIET, badge, key_help};

const LEAST: (u16, u16) = (60, 20);

pub fn is_stopped(shared: &Shared) -> bool {
    shared.devices == Some(Err(DomeError::Stopped.into()))
}

/// Gives the room that is left for the screen, unless the window is too small for one.
pub fn draw(
    frame: &mut Frame,
    shared: &Shared,
    keys: &[(&str, &str)],
    stage: Option<&SimControls>,
    stage_has_keys: bool,
) -> Option<Rect> {
    let area = frame.area();
    if area.width < LEAST.0 || area.height < LEAST.1 {
        let text = "Enlarge this window to 80x24. Ctrl-C quits.";
        frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: true }), area);
        return None;
    }
    let troubles = troubles(shared, stage.is_some());
    // Wrapping at words can waste the end of each row.
    let rows = |line: &Line| (line.width() as u16).div_ceil(area.width - 8).min(3);
    let [top, trouble, body, simulator, bottom] = area.layout(&Layout::vertical([
        Constraint::Length(1),
        Constraint::Length(troubles.iter().map(rows).sum()),
        Constraint::Fill(1),
        Constraint::Length(u16::from(stage.is_some())),
        Constraint::Length(1),
    ]));
    header(frame, top, shared, stage.is_some());
    frame.render_widget(Paragraph::new(troubles).wrap(Wrap { trim: false }), trouble);
    if let Some(stage) = stage {
        frame.render_widget(stage.line(stage_has_keys), simulator);
    }
    frame.render_widget(key_help(keys), bottom);
    Some(body)
}

fn header(frame: &mut Frame, area: Rect, shared: &Shared, is_simulated: bool) {
    let (style, devices) = match &shared.devices {
        None => (CAUTION, "○ connecting"),
        Some(Ok(())) if shared.is_lit => (CAUTION, "● light on"),
        Some(Ok(())) => (GOOD, "● ready"),
        Some(Err(DeviceError::Camera(_))) => (BAD, "✗ camera"),
        Some(Err(DeviceError::Dome(_))) => (BAD, "✗ dome"),
    };
    let enrolled = match &shared.enrolled {
        None => Span::styled("opening gallery", CAUTION),
        Some(Ok(count)) => Span::raw(format!("{count} enrolled")),
        Some(Err(_)) => Span::styled("✗ gallery", BAD),
    };
    let calibration = shared.rig.calibration_label(jiff::Timestamp::now());
    let calibrated = shared
        .rig
        .calibration
        .as_ref()
        .map_or(CAUTION, |_| Style::new());
    let dot = || Span::styled(" · ", QUIET);
    let state = Line::from(vec![
        Span::styled(calibration, calibrated),
        dot(),
        enrolled,
        dot(),
        Span::styled(devices, style),
        Span::raw(" "),
    ]);
    let width = Constraint::Length(state.width() as u16);
    let [left, right] = area.layout(&Layout::horizontal([Constraint::Fill(1), width]).spacing(1));
    let name = if is_simulated {
        "simulated dome"
    } else {
        &shared.booth_name
    };
    let title = [
        Span::styled(" ninelight ", badge(ACCENT)),
        Span::raw(format!(" {name}")),
    ];
    frame.render_widget(Line::from_iter(title), left);
    frame.render_widget(state, right);
}

fn troubles(shared: &Shared, is_simulated: bool) -> Vec<Line<'static>> {
    let devices = match &shared.devices {
        _ if is_stopped(shared) => {
            let how = if is_simulated { " (f, Enter)" } else { "" };
            Some(format!(
                "Stop button pressed. Release it{how}, then press c to continue."
            ))
        }
        Some(Err(error)) => Some(format!("{}. Reconnecting…", sentence(error))),
        _ => None,
    };
    let gallery = shared.enrolled.clone().and_then(Result::err).map(sentence);
    let line = |text| {
        Line::from_iter([
            Span::styled(" ! ", badge(BAD)),
            Span::styled(format!(" {text}"), BAD),
        ])
    };
    devices.into_iter().chain(gallery).map(line).collect()
}
