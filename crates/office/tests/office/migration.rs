//! The released formats: each is migrated on opening, in place or in a copy.

use std::fs;

use store::{Key, Lighting};

use crate::support::*;

on_both_stores!(
    format_1_migrates_whole,
    format_2_migrates_whole_with_its_cases_and_tickets,
    a_damaged_record_is_carried_over_and_stops_no_one_else,
    a_record_that_was_altered_is_not_signed_by_the_migration,
    only_a_gallery_made_wholly_by_the_simulator_becomes_practice,
);

fn fixture(format: u8, name: &str) -> PathBuf {
    let folder = if format == 1 { "records" } else { "records-2" };
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../tests/fixtures")
        .join(folder)
        .join(name)
}

impl Site {
    /// A gallery as a release left it. It brings its key.
    pub fn released_gallery(&self, format: u8) -> Gallery {
        fs::copy(fixture(format, "gallery.key"), &self.home.key_file).unwrap();
        let gallery = self.gallery();
        if !self.on_server {
            fs::copy(fixture(format, "gallery.db"), path_of(&gallery)).unwrap();
            return gallery;
        }
        // Both databases had the same sealed bytes, and the same schema but for the keys.
        let file = Gallery::new(self.home.with_file(&fixture(format, "gallery.db")).unwrap());
        let mut server = connect(&gallery);
        for sql in all::<String>(&file, "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL") {
            let keys = include_str!("../../../store/src/schema/format2_postgres.sql");
            server
                .script(if sql.contains("TABLE keys") {
                    keys
                } else {
                    &sql
                })
                .unwrap();
        }
        for table in all::<String>(&file, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
            for Row { names, mut values } in
                behind_its_back(&file, &format!("SELECT * FROM {table}"))
            {
                if let Some(code) = names.iter().position(|name| name == "code") {
                    values[code] = Vec::<u8>::read(values[code].clone()).unwrap().value();
                }
                let marks: Vec<_> = (1..=values.len()).map(|nth| format!("${nth}")).collect();
                server
                    .query(
                        &format!("INSERT INTO {table} VALUES ({})", marks.join(", ")),
                        values,
                    )
                    .unwrap();
            }
        }
        gallery
    }
}

pub fn format_of(gallery: &Gallery) -> i64 {
    first(gallery, "SELECT format FROM ninelight")
}

/// G1 and G2 are enrolled, and G3 is erased.
fn format_1_migrates_whole(site: Site) {
    let mut gallery = site.released_gallery(1);
    assert_eq!(ids(&mut gallery), ["G1", "G2"]);
    assert_eq!(format_of(&gallery), 3);
    for (who, count) in [("G1", 9), ("G2", 1)] {
        assert_eq!(pictures(&mut gallery, &id(who)).unwrap().len(), count);
        assert!(portrait(&mut gallery, &id(who)).unwrap().is_some());
    }
    assert!(people::was_erased(&mut gallery, &id("G3")).unwrap());
    let checked = audit::verify(&mut gallery).unwrap();
    assert_eq!((checked.people, checked.entries), (2, 8));
    assert_eq!(
        report::by_booth(&mut gallery, Span::default()).unwrap()[0].enrollments,
        3
    );
    let creator = entries_after(&mut gallery, 0).unwrap().remove(0).account;
    assert_eq!(settings::supervisors(&mut gallery).unwrap(), [creator]);

    let mut manager = acting_as(&gallery, "manager");
    assert_fails!(erase(&mut manager, &id("G1")), NotSupervisor);
    assert_eq!(
        cautions::all(&mut manager).unwrap(),
        [cautions::Caution::NoSupervisor]
    );
    settings::change_supervisors(&mut manager, &["manager".into()], &[]).unwrap();
    assert_fails!(
        settings::change_supervisors(&mut gallery, &["nobody".into()], &[]),
        NotSupervisor
    );

    enroll(&mut gallery, &record("G1"));
    enroll(&mut gallery, &record("G3"));
    assert_eq!(people::history(&mut gallery, &id("G1")).unwrap().len(), 2);
    assert_eq!(audit::verify(&mut gallery).unwrap().people, 3);
}

/// The fixture's README says who is who.
fn format_2_migrates_whole_with_its_cases_and_tickets(site: Site) {
    let mut gallery = site.released_gallery(2);
    let mut restored = site.gallery();
    restore(&mut restored, &fixture(2, "gallery.backup")).unwrap();
    for gallery in [&mut restored, &mut gallery] {
        assert_eq!(ids(gallery), ["A", "OVER"]);
        let open = cases::open(gallery).unwrap();
        assert_eq!(
            Vec::from_iter(open.iter().map(|case| case.id.as_str())),
            ["HELD", "OVER"]
        );
        let ruled = cases::of(gallery, &id("FRAUD")).unwrap().remove(0);
        assert_eq!(
            cases::file(gallery, ruled.number)
                .unwrap()
                .decision
                .unwrap()
                .reason
                .as_str(),
            "One person"
        );
        assert_eq!(
            people::lighting(gallery, &id("A")).unwrap(),
            Some(Lighting::Steady)
        );
        assert_eq!(audit::verify(gallery).unwrap().people, 2);
    }
    // The release said `enrolled` of the override.
    let outcome = |who| {
        queue::ticket(&mut gallery, &id(who))
            .unwrap()
            .unwrap()
            .answer
            .unwrap()
            .outcome
    };
    assert_eq!(
        ["A", "HELD", "OVER", "FRAUD"].map(outcome),
        [
            Outcome::Enrolled,
            Outcome::Referred,
            Outcome::Referred,
            Outcome::Refused
        ]
    );
}

fn a_damaged_record_is_carried_over_and_stops_no_one_else(site: Site) {
    for (table, column) in [
        ("people", "record_key"),
        ("records", "details"),
        ("records", "pictures"),
    ] {
        let mut gallery = site.released_gallery(1);
        flip(&gallery, table, column, "id = 'G2'");
        enroll(&mut gallery, &record("new"));
        assert_eq!(pictures(&mut gallery, &id("G1")).unwrap().len(), 9);
        assert_eq!(audit::verify(&mut gallery).unwrap().people, 3);
        let supervisor = settings::supervisors(&mut gallery).unwrap().remove(0);
        let restored = restore(
            &mut acting_as(&gallery, &supervisor),
            &fixture(1, "gallery.backup"),
        )
        .unwrap();
        assert_eq!(
            (restored.repaired, restored.damaged),
            (vec![id("G2")], vec![]),
            "{column}"
        );
        assert_eq!(ids(&mut gallery), ["G1", "G2", "new"]);
    }
}

fn a_record_that_was_altered_is_not_signed_by_the_migration(site: Site) {
    let mut gallery = site.released_gallery(2);
    behind_its_back(
        &gallery,
        "UPDATE enrollments SET state = 'standing' WHERE state = 'refused'",
    );
    assert_fails!(people::find(&mut gallery, &id("FRAUD")), DamagedRecord);
    assert_fails!(audit::verify(&mut gallery), Tampered);
}

/// Gives a record the booth name that `--sim` gave it.
fn as_if_simulated(gallery: &Gallery, who: &str) {
    let column = |column| {
        first(
            gallery,
            &format!("SELECT {column} FROM people JOIN records USING (id) WHERE id = '{who}'"),
        )
    };
    let office_key = Key::read(&gallery.address().key_file).unwrap();
    let key = office_key
        .unwrap(&format!("key of {who}"), column("record_key"))
        .unwrap();
    let json = String::from_utf8(key.open("details", column("details")).unwrap()).unwrap();
    let sealed = key.seal(
        "details",
        json.replace("Window 1", "Window 1 (simulated)").into(),
    );
    let sql = format!("UPDATE records SET details = $1 WHERE id = '{who}'");
    connect(gallery).query(&sql, vec![sealed.value()]).unwrap();
}

fn only_a_gallery_made_wholly_by_the_simulator_becomes_practice(site: Site) {
    for simulated in [&["G1"][..], &["G2"], &["G1", "G2"]] {
        let mut gallery = site.released_gallery(1);
        simulated
            .iter()
            .for_each(|who| as_if_simulated(&gallery, who));
        assert_eq!(gallery.is_practice().unwrap(), simulated.len() == 2);
        enroll(&mut gallery, &record("from a file"));
        assert_eq!(
            another_booth(&gallery).is_practice().unwrap(),
            simulated.len() == 2
        );
    }
}

#[test]
fn the_simulator_reads_a_real_gallery_through_a_copy_and_changes_nothing() {
    let site = Site::with_files();
    let mut address = site.released_gallery(1).address().clone();
    address.simulated = true;
    let mut gallery = Gallery::new(address);
    assert_eq!(ids(&mut gallery), ["G1", "G2"]);
    assert_eq!(
        templates::store(
            &mut gallery,
            &[(id("G1"), "G1".into(), record("x").capture.template)]
        )
        .unwrap(),
        0
    );
    assert!(!verified(&mut gallery, "G1").unwrap());
    report::check_in(&mut gallery, &Default::default()).unwrap();
    assert_fails!(save_unsearched(&mut gallery, &[record("a")]), Simulated);
    assert_fails!(erase(&mut gallery, &id("G1")), Simulated);
    let backup = back_up(&mut gallery, site.file("backup"));
    assert_fails!(restore(&mut gallery, &backup), PracticeAndReal);
    assert!(fs::read(path_of(&gallery)).unwrap() == fs::read(fixture(1, "gallery.db")).unwrap());
}
