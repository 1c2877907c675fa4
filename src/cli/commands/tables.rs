//! The papers' tables and figures, under `eval`.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::cli::{Exit, Globals, output};
use crate::research::Count;
use crate::research::papers::dimensions;
use crate::research::papers::dimensions::{Errors, Figure};
use crate::research::papers::{YalePerson, derivatives, measures, methods};
use crate::rig::Channel;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Paper {
    /// The first paper's Table 1: error by method and lighting subset (DIR is Yale B)
    Methods,
    /// Its Figure 7: error against the number of lights, and a dead light's cost (DIR is Yale B)
    Dimensions,
    /// The second paper's Table 1: error by measure (DIR is PIE)
    Measures,
    /// Its Figure 2: derivatives of log irradiance on a mean face (DIR is Yale B)
    Derivatives,
}

pub fn run(paper: Paper, dir: &Path, out: Option<&Path>, globals: &Globals) -> Result<Exit> {
    match paper {
        Paper::Methods => compare_methods(dir, globals)?,
        Paper::Dimensions => count_lights(dir, out, globals)?,
        Paper::Measures => compare_measures(dir, globals)?,
        Paper::Derivatives => show_derivatives(dir, out, globals)?,
    }
    Ok(Exit::Done)
}

fn compare_methods(dir: &Path, globals: &Globals) -> Result<()> {
    let mut sitters = YalePerson::read_all(dir)?;
    sitters.truncate(methods::PEOPLE);
    let rows = methods::table(&sitters, &output::progress("Matching", 0))?;
    let title = format!(
        "Nine Points of Light, Table 1, on {} people: wrong [the paper's]",
        sitters.len()
    );
    print(
        globals,
        &title,
        &["method", "subsets 1 and 2", "subset 3", "subset 4"],
        &rows,
        |row| {
            let cells =
                (0..3).map(|nth| beside(row.wrong[nth], row.paper_percent.map(|paper| paper[nth])));
            [row.method.to_owned()].into_iter().chain(cells).collect()
        },
    )?;
    output::note("The last two rows leave their nine enrollment pictures out of the probes.");
    Ok(())
}

fn count_lights(dir: &Path, out: Option<&Path>, globals: &Globals) -> Result<()> {
    let (sitters, rig) = (YalePerson::read_all(dir)?, globals.rig()?);
    ensure!(
        rig.lights.len() <= Channel::ON_BOARD.into(),
        "this rig has more than the board's {} lights; give a rig that the board can drive",
        Channel::ON_BOARD
    );
    let figure = Figure::measure(&sitters, &rig, &output::progress("Matching", 0))?;
    let heads = [
        "9PL real, wrong",
        "subspace, wrong",
        "subspace, not matched",
    ];
    let cells = |first: &[String], errors: &Errors| {
        let counts = [
            errors.real_9pl_wrong,
            errors.default_wrong,
            errors.default_not_matched,
        ];
        [first, &counts.map(share)].concat()
    };
    let title = format!(
        "Nine Points of Light, Figure 7, on {} people: the first lights alone, subsets 1 to 4",
        sitters.len()
    );
    print(
        globals,
        &title,
        &[&["lights", "9PL rendered, wrong"], &heads[..]].concat(),
        &figure.first_lights,
        |row| {
            cells(
                &[row.lights.to_string(), share(row.rendered_9pl_wrong)],
                &row.errors,
            )
        },
    )?;
    let title = "What a dead light costs those enrolled without it: all five subsets";
    print(
        globals,
        title,
        &[&["dead light"], &heads[..]].concat(),
        &figure.dead_lights,
        |row| {
            cells(
                &[row
                    .dead_light
                    .map_or("none".into(), |channel| channel.to_string())],
                &row.errors,
            )
        },
    )?;
    output::note(format_args!(
        "The paper: still reasonably good with five lights, and noticeably worse with fewer.\n\
         The subspace is asked one probe in {}.",
        dimensions::SAMPLING
    ));
    plotted(out, "dimensions.png", |path| Ok(figure.plot(path)?))
}

fn compare_measures(dir: &Path, globals: &Globals) -> Result<()> {
    let rows = measures::table(dir, &output::progress("Matching", 0))?;
    let title = "The min of log gradients, Table 1, with gallery f11";
    print(
        globals,
        title,
        &["set", "measure", "wrong [the paper's]"],
        &rows,
        |row| {
            vec![
                row.set.into(),
                row.measure.into(),
                beside(row.wrong, row.paper_percent),
            ]
        },
    )?;
    output::note(
        "The paper's rows for gallery f01 (18.5%, 3.2% and 0.3%) are not reproduced: \
         the copy of PIE that this was built for has no f01, the picture without flash.",
    );
    Ok(())
}

fn show_derivatives(dir: &Path, out: Option<&Path>, globals: &Globals) -> Result<()> {
    let sitters = YalePerson::read_all(dir)?;
    let rows = derivatives::measure(&sitters, &output::progress("Recovering shapes", 0))?;
    let title = format!(
        "The min of log gradients, Figure 2, on the mean face of {} people",
        sitters.len()
    );
    let heads = [
        "lighting",
        "pictures",
        "deviation",
        "kurtosis",
        "within 0.1 deviation of 0",
    ];
    print(globals, &title, &heads, &rows, |row| {
        vec![
            row.lighting.into(),
            row.pictures.to_string(),
            format!("{:.3}", row.standard_deviation),
            format!("{:.1}", row.kurtosis),
            format!("{:.1}%", row.percent_near_zero),
        ]
    })?;
    output::note(format_args!(
        "A Gaussian has a kurtosis of {}, and {:.1}% so near 0.\n\
         The paper: peaked at zero, and falling off much faster than a Gaussian.",
        derivatives::GAUSSIAN_KURTOSIS,
        derivatives::GAUSSIAN_PERCENT_NEAR_ZERO
    ));
    plotted(out, "derivatives.png", |path| {
        Ok(derivatives::plot(path, &rows)?)
    })
}

fn share(count: Count) -> String {
    format!("{:4.1}% ({}/{})", count.percent(), count.count, count.of)
}

fn beside(ours: Count, paper: Option<f32>) -> String {
    paper.map_or_else(
        || share(ours),
        |paper| format!("{} [{paper:.1}]", share(ours)),
    )
}

/// Prints a JSON line for each row, or else a table with its columns lined up.
fn print<R: Serialize>(
    globals: &Globals,
    title: &str,
    heads: &[&str],
    rows: &[R],
    cells: impl Fn(&R) -> Vec<String>,
) -> Result<()> {
    if globals.json {
        return rows.iter().try_for_each(output::json);
    }
    let heads = heads.iter().map(ToString::to_string).collect();
    let lines: Vec<Vec<String>> = [heads].into_iter().chain(rows.iter().map(cells)).collect();
    let width = |column: usize| {
        lines
            .iter()
            .map(|line| line[column].len())
            .max()
            .unwrap_or(0)
    };
    output::line(format_args!("{title}\n"))?;
    for line in &lines {
        let padded = line
            .iter()
            .enumerate()
            .map(|(column, cell)| format!("{cell:0$}   ", width(column)));
        output::line(padded.collect::<String>().trim_end())?;
    }
    output::line("")
}

fn plotted(out: Option<&Path>, name: &str, plot: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    match out.map(|folder| folder.join(name)) {
        Some(path) => {
            plot(&path)?;
            output::note(format_args!("Plotted in {}", path.display()));
        }
        None => output::note("Add --out DIR for the plot."),
    }
    Ok(())
}
