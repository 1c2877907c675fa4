//! Charts and labelled pictures, as PNG files.

use std::error::Error;
use std::ops::Range;
use std::path::{Path, PathBuf};

use image::RgbImage;
use plotters::coord::Shift;
use plotters::prelude::*;

pub const FONT: &str = "sans-serif";

/// Okabe and Ito's colors, which color-blind readers can tell apart.
pub const COLORS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

pub type Page<'a> = DrawingArea<BitMapBackend<'a>, Shift>;
pub type Drawn = Result<(), Box<dyn Error + Send + Sync>>;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {path:?}: {cause}; choose a folder that you may write to")]
pub struct PlotError {
    path: PathBuf,
    cause: Box<dyn Error + Send + Sync>,
}

/// Lets `draw` fill a white page, and saves that, making its folder if need be. It may show
/// a face, so only its owner can read it.
pub fn save(
    path: &Path,
    (width, height): (u32, u32),
    draw: impl FnOnce(&Page) -> Drawn,
) -> Result<(), PlotError> {
    let render = || -> Drawn {
        plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
            .map_err(|_| "bad font")?;
        let mut pixels = RgbImage::from_pixel(width, height, [255; 3].into());
        draw(&BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area())?;
        let mut png = std::io::Cursor::new(Vec::new());
        pixels.write_to(&mut png, image::ImageFormat::Png)?;
        store::atomic_file::create_private_folder(path.parent().unwrap_or(path))?;
        Ok(store::atomic_file::write(path, png.get_ref())?)
    };
    render().map_err(|cause| PlotError {
        path: path.to_owned(),
        cause,
    })
}

pub struct Axis<'a> {
    pub label: &'a str,
    pub range: Range<f32>,
}

pub struct Curve {
    pub label: String,
    pub points: Vec<(f32, f32)>,
}

/// Saves a line chart.
pub fn curves(
    path: &Path,
    title: &str,
    x: Axis,
    y: Axis,
    curves: &[Curve],
) -> Result<(), PlotError> {
    save(path, (800, 520), |page| {
        let mut chart = ChartBuilder::on(page)
            .caption(title, (FONT, 22))
            .margin(18)
            .x_label_area_size(48)
            .y_label_area_size(64)
            .build_cartesian_2d(x.range, y.range)?;
        chart
            .configure_mesh()
            .x_desc(x.label)
            .y_desc(y.label)
            .label_style((FONT, 16))
            .max_light_lines(0)
            .draw()?;
        for (curve, color) in curves.iter().zip(COLORS.iter().cycle()) {
            let pen = color.stroke_width(2);
            chart
                .draw_series(LineSeries::new(curve.points.iter().copied(), pen))?
                .label(&curve.label)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen));
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::UpperRight)
            .label_font((FONT, 16));
        Ok(legend
            .background_style(WHITE)
            .border_style(BLACK.mix(0.3))
            .draw()?)
    })
}
