//! Misses against false matches as the threshold moves, and the chart of that.

use std::path::Path;

use plotters::prelude::*;

use super::plot::{self, COLORS, Drawn, FONT, Page, PlotError};
use super::{Count, Trial};

/// The share of false matches, in percent, at the right of each chart.
const MOST_STRANGERS: f32 = 20.0;
const MOST_IMPOSTORS: f32 = 2.0;

/// Percent missed against percent of false matches.
struct Curve {
    points: Vec<(f32, f32)>,
    at_threshold: (f32, f32),
}

impl Curve {
    /// From each probe's `own` score if it has one, and the highest `false_scores` of so many `tries`.
    fn new(own: &[Option<f32>], mut false_scores: Vec<f32>, tries: usize, threshold: f32) -> Self {
        false_scores.sort_by(|a, b| b.total_cmp(a));
        let point = |threshold: f32| {
            let count = false_scores.partition_point(|&score| score >= threshold);
            let missed = Count::among(own, |own| own.is_none_or(|own| own < threshold));
            (Count { count, of: tries }.percent(), missed.percent())
        };
        // The axis is logarithmic, so the ranks may grow apart.
        let ranks = std::iter::successors(Some(0), |rank| Some(rank + 1 + rank / 50));
        Self {
            points: (ranks.map_while(|rank| false_scores.get(rank).copied().map(point))).collect(),
            at_threshold: point(threshold),
        }
    }

    fn of_identification(trials: &[Trial]) -> Option<Self> {
        let stranger = trials.iter().find_map(|trial| trial.as_stranger.as_ref())?;
        let own = Vec::from_iter(trials.iter().map(|trial| trial.own_score));
        let strangers = trials.iter().filter_map(Trial::stranger_score).collect();
        Some(Self::new(&own, strangers, trials.len(), stranger.threshold))
    }

    fn of_verification(trials: &[Trial]) -> Option<Self> {
        let each = || trials.iter().map(|trial| trial.at_enrollment.as_ref());
        let threshold = each().flatten().next()?.as_impostor.threshold;
        let own = Vec::from_iter(each().map(|one| one?.renewal_score));
        let impostors = each().flatten().flat_map(|one| &one.as_impostor.candidates);
        let pairs = trials.iter().map(|trial| trial.others().count()).sum();
        Some(Self::new(
            &own,
            impostors.map(|one| one.score).collect(),
            pairs,
            threshold,
        ))
    }
}

/// Draws a curve for each named group of trials, one against one and one against many.
pub fn plot_trade_off(
    path: &Path,
    title: &str,
    groups: &[(String, Vec<Trial>)],
) -> Result<(), PlotError> {
    let curves = |curve: fn(&[Trial]) -> Option<Curve>| {
        let each = groups.iter().enumerate();
        Vec::from_iter(each.filter_map(|(nth, (_, trials))| Some((nth, curve(trials)?))))
    };
    let charts = [
        (
            ["Impostors verified, %", "Renewals refused, %"],
            MOST_IMPOSTORS,
            curves(Curve::of_verification),
        ),
        (
            ["Strangers matched, %", "Enrolled people missed, %"],
            MOST_STRANGERS,
            curves(Curve::of_identification),
        ),
    ];
    let charts = Vec::from_iter(charts.iter().filter(|chart| !chart.2.is_empty()));
    let legend_height = 24 * (groups.len().min(60).div_ceil(3) as u32 + 2);
    plot::save(path, (1280, 520 + legend_height), |page| {
        let (top, legend) = page.split_vertically(520);
        let panels = top
            .titled(title, (FONT, 22))?
            .split_evenly((1, charts.len().max(1)));
        for (panel, (axes, most, curves)) in panels.iter().zip(&charts) {
            draw_chart(panel, *axes, *most, curves)?;
        }
        let note = "A dot marks the threshold in force. On the left edge, it has no false match.";
        legend.draw(&Text::new(note, (80, 0), (FONT, 16)))?;
        for (nth, (name, _)) in groups.iter().enumerate() {
            let (x, y) = (80 + 400 * (nth % 3) as i32, 30 + 24 * (nth / 3) as i32);
            let line = [(x, y + 7), (x + 24, y + 7)];
            legend.draw(&PathElement::new(line, color(nth).stroke_width(3)))?;
            legend.draw(&Text::new(name.as_str(), (x + 32, y), (FONT, 16)))?;
        }
        Ok(())
    })
}

/// Black for the first, which is everyone, and then the six colors and darker shades of them.
fn color(nth: usize) -> RGBColor {
    let Some(nth) = nth.checked_sub(1) else {
        return BLACK;
    };
    let RGBColor(red, green, blue) = COLORS[nth % COLORS.len()];
    let shade = |value: u8| match nth / COLORS.len() % 3 {
        0 => value,
        1 => value / 2,
        _ => value / 2 + 128,
    };
    RGBColor(shade(red), shade(green), shade(blue))
}

fn draw_chart(panel: &Page, [x, y]: [&str; 2], most: f32, curves: &[(usize, Curve)]) -> Drawn {
    let shown =
        |curve: &Curve| Vec::from_iter(curve.points.iter().copied().filter(|at| at.0 <= most));
    let points = curves.iter().flat_map(|(_, curve)| shown(curve));
    let least = points.clone().map(|at| at.0).fold(most / 20.0, f32::min) / 2.0;
    let marks = curves.iter().map(|(_, curve)| curve.at_threshold);
    let highest = points.chain(marks).map(|at| at.1).fold(1.0, f32::max);
    let mut chart = ChartBuilder::on(panel)
        .margin(18)
        .x_label_area_size(48)
        .y_label_area_size(64)
        .build_cartesian_2d((least..most).log_scale(), 0.0..1.1 * highest)?;
    let plain = |value: &f32| ((value * 1e6).round() / 1e6).to_string();
    (chart.configure_mesh().x_desc(x).y_desc(y))
        .x_labels(5)
        .x_label_formatter(&plain)
        .label_style((FONT, 16))
        .max_light_lines(0)
        .draw()?;
    for (nth, curve) in curves.iter().rev() {
        // Between two false matches only the misses change, so the curve is a staircase.
        let points = shown(curve);
        let steps = (points.windows(2)).flat_map(|two| [two[0], (two[0].0, two[1].1), two[1]]);
        chart.draw_series(LineSeries::new(steps, color(*nth).stroke_width(2)))?;
        let mark = (
            curve.at_threshold.0.clamp(least, most),
            curve.at_threshold.1,
        );
        chart.draw_series([Circle::new(mark, 6, color(*nth).filled())])?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_passes_through_its_mark_and_an_unusable_probe_is_always_missed() {
        let own = [Some(0.9), Some(0.45), Some(0.2), None];
        let curve = Curve::new(&own, vec![0.1, 0.5, 0.4], 100, 0.4);
        assert_eq!(curve.points, [(1.0, 75.0), (2.0, 50.0), (3.0, 25.0)]);
        assert_eq!(curve.at_threshold, (2.0, 50.0));
    }
}
