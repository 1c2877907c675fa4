//! Who sees the pages, and what their forms may do.

use super::*;

/// A hidden field's value.
fn field(page: &str, name: &str) -> String {
    let (_, rest) = page
        .split_once(&format!(r#"name="{name}" value=""#))
        .expect(page);
    rest.split('"').next().unwrap().into()
}

/// Sends the ruling's form as it was on `page`.
fn rule(person: &Client, case: &str, page: &str, ruling: &str, overrule: &str) -> Reply {
    let (secret, seen) = (field(page, "secret"), field(page, "seen"));
    let fields = [
        ("secret", &*secret),
        ("seen", &seen),
        ("overrule", overrule),
        ("ruling", ruling),
        ("reason", "By the\r\nears"),
    ];
    person.submit(&format!("{case}/ruling"), &fields)
}

#[test]
fn two_examiners_cannot_overwrite_each_other_and_only_a_supervisor_overrules() {
    let office = Office::practice();
    visit(&office, "A", "P1", &["--name", "<script>alert(1)</script>"]).exits(0);
    visit(&office, "..", "P1", &[]).exits(3);
    let case = &format!(
        "/cases/{}",
        office.run(&["review", "list", "--json"]).json()[0]["case"]
    );
    let server = Server::start(&office, &[]);
    let [ann, ben] = ["ann", "ben"].map(|name| server.person(&office, name, "examiner"));
    let chief = server.person(&office, "chief", "supervisor");
    let [anns, bens, chiefs] = [&ann, &ben, &chief].map(|person| person.get(case).is(200).text());

    for path in [
        case,
        &format!("{case}/report"),
        "/people?words=script",
        "/person?id=A",
    ] {
        let page = ann.get(path).is(200);
        assert!(
            page.text().contains("&lt;script&gt;alert") && !page.text().contains("<script>alert"),
            "{path}"
        );
        assert!(
            page.header("content-security-policy")
                .starts_with("default-src 'none'")
        );
        server.anyone().get(path).is(303);
    }
    assert!(
        ann.get("/people?words=..")
            .text()
            .contains("is not enrolled")
    );

    let note = |person: &Client, secret: &str| {
        person.submit(
            &format!("{case}/notes"),
            &[("secret", secret), ("note", "See <b>")],
        )
    };
    note(&ann, &field(&bens, "secret")).is(403);
    note(
        &ann.with("origin", "http://elsewhere.example"),
        &field(&anns, "secret"),
    )
    .is(403);
    note(
        &ann.with("sec-fetch-site", "same-site"),
        &field(&anns, "secret"),
    )
    .is(403);
    note(&ann, &field(&anns, "secret")).is(303);
    assert_eq!(ben.get(case).text().matches("See &lt;b&gt;").count(), 1);

    rule(&ann, case, &anns, "same", "false").is(303);
    let late = rule(&ben, case, &bens, "different", "false").is(409).text();
    assert!(
        late.contains("has changed since") && late.contains("By the\r\nears"),
        "{late}"
    );
    rule(&chief, case, &chiefs, "different", "true").is(409);
    let chiefs = chief.get(case).text();
    let as_ben = chiefs.replace(&field(&chiefs, "secret"), &field(&bens, "secret"));
    rule(&ben, case, &as_ben, "different", "true").is(403);
    rule(&chief, case, &chiefs, "different", "true").is(303);

    let entries = audit(&office);
    let rulings = entries.iter().filter(|entry| entry["action"] == "decide");
    assert_eq!(
        Vec::from_iter(rulings.map(|entry| &entry["account"])),
        ["ann", "chief"]
    );
    assert!(
        entries
            .iter()
            .any(|entry| entry["action"] == "view" && entry["account"] == "ben")
    );
    office.run(&["gallery", "audit", "--verify"]).exits(0);

    // A picture that is asked for with no page is on record too.
    let dan = server.person(&office, "dan", "examiner");
    dan.get("/picture?id=A&enrollment=1&view=aligned").is(200);
    assert_eq!(audit(&office).pop().unwrap()["account"], "dan");
}

#[test]
fn guessing_is_slowed_and_removing_a_person_ends_their_session() {
    let office = Office::practice();
    let server = Server::start(&office, &[]);
    add_person(&office, "ann", "examiner", "short")
        .exits(1)
        .says("8 to");
    let ann = server.person(&office, "ann", "examiner");
    let sign_in = |name, password, next| {
        server.anyone().submit(
            "/sign-in",
            &[("name", name), ("password", password), ("next", next)],
        )
    };
    for (next, taken) in [
        ("/report", "/report"),
        ("//elsewhere.example", "/"),
        ("/\\elsewhere.example", "/"),
    ] {
        assert_eq!(
            sign_in("Ann", PASSWORD, next).is(303).header("location"),
            taken
        );
    }
    for name in ["ann", "nobody"] {
        let statuses = Vec::from_iter((0..12).map(|_| sign_in(name, "guess", "/").status));
        assert!(
            statuses[..3] == [403; 3] && statuses.contains(&429),
            "{statuses:?}"
        );
    }

    ann.get("/report").is(200);
    office.run(&["access", "remove", "ann"]).exits(0);
    ann.get("/report").is(303);
    add_person(&office, "ann", "examiner", PASSWORD).exits(0);
    ann.get("/report").is(303);

    let ben = server.person(&office, "ben", "examiner");
    ben.submit(
        "/sign-out",
        &[("secret", &field(&ben.get("/").text(), "secret"))],
    )
    .is(303);
    ben.get("/").is(303);
}
