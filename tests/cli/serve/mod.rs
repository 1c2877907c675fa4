//! `ninelight serve`, over HTTP on loopback. `.ci/server` has the generated client and the browser.

mod api;
mod limits;
mod pages;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::support::{Office, Ran};

const PASSWORD: &str = "four unrelated words here";

/// It is killed if the test fails.
struct Server {
    child: Child,
    url: String,
}

/// Sends the same headers with every request.
#[derive(Clone)]
struct Client {
    url: String,
    headers: Vec<(&'static str, String)>,
}

struct Reply {
    status: u16,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Server {
    fn start(office: &Office, more: &[&str]) -> Self {
        let mut serve = office.command(&["serve", "--json", "--listen", "127.0.0.1:0"]);
        let mut child = serve.args(more).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        let url = serde_json::from_str::<Value>(&line).unwrap()["url"]
            .as_str()
            .unwrap()
            .into();
        Self { child, url }
    }

    fn anyone(&self) -> Client {
        Client {
            url: self.url.clone(),
            headers: Vec::new(),
        }
    }

    fn token(&self, office: &Office, name: &str, scope: &str) -> Client {
        let made = office
            .run(&["access", "token", name, "--scope", scope, "--json"])
            .exits(0);
        let token = made.json()[0]["token"].as_str().unwrap().to_owned();
        self.anyone()
            .with("authorization", &format!("Bearer {token}"))
    }

    /// Adds a person, and signs them in.
    fn person(&self, office: &Office, name: &str, role: &str) -> Client {
        add_person(office, name, role, PASSWORD).exits(0);
        let reply = self
            .anyone()
            .submit("/sign-in", &[("name", name), ("password", PASSWORD)])
            .is(303);
        let (cookie, attributes) = reply.header("set-cookie").split_once(';').unwrap();
        assert!(attributes.contains("HttpOnly") && attributes.contains("SameSite=Strict"));
        self.anyone().with("cookie", cookie)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn add_person(office: &Office, name: &str, role: &str, password: &str) -> Ran {
    let (reader, mut writer) = std::io::pipe().unwrap();
    write!(writer, "{password}\r\n").unwrap();
    let mut add = office.command(&["access", "user", name, "--role", role, "--password-stdin"]);
    Ran::of(add.stdin(reader))
}

/// The generated `sitter` applies as `id`, under one steady light.
fn visit(office: &Office, id: &str, sitter: &str, more: &[&str]) -> Ran {
    let enroll = [
        "enroll",
        id,
        "--consent",
        "--no-flash",
        "--sim",
        "--sim-sitter",
        sitter,
    ];
    office.run(&[&enroll, more].concat())
}

fn audit(office: &Office) -> Vec<Value> {
    office.run(&["gallery", "audit", "--json"]).exits(0).json()
}

impl Client {
    fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name, value.into()));
        client
    }

    fn send(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> Reply {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url));
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let config = ureq::config::Config::builder()
            .http_status_as_error(false)
            .max_redirects(0);
        let agent = config.proxy(None).build().new_agent();
        let reply = match body.as_ref() {
            [] => agent.run(request.body(()).unwrap()),
            body => agent.run(request.body(body).unwrap()),
        };
        let (head, mut body) = reply.unwrap().into_parts();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.read_to_vec().unwrap(),
        }
    }

    fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "")
    }

    fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let encoded =
            |text: &str| String::from_iter(text.bytes().map(|byte| format!("%{byte:02X}")));
        let fields = Vec::from_iter(
            fields
                .iter()
                .map(|(name, value)| format!("{name}={}", encoded(value))),
        );
        self.with("content-type", "application/x-www-form-urlencoded")
            .send("POST", path, fields.join("&"))
    }
}

impl Reply {
    #[track_caller]
    fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text());
        assert_eq!(self.header("cache-control"), "no-store");
        self
    }

    #[track_caller]
    fn problem(self, status: u16) -> Value {
        let reply = self.is(status);
        assert_eq!(reply.header("content-type"), "application/problem+json");
        let problem = reply.json();
        assert!(
            problem["status"] == status && problem["detail"] != "",
            "{problem}"
        );
        problem
    }

    fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}
