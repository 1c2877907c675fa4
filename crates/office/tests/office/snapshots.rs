//! The snapshots that make opening and name search fast never change an answer, or outlast an erasure.

use std::collections::BTreeMap;

use crate::support::*;

on_both_stores!(
    they_follow_changes_and_are_made_again_when_damaged,
    an_erasure_and_a_new_key_leave_no_key_to_them,
);

/// Forty people, on a page that is full, with both its snapshots made.
fn gallery_with_snapshots(site: &Site) -> Gallery {
    let mut gallery = site.gallery();
    save_unsearched(&mut gallery, &crowd(40)).unwrap();
    looks::record(&mut gallery, &vec![looks::Look::Search(None); 4096]).unwrap();
    assert_eq!(
        (codes(&gallery).len(), named(&gallery, "of 39")),
        (40, vec![id("39")])
    );
    assert_eq!(made(&gallery).len(), 2);
    gallery
}

/// How many enrollments each person has, as a booth that has just opened sees it.
fn codes(gallery: &Gallery) -> BTreeMap<PersonId, usize> {
    let mut all = BTreeMap::new();
    let apply = |change| match change {
        Change::Kept(id, codes) => drop(all.insert(id, Vec::len(&codes))),
        Change::Erased(id) | Change::Damaged(id) => drop(all.remove(&id)),
    };
    scan::codes(&mut another_booth(gallery), Cursor::default(), apply).unwrap();
    all
}

fn named(gallery: &Gallery, words: &str) -> Vec<PersonId> {
    let found = directory::search(&mut another_booth(gallery), &Query::new(words)).unwrap();
    found.people.into_iter().map(|person| person.id).collect()
}

fn made(gallery: &Gallery) -> Vec<i64> {
    all(gallery, "SELECT made FROM snapshots ORDER BY slot")
}

fn they_follow_changes_and_are_made_again_when_damaged(site: Site) {
    let mut gallery = gallery_with_snapshots(&site);
    let first = made(&gallery);
    enroll(&mut gallery, &record("7"));
    enroll(&mut gallery, &record("new"));
    amend::rename(&mut gallery, &id("39"), &"Zoë".parse().unwrap()).unwrap();
    let is_current = |gallery: &Gallery| {
        let all = codes(gallery);
        assert_eq!((all.len(), all[&id("7")]), (41, 2));
        assert_eq!(
            [named(gallery, "zoe"), named(gallery, "of 39")],
            [vec![id("39")], vec![]]
        );
    };
    is_current(&gallery);
    assert_eq!(made(&gallery), first);
    assert!(
        !holds(&stored_bytes(&gallery), b"Name of 3")
            && !holds(&stored_bytes(&gallery), b"code of 3")
    );

    flip(&gallery, "snapshots", "sealed", "slot = -1");
    flip(&gallery, "keys", "wrapped", "slot = -2");
    is_current(&gallery);
    assert!(made(&gallery).iter().all(|entry| *entry > first[0]));
    audit::verify(&mut gallery).unwrap();
}

fn an_erasure_and_a_new_key_leave_no_key_to_them(site: Site) {
    let mut gallery = gallery_with_snapshots(&site);
    let ways: [fn(&mut Gallery); 2] = [
        |gallery| erase(gallery, &id("39")).unwrap(),
        |gallery| settings::rekey(gallery).unwrap().wipe.unwrap(),
    ];
    for destroy in ways {
        let keys: Vec<Vec<u8>> = all(&gallery, "SELECT wrapped FROM keys WHERE slot < 0");
        assert!(keys.len() == 2 && keys.iter().all(|key| key[..8] != [0; 8]));
        destroy(&mut gallery);
        assert!(
            made(&gallery).is_empty()
                && keys.iter().all(|key| !holds(&stored_bytes(&gallery), key))
        );
        assert_eq!(
            (codes(&gallery).len(), named(&gallery, "of 39")),
            (39, vec![])
        );
    }
}

#[test]
fn they_are_made_again_once_many_people_have_changed() {
    let mut gallery = gallery_with_snapshots(&Site::with_files());
    let first = made(&gallery)[1];
    save_unsearched(&mut gallery, &crowd(8192 + 40)).unwrap();
    assert_eq!(codes(&gallery).len(), 8192 + 40);
    assert!(first < self::first(&gallery, "SELECT made FROM snapshots WHERE slot = -1"));
}
