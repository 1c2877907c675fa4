//! The serial ports that `devices` lists, and asking which of them is a dome.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::names;
use crate::acquisition::Devices;
use crate::cli::connect::Connector;
use crate::dome::{self, Dome, DomeError, Link};
use crate::rig::Rig;

#[derive(Default, Serialize)]
#[serde(tag = "kind", rename = "port")]
pub struct FoundPort {
    /// What to put in rig.toml.
    pub name: String,
    model: Option<String>,
    in_rig: bool,
    /// `None` if it was not asked, or could not be.
    pub dome: Option<bool>,
    problem: Option<String>,
}

impl FoundPort {
    /// Built-in ports are not probed unless the rig names them: one may be a console or a modem.
    pub async fn all(rig: &Rig, probe: bool) -> Result<Vec<Self>> {
        let mut ports: Vec<_> = dome::ports()
            .into_iter()
            .map(|port| Self {
                name: names::stable("/dev/serial", &port.path),
                in_rig: names::is_same(&rig.board.port, &port.path),
                model: port.usb,
                dome: None,
                problem: port.problem.as_ref().map(DomeError::to_string),
            })
            .collect();
        if Path::new(&rig.board.port).exists() && ports.iter().all(|port| !port.in_rig) {
            ports.push(Self::of_rig(rig));
        }
        ports.sort_by(|a, b| natord::compare(&a.name, &b.name));

        // All at once, as each port that is no dome takes seconds to give up on.
        let likely = ports
            .iter_mut()
            .filter(|port| probe && (port.in_rig || port.model.is_some()));
        let greetings: Vec<_> = likely
            .map(|port| (tokio::spawn(greet(dome::open_port(&port.name))), port))
            .collect();
        for (greeting, port) in greetings {
            port.answered(greeting.await?);
        }
        Ok(ports)
    }

    pub async fn simulated(connector: &Connector, rig: &Rig, probe: bool) -> Self {
        let mut port = Self::of_rig(rig);
        port.model = Some("simulated".into());
        if probe {
            port.answered(greet(connector.link()).await);
        }
        port
    }

    fn of_rig(rig: &Rig) -> Self {
        Self {
            name: rig.board.port.clone(),
            in_rig: true,
            ..Self::default()
        }
    }

    fn answered(&mut self, answer: Result<Dome, DomeError>) {
        self.dome = match answer {
            Ok(_) | Err(DomeError::WrongFirmware(_)) => Some(true),
            Err(DomeError::NoGreeting) => Some(false),
            Err(_) => None,
        };
        let problem = answer.map_or_else(Some, |dome| dome.fault());
        self.problem = problem.as_ref().map(DomeError::to_string);
    }
}

async fn greet(link: Result<Box<dyn Link>, DomeError>) -> Result<Dome, DomeError> {
    Dome::connect(link?, Duration::ZERO).await
}

impl fmt::Display for FoundPort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Serial port {}", self.name)?;
        let facts = [
            self.model.as_deref(),
            self.in_rig.then_some("the rig's port"),
            (self.dome == Some(true)).then_some("answers as a dome"),
            self.problem.as_deref(),
        ];
        let mut facts = facts.into_iter().flatten();
        facts.try_for_each(|fact| write!(f, "\n  {fact}"))
    }
}
