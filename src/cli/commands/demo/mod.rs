//! The `demo` command.

mod serve;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use tokio::time::Instant;

use super::booth::on_runtime;
use super::serve::DEFAULT_ADDRESS;
use crate::acquisition::Acquisition;
use crate::booth;
use crate::capture::{Halt, Plan, Setup, Sweep};
use crate::cli::connect::Connector;
use crate::cli::{Exit, Globals, output};
use crate::models;
use crate::runtime::off_runtime;
use crate::sim::{Lamp, Seat, Simulator};
use crate::submission::Submission;
use crate::tui::{self, Cast, SimControls, Terminal};
use office::SharedIndex;
use office::enroll::Verdict;
use office::{Applicant, RetryPolicy, Visit};
use store::{Address, Consent};
use vision::Direction;
use vision::matching::Decision;
use vision::yale_b;

/// Where each person is lit from when they come back, as polar and around: none is a dome light.
const NEW_LIGHTS: [(f32, f32); 4] = [(35.0, -90.0), (40.0, 170.0), (55.0, -60.0), (25.0, 20.0)];

/// Enroll and recognize on the simulated rig, in a throwaway gallery
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight demo\n  ninelight demo --serve\n  ninelight demo --headless\n  \
    ninelight demo --headless --sim-fault fidget@6"
)]
pub struct Args {
    /// With no terminal: enroll several people, recognize them under new light, turn a stranger
    /// away, and fail if any of that goes wrong
    #[arg(long)]
    headless: bool,

    /// In place of the booth, serve the examiner's pages and the API, with a few cases to decide
    #[arg(long, conflicts_with = "headless")]
    serve: bool,

    /// The loopback address and port to serve on
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS, requires = "serve")]
    listen: SocketAddr,

    /// Seat the people of a Yale B folder in place of generated ones
    #[arg(long, value_name = "DIR")]
    replay: Option<PathBuf>,
}

#[derive(Serialize)]
#[serde(tag = "step", rename_all = "lowercase")]
enum StepLine<'a> {
    Enroll {
        id: &'a str,
        pictures: usize,
        seconds: f64,
        remarks: &'a [String],
    },
    Recognize {
        sitter: &'a str,
        stranger: bool,
        decision: &'static str,
        id: Option<&'a str>,
        score: f32,
        right: bool,
    },
    Done {
        passed: bool,
    },
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    if !args.headless && !args.serve {
        Terminal::require().context("try `ninelight demo --headless`")?;
    }
    let (cast, people) = match &args.replay {
        None => (Cast::Generated, NEW_LIGHTS.len()),
        Some(folder) => {
            let everyone = yale_b::Person::read_all(folder)?;
            ensure!(
                everyone.len() > 1,
                "{folder:?} holds fewer than two Yale B people; name the folder that holds yaleB01, yaleB02 and so on"
            );
            let people = NEW_LIGHTS.len().min(everyone.len() - 1);
            (
                Cast::Replayed(everyone.into_iter().map(Arc::new).collect()),
                people,
            )
        }
    };
    let rig = globals.rig()?;
    let matcher = match cast {
        Cast::Generated => models::practice_matcher(&rig.recognition)?,
        Cast::Replayed(_) => models::matcher(&rig.recognition)?,
    };
    let setup = Arc::new(Setup { rig, matcher });
    let mut address = Address::throwaway()?;
    (address.booth, address.simulated) = ("the demo".into(), true);
    let demo = Demo {
        index: SharedIndex::new(address, &setup.matcher),
        setup,
        cast,
        people,
    };
    let connector = Connector::simulated(&demo.setup.rig, globals, demo.seat(0))?;
    if args.headless {
        return connector.run_unwatched(demo.play(&connector, globals))?;
    }
    if args.serve {
        return demo.serve(&connector, args.listen, globals);
    }
    connector.run_unwatched(async { demo.prepare().await.map(drop) })??;
    on_runtime(async {
        let controls = connector
            .simulator()
            .map(|simulator| SimControls::new(simulator, demo.cast.clone(), people));
        tui::run(
            &demo.setup,
            &demo.index,
            Arc::new(connector),
            booth::Options::default(),
            controls,
        )
        .await?;
        Ok(Exit::Done)
    })
}

struct Demo {
    setup: Arc<Setup>,
    index: SharedIndex,
    cast: Cast,
    /// How many of the cast are enrolled. The next one is the stranger.
    people: usize,
}

impl Demo {
    fn seat(&self, number: usize) -> Seat {
        Seat::Person(self.cast.member(number).1)
    }

    /// Fills the gallery on a sound rig, so that the booth opens with people to recognize.
    async fn prepare(&self) -> Result<(Simulator, Acquisition)> {
        let simulator = Simulator::new(&self.setup.rig);
        let mut acquisition = Acquisition::connect(&simulator, &self.setup.rig).await?;
        let bar = output::progress("Enrolling a few people", self.people);
        for number in bar.wrap_iter(0..self.people) {
            simulator.seat(self.seat(number));
            self.enroll(&mut acquisition, number).await?;
        }
        Ok((simulator, acquisition))
    }

    async fn play(&self, connector: &Connector, globals: &Globals) -> Result<Exit> {
        output::note(
            "Using the simulated dome and camera, in simulated time, and a throwaway gallery.",
        );
        let simulator = connector.simulator().context("the demo has no simulator")?;
        let mut acquisition = Acquisition::connect(connector, &self.setup.rig).await?;
        for number in 0..self.people {
            // The first is seated already, with whatever the simulator's flags asked for.
            if number > 0 {
                simulator.seat(self.seat(number));
            }
            let (id, started) = (self.cast.member(number).0, Instant::now());
            let (pictures, remarks) = self.enroll(&mut acquisition, number).await?;
            let seconds = (started.elapsed().as_secs_f64() * 10.0).round() / 10.0;
            let line = StepLine::Enroll {
                id: &id,
                pictures,
                seconds,
                remarks: &remarks,
            };
            let remarks: String = remarks
                .iter()
                .map(|remark| format!("\n  {remark}"))
                .collect();
            globals.report(
                &line,
                format_args!("Enrolled {id} from {pictures} pictures in {seconds} s{remarks}"),
            )?;
        }
        let mut wrong = 0;
        for (number, (polar, around)) in (0..=self.people).zip(NEW_LIGHTS.into_iter().cycle()) {
            simulator.seat(self.seat(number));
            let direction = Direction::from_polar(polar, around);
            simulator.set_lamp(Some(Lamp {
                direction,
                strength: 1.0,
            }));
            wrong += usize::from(
                !self
                    .recognize(&mut acquisition, number, polar, globals)
                    .await?,
            );
        }
        ensure!(
            wrong == 0,
            "{wrong} of {} sitters were misjudged",
            self.people + 1
        );
        let text = format!(
            "All {} were recognized under new light, and the stranger was turned away.",
            self.people
        );
        globals.report(&StepLine::Done { passed: true }, text)?;
        Ok(Exit::Done)
    }

    /// Gives the number of pictures kept, and what was retaken or noted.
    async fn enroll(
        &self,
        acquisition: &mut Acquisition,
        number: usize,
    ) -> Result<(usize, Vec<String>)> {
        let applicant = self.applicant(number)?;
        let id = applicant.id.clone();
        let (verdict, pictures, remarks) = self.apply(acquisition, applicant).await?;
        ensure!(verdict.refusal().is_none(), "{id} was refused: {verdict}");
        Ok((pictures, remarks))
    }

    fn applicant(&self, number: usize) -> Result<Applicant> {
        let name = match self.cast {
            Cast::Generated => format!("Generated person {}", number + 1),
            Cast::Replayed(_) => format!("Replayed person {}", number + 1),
        };
        let id = self.cast.member(number).0.parse()?;
        Ok(Applicant {
            name: Some(name.parse()?),
            ..Applicant::new(id, Some(Consent::attested()))
        })
    }

    /// Sweeps whoever is seated, and hands that in.
    async fn apply(
        &self,
        acquisition: &mut Acquisition,
        applicant: Applicant,
    ) -> Result<(Verdict, usize, Vec<String>)> {
        let id = applicant.id.clone();
        let (remark, remarks) = std::sync::mpsc::channel();
        let report = |progress| {
            if let crate::capture::Progress::Retaking(finding) = progress {
                let _ = remark.send(format!("taken again: {finding}"));
            }
        };
        let capture = match Sweep::capture(acquisition, &self.setup, Plan::default(), &report).await
        {
            Ok((_, capture)) => capture,
            Err(Halt::Refused(finding)) => bail!("{id} was refused: {finding}"),
            Err(Halt::Device(error)) => bail!("{id} was not enrolled, because {error}"),
        };
        let (index, submission) = (
            self.index.clone(),
            Submission::new(&Visit::begin(applicant), &capture),
        );
        let verdict =
            off_runtime(move || submission.submit(&index, RetryPolicy::BeforeCapture, |_| ()))
                .await?;
        let notes = capture
            .findings
            .iter()
            .map(|finding| format!("noted: {finding}"));
        Ok((
            verdict,
            capture.pictures(),
            remarks.try_iter().chain(notes).collect(),
        ))
    }

    /// Says whether the decision was the right one.
    async fn recognize(
        &self,
        acquisition: &mut Acquisition,
        number: usize,
        polar: f32,
        globals: &Globals,
    ) -> Result<bool> {
        let (sitter, is_stranger) = (self.cast.member(number).0, number == self.people);
        // By the lamp alone: falling back on the dome's own light would prove nothing.
        let found = booth::look(
            acquisition,
            &self.setup,
            &self.index,
            None,
            booth::Lighting::Ambient,
        )
        .await?;
        let found = found.with_context(|| format!("{sitter} was not seen"))?;
        let matched = found.matched().map(|id| id.as_str());
        let is_right = match is_stranger {
            true => found.decision == Decision::Unknown,
            false => matched == Some(&sitter),
        };
        let score = found.candidates.first().map_or(0.0, |best| best.score);
        let decision = match found.decision {
            Decision::Match => "match",
            Decision::Ambiguous => "ambiguous",
            Decision::Unknown => "unknown",
        };
        let line = StepLine::Recognize {
            sitter: &sitter,
            stranger: is_stranger,
            decision,
            id: matched,
            score,
            right: is_right,
        };
        let who = if is_stranger { "A stranger" } else { &sitter };
        let decision = matched.map_or(decision.into(), |id| format!("matched {id}"));
        let (needed, mark) = (found.threshold, if is_right { "" } else { "  WRONG" });
        let text = format!(
            "{who}, lit from {polar}° off axis: {decision} (score {score:.2}, needs {needed:.2}){mark}"
        );
        globals.report(&line, text)?;
        Ok(is_right)
    }
}
