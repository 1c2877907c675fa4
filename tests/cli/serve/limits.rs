//! Where the server listens, and what it refuses.

use std::io::Read;
use std::net::TcpStream;

use super::*;

#[test]
fn it_leaves_loopback_only_with_tls_or_a_proxy() {
    let office = Office::practice();
    office
        .run(&["serve", "--listen", "0.0.0.0:0"])
        .exits(1)
        .says("--behind-proxy");
    let missing = ["--tls-cert", "none.pem", "--tls-key", "none.pem"];
    office
        .run(&[&["serve", "--listen", "127.0.0.1:0"][..], &missing].concat())
        .exits(1)
        .says("PEM");

    let server = Server::start(&office, &["--behind-proxy"]);
    add_person(&office, "ann", "examiner", PASSWORD).exits(0);
    let reply = server
        .anyone()
        .submit("/sign-in", &[("name", "ann"), ("password", PASSWORD)])
        .is(303);
    assert!(reply.header("set-cookie").contains("Secure"));
}

#[test]
fn what_is_malformed_or_past_a_limit_is_a_problem() {
    let office = Office::practice();
    let server = Server::start(&office, &[]);
    let cards = server.token(&office, "cards", "licensing");
    for body in [
        "{",
        r#"{"nmae": "A"}"#,
        r#"{"name": 7}"#,
        r#"{"name": "a\u001b"}"#,
    ] {
        cards.send("PUT", "/v1/tickets/A", body).problem(400);
    }
    cards
        .send("PUT", &format!("/v1/tickets/{}", "A".repeat(129)), "")
        .problem(400);
    cards
        .send("PUT", "/v1/tickets/A", " ".repeat(40_000))
        .problem(413);
    cards.send("POST", "/v1/tickets/A", "{}").problem(405);
    for path in [
        "tickets/A?wait=301",
        "tickets/A?wait=-1",
        "tickets/%FF",
        "outcomes?after=x",
    ] {
        cards.get(&format!("/v1/{path}")).problem(400);
    }
    cards
        .send("POST", "/v1/people/A/verify", vec![0; 17 << 20])
        .problem(413);
    let vast = cards
        .send("POST", "/v1/people/A/verify", "P5 9000 9000 255 ")
        .problem(413);
    assert!(vast["detail"].as_str().unwrap().contains("50 megapixels"));
}

#[test]
fn a_connection_past_the_limit_is_turned_away() {
    let office = Office::practice();
    let server = Server::start(&office, &[]);
    let connect = || TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let _held = Vec::from_iter((0..768).map(|_| connect()));
    let mut answer = String::new();
    connect().read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 503"), "{answer}");
}

#[test]
fn with_its_gallery_gone_it_answers_503_and_recovers() {
    let office = Office::practice();
    let server = Server::start(&office, &[]);
    let cards = server.token(&office, "cards", "licensing");
    let (there, away) = (
        office.path("data/ninelight/gallery.db"),
        office.path("away.db"),
    );
    std::fs::rename(&there, &away).unwrap();
    server.anyone().get("/healthz").problem(503);
    assert!(
        !cards
            .send("PUT", "/v1/tickets/A", "")
            .problem(503)
            .to_string()
            .contains("gallery.db")
    );
    std::fs::rename(&away, &there).unwrap();
    cards.send("PUT", "/v1/tickets/A", "").is(200);
}
