//! Erasing, and what it leaves behind.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};

use crate::support::*;

on_both_stores!(
    no_copy_of_an_erased_key_stays_in_the_store,
    a_reason_is_kept_through_a_renewal_and_lost_with_the_person,
    a_purge_counts_from_the_last_enrollment,
);

fn aged(id: &str, days: i64) -> Request {
    let mut record = record(id);
    record.applicant.enrolled = Some(days_ago(days));
    record
}

fn days_ago(days: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(24 * days)
}

/// Enough people come and go that the store moves rows between its pages.
fn no_copy_of_an_erased_key_stays_in_the_store(site: Site) {
    let mut gallery = site.gallery();
    let crowd = (0..400).map(|n| aged(&format!("{}", n * 7919 % 1000), 1 + n % 3 * 10));
    save_unsearched(&mut gallery, &crowd.collect::<Vec<_>>()).unwrap();
    let keys = |gallery: &Gallery| -> HashSet<Vec<u8>> {
        let keys = all::<Vec<u8>>(gallery, "SELECT wrapped FROM keys").into_iter();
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
    assert_eq!(purge::purge(&mut gallery, 5).unwrap().ids.len(), 266);
    erase(&mut gallery, &id("0")).unwrap();
    assert_eq!(keys(&gallery).len(), 133);
    assert!(lying_about(&gallery) == keys(&gallery));
}

fn a_reason_is_kept_through_a_renewal_and_lost_with_the_person(site: Site) {
    let (mut gallery, mut first) = (site.gallery(), record("a"));
    first.overridden = Some(Override {
        reason: "has a tremor".parse().unwrap(),
        compared: Vec::new(),
    });
    enroll(&mut gallery, &first);
    let reason = |gallery: &mut Gallery| entries_after(gallery, 1).unwrap().remove(0).reason;
    enroll(&mut gallery, &record("a"));
    assert_eq!(reason(&mut gallery).unwrap(), "has a tremor");

    assert!(!people::was_erased(&mut gallery, &id("a")).unwrap());
    erase(&mut gallery, &id("a")).unwrap();
    assert!(people::was_erased(&mut gallery, &id("a")).unwrap());
    assert_fails!(erase(&mut gallery, &id("a")), NotEnrolled);
    assert_fails!(pictures(&mut gallery, &id("a")), NotEnrolled);
    assert!(behind_its_back(&gallery, "SELECT id FROM records").is_empty());
    assert_eq!(reason(&mut gallery), None);
    enroll(&mut gallery, &record("a"));
    assert_eq!(reason(&mut gallery), None);
    assert_eq!(audit::verify(&mut gallery).unwrap().entries, 6);
}

fn a_purge_counts_from_the_last_enrollment(site: Site) {
    let mut gallery = site.gallery();
    let people = [aged("old", 31), aged("recent", 29), aged("renewed", 90)];
    save_unsearched(&mut gallery, &people).unwrap();
    enroll(&mut gallery, &record("renewed"));
    assert_eq!(purge::expired(&mut gallery, 30).unwrap().ids, [id("old")]);
    assert_eq!(purge::purge(&mut gallery, 30).unwrap().ids, [id("old")]);
    assert_eq!(ids(&mut gallery), ["recent", "renewed"]);
}

#[test]
fn an_erased_key_leaves_a_write_ahead_log_too_or_is_said_not_to() {
    let mut gallery = Site::with_files().gallery_of(&["a", "b"]);
    let mut other_tool = connect(&gallery);
    other_tool
        .query("PRAGMA journal_mode = WAL", vec![])
        .unwrap();
    enroll(&mut gallery, &record("c"));
    let key_of = |gallery: &Gallery, who| {
        first::<Vec<u8>>(
            gallery,
            &format!("SELECT wrapped FROM keys WHERE id = '{who}'"),
        )
    };
    let keys = ["a", "c"].map(|who| key_of(&gallery, who));

    other_tool.begin_reading().unwrap();
    other_tool.query("SELECT * FROM keys", vec![]).unwrap();
    assert_fails!(erase(&mut gallery, &id("a")), Unwiped);
    assert_eq!(
        cautions::all(&mut gallery).unwrap(),
        [cautions::Caution::WipePending]
    );
    other_tool.script("COMMIT").unwrap();
    erase(&mut gallery, &id("c")).unwrap();
    assert!(keys.iter().all(|key| !holds(&stored_bytes(&gallery), key)));
    assert_eq!(cautions::all(&mut gallery).unwrap(), []);
}

#[test]
fn an_attachment_is_sealed_exported_and_erased_with_its_person() {
    let site = Site::with_files();
    let mut gallery = site.gallery_of(&["a"]);
    let files = vec![("frame.png".into(), b"a secret face".to_vec())];
    office::attachments::keep(&mut gallery, &id("a"), "recording", files).unwrap();
    assert!(!holds(&stored_bytes(&gallery), b"a secret face"));
    let out = tempfile::tempdir().unwrap();
    office::export::export(&mut gallery, &id("a"), &out.path().join("a")).unwrap();
    assert_eq!(
        std::fs::read(out.path().join("a/recording/frame.png")).unwrap(),
        b"a secret face"
    );
    erase(&mut gallery, &id("a")).unwrap();
    assert!(behind_its_back(&gallery, "SELECT name FROM attachments").is_empty());
}
