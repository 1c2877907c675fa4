//! How a connection to PostgreSQL is encrypted, and how each end proves who it is.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use openssl::pkey::PKey;
use openssl::ssl::{SslConnector, SslFiletype, SslMethod, SslVerifyMode, SslVersion};
use openssl::x509::store::{X509Lookup, X509StoreBuilder};
use openssl::x509::verify::X509VerifyFlags;
use postgres_openssl::MakeTlsConnector;
use tokio_postgres::config::SslMode;

use super::url::Options;
use crate::error::{Cause, OpenError};

#[derive(Debug, thiserror::Error)]
#[error("{file:?}: {cause}")]
struct BadFile {
    file: PathBuf,
    cause: Cause,
}

#[derive(Clone)]
pub struct Tls {
    pub mode: SslMode,
    pub check_certificate: bool,
    pub check_host_name: bool,
    /// The certificates to trust, in place of the system's.
    roots: Option<PathBuf>,
    /// A list of the certificates that their signers have revoked.
    revoked: Option<PathBuf>,
    client: Option<ClientCertificate>,
    oldest_protocol: SslVersion,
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
    pub fn new(options: &Options, is_local: bool, home: &Path) -> Result<Self, OpenError> {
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
                return Err(OpenError::BadAddress(fault));
            }
        };
        let roots = roots.filter(|_| check_certificate && !system_roots);
        Ok(Self {
            mode,
            check_certificate,
            // Anyone can get a certificate that the system trusts, so then the name must match.
            check_host_name: check_certificate && (asked == "verify-full" || roots.is_none()),
            roots,
            revoked: file("sslcrl", "root.crl").filter(|_| check_certificate),
            client: file("sslcert", "postgresql.crt").map(|certificate| ClientCertificate {
                certificate,
                key: option("sslkey").map_or(usual("postgresql.key"), PathBuf::from),
                passphrase: option("sslpassword").unwrap_or_default().into(),
            }),
            oldest_protocol: match option("ssl_min_protocol_version") {
                Some(version) if version.ends_with("1.3") => SslVersion::TLS1_3,
                _ => SslVersion::TLS1_2,
            },
            connector: Arc::default(),
        })
    }

    pub fn connector(&self) -> Result<MakeTlsConnector, Cause> {
        if let Some(connector) = self.connector.get() {
            return Ok(connector.clone());
        }
        let mut tls = SslConnector::builder(SslMethod::tls_client())?;
        tls.set_min_proto_version(Some(self.oldest_protocol))?;
        if !self.check_certificate {
            tls.set_verify(SslVerifyMode::NONE);
        }
        if let Some(file) = &self.roots {
            tls.set_cert_store(X509StoreBuilder::new()?.build());
            tls.set_ca_file(file).map_err(fault_in(file))?;
        }
        if let Some(file) = &self.revoked {
            let store = tls.cert_store_mut();
            let lookup = store.add_lookup(X509Lookup::file())?;
            lookup
                .load_crl_file(file, SslFiletype::PEM)
                .map_err(fault_in(file))?;
            store.set_flags(X509VerifyFlags::CRL_CHECK | X509VerifyFlags::CRL_CHECK_ALL)?;
        }
        if let Some(ClientCertificate {
            certificate,
            key,
            passphrase,
        }) = &self.client
        {
            tls.set_certificate_chain_file(certificate)
                .map_err(fault_in(certificate))?;
            let pem = fs::read(key).map_err(fault_in(key))?;
            let private = PKey::private_key_from_pem_passphrase(&pem, passphrase.as_bytes())
                .map_err(|_| fault_in(key)("it is not a PEM key, or needs sslpassword"))?;
            tls.set_private_key(&private).map_err(fault_in(key))?;
        }
        let (mut connector, check_host_name) =
            (MakeTlsConnector::new(tls.build()), self.check_host_name);
        connector.set_callback(move |connection, _| {
            connection.set_verify_hostname(check_host_name);
            Ok(())
        });
        Ok(self.connector.get_or_init(|| connector).clone())
    }
}

fn fault_in<E: Into<Cause>>(file: &Path) -> impl FnOnce(E) -> BadFile {
    move |cause| BadFile {
        file: file.into(),
        cause: cause.into(),
    }
}
