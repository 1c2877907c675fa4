//! Pictures on a terminal: its own graphics where it offers them, half blocks otherwise, and
//! shaded characters where color is not wanted.

use std::collections::HashMap;
use std::sync::Arc;

use image::{Rgb, RgbImage};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Color;
use ratatui::widgets::Widget;
use ratatui_image::picker::cap_parser::QueryStdioOptions;
use ratatui_image::picker::{Picker, ProtocolType};
use ratatui_image::protocol::Protocol;
use ratatui_image::protocol::kitty::Kitty;
use ratatui_image::{Image, Resize};

use vision::picture::Point;

/// How long a terminal that never says what graphics it has may hold up the first screen.
const QUERY_PATIENCE_MS: i32 = 700;
/// From dark to light, for a terminal with a dark background.
const SHADES: [char; 10] = [' ', '.', ':', '-', '=', '+', '*', '#', '%', '@'];

/// An upright ellipse drawn over a picture, in the picture's pixels.
#[derive(Clone, Copy, PartialEq)]
pub struct Ring {
    pub center: Point,
    pub radii: Point,
    pub color: Rgb<u8>,
}

/// What to show. The pixels are shared so that an unchanged picture is known, and not sent again.
#[derive(Clone)]
pub struct Picture {
    pixels: Arc<RgbImage>,
    center: Point,
    size: Point,
    rings: Vec<Ring>,
}

impl Picture {
    pub fn new(pixels: &Arc<RgbImage>) -> Self {
        let size = Point::new(pixels.width() as f32, pixels.height() as f32);
        Self {
            pixels: Arc::clone(pixels),
            center: size / 2.0,
            size,
            rings: Vec::new(),
        }
    }

    /// Shows only this part, in the picture's pixels.
    pub fn zoomed(self, center: Point, size: Point) -> Self {
        Self {
            center,
            size,
            ..self
        }
    }

    pub fn with_ring(mut self, ring: Ring) -> Self {
        self.rings.push(ring);
        self
    }

    fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pixels, &other.pixels)
            && (self.center, self.size, &self.rings) == (other.center, other.size, &other.rings)
    }

    fn sampled(&self, width: u32, height: u32) -> RgbImage {
        let step = Point::new(self.size.x / width as f32, self.size.y / height as f32);
        let corner = self.center - self.size / 2.0;
        RgbImage::from_fn(width, height, |x, y| {
            let (left, top) = (corner.x + x as f32 * step.x, corner.y + y as f32 * step.y);
            let middle = Point::new(left + step.x / 2.0, top + step.y / 2.0);
            let under = self.average(left, top, step);
            let pen = (0.9 * step.y).max(self.size.y / 200.0);
            let rings = self.rings.iter();
            rings.fold(under, |under, ring| ring.over(under, middle, pen))
        })
    }

    /// The mean of at most 3 x 3 pixels spread over one step, which keeps noise and cost down.
    fn average(&self, left: f32, top: f32, step: Point) -> Rgb<u8> {
        let taps = (step.y as u32).clamp(1, 3);
        let (last_x, last_y) = (self.pixels.width() - 1, self.pixels.height() - 1);
        let mut sum = [0; 3];
        for tap in 0..taps * taps {
            let x = left + step.x * ((tap % taps) as f32 + 0.5) / taps as f32;
            let y = top + step.y * ((tap / taps) as f32 + 0.5) / taps as f32;
            let pixel = self.pixels[((x as u32).min(last_x), (y as u32).min(last_y))];
            sum = [0, 1, 2].map(|c| sum[c] + u32::from(pixel[c]));
        }
        Rgb(sum.map(|total| (total / (taps * taps)) as u8))
    }
}

impl Ring {
    fn over(&self, under: Rgb<u8>, at: Point, pen: f32) -> Rgb<u8> {
        let (x, y) = (at.x - self.center.x, at.y - self.center.y);
        let reach = ((x / self.radii.x).powi(2) + (y / self.radii.y).powi(2)).sqrt();
        let pixels_off = (1.0 - 1.0 / reach.max(1e-3)).abs() * (x * x + y * y).sqrt().max(1.0);
        let cover = 0.85 * (1.0 - pixels_off / pen).max(0.0);
        Rgb([0, 1, 2].map(|c| {
            (f32::from(under[c]) * (1.0 - cover) + f32::from(self.color[c]) * cover) as u8
        }))
    }
}

enum Medium {
    Graphics(Picker),
    HalfBlocks,
    Shades,
}

pub struct Painter {
    medium: Medium,
    /// Graphics already encoded, by place: those of the last screen, and those of this one.
    shown: HashMap<Rect, (Picture, Protocol)>,
    showing: HashMap<Rect, (Picture, Protocol)>,
}

impl Painter {
    pub fn for_this_terminal() -> Self {
        if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
            return Self::without_color();
        }
        let query = QueryStdioOptions {
            timeout_ms: QUERY_PATIENCE_MS,
            ..Default::default()
        };
        match Picker::from_query_stdio_with_options(query) {
            Ok(picker) if picker.protocol_type() != ProtocolType::Halfblocks => {
                Self::new(Medium::Graphics(picker))
            }
            _ => Self::half_blocks(),
        }
    }

    pub fn half_blocks() -> Self {
        Self::new(Medium::HalfBlocks)
    }

    pub fn without_color() -> Self {
        Self::new(Medium::Shades)
    }

    fn new(medium: Medium) -> Self {
        Self {
            medium,
            shown: HashMap::new(),
            showing: HashMap::new(),
        }
    }

    /// Draws the picture as large as fits, centered and in proportion.
    pub fn paint(&mut self, picture: &Picture, area: Rect, buffer: &mut Buffer) {
        let (cell_width, cell_height) = match &self.medium {
            Medium::Graphics(picker) => (picker.font_size().width, picker.font_size().height),
            Medium::HalfBlocks | Medium::Shades => (1, 2),
        };
        let columns_a_row =
            picture.size.x / picture.size.y * f32::from(cell_height) / f32::from(cell_width);
        let area = fitted(area.intersection(buffer.area), columns_a_row);
        if area.is_empty() || picture.pixels.is_empty() {
            return;
        }
        let sampled = || {
            let width = u32::from(area.width) * u32::from(cell_width);
            picture.sampled(width, u32::from(area.height) * u32::from(cell_height))
        };
        let Medium::Graphics(picker) = &self.medium else {
            return self.paint_cells(&sampled(), area, buffer);
        };
        let unchanged = self.shown.remove(&area).filter(|(old, _)| old.is(picture));
        let encoded = unchanged.map(|(_, encoded)| encoded);
        if let Some(encoded) = encoded.or_else(|| encode(picker, sampled(), area)) {
            Image::new(&encoded).render(area, buffer);
            self.showing.insert(area, (picture.clone(), encoded));
        }
    }

    fn paint_cells(&self, pixels: &RgbImage, area: Rect, buffer: &mut Buffer) {
        // Ten shades are too few to leave any unused, so a dim picture is brightened.
        let mean = pixels.iter().map(|&code| usize::from(code)).sum::<usize>() / pixels.len();
        let white = (2 * mean).clamp(100, 256);
        for at in area.positions() {
            let (x, y) = (u32::from(at.x - area.x), 2 * u32::from(at.y - area.y));
            let halves = [pixels[(x, y)].0, pixels[(x, y + 1)].0];
            if matches!(self.medium, Medium::Shades) {
                let sum: usize = halves.as_flattened().iter().map(|&v| usize::from(v)).sum();
                buffer[at]
                    .set_char(SHADES[(sum * SHADES.len() / (6 * white)).min(SHADES.len() - 1)]);
            } else {
                // Dropping two bits keeps sensor noise from repainting every cell on every frame.
                let [upper, lower] = halves.map(|[r, g, b]| Color::Rgb(r & !3, g & !3, b & !3));
                buffer[at].set_char('▀').set_fg(upper).set_bg(lower);
            }
        }
    }

    /// Ends one screen.
    pub fn finish(&mut self, buffer: &mut Buffer) {
        self.shown = std::mem::take(&mut self.showing);
        if matches!(self.medium, Medium::Shades) {
            for cell in &mut buffer.content {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
        }
    }
}

fn fitted(area: Rect, columns_a_row: f32) -> Rect {
    let rows = f32::from(area.height).min(f32::from(area.width) / columns_a_row);
    let length = |cells: f32| Constraint::Length(cells.round() as u16);
    area.centered(length(rows * columns_a_row), length(rows))
}

fn encode(picker: &Picker, pixels: RgbImage, area: Rect) -> Option<Protocol> {
    let (image, size) = (pixels.into(), area.as_size());
    if picker.protocol_type() != ProtocolType::Kitty {
        return picker.new_protocol(image, size, Resize::Fit(None)).ok();
    }
    // Kitty keeps every picture it is sent. One id for each place makes a frame replace the last.
    let id = 1 + (u32::from(area.x) << 12 | u32::from(area.y));
    let kitty = Kitty::new(image, size, id, picker.tmux_detected(), false, false);
    kitty.ok().map(Protocol::Kitty)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Black above and white below, twice as wide as it is high.
    fn painted(mut painter: Painter) -> Buffer {
        let pixels = RgbImage::from_fn(80, 40, |_, y| Rgb([if y < 20 { 0 } else { 255 }; 3]));
        let mut buffer = Buffer::empty(Rect::new(0, 0, 8, 4));
        painter.paint(&Picture::new(&Arc::new(pixels)), buffer.area, &mut buffer);
        painter.finish(&mut buffer);
        buffer
    }

    #[test]
    fn a_picture_keeps_its_proportions_with_and_without_color() {
        let plain = Buffer::with_lines(["        ", "        ", "@@@@@@@@", "        "]);
        assert_eq!(painted(Painter::without_color()), plain);
        let blocks = painted(Painter::half_blocks());
        let colors = [0, 1, 2].map(|row| blocks[(3, row)].fg);
        let (black, white) = (Color::Rgb(0, 0, 0), Color::Rgb(252, 252, 252));
        assert_eq!(colors, [Color::Reset, black, white]);
    }

    #[test]
    fn a_terminal_with_graphics_is_sent_graphics() {
        for (protocol, start) in [
            (ProtocolType::Sixel, "\x1bP"),
            (ProtocolType::Kitty, "\x1b_G"),
            (ProtocolType::Iterm2, "\x1b]1337"),
        ] {
            let mut picker = Picker::halfblocks();
            picker.set_protocol_type(protocol);
            let buffer = painted(Painter::new(Medium::Graphics(picker)));
            assert!(buffer[(0, 1)].symbol().contains(start), "{protocol:?}");
        }
    }
}
