//! Backing up and restoring.

use std::cell::RefCell;

use super::backup::Restored;
use super::*;

on_both_stores!(
    an_office_moves_from_a_file_to_the_store_and_back_whole,
    a_backup_holds_what_booths_did_while_it_ran,
    a_restore_revives_no_one_erased_and_undoes_no_renewal,
    a_restore_that_fails_partway_leaves_nothing,
    a_backup_does_not_mend_a_shortened_trail,
);

pub fn back_up(gallery: &mut Gallery, file: PathBuf) -> PathBuf {
    gallery.backup(&file, &|_, _| {}).unwrap();
    file
}

pub fn restore(gallery: &mut Gallery, file: &Path) -> Result<Restored> {
    gallery.restore(file, IfDamaged::Refuse, &|_, _| {})
}

fn an_office_moves_from_a_file_to_the_store_and_back_whole(office: Office) {
    let mut home = Gallery::new(office.home.clone());
    home.save_batch(&["a", "b", "c"].map(record)).unwrap();
    home.erase(&id("c")).unwrap();
    let out = back_up(&mut home, office.file("out"));
    assert_fails!(home.backup(&out, &|_, _| {}), WouldOverwrite);

    let mut away = office.gallery();
    assert!(restore(&mut away, &out).unwrap().audit_trail);
    assert_eq!(away.people().unwrap(), home.people().unwrap());
    assert_eq!(
        away.audit_after(0).unwrap()[..5],
        home.audit_after(0).unwrap()
    );
    away.erase(&id("a")).unwrap();
    enroll(&mut away, &record("d"));

    let back = restore(&mut home, &back_up(&mut away, office.file("back"))).unwrap();
    assert_eq!((back.restored, back.kept, back.audit_trail), (1, 1, true));
    assert_eq!(ids(&mut home), ["b", "d"]);
    assert_eq!(template(&mut home, &id("d")), template(&mut away, &id("d")));
    let since = [
        "erase c", "backup", "restore", "erase a", "enroll d", "backup", "restore",
    ];
    assert_eq!(trail(&mut home)[3..], since);
    assert_eq!(home.verify_audit().unwrap().head.number, 10);
}

fn a_backup_holds_what_booths_did_while_it_ran(office: Office) {
    let mut gallery = office.gallery();
    gallery.save_batch(&crowd(70)).unwrap();
    let booth = RefCell::new(Some(another_booth(&gallery)));
    let meanwhile = |done, _| {
        let Some(mut booth) = booth.take() else {
            return;
        };
        assert_eq!(done, 1, "the first few are read, and the last are not");
        for (erased, renewed) in [("1", "2"), ("68", "69")] {
            booth.erase(&id(erased)).unwrap();
            enroll(&mut booth, &record(renewed));
        }
        enroll(&mut booth, &record("new"));
    };
    let file = office.file("backup");
    assert_eq!(gallery.backup(&file, &meanwhile).unwrap().people, 69);
    let mut copy = office.gallery();
    restore(&mut copy, &file).unwrap();
    assert_eq!(copy.people().unwrap(), gallery.people().unwrap());
}

fn a_restore_revives_no_one_erased_and_undoes_no_renewal(office: Office) {
    let mut source = office.gallery_of(&["erased", "renewed", "missing"]);
    let file = back_up(&mut source, office.file("backup"));
    let mut other = office.gallery_of(&["erased", "renewed"]);
    for (gallery, restored, kept) in [(&mut source, 0, 2), (&mut other, 1, 1)] {
        gallery.erase(&id("erased")).unwrap();
        enroll(gallery, &record("renewed"));
        let renewed = gallery.person(&id("renewed")).unwrap();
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
        assert_eq!(gallery.person(&id("renewed")).unwrap(), renewed);
        assert_eq!(gallery.verify_audit().unwrap().people, 2);
    }
}

fn a_restore_that_fails_partway_leaves_nothing(office: Office) {
    let mut source = office.gallery();
    source.save_batch(&crowd(70)).unwrap();
    let file = back_up(&mut source, office.file("backup"));
    let mut gallery = office.gallery_of(&["z"]);
    let cut_after_first_copy = |done, _| {
        if done == 71 {
            std::fs::write(&file, "").unwrap();
        }
    };
    assert!(
        gallery
            .restore(&file, IfDamaged::Refuse, &cut_after_first_copy)
            .is_err()
    );
    assert_eq!(ids(&mut gallery), ["z"]);
    assert_eq!(trail(&mut gallery), ["enroll z"]);
}

fn a_backup_does_not_mend_a_shortened_trail(office: Office) {
    let mut gallery = office.gallery_of(&["a", "b"]);
    behind_its_back(&gallery, "DELETE FROM audit WHERE number = 2");
    let made = gallery.backup(&office.file("backup"), &|_, _| {}).unwrap();
    assert_eq!(made.trail_fault.as_deref(), Some("entry 2 is missing"));
    let mut copy = office.gallery();
    let restored = restore(&mut copy, &office.file("backup")).unwrap();
    assert_eq!(
        (restored.restored, restored.trail_fault),
        (2, made.trail_fault)
    );
    assert_fails!(copy.verify_audit(), Tampered);
}
