//! What can befall a gallery or a backup that is a file.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use proptest::prelude::*;

use crate::support::*;

#[test]
fn the_key_the_gallery_and_a_backup_are_private() {
    let site = Site::with_files();
    let mut gallery = site.gallery_of(&["a"]);
    let backup = back_up(&mut gallery, site.file("backup"));
    for file in [&site.home.key_file, path_of(&gallery), &backup] {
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
    let site = Site::with_files();
    let good = fs::read(path_of(&site.gallery_of(&["a", "b"]))).unwrap();
    let foreign = rusqlite::Connection::open(site.file("foreign")).unwrap();
    foreign.execute_batch("CREATE TABLE t (x)").unwrap();
    let mut cases = vec![b"x".to_vec(), fs::read(site.file("foreign")).unwrap()];
    cases.extend([50, 8192, good.len() / 2, good.len() - 1].map(|end| good[..end].to_vec()));
    for page in (0..good.len()).step_by(8192) {
        cases.push([&good[..page], &[0xAA; 8192], &good[page + 8192..]].concat());
    }
    for (case, bytes) in cases.iter().enumerate() {
        let mut gallery = site.gallery();
        fs::write(path_of(&gallery), bytes).unwrap();
        let error = save_unsearched(&mut gallery, &[record("c")]).unwrap_err();
        assert!(error.to_string().contains("damaged"), "{case}: {error}");
        assert!(fs::read(path_of(&gallery)).unwrap() == *bytes, "{case}");
    }
}

#[test]
fn a_corrupted_backup_is_refused_or_restores_exactly() {
    let site = Site::with_files();
    let mut source = site.gallery_of(&["a", "b", "c"]);
    erase(&mut source, &id("b")).unwrap();
    let file = back_up(&mut source, site.file("backup"));
    let (good, people) = (
        fs::read(&file).unwrap(),
        directory::everyone(&mut source).unwrap(),
    );
    let entries = entries_after(&mut source, 0).unwrap();
    // Most of a small file is empty space, where a change is no test.
    let used: Vec<_> = (0..good.len()).filter(|&at| good[at] != 0).collect();
    let check = |(at, flip, cut): (usize, u8, bool)| {
        let mut bytes = good.clone();
        bytes[at] ^= flip;
        bytes.truncate(if cut { at } else { good.len() });
        fs::write(&file, bytes).unwrap();
        let mut gallery = site.gallery();
        if restore(&mut gallery, &file).is_ok() {
            prop_assert_eq!(&directory::everyone(&mut gallery).unwrap(), &people);
            prop_assert_eq!(
                &entries_after(&mut gallery, 0).unwrap()[..entries.len()],
                &entries
            );
            prop_assert!(
                pictures(&mut gallery, &id("c")).is_ok() && audit::verify(&mut gallery).is_ok()
            );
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
    let site = Site::with_files();
    let file = site.file("backup");
    for length in [0, 1 << 36] {
        fs::File::create(&file).unwrap().set_len(length).unwrap();
        assert_fails!(restore(&mut site.gallery(), &file), NotAGallery);
    }
    assert_fails!(restore(&mut site.gallery(), &site.file("")), NotAGallery);
}

#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let mut gallery = Site::with_files().gallery_of(&["a"]);
    let mut full = connect(&gallery);
    full.query("PRAGMA max_page_count = 1", vec![]).unwrap();
    let grow = "INSERT INTO attachments VALUES ('a', 'large', zeroblob(100000))";
    assert_fails!(full.query(grow, vec![]), DiskFull);
    assert_eq!(template(&mut gallery, &id("a")), b"template of a");
    assert_eq!(audit::verify(&mut gallery).unwrap().entries, 1);
}

#[test]
fn a_booth_notices_an_older_copy_put_in_its_gallerys_place() {
    let mut gallery = Site::with_files().gallery_of(&["a"]);
    let older = fs::read(path_of(&gallery)).unwrap();
    enroll(&mut gallery, &record("b"));
    fs::write(path_of(&gallery), older).unwrap();
    assert_fails!(directory::everyone(&mut gallery), Swapped);
    assert_eq!(ids(&mut another_booth(&gallery)), ["a"]);
}

#[test]
fn a_booth_notices_its_gallery_being_moved_away() {
    let site = Site::with_files();
    let mut gallery = site.gallery_of(&["a"]);
    fs::rename(path_of(&gallery), site.file("moved")).unwrap();
    assert_fails!(directory::everyone(&mut gallery), Swapped);
    assert_fails!(save_unsearched(&mut gallery, &[record("b")]), Swapped);
    assert!(!path_of(&gallery).exists());
}

#[test]
fn a_failed_statement_is_an_error_and_never_an_empty_answer() {
    let site = Site::with_files();
    for (table, column) in [
        ("records", "pictures"),
        ("enrollments", "slot"),
        ("keys", "wrapped"),
    ] {
        let gallery = site.gallery_of(&["a", "b"]);
        behind_its_back(
            &gallery,
            &format!("ALTER TABLE {table} RENAME {column} TO other"),
        );
        assert_fails!(
            backup::create(&gallery, &site.file("backup"), &|_, _| {}),
            Sql
        );
        assert!(!site.file("backup").exists());
    }
}
