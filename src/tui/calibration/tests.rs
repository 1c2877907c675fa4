//! Plays the guided calibration by its keys, and reads its screen.

use ratatui::backend::TestBackend;
use ratatui::crossterm::event::KeyCode;
use tempfile::TempDir;

use super::state::StepStatus;
use super::*;
use crate::sim::{Seat, Simulator};
use crate::tui::widgets::painter::Painter;

struct Technician {
    folder: TempDir,
    simulator: Simulator,
    task: CalibrationTask,
    state: CalibrationScreen,
}

impl Technician {
    fn new(fault: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let text = RigFile::built_in()
            .text
            .replace("= 1024", "= 320")
            .replace("= 768", "= 240");
        std::fs::write(folder.path().join("rig.toml"), text).unwrap();
        let file = RigFile::read(&folder.path().join("rig.toml")).unwrap();
        let rig = file.parse().unwrap();
        let simulator = Simulator::new(&rig);
        simulator.seat(Seat::Target);
        simulator.plant(fault.parse().unwrap());
        Self {
            folder,
            task: CalibrationTask::start(Arc::new(simulator.clone()), rig.clone()),
            state: CalibrationScreen::new(file, rig, true),
            simulator,
        }
    }

    /// True if the key ends the program.
    fn press(&mut self, key: KeyCode) -> bool {
        match self.state.press(key) {
            Some(KeyAction::Send(command)) => self.task.send(command),
            action => return action.is_some(),
        }
        false
    }

    async fn measure(&mut self) {
        self.press(KeyCode::Enter);
        self.sees("Measuring");
        while matches!(self.state.progress(), StepStatus::Running) {
            self.state.handle(self.task.event().await);
        }
    }

    fn screen(&self, width: u16, height: u16) -> String {
        let mut terminal = ratatui::Terminal::new(TestBackend::new(width, height)).unwrap();
        let painter = &mut Painter::without_color();
        terminal
            .draw(|frame| view::draw(&self.state, frame, painter))
            .unwrap();
        terminal.backend().to_string()
    }

    #[track_caller]
    fn sees(&self, words: &str) {
        // No size may panic.
        let [.., screen] = [(1, 1), (12, 5), (200, 15), (80, 24)].map(|(w, h)| self.screen(w, h));
        assert!(screen.contains(words), "{words:?} is not on:\n{screen}");
    }

    fn saved(&self) -> Rig {
        let file = RigFile::read(&self.folder.path().join("rig.toml"));
        file.unwrap().parse().unwrap()
    }
}

#[tokio::test(start_paused = true)]
async fn four_steps_are_shown_and_then_saved_on_request() {
    let mut technician = Technician::new("knocked:9");
    technician.sees("SIMULATED  not calibrated");
    for result in [
        "the safe margin is",
        "close to gamma 2.",
        "light 9: strength",
        "light 1: in place",
    ] {
        technician.measure().await;
        technician.sees(result);
    }
    technician.sees("+ intended");
    technician.sees("mm high, eyes 48 pixels apart");
    technician.press(KeyCode::Char('r'));
    technician.measure().await;
    assert!(
        technician
            .screen(80, 24)
            .lines()
            .any(|line| line.contains("light 9:") && line.contains(" mm "))
    );

    assert!(!technician.press(KeyCode::Char('q')));
    technician.sees("Not saved");
    assert_eq!(technician.saved().calibration, None);
    technician.press(KeyCode::Char('s'));
    technician.sees(&format!(
        "calibration {}, today",
        technician.saved().calibration.unwrap().id
    ));
    assert!(technician.press(KeyCode::Char('q')));
}

#[tokio::test(start_paused = true)]
async fn a_fault_is_named_and_the_step_can_be_tried_again_or_stopped() {
    let mut technician = Technician::new("unplug-camera@9");
    technician.measure().await;
    technician.sees("the camera was unplugged");
    technician.simulator.repair();
    technician.measure().await;
    technician.sees("1 Timing ✓");

    technician.press(KeyCode::Enter);
    technician.press(KeyCode::Esc);
    for _ in 0..400 {
        technician.state.handle(technician.task.event().await);
    }
    technician.sees("Hold the mirror ball");
    drop(technician.task);
    tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    assert_eq!(
        technician
            .simulator
            .board()
            .lit_at(tokio::time::Instant::now())
            .count(),
        0
    );
}
