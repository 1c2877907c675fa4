//! A page of labelled pictures.

use std::path::Path;

use plotters::prelude::*;

use super::Result;
use crate::research::plot;
use crate::research::plot::FONT;
use vision::picture::Plane;

const TILE: (usize, usize) = (252, 288);
const GAP: usize = 16;
const TITLE_HEIGHT: usize = 52;
const LABEL_HEIGHT: usize = 34;
const MOST_COLUMNS: usize = 5;
const LEAST_COLUMNS: usize = 3;

pub struct Tile {
    label: String,
    /// Red, green and blue as shown, from 0 to 1.
    bands: [Plane; 3],
}

impl Tile {
    pub fn color(label: impl Into<String>, bands: [Plane; 3]) -> Self {
        Self {
            label: label.into(),
            bands,
        }
    }

    pub fn gray(label: impl Into<String>, shown: Plane) -> Self {
        Self::color(label, [shown.clone(), shown.clone(), shown])
    }

    /// Linear light, encoded for a screen with `white` at full scale.
    pub fn light(label: impl Into<String>, light: &Plane, white: f32) -> Self {
        Self::gray(label, light.map(|value| (value / white).max(0.0).sqrt()))
    }

    /// From black for the least value to white for the greatest, but for a few strays.
    pub fn stretched(label: impl Into<String>, values: &Plane) -> Self {
        let (low, high) = (values.quantile(0.001), values.quantile(0.999));
        Self::gray(label, values.map(|value| (value - low) / (high - low)))
    }

    /// Mid-gray is zero, lighter is positive and darker is negative.
    pub fn signed(label: impl Into<String>, values: &Plane) -> Self {
        let reach = white_of(&values.map(f32::abs));
        Self::gray(label, values.map(|value| 0.5 + 0.5 * value / reach))
    }

    fn pixels(&self) -> Vec<u8> {
        let bands = self
            .bands
            .each_ref()
            .map(|band| band.resized(TILE.0, TILE.1).to_gray().into_raw());
        (0..TILE.0 * TILE.1)
            .flat_map(|pixel| bands.each_ref().map(|band| band[pixel]))
            .collect()
    }
}

/// A level that only glints pass.
pub fn white_of(picture: &Plane) -> f32 {
    (1.1 * picture.quantile(0.995)).max(f32::MIN_POSITIVE)
}

pub fn save(path: &Path, title: &str, tiles: &[Tile]) -> Result<()> {
    let rows = tiles.len().div_ceil(MOST_COLUMNS).max(1);
    let columns = tiles.len().div_ceil(rows).max(LEAST_COLUMNS);
    let corner = |column: usize, row: usize| {
        let (x, y) = (
            GAP + column * (TILE.0 + GAP),
            TITLE_HEIGHT + row * (TILE.1 + LABEL_HEIGHT),
        );
        (x as i32, y as i32)
    };
    let (width, height) = corner(columns, rows);
    Ok(plot::save(path, (width as u32, height as u32), |page| {
        page.draw(&Text::new(title, (GAP as i32, GAP as i32), (FONT, 22)))?;
        for (nth, tile) in tiles.iter().enumerate() {
            let (x, y) = corner(nth % columns, nth / columns);
            let size = (TILE.0 as u32, TILE.1 as u32);
            let picture: Option<BitMapElement<_>> =
                BitMapElement::with_owned_buffer((x, y), size, tile.pixels());
            page.draw(&picture.ok_or("a tile has the wrong size")?)?;
            page.draw(&Text::new(
                tile.label.as_str(),
                (x, y + TILE.1 as i32 + 5),
                (FONT, 17),
            ))?;
        }
        Ok(())
    })?)
}
