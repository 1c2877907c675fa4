//! What `identify` and `verify` share when they use the camera.

use std::sync::Arc;

use anyhow::Result;

use super::gallery::{name_damaged, open_index};
use crate::acquisition::Acquisition;
use crate::booth::{self, Lighting};
use crate::capture::Setup;
use crate::cli::Globals;
use crate::cli::connect::{Connector, DomeArgs};
use crate::sim::Seat;
use office::SharedIndex;
use store::PersonId;
use vision::matching::{Recognition, Unusable};

pub struct LiveSearch {
    pub setup: Arc<Setup>,
    pub index: SharedIndex,
    connector: Connector,
    claimed: Option<PersonId>,
}

impl LiveSearch {
    /// Loads the models and everyone's codes, before any device is opened.
    pub fn open(globals: &Globals, dome: DomeArgs, claimed: Option<&PersonId>) -> Result<Self> {
        let setup = globals.setup()?;
        let index = open_index(globals.gallery_address()?, &setup.matcher)?;
        let sitter = Seat::person_named(claimed.map_or("a stranger", PersonId::as_str));
        let connector = globals.connector_for(dome, &setup.rig, sitter)?;
        Ok(Self {
            setup,
            index,
            connector,
            claimed: claimed.cloned(),
        })
    }

    /// Opens the devices for `flow`, and leaves the dome dark.
    pub fn with_devices<T>(
        &self,
        flow: impl AsyncFnOnce(&mut Acquisition) -> Result<T>,
    ) -> Result<T> {
        self.connector.run_unwatched(async {
            let mut acquisition = Acquisition::connect(&self.connector, &self.setup.rig).await?;
            let done = flow(&mut acquisition).await;
            acquisition.close().await;
            name_damaged(&self.index.lock().damaged());
            done
        })?
    }

    /// Watches the camera until it is sure who is there, or whether it is the one claimed.
    pub async fn look(
        &self,
        acquisition: &mut Acquisition,
        lighting: Lighting,
    ) -> Result<Result<Recognition<PersonId>, Unusable>> {
        Ok(booth::look(
            acquisition,
            &self.setup,
            &self.index,
            self.claimed.clone(),
            lighting,
        )
        .await?)
    }
}
