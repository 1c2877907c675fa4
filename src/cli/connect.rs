//! Choosing between the real devices and the simulated ones.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tokio::runtime::{Builder, Runtime};

use super::{Globals, output};
use crate::acquisition::Devices;
use crate::camera::{self, Camera, Pending};
use crate::dome::{self, DomeError, Link};
use crate::rig::Rig;
use crate::runtime::Signals;
use crate::sim::{Fault, Lamp, Paper, Plant, Seat, Simulator, Sitter};
use vision::Direction;
use vision::yale_b;

/// With `--sim`, names a real serial port to use in place of the simulated board. The simulated
/// camera then shows what that board lights, which tries out firmware without a dome.
const REAL_PORT: &str = "NINELIGHT_SIM_PORT";

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Simulator options (with --sim)")]
pub struct SimArgs {
    /// Who sits in the dome: any id, for the generated person of that id, or a Yale B person's folder
    #[arg(long, global = true, value_name = "WHO", hide_short_help = true)]
    sim_sitter: Option<String>,

    /// What is in the seat, in place of what the command expects
    #[arg(long, global = true, value_name = "WHAT", hide_short_help = true)]
    sim_seat: Option<SeatKind>,

    /// Shine a lamp from outside the dome, from this direction in degrees
    #[arg(long, global = true, value_name = "POLAR,AROUND", value_parser = lamp, hide_short_help = true)]
    sim_lamp: Option<Lamp>,

    /// Plant a fault, such as dead:3 or fidget@6; `--sim-fault list` names them all
    #[arg(long, global = true, value_name = "FAULT", hide_short_help = true)]
    sim_fault: Vec<Plant>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum SeatKind {
    Person,
    Print,
    CurvedPrint,
    GlossyPrint,
    CrumpledPrint,
    CutOutEyes,
    Screen,
    Replay,
    Empty,
    Target,
    Card,
}

fn lamp(text: &str) -> Result<Lamp, &'static str> {
    let degrees = |text: &str| text.trim().parse().ok().filter(|d: &f32| d.abs() <= 360.0);
    let angles = text.split_once(',');
    let direction = angles.and_then(|(a, b)| Some(Direction::from_polar(degrees(a)?, degrees(b)?)));
    Ok(Lamp {
        direction: direction.ok_or("give two angles in degrees, like 40,-90")?,
        strength: 1.0,
    })
}

impl SimArgs {
    fn seat(&self, expected: Seat) -> Result<Seat> {
        let sitter = match (&self.sim_sitter, &expected) {
            (Some(who), _) if who.contains('/') => {
                let person = yale_b::Person::read(Path::new(who))?.with_context(|| {
                    format!("{who:?} holds no Yale B pictures; name one person's folder")
                })?;
                Sitter::Replayed(Arc::new(person))
            }
            (Some(who), _) => Sitter::named(who),
            (None, Seat::Person(sitter)) => sitter.clone(),
            (None, _) => Sitter::named(""),
        };
        Ok(match self.sim_seat {
            None if self.sim_sitter.is_none() => expected,
            None | Some(SeatKind::Person) => Seat::Person(sitter),
            Some(SeatKind::Print) => Seat::Print(sitter, Paper::MATTE),
            Some(SeatKind::CurvedPrint) => Seat::Print(sitter, Paper::CURVED),
            Some(SeatKind::GlossyPrint) => Seat::Print(sitter, Paper::GLOSSY),
            Some(SeatKind::CrumpledPrint) => Seat::Print(sitter, Paper::CRUMPLED),
            Some(SeatKind::CutOutEyes) => Seat::CutOut(sitter),
            Some(SeatKind::Replay) => Seat::Replay(sitter, 0),
            Some(SeatKind::Screen) => Seat::Screen(sitter),
            Some(SeatKind::Empty) => Seat::Empty,
            Some(SeatKind::Target) => Seat::Target,
            Some(SeatKind::Card) => Seat::GrayCard,
        })
    }
}

#[derive(clap::Args, Clone, Copy)]
pub struct DomeArgs {
    /// Use a webcam alone, with no light board: one picture, by the room's light
    #[arg(long)]
    pub no_dome: bool,
}

/// Opens a rig's devices, and opens them again after an unplug.
#[derive(Clone)]
pub struct Connector {
    rig: Rig,
    simulator: Option<Simulator>,
    has_dome: bool,
}

impl Globals {
    /// For taking pictures of people: as [`Self::connector`], or with `--no-dome` a camera alone.
    pub fn connector_for(&self, dome: DomeArgs, rig: &Rig, expected: Seat) -> Result<Connector> {
        let is_simulated = rig.calibration.as_ref().is_some_and(|c| c.is_simulated());
        ensure!(
            self.sim || !is_simulated,
            "this rig's calibration was measured on the simulator, and would spoil real pictures; \
             run `ninelight calibrate` on the real dome, or `ninelight calibrate undo`"
        );
        let connector = Connector {
            has_dome: !dome.no_dome,
            ..self.connector(rig, expected)?
        };
        if dome.no_dome {
            output::note("No dome: using the camera alone, by the room's light.");
            if let Some(simulator) = &connector.simulator {
                simulator.plant(Fault::AutoExposure.into());
                let window = Lamp {
                    direction: Direction::from_polar(15.0, 20.0),
                    strength: 0.6,
                };
                simulator.set_lamp(self.simulation.sim_lamp.or(Some(window)));
            }
        }
        Ok(connector)
    }

    /// The rig's own devices, or with `--sim` simulated ones that have `expected` in the seat.
    pub fn connector(&self, rig: &Rig, expected: Seat) -> Result<Connector> {
        if self.sim {
            output::note("Using the simulated dome and camera.");
            return Connector::simulated(rig, self, expected);
        }
        ensure!(
            self.simulation == SimArgs::default(),
            "the --sim-... options describe the simulator; add --sim, or leave them out"
        );
        self.rig_file()?.parse_for_board()?;
        if rig.calibration.as_ref().is_some_and(|c| c.is_simulated()) {
            output::note(
                "warning: this rig's calibration was measured on the simulator; \
                 run `ninelight calibrate` on the real dome",
            );
        }
        Ok(Connector {
            rig: rig.clone(),
            simulator: None,
            has_dome: true,
        })
    }
}

impl Connector {
    pub fn simulated(rig: &Rig, globals: &Globals, expected: Seat) -> Result<Self> {
        globals.rig_file()?.parse_for_board()?;
        let (simulator, options) = (Simulator::new(rig), &globals.simulation);
        simulator.seat(options.seat(expected)?);
        simulator.set_lamp(options.sim_lamp);
        options.sim_fault.iter().for_each(|&f| simulator.plant(f));
        Ok(Self {
            rig: rig.clone(),
            simulator: Some(simulator),
            has_dome: true,
        })
    }

    pub fn simulator(&self) -> Option<&Simulator> {
        self.simulator.as_ref()
    }

    /// Runs a flow that nobody watches, until it ends or a signal comes. The simulator's clock then
    /// skips every wait.
    pub fn run_unwatched<T>(&self, flow: impl Future<Output = T>) -> Result<T> {
        let runtime = match self.simulator.is_some() && std::env::var_os(REAL_PORT).is_none() {
            true => Builder::new_current_thread()
                .enable_all()
                .start_paused(true)
                .build()?,
            false => Runtime::new()?,
        };
        runtime.block_on(async {
            let mut signals = Signals::catch()?;
            tokio::select! {
                done = flow => Ok(done),
                () = signals.received() => bail!("interrupted; the lights are off and nothing was saved"),
            }
        })
    }
}

impl Devices for Connector {
    fn has_dome(&self) -> bool {
        self.has_dome
    }

    fn find_board(&self) -> Result<(), DomeError> {
        match self.simulator {
            None => dome::find_port(&self.rig.board.port),
            Some(_) => Ok(()),
        }
    }

    fn link(&self) -> Result<Box<dyn Link>, DomeError> {
        match (&self.simulator, std::env::var(REAL_PORT)) {
            (None, _) => dome::open_port(&self.rig.board.port),
            (Some(simulator), Ok(port)) => Ok(simulator.board().tap(dome::open_port(&port)?)),
            (Some(simulator), Err(_)) => simulator.link(),
        }
    }

    fn camera(&self) -> Pending<'_, Box<dyn Camera>> {
        match &self.simulator {
            None if !self.has_dome => Box::pin(camera::open_automatic(
                &self.rig.camera,
                self.rig.timing.frame_timeout(),
            )),
            None => Box::pin(camera::open(
                &self.rig.camera,
                self.rig.timing.frame_timeout(),
            )),
            Some(simulator) => simulator.camera(),
        }
    }
}
