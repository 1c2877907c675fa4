//! Every kind of write, cut off by a kill or a full disk: each is made whole or not at all.

use super::backups::{back_up, restore};
use super::migration::format_of;
use super::*;

type Write = fn(&mut Gallery) -> Result<()>;

/// Each is one transaction on the gallery of [`busy_gallery`], but the first, which is on format 1.
const WRITES: [(&str, Write); 22] = [
    ("migrate", |g| g.log(&id("G1"), Event::Verified)),
    ("enroll", |g| save(g, &record("queued"))),
    ("renew", |g| save(g, &record("a"))),
    ("override", |g| {
        let (mut record, other) = (record("twin"), id("a"));
        record.details.override_reason = Some(reason());
        record.details.waived = vec![Waiver::Duplicate { other, score: 1.0 }];
        save(g, &record)
    }),
    ("hold", |g| {
        g.hold(&record("new"), &[suspicion("b")]).map(drop)
    }),
    ("pair", |g| {
        g.open_case([(&id("a"), None), (&id("b"), None)], 1.0)
            .map(drop)
    }),
    ("decide", |g| {
        let case = g.open_cases()?[0].number;
        let closing = Closing {
            ruling: Ruling::Different,
            reason: &reason(),
            standing: Standing::Stands,
            suspicions: Vec::new(),
            searched: Cursor(i64::MAX),
        };
        g.proceedings(case)
            .and_then(|of| g.close_case(&of, &closing))
            .map(drop)
    }),
    ("withdraw", |g| {
        g.withdraw(&id("a"), None, &reason()).map(drop)
    }),
    ("edit", |g| g.rename(&id("a"), &"Mended".parse().unwrap())),
    ("rebuild", |g| {
        let origin = g.source(&id("a"), 1)?.unwrap().origin;
        g.store_models(&[(origin, record("rebuilt").model)])
            .map(drop)
    }),
    ("erase", |g| g.erase(&id("a"))),
    ("enqueue", |g| g.enqueue(&id("new"), None, None).map(drop)),
    ("call", |g| g.call_next().map(drop)),
    ("dequeue", |g| g.dequeue(&id("queued"))),
    ("visit", |g| g.record_visit(&VisitTally::default())),
    ("check in", |g| g.check_in(None)),
    ("supervisors", |g| {
        g.change_supervisors(&[account::account().into()], &[])
    }),
    ("wording", |g| {
        g.change_wordings(|all| all.push(Wording::default()))
    }),
    ("clock", |g| g.confirm_clock().map(drop)),
    ("rekey", |g| g.rekey().map(drop)),
    ("merge", |g| {
        restore(g, &g.address().key_file.with_file_name("elsewhere")).map(drop)
    }),
    ("mend", |g| {
        restore(g, &g.address().key_file.with_file_name("earlier")).map(drop)
    }),
];

fn save(gallery: &mut Gallery, record: &Record) -> Result<()> {
    gallery
        .save(record, IfEnrolled::Renew, Cursor(i64::MAX))
        .map(drop)
}

/// In an office of its own, with the backups that two of the writes restore.
fn busy_gallery(office: &Office, write: &str) -> Gallery {
    if write == "migrate" {
        return office.format_1_gallery();
    }
    let mut gallery = office.gallery_of(&["a", "a", "b"]);
    hold(&mut gallery, "held", "a");
    gallery.enqueue(&id("queued"), None, None).unwrap();
    if write == "merge" {
        back_up(
            &mut office.gallery_of(&["c", "d"]),
            office.file("elsewhere"),
        );
    } else if write == "mend" {
        back_up(&mut gallery, office.file("earlier"));
        flip(&gallery, "enrollments", "code", "slot = 1 AND number = 1");
    }
    gallery
}

/// All that a write can change, but for dates. The trail must verify.
fn state(gallery: &Gallery) -> String {
    let mut gallery = another_booth(gallery);
    gallery.verify_audit().unwrap();
    let mut state = format!("{} {:?}", format_of(&gallery), trail(&mut gallery));
    let mut add = |part: &dyn std::fmt::Debug| state += &format!("\n{part:?}");
    gallery
        .changes_since(Cursor::default(), |change| add(&change))
        .unwrap();
    for person in gallery.people().unwrap() {
        let history = gallery.history(&person.id).unwrap();
        add(&(
            person.details.name,
            history.len(),
            template(&mut gallery, &person.id),
        ));
    }
    gallery
        .open_cases()
        .unwrap()
        .iter()
        .for_each(|case| add(&case.number));
    gallery
        .queue()
        .unwrap()
        .iter()
        .for_each(|ticket| add(&ticket.state));
    let booths = gallery.report(Span::default()).unwrap();
    booths.iter().for_each(|booth| add(&booth.booth));
    add(&(
        gallery.supervisors().unwrap(),
        gallery.own_wordings().unwrap(),
    ));
    state
}

/// The booth that makes the write, so that its first visit or check-in shows in the report.
fn writer(gallery: &Gallery) -> Gallery {
    booth_named(gallery, "the writer")
}

mod endurance {
    use std::process::{Command, Stdio};
    use std::{env, fs, thread};

    use nix::sys::resource::{Resource, setrlimit};
    use nix::sys::signal::{SigHandler, Signal, signal};

    use super::*;

    const VICTIM: &str = "NINELIGHT_TEST_WRITE";

    /// Past a limit on the size of files, the kernel kills a writer, or fails its write. As the
    /// limit rises, that falls in the journal, then between one page of the commit and the next.
    #[test]
    #[ignore = "needs half a minute"]
    fn a_write_that_is_killed_or_finds_the_disk_full_is_whole_or_absent() {
        if let Ok(orders) = env::var(VICTIM) {
            return write_under_limit(&orders);
        }
        for (nth, (name, write)) in WRITES.into_iter().enumerate() {
            let office = Office::with_files();
            let gallery = busy_gallery(&office, name);
            let files = || {
                fs::read_dir(office.file(""))
                    .unwrap()
                    .map(|f| f.unwrap().path())
            };
            let saved: Vec<_> = files()
                .map(|path| (fs::read(&path).unwrap(), path))
                .collect();
            let before = state(&gallery);
            write(&mut writer(&gallery)).unwrap();
            let (after, mut seen) = (state(&gallery), [false; 3]);
            assert_ne!(before, after, "{name}");

            let size = path_of(&gallery).metadata().unwrap().len();
            for step in 0..=10 {
                files().for_each(|path| fs::remove_file(path).unwrap());
                saved
                    .iter()
                    .for_each(|(bytes, path)| fs::write(path, bytes).unwrap());
                let (limit, is_killed) = (size * step / 9 + size * (step / 10), step % 2);
                let place = path_of(&gallery).display();
                let status = Command::new(env::current_exe().unwrap())
                    .args(["--ignored", "--exact", thread::current().name().unwrap()])
                    .env(VICTIM, format!("{nth} {limit} {is_killed} {place}"))
                    .env("XDG_CONFIG_HOME", office.home.key_file.join("nowhere"))
                    .env("NINELIGHT_KEY_FILE", &office.home.key_file)
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .status()
                    .unwrap();
                let found = state(&gallery);
                assert!(
                    found == before || found == after,
                    "{name}, {limit}: {found}"
                );
                seen[if found == after {
                    2
                } else {
                    usize::from(status.code().is_none())
                }] = true;
            }
            assert_eq!(
                seen, [true; 3],
                "{name} was not refused, killed and completed"
            );
        }
    }

    fn write_under_limit(orders: &str) {
        let orders: Vec<_> = orders.splitn(4, ' ').collect();
        let [nth, limit, is_killed] = [0, 1, 2].map(|at| orders[at].parse::<u64>().unwrap());
        if is_killed == 0 {
            // SAFETY: ignoring a signal installs no handler.
            unsafe { signal(Signal::SIGXFSZ, SigHandler::SigIgn) }.unwrap();
        }
        setrlimit(Resource::RLIMIT_CORE, 0, 0).unwrap();
        setrlimit(Resource::RLIMIT_FSIZE, limit, limit).unwrap();
        let gallery = Gallery::new(Address::new(Some(orders[3]), false).unwrap());
        WRITES[nth as usize].1(&mut writer(&gallery)).unwrap();
    }
}

/// A kill after the gallery has the new key, and before the key file has.
#[test]
fn a_rekey_that_is_cut_off_is_finished_by_the_next_opening() {
    let office = Office::with_files();
    let mut gallery = office.gallery_of(&["a"]);
    let (key_file, retired) = (&office.home.key_file, gallery.rekey().unwrap().retired);
    let new = std::fs::read(key_file).unwrap();
    std::fs::rename(key_file, office.file("gallery.key.next")).unwrap();
    std::fs::copy(retired, key_file).unwrap();
    assert_eq!(ids(&mut another_booth(&gallery)), ["a"]);
    assert_eq!(std::fs::read(key_file).unwrap(), new);
}

mod postgres_server {
    use super::*;

    /// At the commit, when all else is done, the server says that its disk is full, or hangs up.
    #[test]
    #[ignore = "needs the server that .ci/postgres starts"]
    fn a_write_that_fails_at_its_commit_leaves_nothing() {
        let faults = [
            "RAISE disk_full",
            "PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(9)",
        ];
        for (name, write) in WRITES {
            let office = Office::with_server();
            let gallery = busy_gallery(&office, name);
            let before = state(&gallery);
            let tables = ["ninelight", "queue", "booths"];
            for fault in faults {
                let function = format!(
                    "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {fault}; END'"
                );
                behind_its_back(&gallery, &function);
                for table in &tables[..if name == "migrate" { 1 } else { 3 }] {
                    let trigger = format!(
                        "CREATE CONSTRAINT TRIGGER fail AFTER INSERT OR UPDATE ON {table}
                         INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fail()"
                    );
                    behind_its_back(&gallery, &trigger);
                }
                // These three are the writes that work goes on without.
                let is_optional = ["rebuild", "visit", "check in"].contains(&name);
                match write(&mut writer(&gallery)) {
                    Err(GalleryError::DiskFull { .. } | GalleryError::Away { .. }) => {}
                    Ok(()) if is_optional => {}
                    other => panic!("{name}: {other:?}"),
                }
                assert_eq!(state(&gallery), before, "{name}");
                behind_its_back(&gallery, "DROP FUNCTION fail CASCADE");
            }
            write(&mut writer(&gallery)).unwrap();
            assert_ne!(state(&gallery), before, "{name}");
        }
    }
}
