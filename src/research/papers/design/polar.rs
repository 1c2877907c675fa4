//! The paper's polar plot: the dome as the camera sees it, with polar angle as the radius.

use std::path::Path;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Brief;
use super::search::candidates;
use crate::research::papers::Result;
use crate::research::plot;
use crate::research::plot::{COLORS, Drawn, FONT, Page};
use vision::Direction;

const SIZE: (u32, u32) = (680, 740);
const CENTER: (i32, i32) = (340, 370);
const PIXELS_A_DEGREE: f32 = 3.2;
const GRID: RGBColor = RGBColor(175, 175, 175);

#[derive(Clone, Copy)]
enum Mark {
    Designed,
    Current,
    Candidate,
    Avoided,
}

/// The `designed` lights are in channel order.
pub fn plot(
    path: &Path,
    brief: &Brief,
    designed: &[Direction],
    current: &[Direction],
) -> Result<()> {
    Ok(plot::save(path, SIZE, |page| {
        write(
            page,
            "Lights by channel, as the camera sees them",
            (CENTER.0, 28),
            22,
            &BLACK,
        )?;
        for polar in [25.0, 50.0, 75.0, 90.0] {
            page.draw(&Circle::new(CENTER, (polar * PIXELS_A_DEGREE) as i32, GRID))?;
            let label = place(Direction::from_polar(polar + 4.0, -160.0));
            write(page, &format!("{polar}°"), label, 15, &BLACK)?;
        }
        for (label, around) in [("up", 0.0), ("left", 90.0), ("right", -90.0)] {
            write(
                page,
                label,
                place(Direction::from_polar(97.0, around)),
                17,
                &BLACK,
            )?;
        }
        for light in candidates() {
            let free = brief.allows(light);
            mark(
                page,
                if free { Mark::Candidate } else { Mark::Avoided },
                place(light),
            )?;
        }
        for &light in current {
            mark(page, Mark::Current, place(light))?;
        }
        for (channel, &light) in (1..).zip(designed) {
            mark(page, Mark::Designed, place(light))?;
            write(page, &format!("{channel}"), place(light), 17, &WHITE)?;
        }
        let legend = [
            (Mark::Designed, "designed"),
            (Mark::Current, "current rig"),
            (Mark::Candidate, "candidate"),
            (Mark::Avoided, "not free"),
        ];
        for (x, (kind, label)) in (60..).step_by(155).zip(legend) {
            mark(page, kind, (x, 710))?;
            page.draw(&Text::new(label, (x + 22, 702), (FONT, 17)))?;
        }
        Ok(())
    })?)
}

fn place(light: Direction) -> (i32, i32) {
    let (left, up) = light.around().to_radians().sin_cos();
    let radius = light.polar() * PIXELS_A_DEGREE;
    (
        CENTER.0 - (radius * left).round() as i32,
        CENTER.1 - (radius * up).round() as i32,
    )
}

fn mark(page: &Page, kind: Mark, at: (i32, i32)) -> Drawn {
    Ok(match kind {
        Mark::Designed => page.draw(&Circle::new(at, 11, COLORS[0].filled())),
        Mark::Current => page.draw(&Circle::new(at, 15, COLORS[1].stroke_width(2))),
        Mark::Candidate => page.draw(&Circle::new(at, 2, GRID.filled())),
        Mark::Avoided => page.draw(&Cross::new(at, 3, BLACK)),
    }?)
}

fn write(page: &Page, text: &str, center: (i32, i32), size: u32, color: &RGBColor) -> Drawn {
    let style = (FONT, size)
        .into_font()
        .color(color)
        .pos(Pos::new(HPos::Center, VPos::Center));
    Ok(page.draw(&Text::new(text, center, style))?)
}
