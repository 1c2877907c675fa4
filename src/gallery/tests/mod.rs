//! Tests of the gallery, and the small records that they use.

mod auditing;
mod backups;
mod crashes;
mod damage;
mod erasing;
mod files;
mod migration;
mod office;
pub mod postgres_server;
mod saving;
mod writes;

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::record::Versioned;
use super::store::Place;
use super::*;
use vision::Direction;
use vision::picture::Plane;

pub fn seeded(cases: u32) -> TestRunner {
    let config = Config {
        cases,
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

/// A record whose every part spells out its id.
pub fn record(id: &str) -> Record {
    let picture = LitPicture {
        plane: Plane::from_fn(6, 4, |x, y| (x * y) as f32 / 20.0),
        light: Some(Direction::from_polar(40.0, 90.0)),
    };
    let model = Model {
        version: 1,
        template: format!("template of {id}").into(),
        code: format!("code of {id}").into(),
    };
    let mut record = Record::new(
        id.parse().unwrap(),
        CaptureKind::Sweep,
        Consent::attested(),
        vec![picture],
        model,
    );
    record.details.name = format!("Name of {id}").parse().ok();
    record
}

fn crowd(people: usize) -> Vec<Record> {
    (0..people)
        .map(|number| record(&number.to_string()))
        .collect()
}

/// Makes a new, empty gallery in the store under test. All share one key.
pub struct Office {
    home: Address,
    on_server: bool,
}

impl Office {
    pub fn with_files() -> Self {
        Self {
            home: Address::throwaway().unwrap(),
            on_server: false,
        }
    }

    pub fn with_server() -> Self {
        Self {
            on_server: true,
            ..Self::with_files()
        }
    }

    pub fn gallery(&self) -> Gallery {
        let name = format!("gallery_{}", rand::random::<u64>());
        if self.on_server {
            self.gallery_at(&postgres_server::new_database(&name))
        } else {
            Gallery::new(self.home.with_file(&self.file(&name)).unwrap())
        }
    }

    fn gallery_at(&self, url: &str) -> Gallery {
        let mut address = self.home.clone();
        address.place = server(url);
        Gallery::new(address)
    }

    fn gallery_of(&self, ids: &[&str]) -> Gallery {
        let mut gallery = self.gallery();
        ids.iter().for_each(|id| enroll(&mut gallery, &record(id)));
        gallery
    }

    fn file(&self, name: &str) -> PathBuf {
        self.home.key_file.with_file_name(name)
    }
}

/// Runs each test on SQLite, and in the `postgres_server` suite on PostgreSQL.
macro_rules! on_both_stores {
    ($($test:ident),* $(,)?) => {
        mod sqlite {
            $(#[test]
            fn $test() {
                super::$test(super::Office::with_files());
            })*
        }

        mod postgres_server {
            $(#[test]
            #[ignore = "needs the server that .ci/postgres starts"]
            fn $test() {
                super::$test(super::Office::with_server());
            })*
        }
    };
}
use on_both_stores;

/// Asserts that a result is an error of the given kind.
macro_rules! assert_fails {
    ($result:expr, $kind:ident) => {
        let error = $result.err();
        assert!(
            matches!(error, Some(GalleryError::$kind { .. })),
            "{error:?}"
        );
    };
}
use assert_fails;

fn server(url: &str) -> Place {
    Place::Server(Box::new(store::Server::parse(url).unwrap()))
}

fn id(text: &str) -> PersonId {
    text.parse().unwrap()
}

fn another_booth(gallery: &Gallery) -> Gallery {
    Gallery::new(gallery.address().clone())
}

fn booth_named(gallery: &Gallery, name: &str) -> Gallery {
    let mut address = gallery.address().clone();
    address.booth = name.into();
    Gallery::new(address)
}

fn reason() -> Reason {
    "as the papers show".parse().unwrap()
}

fn suspicion(other: &str) -> Suspicion {
    let (kind, other, score) = (CaseKind::Duplicate, id(other), 1.5);
    Suspicion { kind, other, score }
}

/// Stops an applicant as a likely duplicate, and gives the case.
fn hold(gallery: &mut Gallery, applicant: &str, other: &str) -> CaseNumber {
    gallery
        .hold(&record(applicant), &[suspicion(other)])
        .unwrap()[0]
}

/// Flips one bit of a sealed value, in the one row that meets a condition.
fn flip(gallery: &Gallery, table: &str, column: &str, row: &str) {
    let select = format!("SELECT {column} FROM {table} WHERE {row}");
    let mut bytes = behind_its_back(gallery, &select)[0].bytes();
    bytes[9] ^= 4;
    let mut store = gallery.address().place.connect(false).unwrap().unwrap();
    let update = format!("UPDATE {table} SET {column} = $1 WHERE {row}");
    store.query(&update, vec![bytes.into()]).unwrap();
}

/// Saves or renews, as one who has searched everyone.
fn enroll(gallery: &mut Gallery, record: &Record) {
    let saved = gallery.save(record, IfEnrolled::Renew, Cursor(i64::MAX));
    assert!(matches!(saved, Ok(Saved::Done(_))), "{saved:?}");
}

const DONE: Saved = Saved::Done(Receipt {
    renewed: false,
    cases: Vec::new(),
});

/// The newest standing enrollment's.
fn template(gallery: &mut Gallery, id: &PersonId) -> Versioned {
    let mut all = gallery.templates_of(std::slice::from_ref(id)).unwrap();
    all.remove(0).pop().unwrap().content.unwrap()
}

fn ids(gallery: &mut Gallery) -> Vec<String> {
    let people = gallery.people().unwrap();
    people.into_iter().map(|person| person.id.0).collect()
}

/// The trail as "action id".
fn trail(gallery: &mut Gallery) -> Vec<String> {
    let describe = |entry: Entry| match entry.id {
        Some(id) => format!("{} {id}", entry.action),
        None => entry.action,
    };
    let entries = gallery.audit_after(0).unwrap();
    entries.into_iter().map(describe).collect()
}

/// Runs SQL as someone who has the store but not the key.
fn behind_its_back(gallery: &Gallery, sql: &str) -> Vec<store::Row> {
    let mut store = gallery.address().place.connect(false).unwrap().unwrap();
    store.query(sql, vec![]).unwrap()
}

fn path_of(gallery: &Gallery) -> &Path {
    match &gallery.address().place {
        Place::File(path) => path,
        Place::Server(_) => panic!("not a file"),
    }
}

/// All the bytes that the store keeps the gallery in.
fn stored_bytes(gallery: &Gallery) -> Vec<u8> {
    let Place::File(path) = &gallery.address().place else {
        behind_its_back(gallery, "CHECKPOINT");
        let sql = "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class
                   WHERE relnamespace = 'public'::regnamespace AND relfilenode <> 0";
        let files = behind_its_back(gallery, sql).into_iter();
        return files.flat_map(|mut file| file.bytes()).collect();
    };
    let folder = std::fs::read_dir(path.parent().unwrap()).unwrap();
    let files = folder.map(|file| std::fs::read(file.unwrap().path()).unwrap());
    files.collect::<Vec<_>>().concat()
}

fn holds(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.windows(wanted.len()).any(|window| window == wanted)
}
