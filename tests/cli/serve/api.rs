//! What a token may do, and what it may not.

use serde_json::json;

use super::*;

const NAMED: &str = r#"{"name": "Zoë Ng"}"#;

fn outcomes(client: &Client, after: &Value) -> (Vec<String>, Value) {
    let feed = client
        .get(&format!("/v1/outcomes?after={after}"))
        .is(200)
        .json();
    let lines = feed["outcomes"].as_array().unwrap().iter();
    let line = |one: &Value| {
        format!(
            "{} {}",
            one["id"].as_str().unwrap(),
            one["outcome"].as_str().unwrap()
        )
    };
    (lines.map(line).collect(), feed["cursor"].clone())
}

#[test]
fn a_visit_is_sent_awaited_and_printed_and_no_repeat_does_harm() {
    let office = Office::practice();
    let server = Server::start(&office, &[]);
    let cards = server.token(&office, "cards", "licensing");
    let sent = cards.send("PUT", "/v1/tickets/A%2F1", NAMED).is(200).json();
    let entries = audit(&office).len();
    assert_eq!(
        cards.send("PUT", "/v1/tickets/A%2F1", NAMED).is(200).json(),
        sent
    );
    assert_eq!(audit(&office).len(), entries);
    assert_eq!(office.run(&["queue", "list", "--json"]).json(), [sent]);
    assert_eq!(
        cards.get("/v1/tickets/A%2F1?wait=1").is(200).json()["state"],
        "waiting"
    );
    assert_eq!(
        cards.get("/v1/tickets/A%2F1/portrait").problem(409)["code"],
        "VisitPending"
    );

    visit(&office, "A/1", "P1", &[]).exits(0);
    // The first reply may have been lost, so this is no new visit.
    let ended = cards.send("PUT", "/v1/tickets/A%2F1", NAMED).is(200).json();
    assert_eq!(
        office
            .run(&["queue", "wait", "A/1", "--json"])
            .exits(0)
            .json()[0],
        ended
    );
    cards.send("DELETE", "/v1/tickets/A%2F1", "").problem(409);
    let file = |query: &str| cards.get(&format!("/v1/tickets/A%2F1/portrait?{query}"));
    let portrait = file("format=jpg").is(200).body;
    assert!(
        portrait.starts_with(b"\xFF\xD8")
            && file("format=png").is(200).body.starts_with(b"\x89PNG")
    );
    let record = file("format=iso&standard=19794-5:2011&max_bytes=12000")
        .is(200)
        .body;
    assert!(record.starts_with(b"FAC\x00030") && record.len() <= 12000);
    file("format=gif").problem(400);
    let exported = audit(&office).pop().unwrap();
    assert_eq!(
        [&exported["action"], &exported["account"]],
        ["export", "cards"]
    );

    assert_eq!(
        cards.send("PUT", "/v1/tickets/A%2F1", NAMED).is(200).json()["state"],
        "waiting"
    );
    let waiter = cards.clone();
    let waiting =
        std::thread::spawn(move || waiter.get("/v1/tickets/A%2F1?wait=300").is(200).json());
    visit(&office, "A/1", "P1", &["--replace"]).exits(0);
    assert_eq!(waiting.join().unwrap()["outcome"], "renewed");

    cards.send("PUT", "/v1/tickets/B", "").is(200);
    for _ in 0..2 {
        assert_eq!(
            cards.send("DELETE", "/v1/tickets/B", "").is(200).json()["state"],
            "cancelled"
        );
    }
    assert_eq!(
        outcomes(&cards, &json!(0)).0,
        ["A/1 enrolled", "A/1 renewed", "B cancelled"]
    );

    visit(&office, "C", "P2", &[]).exits(0);
    let verify =
        |id: &str, body: &[u8]| cards.send("POST", &format!("/v1/people/{id}/verify"), body);
    assert_eq!(verify("A%2F1", &portrait).is(200).json()["verified"], true);
    let other = verify("C", &portrait).is(200);
    assert!(other.json()["verified"] == false && !other.text().contains("A/1"));
    verify("nobody", &portrait).problem(404);
    verify("C", b"no picture").problem(422);
}

#[test]
fn a_token_learns_only_of_those_whom_it_sent_and_of_later_rulings() {
    let office = Office::practice();
    let server = Server::start(&office, &[]);
    let [cards, other] = ["cards", "other"].map(|name| server.token(&office, name, "licensing"));
    other.send("PUT", "/v1/tickets/A", NAMED).is(200);
    cards.send("PUT", "/v1/tickets/A", "").problem(409);
    visit(&office, "A", "P1", &[]).exits(0);
    for (method, path) in [("GET", "A"), ("DELETE", "A"), ("GET", "A/portrait")] {
        cards
            .send(method, &format!("/v1/tickets/{path}"), "")
            .problem(404);
    }
    // Nor does a ticket of its own get it what is on file already.
    assert_eq!(
        cards.send("PUT", "/v1/tickets/A", "").is(200).json()["name"],
        Value::Null
    );
    cards.get("/v1/tickets/A/portrait").problem(409);
    for page in ["/", "/people", "/picture?id=A&enrollment=1&view=aligned"] {
        cards.get(page).is(303);
    }

    cards.send("PUT", "/v1/tickets/B", "").is(200);
    visit(&office, "B", "P1", &[]).exits(3);
    assert_eq!(
        cards.get("/v1/tickets/B/portrait").problem(409)["code"],
        "NoCard"
    );
    let (first, cursor) = outcomes(&cards, &json!(0));
    assert_eq!(first, ["B referred"]);
    let case = cards.get("/v1/tickets/B").json()["cases"][0].to_string();
    office
        .run(&[
            "review",
            "decide",
            &case,
            "--different",
            "--reason",
            "Twins",
        ])
        .exits(0);
    assert_eq!(outcomes(&cards, &cursor).0, ["B enrolled"]);
    cards.get("/v1/tickets/B/portrait").is(200);
}

#[test]
fn a_token_is_never_stored_holds_only_its_scope_and_ends_at_once() {
    let office = Office::practice();
    let server = Server::start(&office, &[]);
    let (cards, watcher) = (
        server.token(&office, "cards", "licensing"),
        server.token(&office, "watcher", "metrics"),
    );
    office
        .run(&["access", "token", "CARDS", "--scope", "licensing"])
        .exits(1)
        .says("already");
    let listed = office.run(&["access", "list", "--json"]).exits(0);
    assert!(listed.json()[0]["scope"] == "licensing" && !listed.stdout.contains("ninelight_"));

    server.anyone().get("/healthz").is(200);
    assert!(
        server.anyone().get("/openapi.json").is(200).json()["paths"]["/v1/outcomes"].is_object()
    );
    server.anyone().get("/metrics").problem(401);
    server
        .anyone()
        .with("authorization", "Bearer guess")
        .get("/v1/outcomes")
        .problem(401);
    watcher.get("/v1/outcomes").problem(403);
    cards.send("PUT", "/v1/tickets/SECRET-ID", "").is(200);
    cards.get("/v1/SECRET-ID").problem(404);
    let metrics = watcher.get("/metrics").is(200).text();
    assert!(
        metrics.contains("ninelight_queued 1") && !metrics.contains("SECRET"),
        "{metrics}"
    );

    let waiter = cards.clone();
    let waiting = std::thread::spawn(move || waiter.get("/v1/tickets/SECRET-ID?wait=300"));
    office.run(&["access", "remove", "cards"]).exits(0);
    cards.get("/v1/outcomes").problem(401);
    waiting.join().unwrap().problem(401);
}
