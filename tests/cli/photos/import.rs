//! `gallery import`.

use std::process::Command;

use super::*;

fn import(office: &Office, source: &str) -> Ran {
    practice(office, &["gallery", "import", source, "--consent"])
}

#[test]
fn a_folder_reports_each_refusal_and_resumes() {
    let office = Office::new();
    write_photo(&office, "old/A1.jpg", 1);
    write_photo(&office, "old/2019/B1.jpg", 2);
    for name in [
        "A2.jpg",
        "Thumbs.db",
        "desktop.ini",
        "A1.jpg:Zone.Identifier",
    ] {
        fs::write(office.path("old").join(name), "no picture").unwrap();
    }
    practice(&office, &["gallery", "import", "old"])
        .exits(3)
        .says("--consent");
    let lines = import(&office, "old")
        .exits(3)
        .says("Subfolders are not imported")
        .says("2019")
        .json();
    assert_eq!(column(&lines, "image"), ["old/A1.jpg", "old/A2.jpg"]);
    assert_eq!(column(&lines, "outcome"), ["enrolled", "refused"]);
    assert!(
        lines[0]["notes"]
            .to_string()
            .contains("the background is dark")
    );
    assert!(column(&lines, "reason")[1].contains("not a picture"));

    write_photo(&office, "old/A2.jpg", 1);
    let again = office
        .run(&["--sim", "gallery", "import", "old", "--consent"])
        .exits(3);
    again
        .says("old/A2.jpg: likely a duplicate of A1")
        .says("0 enrolled, 1 skipped, 1 refused");

    fs::remove_file(office.path("old/A2.jpg")).unwrap();
    let erase = ["gallery", "erase", "A1", "--yes", "--even-if-evidence"];
    practice(&office, &erase[..4]).exits(3).says("evidence");
    practice(&office, &erase).exits(0);
    assert_eq!(
        column(&import(&office, "old").exits(0).json(), "outcome"),
        ["skipped"]
    );
}

#[test]
fn a_list_brings_names_and_dates_however_a_spreadsheet_saved_it() {
    let plain = "id,photo,name,enrolled\n007,scans/a.jpg,\"García, Zoë\",2019-03-25\n";
    let excel = "\u{FEFF}sep=;\r\nLicenses;;\r\n;;\r\nEnrolled;Name ;ID;Photo;\r\n\
        25.03.2019;García, Zoë;\"=\"\"007\"\"\";scans\\a.jpg;\r\n;;;;\r\n";
    let unicode = "\u{FEFF}id\tphoto\tname\tenrolled\r'007\tscans/a.jpg\tGarcía, Zoë\t3/25/2019";
    let unicode: Vec<u8> = unicode.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for list in [plain.as_bytes(), excel.as_bytes(), &unicode] {
        let office = Office::new();
        write_photo(&office, "old/scans/a.jpg", 1);
        fs::write(office.path("old/people.csv"), list).unwrap();
        import(&office, "old/people.csv").exits(0);
        let person = &practice(&office, &["gallery", "show", "007"])
            .exits(0)
            .json()[0];
        assert_eq!(person["name"], "García, Zoë");
        assert!(
            person["enrolled"]
                .as_str()
                .unwrap()
                .starts_with("2019-03-25"),
            "{person}"
        );
    }
}

#[test]
fn a_row_or_a_list_that_would_need_a_guess_is_refused_with_the_cause() {
    let office = Office::new();
    let rows = [
        ("A,a.jpg,,03/04/2019", "\"03/04/2019\" is ambiguous"),
        ("1.2E+11,a.jpg,,", "rounded the id"),
        ("B,a.jpg,García, Zoë,2019-03-25", "more cells"),
        ("123.0,a.jpg,,", "reformatted"),
        ("\"1,234\",a.jpg,,", "reformatted"),
        ("E,a.jpg,2019-03-25", "is in the name column"),
        ("F,a.jpg,#N/A,", "is in the name column"),
        ("C,,,", "no photo"),
        (",a.jpg,,", "id is empty"),
        ("D,gone.jpg,,", "cannot read"),
        ("D,a.jpg,,", "another photo here has the id D"),
    ];
    let list = format!(
        "id,photo,name,enrolled\n{}",
        rows.map(|row| row.0).join("\n")
    );
    fs::write(office.path("rows.csv"), list).unwrap();
    let lines = import(&office, "rows.csv").exits(3).json();
    assert_eq!(lines.len(), rows.len());
    for ((number, line), (_, cause)) in (2..).zip(&lines).zip(rows) {
        assert_eq!(line["line"], json!(number));
        assert!(line["reason"].as_str().unwrap().contains(cause), "{line}");
    }
    let lists: [(&[u8], &str); 5] = [
        (b"id,photo,name\nA,a.jpg,Zo\xEB\n", "line 2 is not UTF-8"),
        (b"number,file\nA,a.jpg\n", "the columns id and photo"),
        (b"id,photo,ID\nA,a.jpg,B\n", "two columns are named id"),
        (
            b"id,photo,note\nA,a.jpg,\"tall\nB,b.jpg,\n",
            "line 2 is never closed",
        ),
        (b"id,photo\n", "no pictures"),
    ];
    for (list, cause) in lists {
        fs::write(office.path("list.csv"), list).unwrap();
        import(&office, "list.csv").exits(1).says(cause);
    }
}

#[test]
fn an_import_that_runs_out_of_room_says_how_many_it_kept_and_goes_on_later() {
    let office = Office::new();
    (1..=5).for_each(|seed| write_photo(&office, &format!("old/P{seed}.jpg"), seed));
    // A limit on file size, in blocks of 512 bytes, stands in for the disk.
    let plain = office.command(&["--sim", "--json", "gallery", "import", "old", "--consent"]);
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 1600 && exec "$@""#, "sh"]);
    limited
        .arg(plain.get_program())
        .args(plain.get_args())
        .current_dir(office.path(""));
    limited.envs(
        plain
            .get_envs()
            .map(|(name, value)| (name, value.unwrap_or_default())),
    );
    let stopped = Ran::of(&mut limited).exits(1);
    let kept = stopped.json().len();
    assert!(
        (1..5).contains(&kept) && !stopped.stderr.contains("nothing was"),
        "{stopped:?}"
    );
    stopped.says(&format!("The {kept} enrolled before that are kept"));
    import(&office, "old")
        .exits(0)
        .says(&format!("{} enrolled, {kept} skipped", 5 - kept));
}
