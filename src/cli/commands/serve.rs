//! The `serve` command.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Result;
use image::DynamicImage;
use office::SharedIndex;
use serde::Serialize;
use vision::matching::{Matcher, Probe, Unusable};
use web::{Listener, Transport};

use super::booth::on_runtime;
use super::gallery::{open_index, with_retries};
use crate::capture::{Photo, Purpose};
use crate::cli::{Exit, Globals, output};
use crate::runtime::Signals;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8409";

/// Serve the licensing system's API and the examiner's pages
///
/// `ninelight access` says who gets in. The API is described at /openapi.json.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight serve\n  \
    ninelight serve --listen 0.0.0.0:8409 --tls-cert chain.pem --tls-key key.pem")]
pub struct Args {
    /// The address and port; any but a loopback address needs TLS or a proxy
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
    listen: SocketAddr,

    /// The server's certificate and its chain, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The certificate's private key, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// A proxy in front does the TLS, and nothing else can reach this address
    #[arg(long, conflicts_with = "tls_cert")]
    behind_proxy: bool,
}

#[derive(Serialize)]
struct Listening<'a> {
    url: &'a str,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let transport = match args.tls_cert.zip(args.tls_key) {
        Some((certificate, key)) => Transport::Tls { certificate, key },
        None if args.behind_proxy => Transport::Proxied,
        None => Transport::Loopback,
    };
    on_runtime(async {
        let listener = Listener::bind(args.listen, transport).await?;
        let mut gallery = globals.gallery_unchecked()?;
        with_retries(|| Ok(gallery.must_exist()?))?;
        if office::logins::list(&mut globals.open_gallery()?)?.is_empty() {
            output::note("warning: no one can get in yet; see `ninelight access --help`");
        }
        let index = open_index(gallery.address().clone(), &globals.setup()?.matcher)?;
        let url = &listener.url();
        globals.report(&Listening { url }, format_args!("Listening on {url}"))?;
        until_stopped(listener, index).await
    })
}

pub async fn until_stopped(listener: Listener, index: SharedIndex) -> Result<Exit> {
    let mut signals = Signals::catch()?;
    tokio::select! {
        () = web::serve(listener, index, probe) => {}
        () = signals.received() => {}
    }
    Ok(Exit::Done)
}

fn probe(image: DynamicImage, matcher: &Matcher) -> Result<Probe, Unusable> {
    let photo = Photo::of(image, Purpose::Recognize, false, matcher.finder())?;
    matcher.probe(&photo.pixels, &photo.light, &photo.face)
}
