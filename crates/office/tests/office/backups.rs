//! Backing up and restoring.

use std::cell::RefCell;

use office::restore::Restored;

use crate::support::*;

on_both_stores!(
    an_office_moves_from_a_file_to_the_store_and_back_whole,
    a_backup_holds_what_booths_did_while_it_ran,
    a_restore_revives_no_one_erased_and_undoes_no_renewal,
    a_restore_that_fails_partway_leaves_nothing,
    a_backup_does_not_repair_a_shortened_trail,
);

fn an_office_moves_from_a_file_to_the_store_and_back_whole(site: Site) {
    let mut home = Gallery::new(site.home.clone());
    save_unsearched(&mut home, &["a", "b", "c"].map(record)).unwrap();
    erase(&mut home, &id("c")).unwrap();
    let out = back_up(&mut home, site.file("out"));
    assert_fails!(backup::create(&home, &out, &|_, _| {}), WouldOverwrite);

    let mut away = site.gallery();
    assert!(restore(&mut away, &out).unwrap().audit_trail);
    assert_eq!(
        directory::everyone(&mut away).unwrap(),
        directory::everyone(&mut home).unwrap()
    );
    assert_eq!(
        entries_after(&mut away, 0).unwrap()[..5],
        entries_after(&mut home, 0).unwrap()
    );
    erase(&mut away, &id("a")).unwrap();
    enroll(&mut away, &record("d"));

    let back = restore(&mut home, &back_up(&mut away, site.file("back"))).unwrap();
    assert_eq!((back.restored, back.kept, back.audit_trail), (1, 1, true));
    assert_eq!(ids(&mut home), ["b", "d"]);
    assert_eq!(template(&mut home, &id("d")), template(&mut away, &id("d")));
    let since = [
        "erase c", "backup", "restore", "erase a", "enroll d", "backup", "restore",
    ];
    assert_eq!(trail(&mut home)[3..], since);
    assert_eq!(audit::verify(&mut home).unwrap().entries, 10);
}

fn a_backup_holds_what_booths_did_while_it_ran(site: Site) {
    let mut gallery = site.gallery();
    save_unsearched(&mut gallery, &crowd(70)).unwrap();
    let booth = RefCell::new(Some(another_booth(&gallery)));
    let meanwhile = |done, _| {
        let Some(mut booth) = booth.take() else {
            return;
        };
        assert_eq!(done, 1, "the first few are read, and the last are not");
        for (erased, renewed) in [("1", "2"), ("68", "69")] {
            erase(&mut booth, &id(erased)).unwrap();
            enroll(&mut booth, &record(renewed));
        }
        enroll(&mut booth, &record("new"));
    };
    let file = site.file("backup");
    assert_eq!(
        backup::create(&gallery, &file, &meanwhile).unwrap().people,
        69
    );
    let mut copy = site.gallery();
    restore(&mut copy, &file).unwrap();
    assert_eq!(
        directory::everyone(&mut copy).unwrap(),
        directory::everyone(&mut gallery).unwrap()
    );
}

fn a_restore_revives_no_one_erased_and_undoes_no_renewal(site: Site) {
    let mut source = site.gallery_of(&["erased", "renewed", "missing"]);
    let file = back_up(&mut source, site.file("backup"));
    let mut other = site.gallery_of(&["erased", "renewed"]);
    for (gallery, restored, kept) in [(&mut source, 0, 2), (&mut other, 1, 1)] {
        erase(gallery, &id("erased")).unwrap();
        enroll(gallery, &record("renewed"));
        let renewed = people::find(gallery, &id("renewed")).unwrap();
        let (erased, audit_trail) = (1, false);
        let expected = Restored {
            restored,
            kept,
            erased,
            audit_trail,
            ..Restored::default()
        };
        assert_eq!(restore(gallery, &file).unwrap(), expected);
        assert_eq!(ids(gallery), ["missing", "renewed"]);
        assert_eq!(people::find(gallery, &id("renewed")).unwrap(), renewed);
        assert_eq!(audit::verify(gallery).unwrap().people, 2);
    }
}

fn a_restore_that_fails_partway_leaves_nothing(site: Site) {
    let mut source = site.gallery();
    save_unsearched(&mut source, &crowd(70)).unwrap();
    let file = back_up(&mut source, site.file("backup"));
    let mut gallery = site.gallery_of(&["z"]);
    let cut_after_first_copy = |done, _| {
        if done == 71 {
            std::fs::write(&file, "").unwrap();
        }
    };
    assert!(
        office::restore::restore(
            &mut gallery,
            &file,
            IfDamaged::Refuse,
            &cut_after_first_copy
        )
        .is_err()
    );
    assert_eq!(ids(&mut gallery), ["z"]);
    assert_eq!(trail(&mut gallery), ["enroll z"]);
}

fn a_backup_does_not_repair_a_shortened_trail(site: Site) {
    let gallery = site.gallery_of(&["a", "b"]);
    behind_its_back(&gallery, "DELETE FROM audit WHERE number = 2");
    let made = backup::create(&gallery, &site.file("backup"), &|_, _| {}).unwrap();
    assert_eq!(made.trail_fault.as_deref(), Some("entry 2 is missing"));
    let mut copy = site.gallery();
    let restored = restore(&mut copy, &site.file("backup")).unwrap();
    assert_eq!(
        (restored.restored, restored.trail_fault),
        (2, made.trail_fault)
    );
    assert_fails!(audit::verify(&mut copy), Tampered);
}
