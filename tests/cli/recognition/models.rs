//! Fetching the models from a local server, and being given a wrong one.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::Receiver;

use crate::support::{Office, Ran};

pub const FETCHED: &str = "data/ninelight/face_detection_yunet_2023mar.onnx";

/// Runs a command against a server that gives these answers in turn. Gives each request's first line too.
pub fn served(
    office: &Office,
    args: &[&str],
    answers: Vec<(&'static str, Vec<u8>)>,
) -> (Ran, Vec<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let (asked, requests) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for (status, body) in answers {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            asked.send(request[0].clone()).unwrap();
            write!(
                stream,
                "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                body.len()
            )
            .unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    let mut command = office.command(args);
    command
        .env_remove("HF_HUB_OFFLINE")
        .env("HF_ENDPOINT", endpoint)
        .env("NO_PROXY", "127.0.0.1");
    (Ran::of(&mut command), requests.try_iter().collect())
}

#[test]
fn a_refused_or_altered_download_is_not_kept() {
    let office = Office::new();
    let fetch =
        |status, body: &[u8]| served(&office, &["models", "fetch"], vec![(status, body.to_vec())]);
    let (ran, requests) = fetch("403 Forbidden", b"");
    ran.exits(1).says("403").says("NINELIGHT_MODELS");
    assert!(
        requests[0].starts_with("GET /opencv/face_detection_yunet/resolve/main/"),
        "{requests:?}"
    );
    fetch("200 OK", b"something else")
        .0
        .exits(1)
        .says("SHA-256");
    assert!(!office.path(FETCHED).exists());
}

/// Serves the two models' `bodies` from the byte that is asked for, and breaks each connection after `most` bytes.
/// Gives its address, and where each request started.
pub fn breaking_server(bodies: Vec<Vec<u8>>, most: usize) -> (String, Receiver<usize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let (asked, starts) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let body = &bodies[usize::from(request[0].contains("sface"))];
            let range = |line: &String| {
                let range = line.to_lowercase().replace("range: bytes=", "");
                range.strip_suffix('-')?.parse().ok()
            };
            let (start, length) = (request.iter().find_map(range).unwrap_or(0), body.len());
            asked.send(start).unwrap();
            let status = match start {
                0 => "200 OK".into(),
                _ => format!(
                    "206 Partial\r\nContent-Range: bytes {start}-{}/{length}",
                    length - 1
                ),
            };
            let head = format!(
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n",
                length - start
            );
            stream.write_all(head.as_bytes()).unwrap();
            stream
                .write_all(&body[start..length.min(start + most)])
                .unwrap();
        }
    });
    (endpoint, starts)
}

pub fn fetch_from(office: &Office, endpoint: &str) -> Ran {
    let mut command = office.command(&["models", "fetch", "--endpoint", endpoint]);
    Ran::of(command.env("NO_PROXY", "127.0.0.1"))
}

#[test]
fn a_broken_download_goes_on_from_where_it_broke() {
    let office = Office::new();
    let (endpoint, starts) = breaking_server(vec![vec![7; 750]], 100);
    std::fs::create_dir_all(office.path("data/ninelight")).unwrap();
    std::fs::write(office.path(FETCHED).with_extension("partial"), [7; 620]).unwrap();
    fetch_from(&office, &endpoint).exits(1).says("SHA-256");
    // What was left over may have spoiled the hash, so it starts again, but only once.
    let expected = [620, 720, 0, 100, 200, 300, 400, 500, 600, 700];
    assert_eq!(Vec::from_iter(starts.try_iter()), expected);
}

#[test]
fn a_busy_server_is_asked_again_and_a_refusing_one_is_not() {
    let answers = ["503 Busy", "429 Slow down", "404 Not Found", "200 OK"];
    let answers = answers.map(|status| (status, Vec::new())).into();
    let (ran, requests) = served(&Office::new(), &["models", "fetch"], answers);
    ran.exits(1).says("404");
    assert_eq!(requests.len(), 3);
}

#[test]
fn a_real_gallery_never_goes_on_without_the_models() {
    let office = Office::new();
    ninelight::generated_picture(1, 0.0, 0.0)
        .save(office.path("photo.png"))
        .unwrap();
    let enroll = ["enroll", "A", "--consent", "--from", "photo.png"];
    office
        .run(&enroll)
        .exits(1)
        .says("HF_HUB_OFFLINE")
        .says("ninelight models fetch");
    served(&office, &enroll, vec![("403 Forbidden", Vec::new())])
        .0
        .exits(1)
        .says("Downloading")
        .says("NINELIGHT_MODELS");
    assert!(!office.path("data/ninelight/gallery.db").exists());
    std::fs::create_dir_all(office.path("data/ninelight")).unwrap();
    std::fs::write(office.path(FETCHED), "damaged").unwrap();
    office.run(&enroll).exits(1).says("SHA-256");
}

#[test]
fn a_named_detector_that_is_missing_or_wrong_is_an_error() {
    let office = super::office();
    let with = |detector: &str| {
        Ran::of(
            office
                .command(&["identify", "photo.png"])
                .env("NINELIGHT_DETECTOR", detector),
        )
    };
    with("missing.onnx")
        .exits(1)
        .says("cannot read the face detector");
    with("photo.png")
        .exits(1)
        .says("not the YuNet face detector");
}
