//! What can befall a gallery on a server: TLS, passwords, restarts and broken connections.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, thread};

use office::cautions::Caution;

use crate::support::*;

/// The test server's only role. `.ci/postgres` puts its password in a password file.
const ROLE: &str = "booth";

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run .ci/postgres"))
}

fn url(host: &str, database: &str) -> String {
    format!("postgres://{ROLE}@{host}:{}/{database}", setting("PGPORT"))
}

/// Gives the URL of a new, empty database.
pub fn new_database(name: &str) -> String {
    static ADMIN: LazyLock<Place> = LazyLock::new(|| server(&url("localhost", "template1")));
    let mut admin = ADMIN.connect(false).unwrap().unwrap();
    (admin.script(&format!("CREATE DATABASE {name}"))).unwrap();
    url("localhost", name)
}

/// Runs `pg_ctl` on the test server.
pub fn control(arguments: &[&str]) {
    let mut command = Command::new(setting("NINELIGHT_TEST_PG_CTL"));
    assert!(command.args(arguments).status().unwrap().success());
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn tls_is_used_and_the_certificate_checked_as_asked() {
    let (site, root) = (Site::with_files(), setting("NINELIGHT_TEST_PG_ROOT"));
    let at = |host, options: &str| site.gallery_at(&format!("{}?{options}", url(host, "postgres")));
    let full = format!("sslmode=verify-full&sslrootcert={root}");
    for (host, options, encrypted) in [
        ("localhost", "", "true"),
        ("localhost", "sslmode=disable", "false"),
        ("localhost", "sslmode=require", "true"),
        ("localhost", &full, "true"),
        (
            "127.0.0.1",
            &full.replace("verify-full", "verify-ca"),
            "true",
        ),
    ] {
        let sql = "SELECT ssl::text FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
        let answer = first::<String>(&at(host, options), sql);
        assert_eq!(answer, encrypted, "{options}");
    }
    // The certificate is for `localhost` alone, and the system does not trust its signer.
    assert_fails!(at("127.0.0.1", &full).exists(), Rejected);
    assert_fails!(at("localhost", "sslmode=verify-full").exists(), Rejected);
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_wrong_password_or_database_is_not_worth_waiting_out() {
    let wrong_password = url("localhost", "postgres").replace('@', ":hunter2@");
    for url in [wrong_password, url("localhost", "no_such")] {
        let error = Site::with_files().gallery_at(&url).exists().unwrap_err();
        assert_eq!(error.kind(), "Rejected", "{error}");
        assert!(!format!("{error} {error:?}").contains("hunter2"));
    }
}

#[tokio::test]
#[ignore = "needs the server that .ci/postgres starts"]
async fn a_gallery_in_a_runtime_outlasts_a_server_crash() {
    let mut gallery = Site::with_server().gallery_of(&["a"]);
    control(&["stop", "--mode=immediate"]);
    let errors = [
        directory::everyone(&mut gallery).err(),
        save_unsearched(&mut gallery, &[]).err(),
    ];
    control(&["start"]);
    assert!(
        errors
            .into_iter()
            .all(|error| error.unwrap().is_transient())
    );
    enroll(&mut gallery, &record("b"));
    assert_eq!(ids(&mut gallery), ["a", "b"]);
}

/// Relays a connection to the test server, and cuts it at the first `COMMIT`.
fn relay_cut_at_commit(mut booth: TcpStream, commit_arrives: bool) -> io::Result<()> {
    let mut server = TcpStream::connect(format!("127.0.0.1:{}", setting("PGPORT")))?;
    let (mut from, mut to) = (server.try_clone()?, booth.try_clone()?);
    thread::spawn(move || io::copy(&mut from, &mut to));
    let mut buffer = [0; 1 << 16];
    loop {
        let length = booth.read(&mut buffer)?;
        let sent = &buffer[..length];
        if sent.is_empty() || holds(sent, b"COMMIT\0") {
            booth.shutdown(Shutdown::Both)?;
            server.write_all(if commit_arrives { sent } else { &[] })?;
            return server.shutdown(Shutdown::Write);
        }
        server.write_all(sent)?;
    }
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_connection_lost_at_commit_is_never_reported_saved_nor_doubled() {
    for commit_arrives in [true, false] {
        let (site, name) = (Site::with_files(), format!("cut_{commit_arrives}"));
        let mut direct = site.gallery_at(&new_database(&name));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = listener.local_addr().unwrap();
        let password = setting("NINELIGHT_TEST_PG_PASSWORD");
        let relayed = format!("postgres://{ROLE}:{password}@{relay}/{name}?sslmode=disable");
        thread::spawn(move || {
            for booth in listener.incoming().flatten() {
                thread::spawn(move || relay_cut_at_commit(booth, commit_arrives));
            }
        });

        let record = record("a");
        assert!(
            try_enroll(&mut site.gallery_at(&relayed), &record)
                .unwrap_err()
                .is_transient()
        );
        // Creating waits for the lock, and so for a commit that is still under way.
        assert_eq!(direct.create().is_err(), commit_arrives);
        enroll(&mut direct, &record);
        assert_eq!(trail(&mut direct), ["enroll a"]);
    }
}

#[test]
#[ignore = "needs five seconds"]
fn a_server_that_never_answers_is_transient() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://{ROLE}@{}/office", silent.local_addr().unwrap());
    assert_fails!(Site::with_files().gallery_at(&url).exists(), Unreachable);
}

/// The same gallery, as a role that may use the tables but does not own them.
fn as_another_role(gallery: &Gallery) -> Gallery {
    let (role, password) = (
        format!("role_{}", rand::random::<u64>()),
        rand::random::<u64>(),
    );
    behind_its_back(
        gallery,
        &format!("CREATE ROLE {role} LOGIN PASSWORD '{password}'"),
    );
    let rights = "SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public";
    behind_its_back(gallery, &format!("GRANT {rights} TO {role}"));
    let mut address = gallery.address().clone();
    let login = format!("//{role}:{password}@");
    address.place = server(&address.to_string().replace(&format!("//{ROLE}@"), &login));
    Gallery::new(address)
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn other_roles_keep_their_rights_across_the_migration() {
    let mut owner = Site::with_server().released_gallery(1);
    let mut other = as_another_role(&owner);
    assert_fails!(other.exists(), NotMigrated);
    enroll(&mut owner, &record("a"));
    enroll(&mut other, &record("a"));
    assert_eq!(audit::verify(&mut other).unwrap().people, 3);
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_wipe_that_cannot_be_made_is_said_to_be_pending_and_finished_later() {
    let mut gallery = Site::with_server().gallery_of(&["a", "b", "c"]);
    let key_of = |gallery: &Gallery, who| {
        first::<Vec<u8>>(
            gallery,
            &format!("SELECT wrapped FROM keys WHERE id = '{who}'"),
        )
    };
    // The locks that a booth's read and pg_dump take; then no such right.
    for (who, obstacle) in [
        ("a", "SELECT * FROM ninelight"),
        ("b", "SELECT * FROM keys"),
        ("c", ""),
    ] {
        let key = key_of(&gallery, who);
        let mut reader = gallery.address().place.connect(false).unwrap().unwrap();
        if obstacle.is_empty() {
            assert_fails!(erase(&mut as_another_role(&gallery), &id(who)), Unwiped);
        } else {
            reader.begin_reading().unwrap();
            reader
                .script("SET idle_in_transaction_session_timeout = 0")
                .unwrap();
            reader.query(obstacle, vec![]).unwrap();
            assert_fails!(erase(&mut gallery, &id(who)), Unwiped);
            reader.script("COMMIT").unwrap();
        }
        assert!(holds(&stored_bytes(&gallery), &key));
        assert_eq!(cautions::all(&mut gallery).unwrap(), [Caution::WipePending]);
        match who {
            "a" => erase(&mut gallery, &id(who)).unwrap(),
            "b" => purge::purge(&mut gallery, 36500).unwrap().wipe.unwrap(),
            _ => report::check_in(&mut gallery, &Default::default()).unwrap(),
        }
        assert!(!holds(&stored_bytes(&gallery), &key));
        assert_eq!(cautions::all(&mut gallery).unwrap(), []);
    }
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_client_certificate_logs_in() {
    let (site, client) = (Site::with_files(), setting("NINELIGHT_TEST_PG_CLIENT"));
    let at =
        |options: &str| site.gallery_at(&format!("{}?{options}", url("localhost", "certified")));
    assert_fails!(at("").exists(), Rejected);
    let options = format!(
        "sslcert={client}.crt&sslkey={client}.key&hostaddr=127.0.0.1&client_encoding=UTF8&gssencmode=disable"
    );
    assert!(!at(&options).exists().unwrap());
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_transaction_that_does_not_read_the_gallery_delays_no_wipe_and_misses_no_key() {
    let site = Site::with_server();
    let mut gallery = site.gallery();
    save_unsearched(&mut gallery, &crowd(99)).unwrap();
    let key: Vec<u8> = first(&gallery, "SELECT wrapped FROM keys WHERE id = '7'");
    let mut others = [connect(&site.gallery()), connect(&gallery)];
    for other in &mut others {
        other
            .script("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_current_xact_id()")
            .unwrap();
    }
    erase(&mut gallery, &id("7")).unwrap();
    assert!(!holds(&stored_bytes(&gallery), &key));
    assert_eq!(
        others[1]
            .query("SELECT slot FROM keys", vec![])
            .unwrap()
            .len(),
        99
    );
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_publication_of_all_tables_stops_no_write() {
    let site = Site::with_server();
    for mut gallery in [site.released_gallery(2), site.gallery()] {
        behind_its_back(&gallery, "CREATE PUBLICATION everything FOR ALL TABLES");
        enroll(&mut gallery, &record("a"));
        let supervisor = settings::supervisors(&mut gallery).unwrap().remove(0);
        gallery.act_as(&supervisor);
        erase(&mut gallery, &id("a")).unwrap();
        settings::change_wordings(&mut gallery, |all| all.push(Default::default())).unwrap();
    }
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_silent_or_read_only_host_is_passed_over_and_a_lone_read_only_one_is_named() {
    let site = Site::with_files();
    let (primary, port) = (new_database("failover"), setting("PGPORT"));
    enroll(&mut site.gallery_at(&primary), &record("a"));
    let mut standby = site.gallery_at(&format!(
        "{primary}?options=-c%20default_transaction_read_only%3Don"
    ));
    assert_eq!(ids(&mut standby), ["a"]);
    assert_fails!(try_enroll(&mut standby, &record("b")), ReadOnly);

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let hosts = format!(
        "{},localhost:{}",
        silent.local_addr().unwrap(),
        setting("NINELIGHT_TEST_PG_STANDBY")
    );
    let mut gallery = site.gallery_at(&format!(
        "postgres://{ROLE}@{hosts},localhost:{port}/failover"
    ));
    enroll(&mut gallery, &record("b"));
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_revoked_certificate_is_refused_and_the_channel_is_bound() {
    let (site, root) = (Site::with_files(), setting("NINELIGHT_TEST_PG_ROOT"));
    let at = |options: &str| {
        site.gallery_at(&format!(
            "{}?sslrootcert={root}&{options}",
            url("localhost", "postgres")
        ))
        .exists()
    };
    let list = |name| {
        format!(
            "sslmode=verify-full&sslcrl={}",
            Path::new(&root).with_file_name(name).display()
        )
    };
    at(&list("empty.crl")).unwrap();
    assert_fails!(at(&list("revoked.crl")), Rejected);
    at("channel_binding=require").unwrap();
    assert_fails!(at("channel_binding=require&sslmode=disable"), Rejected);
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn pgbouncer_serves_by_the_session_and_is_refused_by_the_transaction() {
    let (site, port) = (Site::with_files(), setting("NINELIGHT_TEST_PG_BOUNCER"));
    new_database("pooled");
    let through = |pool| site.gallery_at(&format!("postgres://{ROLE}@127.0.0.1:{port}/{pool}"));
    enroll(&mut through("by_session"), &record("a"));
    assert_fails!(through("by_transaction").exists(), Pooled);
}
