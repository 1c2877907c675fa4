//! The `eval` command: accuracy on a data set.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use serde::Serialize;

use super::tables;
use crate::cli::{Exit, Globals, output};
use crate::models;
use crate::research::{
    Dataset, Disturbance, Experiment, GroupTally, Half, Labels, Method, Tally, plot_trade_off,
};
use vision::generated::is_picture;
use vision::picture;

/// Measure accuracy on a data set, or reproduce a table or figure of the papers
///
/// DIR is Yale B, Yale A, or a folder with a folder of pictures for each person, whose first
/// picture enrolls them. Every other picture is a probe, tried twice: with its person enrolled,
/// and as a stranger. No gallery is touched.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight eval london --labels london.csv --disturb none --plot london.png\n  \
    ninelight eval yale-b --method 9pl --people 1-10 --disturb none\n  \
    ninelight eval yale-b --paper methods"
)]
pub struct Args {
    dir: PathBuf,

    /// A paper's own method, or one half of the default matcher
    #[arg(long, value_name = "M")]
    method: Option<Method>,

    /// Only those whose names end in these numbers, such as 1-10
    #[arg(long, value_name = "FIRST-LAST", value_parser = numbers)]
    people: Option<RangeInclusive<u32>>,

    /// Only this half of the people
    #[arg(long)]
    half: Option<Half>,

    /// Enroll the other half too, though their probes are not tried
    #[arg(long, requires = "half")]
    enroll_everyone: bool,

    /// A CSV file of each person's sex, age or the like, to give the figures by
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,

    /// What to move before matching [default: each in turn]
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    disturb: Vec<Disturbance>,

    /// The pictures are face crops already, as Yale B's are known to be
    #[arg(long)]
    cropped: bool,

    /// Enroll Yale B people from the frontal picture alone
    #[arg(long)]
    one_picture: bool,

    /// Search each probe among this many people, not everyone
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    gallery_size: Option<u16>,

    /// Draw misses against false matches, with the threshold marked and a curve for each label
    #[arg(long, value_name = "FILE.png")]
    plot: Option<PathBuf>,

    /// Measure the check of liveness instead: attacks accepted (APCER) and people refused (BPCER).
    /// DIR may hold Yale B people and folders with an .lp file, which are flat objects if their
    /// parent is named `flat`
    #[arg(long, conflicts_with_all = ["method", "people", "labels", "disturb", "cropped", "one_picture", "gallery_size", "paper", "plot", "out"])]
    liveness: bool,

    /// Reproduce one of the papers' tables or figures instead
    #[arg(long, value_name = "NAME", conflicts_with_all = ["method", "people", "half", "labels", "disturb", "cropped", "one_picture", "gallery_size", "plot"])]
    paper: Option<tables::Paper>,

    /// A folder for the plots
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report<'a> {
    dataset: &'a str,
    people: usize,
    method: &'a str,
    disturbed: Disturbance,
    #[serde(flatten)]
    tally: &'a Tally,
    #[serde(skip_serializing_if = "Option::is_none")]
    by_label: Option<BTreeMap<String, GroupTally>>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    if args.liveness {
        return super::liveness_eval::run(&args.dir, args.half, globals);
    }
    if let Some(paper) = args.paper {
        return tables::run(paper, &args.dir, args.out.as_deref(), globals);
    }
    let is_png = |path: &PathBuf| {
        path.extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("png"))
    };
    ensure!(
        args.plot.iter().all(is_png),
        "--plot draws a PNG; give a name that ends in .png"
    );
    let rig = globals.rig()?;
    let lights = if args.one_picture {
        vec![rig.frontal().direction]
    } else {
        rig.directions()
    };
    let mut dataset = Dataset::read(&args.dir, &lights)?;
    dataset.cropped |= args.cropped;
    if let Some(numbers) = &args.people {
        dataset.keep(numbers);
    }
    if let Some(half) = args.half {
        dataset.keep_half(half, args.enroll_everyone);
    }
    let labels = args.labels.as_deref().map(Labels::read).transpose()?;
    ensure!(
        labels
            .as_ref()
            .is_none_or(|labels| labels.names_anyone_in(&dataset)),
        "the labels name no one in the data set; separate the columns by commas, with each person's folder in the first"
    );
    let (people, probes) = (dataset.subjects.len(), dataset.probes());
    ensure!(
        people > 1 && probes > 0,
        "that leaves {people} people and {probes} probes; give at least two people, with two pictures each"
    );

    let matcher = match args.method {
        None if is_picture(&picture::open(&dataset.subjects[0].enrollment[0])?) => {
            models::practice_matcher(&rig.recognition)?
        }
        None => models::matcher(&rig.recognition)?,
        Some(Method::Embedding) => Method::Embedding.matcher(&models::matcher(&rig.recognition)?),
        Some(_) => models::practice_matcher(&rig.recognition)?,
    };
    let experiment = Experiment {
        dataset: &dataset,
        matcher,
        paper: args.method.and_then(Method::paper),
        gallery_size: args.gallery_size.map(usize::from),
    };
    let method = args.method.and_then(|method| method.to_possible_value());
    let method = method
        .as_ref()
        .map_or("default", |method| method.get_name());
    let disturbances = if args.disturb.is_empty() {
        Disturbance::value_variants()
    } else {
        &args.disturb
    };
    let mut curves = Vec::new();
    for &disturbed in disturbances {
        let label = disturbed
            .to_possible_value()
            .and_then(|value| value.get_help().map(ToString::to_string))
            .unwrap_or_default();
        let bar = output::progress("Matching", people + probes);
        let trials = experiment.run(disturbed, || bar.inc(1))?;
        bar.finish_and_clear();
        let tally = Tally::new(&trials);
        let by_label = labels
            .as_ref()
            .map(|labels| labels.tallies(&dataset, &trials));
        let mut text = format!(
            "{}, {people} people, {method} method. {label}, with 95% intervals:\n{tally}",
            dataset.name
        );
        for (label, group) in by_label.iter().flatten() {
            text += &format!("  {label}\n{group}");
        }
        globals.report(
            &Report {
                dataset: dataset.name,
                people,
                method,
                disturbed,
                tally: &tally,
                by_label,
            },
            text,
        )?;
        // Every label under every disturbance would be too many curves to read.
        let groups = labels.as_ref().filter(|_| curves.is_empty());
        let groups = groups.map(|labels| labels.groups(&dataset, &trials));
        curves.push((label, trials));
        curves.extend(groups.into_iter().flatten());
    }
    let title = format!("{}, {people} people, {method} method", dataset.name);
    let in_folder = args.out.map(|out| out.join("misses.png"));
    for path in args.plot.iter().chain(&in_folder) {
        plot_trade_off(path, &title, &curves)?;
        output::note(format_args!("Plotted in {}", path.display()));
    }
    Ok(Exit::Done)
}

fn numbers(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let range = text
        .split_once('-')
        .and_then(|(first, last)| Some(first.trim().parse().ok()?..=last.trim().parse().ok()?));
    range.ok_or("give two numbers, as in 1-10")
}
