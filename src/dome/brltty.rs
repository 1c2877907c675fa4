//! Noticing that brltty has taken the board's port. It mistakes the CH340 adapter of Nano clones
//! for a braille display, and the port vanishes a moment after it is plugged in.

use std::fs;
use std::path::{Path, PathBuf};

pub const BRLTTY_REMEDY: &str = "brltty may have taken its CH340 adapter for a braille display; unless \
    someone here uses one, run `sudo apt remove brltty`, then plug the board in again";

const CH340: [(&str, &str); 2] = [("idVendor", "1a86"), ("idProduct", "7523")];

pub fn brltty_is_suspected() -> bool {
    is_suspected_under(Path::new("/"))
}

/// A CH340 is plugged in and has no port, or brltty is running and will take one.
fn is_suspected_under(root: &Path) -> bool {
    let is_portless_ch340 = |device: PathBuf| {
        let is_port = |entry: PathBuf| {
            entry
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"tty"))
        };
        CH340.iter().all(|(file, id)| holds(&device.join(file), id))
            && !entries(device).flat_map(entries).any(is_port)
    };
    entries(root.join("sys/bus/usb/devices")).any(is_portless_ch340)
        || entries(root.join("proc")).any(|process| holds(&process.join("comm"), "brltty"))
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

fn holds(file: &Path, word: &str) -> bool {
    fs::read_to_string(file).is_ok_and(|text| text.trim() == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ch340_without_its_port_or_a_running_brltty_is_suspect() {
        let root = tempfile::tempdir().unwrap();
        let suspected_with = |path: &str, text: &str| {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
            is_suspected_under(root.path())
        };
        assert!(!suspected_with("proc/7/comm", "bash\n"));
        assert!(!suspected_with(
            "sys/bus/usb/devices/1-2/idVendor",
            "1a86\n"
        ));
        assert!(suspected_with(
            "sys/bus/usb/devices/1-2/idProduct",
            "7523\n"
        ));
        assert!(!suspected_with(
            "sys/bus/usb/devices/1-2/1-2:1.0/ttyUSB0/port_number",
            "0\n"
        ));
        assert!(suspected_with("proc/8/comm", "brltty\n"));
    }
}
