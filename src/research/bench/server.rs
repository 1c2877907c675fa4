//! Timing the server over loopback: clients that wait, outcomes on their way, and a case's page.

use std::error::Error;
use std::fmt;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use image::RgbImage;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use office::rules::admission::{Likeness, Likenesses};
use office::{duplicates, enroll, logins, queue};
use serde::Serialize;
use store::tables::scan::Cursor;
use store::{CaseNumber, Gallery, Role};
use ureq::Agent;
use vision::portrait::Portrait;

use super::Bench;

const CLIENTS: usize = 200;
const IDLE: Duration = Duration::from_secs(10);
const REPEATS: usize = 21;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Times are the worst of 21, in milliseconds.
#[derive(Serialize)]
pub struct ServerTimes {
    people: usize,
    waiting_clients: usize,
    /// Of one core, while they wait.
    idle_cpu_percent: f64,
    /// From the start of the write that gives it.
    outcome_ms: f64,
    case_page_ms: f64,
    /// Of one of the page's two large faces.
    case_picture_ms: f64,
}

impl Bench<'_> {
    /// A server is running on the gallery at `url`, in this process.
    pub fn server(&self, gallery: &mut Gallery, url: &str) -> Result<ServerTimes> {
        let config = Agent::config_builder().proxy(None).max_redirects(0);
        let agent = config.build().new_agent();
        let bearer = format!(
            "Bearer {}",
            logins::add_token(gallery, &"bench".parse()?, Role::Licensing)?
        );
        let ticket = |client: usize| format!("{url}/v1/tickets/waiting-{client}");
        let mut waiting = Vec::new();
        for client in 0..CLIENTS {
            agent
                .put(ticket(client))
                .header("authorization", &bearer)
                .send("")?;
            let wait = agent
                .get(format!("{}?wait=300", ticket(client)))
                .header("authorization", &bearer);
            waiting.push(thread::spawn(|| wait.call().map(|_| Instant::now())));
        }
        sleep(Duration::from_secs(1));
        let before = cpu_seconds()?;
        sleep(IDLE);
        let idle_cpu_percent = 100.0 * (cpu_seconds()? - before) / IDLE.as_secs_f64();

        let (case, applicant) = self.open_a_case(gallery)?;
        let cookie = sign_in(gallery, &agent, url)?;
        let slowest = |path: &str| -> Result<f64> {
            let mut slowest = Duration::ZERO;
            for _ in 0..REPEATS {
                let started = Instant::now();
                agent
                    .get(format!("{url}{path}"))
                    .header("cookie", &cookie)
                    .call()?
                    .body_mut()
                    .read_to_vec()?;
                slowest = slowest.max(started.elapsed());
            }
            Ok(slowest.as_secs_f64() * 1e3)
        };
        let case_page_ms = slowest(&format!("/cases/{case}"))?;
        let case_picture_ms = slowest(&format!(
            "/picture?id={applicant}&enrollment=1&view=aligned"
        ))?;

        let mut outcome = Duration::ZERO;
        for (client, waiter) in waiting.into_iter().enumerate().take(REPEATS) {
            let started = Instant::now();
            queue::remove(gallery, &format!("waiting-{client}").parse()?)?;
            outcome = outcome.max(waiter.join().expect("a client does not panic")? - started);
        }
        Ok(ServerTimes {
            people: self.people,
            waiting_clients: CLIENTS,
            idle_cpu_percent,
            outcome_ms: outcome.as_secs_f64() * 1e3,
            case_page_ms,
            case_picture_ms,
        })
    }

    /// Between two whole records, with portraits as large and as hard to compress as a camera's.
    fn open_a_case(&self, gallery: &mut Gallery) -> Result<(CaseNumber, store::PersonId)> {
        let first = self.people;
        let [mut on_file, mut applicant] =
            [self.record(first, true)?, self.record(first + 1, true)?];
        let image = RgbImage::from_fn(581, 747, |_, _| [120 + rand::random::<u8>() % 16; 3].into());
        on_file.capture.portrait = Some(Portrait {
            image,
            eye_distance: 158.0,
        });
        applicant.capture.portrait = on_file.capture.portrait.clone();
        let id = on_file.applicant.id.clone();
        enroll::save_unsearched(gallery, &[on_file])?;
        let captures = duplicates::standing_captures(gallery, &id)?.into_iter();
        let others = captures.map(|capture| Likeness {
            id: id.clone(),
            capture,
            score: 0.7,
            passes: true,
        });
        let found = Likenesses {
            own: Vec::new(),
            others: others.collect(),
            searched: Cursor(i64::MAX),
        };
        let verdict = enroll::save(gallery, &applicant, &found)?.ok_or("the save was sent back")?;
        Ok((
            *verdict.answer().cases.first().ok_or("no case was opened")?,
            applicant.applicant.id,
        ))
    }
}

/// Gives the cookie.
fn sign_in(gallery: &mut Gallery, agent: &Agent, url: &str) -> Result<String> {
    let password = hex::encode(rand::random::<[u8; 16]>());
    logins::add_person(gallery, &"examiner".parse()?, Role::Examiner, &password)?;
    let reply = agent
        .post(format!("{url}/sign-in"))
        .send_form([("name", "examiner"), ("password", &password)])?;
    let cookie = reply
        .headers()
        .get("set-cookie")
        .ok_or("the sign-in failed")?
        .to_str()?;
    Ok(cookie.split(';').take(1).collect())
}

fn cpu_seconds() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_SELF)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

impl fmt::Display for ServerTimes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Among {} people, with {} clients waiting:",
            self.people, self.waiting_clients
        )?;
        writeln!(
            f,
            "  while they wait   {:6.1} % of a core",
            self.idle_cpu_percent
        )?;
        writeln!(f, "  an outcome        {:6.1} ms at worst", self.outcome_ms)?;
        writeln!(
            f,
            "  a case's page     {:6.1} ms at worst",
            self.case_page_ms
        )?;
        write!(
            f,
            "  one of its faces  {:6.1} ms at worst",
            self.case_picture_ms
        )
    }
}
