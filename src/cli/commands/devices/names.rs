//! Names for devices that outlast a replug.

use std::fs;
use std::path::Path;

/// The link that udev keeps to `device` in `folder`: by its identity if it has one, or else by
/// the socket that it is plugged into.
pub fn stable(folder: &str, device: &str) -> String {
    let links = ["by-id", "by-path"].into_iter().find_map(|kind| {
        let links = fs::read_dir(Path::new(folder).join(kind)).ok()?.flatten();
        let links = links.map(|link| link.path());
        links.filter(|link| is_same(link, device)).min()
    });
    links.map_or(device.into(), |link| link.display().to_string())
}

pub fn is_same(name: impl AsRef<Path>, device: &str) -> bool {
    fs::canonicalize(name).is_ok_and(|path| path == Path::new(device))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn identity_is_preferred_to_socket_and_socket_to_number() {
        let udev = tempfile::tempdir().unwrap();
        let folder = udev.path().to_str().unwrap();
        let mut expected = "/dev/null".to_owned();
        for kind in ["by-path", "by-id"] {
            fs::create_dir(format!("{folder}/{kind}")).unwrap();
            symlink("/dev/zero", format!("{folder}/{kind}/another")).unwrap();
            assert_eq!(stable(folder, "/dev/null"), expected);
            expected = format!("{folder}/{kind}/ours");
            symlink("/dev/null", &expected).unwrap();
            assert_eq!(stable(folder, "/dev/null"), expected);
        }
    }
}
