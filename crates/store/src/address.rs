//! Where a gallery and its key are, and who is using them at which booth.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt};

use directories::ProjectDirs;
use tempfile::TempDir;

use crate::account::{KnownGalleries, account};
use crate::backend::{Place, Server};
use crate::error::{Cause, DamageError, OpenError};
use crate::record::Login;
use crate::{Error, Result};

/// Ends the name of a booth that runs on the simulator.
pub const SIMULATED: &str = " (simulated)";

/// All that is needed to open a gallery. Making one touches neither the gallery nor the key.
#[derive(Clone)]
pub struct Address {
    pub place: Place,
    pub key_file: PathBuf,
    /// This booth's name: the host name, unless set.
    pub booth: String,
    /// Who is at work: the system account, unless set.
    pub account: String,
    /// Whom the server is working for. Its rights then count, and no system account's.
    pub login: Option<Login>,
    /// Whether the simulator is in use. It starts practice galleries, and changes no other.
    pub simulated: bool,
    /// A backup is never changed, not even to migrate it.
    pub(crate) is_backup: bool,
    /// `None` for a backup or a throwaway, which is no gallery of the account's.
    pub(crate) known: Option<KnownGalleries>,
    /// Holds a throwaway gallery's folder until its last user is done.
    _scratch: Option<Arc<TempDir>>,
}

impl Address {
    /// The gallery that `--gallery` names, or else the user's own real or practice one.
    pub fn new(given: Option<&str>, simulated: bool) -> Result<Self> {
        let folders = || ProjectDirs::from("", "", "ninelight").ok_or(OpenError::NoHome);
        let place = match given {
            Some(url) if names_a_server(url) => Place::Server(Box::new(Server::parse(url)?)),
            Some("") => return Err(OpenError::BadAddress("is empty").into()),
            Some(file) => Place::File(absolute(file.as_ref())?),
            None if simulated => Place::File(folders()?.data_dir().join("practice.db")),
            None => Place::File(folders()?.data_dir().join("gallery.db")),
        };
        let key_file = match env::var_os("NINELIGHT_KEY_FILE") {
            Some(file) if !file.is_empty() => absolute(file.as_ref())?,
            _ => folders()?.config_dir().join("gallery.key"),
        };
        let known = folders().map(|folders| folders.config_dir().join("galleries"));
        let known = known.unwrap_or_else(|_| key_file.with_file_name("galleries"));
        Ok(Self {
            simulated,
            known: Some(KnownGalleries(known)),
            ..Self::of(place, key_file, None)
        })
    }

    /// A gallery and a key of its own in a temporary folder, deleted with the last clone.
    pub fn throwaway() -> Result<Self> {
        let folder = TempDir::with_prefix("ninelight-");
        let folder = folder.map_err(Error::file(env::temp_dir()))?;
        let place = Place::File(folder.path().join("gallery.db"));
        let key_file = folder.path().join("gallery.key");
        Ok(Self::of(place, key_file, Some(Arc::new(folder))))
    }

    fn of(place: Place, key_file: PathBuf, scratch: Option<Arc<TempDir>>) -> Self {
        Self {
            place,
            key_file,
            booth: gethostname::gethostname().to_string_lossy().into(),
            account: account().into(),
            login: None,
            simulated: false,
            is_backup: false,
            known: None,
            _scratch: scratch,
        }
    }

    /// The booth's name in records and the audit trail.
    pub fn booth_label(&self) -> String {
        let suffix = if self.simulated { SIMULATED } else { "" };
        format!("{}{suffix}", self.booth)
    }

    /// Whether the first save may start a gallery here, unasked.
    pub(crate) fn may_start(&self) -> bool {
        self.known
            .as_ref()
            .is_none_or(|known| match self.simulated {
                true => !known.has(&self.to_string()),
                false => !known.has_any(&self.key_file),
            })
    }

    pub(crate) fn knows_a_real_gallery(&self) -> bool {
        (self.known.as_ref()).is_some_and(|known| known.lists_any())
    }

    /// Another gallery file under the same key, as a backup is.
    pub fn with_file(&self, file: &Path) -> Result<Self> {
        Ok(Self {
            place: Place::File(absolute(file)?),
            simulated: false,
            known: None,
            ..self.clone()
        })
    }

    pub(crate) fn damaged(&self, cause: impl Into<Cause>) -> Error {
        let (place, cause) = (self.to_string(), cause.into());
        DamageError::Damaged { place, cause }.into()
    }
}

/// Whether a label in the records is that of the booth with this name, simulated or not.
pub fn is_booth(label: &str, name: &str) -> bool {
    label == name || label.strip_suffix(SIMULATED) == Some(name)
}

/// A mistyped URL must not become the name of a new file, password and all.
fn names_a_server(given: &str) -> bool {
    let given = given.to_lowercase();
    let signs = ["://", "postgres:", "postgresql:", "password=", "dbname="];
    signs.iter().any(|sign| given.contains(sign))
}

/// Also keeps SQLite from reading `:memory:` or `file:x` as anything but a file's name.
fn absolute(file: &Path) -> Result<PathBuf> {
    path::absolute(file).map_err(Error::file(file))
}

/// Never shows a password.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.fmt(f)
    }
}
