//! A PostgreSQL server's address, completed from the environment as `psql` would complete it.

use std::net::IpAddr;
use std::path::PathBuf;
use std::{env, fmt};

use postgres_native_tls::MakeTlsConnector;
use tokio_postgres::Config;
use tokio_postgres::config::Host;

use super::pgpass;
use super::tls::Tls;
use super::url::{self, Env};
use crate::gallery::account::account;
use crate::gallery::{GalleryError, Result};

#[derive(Clone)]
pub struct Server {
    pub config: Config,
    tls: Tls,
}

impl Server {
    pub fn parse(url: &str) -> Result<Self> {
        Self::parse_in(url, &|name| env::var(name).ok().filter(|v| !v.is_empty()))
    }

    fn parse_in(url: &str, env: Env) -> Result<Self> {
        let (mut config, options) = url::read(url, env)?;
        complete(&mut config, env);
        let home = env("HOME").map(PathBuf::from).unwrap_or_default();
        let tls = Tls::new(&options, is_local(&config), &home)?;
        config.ssl_mode(tls.mode);
        let mut server = Self { config, tls };
        if server.config.get_password().is_none() {
            let file = options.get("passfile");
            let file = file.map_or(home.join(".pgpass"), PathBuf::from);
            let password = env("PGPASSWORD").or_else(|| pgpass::look_up(&file, &server.login()));
            if let Some(password) = password {
                server.config.password(password);
            }
        }
        Ok(server)
    }

    /// Host, port, database and user.
    fn login(&self) -> [String; 4] {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => name,
            _ => "localhost",
        };
        let port = self.config.get_ports().first().unwrap_or(&5432).to_string();
        let user = self.config.get_user().unwrap_or_default();
        let database = self.config.get_dbname().unwrap_or(user);
        [host, &port, database, user].map(Into::into)
    }

    pub fn connector(&self) -> Result<MakeTlsConnector> {
        self.tls
            .connector()
            .map_err(|cause| GalleryError::Rejected {
                place: self.to_string(),
                cause,
            })
    }
}

fn complete(config: &mut Config, env: Env) {
    if config.get_hosts().is_empty() {
        let addresses = config.get_hostaddrs().iter().map(ToString::to_string);
        let mut hosts: Vec<_> = addresses.collect();
        if hosts.is_empty() {
            hosts.push(env("PGHOST").unwrap_or("/var/run/postgresql".into()));
        }
        for host in hosts {
            config.host(host);
        }
    }
    if config.get_user().is_none_or(str::is_empty) {
        config.user(env("PGUSER").unwrap_or(account().into()));
    }
    if let (None, Some(database)) = (config.get_dbname(), env("PGDATABASE")) {
        config.dbname(database);
    }
    if config.get_application_name().is_none() {
        config.application_name("ninelight");
    }
}

/// Whether nothing that is sent leaves this computer.
fn is_local(config: &Config) -> bool {
    match config.get_hostaddrs() {
        [] => config.get_hosts().iter().all(|host| match host {
            Host::Tcp(name) => {
                name.eq_ignore_ascii_case("localhost")
                    || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
            }
            Host::Unix(_) => true,
        }),
        addresses => addresses.iter().all(IpAddr::is_loopback),
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [host, port, database, user] = self.login();
        write!(f, "postgres://{user}@{host}:{port}/{database}")
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::prelude::*;
    use tokio_postgres::config::SslMode;

    use super::*;
    use crate::gallery::tests::seeded;

    fn parse(url: &str, env: &[(&str, &str)]) -> Result<Server> {
        let value = |name: &str| Some(env.iter().find(|pair| pair.0 == name)?.1.to_owned());
        Server::parse_in(url, &value)
    }

    #[test]
    fn the_password_comes_from_the_url_then_the_environment_then_the_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "db:5432:office:booth:filed\n").unwrap();
        let env = [
            ("PGPASSFILE", file.path().to_str().unwrap()),
            ("PGPASSWORD", "exported"),
        ];
        for (url, env, password) in [
            ("postgres://booth:t%40ped@db/office", &env[..], "t@ped"),
            ("postgresql://booth@db/office", &env[..], "exported"),
            ("POSTGRES://booth@db/office", &env[..1], "filed"),
        ] {
            let server = parse(url, env).unwrap();
            assert_eq!(server.config.get_password(), Some(password.as_bytes()));
            assert_eq!(server.to_string(), "postgres://booth@db:5432/office");
        }
    }

    #[test]
    fn the_environment_gives_only_what_the_url_leaves_out() {
        let env = [
            ("PGHOST", "h"),
            ("PGPORT", "7"),
            ("PGUSER", "u"),
            ("PGDATABASE", "d"),
        ];
        for (url, complete) in [
            ("postgres://", "postgres://u@h:7/d"),
            ("postgres://db", "postgres://u@db:7/d"),
            ("postgres://[::1]/x", "postgres://u@::1:7/x"),
            ("postgres://me@db:8/x", "postgres://me@db:8/x"),
            ("postgres://db/?port=9&user=me", "postgres://me@db:9/d"),
        ] {
            assert_eq!(parse(url, &env).unwrap().to_string(), complete);
        }
    }

    #[test]
    fn off_this_computer_the_default_is_verified_tls() {
        for (url, verified) in [
            ("postgres://db.example/x", true),
            ("postgres://192.0.2.1/x", true),
            ("postgres://localhost,db.example/x", true),
            ("postgres://localhost/x?hostaddr=192.0.2.1", true),
            ("postgres:///x?hostaddr=192.0.2.1", true),
            ("postgres://localhost.example/x", true),
            ("postgres://db.example/x?sslmode=prefer", false),
            ("postgres://LOCALHOST/x", false),
            ("postgres://127.0.0.1,[::1]/x", false),
            ("postgres:///x", false),
        ] {
            let Server { config, tls, .. } = parse(url, &[]).unwrap();
            let required = config.get_ssl_mode() == SslMode::Require;
            let found = [required, tls.check_certificate, tls.check_host_name];
            assert_eq!(found, [verified; 3], "{url}");
        }
    }

    #[test]
    fn the_options_of_psql_are_taken_or_refused_by_name() {
        let options = "client_encoding=UTF8&gssencmode=disable&sslsni=1&keepalives_count=3&\
                       fallback_application_name=a&connect_timeout=3&ssl_min_protocol_version=TLSv1.2";
        parse(&format!("postgres://db/x?{options}"), &[]).unwrap();
        for option in ["gssencmode=require", "sslcrl=revoked.pem", "service=office"] {
            let error = parse(&format!("postgres://db/x?{option}"), &[]).err();
            let name = option.split('=').next().unwrap();
            assert!(error.unwrap().to_string().contains(name), "{option}");
        }
    }

    #[test]
    fn no_message_holds_any_part_of_a_password() {
        let password = "SECRET[ -~]{0,3}SECRET";
        let forms = [
            "postgres://u:*@db/d",
            "postgres://u@db/d?password=*",
            "mysql://u:*@db",
        ];
        let check = |password: String| {
            for form in forms {
                let said = match parse(&form.replace('*', &password), &[]) {
                    Ok(server) => server.to_string(),
                    Err(error) => error.to_string(),
                };
                prop_assert!(!said.contains("SECRET"), "{said}");
            }
            Ok(())
        };
        seeded(1000).run(&password, check).unwrap();
    }

    #[test]
    fn any_url_is_refused_or_names_a_server() {
        let url = "postgres://([a1é:@/?&=%,\\[\\]]|hostaddr=|sslmode=|sslrootcert=|host=){0,12}";
        let check = |url: String| {
            match parse(&url, &[]) {
                Ok(server) => prop_assert!(!server.config.get_hosts().is_empty()),
                Err(error) => prop_assert!(matches!(error, GalleryError::BadAddress(_))),
            }
            Ok(())
        };
        seeded(1000).run(&url, check).unwrap();
    }
}
