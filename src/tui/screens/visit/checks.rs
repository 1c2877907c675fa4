//! A capture's findings, and the portrait's checks with their values and remedies.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Row, Table};
use vision::liveness::Liveness;

use crate::capture::{Capture, Flaw};
use crate::tui::widgets::theme::{BAD, CAUTION, GOOD};
use crate::tui::words::sentence;

/// Columns that one check's sign, label and value need.
const CHECK_WIDTH: u16 = 26;

/// Everything that is wrong, each with its remedy. Refusals come first.
pub fn faults(capture: &Capture) -> Vec<Line<'static>> {
    let findings = (capture.findings.iter())
        .filter(|finding| !matches!(finding.flaw, Flaw::Portrait(_)))
        .map(|finding| (finding.flaw.refuses(), sentence(finding)));
    let checks = capture.assessment.failed().map(|measured| {
        let check = measured.check;
        let refuses =
            (capture.findings.iter()).any(|f| f.flaw == Flaw::Portrait(check) && f.flaw.refuses());
        let (fault, value, remedy) = (sentence(check.fault()), measured.reading(), check.remedy());
        (refuses, format!("{fault} ({value}): {remedy}"))
    });
    let unchecked = matches!(capture.liveness, Liveness::NotChecked(_))
        .then(|| (false, format!("Liveness {}", capture.liveness)));
    let mut faults = Vec::from_iter(unchecked.into_iter().chain(findings).chain(checks));
    faults.sort_by_key(|(refuses, _)| !refuses);
    let line = |(refuses, text)| match refuses {
        true => Line::styled(format!("✗ {text}"), BAD),
        false => Line::styled(format!("! {text}"), CAUTION),
    };
    faults.into_iter().map(line).collect()
}

/// Every check, in two columns if there is room for them.
pub fn draw_table(frame: &mut Frame, area: Rect, capture: &Capture) {
    let checks = &capture.assessment.checks;
    let count = usize::from((area.width / CHECK_WIDTH).clamp(1, 2));
    let columns = Layout::horizontal(vec![Constraint::Max(CHECK_WIDTH + 6); count]).spacing(2);
    let chunks = checks.chunks(checks.len().div_ceil(count).max(1));
    for (checks, column) in chunks.zip(columns.split(area).iter()) {
        let rows = checks.iter().map(|measured| {
            let (style, sign) = if measured.passed {
                (GOOD, '✓')
            } else {
                (CAUTION, '!')
            };
            Row::new([
                Line::styled(format!("{sign} {}", measured.check.label()), style),
                Line::raw(measured.reading()).right_aligned(),
            ])
        });
        let widths = [Constraint::Fill(1), Constraint::Length(6)];
        frame.render_widget(Table::new(rows, widths), *column);
    }
}
