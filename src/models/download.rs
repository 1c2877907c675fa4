//! Downloading a file, from where an earlier try left off.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ureq::tls::{RootCerts, TlsConfig, TlsProvider};

/// The published models are under 11 MB.
const MOST_BYTES: u64 = 64 << 20;
/// Tries after one that brought nothing new. The pause between them doubles.
const RETRIES: usize = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A stalled body is asked for again after this long. Each further try gets this much more, so that
/// a slow server which cannot resume finishes too.
const BODY_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    #[error(transparent)]
    Request(#[from] ureq::Error),
    #[error("the connection broke: {0}")]
    Broken(#[source] io::Error),
    #[error("the server sent another part of the file than the one asked for")]
    WrongRange,
    #[error(transparent)]
    Write(#[from] io::Error),
}

impl DownloadError {
    fn is_transient(&self) -> bool {
        use ureq::Error::*;
        match self {
            Self::Request(StatusCode(status)) => matches!(status, 408 | 429 | 500..),
            Self::Request(Io(_) | Timeout(_) | HostNotFound | ConnectionFailed | Protocol(_)) => {
                true
            }
            Self::Broken(_) | Self::WrongRange => true,
            Self::Request(_) | Self::Write(_) => false,
        }
    }
}

/// Completes `partial`, which is open for appending and holds the start of the file, or nothing.
pub fn complete(url: &str, partial: &mut File) -> Result<(), DownloadError> {
    let pauses = ExponentialBuilder::new()
        .with_min_delay(FIRST_PAUSE)
        .with_max_times(RETRIES);
    let (mut furthest, mut tries) = (partial.metadata()?.len(), 0);
    let while_it_advances = || loop {
        tries += 1;
        let result = request(url, partial, BODY_TIMEOUT * tries);
        let length = partial.metadata()?.len();
        if length <= furthest || !result.as_ref().is_err_and(DownloadError::is_transient) {
            return result;
        }
        furthest = length;
    };
    while_it_advances
        .retry(pauses)
        .when(DownloadError::is_transient)
        .notify(|cause, _| eprintln!("Trying again ({cause})"))
        .call()
}

fn request(url: &str, partial: &mut File, timeout: Duration) -> Result<(), DownloadError> {
    let tls = TlsConfig::builder()
        .provider(TlsProvider::NativeTls)
        .root_certs(RootCerts::PlatformVerifier);
    let config = ureq::config::Config::builder()
        .tls_config(tls.build())
        .timeout_resolve(Some(Duration::from_secs(15)))
        .timeout_connect(Some(Duration::from_secs(15)))
        .timeout_recv_response(Some(Duration::from_secs(30)))
        .timeout_recv_body(Some(timeout));
    let mut start = partial.seek(io::SeekFrom::End(0))?;
    let mut request = config.build().new_agent().get(url);
    if start > 0 {
        request = request.header("Range", format!("bytes={start}-"));
    }
    let response = match request.call() {
        // Nothing lies past what is here. The hash will tell whether that is the file.
        Err(ureq::Error::StatusCode(416)) if start > 0 => return Ok(()),
        response => response?,
    };
    let range = response.headers().get("Content-Range");
    let asked = format!("bytes {start}-");
    if !range.is_some_and(|range| range.as_bytes().starts_with(asked.as_bytes())) {
        partial.set_len(0)?;
        start = 0;
        if response.status() == 206 {
            return Err(DownloadError::WrongRange);
        }
    }

    let body = response.into_body();
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}");
    let bar = ProgressBar::new(start.saturating_add(body.content_length().unwrap_or(0)))
        .with_style(style.expect("the template is well formed"))
        .with_position(start)
        .with_finish(ProgressFinish::AndClear);
    let mut body = bar.wrap_read(body.into_reader().take(MOST_BYTES.saturating_sub(start)));
    let mut buffer = vec![0; 1 << 16];
    loop {
        match body.read(&mut buffer).map_err(DownloadError::Broken)? {
            0 => return Ok(()),
            length => partial.write_all(&buffer[..length])?,
        }
    }
}
