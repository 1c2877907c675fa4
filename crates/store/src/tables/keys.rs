//! The slots that hold each person's key, and each snapshot's, wrapped by the office's.

use crate::backend::table_row;
use crate::record::PersonId;

table_row! {
    pub(crate) struct KeyRow {
        pub slot: i64,
        pub id: PersonId,
        pub wrapped: Vec<u8>,
    }
}
