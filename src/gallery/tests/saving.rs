//! Saving and reading records, alone and among other booths.

use std::collections::BTreeMap;
use std::thread;

use image::RgbImage;

use super::*;

on_both_stores!(
    a_record_comes_back_whole_and_is_stored_encrypted,
    reading_creates_neither_gallery_nor_key,
    an_id_is_replaced_only_on_request,
    a_save_waits_for_a_search_that_covers_everyone,
    saving_a_record_again_changes_nothing,
    booths_racing_with_one_face_enroll_it_once,
    a_booth_that_was_cut_off_catches_up,
    a_rebuilt_model_reaches_other_booths_unless_overtaken,
    a_missing_or_wrong_key_changes_nothing,
    a_newer_format_is_refused,
    a_record_moved_to_another_id_does_not_open,
);

/// The newest code's.
fn bytes(codes: &[Stored]) -> Vec<u8> {
    codes.last().unwrap().content.clone().unwrap().bytes
}

fn a_record_comes_back_whole_and_is_stored_encrypted(office: Office) {
    let mut given = record("x'); DROP TABLE people; --");
    given.details.name = "Ngũgĩ 李 Secret".parse().ok();
    given.details.override_reason = "Secret tremor".parse().ok();
    given.details.calibration = Some("c1".into());
    given.details.notes.push("light 4 was out".into());
    given.portrait = Some(Portrait {
        image: RgbImage::from_fn(7, 9, |x, y| [x as u8, y as u8, 200].into()),
        eye_distance: 96.5,
    });
    let mut gallery = office.gallery();
    enroll(&mut gallery, &given);

    let (mut reader, id) = (another_booth(&gallery), &given.id);
    given.details.booth = gallery.address().booth.clone();
    given.details.portrait = true;
    let kept = reader.person(id).unwrap().unwrap().details;
    assert!(
        kept.enrolled
            .duration_since(given.details.enrolled)
            .as_mins()
            == 0
    );
    given.details.enrolled = kept.enrolled;
    assert_eq!(kept, given.details);
    assert!(reader.portrait(id).unwrap() == given.portrait);
    let template = template(&mut reader, id);
    assert_eq!(
        (template.version, template.bytes),
        (1, given.model.template)
    );
    let (kept, taken) = (&reader.pictures(id).unwrap()[0], &given.pictures[0]);
    assert!(kept.light.unwrap().degrees_to(taken.light.unwrap()) < 0.1);
    let error = kept.plane.zip(&taken.plane, |a, b| (a - b).abs());
    assert!(error.quantile(1.0) < 0.004);

    let stored = stored_bytes(&gallery);
    assert!(holds(&stored, b"DROP TABLE people"));
    for secret in ["Secret", "template of", "code of", "light 4", "IHDR"] {
        assert!(!holds(&stored, secret.as_bytes()), "{secret}");
    }
}

fn reading_creates_neither_gallery_nor_key(office: Office) {
    let mut reader = office.gallery();
    assert_eq!(reader.people().unwrap(), []);
    assert_eq!(reader.templates_of(&[id("a")]).unwrap(), [[]]);
    assert_eq!(reader.was_saved(&record("a")).unwrap(), None);
    assert_fails!(reader.erase(&id("a")), NotEnrolled);
    assert_fails!(reader.verify_audit(), Absent);
    assert!(!reader.exists().unwrap());
    assert_eq!(office.file("").read_dir().unwrap().count(), 0);

    enroll(&mut another_booth(&reader), &record("a"));
    assert_eq!(ids(&mut reader), ["a"]);
}

fn an_id_is_replaced_only_on_request(office: Office) {
    let mut gallery = office.gallery_of(&["a"]);
    let mut renewal = record("a");
    renewal.model.template = b"new".into();
    let refused = gallery.save(&renewal, IfEnrolled::Refuse, Cursor(1));
    assert_eq!(refused.unwrap(), Saved::IdTaken);
    assert_eq!(gallery.save_batch(&[renewal.clone()]).unwrap(), 0);
    assert_ne!(template(&mut gallery, &id("a")).bytes, b"new");
    enroll(&mut gallery, &renewal);
    assert_eq!(template(&mut gallery, &id("a")).bytes, b"new");
    assert_eq!(trail(&mut gallery), ["enroll a", "replace a"]);
}

fn a_save_waits_for_a_search_that_covers_everyone(office: Office) {
    let mut gallery = office.gallery_of(&["a"]);
    let searched = gallery.changes_since(Cursor::default(), drop).unwrap();
    enroll(&mut another_booth(&gallery), &record("b"));
    let late = gallery.save(&record("c"), IfEnrolled::Refuse, searched);
    assert_eq!(late.unwrap(), Saved::SearchAgain);
    assert_eq!(ids(&mut gallery), ["a", "b"]);

    let searched = gallery.changes_since(searched, drop).unwrap();
    gallery.log(&id("a"), Event::Verified).unwrap();
    let saved = gallery.save(&record("c"), IfEnrolled::Refuse, searched);
    assert_eq!(saved.unwrap(), DONE);
}

fn saving_a_record_again_changes_nothing(office: Office) {
    let (mut gallery, record) = (office.gallery_of(&["a"]), record("b"));
    assert!(gallery.was_saved(&record).unwrap().is_none());
    enroll(&mut gallery, &record);
    assert!(gallery.was_saved(&record).unwrap().is_some());
    let again = gallery.save(&record, IfEnrolled::Refuse, Cursor::default());
    assert_eq!(again.unwrap(), DONE);
    gallery.erase(&record.id).unwrap();
    enroll(&mut gallery, &record);
    assert_eq!(trail(&mut gallery), ["enroll a", "enroll b", "erase b"]);
}

/// The booths also race to create the gallery and its key.
fn booths_racing_with_one_face_enroll_it_once(office: Office) {
    let mut gallery = office.gallery();
    let work = |mut booth: Gallery, number: usize| {
        for face in 0..5 {
            let mut record = record(&format!("{face}-{number}"));
            record.model.code = vec![face];
            loop {
                let mut known = false;
                let search = |change| {
                    known |=
                        matches!(change, Change::Enrolled { codes, .. } if bytes(&codes) == [face])
                };
                let searched = booth.changes_since(Cursor::default(), search).unwrap();
                if known || booth.save(&record, IfEnrolled::Refuse, searched).unwrap() == DONE {
                    break;
                }
                booth.set_turn(true);
            }
            booth.set_turn(false);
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
    assert_eq!(gallery.verify_audit().unwrap().head.number, 5);
}

fn a_booth_that_was_cut_off_catches_up(office: Office) {
    let mut gallery = office.gallery_of(&["erased", "back", "stays"]);
    let (mut booth, mut known) = (another_booth(&gallery), BTreeMap::new());
    let mut apply = |change| match change {
        Change::Enrolled { id, codes } => drop(known.insert(id.0, bytes(&codes))),
        Change::Damaged { id } => panic!("{id}"),
        Change::Erased { id } => drop(known.remove(&id.0)),
    };
    let cursor = booth.changes_since(Cursor::default(), &mut apply).unwrap();

    gallery.erase(&id("back")).unwrap();
    enroll(&mut gallery, &record("back"));
    let crowd = (0..600).map(|number| record(&number.to_string()));
    gallery.save_batch(&crowd.collect::<Vec<_>>()).unwrap();
    gallery.erase(&id("erased")).unwrap();
    let cursor = booth.changes_since(cursor, &mut apply).unwrap();

    let listed = ids(&mut gallery);
    assert_eq!((listed.len(), &*listed[10]), (602, "10"));
    let code = |id: String| (id.clone(), format!("code of {id}").into_bytes());
    assert_eq!(known, listed.into_iter().map(code).collect());
    let idle = booth.changes_since(cursor, |change| panic!("{change:?}"));
    assert_eq!(idle.unwrap(), cursor);
}

fn a_rebuilt_model_reaches_other_booths_unless_overtaken(office: Office) {
    let mut gallery = office.gallery_of(&["a"]);
    let mut other = another_booth(&gallery);
    let source = gallery.source(&id("a"), 1).unwrap().unwrap();
    let model = Model {
        version: 2,
        template: vec![source.pictures.len() as u8],
        code: vec![7],
    };
    let rebuilt = [(source.origin, model)];
    assert_eq!(gallery.store_models(&rebuilt).unwrap(), 1);
    let mut changes = Vec::new();
    other.changes_since(Cursor(1), |c| changes.push(c)).unwrap();
    assert!(matches!(&changes[..], [Change::Enrolled { codes, .. }] if bytes(codes) == [7]));
    assert_eq!(template(&mut other, &id("a")).bytes, [1]);

    other.erase(&id("a")).unwrap();
    enroll(&mut other, &record("a"));
    assert_eq!(gallery.store_models(&rebuilt).unwrap(), 0);
    assert_eq!(template(&mut gallery, &id("a")).version, 1);
    assert_eq!(gallery.verify_audit().unwrap().head.number, 4);
}

fn a_missing_or_wrong_key_changes_nothing(office: Office) {
    let mut gallery = office.gallery_of(&["a"]);
    let mut address = gallery.address().clone();
    address.key_file = office.file("other.key");
    let mut stranger = Gallery::new(address.clone());
    assert_fails!(stranger.save_batch(&[record("b")]), MissingKey);
    assert!(!address.key_file.exists());
    key::Key::read_or_create(&address.key_file).unwrap();
    assert_fails!(stranger.save_batch(&[record("b")]), WrongKey);
    assert_fails!(stranger.erase(&id("a")), WrongKey);
    assert_fails!(stranger.people(), WrongKey);
    assert_eq!(trail(&mut gallery), ["enroll a"]);
}

fn a_newer_format_is_refused(office: Office) {
    let mut gallery = office.gallery_of(&["a"]);
    behind_its_back(&gallery, "UPDATE ninelight SET format = 3");
    assert_fails!(gallery.save_batch(&[record("b")]), Newer);
    assert_fails!(another_booth(&gallery).people(), Newer);
    assert_eq!(behind_its_back(&gallery, "SELECT id FROM persons").len(), 1);
}

fn a_record_moved_to_another_id_does_not_open(office: Office) {
    let mut gallery = office.gallery_of(&["a"]);
    behind_its_back(&gallery, "UPDATE persons SET id = 'b'");
    behind_its_back(&gallery, "UPDATE keys SET id = 'b'");
    assert_fails!(gallery.pictures(&id("b")), DamagedRecord);
}
