//! History, the queue, the report, supervisors, retention and the key.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::super::audit::chain::Action;
use super::backups::{back_up, restore};
use super::session::Access;
use super::*;

on_both_stores!(
    a_withdrawn_renewal_stays_in_the_history_and_is_not_matched,
    an_erasure_takes_the_cases_and_the_ticket,
    a_directory_follows_the_gallery,
    racing_booths_never_call_one_applicant,
    a_dead_booths_applicant_is_called_again,
    the_report_counts_by_booth_and_by_span,
    only_supervisors_decide_erase_export_and_rekey,
    a_purge_distrusts_a_clock_that_has_jumped,
    nothing_is_dated_before_the_trails_last_entry,
    after_a_rekey_the_old_key_opens_only_old_copies,
);

fn a_withdrawn_renewal_stays_in_the_history_and_is_not_matched(office: Office) {
    let (mut gallery, mut stranger) = (office.gallery_of(&["a"]), record("a"));
    assert_fails!(gallery.withdraw(&id("a"), None, &reason()), OnlyEnrollment);
    stranger.model.template = b"stranger".into();
    enroll(&mut gallery, &stranger);
    gallery
        .rename(&id("a"), &"Mended".parse().unwrap())
        .unwrap();
    assert_eq!(gallery.withdraw(&id("a"), None, &reason()).unwrap(), 2);
    assert_fails!(gallery.withdraw(&id("a"), Some(2), &reason()), NoEnrollment);

    assert_eq!(template(&mut gallery, &id("a")).bytes, b"template of a");
    let name = gallery.person(&id("a")).unwrap().unwrap().details.name;
    assert_eq!(name.unwrap().as_str(), "Mended");
    let withdrawn = gallery.history(&id("a")).unwrap().remove(1);
    assert_eq!(withdrawn.standing, Standing::Withdrawn);
    assert_eq!(
        withdrawn.details.unwrap().withdrawn.unwrap().reason,
        reason()
    );
    assert_eq!(
        trail(&mut gallery),
        ["enroll a", "replace a", "edit a", "withdraw a"]
    );
    assert!(!holds(&stored_bytes(&gallery), b"Mended"));
    gallery.verify_audit().unwrap();
}

fn an_erasure_takes_the_cases_and_the_ticket(office: Office) {
    let mut gallery = office.gallery_of(&["a", "a"]);
    let cases = ["b", "c"].map(|applicant| hold(&mut gallery, applicant, "a"));
    gallery
        .enqueue(&id("b"), "Queued Name".parse().ok().as_ref(), None)
        .unwrap();
    assert!(!holds(&stored_bytes(&gallery), b"Queued"));
    gallery.erase(&id("b")).unwrap();
    assert_fails!(gallery.case_file(cases[0]), NoCase);
    assert_eq!(gallery.queue().unwrap(), []);

    gallery.erase(&id("a")).unwrap();
    let file = gallery.case_file(cases[1]).unwrap();
    assert_eq!(
        (file.case.state, file.on_file.enrollment),
        (CaseState::Lapsed, None)
    );
    std::thread::sleep(Duration::from_millis(2));
    assert_eq!(gallery.purge(0).unwrap().ids, [id("c")]);
    assert!(
        behind_its_back(
            &gallery,
            "SELECT id FROM records UNION SELECT id FROM cases"
        )
        .is_empty()
    );
    gallery.verify_audit().unwrap();
}

fn a_directory_follows_the_gallery(office: Office) {
    let (mut gallery, mut directory) = (office.gallery(), Directory::default());
    gallery.save_batch(&crowd(30)).unwrap();
    let mut page = |gallery: &mut Gallery, words, offset| {
        let page = directory
            .page(gallery, &Query::new(words), offset, 2)
            .unwrap();
        let ids: Vec<_> = page
            .people
            .iter()
            .map(|person| person.id.as_str())
            .collect();
        (ids.join(" "), page.total)
    };
    assert_eq!(page(&mut gallery, "", 1), ("28 27".into(), 30));
    assert_eq!(page(&mut gallery, "NAME 2", 1), ("12 20".into(), 12));
    gallery.erase(&id("12")).unwrap();
    gallery.rename(&id("20"), &"Zoë".parse().unwrap()).unwrap();
    assert_eq!(page(&mut gallery, "NAME 2", 1), ("21 22".into(), 10));
    assert_eq!(page(&mut gallery, "zoe", 0), ("20".into(), 1));
}

fn racing_booths_never_call_one_applicant(office: Office) {
    let mut gallery = office.gallery();
    for number in 0..12 {
        let booth = (number == 0).then_some("window 3");
        gallery
            .enqueue(&id(&number.to_string()), None, booth)
            .unwrap();
    }
    let call_all = |mut booth: Gallery| -> Vec<Ticket> {
        let claims = std::iter::from_fn(|| booth.call_next().unwrap());
        claims.map(|claim| claim.ticket).collect()
    };
    let mut called = std::thread::scope(|scope| {
        let booths = [1, 2, 3, 4].map(|number| booth_named(&gallery, &format!("Window {number}")));
        booths
            .map(|booth| scope.spawn(move || call_all(booth)))
            .map(|run| run.join().unwrap())
            .concat()
    });
    called.sort_by_key(|ticket| ticket.id.as_str().parse::<u32>().unwrap());
    assert!((called.iter().map(|ticket| ticket.id.to_string())).eq((0..12).map(|n| n.to_string())));
    assert_eq!(called[0].called_by.as_deref(), Some("Window 3"));
}

fn a_dead_booths_applicant_is_called_again(office: Office) {
    let mut dead = office.gallery();
    for who in ["a", "b", "a"] {
        dead.enqueue(&id(who), None, None).unwrap();
    }
    let mut living = another_booth(&dead);
    let lost = dead.call_next().unwrap().unwrap();
    dead.lapse_claims().unwrap();
    assert!(
        dead.renew(&lost).unwrap(),
        "no one else has called them yet"
    );
    assert_eq!(living.waiting().unwrap().len(), 1);
    dead.lapse_claims().unwrap();
    let claim = living.call_next().unwrap().unwrap();
    assert_eq!(claim.ticket.id, id("a"));

    assert!(!dead.renew(&lost).unwrap());
    dead.finish(&lost, Outcome::Absent).unwrap();
    dead.release(&lost).unwrap();
    let state = |gallery: &mut Gallery| gallery.ticket(&id("a")).unwrap().unwrap().state;
    assert_eq!(state(&mut living), TicketState::Called);
    enroll(&mut living, &record("a"));
    living.finish(&claim, Outcome::Cancelled).unwrap();
    assert_eq!(state(&mut living), TicketState::Finished(Outcome::Enrolled));
}

fn the_report_counts_by_booth_and_by_span(office: Office) {
    let mut one = booth_named(&office.gallery(), "1");
    let mut two = booth_named(&one, "2");
    ["a", "a", "b"]
        .iter()
        .for_each(|who| enroll(&mut one, &record(who)));
    hold(&mut two, "c", "a");
    two.check_in(Some(Timestamp::UNIX_EPOCH)).unwrap();
    for (seconds, enrolled) in [(10, true), (20, true), (90, true), (500, false)] {
        let visit = VisitTally {
            enrolled,
            refusals: vec!["moved".into(); usize::from(seconds > 20)],
            retakes: 2,
            duration: Some(Duration::from_secs(seconds)),
        };
        one.record_visit(&visit).unwrap();
    }
    let mut moved = office.gallery();
    restore(&mut moved, &back_up(&mut one, office.file("backup"))).unwrap();
    let [first, second] = <[_; 2]>::try_from(moved.report(Span::default()).unwrap()).unwrap();
    assert_eq!(
        (first.enrollments, first.renewals, first.retakes),
        (3, 1, 8)
    );
    assert_eq!(
        (first.refusals["moved"], first.median_seconds),
        (2, Some(20.0))
    );
    assert_eq!(
        (second.open_cases, second.calibrated),
        (1, Some(Timestamp::UNIX_EPOCH))
    );

    let long_ago = Span::days(None, Some(jiff::civil::date(2001, 1, 1)));
    let idle = moved.report(long_ago).unwrap().remove(0);
    assert_eq!(
        (idle.enrollments, idle.retakes, idle.last_seen),
        (0, 0, first.last_seen)
    );
}

fn only_supervisors_decide_erase_export_and_rekey(office: Office) {
    let mut gallery = office.gallery_of(&["a", "a"]);
    let (case, backup) = (
        hold(&mut gallery, "b", "a"),
        back_up(&mut gallery, office.file("backup")),
    );
    assert_fails!(
        gallery.change_supervisors(&["no such account".into()], &[]),
        UnknownAccounts
    );
    gallery.change_supervisors(&["nobody".into()], &[]).unwrap();
    let entries = trail(&mut gallery).len();
    assert_fails!(gallery.proceedings(case), NotSupervisor);
    assert_fails!(gallery.erase(&id("a")), NotSupervisor);
    assert_fails!(gallery.purge(0), NotSupervisor);
    assert_fails!(gallery.withdraw(&id("a"), None, &reason()), NotSupervisor);
    assert_fails!(
        gallery.log(&id("a"), Event::Exported("portrait")),
        NotSupervisor
    );
    assert_fails!(gallery.rekey(), NotSupervisor);
    assert_fails!(gallery.confirm_clock(), NotSupervisor);
    assert_fails!(restore(&mut gallery, &backup), NotSupervisor);
    assert_fails!(gallery.change_wordings(Vec::clear), NotSupervisor);
    assert_fails!(
        gallery.change_supervisors(&[], &["nobody".into()]),
        NotSupervisor
    );
    assert_eq!(trail(&mut gallery).len(), entries);
    enroll(&mut gallery, &record("c"));
}

/// Makes an entry as a booth would whose clock was this many days off.
fn log_days_off(gallery: &mut Gallery, days: i64) {
    let logged = gallery.require(Access::Start, |t| {
        t.now = Some(Timestamp::now() + SignedDuration::from_hours(24 * days));
        t.log(Action::Backup, "")
    });
    logged.unwrap();
}

fn a_purge_distrusts_a_clock_that_has_jumped(office: Office) {
    // The trail of an office whose clock has just gone forward ten years, and made one more entry.
    let (mut gallery, mut recent) = (office.gallery(), record("a"));
    log_days_off(&mut gallery, -3650);
    recent.first_enrolled = Some(Timestamp::now() - SignedDuration::from_hours(24 * 3650));
    enroll(&mut gallery, &recent);
    assert_fails!(gallery.purge(1825), Clock);
    assert_eq!(gallery.purge(36500).unwrap().ids, []);
    assert_fails!(gallery.purge(1825), Clock);
    gallery.confirm_clock().unwrap();
    assert_eq!(gallery.purge(1825).unwrap().ids, [id("a")]);
}

fn nothing_is_dated_before_the_trails_last_entry(office: Office) {
    let mut gallery = office.gallery();
    log_days_off(&mut gallery, 400);
    let days_ahead = |gallery: &mut Gallery, who| {
        enroll(gallery, &record(who));
        let enrolled = gallery.person(&id(who)).unwrap().unwrap().details.enrolled;
        (enrolled.duration_since(Timestamp::now()).as_hours() + 12) / 24
    };
    assert_eq!(days_ahead(&mut gallery, "a"), 400);
    assert!(matches!(
        gallery.cautions().unwrap()[..],
        [Caution::ClockBehind { .. }]
    ));
    assert_fails!(gallery.purge(30), Clock);
    gallery.confirm_clock().unwrap();
    assert_eq!(days_ahead(&mut gallery, "b"), 0);
}

fn after_a_rekey_the_old_key_opens_only_old_copies(office: Office) {
    let mut gallery = office.gallery_of(&["a", "b", "c"]);
    gallery.erase(&id("c")).unwrap();
    let old_backup = back_up(&mut gallery, office.file("backup"));
    let mut address = gallery.address().clone();
    address.key_file = office.file("other booth.key");
    std::fs::copy(&office.home.key_file, &address.key_file).unwrap();
    let mut other_booth = Gallery::new(address.clone());
    let people = other_booth.people().unwrap();
    let old_keys = behind_its_back(&gallery, "SELECT wrapped FROM keys WHERE id <> 'c'");

    for _ in 0..2 {
        gallery.rekey().unwrap().wipe.unwrap();
        gallery.log(&id("a"), Event::Verified).unwrap();
    }
    let stored = stored_bytes(&gallery);
    assert!(
        old_keys
            .into_iter()
            .all(|mut row| !holds(&stored, &row.bytes()))
    );
    assert_fails!(other_booth.people(), KeyChanged);
    std::fs::copy(&office.home.key_file, &address.key_file).unwrap();
    assert_eq!(other_booth.people().unwrap(), people);
    assert_eq!(other_booth.verify_audit().unwrap().people, 2);

    // An old backup opens with the retired key, and what is restored from it is under the new one.
    let mut restored = office.gallery();
    restore(&mut restored, &old_backup).unwrap();
    address.place = restored.address().place.clone();
    let mut restored = Gallery::new(address);
    assert_eq!(restored.people().unwrap(), people);
    restored.verify_audit().unwrap();
}

#[test]
fn another_gallery_under_the_same_key_file_is_not_locked_out() {
    let office = Office::with_files();
    let (mut first, second) = (office.gallery_of(&["a"]), office.gallery_of(&["b"]));
    let retired = first.rekey().unwrap().retired;
    let mut second = another_booth(&second);
    assert_eq!(
        second.cautions().unwrap(),
        [Caution::RetiredKey(retired.clone())]
    );
    second.rekey().unwrap().wipe.unwrap();
    std::fs::remove_file(retired).unwrap();
    assert_eq!(
        [first, second].map(|gallery| ids(&mut another_booth(&gallery))),
        [["a"], ["b"]]
    );
}
