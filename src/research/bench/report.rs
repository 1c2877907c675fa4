//! A benchmark's figures, as JSON and as text.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::padding::Tail;
use super::references::References;
use super::timing::{Run, STAGES};
use crate::research::Count;

/// Times are medians.
#[derive(Serialize)]
pub struct Speed {
    people: usize,
    frames: usize,
    frames_detected: usize,
    frames_matched: usize,
    stages: Vec<StageTime>,
    frame_to_decision_ms: f64,
    baseline_ms: f64,
    ratio_to_baseline: f64,
    scan_ms: f64,
    scan_gb_per_s: f64,
    memory_gb_per_s: f64,
    /// To the first decision, once the gallery has its snapshots; and to make those.
    open_ms: f64,
    first_open_ms: f64,
    resident_bytes_per_person: Option<usize>,
}

#[derive(Serialize)]
struct StageTime {
    name: &'static str,
    ms: f64,
}

impl Speed {
    pub(super) fn new(
        people: usize,
        runs: &[Run],
        [first_opening, opening]: [Duration; 2],
        resident: Option<usize>,
        (bytes, scanning): (usize, Duration),
        references: &References,
    ) -> Self {
        let decided: Vec<&Run> = runs
            .iter()
            .filter(|run| run.laps.len() == STAGES.len())
            .collect();
        let median = |time: &dyn Fn(&Run) -> Duration| {
            let mut times: Vec<Duration> = decided.iter().map(|run| time(run)).collect();
            times.sort();
            times.get(times.len() / 2).copied().map_or(f64::NAN, ms)
        };
        let whole = median(&|run| run.laps.iter().sum());
        Self {
            people,
            frames: decided.len(),
            frames_detected: runs.iter().filter(|run| run.detected).count(),
            frames_matched: runs.iter().filter(|run| run.matched).count(),
            stages: STAGES
                .iter()
                .enumerate()
                .map(|(stage, name)| StageTime {
                    name,
                    ms: median(&|run| run.laps[stage]),
                })
                .collect(),
            frame_to_decision_ms: whole,
            baseline_ms: ms(references.baseline),
            ratio_to_baseline: whole / ms(references.baseline),
            scan_ms: ms(scanning),
            scan_gb_per_s: bytes as f64 / scanning.as_secs_f64() / 1e9,
            memory_gb_per_s: references.bytes_per_second / 1e9,
            open_ms: ms(opening),
            first_open_ms: ms(first_opening),
            resident_bytes_per_person: resident.map(|bytes| bytes / people),
        }
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Among {} people, medians of {} frames ({} found by the detector, {} matched):",
            self.people, self.frames, self.frames_detected, self.frames_matched
        )?;
        let mut row =
            |name: &str, ms: f64, remark: String| writeln!(f, "  {name:<20}{ms:>8.1} ms{remark}");
        for stage in &self.stages {
            row(&format!("  {}", stage.name), stage.ms, String::new())?;
        }
        row(
            "frame to decision",
            self.frame_to_decision_ms,
            format!("   {:.2} x the baseline", self.ratio_to_baseline),
        )?;
        row("baseline f32 scan", self.baseline_ms, String::new())?;
        let (scan, memory) = (self.scan_gb_per_s, self.memory_gb_per_s);
        row(
            "shortlist's scan",
            self.scan_ms,
            format!(
                "   {scan:.1} GB/s, {:.0}% of memory's {memory:.1} GB/s",
                100.0 * scan / memory
            ),
        )?;
        row("the first opening", self.first_open_ms, String::new())?;
        let resident = self
            .resident_bytes_per_person
            .map(|bytes| format!("   {bytes} bytes resident a person"));
        row("each later one", self.open_ms, resident.unwrap_or_default())
    }
}

#[derive(Serialize)]
pub struct Accuracy {
    pub originals: usize,
    pub wrong_among_originals: Count,
    pub wrong: Count,
    pub enrolled_not_matched: Count,
    pub strangers_matched: Count,
    /// Of the probes that an exhaustive search might get right, those whose person was shortlisted.
    pub shortlisted: Count,
    /// Empty without real people to compare the padding with.
    pub padding: Vec<Tail>,
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Probes moved up to 8 px, 4 degrees and 5%:")?;
        let mut row = |label: &str, count: Count| writeln!(f, "  {label:<32}{count}");
        row(
            &format!("wrong among the first {}", self.originals),
            self.wrong_among_originals,
        )?;
        row("wrong among everyone", self.wrong)?;
        row("enrolled not matched", self.enrolled_not_matched)?;
        row("strangers matched", self.strangers_matched)?;
        row("kept by the shortlist", self.shortlisted)?;
        for Tail {
            share,
            real,
            invented,
        } in &self.padding
        {
            writeln!(
                f,
                "  {share} of strangers' cosines exceed {real:.3} among real people, and {invented:.3} with the padding"
            )?;
        }
        Ok(())
    }
}

fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
