//! History, the queue, the report, supervisors, retention and the key.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use office::cautions::Caution;
use office::directory::Directory;
use office::queue::{Ticket, TicketState};
use office::report::VisitTally;
use store::audit::Action;

use crate::support::*;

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

fn a_withdrawn_renewal_stays_in_the_history_and_is_not_matched(site: Site) {
    let (mut gallery, mut stranger) = (site.gallery_of(&["a"]), record("a"));
    assert_fails!(
        amend::withdraw(&mut gallery, &id("a"), None, &reason()),
        OnlyEnrollment
    );
    stranger.capture.template.template = b"stranger".into();
    enroll(&mut gallery, &stranger);
    amend::rename(&mut gallery, &id("a"), &"Corrected".parse().unwrap()).unwrap();
    assert_eq!(
        amend::withdraw(&mut gallery, &id("a"), None, &reason()).unwrap(),
        2
    );
    assert_fails!(
        amend::withdraw(&mut gallery, &id("a"), Some(2), &reason()),
        NoEnrollment
    );

    assert_eq!(template(&mut gallery, &id("a")), b"template of a");
    let name = people::find(&mut gallery, &id("a"))
        .unwrap()
        .unwrap()
        .details
        .name;
    assert_eq!(name.unwrap().as_str(), "Corrected");
    let withdrawn = people::history(&mut gallery, &id("a")).unwrap().remove(1);
    assert_eq!(withdrawn.state, Standing::Withdrawn);
    assert_eq!(
        withdrawn.details.unwrap().withdrawn.unwrap().reason,
        reason()
    );
    assert_eq!(
        trail(&mut gallery),
        [
            "enroll a",
            "verify a",
            "replace a",
            "edit a",
            "withdraw a",
            "outcome a"
        ]
    );
    assert!(!holds(&stored_bytes(&gallery), b"Corrected"));
    audit::verify(&mut gallery).unwrap();
}

fn an_erasure_takes_the_cases_and_the_ticket(site: Site) {
    let mut gallery = site.gallery_of(&["a", "a"]);
    let cases = ["b", "c"].map(|applicant| hold(&mut gallery, applicant, "a"));
    queue::add(
        &mut gallery,
        &id("b"),
        "Queued Name".parse().ok().as_ref(),
        None,
    )
    .unwrap();
    assert!(!holds(&stored_bytes(&gallery), b"Queued"));
    erase(&mut gallery, &id("b")).unwrap();
    assert_fails!(cases::file(&mut gallery, cases[0]), NoCase);
    assert_eq!(queue::list(&mut gallery).unwrap(), []);

    erase(&mut gallery, &id("a")).unwrap();
    let file = cases::file(&mut gallery, cases[1]).unwrap();
    assert_eq!(
        (file.case.state, file.on_file.enrollment),
        (CaseState::Lapsed, None)
    );
    std::thread::sleep(Duration::from_millis(2));
    assert_eq!(purge::purge(&mut gallery, 0).unwrap().ids, [id("c")]);
    assert!(
        behind_its_back(
            &gallery,
            "SELECT id FROM records UNION SELECT id FROM cases"
        )
        .is_empty()
    );
    audit::verify(&mut gallery).unwrap();
}

fn a_directory_follows_the_gallery(site: Site) {
    let (mut gallery, mut directory) = (site.gallery(), Directory::default());
    save_unsearched(&mut gallery, &crowd(30)).unwrap();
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
    erase(&mut gallery, &id("12")).unwrap();
    amend::rename(&mut gallery, &id("20"), &"Zoë".parse().unwrap()).unwrap();
    assert_eq!(page(&mut gallery, "NAME 2", 1), ("21 22".into(), 10));
    assert_eq!(page(&mut gallery, "zoe", 0), ("20".into(), 1));
}

fn racing_booths_never_call_one_applicant(site: Site) {
    let mut gallery = site.gallery();
    for number in 0..12 {
        let booth = (number == 0).then_some("window 3");
        queue::add(&mut gallery, &id(&number.to_string()), None, booth).unwrap();
    }
    let call_all = |mut booth: Gallery| -> Vec<Ticket> {
        let claims = std::iter::from_fn(|| queue::call_next(&mut booth).unwrap());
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

/// As the passing of time would.
fn lapse_claims(gallery: &Gallery) {
    behind_its_back(gallery, "UPDATE queue SET lease = lease - 20000");
}

fn a_dead_booths_applicant_is_called_again(site: Site) {
    let mut dead = site.gallery();
    for who in ["a", "b", "a"] {
        queue::add(&mut dead, &id(who), None, None).unwrap();
    }
    let mut living = another_booth(&dead);
    let lost = queue::call_next(&mut dead).unwrap().unwrap();
    lapse_claims(&dead);
    assert!(
        queue::renew(&mut dead, &lost).unwrap(),
        "no one else has called them yet"
    );
    assert_eq!(queue::waiting(&mut living).unwrap(), 1);
    lapse_claims(&dead);
    let claim = queue::call_next(&mut living).unwrap().unwrap();
    assert_eq!(claim.ticket.id, id("a"));

    assert!(!queue::renew(&mut dead, &lost).unwrap());
    queue::finish(&mut dead, &lost, Outcome::Absent).unwrap();
    queue::release(&mut dead, &lost).unwrap();
    let state = |gallery: &mut Gallery| queue::ticket(gallery, &id("a")).unwrap().unwrap().state;
    assert_eq!(state(&mut living), TicketState::Called);
    enroll(&mut living, &record("a"));
    queue::finish(&mut living, &claim, Outcome::Cancelled).unwrap();
    assert_eq!(state(&mut living), TicketState::Finished(Outcome::Enrolled));
}

fn the_report_counts_by_booth_and_by_span(site: Site) {
    let mut one = booth_named(&site.gallery(), "1");
    let mut two = booth_named(&one, "2");
    ["a", "a", "b"]
        .iter()
        .for_each(|who| enroll(&mut one, &record(who)));
    hold(&mut two, "c", "a");
    report::check_in(
        &mut two,
        &report::Health {
            calibrated: Some(Timestamp::UNIX_EPOCH),
            ..Default::default()
        },
    )
    .unwrap();
    for (seconds, enrolled) in [(10, true), (20, true), (90, true), (500, false)] {
        let visit = VisitTally {
            repeats: 1,
            refusals: vec!["moved".into(); usize::from(seconds > 20)],
            retakes: 2,
            duration: enrolled.then(|| Duration::from_secs(seconds)),
        };
        report::record_visit(&mut one, &visit).unwrap();
    }
    let mut moved = site.gallery();
    restore(&mut moved, &back_up(&mut one, site.file("backup"))).unwrap();
    let [first, second] =
        <[_; 2]>::try_from(report::by_booth(&mut moved, Span::default()).unwrap()).unwrap();
    assert_eq!(
        (
            first.enrollments,
            first.renewals,
            first.liveness_not_checked,
            first.retakes,
            first.repeats
        ),
        (3, 1, 3, 8, 4)
    );
    assert_eq!(
        (first.refusals["moved"], first.median_seconds),
        (2, Some(20.0))
    );
    assert_eq!(
        (second.referred, second.open_cases, second.calibrated),
        (1, 1, Some(Timestamp::UNIX_EPOCH))
    );

    let long_ago = Span::days(None, Some(jiff::civil::date(2001, 1, 1)));
    let idle = report::by_booth(&mut moved, long_ago).unwrap().remove(0);
    assert_eq!(
        (idle.enrollments, idle.retakes, idle.last_seen),
        (0, 0, first.last_seen)
    );
}

pub fn card_portrait(gallery: &mut Gallery, who: &str, enrollment: Option<u32>) -> Result<()> {
    let order = office::portrait::Order {
        id: &id(who),
        enrollment,
        options: office::portrait::options_for(Path::new("card.jpg"))?,
        purpose: office::portrait::Purpose::Card,
    };
    office::portrait::release(gallery, order, &vision::face::Finder::guided()).map(drop)
}

fn only_supervisors_decide_erase_export_and_rekey(site: Site) {
    let mut gallery = site.gallery_of(&["a", "a"]);
    let (case, backup) = (
        hold(&mut gallery, "b", "a"),
        back_up(&mut gallery, site.file("backup")),
    );
    let creator = [gallery.address().account.clone()];
    assert_fails!(
        settings::change_supervisors(&mut gallery, &["no such account".into()], &creator),
        NoSupervisor
    );
    let mut gallery = acting_as(&gallery, "operator");
    let entries = trail(&mut gallery).len();
    assert_fails!(
        decide(&mut gallery, &decision(case, Ruling::Same)),
        NotSupervisor
    );
    assert_fails!(erase(&mut gallery, &id("a")), NotSupervisor);
    assert_fails!(purge::purge(&mut gallery, 0), NotSupervisor);
    assert_fails!(
        amend::withdraw(&mut gallery, &id("a"), None, &reason()),
        NotSupervisor
    );
    assert_fails!(card_portrait(&mut gallery, "a", None), NotSupervisor);
    assert_fails!(
        amend::set_legal_hold(&mut gallery, &id("a"), None),
        NotSupervisor
    );
    assert_fails!(
        settings::change_card_checks(&mut gallery, &[], &[]),
        NotSupervisor
    );
    assert_fails!(settings::rekey(&mut gallery), NotSupervisor);
    assert_fails!(office::confirm_clock(&mut gallery), NotSupervisor);
    assert_fails!(restore(&mut gallery, &backup), NotSupervisor);
    assert_fails!(
        settings::change_wordings(&mut gallery, Vec::clear),
        NotSupervisor
    );
    assert_fails!(
        settings::change_supervisors(&mut gallery, &["operator".into()], &[]),
        NotSupervisor
    );
    assert_eq!(trail(&mut gallery).len(), entries);
    enroll(&mut gallery, &record("c"));
}

/// Makes an entry as a booth would whose clock was this many days off.
fn log_days_off(gallery: &mut Gallery, days: i64) {
    let logged = gallery.require(Access::Start, |t| {
        t.set_now(Timestamp::now() + SignedDuration::from_hours(24 * days));
        audit::log(t, Action::Backup, "")
    });
    logged.unwrap();
}

fn a_purge_distrusts_a_clock_that_has_jumped(site: Site) {
    // The trail of an office whose clock has just gone forward ten years, and made one more entry.
    let (mut gallery, mut recent) = (site.gallery(), record("a"));
    log_days_off(&mut gallery, -3650);
    recent.applicant.enrolled = Some(Timestamp::now() - SignedDuration::from_hours(24 * 3650));
    enroll(&mut gallery, &recent);
    assert_fails!(purge::purge(&mut gallery, 1825), Clock);
    assert_eq!(purge::purge(&mut gallery, 36500).unwrap().ids, []);
    assert_fails!(purge::purge(&mut gallery, 1825), Clock);
    office::confirm_clock(&mut gallery).unwrap();
    assert_eq!(purge::purge(&mut gallery, 1825).unwrap().ids, [id("a")]);
}

fn nothing_is_dated_before_the_trails_last_entry(site: Site) {
    let mut gallery = site.gallery();
    log_days_off(&mut gallery, 400);
    let days_ahead = |gallery: &mut Gallery, who| {
        enroll(gallery, &record(who));
        let enrolled = people::find(gallery, &id(who))
            .unwrap()
            .unwrap()
            .details
            .enrolled;
        (enrolled.duration_since(Timestamp::now()).as_hours() + 12) / 24
    };
    assert_eq!(days_ahead(&mut gallery, "a"), 400);
    assert!(matches!(
        cautions::all(&mut gallery).unwrap()[..],
        [Caution::ClockBehind(_)]
    ));
    assert_fails!(purge::purge(&mut gallery, 30), Clock);
    office::confirm_clock(&mut gallery).unwrap();
    assert_eq!(days_ahead(&mut gallery, "b"), 0);
}

fn after_a_rekey_the_old_key_opens_only_old_copies(site: Site) {
    let mut gallery = site.gallery_of(&["a", "b", "c"]);
    erase(&mut gallery, &id("c")).unwrap();
    let old_backup = back_up(&mut gallery, site.file("backup"));
    let mut address = gallery.address().clone();
    address.key_file = site.file("other booth.key");
    std::fs::copy(&site.home.key_file, &address.key_file).unwrap();
    let mut other_booth = Gallery::new(address.clone());
    let people = directory::everyone(&mut other_booth).unwrap();
    let old_keys: Vec<Vec<u8>> = all(&gallery, "SELECT wrapped FROM keys WHERE id <> 'c'");

    for _ in 0..2 {
        settings::rekey(&mut gallery).unwrap().wipe.unwrap();
        verified(&mut gallery, "a").unwrap();
    }
    let stored = stored_bytes(&gallery);
    assert!(old_keys.into_iter().all(|key| !holds(&stored, &key)));
    assert_fails!(directory::everyone(&mut other_booth), KeyChanged);
    std::fs::copy(&site.home.key_file, &address.key_file).unwrap();
    assert_eq!(directory::everyone(&mut other_booth).unwrap(), people);
    assert_eq!(audit::verify(&mut other_booth).unwrap().people, 2);

    // An old backup opens with the retired key, and what is restored from it is under the new one.
    let mut restored = site.gallery();
    restore(&mut restored, &old_backup).unwrap();
    address.place = restored.address().place.clone();
    let mut restored = Gallery::new(address);
    assert_eq!(directory::everyone(&mut restored).unwrap(), people);
    audit::verify(&mut restored).unwrap();
}

#[test]
fn another_gallery_under_the_same_key_file_is_not_locked_out() {
    let site = Site::with_files();
    let (mut first, second) = (site.gallery_of(&["a"]), site.gallery_of(&["b"]));
    let retired = settings::rekey(&mut first).unwrap().retired;
    let mut second = another_booth(&second);
    assert_eq!(
        cautions::all(&mut second).unwrap(),
        [Caution::RetiredKey(retired.clone())]
    );
    settings::rekey(&mut second).unwrap().wipe.unwrap();
    std::fs::remove_file(retired).unwrap();
    assert_eq!(
        [first, second].map(|gallery| ids(&mut another_booth(&gallery))),
        [["a"], ["b"]]
    );
}
