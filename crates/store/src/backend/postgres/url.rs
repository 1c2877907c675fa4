//! Reading a `postgres://` URL, with the options that `psql` takes and the client library does not.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;

use crate::error::OpenError;

/// Looks up an environment variable.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

pub type Options = HashMap<&'static str, String>;

/// Read here and not by the library, each with the variable that stands in for it.
const OWN: [(&str, &str); 12] = [
    ("port", "PGPORT"),
    ("passfile", "PGPASSFILE"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslpassword", ""),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("sslcrl", "PGSSLCRL"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("gssencmode", "PGGSSENCMODE"),
    ("service", ""),
];

/// These change nothing that matters here. Text always travels as UTF-8.
const IGNORED: [&str; 7] = [
    "client_encoding",
    "fallback_application_name",
    "gssdelegation",
    "gsslib",
    "krbsrvname",
    "sslcompression",
    "sslsni",
];

/// No error quotes the URL: a password with a stray `/` or `?` could be anywhere in it.
pub fn read(url: &str, env: Env) -> Result<(Config, Options), OpenError> {
    let bad = OpenError::BadAddress;
    let (scheme, rest) = url.trim().split_once("://").unwrap_or_default();
    if !["postgres", "postgresql"].contains(&&*scheme.to_lowercase()) {
        return Err(bad("is not a URL that starts with postgres://"));
    }
    let (location, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (authority, database) = location.split_once('/').unwrap_or((location, ""));
    let (login, hosts) = authority.split_once('@').unwrap_or(("", authority));
    let unclear = || bad("has a bad port, an unknown option, or a password that needs %-escapes");
    if hosts.contains('@') || database.contains('@') || login.is_empty() && query.contains('@') {
        return Err(unclear());
    }

    let (options, passed_on) = split_options(query, env);
    if options
        .get("gssencmode")
        .is_some_and(|mode| mode == "require")
    {
        return Err(bad("has gssencmode=require, which is not supported"));
    } else if options.contains_key("service") {
        return Err(bad("names a service, and service files are not read"));
    }
    // The library would give 5432 to a host with no port, whatever else is said.
    let port = options.get("port").map_or(Ok(5432), |port| port.parse());
    let port: u16 = port.map_err(|_| unclear())?;
    let with_port = |host: &str| match host.contains(':') && !host.ends_with(']') {
        true => host.into(),
        false => format!("{host}:{port}"),
    };
    let hosts = hosts.split(',').filter(|host| !host.is_empty());
    let hosts = hosts.map(with_port).collect::<Vec<_>>().join(",");
    let binding = options
        .get("channel_binding")
        .map_or("prefer", String::as_str);
    let url =
        format!("postgres://{login}@{hosts}/{database}?channel_binding={binding}&{passed_on}");
    let mut config: Config = url.parse().map_err(|_| unclear())?;
    if config.get_ports().is_empty() {
        config.port(port);
    }
    Ok((config, options))
}

/// Gives the options that are read here, and the query that is left for the library.
fn split_options(query: &str, env: Env) -> (Options, String) {
    let from_env = |&(name, variable): &(_, &str)| {
        let value = Some(variable).filter(|name| !name.is_empty()).and_then(env);
        Some((name, value?))
    };
    let mut options: Options = OWN.iter().filter_map(from_env).collect();
    let mut passed_on = Vec::new();
    for option in query.split('&').filter(|option| !option.is_empty()) {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        if let Some(&(name, _)) = OWN.iter().find(|own| own.0 == name) {
            options.insert(name, percent_decode_str(value).decode_utf8_lossy().into());
        } else if name == "keepalives_count" {
            passed_on.push(format!("keepalives_retries={value}"));
        } else if !IGNORED.contains(&name) {
            passed_on.push(option.into());
        }
    }
    (options, passed_on.join("&"))
}
