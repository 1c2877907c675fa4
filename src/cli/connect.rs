//! Choosing between the real devices and the simulated ones.

use anyhow::{Result, bail, ensure};
use tokio::runtime::{Builder, Runtime};

use super::sim_args::SimArgs;
use super::{Globals, output};
use crate::acquisition::Devices;
use crate::camera::{self, Camera, Pending};
use crate::dome::{self, DomeError, Link};
use crate::rig::Rig;
use crate::runtime::Signals;
use crate::sim::{Fault, Lamp, Seat, Simulator};
use vision::Direction;

/// With `--sim`, names a real serial port to use in place of the simulated board. The simulated
/// camera then shows what that board lights, which tries out firmware without a dome.
const REAL_PORT: &str = "NINELIGHT_SIM_PORT";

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
