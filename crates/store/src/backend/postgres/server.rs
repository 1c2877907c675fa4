//! A PostgreSQL server's address, completed from the environment as `psql` would complete it.

use std::net::IpAddr;
use std::path::PathBuf;
use std::{env, fmt};

use postgres_openssl::MakeTlsConnector;
use tokio_postgres::Config;
use tokio_postgres::config::Host;

use super::pgpass;
use super::tls::Tls;
use super::url::{self, Env};
use crate::Result;
use crate::account::account;
use crate::error::DatabaseError;

#[derive(Clone)]
pub struct Server {
    /// One for each host, in the order to try them. There is at least one.
    pub(super) hosts: Vec<Config>,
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
        let passfile = options
            .get("passfile")
            .map_or(home.join(".pgpass"), PathBuf::from);
        let host = |nth| {
            let mut host = with_one_host(&config, nth);
            let own = config.get_password().map(<[u8]>::to_vec);
            let found = || env("PGPASSWORD").or_else(|| pgpass::look_up(&passfile, &login(&host)));
            if let Some(password) = own.or_else(|| found().map(Into::into)) {
                host.password(password);
            }
            host
        };
        let hosts = (0..config.get_hosts().len()).map(host).collect();
        Ok(Self { hosts, tls })
    }

    pub(super) fn connector(&self) -> Result<MakeTlsConnector> {
        let place = self.to_string();
        Ok(self
            .tls
            .connector()
            .map_err(|cause| DatabaseError::Rejected { place, cause })?)
    }
}

/// Host, port, database and user.
fn login(config: &Config) -> [String; 4] {
    let host = match config.get_hosts().first() {
        Some(Host::Tcp(name)) => name,
        _ => "localhost",
    };
    let port = config.get_ports().first().unwrap_or(&5432).to_string();
    let user = config.get_user().unwrap_or_default();
    let database = config.get_dbname().unwrap_or(user);
    [host, &port, database, user].map(Into::into)
}

/// The library would try all hosts under one deadline, which a silent one uses up.
fn with_one_host(all: &Config, nth: usize) -> Config {
    let mut one = Config::new();
    match &all.get_hosts()[nth] {
        Host::Tcp(name) => one.host(name),
        Host::Unix(folder) => one.host_path(folder),
    };
    let ports = all.get_ports();
    one.port(*ports.get(nth).or(ports.first()).unwrap_or(&5432))
        .ssl_mode(all.get_ssl_mode())
        .ssl_negotiation(all.get_ssl_negotiation())
        .channel_binding(all.get_channel_binding())
        .target_session_attrs(all.get_target_session_attrs())
        .keepalives(all.get_keepalives())
        .keepalives_idle(all.get_keepalives_idle());
    all.get_hostaddrs()
        .get(nth)
        .map(|&address| one.hostaddr(address));
    all.get_user().map(|user| one.user(user));
    all.get_dbname().map(|name| one.dbname(name));
    all.get_options().map(|options| one.options(options));
    all.get_application_name()
        .map(|name| one.application_name(name));
    all.get_connect_timeout()
        .map(|&time| one.connect_timeout(time));
    all.get_tcp_user_timeout()
        .map(|&time| one.tcp_user_timeout(time));
    all.get_keepalives_interval()
        .map(|time| one.keepalives_interval(time));
    all.get_keepalives_retries()
        .map(|count| one.keepalives_retries(count));
    one
}

fn complete(config: &mut Config, env: Env) {
    if config.get_hosts().is_empty() {
        let addresses = config.get_hostaddrs().iter().map(ToString::to_string);
        let mut hosts: Vec<_> = addresses.collect();
        if hosts.is_empty() {
            let listed = env("PGHOST").unwrap_or("/var/run/postgresql".into());
            hosts.extend(listed.split(',').map(Into::into));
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
        let [host, port, database, user] = login(&self.hosts[0]);
        write!(f, "postgres://{user}@{host}:{port}/{database}")
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::prelude::*;
    use tokio_postgres::config::SslMode;

    use super::*;
    use crate::seeded;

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
            assert_eq!(server.hosts[0].get_password(), Some(password.as_bytes()));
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
            let Server { hosts, tls } = parse(url, &[]).unwrap();
            let required = hosts[0].get_ssl_mode() == SslMode::Require;
            let found = [required, tls.check_certificate, tls.check_host_name];
            assert_eq!(found, [verified; 3], "{url}");
        }
    }

    #[test]
    fn the_options_of_psql_are_taken_or_refused_by_name() {
        let options = "client_encoding=UTF8&gssencmode=disable&sslsni=1&keepalives_count=3&\
                       fallback_application_name=a&connect_timeout=3&ssl_min_protocol_version=TLSv1.2";
        parse(&format!("postgres://db/x?{options}"), &[]).unwrap();
        for option in ["gssencmode=require", "service=office"] {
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
                Ok(server) => prop_assert!(!server.hosts[0].get_hosts().is_empty()),
                Err(error) => prop_assert!(error.kind() == "BadAddress"),
            }
            Ok(())
        };
        seeded(1000).run(&url, check).unwrap();
    }
}
