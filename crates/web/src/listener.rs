//! Accepting connections, with TLS if it was asked for, and no more of them than the limit.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use openssl::error::ErrorStack;
use openssl::ssl::{Ssl, SslAcceptor, SslFiletype, SslMethod};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_openssl::SslStream;

use crate::limits;

/// How long what a client is still sending is read and dropped. Closing on it would lose the answer.
const LINGER: Duration = Duration::from_secs(2);
const TOO_MANY: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

/// What keeps faces and passwords from the network.
pub enum Transport {
    /// They never leave this computer.
    Loopback,
    /// PEM files.
    Tls { certificate: PathBuf, key: PathBuf },
    /// A proxy in front does the TLS.
    Proxied,
}

#[derive(Debug, thiserror::Error)]
pub enum ListenError {
    #[error(
        "on {0}, faces and passwords would cross the network unencrypted; give --tls-cert and \
         --tls-key, or --behind-proxy if a proxy in front does the TLS"
    )]
    Unencrypted(SocketAddr),

    #[error("cannot listen on {0}: {1}; choose another address with --listen")]
    Bind(SocketAddr, io::Error),

    #[error(
        "cannot use the TLS certificate and key: {0}; give readable PEM files that belong together"
    )]
    Tls(ErrorStack),
}

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    tls: Option<SslAcceptor>,
    is_proxied: bool,
}

impl Listener {
    pub async fn bind(address: SocketAddr, transport: Transport) -> Result<Self, ListenError> {
        let tls = match &transport {
            Transport::Loopback if !address.ip().is_loopback() => {
                return Err(ListenError::Unencrypted(address));
            }
            Transport::Tls { certificate, key } => {
                let acceptor = || {
                    let mut tls = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls_server())?;
                    tls.set_certificate_chain_file(certificate)?;
                    tls.set_private_key_file(key, SslFiletype::PEM)?;
                    tls.check_private_key().map(|()| tls.build())
                };
                Some(acceptor().map_err(ListenError::Tls)?)
            }
            Transport::Loopback | Transport::Proxied => None,
        };
        let refused = |error| ListenError::Bind(address, error);
        let socket = TcpListener::bind(address).await.map_err(refused)?;
        Ok(Self {
            address: socket.local_addr().map_err(refused)?,
            socket,
            tls,
            is_proxied: matches!(transport, Transport::Proxied),
        })
    }

    pub fn url(&self) -> String {
        let scheme = if self.tls.is_some() { "https" } else { "http" };
        format!("{scheme}://{}", self.address)
    }

    /// As a browser sees it.
    pub(crate) fn is_https(&self) -> bool {
        self.tls.is_some() || self.is_proxied
    }

    pub(crate) async fn accept(self, router: Router) {
        let places = Arc::new(Semaphore::new(limits::CONNECTIONS));
        loop {
            let stream = match self.socket.accept().await {
                Ok((stream, _)) => stream,
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                    continue;
                }
            };
            let Ok(place) = Arc::clone(&places).try_acquire_owned() else {
                if let (None, Ok(mut stream)) = (&self.tls, stream.into_std()) {
                    let _ = io::Write::write(&mut stream, TOO_MANY);
                }
                continue;
            };
            let _ = stream.set_nodelay(true);
            let (tls, router) = (self.tls.clone(), router.clone());
            tokio::spawn(async move {
                let _place = place;
                match tls {
                    None => answer(stream, router).await,
                    Some(tls) => {
                        if let Ok(Some(stream)) =
                            timeout(limits::HEADER_TIME, handshake(&tls, stream)).await
                        {
                            answer(stream, router).await;
                        }
                    }
                }
            });
        }
    }
}

async fn handshake(tls: &SslAcceptor, stream: TcpStream) -> Option<SslStream<TcpStream>> {
    let mut stream = SslStream::new(Ssl::new(tls.context()).ok()?, stream).ok()?;
    Pin::new(&mut stream).accept().await.ok()?;
    Some(stream)
}

/// A connection that fails is its client's concern alone.
async fn answer(mut stream: impl AsyncRead + AsyncWrite + Unpin, router: Router) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(limits::HEADER_TIME)
        .max_buf_size(limits::HEADER_BYTES);
    {
        let connection =
            http.serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router));
        tokio::pin!(connection);
        if timeout(limits::CONNECTION_TIME, &mut connection)
            .await
            .is_err()
        {
            connection.as_mut().graceful_shutdown();
            let last_request =
                Duration::from_secs(limits::LONGEST_WAIT_SECONDS) + limits::BODY_TIME;
            let _ = timeout(last_request, connection).await;
        }
    }
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
