//! Who may use the server: people with a password, and programs with a token.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::text::LoginName;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Login {
    pub name: LoginName,
    pub role: Role,
    pub added: Timestamp,
    /// Of the password or the token.
    pub hash: String,
}

/// A person's role, or a token's scope.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Examiner,
    Supervisor,
    Licensing,
    Metrics,
}

impl Role {
    pub fn is_person(self) -> bool {
        matches!(self, Self::Examiner | Self::Supervisor)
    }
}
