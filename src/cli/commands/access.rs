//! The `access` command: who may use the server.

use std::io::{self, BufRead, IsTerminal, Read};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;
use office::logins;
use serde::Serialize;
use store::{Login, LoginName, Role};

use super::gallery::local_time;
use crate::cli::{Exit, Globals, output};

/// Add and remove the people and the tokens that may use `ninelight serve`
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight access token cards --scope licensing\n  \
    ninelight access user examiner1 --role examiner"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a token for a program; it is shown once
    #[command(after_help = "Example:\n  ninelight access token cards --scope licensing")]
    Token {
        /// What the audit trail calls it
        name: LoginName,
        /// The whole API, or only /metrics
        #[arg(long, value_parser = roles(["licensing", "metrics"]))]
        scope: Role,
    },

    /// Add a person, who signs in with a password
    #[command(after_help = "Example:\n  ninelight access user examiner1 --role examiner")]
    User {
        /// What they sign in as, and what the audit trail calls them
        name: LoginName,
        /// An examiner decides cases; a supervisor may also undo a ruling
        #[arg(long, value_parser = roles(["examiner", "supervisor"]))]
        role: Role,
        /// Read the password from the first line of standard input, and do not ask for it
        #[arg(long)]
        password_stdin: bool,
    },

    /// List the people and the tokens
    #[command(after_help = "Example:\n  ninelight access list")]
    List,

    /// Revoke a token, or remove a person and end their sessions
    #[command(after_help = "Example:\n  ninelight access remove cards")]
    Remove {
        /// The person or the token
        name: LoginName,
    },
}

fn roles(names: [&'static str; 2]) -> impl TypedValueParser<Value = Role> {
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Role>())
}

#[derive(Serialize)]
struct Line<'a> {
    name: &'a LoginName,
    #[serde(flatten)]
    right: Right,
    #[serde(skip_serializing_if = "Option::is_none")]
    added: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Right {
    Role(Role),
    Scope(Role),
    Removed(bool),
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.open_gallery()?;
    let line = |name, right| Line {
        name,
        right,
        added: None,
        token: None,
    };
    match &args.action {
        Action::Token { name, scope } => {
            let token = logins::add_token(&mut gallery, name, *scope)?;
            globals.report(
                &Line {
                    token: Some(&token),
                    ..line(name, Right::Scope(*scope))
                },
                &token,
            )?;
            output::note("Keep the token now: it cannot be shown again.");
        }
        Action::User {
            name,
            role,
            password_stdin,
        } => {
            office::settings::must_supervise(&mut gallery)?;
            logins::add_person(&mut gallery, name, *role, &password(*password_stdin)?)?;
            globals.report(
                &line(name, Right::Role(*role)),
                format_args!("Added {name}, as {role}."),
            )?;
        }
        Action::List => {
            let all = logins::list(&mut gallery)?;
            for Login {
                name, role, added, ..
            } in &all
            {
                let (right, kind) = match role.is_person() {
                    true => (Right::Role(*role), "person"),
                    false => (Right::Scope(*role), "token"),
                };
                let listed = Line {
                    name,
                    right,
                    added: Some(*added),
                    token: None,
                };
                globals.report(
                    &listed,
                    format_args!("{}  {kind:8}{role:12}{name}", local_time(*added)),
                )?;
            }
            if all.is_empty() {
                output::note("No person or token has been added.");
            }
        }
        Action::Remove { name } => {
            logins::remove(&mut gallery, name)?;
            globals.report(
                &line(name, Right::Removed(true)),
                format_args!("Removed {name}."),
            )?;
        }
    }
    Ok(Exit::Done)
}

fn password(from_stdin: bool) -> Result<String> {
    if from_stdin {
        let mut line = String::new();
        let read = io::stdin().lock().take(1 << 16).read_line(&mut line);
        read.context("cannot read the password; send it as UTF-8")?;
        return Ok(line.trim_end_matches(['\r', '\n']).into());
    }
    ensure!(
        io::stdin().is_terminal(),
        "there is no terminal to ask for the password; use --password-stdin"
    );
    let typed = rpassword::prompt_password("Password: ")?;
    ensure!(
        typed == rpassword::prompt_password("Again: ")?,
        "the two passwords differ; try again"
    );
    Ok(typed)
}
