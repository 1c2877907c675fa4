//! An office of eight booths, whose server goes down under them.

use std::env;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Stdio};

use super::*;

/// Each booth's id and sitter. Two booths have one face, and two have one id.
const QUEUE: [(&str, &str); 8] = [
    ("A", "P1"),
    ("B", "P2"),
    ("C", "P3"),
    ("D", "P4"),
    ("E1", "P5"),
    ("E2", "P5"),
    ("F", "P6"),
    ("F", "P7"),
];

fn control(action: &str) {
    let pg_ctl = env::var("NINELIGHT_TEST_PG_CTL").expect("run this through .ci/postgres");
    let status = Command::new(pg_ctl)
        .args([action, "--mode=immediate"])
        .status();
    assert!(status.unwrap().success());
}

/// An `enroll` on a simulated dome. It is killed if the test fails before it ends.
struct Booth(Child);

impl Booth {
    fn start(office: &Office, url: &str, (id, sitter): (&str, &str)) -> Self {
        let mut enroll = office.command(&["enroll", id, "--consent", "--json", "--gallery", url]);
        enroll.args(["--sim", "--sim-sitter", sitter]);
        Self(
            enroll
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    }

    fn wait_until_it_says(&mut self, words: &str) {
        // Unbuffered, so that what follows is left for the next wait.
        let mut notes = BufReader::with_capacity(1, self.0.stderr.as_mut().unwrap());
        let mut said = String::new();
        while !said.contains(words) {
            assert_ne!(
                notes.read_line(&mut said).unwrap(),
                0,
                "no {words:?} in: {said}"
            );
        }
    }

    fn is_running(&mut self) -> bool {
        self.0.try_wait().unwrap().is_none()
    }

    fn answer(mut self) -> Value {
        let notes = io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        serde_json::from_reader(self.0.stdout.take().unwrap()).expect(&notes)
    }
}

impl Drop for Booth {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn eight_booths_lose_and_double_no_one_across_two_crashes() {
    let port = env::var("PGPORT").expect("run this through .ci/postgres");
    let office = Office::new();
    let url = &format!("postgres://booth@localhost:{port}/office");
    let mut booths = QUEUE.map(|applicant| Booth::start(&office, url, applicant));
    for (words, action) in [("simulated dome", "stop"), ("The capture is kept", "start")] {
        booths
            .iter_mut()
            .for_each(|booth| booth.wait_until_it_says(words));
        control(action);
    }
    // The second crash comes as soon as one booth is done, while the others are saving.
    while booths.iter_mut().all(Booth::is_running) {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    control("restart");

    let told = booths.map(Booth::answer);
    let (saved, refused): (Vec<_>, _) = told.into_iter().partition(|line| line["enrolled"] == true);
    assert_eq!(column(&refused, "refusal"), ["duplicate", "id_in_use"]);
    let on_server = |words: &[&str]| gallery(&office, &[words, &["--gallery", url]].concat());
    assert_eq!(column(&on_server(&["list"]), "id"), column(&saved, "id"));
    // Six enrollments, and the duplicate's capture, case and outcome.
    let checked = json!({"ok": true, "entries": 9, "people": 6});
    assert_eq!(on_server(&["audit", "--verify"]), [checked]);

    on_server(&["backup", "office.backup"]);
    gallery(&office, &["restore", "office.backup"]);
    assert_eq!(gallery(&office, &["list"]), on_server(&["list"]));
}
