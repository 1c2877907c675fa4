//! What one server takes on. Past a limit it refuses at once. `docs/server.md` lists them.

use std::time::Duration;

/// Under the 1,024 open files that a process is usually allowed.
pub const CONNECTIONS: usize = 768;
/// Requests that wait for an outcome. The other connections are left for everything else.
pub const WAITERS: usize = 512;
pub const LONGEST_WAIT_SECONDS: u64 = 300;

/// For a TLS handshake, for a request's headers, and between requests.
pub const HEADER_TIME: Duration = Duration::from_secs(10);
/// For a request with a body, from its headers to its answer.
pub const BODY_TIME: Duration = Duration::from_secs(30);
/// Frees the place of a client that has stopped reading.
pub const CONNECTION_TIME: Duration = Duration::from_secs(30 * 60);
pub const HEADER_BYTES: usize = 32 << 10;

pub const FORM_BYTES: usize = 32 << 10;
pub const PICTURE_BYTES: usize = 16 << 20;
pub const PICTURE_MEGAPIXELS: u64 = 50;

/// Pictures and passwords that wait for a core, and the cores that work on them.
pub const HEAVY_REQUESTS: usize = 32;
pub const HEAVY_CORES: usize = 2;

pub const GALLERY_CONNECTIONS: usize = 8;
pub const GALLERY_TIME: Duration = Duration::from_secs(10);
