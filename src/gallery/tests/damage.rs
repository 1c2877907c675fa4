//! Damage to one record: who it affects, and how backups save and mend.

use std::fs;

use proptest::prelude::*;

use super::backups::{back_up, restore};
use super::*;

on_both_stores!(
    a_flipped_bit_affects_one_person_and_a_backup_mends_it,
    damage_to_what_is_stored_in_the_clear_is_read_through_named_or_mended,
    a_backup_that_has_rotted_is_refused_unless_salvaged,
    a_merge_carries_the_backups_erasures_history_and_cases,
);

/// The first person's, in a gallery that has only had enrollments.
const FIRST_RECORD: &str = "id = (SELECT record FROM enrollments WHERE slot = 1)";

fn a_flipped_bit_affects_one_person_and_a_backup_mends_it(office: Office) {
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
        let mut gallery = office.gallery_of(&["a", "b"]);
        let file = |name: &str| office.file(&format!("{name}-{nth}"));
        let good = back_up(&mut gallery, file("good"));
        flip(&gallery, table, column, row);
        // With every other place, the gallery has moved on, and the restore is a merge.
        if nth % 2 == 0 {
            enroll(&mut gallery, &record("c"));
        }

        let (listing, mut codes) = (gallery.search(&Query::new("")).unwrap(), Vec::new());
        gallery
            .changes_since(Cursor::default(), |change| codes.push(change))
            .unwrap();
        assert_eq!(listing.damaged.len(), usize::from(table == "keys"));
        assert_eq!(codes[0] == Change::Damaged { id: id("a") }, table == "keys");
        assert_eq!(
            listing.people.len() + listing.damaged.len(),
            gallery.count().unwrap()
        );
        assert_eq!(template(&mut gallery, &id("b")).bytes, b"template of b");
        gallery.verify_audit().unwrap();

        let mut simulated = gallery.address().clone();
        simulated.simulated = true;
        let made = Gallery::new(simulated)
            .backup(&file("sound"), &|_, _| {})
            .unwrap();
        assert_eq!(
            (made.damaged, made.logged),
            (vec![id("a")], false),
            "{column}"
        );
        let mut copy = office.gallery();
        assert_eq!(
            restore(&mut copy, &file("sound")).unwrap().damaged,
            [id("a")]
        );
        assert_eq!(copy.pictures(&id("b")).unwrap().len(), 1);

        for gallery in [&mut gallery, &mut copy] {
            assert_eq!(
                restore(gallery, &good).unwrap().mended,
                [id("a")],
                "{column}"
            );
            let after = gallery.backup(&file(&rand::random::<u64>().to_string()), &|_, _| {});
            assert_eq!(
                after.map(|made| (made.damaged, made.trail_fault)).unwrap(),
                (vec![], None)
            );
        }
    }
}

fn damage_to_what_is_stored_in_the_clear_is_read_through_named_or_mended(office: Office) {
    let mut gallery = office.gallery_of(&["a", "b"]);
    let good = back_up(&mut gallery, office.file("good"));
    behind_its_back(
        &gallery,
        "UPDATE enrollments SET state = 'standinf' WHERE slot = 1",
    );
    assert_eq!(template(&mut gallery, &id("a")).bytes, b"template of a");
    gallery.verify_audit().unwrap();

    behind_its_back(
        &gallery,
        "UPDATE enrollments SET record = record || 'x' WHERE slot = 1",
    );
    assert_eq!(restore(&mut gallery, &good).unwrap().mended, [id("a")]);
    assert_eq!(template(&mut gallery, &id("a")).bytes, b"template of a");

    behind_its_back(&gallery, "UPDATE keys SET id = 'c' WHERE slot = 1");
    assert_eq!(gallery.search(&Query::new("")).unwrap().damaged, [id("c")]);
}

fn a_backup_that_has_rotted_is_refused_unless_salvaged(office: Office) {
    let file = back_up(&mut office.gallery_of(&["a", "b"]), office.file("backup"));
    let backup = Gallery::new(office.home.with_file(&file).unwrap());
    flip(&backup, "records", "pictures", FIRST_RECORD);
    let mut gallery = office.gallery();
    let said = restore(&mut gallery, &file).unwrap_err().to_string();
    assert!(
        said.contains("the record of a") && said.contains("--salvage"),
        "{said}"
    );
    assert!(!gallery.exists().unwrap());
    let salvaged = gallery
        .restore(&file, IfDamaged::Salvage, &|_, _| {})
        .unwrap();
    assert_eq!((salvaged.restored, salvaged.damaged), (2, vec![id("a")]));
}

fn a_merge_carries_the_backups_erasures_history_and_cases(office: Office) {
    let mut gallery = office.gallery_of(&["erased there", "returned there"]);
    let mut source = office.gallery_of(&["erased there", "returned there", "only there", "later"]);
    let older = back_up(&mut source, office.file("older"));
    // Entries are dated to the millisecond.
    let pause = || std::thread::sleep(std::time::Duration::from_millis(2));
    pause();
    for who in ["erased there", "returned there", "only there", "later"] {
        source.erase(&id(who)).unwrap();
    }
    pause();
    enroll(&mut gallery, &record("later"));
    ["returned there", "renewed", "renewed"]
        .iter()
        .for_each(|who| enroll(&mut source, &record(who)));
    hold(&mut source, "applicant", "renewed");

    let restored = restore(&mut gallery, &back_up(&mut source, office.file("newer"))).unwrap();
    assert_eq!(
        restored.erasures,
        [id("erased there"), id("returned there")]
    );
    assert_eq!(restore(&mut gallery, &older).unwrap().restored, 0);
    assert_eq!(ids(&mut gallery), ["later", "renewed", "returned there"]);
    for who in ["renewed", "returned there", "applicant"] {
        assert_eq!(
            gallery.history(&id(who)).unwrap(),
            source.history(&id(who)).unwrap()
        );
    }
    let case = gallery.open_cases().unwrap().remove(0);
    assert_eq!(
        gallery
            .case_file(case.number)
            .unwrap()
            .on_file
            .enrollment
            .unwrap()
            .number,
        2
    );
    assert_eq!(gallery.verify_audit().unwrap().people, 3);
}

/// Wherever it falls among the records: in a sealed value, or in SQLite's own structure.
#[test]
fn a_flipped_bit_in_the_file_costs_a_backup_at_most_one_person() {
    let office = Office::with_files();
    let mut people = crowd(4);
    people
        .iter_mut()
        .for_each(|record| record.model.template = vec![7; 30_000]);
    let mut gallery = office.gallery();
    gallery.create().unwrap();
    let start = path_of(&gallery).metadata().unwrap().len() as usize;
    gallery.save_batch(&people).unwrap();
    let good = fs::read(path_of(&gallery)).unwrap();
    // The first four bytes of an overflow page point to the next.
    let pointers: Vec<_> = (start..good.len())
        .step_by(8192)
        .map(|page| page + 3)
        .collect();
    let check = |(at, bit): (usize, u8)| {
        let (mut bytes, mut gallery) = (good.clone(), office.gallery());
        bytes[at] ^= 1 << bit;
        fs::write(path_of(&gallery), bytes).unwrap();
        prop_assert_eq!(gallery.people().unwrap().len(), 4);
        let file = path_of(&gallery).with_extension("backup");
        let made = gallery.backup(&file, &|_, _| {}).unwrap();
        prop_assert!(made.damaged.len() <= 1);
        prop_assert_eq!(restore(&mut office.gallery(), &file).unwrap().restored, 4);
        Ok(())
    };
    let overflow = |at: &usize| good[at - at % 8192] == 0;
    let places = prop_oneof![start..good.len(), prop::sample::select(pointers)];
    let places = places.prop_filter("within one record", overflow);
    seeded(24).run(&(places, 0..8u8), check).unwrap();
}
