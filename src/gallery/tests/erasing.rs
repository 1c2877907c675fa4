//! Erasing, and what it leaves behind.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};

use super::*;

on_both_stores!(
    no_copy_of_an_erased_key_stays_in_the_store,
    a_reason_is_kept_through_a_renewal_and_lost_with_the_person,
    a_purge_counts_from_the_last_enrollment,
);

fn aged(id: &str, days: i64) -> Record {
    let mut record = record(id);
    record.first_enrolled = Some(days_ago(days));
    record
}

fn days_ago(days: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(24 * days)
}

/// Enough people come and go that the store moves rows between its pages.
fn no_copy_of_an_erased_key_stays_in_the_store(office: Office) {
    let mut gallery = office.gallery();
    let crowd = (0..400).map(|n| aged(&format!("{}", n * 7919 % 1000), 1 + n % 3 * 10));
    gallery.save_batch(&crowd.collect::<Vec<_>>()).unwrap();
    let keys = |gallery: &Gallery| -> HashSet<Vec<u8>> {
        let rows = behind_its_back(gallery, "SELECT wrapped FROM keys");
        let keys = rows.into_iter().map(|mut row| row.bytes());
        keys.filter(|key| key.iter().any(|&byte| byte != 0))
            .collect()
    };
    let issued = keys(&gallery);
    let lying_about = |gallery: &Gallery| -> HashSet<Vec<u8>> {
        let (bytes, length) = (stored_bytes(gallery), issued.iter().next().unwrap().len());
        let candidates = bytes.windows(length).filter(|window| window[..4] != [0; 4]);
        let found = candidates.filter(|&window| issued.contains(window));
        found.map(Into::into).collect()
    };
    assert_eq!(gallery.purge(5).unwrap().ids.len(), 266);
    gallery.erase(&id("0")).unwrap();
    assert_eq!(keys(&gallery).len(), 133);
    assert!(lying_about(&gallery) == keys(&gallery));
}

fn a_reason_is_kept_through_a_renewal_and_lost_with_the_person(office: Office) {
    let (mut gallery, mut first) = (office.gallery(), record("a"));
    first.details.override_reason = "has a tremor".parse().ok();
    enroll(&mut gallery, &first);
    let reason = |gallery: &mut Gallery| gallery.audit_after(1).unwrap().remove(0).reason;
    enroll(&mut gallery, &record("a"));
    assert_eq!(reason(&mut gallery).unwrap(), "has a tremor");

    assert!(!gallery.has_erased(&id("a")).unwrap());
    gallery.erase(&id("a")).unwrap();
    assert!(gallery.has_erased(&id("a")).unwrap());
    assert_fails!(gallery.erase(&id("a")), NotEnrolled);
    assert_fails!(gallery.pictures(&id("a")), NotEnrolled);
    assert!(behind_its_back(&gallery, "SELECT id FROM records").is_empty());
    assert_eq!(reason(&mut gallery), None);
    enroll(&mut gallery, &record("a"));
    assert_eq!(reason(&mut gallery), None);
    assert_eq!(gallery.verify_audit().unwrap().head.number, 5);
}

fn a_purge_counts_from_the_last_enrollment(office: Office) {
    let mut gallery = office.gallery();
    let people = [aged("old", 31), aged("recent", 29), aged("renewed", 90)];
    gallery.save_batch(&people).unwrap();
    enroll(&mut gallery, &record("renewed"));
    assert_eq!(gallery.expired(30).unwrap(), [id("old")]);
    assert_eq!(gallery.purge(30).unwrap().ids, [id("old")]);
    assert_eq!(ids(&mut gallery), ["recent", "renewed"]);
}
