//! A throwaway home in which to run the program.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// An empty folder that is the program's working, config and data folder.
pub struct Office(TempDir);

impl Office {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With the two models where `models fetch` puts them, for the `real_data` suite.
    pub fn with_models() -> Self {
        let office = Self::new();
        std::fs::create_dir_all(office.path("data/ninelight")).unwrap();
        for model in Path::new(&real_data("models"))
            .read_dir()
            .unwrap()
            .flatten()
        {
            std::os::unix::fs::symlink(
                model.path(),
                office.path("data/ninelight").join(model.file_name()),
            )
            .unwrap();
        }
        office
    }

    /// With one practice gallery at both default places, so that no command needs a model.
    pub fn practice() -> Self {
        let (office, real) = (Self::new(), "data/ninelight/gallery.db");
        office
            .run(&["--sim", "gallery", "create", "--gallery", real])
            .exits(0);
        std::os::unix::fs::symlink("gallery.db", office.path("data/ninelight/practice.db"))
            .unwrap();
        office
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        // The simulator's time grows with the camera. A rig.toml in the office comes before this one.
        let rig = self.path("config/ninelight/rig.toml");
        let has_rig = rig.exists() || self.path("rig.toml").exists();
        if (args.contains(&"--sim") || args.contains(&"demo")) && !has_rig {
            std::fs::create_dir_all(self.path("config/ninelight")).unwrap();
            std::fs::write(rig, shipped_rig(480)).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_ninelight"));
        command
            .args(args)
            .current_dir(self.0.path())
            .env("HOME", self.0.path())
            .env("XDG_CONFIG_HOME", self.path("config"))
            .env("XDG_DATA_HOME", self.path("data"))
            .env("XDG_CACHE_HOME", self.path("cache"))
            .env("HF_HUB_OFFLINE", "1")
            .env("NINELIGHT_SIM_SEED", "1")
            .env_remove("NINELIGHT_MODELS")
            .env_remove("NINELIGHT_EMBEDDING")
            .env_remove("NINELIGHT_DETECTOR");
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that the words are on standard output or standard error.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(said.contains(words), "{words:?} is not in:\n{said}");
        self
    }

    pub fn json(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

/// The text of the shipped rig file, with a camera of this height.
pub fn shipped_rig(height: u32) -> String {
    let (shipped, size) = (include_str!("../../rig.toml"), "width = 1024\nheight = 768");
    assert!(shipped.contains(size));
    shipped.replace(
        size,
        &format!("width = {}\nheight = {height}", height * 4 / 3),
    )
}

/// A path among the research data sets, which the `real_data` suite needs.
pub fn real_data(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../shared/data")
        .join(name);
    assert!(
        path.exists(),
        "the real_data suite needs {}",
        path.display()
    );
    path.to_str().unwrap().to_owned()
}
