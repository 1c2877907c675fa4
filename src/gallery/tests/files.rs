//! What can befall a gallery or a backup that is a file.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use proptest::prelude::*;

use super::backups::{back_up, restore};
use super::session::Access;
use super::*;

#[test]
fn the_key_the_gallery_and_a_backup_are_private() {
    let office = Office::with_files();
    let mut gallery = office.gallery_of(&["a"]);
    let backup = back_up(&mut gallery, office.file("backup"));
    for file in [&office.home.key_file, path_of(&gallery), &backup] {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_mistyped_url_is_not_taken_for_a_file() {
    for given in [
        "",
        "postgres:/u:pw@db/x",
        "postgress://db",
        "host=db password=pw",
    ] {
        assert_fails!(Address::new(Some(given), false), BadAddress);
    }
}

#[test]
fn a_damaged_or_foreign_file_is_refused_and_left_untouched() {
    let office = Office::with_files();
    let good = fs::read(path_of(&office.gallery_of(&["a", "b"]))).unwrap();
    let foreign = rusqlite::Connection::open(office.file("foreign")).unwrap();
    foreign.execute_batch("CREATE TABLE t (x)").unwrap();
    let mut cases = vec![b"x".to_vec(), fs::read(office.file("foreign")).unwrap()];
    cases.extend([50, 8192, good.len() / 2, good.len() - 1].map(|end| good[..end].to_vec()));
    for page in (0..good.len()).step_by(8192) {
        cases.push([&good[..page], &[0xAA; 8192], &good[page + 8192..]].concat());
    }
    for (case, bytes) in cases.iter().enumerate() {
        let mut gallery = office.gallery();
        fs::write(path_of(&gallery), bytes).unwrap();
        let error = gallery.save_batch(&[record("c")]).unwrap_err();
        assert!(error.to_string().contains("damaged"), "{case}: {error}");
        assert!(fs::read(path_of(&gallery)).unwrap() == *bytes, "{case}");
    }
}

#[test]
fn a_corrupted_backup_is_refused_or_restores_exactly() {
    let office = Office::with_files();
    let mut source = office.gallery_of(&["a", "b", "c"]);
    source.erase(&id("b")).unwrap();
    let file = back_up(&mut source, office.file("backup"));
    let (good, people) = (fs::read(&file).unwrap(), source.people().unwrap());
    let entries = source.audit_after(0).unwrap();
    // Most of a small file is empty space, where a change is no test.
    let used: Vec<_> = (0..good.len()).filter(|&at| good[at] != 0).collect();
    let check = |(at, flip, cut): (usize, u8, bool)| {
        let mut bytes = good.clone();
        bytes[at] ^= flip;
        bytes.truncate(if cut { at } else { good.len() });
        fs::write(&file, bytes).unwrap();
        let mut gallery = office.gallery();
        if restore(&mut gallery, &file).is_ok() {
            prop_assert_eq!(&gallery.people().unwrap(), &people);
            prop_assert_eq!(&gallery.audit_after(0).unwrap()[..entries.len()], &entries);
            prop_assert!(gallery.pictures(&id("c")).is_ok() && gallery.verify_audit().is_ok());
        } else {
            prop_assert!(!path_of(&gallery).exists());
        }
        Ok(())
    };
    let faults = (
        prop::sample::select(used),
        1..=255u8,
        prop::bool::weighted(0.1),
    );
    seeded(300).run(&faults, check).unwrap();
}

#[test]
fn an_empty_or_huge_file_is_no_backup() {
    let office = Office::with_files();
    let file = office.file("backup");
    for length in [0, 1 << 36] {
        fs::File::create(&file).unwrap().set_len(length).unwrap();
        assert_fails!(restore(&mut office.gallery(), &file), NotAGallery);
    }
    assert_fails!(
        restore(&mut office.gallery(), &office.file("")),
        NotAGallery
    );
}

#[test]
fn a_full_disk_loses_only_the_save_that_it_refuses() {
    let mut gallery = Office::with_files().gallery_of(&["a"]);
    let fill = "PRAGMA max_page_count = 1";
    (gallery.require(Access::Read, |t| t.query(fill, vec![]))).unwrap();
    let mut large = record("a");
    large.model.template = vec![1; 100_000];
    assert_fails!(gallery.save(&large, IfEnrolled::Renew, Cursor(1)), DiskFull);
    let template = template(&mut gallery, &id("a"));
    assert_eq!(template.bytes, b"template of a");
    assert_eq!(gallery.verify_audit().unwrap().head.number, 1);
}

#[test]
fn a_booth_notices_an_older_copy_put_in_its_gallerys_place() {
    let mut gallery = Office::with_files().gallery_of(&["a"]);
    let older = fs::read(path_of(&gallery)).unwrap();
    enroll(&mut gallery, &record("b"));
    fs::write(path_of(&gallery), older).unwrap();
    assert_fails!(gallery.people(), Swapped);
    assert_eq!(ids(&mut another_booth(&gallery)), ["a"]);
}

#[test]
fn a_booth_notices_its_gallery_being_moved_away() {
    let office = Office::with_files();
    let mut gallery = office.gallery_of(&["a"]);
    fs::rename(path_of(&gallery), office.file("moved")).unwrap();
    assert_fails!(gallery.people(), Swapped);
    assert_fails!(gallery.save_batch(&[record("b")]), Swapped);
    assert!(!path_of(&gallery).exists());
}
