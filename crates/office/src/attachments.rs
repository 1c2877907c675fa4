//! Files that show a person's face, such as a recording: encrypted, audited and erased with them.

use store::audit::Action;
use store::tables::{attachments, persons};
use store::{Access, Gallery, PersonId};

use crate::{Result, transact};

/// Bytes written in one transaction, so that booths can save in between.
const BATCH_BYTES: usize = 16 << 20;

/// Keeps files under the name `folder`. `gallery export` writes them out again, in that folder.
pub fn keep(
    gallery: &mut Gallery,
    id: &PersonId,
    folder: &str,
    files: Vec<(String, Vec<u8>)>,
) -> Result<()> {
    let mut files = files.into_iter().peekable();
    while files.peek().is_some() {
        transact::run(gallery, Access::Start, |t| {
            let (mut record, mut bytes) = (persons::load(t, id)?, 0);
            persons::note(t, &mut record, Action::Attach, folder, None)?;
            while let Some((name, content)) = files.next_if(|_| bytes < BATCH_BYTES) {
                bytes += content.len();
                attachments::put(t, &record, &format!("{folder}/{name}"), content)?;
            }
            Ok(persons::store(t, &mut record)?)
        })?;
    }
    Ok(())
}
