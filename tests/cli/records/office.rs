//! The office's commands: review, the queue, the report, consent, supervisors, export and the key.

use super::*;

/// Enrolls a generated person's photo, and gives the JSON line.
#[track_caller]
fn enroll(office: &Office, id: &str, seed: u64, more: &[&str], code: i32) -> Value {
    let photo = ninelight::generated_picture(seed, 0.0, 0.0);
    photo.save(office.path("photo.png")).unwrap();
    let args = ["--json", "enroll", id, "--consent", "--from", "photo.png"];
    office
        .run(&[&args, more].concat())
        .exits(code)
        .json()
        .remove(0)
}

#[track_caller]
fn run(office: &Office, line: &str) -> Vec<Value> {
    let args: Vec<_> = ["--json"].into_iter().chain(line.split(' ')).collect();
    office.run(&args).exits(0).json()
}

#[test]
fn a_refused_duplicate_is_kept_in_a_case_that_can_enroll_it() {
    let office = Office::practice();
    enroll(&office, "A", 1, &[], 0);
    run(&office, "queue add B --name Twin");
    let waiting = office.run(&["queue", "wait", "B", "--timeout", "0"]);
    waiting.exits(1).says("still in the queue");
    let refused = enroll(&office, "B", 1, &[], 3);
    let (case, open) = (&refused["case"], run(&office, "review list"));
    assert_eq!(
        json!([open[0]["case"], open[0]["id"], open[0]["other"]]),
        json!([case, "B", "A"])
    );
    assert_eq!(
        open[0]["score"].as_f64().unwrap() as f32,
        refused["duplicate"]["score"].as_f64().unwrap() as f32
    );
    run(&office, &format!("review show {case} --out faces.png"));
    assert_eq!(image::open(office.path("faces.png")).unwrap().width(), 860);
    let wait = [
        "queue",
        "wait",
        "B",
        "--portrait",
        "B.jpg",
        "--timeout",
        "0",
    ];
    office.run(&wait).exits(3).says("referred");

    let decide = format!("review decide {case} --different --reason twins");
    assert_eq!(run(&office, &decide)[0]["effect"], "enrolled");
    office
        .run(&decide.split(' ').collect::<Vec<_>>())
        .exits(1)
        .says("already closed");
    office.run(&wait).exits(0).says("B (Twin): enrolled");
    assert!(office.path("B.jpg").exists());
    assert_eq!(column(&gallery(&office, &["list"]), "name"), ["-", "Twin"]);
    assert!(gallery(&office, &["duplicates"]).is_empty() && run(&office, "review list").is_empty());

    let day = run(&office, "report").remove(0);
    assert_eq!(
        json!([day["enrollments"], day["refusals"]]),
        json!([2, {"duplicate": 1}])
    );
    assert_eq!(run(&office, "report --to 2001/1/31")[0]["enrollments"], 0);
    office
        .run(&["report", "--from", "01/02/2026"])
        .exits(2)
        .says("year, month and day");
    let trail = gallery(&office, &["audit", "--id", "B", "--from", "2001-01-01"]);
    assert_eq!(
        column(&trail, "action"),
        [
            "queue", "capture", "case", "outcome", "export", "decide", "enroll", "export"
        ]
    );
    let feed = run(&office, "queue outcomes");
    assert_eq!(
        column(&feed, "outcome"),
        ["enrolled", "referred", "enrolled"]
    );
    assert_eq!(
        run(
            &office,
            &format!("queue outcomes --after {}", feed[1]["cursor"])
        ),
        feed[2..]
    );
    assert!(gallery(&office, &["audit", "--booth", "another"]).is_empty());
}

#[test]
fn an_override_says_all_that_it_waived_and_a_wrong_renewal_is_withdrawn() {
    let office = Office::practice();
    run(&office, "gallery consent es --words ¿Acepta?");
    enroll(
        &office,
        "A",
        1,
        &["--name", "Jon", "--language", "ES", "--guardian"],
        0,
    );
    enroll(&office, "B", 3, &[], 0);
    let overriding = ["--replace", "--override", "glare"];
    let unseen = enroll(&office, "A", 3, &overriding, 3);
    assert_eq!(unseen["waived"], json!([]));
    run(
        &office,
        &format!("review show {} --out faces.png", unseen["cases"][1]),
    );
    let saved = enroll(&office, "A", 3, &overriding, 3);
    assert_eq!(
        json!([saved["outcome"], saved["enrolled"], saved["cases"]]),
        json!(["referred", false, unseen["cases"]])
    );
    let waived = saved["waived"].as_array().unwrap();
    assert_eq!(column(waived, "refusal"), ["not_verified", "duplicate"]);
    assert_eq!(column(waived, "other"), ["A", "B"]);
    assert_eq!(run(&office, "review list").len(), 2);
    for command in [&["gallery", "show", "A"][..], &["gallery", "audit"]] {
        office
            .run(command)
            .says("a failed renewal of A (score")
            .says("duplicate of B (score");
    }

    office.run(&["verify", "A", "photo.png"]).exits(3);
    run(&office, "gallery edit A --name John");
    run(&office, "gallery withdraw A --reason stranger");
    let history = gallery(&office, &["history", "A"]);
    assert_eq!(column(&history, "state"), ["standing", "withdrawn"]);
    assert_eq!(column(&history, "name"), ["John", "John"]);
    assert_eq!(
        history[0]["agreement"],
        json!({"language": "es", "words": "¿Acepta?", "guardian": true})
    );

    let files = &gallery(&office, &["export", "A", "--out", "A"])[0]["files"];
    #[rustfmt::skip]
    assert_eq!(*files, json!([
        "1-portrait.png", "1-picture-1.png", "1-template.bin", "2-portrait.png", "2-picture-1.png",
        "2-template.bin", "record.json",
    ]));
    assert_eq!(
        office.path("A").metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
    assert!(
        fs::read_to_string(office.path("A/record.json"))
            .unwrap()
            .contains("stranger")
    );
    office
        .run(&["gallery", "export", "B", "--out", "A"])
        .exits(1)
        .says("not empty");

    run(
        &office,
        &format!(
            "gallery supervisors --add nobody --remove {}",
            run(&office, "gallery supervisors")[0]["account"]
                .as_str()
                .unwrap()
        ),
    );
    office
        .run(&["gallery", "export", "B", "--out", "B"])
        .exits(1)
        .says("only a supervisor");
    assert!(!office.path("B").exists());
}

#[test]
fn a_booth_with_the_old_key_says_what_to_do() {
    let office = supervised();
    fs::copy(office.path(KEY), office.path("old.key")).unwrap();
    gallery(&office, &["rekey"]);
    assert_ne!(
        fs::read(office.path(KEY)).unwrap(),
        fs::read(office.path("old.key")).unwrap()
    );
    assert_whole(&office);
    let mut list = office.command(&["gallery", "list"]);
    Ran::of(list.env("NINELIGHT_KEY_FILE", "old.key"))
        .exits(1)
        .says("copy the key file");
}

#[test]
fn only_an_accounts_first_real_gallery_starts_by_itself() {
    let office = Office::new();
    run(&office, "--sim queue add A");
    run(&office, "queue add A --gallery first.db");
    fs::write(office.path("empty.db"), "").unwrap();
    // An account that has only the released version's key has had a gallery too.
    for office in [&office, &first_release()] {
        for place in ["frist.db", "unmounted/first.db", "empty.db"] {
            for command in [&["queue", "add", "B"][..], &["gallery", "list"]] {
                let ran = office.run(&[command, &["--gallery", place]].concat());
                ran.exits(1).says("gallery create");
            }
        }
        assert!(!office.path("frist.db").exists() && !office.path("unmounted").exists());
    }
    run(&office, "gallery create --gallery empty.db");
    office
        .run(&["gallery", "create", "--gallery", "first.db"])
        .exits(1)
        .says("already");
    fs::remove_file(office.path("first.db")).unwrap();
    office
        .run(&["--sim", "queue", "add", "A", "--gallery", "first.db"])
        .exits(1);
}

#[test]
fn the_simulator_and_a_real_camera_keep_to_their_own_galleries() {
    let office = first_release();
    enroll(&office, "G1", 1, &["--sim"], 0);
    assert_eq!(column(&gallery(&office, &["list", "--sim"]), "id"), ["G1"]);
    for line in [
        "enroll G1 --consent --replace --override x",
        "gallery erase G1 --yes",
    ] {
        let args: Vec<_> = line
            .split(' ')
            .chain(["--sim", "--gallery", GALLERY])
            .collect();
        office.run(&args).exits(1).says("--sim never changes");
    }
    office
        .run(&["--sim", "gallery", "rekey"])
        .exits(1)
        .says("shares its key file");
    assert!(fs::read(office.path(GALLERY)).unwrap() == fs::read(fixture("gallery.db")).unwrap());
    let live = [
        "enroll",
        "A",
        "--consent",
        "--gallery",
        "data/ninelight/practice.db",
    ];
    office
        .run(&live)
        .exits(1)
        .says("takes no one from a real camera");
}

#[test]
fn an_enrollment_names_whom_it_could_not_search_for_duplicates() {
    let office = Office::practice();
    enroll(&office, "A", 1, &[], 0);
    let file = rusqlite::Connection::open(office.path(GALLERY)).unwrap();
    file.execute_batch("UPDATE records SET template = details, pictures = details")
        .unwrap();
    let again = office.run(&["enroll", "B", "--consent", "--from", "photo.png"]);
    again
        .exits(0)
        .says("A is damaged")
        .says("not searched for duplicates");
    let checked = office.run(&["gallery", "false-matches"]);
    checked.exits(0).says("A is damaged");
    let verified = office.run(&["verify", "B", "photo.png"]);
    verified.exits(0).says("A is damaged");
}

#[test]
fn a_damaged_record_is_named_and_stops_no_one_else() {
    let office = supervised();
    let file = rusqlite::Connection::open(office.path(GALLERY)).unwrap();
    file.execute_batch("UPDATE records SET details = code WHERE id = 'G2'")
        .unwrap();
    let listed = office.run(&["--json", "gallery", "list"]).exits(0);
    assert_eq!(column(&listed.says("G2 is damaged").json(), "id"), ["G1"]);
    office
        .run(&["gallery", "show", "G2"])
        .exits(1)
        .says("G2 is damaged");
    assert_eq!(
        gallery(&office, &["backup", "b"])[0]["damaged"],
        json!(["G2"])
    );
    let restored = gallery(&office, &["restore", &fixture("gallery.backup")]);
    assert_eq!(restored[0]["mended"], json!(["G2"]));
    assert_whole(&office);
}

#[test]
fn the_records_benchmark_gives_every_figure() {
    let figures = run(&Office::new(), "bench records --people 40 --booths 3");
    assert_eq!(figures.len(), 19);
    assert!(
        figures
            .iter()
            .all(|figure| figure["value"].as_f64().unwrap() >= 0.0)
    );
}

#[test]
fn evidence_and_legal_holds_are_kept_and_the_commands_say_why() {
    let office = Office::practice();
    enroll(&office, "A", 1, &[], 0);
    let case = &enroll(&office, "B", 1, &[], 3)["case"];
    let spared = gallery(&office, &["purge", "--older-than", "0", "--yes"]);
    assert_eq!(
        spared[0],
        json!({"id": "A", "erased": false, "spared": "open_case", "case": case})
    );
    let erase = ["gallery", "erase", "A", "--yes", "--even-if-evidence"];
    office
        .run(&erase[..4])
        .exits(3)
        .says("evidence in the open case");
    run(&office, "gallery hold A --reason subpoena");
    office.run(&erase).exits(3).says("legal hold");
    run(&office, "gallery hold A --release");
    office
        .run(&erase)
        .exits(0)
        .says(&format!("case {case} has lapsed"));
}
