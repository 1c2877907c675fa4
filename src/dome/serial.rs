//! Real serial ports: listing them, and a [`Link`] over one.

use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use nix::errno::Errno;
use nix::unistd::{AccessFlags, access};
use serialport::{ClearBuffer, SerialPort, SerialPortInfo, SerialPortType};
use tokio::sync::mpsc;

use super::protocol::BAUD;
use super::{DomeError, Link, Received, brltty_is_suspected};

/// How often the reading thread looks up to see whether the link has been dropped.
const READ_TIMEOUT: Duration = Duration::from_millis(20);
const QUEUED_READS: usize = 64;

/// A serial port of this computer, which may or may not have a board on it.
pub struct Port {
    pub path: String,
    /// What the adapter calls itself, if it is on USB.
    pub usb: Option<String>,
    /// Why it could not be opened, as far as can be told without resetting what is on it.
    pub problem: Option<DomeError>,
}

pub fn ports() -> Vec<Port> {
    // serialport panics without this folder, which some containers lack.
    if !Path::new("/sys/class/tty").is_dir() {
        return Vec::new();
    }
    let ports = serialport::available_ports().unwrap_or_default();
    ports.into_iter().map(describe).collect()
}

fn describe(port: SerialPortInfo) -> Port {
    let usb = match port.port_type {
        SerialPortType::UsbPort(usb) => {
            let product = usb.product.as_deref().unwrap_or("USB serial");
            Some(format!("{product} ({:04x}:{:04x})", usb.vid, usb.pid))
        }
        _ => None,
    };
    Port {
        problem: find_port(&port.port_name).err(),
        path: port.port_name,
        usb,
    }
}

struct SerialLink {
    port: Box<dyn SerialPort>,
    received: mpsc::Receiver<Vec<u8>>,
    reader: Option<JoinHandle<()>>,
}

/// Opens a port for this program alone. That resets most Arduinos, so keep it open.
pub fn open_port(path: &str) -> Result<Box<dyn Link>, DomeError> {
    find_port(path)?;
    tracing::info!(path, "opening the board's port");
    let explain = |error| explain(path, error);
    let mut port = serialport::new(path, BAUD)
        .timeout(READ_TIMEOUT)
        .open()
        .map_err(explain)?;
    port.clear(ClearBuffer::All).map_err(explain)?;
    let reading = port.try_clone().map_err(explain)?;
    port.set_timeout(Duration::ZERO).map_err(explain)?;

    let (sender, received) = mpsc::channel(QUEUED_READS);
    Ok(Box::new(SerialLink {
        port,
        received,
        reader: Some(thread::spawn(move || read(reading, &sender))),
    }))
}

/// Checks that a port is there and allowed, without opening it.
pub fn find_port(path: &str) -> Result<(), DomeError> {
    let port = path.to_owned();
    match access(path, AccessFlags::R_OK | AccessFlags::W_OK) {
        Err(Errno::ENOENT) if brltty_is_suspected() => Err(DomeError::Brltty { port }),
        Err(Errno::ENOENT) => Err(DomeError::NotFound { port }),
        Err(Errno::EACCES) => Err(DomeError::Forbidden { port }),
        _ => Ok(()),
    }
}

fn explain(path: &str, error: serialport::Error) -> DomeError {
    let port = path.to_owned();
    match error.kind {
        // The file is there, so this is serialport's word for a port that is taken.
        serialport::ErrorKind::NoDevice => DomeError::Busy { port },
        _ => DomeError::Unopenable {
            port,
            cause: error.into(),
        },
    }
}

/// Ends when the link is dropped or the port hangs up.
fn read(mut port: Box<dyn SerialPort>, sender: &mpsc::Sender<Vec<u8>>) {
    let mut buffer = [0; 256];
    while !sender.is_closed() {
        match port.read(&mut buffer) {
            Ok(count @ 1..) => _ = sender.blocking_send(buffer[..count].to_vec()),
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
            _ => return,
        }
    }
}

impl Link for SerialLink {
    fn send(&mut self, bytes: &[u8]) {
        // What is stuck in a full queue is stale, and would make closing the port wait for it.
        if self.port.write_all(bytes).is_err() {
            let _ = self.port.clear(ClearBuffer::Output);
        }
    }

    fn receive(&mut self) -> Received<'_> {
        Box::pin(self.received.recv())
    }
}

/// Waits for the thread, so that the port is free to be opened again.
impl Drop for SerialLink {
    fn drop(&mut self) {
        self.received.close();
        if let Some(reader) = self.reader.take() {
            let _ = reader.join();
        }
    }
}
