//! How a connection to PostgreSQL is encrypted, and how each end proves who it is.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use native_tls::{Certificate, Identity, Protocol, TlsConnector};
use openssl::pkey::PKey;
use postgres_native_tls::MakeTlsConnector;
use tokio_postgres::config::SslMode;

use super::url::Options;
use crate::gallery::{GalleryError, Result};

#[derive(Clone)]
pub struct Tls {
    pub mode: SslMode,
    pub check_certificate: bool,
    pub check_host_name: bool,
    /// The certificates to trust, in place of the system's.
    roots: Option<PathBuf>,
    client: Option<ClientCertificate>,
    oldest_protocol: Protocol,
    /// Made once: loading the system's certificates takes a tenth of a second.
    connector: Arc<OnceLock<MakeTlsConnector>>,
}

#[derive(Clone)]
struct ClientCertificate {
    certificate: PathBuf,
    key: PathBuf,
    passphrase: String,
}

impl Tls {
    /// As `psql` reads the options, except that a server elsewhere is verified by default.
    pub fn new(options: &Options, is_local: bool, home: &Path) -> Result<Self> {
        let option = |name| options.get(name).map(String::as_str);
        let usual = |file| home.join(".postgresql").join(file);
        let file = |name, file| {
            let named = option(name).map(PathBuf::from);
            named.or(Some(usual(file)).filter(|file| file.exists()))
        };
        let system_roots = option("sslrootcert") == Some("system");
        let roots = file("sslrootcert", "root.crt");
        let default = match is_local && !system_roots {
            true => "prefer",
            false => "verify-full",
        };
        let asked = option("sslmode").unwrap_or(default);
        let (mode, check_certificate) = match asked {
            "disable" => (SslMode::Disable, false),
            "allow" | "prefer" => (SslMode::Prefer, roots.is_some()),
            "require" => (SslMode::Require, roots.is_some()),
            "verify-ca" | "verify-full" => (SslMode::Require, true),
            _ => {
                let fault = "has an unknown sslmode (try verify-full)";
                return Err(GalleryError::BadAddress(fault));
            }
        };
        let roots = roots.filter(|_| check_certificate && !system_roots);
        Ok(Self {
            mode,
            check_certificate,
            // Anyone can get a certificate that the system trusts, so then the name must match.
            check_host_name: check_certificate && (asked == "verify-full" || roots.is_none()),
            roots,
            client: file("sslcert", "postgresql.crt").map(|certificate| ClientCertificate {
                certificate,
                key: option("sslkey").map_or(usual("postgresql.key"), PathBuf::from),
                passphrase: option("sslpassword").unwrap_or_default().into(),
            }),
            oldest_protocol: match option("ssl_min_protocol_version") {
                Some(version) if version.ends_with("1.3") => Protocol::Tlsv13,
                _ => Protocol::Tlsv12,
            },
            connector: Arc::default(),
        })
    }

    pub fn connector(&self) -> Result<MakeTlsConnector, String> {
        if let Some(connector) = self.connector.get() {
            return Ok(connector.clone());
        }
        let mut tls = TlsConnector::builder();
        tls.danger_accept_invalid_certs(!self.check_certificate)
            .danger_accept_invalid_hostnames(!self.check_host_name)
            .disable_built_in_roots(self.roots.is_some() || !self.check_certificate)
            .min_protocol_version(Some(self.oldest_protocol));
        if let Some(file) = &self.roots {
            for root in Certificate::stack_from_pem(&read(file)?).map_err(fault_in(file))? {
                tls.add_root_certificate(root);
            }
        }
        if let Some(client) = &self.client {
            tls.identity(client.identity()?);
        }
        let connector = MakeTlsConnector::new(tls.build().map_err(|cause| cause.to_string())?);
        Ok(self.connector.get_or_init(|| connector).clone())
    }
}

impl ClientCertificate {
    fn identity(&self) -> Result<Identity, String> {
        // `Identity` takes only plain PKCS #8, and `psql` any PEM key.
        let pem = read(&self.key)?;
        let key = PKey::private_key_from_pem_passphrase(&pem, self.passphrase.as_bytes());
        let key = key.and_then(|key| key.private_key_to_pem_pkcs8());
        let key =
            key.map_err(|_| format!("{:?} is not a PEM key, or needs sslpassword", self.key))?;
        Identity::from_pkcs8(&read(&self.certificate)?, &key).map_err(fault_in(&self.certificate))
    }
}

fn read(file: &Path) -> Result<Vec<u8>, String> {
    fs::read(file).map_err(fault_in(file))
}

fn fault_in<E: std::fmt::Display>(file: &Path) -> impl FnOnce(E) -> String {
    move |cause| format!("{file:?}: {cause}")
}
