//! The gallery commands, on the gallery and backup that every version must open.

mod office;
mod postgres_server;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Office, Ran};

const KEY: &str = "config/ninelight/gallery.key";
const GALLERY: &str = "data/ninelight/gallery.db";

fn fixture(name: &str) -> String {
    format!(
        "{}/tests/fixtures/records/{name}",
        env!("CARGO_MANIFEST_DIR")
    )
}

/// An office that has the named fixtures, at the given paths.
fn office_with(files: &[(&str, &str)]) -> Office {
    let office = Office::new();
    for (name, path) in files {
        let path = office.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::copy(fixture(name), &path).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o600)).unwrap();
    }
    office
}

fn first_release() -> Office {
    office_with(&[("gallery.key", KEY), ("gallery.db", GALLERY)])
}

/// After the upgrade step.
fn supervised() -> Office {
    let (office, me) = (
        first_release(),
        nix::unistd::User::from_uid(nix::unistd::getuid()),
    );
    gallery(
        &office,
        &["supervisors", "--add", &me.unwrap().unwrap().name],
    );
    office
}

/// Runs `gallery` with the given words, and reads the JSON of its success.
#[track_caller]
fn gallery(office: &Office, words: &[&str]) -> Vec<Value> {
    let args = [&["--json", "gallery"], words].concat();
    office.run(&args).exits(0).json()
}

fn column<'a>(lines: &'a [Value], field: &str) -> Vec<&'a str> {
    lines
        .iter()
        .map(|line| line[field].as_str().unwrap_or("-"))
        .collect()
}

fn pinned(name: &str) -> Vec<Value> {
    let text = fs::read_to_string(fixture(name)).unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Everything in the fixtures is still readable.
fn assert_whole(office: &Office) {
    let (people, trail) = (pinned("list.jsonl"), pinned("audit.jsonl"));
    assert_eq!(gallery(office, &["list"]), people);
    let shown = gallery(office, &["show", "G1"]).remove(0);
    assert!(
        people[0]
            .as_object()
            .unwrap()
            .iter()
            .all(|(field, value)| shown[field] == *value)
    );
    assert_eq!(shown["liveness"], "not_checked");
    assert_eq!(gallery(office, &["audit"])[..trail.len()], trail);
    assert_eq!(gallery(office, &["audit", "--verify"])[0]["people"], 2);
}

#[test]
fn the_first_releases_gallery_opens() {
    let office = first_release();
    let checked = json!({"ok": true, "entries": pinned("audit.jsonl").len(), "people": 2});
    assert_eq!(gallery(&office, &["audit", "--verify"]), [checked]);
    assert_whole(&office);
    gallery(&office, &["backup", "the first write"]);
    assert_whole(&office);
}

#[test]
fn the_first_releases_backup_restores() {
    let office = office_with(&[("gallery.key", KEY), ("gallery.backup", "old")]);
    let restored = json!({"restored": 2, "kept": 0, "erased": 0, "audit_trail": true});
    assert_eq!(gallery(&office, &["restore", "old"]), [restored]);
    assert_whole(&office);
    assert!(fs::read(office.path("old")).unwrap() == fs::read(fixture("gallery.backup")).unwrap());
}

#[test]
fn a_search_finds_a_name_in_any_case_and_without_its_accents() {
    let office = first_release();
    assert_eq!(column(&gallery(&office, &["list", "ZOE"]), "id"), ["G1"]);
    let none = office.run(&["gallery", "list", "zoe", "g2"]).exits(0);
    assert_eq!(none.says("No id or name holds").stdout, "");
    office
        .run(&["gallery", "show", "G9"])
        .exits(1)
        .says("no one has the id G9");
}

#[test]
fn a_portrait_is_exported_in_license_proportions_and_logged() {
    let office = supervised();
    for (file, format) in [
        ("a.JPG", image::ImageFormat::Jpeg),
        ("a.png", image::ImageFormat::Png),
    ] {
        let said = gallery(&office, &["portrait", "G1", "--out", file]);
        let bytes = fs::read(office.path(file)).unwrap();
        let picture = image::load_from_memory_with_format(&bytes, format).unwrap();
        assert_eq!((picture.width(), picture.height()), (364, 468));
        let expected = json!({
            "id": "G1", "file": file, "width": 364, "height": 468, "eye_distance": 99,
            "warning": null,
        });
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(said[0][field], *value, "{field}");
        }
    }
    for (file, words) in [
        ("a.gif", ".jpg, .png or .iso"),
        ("no/a.png", "check the name"),
    ] {
        office
            .run(&["gallery", "portrait", "G1", "--out", file])
            .exits(1)
            .says(words);
    }
    let small = ["gallery", "portrait", "G2", "--out", "a.png"];
    office.run(&small).exits(0).says("px apart, under the 90");
    let trail = gallery(&office, &["audit"]);
    assert!(column(&trail, "action").ends_with(&["settings", "export", "export", "export"]));
}

#[test]
fn erasing_needs_a_yes_and_outlasts_a_restore() {
    let office = supervised();
    let backup = office.run(&["--json", "gallery", "backup", "b"]).exits(0);
    let expected = json!({"backup": "b", "people": 2, "key": office.path(KEY)});
    assert_eq!(backup.says("useless without the key").json(), [expected]);

    let unconfirmed = office.run(&["--json", "gallery", "erase", "G1"]).exits(3);
    let kept = json!({"id": "G1", "erased": false});
    assert_eq!(unconfirmed.says("--yes").json(), [kept]);
    let erased = json!({"id": "G1", "erased": true});
    assert_eq!(gallery(&office, &["erase", "G1", "--yes"]), [erased]);
    let restored = json!({"restored": 0, "kept": 1, "erased": 1, "audit_trail": false});
    assert_eq!(gallery(&office, &["restore", "b"]), [restored]);
    assert_eq!(column(&gallery(&office, &["list"]), "id"), ["G2"]);
}

#[test]
fn a_purge_needs_one_agreed_period_and_a_yes() {
    let (office, purge) = (Office::practice(), ["gallery", "purge", "--yes"]);
    let enroll = ["enroll", "new", "--consent", "--from", &fixture("G1.jpg")];
    office.run(&enroll).exits(0);
    office.run(&purge).exits(1).says("retention_days");
    let keep = |days: &str, path| {
        let rig = include_str!("../../../rig.toml");
        let rig = rig.replace(
            "# retention_days = 1825",
            &format!("retention_days = {days}"),
        );
        fs::write(office.path(path), rig).unwrap();
    };
    keep("36500", "config/ninelight/rig.toml");
    assert!(gallery(&office, &["purge", "--yes"]).is_empty());
    keep("1", "rig.toml");
    office
        .run(&purge)
        .exits(1)
        .says("disagree")
        .says("36500 days");
    assert!(gallery(&office, &["purge", "--yes", "--rig", "rig.toml"]).is_empty());

    for (words, erased) in [(&[][..], false), (&["--yes"], true)] {
        let due = gallery(&office, &[&["purge", "--older-than", "0"], words].concat());
        assert_eq!(due, [json!({"id": "new", "erased": erased})]);
    }
    assert!(gallery(&office, &["list"]).is_empty());
}

#[test]
fn the_trail_is_csv_that_a_spreadsheet_cannot_run() {
    let csv = first_release().run(&["gallery", "audit"]).exits(0).stdout;
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let header = [
        "number", "time", "account", "booth", "action", "id", "detail", "reason",
    ];
    assert_eq!(reader.headers().unwrap(), &header[..]);
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), pinned("audit.jsonl").len());
    let overridden = rows.iter().find(|row| &row[4] == "override").unwrap();
    assert_eq!(&overridden[7], "'=1+1, \"a test\"");
}

#[test]
fn an_altered_entry_fails_the_check() {
    let office = first_release();
    let file = rusqlite::Connection::open(office.path(GALLERY)).unwrap();
    file.execute_batch("UPDATE audit SET booth = 'x' WHERE number = 2")
        .unwrap();
    let ran = office
        .run(&["--json", "gallery", "audit", "--verify"])
        .exits(3);
    let said = &ran.json()[0];
    assert_eq!(said["ok"], false);
    assert!(said["problem"].as_str().unwrap().contains("entry 2"));
}

#[test]
fn reading_creates_nothing_and_a_lost_key_is_not_made_again() {
    let office = Office::new();
    assert!(gallery(&office, &["list"]).is_empty());
    office
        .run(&["gallery", "backup", "b"])
        .exits(1)
        .says("there is no gallery");
    let restore = ["gallery", "restore", &fixture("gallery.backup")];
    office
        .run(&restore)
        .exits(1)
        .says("key file")
        .says("is missing");
    assert_eq!(office.path("").read_dir().unwrap().count(), 0);

    let office = office_with(&[("gallery.db", GALLERY)]);
    let enroll = ["enroll", "G4", "--consent", "--from", &fixture("G1.jpg")];
    office.run(&enroll).exits(1).says("is missing");
    assert!(!office.path(KEY).exists());
}

/// Runs the program under a limit of the shell's.
fn limited(office: &Office, ulimit: &str, args: &[&str]) -> Ran {
    let program = office.command(args);
    let mut shell = Command::new("sh");
    let script = format!("trap '' XFSZ; ulimit {ulimit}; exec \"$0\" \"$@\"");
    shell
        .args(["-c", &script])
        .arg(program.get_program())
        .args(args);
    shell.envs(
        program
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    Ran::of(shell.current_dir(office.path("")))
}

#[test]
fn an_empty_cut_or_huge_backup_is_refused_in_little_memory() {
    let office = office_with(&[("gallery.key", KEY)]);
    let whole = Path::new(&fixture("gallery.backup"))
        .metadata()
        .unwrap()
        .len();
    for length in [0, 10, whole / 2, whole - 1, (1 << 36) + 1] {
        fs::copy(fixture("gallery.backup"), office.path("bad")).unwrap();
        let file = fs::File::options().write(true).open(office.path("bad"));
        file.unwrap().set_len(length).unwrap();
        limited(&office, "-v 500000", &["gallery", "restore", "bad"])
            .exits(1)
            .says("damaged");
        assert!(!office.path(GALLERY).exists());
    }
}

#[test]
fn a_backup_that_does_not_fit_leaves_no_file() {
    let office = first_release();
    limited(&office, "-f 64", &["gallery", "backup", "b"])
        .exits(1)
        .says("free space");
    assert_eq!(
        office.path("").read_dir().unwrap().count(),
        ["config", "data"].len()
    );
    assert_eq!(gallery(&office, &["audit"]), pinned("audit.jsonl"));
}

#[test]
fn a_gallery_on_a_full_disk_is_still_backed_up() {
    let office = first_release();
    // The gallery's file is padded, and may not grow. Its backup stays under that limit.
    let file = rusqlite::Connection::open(office.path(GALLERY)).unwrap();
    file.execute_batch("CREATE TABLE pad AS SELECT zeroblob(4000000)")
        .unwrap();
    let blocks = office.path(GALLERY).metadata().unwrap().len() / 512;
    let limit = format!("-f {blocks}");
    let backup = limited(&office, &limit, &["gallery", "backup", "b"]);
    backup.exits(0).says("takes no writes");
    let restored = gallery(&office, &["restore", "b", "--gallery", "new.db"]);
    assert_eq!(restored[0]["restored"], 2);
}
