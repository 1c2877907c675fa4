//! The day's figures for each booth.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Padding, Paragraph, Wrap};

use super::screen::{Route, Screen};
use crate::booth::{Event, GalleryCommand};
use crate::tui::state::BoothState;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::theme::{Keys, QUIET, STRONG, panel};
use crate::tui::words::date;
use office::report::BoothReport;

pub struct ReportScreen {
    day: Date,
    /// `None` until read.
    booths: Option<Vec<BoothReport>>,
    /// How many booths have been scrolled past.
    scrolled: usize,
}

impl ReportScreen {
    pub fn today() -> Self {
        Self {
            day: date(Timestamp::now()),
            booths: None,
            scrolled: 0,
        }
    }

    fn turn_to(&mut self, day: Date, state: &mut BoothState) {
        (self.day, self.booths) = (day.min(date(Timestamp::now())), None);
        self.reload(state);
    }
}

impl Screen for ReportScreen {
    fn keys(&self, _: &BoothState) -> Keys {
        vec![("←→", "another day"), ("↑↓", "scroll"), ("Esc", "back")]
    }

    fn press(&mut self, key: KeyEvent, state: &mut BoothState) -> Option<Route> {
        let count = self.booths.as_ref().map_or(0, Vec::len);
        match key.code {
            KeyCode::Left => self.turn_to(self.day.yesterday().ok()?, state),
            KeyCode::Right => self.turn_to(self.day.tomorrow().ok()?, state),
            KeyCode::Up => self.scrolled = self.scrolled.saturating_sub(1),
            KeyCode::Down if self.scrolled + 1 < count => self.scrolled += 1,
            KeyCode::Esc | KeyCode::Char('q' | 'd') => return Some(Route::Home),
            _ => {}
        }
        None
    }

    fn hear(&mut self, event: Event, _: &mut BoothState) -> Option<Route> {
        match event {
            Event::Report(day, booths) if day == self.day => self.booths = Some(booths),
            _ => {}
        }
        None
    }

    fn reload(&mut self, state: &mut BoothState) {
        state.send(GalleryCommand::Report(self.day));
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &mut Painter, _: &BoothState) {
        let lines = match self.booths.as_deref() {
            None => vec![Line::raw("Reading…")],
            Some([]) => vec![Line::raw("Nothing is recorded yet.")],
            Some(booths) => booths
                .iter()
                .skip(self.scrolled)
                .flat_map(describe)
                .collect(),
        };
        let block =
            panel(&self.day.strftime("%A %Y-%m-%d").to_string()).padding(Padding::horizontal(1));
        frame.render_widget(
            Paragraph::new(lines)
                .wrap(Wrap { trim: false })
                .block(block),
            area,
        );
    }
}

fn describe(report: &BoothReport) -> [Line<'static>; 7] {
    let BoothReport {
        enrollments,
        renewals,
        liveness_not_checked,
        referred,
        retakes,
        repeats,
        overrides,
        open_cases,
        ..
    } = report;
    let median = (report.median_seconds).map(|seconds| format!("   Median time {seconds:.0} s"));
    let causes = (report.refusals.iter())
        .map(|(cause, count)| format!("{} {count}", cause.replace('_', " ")));
    let refusals = match Vec::from_iter(causes).join(", ") {
        causes if causes.is_empty() => "none".into(),
        causes => causes,
    };
    let when = |time: Option<Timestamp>| {
        let local = time.map(|time| time.to_zoned_datetime(TimeZone::system()));
        local.map_or("never".into(), |time| {
            time.strftime("%Y-%m-%d %H:%M").to_string()
        })
    };
    let (seen, calibrated) = (when(report.last_seen), when(report.calibrated));
    [
        Line::styled(report.booth.clone(), STRONG),
        Line::raw(format!(
            "  Enrollments {enrollments}   Of which renewals {renewals}{}",
            median.unwrap_or_default()
        )),
        Line::raw(format!(
            "  Referred {referred}   Overrides {overrides}   Open cases {open_cases}"
        )),
        Line::raw(format!(
            "  Retakes {retakes}   New attempts {repeats}   Liveness not checked {liveness_not_checked}"
        )),
        Line::raw(format!("  Refusals: {refusals}")),
        Line::styled(
            format!("  Last seen {seen}, calibrated {calibrated}"),
            QUIET,
        ),
        Line::default(),
    ]
}
