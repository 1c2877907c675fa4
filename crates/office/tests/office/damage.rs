//! Damage to one record: who it affects, and how backups save and mend.

use std::fs;

use proptest::prelude::*;

use crate::support::*;

on_both_stores!(
    a_flipped_bit_in_the_header_stops_no_one,
    a_damaged_id_never_names_another_person,
    a_record_that_was_altered_is_not_used_and_no_older_backup_undoes_its_ruling,
    a_flipped_bit_affects_one_person_and_a_backup_repairs_it,
    damage_to_what_is_stored_in_the_clear_is_read_through_named_or_repaired,
    a_backup_that_has_rotted_is_refused_unless_salvaged,
    a_merge_carries_the_backups_erasures_history_and_cases,
);

/// The first person's, in a gallery that has only had enrollments.
const FIRST_RECORD: &str = "id = (SELECT record FROM enrollments WHERE slot = 1)";

fn a_flipped_bit_affects_one_person_and_a_backup_repairs_it(site: Site) {
    let columns = ["details", "template", "portrait", "pictures"];
    let narrow = [
        ("keys", "wrapped"),
        ("persons", "details"),
        ("enrollments", "code"),
    ];
    let places = (columns
        .map(|column| ("records", column, FIRST_RECORD))
        .into_iter())
    .chain(narrow.map(|(table, column)| (table, column, "slot = 1")));
    for (nth, (table, column, row)) in places.enumerate() {
        let mut gallery = site.gallery_of(&["a", "b"]);
        let file = |name: &str| site.file(&format!("{name}-{nth}"));
        let good = back_up(&mut gallery, file("good"));
        flip(&gallery, table, column, row);
        // With every other place, the gallery has moved on, and the restore is a merge.
        if nth % 2 == 0 {
            enroll(&mut gallery, &record("c"));
        }

        let (listing, mut codes) = (
            directory::search(&mut gallery, &Query::new("")).unwrap(),
            Vec::new(),
        );
        scan::codes(&mut gallery, Cursor::default(), |change| codes.push(change)).unwrap();
        assert_eq!(listing.damaged.len(), usize::from(table == "keys"));
        assert_eq!(codes.contains(&Change::Damaged(id("a"))), table == "keys");
        assert_eq!(
            listing.people.len() + listing.damaged.len(),
            people::count(&mut gallery).unwrap()
        );
        assert_eq!(template(&mut gallery, &id("b")), b"template of b");
        audit::verify(&mut gallery).unwrap();

        let mut simulated = gallery.address().clone();
        simulated.simulated = true;
        let made = backup::create(&Gallery::new(simulated), &file("sound"), &|_, _| {}).unwrap();
        assert_eq!(
            (made.damaged, made.logged),
            (vec![id("a")], false),
            "{column}"
        );
        let mut copy = site.gallery();
        assert_eq!(
            restore(&mut copy, &file("sound")).unwrap().damaged,
            [id("a")]
        );
        assert_eq!(pictures(&mut copy, &id("b")).unwrap().len(), 1);

        for gallery in [&mut gallery, &mut copy] {
            assert_eq!(
                restore(gallery, &good).unwrap().repaired,
                [id("a")],
                "{column}"
            );
            let after = backup::create(
                gallery,
                &file(&rand::random::<u64>().to_string()),
                &|_, _| {},
            );
            assert_eq!(
                after.map(|made| (made.damaged, made.trail_fault)).unwrap(),
                (vec![], None)
            );
        }
    }
}

fn damage_to_what_is_stored_in_the_clear_is_read_through_named_or_repaired(site: Site) {
    let mut gallery = site.gallery_of(&["a", "b"]);
    let good = back_up(&mut gallery, site.file("good"));
    behind_its_back(
        &gallery,
        "UPDATE enrollments SET state = 'standinf' WHERE slot = 1",
    );
    assert_eq!(template(&mut gallery, &id("a")), b"template of a");
    audit::verify(&mut gallery).unwrap();

    behind_its_back(
        &gallery,
        "UPDATE enrollments SET record = record || 'x' WHERE slot = 1",
    );
    assert_eq!(restore(&mut gallery, &good).unwrap().repaired, [id("a")]);
    assert_eq!(template(&mut gallery, &id("a")), b"template of a");
}

fn a_flipped_bit_in_the_header_stops_no_one(site: Site) {
    let sealed = [
        ("ninelight", "key_check"),
        ("ninelight", "audit_head"),
        ("ninelight", "spare_head"),
        ("settings", "sealed"),
        ("settings", "spare"),
    ];
    let gallery = site.gallery_of(&["a"]);
    // One gallery takes them all in turn, so each write must have made the last one good.
    let works = || enroll(&mut another_booth(&gallery), &record("a"));
    for (table, column) in sealed {
        flip(&gallery, table, column, "1 = 1");
        works();
    }
    for bit in 0..8 {
        behind_its_back(
            &gallery,
            &format!("UPDATE ninelight SET format = {}", 3 ^ 1 << bit),
        );
        works();
    }
    assert_eq!(
        audit::verify(&mut another_booth(&gallery)).unwrap().people,
        1
    );
}

fn a_damaged_id_never_names_another_person(site: Site) {
    for table in ["keys", "persons"] {
        let mut gallery = site.gallery_of(&["a", "b"]);
        let good = back_up(&mut gallery, site.file(table));
        behind_its_back(
            &gallery,
            &format!("UPDATE {table} SET id = 'c' WHERE slot = 1"),
        );
        assert_eq!(ids(&mut gallery), ["a", "b"]);
        assert!(!matches!(people::find(&mut gallery, &id("c")), Ok(Some(_))));
        if table == "persons" {
            let error = people::find(&mut gallery, &id("a")).unwrap_err();
            assert_eq!(error.damaged_person(), Some(&id("a")));
            assert_eq!(restore(&mut gallery, &good).unwrap().repaired, [id("a")]);
        }
        assert_eq!(template(&mut gallery, &id("a")), b"template of a");
        audit::verify(&mut gallery).unwrap();
    }
}

fn a_record_that_was_altered_is_not_used_and_no_older_backup_undoes_its_ruling(site: Site) {
    let mut gallery = site.gallery_of(&["a"]);
    queue::add(&mut gallery, &id("b"), None, None).unwrap();
    let case = hold(&mut gallery, "b", "a");
    let before = back_up(&mut gallery, site.file("before"));
    decide(&mut gallery, &decision(case, Ruling::Same)).unwrap();
    let after = back_up(&mut gallery, site.file("after"));

    behind_its_back(&gallery, "UPDATE enrollments SET state = 'standing'");
    behind_its_back(&gallery, "UPDATE cases SET state = 'different'");
    assert_fails!(queue::ticket(&mut gallery, &id("b")), DamagedRecord);
    assert_fails!(portrait(&mut gallery, &id("b")), DamagedRecord);
    assert_fails!(
        queue::add(&mut gallery, &id("b"), None, None),
        DamagedRecord
    );
    assert_eq!(restore(&mut gallery, &before).unwrap().damaged, [id("b")]);
    assert_fails!(audit::verify(&mut gallery), Tampered);

    assert_eq!(restore(&mut gallery, &after).unwrap().repaired, [id("b")]);
    behind_its_back(
        &gallery,
        "UPDATE queue SET outcome = 'enrolled', record = ''",
    );
    let answer = queue::ticket(&mut gallery, &id("b"))
        .unwrap()
        .unwrap()
        .answer;
    assert_eq!(answer.unwrap().outcome, Outcome::Refused);
    audit::verify(&mut gallery).unwrap();
}

fn a_backup_that_has_rotted_is_refused_unless_salvaged(site: Site) {
    let file = back_up(&mut site.gallery_of(&["a", "b"]), site.file("backup"));
    let rotted = Gallery::new(site.home.with_file(&file).unwrap());
    flip(&rotted, "records", "pictures", FIRST_RECORD);
    let mut gallery = site.gallery();
    let said = restore(&mut gallery, &file).unwrap_err().to_string();
    assert!(
        said.contains("the record of a") && said.contains("--salvage"),
        "{said}"
    );
    assert!(!gallery.exists().unwrap());
    let salvaged =
        office::restore::restore(&mut gallery, &file, IfDamaged::Salvage, &|_, _| {}).unwrap();
    assert_eq!((salvaged.restored, salvaged.damaged), (2, vec![id("a")]));
}

fn a_merge_carries_the_backups_erasures_history_and_cases(site: Site) {
    let mut gallery = site.gallery_of(&["erased there", "returned there"]);
    let mut source = site.gallery_of(&["erased there", "returned there", "only there", "later"]);
    let older = back_up(&mut source, site.file("older"));
    // Entries are dated to the millisecond.
    let pause = || std::thread::sleep(std::time::Duration::from_millis(2));
    pause();
    for who in ["erased there", "returned there", "only there", "later"] {
        erase(&mut source, &id(who)).unwrap();
    }
    pause();
    enroll(&mut gallery, &record("later"));
    ["returned there", "renewed", "renewed"]
        .iter()
        .for_each(|who| enroll(&mut source, &record(who)));
    hold(&mut source, "applicant", "renewed");

    let restored = restore(&mut gallery, &back_up(&mut source, site.file("newer"))).unwrap();
    assert_eq!(
        restored.erasures,
        [id("erased there"), id("returned there")]
    );
    assert_eq!(restore(&mut gallery, &older).unwrap().restored, 0);
    assert_eq!(ids(&mut gallery), ["later", "renewed", "returned there"]);
    for who in ["renewed", "returned there", "applicant"] {
        assert_eq!(
            people::history(&mut gallery, &id(who)).unwrap(),
            people::history(&mut source, &id(who)).unwrap()
        );
    }
    let case = cases::open(&mut gallery).unwrap().remove(0);
    assert_eq!(
        cases::file(&mut gallery, case.number)
            .unwrap()
            .on_file
            .enrollment
            .unwrap()
            .number,
        2
    );
    assert_eq!(audit::verify(&mut gallery).unwrap().people, 3);
}

/// Wherever it falls among the records: in a sealed value, or in SQLite's own structure.
#[test]
fn a_flipped_bit_in_the_file_costs_a_backup_at_most_one_person() {
    let site = Site::with_files();
    let mut everyone = crowd(4);
    everyone
        .iter_mut()
        .for_each(|record| record.capture.template.template = vec![7; 30_000]);
    let mut gallery = site.gallery();
    gallery.create().unwrap();
    let start = path_of(&gallery).metadata().unwrap().len() as usize;
    save_unsearched(&mut gallery, &everyone).unwrap();
    let good = fs::read(path_of(&gallery)).unwrap();
    // The first four bytes of an overflow page point to the next.
    let pointers: Vec<_> = (start..good.len())
        .step_by(8192)
        .map(|page| page + 3)
        .collect();
    let check = |(at, bit): (usize, u8)| {
        let (mut bytes, mut gallery) = (good.clone(), site.gallery());
        bytes[at] ^= 1 << bit;
        fs::write(path_of(&gallery), bytes).unwrap();
        prop_assert_eq!(directory::everyone(&mut gallery).unwrap().len(), 4);
        let file = path_of(&gallery).with_extension("backup");
        let made = backup::create(&gallery, &file, &|_, _| {}).unwrap();
        prop_assert!(made.damaged.len() <= 1);
        prop_assert_eq!(restore(&mut site.gallery(), &file).unwrap().restored, 4);
        Ok(())
    };
    let overflow = |at: &usize| good[at - at % 8192] == 0;
    let places = prop_oneof![start..good.len(), prop::sample::select(pointers)];
    let places = places.prop_filter("within one record", overflow);
    seeded(24).run(&(places, 0..8u8), check).unwrap();
}
