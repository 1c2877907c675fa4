//! Every kind of write, cut off by a kill or a full disk: each is made whole or not at all.

use office::report::VisitTally;
use store::Wording;

use crate::migration::format_of;
use crate::support::*;

type Write = fn(&mut Gallery) -> Result<()>;

/// Each is one transaction on the gallery of [`busy_gallery`], but the first two, on released ones.
const WRITES: [(&str, Write); 25] = [
    ("migrate 1", |g| Ok(g.must_exist()?)),
    ("migrate 2", |g| Ok(g.must_exist()?)),
    ("enroll", |g| try_enroll(g, &record("queued")).map(drop)),
    ("renew", |g| try_enroll(g, &record("a")).map(drop)),
    ("override", |g| {
        let (mut twin, found) = (record("twin"), finding(g, "twin", &["a"]));
        twin.overridden = Some(Override {
            reason: reason(),
            compared: vec![id("a")],
        });
        save(g, &twin, &found).map(drop)
    }),
    ("hold", |g| {
        let found = finding(g, "new", &["b"]);
        save(g, &record("new"), &found).map(drop)
    }),
    ("pair", |g| {
        let (own, hit) = (
            record_of(g, "a").enrollments.remove(0),
            finding(g, "a", &["b"]).others.remove(0),
        );
        office::duplicates::open_case(g, &id("a"), &own.record, &hit).map(drop)
    }),
    ("decide", |g| {
        let case = cases::open(g)?[0].number;
        decide(g, &decision(case, Ruling::Different)).map(drop)
    }),
    ("legal hold", |g| {
        amend::set_legal_hold(g, &id("a"), Some(&reason()))
    }),
    ("look", |g| verified(g, "a").map(drop)),
    ("withdraw", |g| {
        amend::withdraw(g, &id("a"), None, &reason()).map(drop)
    }),
    ("edit", |g| {
        amend::rename(g, &id("a"), &"Corrected".parse().unwrap())
    }),
    ("rebuild", |g| {
        let capture = record_of(g, "a").enrollments.remove(0).record;
        templates::store(g, &[(id("a"), capture, record("rebuilt").capture.template)]).map(drop)
    }),
    ("erase", |g| erase(g, &id("a"))),
    ("enqueue", |g| {
        queue::add(g, &id("new"), None, None).map(drop)
    }),
    ("call", |g| queue::call_next(g).map(drop)),
    ("dequeue", |g| queue::remove(g, &id("queued"))),
    ("visit", |g| report::record_visit(g, &VisitTally::default())),
    ("check in", |g| report::check_in(g, &Default::default())),
    ("supervisors", |g| {
        settings::change_supervisors(g, &["nobody".into()], &[])
    }),
    ("wording", |g| {
        settings::change_wordings(g, |all| all.push(Wording::default()))
    }),
    ("clock", |g| office::confirm_clock(g).map(drop)),
    ("rekey", |g| settings::rekey(g).map(drop)),
    ("merge", |g| {
        restore(g, &g.address().key_file.with_file_name("elsewhere")).map(drop)
    }),
    ("repair", |g| {
        restore(g, &g.address().key_file.with_file_name("earlier")).map(drop)
    }),
];

/// In an office of its own, with the backups that two of the writes restore.
fn busy_gallery(site: &Site, write: &str) -> Gallery {
    if let Some(format) = write.strip_prefix("migrate ") {
        return site.released_gallery(format.parse().unwrap());
    }
    let mut gallery = site.gallery_of(&["a", "a", "b"]);
    hold(&mut gallery, "held", "a");
    queue::add(&mut gallery, &id("queued"), None, None).unwrap();
    if write == "merge" {
        back_up(&mut site.gallery_of(&["c", "d"]), site.file("elsewhere"));
    } else if write == "repair" {
        back_up(&mut gallery, site.file("earlier"));
        flip(&gallery, "enrollments", "code", "slot = 1 AND number = 1");
    }
    gallery
}

/// All that a write can change, but for dates. The trail must verify.
fn state(gallery: &Gallery) -> String {
    // Opening would migrate it. That an earlier format is whole shows when that is next done.
    if format_of(gallery) < 3 {
        return format!(
            "{:?}",
            all::<String>(gallery, "SELECT id FROM records ORDER BY id")
        );
    }
    let mut gallery = another_booth(gallery);
    audit::verify(&mut gallery).unwrap();
    let mut state = format!("{} {:?}", format_of(&gallery), trail(&mut gallery));
    let mut add = |part: &dyn std::fmt::Debug| state += &format!("\n{part:?}");
    scan::codes(&mut gallery, Cursor::default(), |change| add(&change)).unwrap();
    for person in directory::everyone(&mut gallery).unwrap() {
        let history = people::history(&mut gallery, &person.id).unwrap();
        add(&(
            person.details.name,
            history.len(),
            template(&mut gallery, &person.id),
        ));
    }
    cases::open(&mut gallery)
        .unwrap()
        .iter()
        .for_each(|case| add(&case.number));
    queue::list(&mut gallery)
        .unwrap()
        .iter()
        .for_each(|ticket| add(&ticket.state));
    let booths = report::by_booth(&mut gallery, Span::default()).unwrap();
    booths.iter().for_each(|booth| add(&booth.booth));
    add(&(
        settings::supervisors(&mut gallery).unwrap(),
        settings::get(&mut gallery).unwrap().wordings,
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
            let site = Site::with_files();
            let gallery = busy_gallery(&site, name);
            let files = || {
                fs::read_dir(site.file(""))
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
                    .env("XDG_CONFIG_HOME", site.home.key_file.join("nowhere"))
                    .env("NINELIGHT_KEY_FILE", &site.home.key_file)
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .status()
                    .unwrap();
                let found = state(&gallery);
                audit::verify(&mut another_booth(&gallery)).unwrap();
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
    let site = Site::with_files();
    let mut gallery = site.gallery_of(&["a"]);
    let (key_file, retired) = (
        &site.home.key_file,
        settings::rekey(&mut gallery).unwrap().retired,
    );
    let new = std::fs::read(key_file).unwrap();
    std::fs::rename(key_file, site.file("gallery.key.next")).unwrap();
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
            let site = Site::with_server();
            let gallery = busy_gallery(&site, name);
            let before = state(&gallery);
            let tables = ["ninelight", "queue", "booths"];
            for fault in faults {
                let function = format!(
                    "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {fault}; END'"
                );
                behind_its_back(&gallery, &function);
                for table in &tables[..if name.starts_with("migrate") { 1 } else { 3 }] {
                    let trigger = format!(
                        "CREATE CONSTRAINT TRIGGER fail AFTER INSERT OR UPDATE ON {table}
                         INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fail()"
                    );
                    behind_its_back(&gallery, &trigger);
                }
                // These are the writes that work goes on without.
                let is_optional = ["rebuild", "visit", "check in", "look"].contains(&name);
                match write(&mut writer(&gallery)) {
                    Err(error)
                        if ["DiskFull", "Unreachable", "NotMigrated"].contains(&error.kind()) => {}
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
