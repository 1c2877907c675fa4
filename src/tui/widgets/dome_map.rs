//! A map of the dome as the camera sees it: the lens at the center, 90 degrees at the rim.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::Span;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{Canvas, Circle};

use vision::Direction;

/// Labels at directions. Where two fall on one place, the later moves aside.
pub struct DomeMap<'a>(pub Vec<(Direction, Span<'a>)>);

impl Widget for DomeMap<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        // A cell is about twice as tall as it is wide.
        let rows = area.height.min(area.width / 2);
        if rows < 3 {
            return;
        }
        let area = area.centered(Constraint::Length(2 * rows), Constraint::Length(rows));
        Canvas::default()
            .x_bounds([-1.0, 1.0])
            .y_bounds([-1.0, 1.0])
            .paint(|canvas| canvas.draw(&Circle::new(0.0, 0.0, 0.99, Color::DarkGray)))
            .render(area, buffer);

        let mut taken: Vec<Rect> = Vec::new();
        for (direction, label) in self.0 {
            let wanted = place(direction, label.width() as u16, area);
            let is_free = |spot: &Rect| !taken.iter().any(|other| other.intersects(*spot));
            let spot = [0, 1, -1, 2, -2]
                .map(|down| Rect {
                    y: wanted.y.saturating_add_signed(down),
                    ..wanted
                })
                .map(|spot| spot.clamp(area))
                .into_iter()
                .find(is_free)
                .unwrap_or(wanted);
            taken.push(spot);
            buffer.set_style(spot, Style::reset());
            label.render(spot, buffer);
        }
    }
}

fn place(direction: Direction, width: u16, area: Rect) -> Rect {
    let vector = direction.vector();
    let reach = (vector.z.clamp(-1.0, 1.0).acos() / std::f32::consts::FRAC_PI_2).min(1.0);
    let spot = vector.xy().try_normalize(1e-6).unwrap_or_default() * reach;
    let column = (1.0 + spot.x) / 2.0 * f32::from(area.width) - f32::from(width) / 2.0;
    let row = (1.0 - spot.y) / 2.0 * f32::from(area.height - 1);
    let (x, y) = (area.x + column.round() as u16, area.y + row.round() as u16);
    Rect::new(x, y, width, 1).clamp(area)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn up_is_up_ninety_around_is_the_left_and_no_label_hides_another() {
        let lights = [(0.0, 0.0, "C"), (85.0, 0.0, "U"), (85.0, 90.0, "L")];
        let labels = lights.into_iter().chain([(1.0, 0.0, "D")]);
        let map = labels.map(|(polar, around, s)| (Direction::from_polar(polar, around), s.into()));
        let mut buffer = Buffer::empty(Rect::new(0, 0, 18, 9));
        DomeMap(map.collect()).render(buffer.area, &mut buffer);
        let at = |label| {
            let index = buffer.content.iter().position(|c| c.symbol() == label);
            buffer.pos_of(index.unwrap())
        };
        assert_eq!(
            ["C", "U", "L", "D"].map(at),
            [(9, 4), (9, 0), (0, 4), (9, 5)]
        );
    }
}
