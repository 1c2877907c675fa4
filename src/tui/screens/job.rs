//! A piece of work on the records: the question before it, its progress, and how it ended.

use std::path::PathBuf;

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Padding, Paragraph, Wrap};

use crate::booth::{Done, GalleryCommand, Job, JobError, JobProgress};
use crate::import::Imported;
use crate::tui::state::BoothState;
use crate::tui::widgets::ask::{Ask, Reply};
use crate::tui::widgets::theme::{ACCENT, BAD, CAUTION, GOOD, Keys, gauge, panel};
use crate::tui::words::{sentence, some_of};
use store::PersonId;

const ROWS: u16 = 6;

/// Makes a job of the operator's answer, or says what is wrong with the answer.
type Build = Box<dyn Fn(&str) -> Result<Job, Box<dyn std::error::Error>>>;

pub struct JobPanel {
    title: &'static str,
    question: Option<(Ask, Build)>,
    can_stop: bool,
    progress: Option<(usize, usize)>,
    /// An import's refused files, and the first of them to show.
    refusals: Vec<String>,
    scrolled: usize,
    outcome: Option<Result<Done, JobError>>,
}

impl JobPanel {
    pub fn start(title: &'static str, job: Job, state: &mut BoothState) -> Box<Self> {
        let mut panel = Self::new(title, None);
        panel.run(job, state);
        panel
    }

    pub fn ask(
        title: &'static str,
        question: impl Into<String>,
        suggestion: String,
        build: impl Fn(&str) -> Result<Job, Box<dyn std::error::Error>> + 'static,
    ) -> Box<Self> {
        let ask = Ask::new(title, question, suggestion);
        Self::new(title, Some((ask, Box::new(build))))
    }

    fn new(title: &'static str, question: Option<(Ask, Build)>) -> Box<Self> {
        Box::new(Self {
            title,
            question,
            can_stop: false,
            progress: None,
            refusals: Vec::new(),
            scrolled: 0,
            outcome: None,
        })
    }

    fn run(&mut self, job: Job, state: &mut BoothState) {
        (self.question, self.can_stop) = (None, job.can_stop());
        state.send(GalleryCommand::Start(job));
    }

    pub fn is_typing(&self) -> bool {
        self.question.is_some()
    }

    pub fn is_running(&self) -> bool {
        self.question.is_none() && self.outcome.is_none()
    }

    pub fn keys(&self) -> Keys {
        let scroll = (!self.refusals.is_empty()).then_some(("↑↓", "scroll"));
        let leave = match self.outcome {
            _ if self.is_typing() => return Ask::KEYS.into(),
            Some(_) => Some(("Enter", "close")),
            None => self.can_stop.then_some(("Esc", "stop")),
        };
        scroll.into_iter().chain(leave).collect()
    }

    /// Says whether the operator has closed it.
    pub fn press(&mut self, key: KeyEvent, state: &mut BoothState) -> bool {
        if let Some((ask, build)) = &mut self.question {
            match ask.press(key) {
                Reply::Pending => {}
                Reply::Cancelled => return true,
                Reply::Text(text) => match build(text) {
                    Ok(job) => self.run(job, state),
                    Err(objection) => ask.object(objection),
                },
            }
            return false;
        }
        match key.code {
            KeyCode::Up => self.scrolled = self.scrolled.saturating_sub(1),
            KeyCode::Down if self.scrolled + 1 < self.refusals.len() => self.scrolled += 1,
            KeyCode::Esc if self.is_running() => state.send(GalleryCommand::Abandon),
            KeyCode::Enter | KeyCode::Esc => return !self.is_running(),
            _ => {}
        }
        false
    }

    pub fn paste(&mut self, keys: Vec<KeyEvent>, state: &mut BoothState) {
        match &mut self.question {
            Some((ask, _)) => ask.paste(keys),
            None => state.ignore_text(),
        }
    }

    pub fn advance(&mut self, progress: JobProgress) {
        self.progress = Some(match progress {
            JobProgress::Counted { done, total } => (done, total),
            JobProgress::Imported(step) => {
                if let Imported::Refused(_, why) = step.outcome {
                    let name = step.path.file_name().unwrap_or_default();
                    let line = step
                        .line
                        .map(|line| format!("line {line}, "))
                        .unwrap_or_default();
                    self.refusals
                        .push(format!("✗ {line}{}: {why}", name.display()));
                }
                (step.done, step.total)
            }
        });
    }

    pub fn finish(&mut self, outcome: Result<Done, JobError>, state: &mut BoothState) {
        if let Ok(done) = &outcome {
            state.note(GOOD, describe(done).0);
        }
        self.outcome = Some(outcome);
    }

    pub fn rows(&self, available: u16) -> u16 {
        match self.refusals.is_empty() {
            true => ROWS + u16::from(self.progress.is_some()),
            false => available,
        }
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        if let Some((ask, _)) = &self.question {
            return ask.draw(frame, area);
        }
        let block = panel(self.title).border_style(ACCENT);
        let block = block.padding(Padding::horizontal(1));
        let bar_rows = Constraint::Length(self.progress.is_some().into());
        let [bar, words] =
            (block.inner(area)).layout(&Layout::vertical([bar_rows, Constraint::Fill(1)]));
        frame.render_widget(block, area);
        frame.render_widget(self.progress.map(|(done, total)| gauge(done, total)), bar);
        let mut lines = match self
            .outcome
            .as_ref()
            .map(|outcome| outcome.as_ref().map(describe))
        {
            None => vec![Line::raw("Working…")],
            Some(Ok((done, remark))) => {
                let remark = (!remark.is_empty()).then(|| Line::raw(remark));
                Vec::from_iter(
                    [Line::styled(format!("✓ {done}."), GOOD)]
                        .into_iter()
                        .chain(remark),
                )
            }
            Some(Err(why)) => vec![Line::styled(format!("✗ {}", sentence(why)), BAD)],
        };
        let shown = self.refusals[self.scrolled..]
            .iter()
            .take(words.height.into());
        lines.extend(shown.map(|why| Line::styled(why, CAUTION)));
        frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: true }), words);
    }
}

/// What was done, and anything more to know about it.
fn describe(done: &Done) -> (String, String) {
    let plain = |done| (done, String::new());
    let left_out = |damaged: &[PersonId]| match damaged {
        [] => String::new(),
        _ => format!("Damaged, and partly left out: {}. ", some_of(damaged)),
    };
    match done {
        Done::Erased(id) => (
            format!("Erased {id}"),
            "Backups made before now still hold the record.".into(),
        ),
        Done::Renamed(id) => plain(format!("Corrected the name of {id}")),
        Done::Withdrawn(id) => (
            format!("Withdrew an enrollment of {id}"),
            "It stays in the history, and is no longer matched.".into(),
        ),
        Done::WrotePortrait(file, warning) => (
            format!("Wrote {}", file.display()),
            (warning.iter())
                .map(|warning| sentence(warning) + ".")
                .collect(),
        ),
        Done::Exported(folder) => (
            format!("Wrote {}", folder.display()),
            "It is not encrypted. Delete it once it is handed over.".into(),
        ),
        Done::Imported {
            tally,
            stopped: false,
        } => plain(format!("Imported: {tally}")),
        Done::Imported {
            tally,
            stopped: true,
        } => (
            format!("Stopped: {tally}"),
            "Import it again to go on.".into(),
        ),
        Done::BackedUp(path, summary) => (
            format!(
                "Backed up {} enrolled to {}",
                summary.people,
                path.display()
            ),
            format!(
                "{}{}It cannot be read without the key, {}: keep a copy of that too, elsewhere.",
                left_out(&summary.damaged),
                (summary.trail_fault.as_ref()).map_or("", |_| "The audit trail is not intact. "),
                summary.key_file.display()
            ),
        ),
        Done::AuditIntact { entries } => {
            plain(format!("The audit trail is intact, to entry {entries}"))
        }
        Done::Decided(case, effect) => (format!("Closed case {case}"), sentence(effect) + "."),
        Done::Searched { found, stopped } => (
            format!(
                "{} for duplicates. New cases: {}",
                if *stopped {
                    "Stopped searching"
                } else {
                    "Searched everyone"
                },
                found.cases.len()
            ),
            left_out(&found.damaged),
        ),
    }
}

/// No shell stands between the operator and the path, to expand `~` or drop the quotes of a paste.
pub fn typed_path(text: &str) -> Result<PathBuf, &'static str> {
    let text = text.trim_matches(['\'', '"']);
    match (text.strip_prefix("~/"), std::env::home_dir()) {
        _ if text.is_empty() => Err("type a name, or press Esc"),
        (Some(rest), Some(home)) => Ok(home.join(rest)),
        _ => Ok(text.into()),
    }
}
