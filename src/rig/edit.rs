//! Changing a rig file while keeping its comments: new lights, a new calibration, and undoing one.

use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use toml_edit::{DocumentMut, Item, Table};

use super::{Calibration, Direction, Rig, RigError, RigFile};
use store::atomic_file::AtomicFile;

const CALIBRATION_HEADING: &str = "\n# Written by `ninelight calibrate`. `ninelight calibrate undo` brings back the one before.\n";

impl RigFile {
    /// The built-in file's text, comments and all, for these devices.
    pub fn starter(rig: &Rig) -> String {
        let (mut document, camera) = (parsed(&Self::built_in().text), &rig.camera);
        let number = |number: f32| match number.fract() == 0.0 {
            true => toml_edit::value(number as i64),
            false => toml_edit::value(rounded(number, 2)),
        };
        document["board"]["port"] = toml_edit::value(&rig.board.port);
        document["camera"]["name"] = toml_edit::value(&camera.name);
        document["camera"]["width"] = number(camera.width as f32);
        document["camera"]["height"] = number(camera.height as f32);
        document["camera"]["fps"] = number(camera.fps);
        document["camera"]["full_range"] = toml_edit::value(camera.full_range);
        document["camera"]["exposure_ms"] = toml_edit::value(rounded(camera.exposure_ms, 1));
        document["timing"]["settle_ms"] = number(rig.timing.settle_ms as f32);
        set_crop(&mut document, camera.crop);
        document.to_string()
    }

    /// This file's text with other lights, on channels from 1 up, and so with no calibration.
    /// The backdrop goes too, if a light takes its channel.
    pub fn with_lights(&self, lights: &[Direction]) -> Result<String, RigError> {
        let mut text = String::new();
        for (channel, light) in (1..).zip(lights) {
            let (polar, around) = (rounded(light.polar(), 3), rounded(light.around(), 3));
            let _ = write!(
                text,
                "\n[[light]]\nchannel = {channel}\npolar = {polar}\naround = {around}\n"
            );
        }
        let backdrop = self.parse()?.backdrop;
        self.edited(|document| {
            document.remove("calibration");
            if backdrop.is_some_and(|backdrop| backdrop.channel.index() < lights.len()) {
                document.remove("backdrop");
            }
            // The comment above the first light is about them all. The others' no longer apply.
            if let Some(old) = document["light"].as_array_of_tables_mut() {
                (1..old.len()).rev().for_each(|nth| _ = old.remove(nth));
            }
            merge(&mut document["light"], &parsed(&text)["light"]);
        })
    }

    /// Saves the calibration, margin and crop of `measured` under a new id, which it gives. The file
    /// as it was is kept beside it, for [`Self::undo_calibration`].
    pub fn save_calibration(
        &mut self,
        measured: &Rig,
        simulated: bool,
    ) -> Result<String, RigError> {
        // The file may have been edited while the rig was being measured.
        let before = Self::find(self.path.as_deref())?;
        let path = before.path.clone().unwrap_or("rig.toml".into());
        let mut measured = measured.clone();
        let calibration = measured.calibration.get_or_insert_default();
        calibration.date = Timestamp::now();
        let hash =
            hex::encode(&Sha256::digest(section(calibration) + &calibration.date.to_string())[..3]);
        let id = format!(
            "{}{hash}",
            if simulated {
                Calibration::SIMULATED
            } else {
                ""
            }
        );
        calibration.id.clone_from(&id);

        let after = before.calibrated_as(&measured, &path)?;
        replace(&earlier_copy(&path, &id), &before.text)?;
        replace(&path, &after.text)?;
        *self = after;
        Ok(id)
    }

    /// Brings back the calibration, margin and crop from before the last save. Other edits stay.
    pub fn undo_calibration(&mut self) -> Result<(), RigError> {
        let (Some(path), Some(calibration)) = (self.path.clone(), self.parse()?.calibration) else {
            return Err(RigError::NothingToUndo { file: self.name() });
        };
        let copy = earlier_copy(&path, &calibration.id);
        if !copy.exists() {
            return Err(RigError::NoEarlierCopy { path: copy });
        }
        let after = self.calibrated_as(&Self::read(&copy)?.parse()?, &path)?;
        replace(&path, &after.text)?;
        *self = after;
        Ok(())
    }

    /// Checked, so that no save leaves a file that cannot be read.
    fn calibrated_as(&self, rig: &Rig, path: &Path) -> Result<Self, RigError> {
        let old = self.parse()?;
        let text = self.edited(|document| {
            if old.camera.crop != rig.camera.crop {
                set_crop(document, rig.camera.crop);
            }
            if old.timing.settle_ms != rig.timing.settle_ms {
                let timing = document.entry("timing").or_insert_with(toml_edit::table);
                merge(
                    &mut timing["settle_ms"],
                    &toml_edit::value(i64::from(rig.timing.settle_ms)),
                );
            }
            match &rig.calibration {
                Some(new) => merge(
                    &mut document["calibration"],
                    &parsed(&section(new))["calibration"],
                ),
                None => _ = document.remove("calibration"),
            }
        })?;
        let path = Some(path.to_owned());
        let file = Self { path, text };
        file.parse().map(|_| file)
    }

    fn edited(&self, edit: impl FnOnce(&mut DocumentMut)) -> Result<String, RigError> {
        self.parse()?;
        let mut document = parsed(&self.text);
        edit(&mut document);
        let text = document.to_string();
        Ok(match self.text.contains("\r\n") {
            true => text.replace("\r\n", "\n").replace('\n', "\r\n"),
            false => text,
        })
    }
}

fn set_crop(document: &mut DocumentMut, crop: Option<[u32; 2]>) {
    let camera = document.entry("camera").or_insert_with(toml_edit::table);
    match crop {
        Some(crop) => {
            let sides = toml_edit::Array::from_iter(crop.map(i64::from));
            merge(&mut camera["crop"], &toml_edit::value(sides));
        }
        None => _ = camera.as_table_like_mut().map(|keys| keys.remove("crop")),
    }
}

fn parsed(text: &str) -> DocumentMut {
    text.parse().expect("the text was checked, or written here")
}

fn rounded(number: f32, places: i32) -> f64 {
    // Adding zero turns -0 into 0.
    (f64::from(number) * 10f64.powi(places)).round() / 10f64.powi(places) + 0.0
}

fn section(calibration: &Calibration) -> String {
    let one = |key: &str, number: Option<f32>, places| {
        number.map_or(String::new(), |number| {
            format!("{key} = {}\n", rounded(number, places))
        })
    };
    let several = |key: &str, numbers: &[f32], places| {
        let numbers: Vec<_> = numbers
            .iter()
            .map(|&n| rounded(n, places).to_string())
            .collect();
        format!("{key} = [{}]\n", numbers.join(", "))
    };
    let (id, date) = (toml_edit::value(&calibration.id), calibration.date);
    let mut text = format!("{CALIBRATION_HEADING}[calibration]\nid = {id}\ndate = \"{date:.0}\"\n");
    text += &one("delay_ms", calibration.delay_ms, 0);
    if let Some(response) = &calibration.response {
        text += "\n[calibration.response]\n";
        text += &one("black_level", Some(response.black_level), 2);
        text += &several("light", &response.light, 8);
    }
    for light in &calibration.lights {
        text += &format!("\n[[calibration.light]]\nchannel = {}\n", light.channel);
        text += &(one("polar", light.polar, 2) + &one("around", light.around, 2));
        text += &(one("strength", light.strength, 3) + &one("brightness", light.brightness, 3));
        text.extend(light.falloff.map(|falloff| several("falloff", &falloff, 3)));
    }
    text
}

/// Makes `old` say what `new` says, keeping the comments of whatever is in both.
fn merge(old: &mut Item, new: &Item) {
    match (&mut *old, new) {
        (Item::Value(old), Item::Value(new)) => {
            let decor = old.decor().clone();
            *old = new.clone();
            *old.decor_mut() = decor;
        }
        (Item::Table(old), Item::Table(new)) => merge_tables(old, new),
        (Item::ArrayOfTables(old), Item::ArrayOfTables(new)) => {
            (new.len()..old.len())
                .rev()
                .for_each(|nth| _ = old.remove(nth));
            for (nth, table) in new.iter().enumerate() {
                if nth == old.len() {
                    old.push(blank_like(table));
                }
                merge_tables(old.get_mut(nth).expect("it was just added"), table);
            }
        }
        _ => {
            *old = match new {
                Item::Table(table) => blank_like(table).into(),
                Item::ArrayOfTables(_) => toml_edit::array(),
                _ => new.clone(),
            };
            merge(old, new);
        }
    }
}

fn merge_tables(old: &mut Table, new: &Table) {
    old.retain(|key, _| new.contains_key(key));
    for (key, item) in new {
        merge(&mut old[key], item);
    }
}

/// A copy would bring along its position in the other file.
fn blank_like(table: &Table) -> Table {
    let mut blank = Table::new();
    *blank.decor_mut() = table.decor().clone();
    blank
}

fn earlier_copy(path: &Path, id: &str) -> PathBuf {
    let id = id.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    path.with_added_extension(format!("before-{id}"))
}

/// All or nothing. A link is followed, and the file keeps its permissions.
fn replace(path: &Path, text: &str) -> Result<(), RigError> {
    use std::os::unix::fs::PermissionsExt;
    let write = || -> io::Result<()> {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let mut file = AtomicFile::create(&target)?;
        let permissions = target
            .metadata()
            .map_or(PermissionsExt::from_mode(0o644), |old| old.permissions());
        file.file().write_all(text.as_bytes())?;
        file.file().set_permissions(permissions)?;
        file.commit()
    };
    write().map_err(|cause| RigError::Unwritable {
        path: path.to_owned(),
        cause,
    })
}
