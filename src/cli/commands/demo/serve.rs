//! `demo --serve`: a practice gallery with a few cases, and a way in.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use office::review::{self, Decision};
use office::rules::ruling::Ruling;
use office::{Applicant, logins};
use serde::Serialize;
use store::Role;
use web::{Listener, Transport};

use super::Demo;
use crate::cli::commands::booth::on_runtime;
use crate::cli::commands::serve::until_stopped;
use crate::cli::connect::Connector;
use crate::cli::{Exit, Globals, output};

const NAME: &str = "demo";

#[derive(Serialize)]
struct WayIn<'a> {
    url: &'a str,
    name: &'a str,
    password: &'a str,
    token: &'a str,
}

impl Demo {
    pub(super) fn serve(
        &self,
        connector: &Connector,
        address: SocketAddr,
        globals: &Globals,
    ) -> Result<Exit> {
        // A port that is taken is said now, and not after the sweeps.
        on_runtime(async {
            Ok(Listener::bind(address, Transport::Loopback)
                .await
                .map(drop)?)
        })?;
        connector.run_unwatched(self.stage_cases())??;

        let (mut gallery, password) = (
            self.index.gallery(),
            &hex::encode(rand::random::<[u8; 6]>()),
        );
        logins::add_person(&mut gallery, &NAME.parse()?, Role::Supervisor, password)?;
        let token = &logins::add_token(&mut gallery, &"demo-licensing".parse()?, Role::Licensing)?;
        on_runtime(async {
            let listener = Listener::bind(address, Transport::Loopback).await?;
            let url = &listener.url();
            let text = format!(
                "Open {url} and sign in as {NAME}, with the password {password}\n\
                 The API is described at {url}/openapi.json, and takes the token {token}\n\
                 Ctrl-C stops the server, and throws the gallery away."
            );
            globals.report(
                &WayIn {
                    url,
                    name: NAME,
                    password,
                    token,
                },
                text,
            )?;
            until_stopped(listener, self.index.clone()).await
        })
    }

    /// Someone seeks a second identity, is refused, and tries a third. A stranger comes to renew.
    async fn stage_cases(&self) -> Result<()> {
        let (simulator, mut acquisition) = self.prepare().await?;
        let (stranger, last) = (self.people, self.people - 1);
        let visits = [(0, self.people + 1), (stranger, last), (0, self.people + 2)];
        let bar = output::progress("Staging a few cases", visits.len());
        for (nth, (sitter, claimed)) in bar.wrap_iter(visits.into_iter().enumerate()) {
            simulator.seat(self.seat(sitter));
            let mut applicant = Applicant {
                replace: claimed == last,
                ..self.applicant(claimed)?
            };
            if !applicant.replace {
                applicant.id = format!("SIM-{}", claimed + 1).parse()?;
            }
            let (verdict, ..) = self.apply(&mut acquisition, applicant).await?;
            let case = *verdict
                .answer()
                .cases
                .first()
                .context("a staged fraud opened no case")?;
            if nth == 0 {
                let reason = "The same face, under a second name".parse()?;
                review::decide(
                    &self.index,
                    &Decision {
                        case,
                        ruling: Ruling::Same,
                        reason,
                        overrule: false,
                        seen: None,
                    },
                )?;
            }
        }
        Ok(())
    }
}
