//! Saving and reading records, alone and among other booths.

use std::collections::BTreeMap;
use std::thread;

use image::RgbImage;
use store::tables::scan::EnrollmentCode;
use vision::matching::StoredTemplate;
use vision::portrait::Portrait;

use crate::support::*;

on_both_stores!(
    a_save_that_is_discarded_while_it_waits_is_never_committed,
    a_record_comes_back_whole_and_is_stored_encrypted,
    reading_creates_neither_gallery_nor_key,
    an_id_is_replaced_only_on_request,
    a_save_waits_for_a_search_that_covers_everyone,
    saving_a_record_again_changes_nothing,
    booths_racing_with_one_face_enroll_it_once,
    a_booth_that_was_cut_off_catches_up,
    a_rebuilt_template_reaches_other_booths_unless_overtaken,
    a_missing_or_wrong_key_changes_nothing,
    a_newer_format_is_refused,
    a_record_moved_to_another_id_does_not_open,
);

/// The newest code's.
fn bytes(codes: &[EnrollmentCode]) -> Vec<u8> {
    templates::unpack(codes.last().unwrap().code.clone().unwrap())
        .unwrap()
        .1
}

fn searched(searched: Cursor) -> Likenesses {
    Likenesses {
        searched,
        ..Likenesses::default()
    }
}

fn a_record_comes_back_whole_and_is_stored_encrypted(site: Site) {
    let mut given = record("x'); DROP TABLE people; --");
    given.applicant.name = "Ngũgĩ 李 Secret".parse().ok();
    given.overridden = Some(Override {
        reason: "Secret tremor".parse().unwrap(),
        compared: Vec::new(),
    });
    given.capture.calibration = Some("c1".into());
    given.capture.notes.push("light 4 was out".into());
    given.capture.portrait = Some(Portrait {
        image: RgbImage::from_fn(7, 9, |x, y| [x as u8, y as u8, 200].into()),
        eye_distance: 96.5,
    });
    let mut gallery = site.gallery();
    enroll(&mut gallery, &given);

    let (mut reader, id, capture) = (another_booth(&gallery), &given.applicant.id, &given.capture);
    let kept = people::find(&mut reader, id).unwrap().unwrap().details;
    assert_eq!(
        kept.enrolled
            .duration_since(jiff::Timestamp::now())
            .as_mins(),
        0
    );
    assert_eq!(
        (&kept.name, &kept.booth),
        (&given.applicant.name, &gallery.address().booth)
    );
    assert_eq!(
        (&kept.calibration, &kept.notes),
        (&capture.calibration, &capture.notes)
    );
    assert_eq!(kept.override_reason.unwrap().as_str(), "Secret tremor");
    assert!(kept.portrait && portrait(&mut reader, id).unwrap() == capture.portrait);
    assert_eq!(template(&mut reader, id), capture.template.template);
    let (kept, taken) = (&pictures(&mut reader, id).unwrap()[0], &capture.pictures[0]);
    assert!(kept.light.unwrap().degrees_to(taken.light.unwrap()) < 0.1);
    let error = kept.plane.zip(&taken.plane, |a, b| (a - b).abs());
    assert!(error.quantile(1.0) < 0.004);

    let stored = stored_bytes(&gallery);
    assert!(holds(&stored, b"DROP TABLE people"));
    for secret in ["Secret", "template of", "code of", "light 4", "IHDR"] {
        assert!(!holds(&stored, secret.as_bytes()), "{secret}");
    }
}

fn reading_creates_neither_gallery_nor_key(site: Site) {
    let mut reader = site.gallery();
    assert_eq!(directory::everyone(&mut reader).unwrap(), []);
    assert!(verified(&mut reader, "a").unwrap());
    assert_fails!(erase(&mut reader, &id("a")), NotEnrolled);
    assert_fails!(audit::verify(&mut reader), Absent);
    assert!(!reader.exists().unwrap());
    assert_eq!(site.file("").read_dir().unwrap().count(), 0);

    enroll(&mut another_booth(&reader), &record("a"));
    assert_eq!(ids(&mut reader), ["a"]);
}

fn an_id_is_replaced_only_on_request(site: Site) {
    let mut gallery = site.gallery_of(&["a"]);
    let mut renewal = record("a");
    (renewal.capture.template.template, renewal.applicant.replace) = (b"new".into(), false);
    assert_eq!(
        try_enroll(&mut gallery, &renewal).unwrap(),
        Verdict::IdTaken
    );
    assert_eq!(
        save_unsearched(&mut gallery, &[renewal.clone()]).unwrap(),
        0
    );
    assert_ne!(template(&mut gallery, &id("a")), b"new");
    renewal.applicant.replace = true;
    enroll(&mut gallery, &renewal);
    assert_eq!(template(&mut gallery, &id("a")), b"new");
    assert_eq!(trail(&mut gallery), ["enroll a", "verify a", "replace a"]);
}

fn a_save_waits_for_a_search_that_covers_everyone(site: Site) {
    let mut gallery = site.gallery_of(&["a"]);
    let cursor = scan::codes(&mut gallery, Cursor::default(), drop).unwrap();
    hold(&mut another_booth(&gallery), "b", "a");
    assert_eq!(
        save(&mut gallery, &record("c"), &searched(cursor)).unwrap(),
        None
    );
    assert_eq!(ids(&mut gallery), ["a"]);

    let cursor = scan::codes(&mut gallery, cursor, drop).unwrap();
    verified(&mut gallery, "a").unwrap();
    assert_eq!(
        save(&mut gallery, &record("c"), &searched(cursor))
            .unwrap()
            .unwrap()
            .refusal(),
        None
    );
}

fn saving_a_record_again_changes_nothing(site: Site) {
    let (mut gallery, record) = (site.gallery_of(&["a"]), record("b"));
    let once = try_enroll(&mut gallery, &record).unwrap();
    assert_eq!(
        save(&mut gallery, &record, &Likenesses::default()).unwrap(),
        Some(once)
    );
    erase(&mut gallery, &id("b")).unwrap();
    assert_eq!(
        try_enroll(&mut gallery, &record).unwrap(),
        Verdict::Discarded
    );
    assert_eq!(trail(&mut gallery), ["enroll a", "enroll b", "erase b"]);
}

fn a_save_that_is_discarded_while_it_waits_is_never_committed(site: Site) {
    let (mut gallery, request) = (site.gallery_of(&["a"]), record("b"));
    let mut slow_writer = connect(&gallery);
    slow_writer.begin_writing().unwrap();
    thread::scope(|scope| {
        let saving = scope.spawn(|| try_enroll(&mut gallery, &request));
        assert!(request.discard.call_off());
        slow_writer.script("COMMIT").unwrap();
        assert_eq!(saving.join().unwrap().unwrap(), Verdict::Discarded);
    });
    assert_eq!(trail(&mut gallery), ["enroll a"]);
    let late = record("c");
    enroll(&mut gallery, &late);
    assert!(!late.discard.call_off());
}

/// The booths also race to create the gallery and its key.
fn booths_racing_with_one_face_enroll_it_once(site: Site) {
    let mut gallery = site.gallery();
    let work = |mut booth: Gallery, number: usize| {
        for face in 0..5 {
            let mut record = record(&format!("{face}-{number}"));
            record.capture.template.code = vec![face];
            loop {
                let mut known = false;
                let search = |change: Change<Vec<_>>| {
                    known |= matches!(change, Change::Kept(_, codes) if bytes(&codes) == [face])
                };
                let cursor = scan::codes(&mut booth, Cursor::default(), search).unwrap();
                if known
                    || save(&mut booth, &record, &searched(cursor))
                        .unwrap()
                        .is_some()
                {
                    break;
                }
                booth.set_retry_lock(true);
            }
            booth.set_retry_lock(false);
        }
    };
    thread::scope(|scope| {
        for number in 0..8 {
            let booth = another_booth(&gallery);
            scope.spawn(move || work(booth, number));
        }
    });
    let faces: String = ids(&mut gallery).iter().map(|id| &id[..1]).collect();
    assert_eq!(faces, "01234");
    assert_eq!(audit::verify(&mut gallery).unwrap().entries, 5);
}

fn a_booth_that_was_cut_off_catches_up(site: Site) {
    let mut gallery = site.gallery_of(&["erased", "back", "stays"]);
    let (mut booth, mut known) = (another_booth(&gallery), BTreeMap::new());
    let mut apply = |change: Change<Vec<_>>| match change {
        Change::Kept(id, codes) => drop(known.insert(id.to_string(), bytes(&codes))),
        Change::Damaged(id) => panic!("{id}"),
        Change::Erased(id) => drop(known.remove(id.as_str())),
    };
    let cursor = scan::codes(&mut booth, Cursor::default(), &mut apply).unwrap();

    erase(&mut gallery, &id("back")).unwrap();
    enroll(&mut gallery, &record("back"));
    let crowd = (0..600).map(|number| record(&number.to_string()));
    save_unsearched(&mut gallery, &crowd.collect::<Vec<_>>()).unwrap();
    erase(&mut gallery, &id("erased")).unwrap();
    let cursor = scan::codes(&mut booth, cursor, &mut apply).unwrap();

    let listed = ids(&mut gallery);
    assert_eq!((listed.len(), &*listed[10]), (602, "10"));
    let code = |id: String| (id.clone(), format!("code of {id}").into_bytes());
    assert_eq!(known, listed.into_iter().map(code).collect());
    let idle = scan::codes(&mut booth, cursor, |change| panic!("{change:?}"));
    assert_eq!(idle.unwrap(), cursor);
}

fn a_rebuilt_template_reaches_other_booths_unless_overtaken(site: Site) {
    let mut gallery = site.gallery_of(&["a"]);
    let mut other = another_booth(&gallery);
    let capture = record_of(&mut gallery, "a").enrollments.remove(0).record;
    let rebuilt = [(
        id("a"),
        capture,
        StoredTemplate {
            version: 2,
            template: vec![1],
            code: vec![7],
        },
    )];
    assert_eq!(templates::store(&mut gallery, &rebuilt).unwrap(), 1);
    let mut changes = Vec::new();
    scan::codes(&mut other, Cursor(1), |c| changes.push(c)).unwrap();
    assert!(matches!(&changes[..], [Change::Kept(_, codes)] if bytes(codes) == [7]));
    assert_eq!(template(&mut other, &id("a")), [1]);

    erase(&mut other, &id("a")).unwrap();
    enroll(&mut other, &record("a"));
    assert_eq!(templates::store(&mut gallery, &rebuilt).unwrap(), 0);
    assert_eq!(template(&mut gallery, &id("a")), b"template of a");
    assert_eq!(audit::verify(&mut gallery).unwrap().entries, 4);
}

fn a_missing_or_wrong_key_changes_nothing(site: Site) {
    let mut gallery = site.gallery_of(&["a"]);
    let mut address = gallery.address().clone();
    address.key_file = site.file("other.key");
    let mut stranger = Gallery::new(address.clone());
    assert_fails!(save_unsearched(&mut stranger, &[record("b")]), MissingKey);
    assert!(!address.key_file.exists());
    store::Key::read_or_create(&address.key_file).unwrap();
    assert_fails!(save_unsearched(&mut stranger, &[record("b")]), WrongKey);
    assert_fails!(erase(&mut stranger, &id("a")), WrongKey);
    assert_fails!(directory::everyone(&mut stranger), WrongKey);
    assert_eq!(trail(&mut gallery), ["enroll a"]);
}

fn a_newer_format_is_refused(site: Site) {
    let mut gallery = site.gallery_of(&["a"]);
    behind_its_back(&gallery, "UPDATE ninelight SET format = 4");
    assert_fails!(save_unsearched(&mut gallery, &[record("b")]), Newer);
    assert_fails!(directory::everyone(&mut another_booth(&gallery)), Newer);
    assert_eq!(behind_its_back(&gallery, "SELECT id FROM persons").len(), 1);
}

fn a_record_moved_to_another_id_does_not_open(site: Site) {
    let mut gallery = site.gallery_of(&["a"]);
    behind_its_back(&gallery, "UPDATE persons SET id = 'b'");
    behind_its_back(&gallery, "UPDATE keys SET id = 'b'");
    assert_fails!(pictures(&mut gallery, &id("b")), DamagedRecord);
}
