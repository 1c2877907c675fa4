//! The live picture, with the seating guide and what to tell the sitter.

use image::Rgb;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use crate::tui::state::BoothState;
use crate::tui::widgets::painter::{Painter, Picture, Ring};
use crate::tui::widgets::theme::{CAUTION, GOOD, QUIET, badge, panel};
use crate::tui::words::sentence;
use vision::face::{NoFace, guide};
use vision::matching::Unusable;
use vision::picture::Point;

/// In face window units: the oval that a well-seated head fills, and the height shown around it.
const OVAL_CENTER: Point = Point::new(84.0, 56.0);
const OVAL_RADII: Point = Point::new(142.0, 192.0);
const SHOWN_HEIGHT: f32 = 420.0;

/// Draws the camera on the left, and gives the area beside it.
pub fn beside(frame: &mut Frame, area: Rect, painter: &mut Painter, state: &BoothState) -> Rect {
    let width = Constraint::Length((area.width * 9 / 20).min(2 * area.height));
    let [camera, rest] = area.layout(&Layout::horizontal([width, Constraint::Fill(1)]));
    draw(frame, camera, painter, state, true);
    rest
}

pub fn draw(
    frame: &mut Frame,
    area: Rect,
    painter: &mut Painter,
    state: &BoothState,
    is_guiding: bool,
) {
    let (advice, color) = advice(state);
    let mut block = panel("Camera");
    if is_guiding && state.picture.is_some() {
        block = block.title_bottom(Line::from(advice).centered());
    }
    let inner = block.inner(area);
    frame.render_widget(block, area);
    let Some(pixels) = &state.picture else {
        let middle = inner.centered_vertically(Constraint::Length(1));
        return frame.render_widget(Line::styled("no picture", QUIET).centered(), middle);
    };
    // A webcam alone has no seat to guide anyone into.
    if state.options.no_dome {
        return painter.paint(&Picture::new(pixels), inner, frame.buffer_mut());
    }
    let pose = guide(pixels.width() as usize, pixels.height() as usize);
    let (center, height) = (pose.apply(OVAL_CENTER), SHOWN_HEIGHT * pose.scale());
    let width = height * f32::from(inner.width) / f32::from(2 * inner.height.max(1));
    let size = Point::new(width.min(pixels.width() as f32), height);
    let mut picture = Picture::new(pixels).zoomed(center, size);
    if is_guiding {
        let radii = OVAL_RADII * pose.scale();
        picture = picture.with_ring(Ring {
            center,
            radii,
            color,
        });
    }
    painter.paint(&picture, inner, frame.buffer_mut());
}

fn advice(state: &BoothState) -> (Span<'static>, Rgb<u8>) {
    let warning = |text: String| {
        (
            Span::styled(format!(" {text} "), badge(CAUTION)),
            Rgb([240, 190, 60]),
        )
    };
    match (state.sighting.face, state.sighting.prompt) {
        (Ok(_), _) if state.options.no_dome => {
            (Span::styled(" ✓ face found ", GOOD), Rgb([170; 3]))
        }
        (Ok(_), None) => (Span::styled(" ✓ well seated ", GOOD), Rgb([80, 210, 130])),
        (Ok(_), Some(prompt)) => warning(sentence(prompt)),
        (Err(Unusable::NoFace(NoFace::SecondFace)), _) => warning("One person at a time".into()),
        (Err(Unusable::TooSmall), _) => warning("Move closer".into()),
        (Err(_), _) => (
            Span::raw(if state.options.no_dome {
                " face the camera "
            } else {
                " bring the face into the oval "
            }),
            Rgb([170; 3]),
        ),
    }
}
