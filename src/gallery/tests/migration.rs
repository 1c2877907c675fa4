//! Format 1: reading it as it is, and migrating it with the first write.

use super::super::header::key_label;
use super::super::key::Key;
use super::super::store::values;
use super::backups::{back_up, restore};
use super::*;

on_both_stores!(
    format_1_is_read_as_it_is_and_migrates_whole,
    a_damaged_record_is_carried_over_and_stops_no_one_else,
    only_a_gallery_made_wholly_by_the_simulator_becomes_practice,
    the_simulator_leaves_a_real_gallery_in_format_1,
);

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures/records")
        .join(name)
}

impl Office {
    /// The released gallery, with G1 and G2 enrolled and G3 erased. It brings its key.
    pub fn format_1_gallery(&self) -> Gallery {
        std::fs::copy(fixture("gallery.key"), &self.home.key_file).unwrap();
        let gallery = self.gallery();
        if !self.on_server {
            std::fs::copy(fixture("gallery.db"), path_of(&gallery)).unwrap();
            return gallery;
        }
        // Both stores had the same schema and the same sealed bytes.
        let connect = |place: &Place| place.connect(false).unwrap().unwrap();
        let mut file = connect(&Place::File(fixture("gallery.db")));
        let mut server = connect(&gallery.address().place);
        let schema = file.query(
            "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL",
            vec![],
        );
        (schema.unwrap().iter_mut()).for_each(|row| server.script(&row.text()).unwrap());
        for table in ["ninelight", "people", "records", "audit"] {
            for row in file
                .query(&format!("SELECT * FROM {table}"), vec![])
                .unwrap()
            {
                let values = row.into_values();
                let marks: Vec<_> = (1..=values.len()).map(|nth| format!("${nth}")).collect();
                let sql = format!("INSERT INTO {table} VALUES ({})", marks.join(", "));
                server.query(&sql, values).unwrap();
            }
        }
        gallery
    }
}

pub fn format_of(gallery: &Gallery) -> i64 {
    behind_its_back(gallery, "SELECT format FROM ninelight")[0].integer()
}

fn changes(gallery: &mut Gallery) -> Vec<Change> {
    let mut changes = Vec::new();
    let all = gallery.changes_since(Cursor::default(), |change| changes.push(change));
    all.unwrap();
    changes.retain(|change| !matches!(change, Change::Erased { .. }));
    changes
}

fn format_1_is_read_as_it_is_and_migrates_whole(office: Office) {
    let mut gallery = office.format_1_gallery();
    let everything = |gallery: &mut Gallery| {
        let both = [id("G1"), id("G2")];
        let pictures = both
            .each_ref()
            .map(|id| gallery.pictures(id).unwrap().len());
        let portraits = both
            .each_ref()
            .map(|id| gallery.portrait(id).unwrap().unwrap().image);
        assert_eq!(pictures, [9, 1]);
        assert!(gallery.has_erased(&id("G3")).unwrap());
        assert_eq!(gallery.verify_audit().unwrap().people, 2);
        assert_eq!(gallery.open_cases().unwrap(), []);
        let history = both.each_ref().map(|id| gallery.history(id).unwrap());
        let models = (changes(gallery), gallery.templates_of(&both).unwrap());
        let trail = gallery.audit_after(0).unwrap()[..8].to_vec();
        (gallery.people().unwrap(), history, portraits, models, trail)
    };
    let before = everything(&mut gallery);
    assert_eq!(
        (before.0.len(), before.3.0.len(), format_of(&gallery)),
        (2, 2, 1)
    );
    assert_eq!(gallery.report(Span::default()).unwrap()[0].enrollments, 3);

    another_booth(&gallery)
        .log(&id("G1"), Event::Verified)
        .unwrap();
    assert_eq!(format_of(&gallery), 2);
    assert!(everything(&mut gallery) == before);

    enroll(&mut gallery, &record("G1"));
    enroll(&mut gallery, &record("G3"));
    assert_eq!(gallery.templates_of(&[id("G1")]).unwrap()[0].len(), 2);
    assert_eq!(gallery.verify_audit().unwrap().people, 3);
}

fn a_damaged_record_is_carried_over_and_stops_no_one_else(office: Office) {
    let backup = fixture("gallery.backup");
    for (table, column) in [
        ("people", "record_key"),
        ("records", "details"),
        ("records", "code"),
        ("records", "pictures"),
    ] {
        let mut gallery = office.format_1_gallery();
        flip(&gallery, table, column, "id = 'G2'");
        enroll(&mut gallery, &record("new"));
        assert_eq!(gallery.pictures(&id("G1")).unwrap().len(), 9);
        assert_eq!(gallery.verify_audit().unwrap().people, 3);
        let restored = restore(&mut gallery, &backup).unwrap();
        assert_eq!(
            (restored.mended, restored.damaged),
            (vec![id("G2")], vec![]),
            "{column}"
        );
        assert_eq!(ids(&mut gallery), ["G1", "G2", "new"]);
    }
}

/// Gives a record the booth name that `--sim` gave it.
fn as_if_simulated(gallery: &Gallery, who: &str) {
    let mut store = gallery.address().place.connect(false).unwrap().unwrap();
    let sql = "SELECT record_key, details FROM people JOIN records USING (id) WHERE id = $1";
    let mut row = store.query(sql, values![who]).unwrap().remove(0);
    let office = Key::read(&gallery.address().key_file).unwrap();
    let key = office.unwrap(&key_label(&id(who)), row.bytes()).unwrap();
    let json = String::from_utf8(key.open("details", row.bytes()).unwrap()).unwrap();
    let sealed = key.seal(
        "details",
        json.replace("Window 1", "Window 1 (simulated)").into(),
    );
    (store.query(
        "UPDATE records SET details = $1 WHERE id = $2",
        values![sealed, who],
    ))
    .unwrap();
}

fn only_a_gallery_made_wholly_by_the_simulator_becomes_practice(office: Office) {
    for simulated in [&["G1"][..], &["G2"], &["G1", "G2"]] {
        let mut gallery = office.format_1_gallery();
        simulated
            .iter()
            .for_each(|who| as_if_simulated(&gallery, who));
        assert_eq!(gallery.is_practice().unwrap(), simulated.len() == 2);
        enroll(&mut gallery, &record("from a file"));
        assert_eq!(
            another_booth(&gallery).is_practice().unwrap(),
            simulated.len() == 2
        );
    }
}

fn the_simulator_leaves_a_real_gallery_in_format_1(office: Office) {
    let mut address = office.format_1_gallery().address().clone();
    address.simulated = true;
    let mut gallery = Gallery::new(address);
    let source = gallery.source(&id("G1"), 1).unwrap().unwrap();
    assert_eq!(
        gallery
            .store_models(&[(source.origin, record("x").model)])
            .unwrap(),
        0
    );
    gallery.log(&id("G1"), Event::Verified).unwrap();
    gallery.check_in(None).unwrap();
    assert_fails!(
        gallery.log(&id("G1"), Event::Exported("portrait")),
        Simulated
    );
    assert_fails!(gallery.save_batch(&[record("a")]), Simulated);
    assert_fails!(gallery.erase(&id("G1")), Simulated);
    assert_fails!(gallery.rekey(), Simulated);
    let backup = back_up(&mut gallery, office.file("backup"));
    assert_fails!(restore(&mut gallery, &backup), PracticeAndReal);
    assert_eq!((format_of(&gallery), trail(&mut gallery).len()), (1, 8));
}

/// The gallery knows nothing of faces, so this borrows the matcher that needs no model.
#[test]
fn a_released_face_is_recognized_even_if_its_template_is_damaged() {
    let setup = crate::capture::tests::setup(480);
    let photo = crate::capture::load(&fixture("G1.jpg"), false, &setup).unwrap();
    let probe = photo.capture.unwrap().probe;
    for column in ["portrait", "code", "template"] {
        let mut gallery = Office::with_files().format_1_gallery();
        flip(&gallery, "records", column, "id = 'G1'");
        flip(&gallery, "people", "record_key", "id = 'G2'");
        let mut index = crate::gallery_index::GalleryIndex::new(&setup.matcher);
        index.refresh(&mut gallery).unwrap();
        let found = index.identify(&mut gallery, &probe).unwrap();
        assert_eq!(found.matched(), Some(&id("G1")));
        assert_eq!(index.damaged(), [id("G2")]);
        assert_eq!(
            template(&mut gallery, &id("G1")).version,
            setup.matcher.version()
        );
    }
}
