//! What can befall a gallery on a server: TLS, passwords, restarts and broken connections.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, thread};

use super::*;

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
    let (office, root) = (Office::with_files(), setting("NINELIGHT_TEST_PG_ROOT"));
    let at =
        |host, options: &str| office.gallery_at(&format!("{}?{options}", url(host, "postgres")));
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
        let answer = behind_its_back(&at(host, options), sql)[0].text();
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
        let error = Office::with_files().gallery_at(&url).exists().unwrap_err();
        assert!(matches!(error, GalleryError::Rejected { .. }), "{error}");
        assert!(!format!("{error} {error:?}").contains("hunter2"));
    }
}

#[tokio::test]
#[ignore = "needs the server that .ci/postgres starts"]
async fn a_gallery_in_a_runtime_outlasts_a_server_crash() {
    let mut gallery = Office::with_server().gallery_of(&["a"]);
    control(&["stop", "--mode=immediate"]);
    let while_away = [gallery.people().err(), gallery.save_batch(&[]).err()];
    control(&["start"]);
    assert!(while_away.into_iter().all(|error| error.unwrap().is_away()));
    enroll(&mut gallery, &record("b"));
    assert_eq!(ids(&mut gallery), ["a", "b"]);
}

/// Relays one connection to the test server, and cuts it at the first `COMMIT`.
fn relay_cut_at_commit(listener: TcpListener, commit_arrives: bool) -> io::Result<()> {
    let (mut booth, _) = listener.accept()?;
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
        let (office, name) = (Office::with_files(), format!("cut_{commit_arrives}"));
        let mut direct = office.gallery_at(&new_database(&name));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = listener.local_addr().unwrap();
        let password = setting("NINELIGHT_TEST_PG_PASSWORD");
        let relayed = format!("postgres://{ROLE}:{password}@{relay}/{name}?sslmode=disable");
        thread::spawn(move || relay_cut_at_commit(listener, commit_arrives));

        let record = record("a");
        let save = |gallery: &mut Gallery| gallery.save(&record, IfEnrolled::Refuse, Cursor(0));
        assert!(
            save(&mut office.gallery_at(&relayed))
                .unwrap_err()
                .is_away()
        );
        assert_eq!(direct.was_saved(&record).unwrap().is_some(), commit_arrives);
        assert_eq!(save(&mut direct).unwrap(), DONE);
        assert_eq!(trail(&mut direct), ["enroll a"]);
    }
}

#[test]
#[ignore = "needs five seconds"]
fn a_server_that_never_answers_is_away() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://{ROLE}@{}/office", silent.local_addr().unwrap());
    assert_fails!(Office::with_files().gallery_at(&url).exists(), Away);
}

/// The same gallery, as a role that may use the tables of format 1 or 2 but does not own them.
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
    let mut owner = Office::with_server().format_1_gallery();
    let mut other = as_another_role(&owner);
    assert_eq!(ids(&mut other), ["G1", "G2"]);
    assert_fails!(other.save_batch(&[record("a")]), ReadOnly);
    enroll(&mut owner, &record("a"));
    enroll(&mut other, &record("a"));
    assert_eq!(other.verify_audit().unwrap().people, 3);
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_wipe_that_cannot_be_made_is_said_to_be_pending_and_finished_later() {
    let mut gallery = Office::with_server().gallery_of(&["a", "b", "c"]);
    let key_of = |gallery: &Gallery, who| {
        behind_its_back(
            gallery,
            &format!("SELECT wrapped FROM keys WHERE id = '{who}'"),
        )[0]
        .bytes()
    };
    // A transaction left open, with or without the locks that pg_dump takes; then no such right.
    for (who, obstacle) in [("a", "SELECT 1"), ("b", "SELECT * FROM keys"), ("c", "")] {
        let key = key_of(&gallery, who);
        let mut reader = gallery.address().place.connect(false).unwrap().unwrap();
        if obstacle.is_empty() {
            assert_fails!(as_another_role(&gallery).erase(&id(who)), Unwiped);
        } else {
            reader.begin_reading().unwrap();
            reader
                .script("SET idle_in_transaction_session_timeout = 0")
                .unwrap();
            reader.query(obstacle, vec![]).unwrap();
            assert_fails!(gallery.erase(&id(who)), Unwiped);
            reader.script("COMMIT").unwrap();
        }
        assert!(holds(&stored_bytes(&gallery), &key));
        assert_eq!(gallery.cautions().unwrap(), [Caution::WipePending]);
        match who {
            "a" => gallery.erase(&id(who)).unwrap(),
            "b" => gallery.purge(36500).unwrap().wipe.unwrap(),
            _ => gallery.check_in(None).unwrap(),
        }
        assert!(!holds(&stored_bytes(&gallery), &key));
        assert_eq!(gallery.cautions().unwrap(), []);
    }
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_client_certificate_logs_in() {
    let (office, client) = (Office::with_files(), setting("NINELIGHT_TEST_PG_CLIENT"));
    let at =
        |options: &str| office.gallery_at(&format!("{}?{options}", url("localhost", "certified")));
    assert_fails!(at("").exists(), Rejected);
    let options = format!(
        "sslcert={client}.crt&sslkey={client}.key&hostaddr=127.0.0.1&client_encoding=UTF8&gssencmode=disable"
    );
    assert!(!at(&options).exists().unwrap());
}
