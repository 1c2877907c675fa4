//! Removing overwritten keys from the server's files, by rewriting their partition.
//!
//! `VACUUM FULL` would keep them while any transaction is open, in any database. So the live rows
//! are copied into a truncated table. They are frozen, so that every snapshot still sees them.

use std::pin::pin;
use std::time::Duration;

use tokio_postgres::Client;
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::Type;

use super::connect::Session;
use super::runtime::{LONG_TIMEOUT, wait};
use crate::error::DatabaseError;
use crate::{Error, Result};

const TRIES: u32 = 6;
const PAUSE: Duration = Duration::from_millis(40);

/// `part` is a quoted name. After an error the session is to be dropped, which rolls back.
pub fn partition(session: &Session, part: &str) -> Result<()> {
    for tries in 1..=TRIES {
        let (client, part) = (session.client.clone(), part.to_owned());
        let rewriting = async move {
            let rewritten = rewrite(&client, &part).await;
            client
                .batch_execute(if rewritten.is_ok() {
                    "COMMIT"
                } else {
                    "ROLLBACK"
                })
                .await?;
            rewritten
        };
        match wait(&session.place, LONG_TIMEOUT, rewriting) {
            Err(Error::Database(DatabaseError::Busy(_))) => std::thread::sleep(PAUSE * tries),
            done => return done,
        }
    }
    let cause = "another program, such as pg_dump, has a transaction open";
    Err(DatabaseError::Unwiped(cause.into()).into())
}

async fn rewrite(client: &Client, part: &str) -> Result<(), tokio_postgres::Error> {
    // Every transaction of ours reads the header first, so its lock waits them out. The timeout is
    // short because booths queue up behind it.
    let lock = format!("BEGIN; SET LOCAL lock_timeout = '200ms'; LOCK TABLE ninelight, {part}");
    client.batch_execute(&lock).await?;
    // Deleted as well as truncated, for a logical replica that is not told of the truncation.
    let rows = client
        .query(
            &format!("DELETE FROM {part} RETURNING slot, id, wrapped"),
            &[],
        )
        .await?;
    client.batch_execute(&format!("TRUNCATE {part}")).await?;
    let copy = format!("COPY {part} (slot, id, wrapped) FROM STDIN (FORMAT binary, FREEZE)");
    let types = [Type::INT8, Type::TEXT, Type::BYTEA];
    let mut writer = pin!(BinaryCopyInWriter::new(
        client.copy_in(&copy).await?,
        &types
    ));
    for row in rows {
        let (slot, id, wrapped): (i64, &str, &[u8]) = (
            row.try_get("slot")?,
            row.try_get("id")?,
            row.try_get("wrapped")?,
        );
        writer.as_mut().write(&[&slot, &id, &wrapped]).await?;
    }
    writer.finish().await?;
    let clear = "DELETE FROM wipes WHERE part::regclass = $1::text::regclass";
    client.execute(clear, &[&part]).await.map(drop)
}
