//! Small records, galleries to keep them in, and ways to reach behind a gallery's back.

pub use std::path::{Path, PathBuf};

pub use ninelight_office as office;
pub use office::enroll::{Verdict, save, save_unsearched};
pub use office::erase::Evidence;
pub use office::rules::admission::{Likeness, Likenesses};
pub use office::rules::ruling::{Effect, Ruling};
pub use office::{Applicant, NewCapture, Outcome, Override, Query, Request, Result};
pub use office::{
    amend, cases, cautions, directory, looks, people, purge, queue, report, review, settings,
    templates,
};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
pub use store::backend::{Column, Place, Row};
pub use store::backup::{self, IfDamaged};
pub use store::tables::persons;
pub use store::tables::scan::{self, Change, Cursor};
pub use store::{
    Access, Address, CaptureKind, CaseNumber, CaseState, Consent, Gallery, PersonId, PersonRecord,
    Reason, Span, Standing, Transaction, audit, backend,
};
use vision::Direction;
use vision::matching::{LitPicture, StoredTemplate};
use vision::picture::Plane;

use crate::postgres_server;

pub fn seeded(cases: u32) -> TestRunner {
    let config = Config {
        cases,
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

/// An application whose every part spells out its id, and whose pictures are like no other's.
pub fn record(id: &str) -> Request {
    let light = Some(Direction::from_polar(40.0, 90.0));
    let plane = Plane::from_fn(6, 4, |x, y| ((x * y) as f32 + rand::random::<f32>()) / 20.0);
    let template = StoredTemplate {
        version: 1,
        template: format!("template of {id}").into(),
        code: format!("code of {id}").into(),
    };
    let applicant = Applicant {
        name: format!("Name of {id}").parse().ok(),
        replace: true,
        ..Applicant::new(self::id(id), Some(Consent::attested()))
    };
    Request::new(
        applicant,
        NewCapture::new(
            CaptureKind::Sweep,
            vec![LitPicture { plane, light }],
            template,
        ),
    )
}

pub fn crowd(people: usize) -> Vec<Request> {
    (0..people)
        .map(|number| record(&number.to_string()))
        .collect()
}

/// Makes a new, empty gallery in the store under test. All share one key.
pub struct Site {
    pub home: Address,
    pub on_server: bool,
}

impl Site {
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

    pub fn gallery_at(&self, url: &str) -> Gallery {
        let mut address = self.home.clone();
        address.place = server(url);
        Gallery::new(address)
    }

    pub fn gallery_of(&self, ids: &[&str]) -> Gallery {
        let mut gallery = self.gallery();
        ids.iter().for_each(|id| enroll(&mut gallery, &record(id)));
        gallery
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.home.key_file.with_file_name(name)
    }
}

/// Runs each test on SQLite, and in the `postgres_server` suite on PostgreSQL.
macro_rules! on_both_stores {
    ($($test:ident),* $(,)?) => {
        mod sqlite {
            $(#[test]
            fn $test() {
                super::$test(super::Site::with_files());
            })*
        }

        mod postgres_server {
            $(#[test]
            #[ignore = "needs the server that .ci/postgres starts"]
            fn $test() {
                super::$test(super::Site::with_server());
            })*
        }
    };
}
pub(crate) use on_both_stores;

/// Asserts that a result is an error of the given kind.
macro_rules! assert_fails {
    ($result:expr, $kind:ident) => {
        let error = $result.err().map(office::Error::from);
        assert_eq!(
            error.as_ref().map(office::Error::kind),
            Some(stringify!($kind)),
            "{error:?}"
        );
    };
}
pub(crate) use assert_fails;

pub fn server(url: &str) -> Place {
    Place::Server(Box::new(backend::Server::parse(url).unwrap()))
}

pub fn id(text: &str) -> PersonId {
    text.parse().unwrap()
}

pub fn another_booth(gallery: &Gallery) -> Gallery {
    Gallery::new(gallery.address().clone())
}

pub fn booth_named(gallery: &Gallery, name: &str) -> Gallery {
    let mut address = gallery.address().clone();
    address.booth = name.into();
    Gallery::new(address)
}

pub fn reason() -> Reason {
    "as the papers show".parse().unwrap()
}

pub fn acting_as(gallery: &Gallery, account: &str) -> Gallery {
    let mut other = another_booth(gallery);
    other.act_as(account);
    other
}

pub fn record_of(gallery: &mut Gallery, who: &str) -> PersonRecord {
    gallery
        .transact(Access::Read, |t| persons::load_even_damaged(t, &id(who)))
        .unwrap()
        .unwrap_or(PersonRecord::new(id(who)))
}

/// A search that has covered everyone, and found the face to be that of every capture under `alike`.
pub fn finding(gallery: &mut Gallery, who: &str, alike: &[&str]) -> Likenesses {
    let mut found = Likenesses {
        searched: Cursor(i64::MAX),
        ..Likenesses::default()
    };
    for other in alike {
        let captures = record_of(gallery, other).enrollments.into_iter().rev();
        let all = captures.map(|one| Likeness {
            id: id(other),
            capture: one.record,
            score: 1.5,
            passes: true,
        });
        if *other == who {
            &mut found.own
        } else {
            &mut found.others
        }
        .extend(all);
    }
    found
}

/// Enrolls or renews.
pub fn try_enroll(gallery: &mut Gallery, request: &Request) -> Result<Verdict> {
    let who = request.applicant.id.as_str();
    let found = finding(gallery, who, &[who]);
    Ok(save(gallery, request, &found)?.expect("the search covers everyone"))
}

pub fn enroll(gallery: &mut Gallery, request: &Request) {
    assert_eq!(try_enroll(gallery, request).unwrap().refusal(), None);
}

/// Stops an applicant as a likely duplicate, and gives the case.
pub fn hold(gallery: &mut Gallery, applicant: &str, other: &str) -> CaseNumber {
    let found = finding(gallery, applicant, &[other]);
    save(gallery, &record(applicant), &found)
        .unwrap()
        .unwrap()
        .answer()
        .cases[0]
}

pub fn decision(case: CaseNumber, ruling: Ruling) -> review::Decision {
    review::Decision {
        case,
        ruling,
        reason: reason(),
        overrule: false,
        seen: None,
    }
}

/// With no new objection to the capture.
pub fn decide(gallery: &mut Gallery, decision: &review::Decision) -> Result<Effect> {
    review::decide_with(gallery, decision, |_, _| {
        Ok(Likenesses {
            searched: Cursor(i64::MAX),
            ..Likenesses::default()
        })
    })
}

/// Wholly, even if they are evidence.
pub fn erase(gallery: &mut Gallery, id: &PersonId) -> Result<()> {
    Ok(office::erase::erase(gallery, id, Evidence::Erase)?.wipe?)
}

pub fn verified(gallery: &mut Gallery, who: &str) -> Result<bool> {
    looks::record(
        gallery,
        &[looks::Look::Verification {
            id: id(who),
            is_verified: true,
        }],
    )
}

pub fn pictures(gallery: &mut Gallery, id: &PersonId) -> Result<Vec<LitPicture>> {
    people::pictures(gallery, id, None)
}

pub fn portrait(
    gallery: &mut Gallery,
    id: &PersonId,
) -> Result<Option<vision::portrait::Portrait>> {
    people::portrait(gallery, id, None)
}

/// The newest standing enrollment's.
pub fn template(gallery: &mut Gallery, id: &PersonId) -> Vec<u8> {
    let read = |t: &mut Transaction| {
        let record = persons::load(t, id)?;
        templates::stored(t, &record, &record.current().unwrap().record)
    };
    gallery.read(read).unwrap().unwrap().1
}

pub fn ids(gallery: &mut Gallery) -> Vec<String> {
    directory::everyone(gallery)
        .unwrap()
        .iter()
        .map(|person| person.id.to_string())
        .collect()
}

/// The first entry is 1.
pub fn entries_after(gallery: &mut Gallery, after: i64) -> store::Result<Vec<audit::Entry>> {
    gallery.read(|t| audit::within(t, after, i64::MAX))
}

/// The trail as "action id".
pub fn trail(gallery: &mut Gallery) -> Vec<String> {
    let describe = |entry: audit::Entry| match entry.id {
        Some(id) => format!("{} {id}", entry.action),
        None => entry.action,
    };
    entries_after(gallery, 0)
        .unwrap()
        .into_iter()
        .map(describe)
        .collect()
}

pub fn back_up(gallery: &mut Gallery, file: PathBuf) -> PathBuf {
    backup::create(gallery, &file, &|_, _| {}).unwrap();
    file
}

pub fn restore(gallery: &mut Gallery, file: &Path) -> Result<office::restore::Restored> {
    office::restore::restore(gallery, file, IfDamaged::Refuse, &|_, _| {})
}

pub fn connect(gallery: &Gallery) -> Box<dyn backend::Connection> {
    gallery.address().place.connect(false).unwrap().unwrap()
}

/// Runs SQL as someone who has the database but not the key.
pub fn behind_its_back(gallery: &Gallery, sql: &str) -> Vec<Row> {
    connect(gallery).query(sql, vec![]).unwrap()
}

/// The first value of each row.
pub fn all<T: Column>(gallery: &Gallery, sql: &str) -> Vec<T> {
    let rows = behind_its_back(gallery, sql).into_iter();
    rows.map(|mut row| T::read(row.values.remove(0)).unwrap())
        .collect()
}

pub fn first<T: Column>(gallery: &Gallery, sql: &str) -> T {
    all(gallery, sql).remove(0)
}

/// Flips one bit of a sealed value, in the one row that meets a condition.
pub fn flip(gallery: &Gallery, table: &str, column: &str, row: &str) {
    let mut bytes: Vec<u8> = first(
        gallery,
        &format!("SELECT {column} FROM {table} WHERE {row}"),
    );
    bytes[9] ^= 4;
    let update = format!("UPDATE {table} SET {column} = $1 WHERE {row}");
    connect(gallery)
        .query(&update, vec![bytes.value()])
        .unwrap();
}

pub fn path_of(gallery: &Gallery) -> &Path {
    match &gallery.address().place {
        Place::File(path) => path,
        Place::Server(_) => panic!("not a file"),
    }
}

/// All the bytes that the store keeps the gallery in.
pub fn stored_bytes(gallery: &Gallery) -> Vec<u8> {
    let Place::File(path) = &gallery.address().place else {
        behind_its_back(gallery, "CHECKPOINT");
        let sql = "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class
                   WHERE relnamespace = 'public'::regnamespace AND relfilenode <> 0";
        return all::<Vec<u8>>(gallery, sql).concat();
    };
    let folder = std::fs::read_dir(path.parent().unwrap()).unwrap();
    let files = folder.map(|file| std::fs::read(file.unwrap().path()).unwrap());
    files.collect::<Vec<_>>().concat()
}

pub fn holds(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.windows(wanted.len()).any(|window| window == wanted)
}
