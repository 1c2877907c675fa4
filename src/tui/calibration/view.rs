//! Draws the guided calibration.

use image::Rgb;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::symbols::Marker;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Axis, Chart, Dataset, GraphType, Paragraph, Wrap};

use super::state::{CalibrationScreen, StepStatus};
use crate::calibration::{CalibrationStep, Measurement};
use crate::rig::Response;
use crate::tui::widgets::dome_map::DomeMap;
use crate::tui::widgets::painter::{Painter, Picture, Ring};
use crate::tui::widgets::theme::{
    ACCENT, BAD, CAUTION, GOOD, QUIET, STRONG, badge, key_help, panel,
};
use vision::picture::Point;

const SET_UP: &str = "Hold the mirror ball where the face goes, in the middle of the picture, with the \
                      gray card touching its back and square to the camera. Stand clear: the lights will flash.";

pub fn draw(state: &CalibrationScreen, frame: &mut Frame, painter: &mut Painter) {
    let body = body(state);
    // Space for nine lights and the view keeps the picture the same size from step to step.
    let results = Constraint::Length(2 + body.height().clamp(10, 12) as u16);
    let line = Constraint::Length(1);
    let rows = [line, line, Constraint::Fill(1), results, line];
    let [title, steps, pictures, results, keys] = Layout::vertical(rows).areas(frame.area());
    frame.render_widget(heading(state), title);
    frame.render_widget(step_list(state), steps);

    let block = panel(CalibrationStep::ALL[state.current].title());
    let has_figure = matches!(
        state.progress(),
        StepStatus::Done(Measurement::Response(_) | Measurement::Sphere(..))
    );
    let [live, figure] =
        Layout::horizontal([Constraint::Fill(1), Constraint::Fill(has_figure.into())])
            .areas(pictures);
    draw_live(state, frame, painter, live);
    draw_figure(state, frame, figure);
    let text = Paragraph::new(body).wrap(Wrap { trim: false });
    frame.render_widget(text.block(block.title_bottom(footnote(state))), results);
    match &state.notice {
        Some(notice) => frame.render_widget(Span::styled(format!(" {notice}"), CAUTION), keys),
        None => frame.render_widget(key_row(state), keys),
    }
}

fn heading(state: &CalibrationScreen) -> Line<'_> {
    let mut spans = vec![Span::styled(" ninelight calibrate ", STRONG)];
    spans.extend(
        state
            .simulated
            .then(|| Span::styled(" SIMULATED ", badge(CAUTION))),
    );
    spans.push(Span::raw(format!(" {}", state.in_force)));
    spans.extend(state.unsaved.then(|| Span::styled("  (unsaved)", CAUTION)));
    spans.into()
}

fn step_list(state: &CalibrationScreen) -> Line<'static> {
    let steps = CalibrationStep::ALL.iter().zip(&state.steps).enumerate();
    let spans = steps.map(|(nth, (step, progress))| {
        let (mark, style) = match progress {
            StepStatus::Waiting => (' ', STRONG),
            StepStatus::Running => ('…', ACCENT),
            StepStatus::Done(_) => ('✓', GOOD),
            StepStatus::Failed(_) => ('✗', BAD),
        };
        let style = if nth == state.current {
            badge(style)
        } else {
            style
        };
        Span::styled(format!(" {} {} {mark} ", nth + 1, step.title()), style)
    });
    spans.collect()
}

fn draw_live(state: &CalibrationScreen, frame: &mut Frame, painter: &mut Painter, area: Rect) {
    let block = panel("Camera");
    let inside = block.inner(area);
    frame.render_widget(block, area);
    let Some(pixels) = &state.picture else {
        return frame.render_widget(Line::styled("no picture yet", QUIET).centered(), inside);
    };
    let mut picture = Picture::new(pixels);
    if let StepStatus::Done(Measurement::Sphere(ball, ..)) = state.progress() {
        picture = picture
            .zoomed(ball.center, Point::repeat(3.0 * ball.radius))
            .with_ring(Ring {
                center: ball.center,
                radii: Point::repeat(ball.radius),
                color: Rgb([80, 220, 120]),
            });
    }
    painter.paint(&picture, inside, frame.buffer_mut());
}

fn draw_figure(state: &CalibrationScreen, frame: &mut Frame, area: Rect) {
    match state.progress() {
        StepStatus::Done(Measurement::Response(response)) => draw_curve(response, frame, area),
        StepStatus::Done(Measurement::Sphere(_, lights, _)) => {
            let measured = lights.iter().map(|light| {
                let style = if light.advice.is_some() {
                    CAUTION
                } else {
                    GOOD
                };
                (
                    light.direction,
                    Span::styled(light.channel.to_string(), style.patch(STRONG)),
                )
            });
            let astray = lights.iter().filter(|light| light.advice.is_some());
            let intended = astray.map(|light| (light.intended, Span::styled("+", ACCENT)));
            let block = panel("Measured, and + intended");
            frame.render_widget(
                DomeMap(measured.chain(intended).collect()),
                block.inner(area),
            );
            frame.render_widget(block, area);
        }
        _ => {}
    }
}

fn draw_curve(response: &Response, frame: &mut Frame, area: Rect) {
    let codes = (0..=u8::MAX).step_by(3).map(f32::from);
    let points: Vec<(f64, f64)> = codes
        .map(|code| (response.light_at(code).into(), code.into()))
        .collect();
    let curve = Dataset::default()
        .marker(Marker::Braille)
        .graph_type(GraphType::Line);
    let chart = Chart::new(vec![curve.style(ACCENT).data(&points)])
        .x_axis(Axis::default().bounds([0.0, 1.0]))
        .y_axis(Axis::default().bounds([0.0, 255.0]).labels(["0", "255"]));
    frame.render_widget(chart.block(panel("Code against light")), area);
}

fn body(state: &CalibrationScreen) -> Text<'static> {
    let purpose = match CalibrationStep::ALL[state.current] {
        CalibrationStep::Timing => "Times how long the camera takes to show a change of light.",
        CalibrationStep::Response => {
            "Steps through the exposures to learn the camera's tone curve."
        }
        CalibrationStep::Strength => {
            "Reads each light's strength in the ball, and its fall-off on the card."
        }
        CalibrationStep::Sphere(_) => {
            "Finds each light's direction and the camera's view, and says what to move."
        }
    };
    match state.progress() {
        StepStatus::Waiting => [purpose, "", SET_UP].into_iter().collect(),
        StepStatus::Running => [
            purpose,
            "",
            "Measuring, for about ten seconds. Keep clear of the dome.",
        ]
        .into_iter()
        .collect(),
        StepStatus::Done(measurement) => measurement.lines().into_iter().collect(),
        StepStatus::Failed(findings) => {
            let lines = findings.iter().flat_map(|finding| {
                [
                    Line::styled(format!("✗ {}", finding.problem), BAD),
                    Line::raw(finding.remedy.clone()),
                ]
            });
            lines.collect()
        }
    }
}

fn footnote(state: &CalibrationScreen) -> &'static str {
    match state.progress() {
        StepStatus::Done(Measurement::Sphere(..)) => {
            " As the sitter faces; forward is toward the camera. Repeat after moving. "
        }
        _ => "",
    }
}

fn key_row(state: &CalibrationScreen) -> Line<'static> {
    let mut keys = match state.progress() {
        StepStatus::Waiting => vec![("Enter", "measure"), ("←→", "step")],
        StepStatus::Running => vec![("Esc", "stop")],
        StepStatus::Failed(_) => vec![("Enter", "try again"), ("←→", "step")],
        StepStatus::Done(_) if state.is_last() => vec![("r", "repeat"), ("←→", "step")],
        StepStatus::Done(_) => vec![("Enter", "next step"), ("r", "repeat"), ("←→", "step")],
    };
    keys.extend(state.unsaved.then_some(("s", "save")));
    keys.push(("q", "quit"));
    key_help(&keys)
}
