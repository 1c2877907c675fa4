//! The audit trail, and tampering with it.

use crate::support::*;

on_both_stores!(
    the_trail_says_who_did_what_where,
    every_kind_of_tampering_is_found_even_after_more_work,
);

fn the_trail_says_who_did_what_where(site: Site) {
    let mut address = site.gallery_of(&["a"]).address().clone();
    address.booth = "Window 3".into();
    let mut gallery = Gallery::new(address);
    let began = jiff::Timestamp::now().as_second();
    let (a, is_verified) = (id("a"), false);
    let shown = [
        looks::Look::Verification {
            id: a.clone(),
            is_verified,
        },
        looks::Look::Portrait(a),
        looks::Look::Search(None),
    ];
    assert!(looks::record(&mut gallery, &shown).unwrap());
    let entries = entries_after(&mut gallery, 1).unwrap();
    let what: Vec<_> = entries.iter().map(|e| (&*e.action, &*e.detail)).collect();
    assert_eq!(
        what,
        [
            ("verify", "not verified"),
            ("view", "portrait"),
            ("search", "no match")
        ]
    );
    for entry in entries {
        assert_eq!(
            (&*entry.account, &*entry.booth),
            (&*gallery.address().account, "Window 3")
        );
        assert!(entry.time.parse::<jiff::Timestamp>().unwrap().as_second() >= began);
    }
}

fn every_kind_of_tampering_is_found_even_after_more_work(site: Site) {
    let altered = "entry 2 is not as it was written";
    for (sql, finding) in [
        ("UPDATE audit SET time = '2001' WHERE number = 2", altered),
        ("UPDATE audit SET account = 'x' WHERE number = 2", altered),
        ("UPDATE audit SET booth = 'x' WHERE number = 2", altered),
        (
            "UPDATE audit SET action = 'verify' WHERE number = 2",
            altered,
        ),
        ("UPDATE audit SET person = 'a' WHERE number = 2", altered),
        ("UPDATE audit SET detail = '' WHERE number = 2", altered),
        (
            "UPDATE audit SET reason = signature WHERE number = 2",
            altered,
        ),
        (
            "UPDATE audit SET number = 0 WHERE number = 2",
            "entry 1 is missing",
        ),
        ("DELETE FROM audit WHERE number = 2", "entry 2 is missing"),
        ("DELETE FROM audit WHERE number = 3", "entry "),
        ("DELETE FROM audit", "entry "),
        ("DELETE FROM persons WHERE id = 'b'", "the record of b"),
        (
            "DELETE FROM keys WHERE id = 'b'; DELETE FROM enrollments WHERE slot = 2",
            "the record of b",
        ),
        ("DELETE FROM enrollments WHERE slot = 2", "the record of b"),
        (
            "UPDATE enrollments SET state = 'held' WHERE slot = 2",
            "the record of b",
        ),
        (
            "UPDATE persons SET revision = 99 WHERE id = 'b'",
            "the record of b",
        ),
        (
            "DELETE FROM records WHERE id = (SELECT record FROM enrollments WHERE slot = 2)",
            "the record of b",
        ),
    ] {
        let mut gallery = site.gallery();
        save_unsearched(&mut gallery, &["a", "b", "c"].map(record)).unwrap();
        assert_eq!(audit::verify(&mut gallery).unwrap().people, 3);
        sql.split(';')
            .for_each(|sql| drop(behind_its_back(&gallery, sql)));
        for _ in ["at once", "after another entry"] {
            let said = audit::verify(&mut gallery).err().expect(sql).to_string();
            assert!(
                said.contains("was altered") && said.contains(finding),
                "{sql}: {said}"
            );
            verified(&mut gallery, "a").unwrap();
            // An ordinary write must not sign the record anew.
            let queued = queue::add(&mut gallery, &id("b"), None, None);
            assert!(
                queued.is_err() || !finding.contains("record") || sql.contains("FROM records"),
                "{sql}"
            );
        }
    }
}
