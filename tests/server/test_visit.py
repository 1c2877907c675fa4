"""A whole visit: a client generated from the OpenAPI document, over TLS, and a simulated booth."""

import importlib
import io
import os
import shlex
import ssl
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from conftest import PROGRAM

# The booth takes no answer until a question has been on screen for a second.
READING = 1.3


def until(is_so, what):
    deadline = time.monotonic() + 90
    while not is_so():
        assert time.monotonic() < deadline, what()
        time.sleep(0.2)


@contextmanager
def booth(office, where):
    """Gives a function that waits for some words on the booth's screen, and then presses a key."""

    def tmux(*words):
        command = ["tmux", "-S", str(office.home / "tmux"), *words]
        return subprocess.check_output(command, cwd=office.home, env=office.env, text=True)

    def screen():
        return tmux("capture-pane", "-p")

    def answer(words, key):
        until(lambda: words in screen(), screen)
        time.sleep(READING)
        tmux("send-keys", key)

    tmux("new-session", "-d", "-x", "120", "-y", "40", shlex.join([PROGRAM, "booth", *where]))
    try:
        yield answer
    finally:
        tmux("kill-server")


def certificate(folder):
    files = [str(folder / name) for name in ("server.crt", "server.key")]
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", files[0], "-keyout", files[1]]
    subprocess.run(["openssl", *request.split(), *names], check=True, capture_output=True)
    return files


def generate_client(document, folder):
    """Gives a function that imports a module of the client."""
    (folder / "openapi.json").write_bytes(document)
    (folder / "generator.yml").write_text(
        "post_hooks: []\n"
        "content_type_overrides:\n"
        "  image/jpeg: application/octet-stream\n"
        "  image/png: application/octet-stream\n"
    )
    flags = "--path openapi.json --config generator.yml --meta none --fail-on-warning"
    generator = [sys.executable, "-m", "openapi_python_client", "generate", *flags.split()]
    subprocess.run([*generator, "--output-path", folder.name], cwd=folder, check=True)
    sys.path.insert(0, str(folder))
    return lambda name: importlib.import_module(f"{folder.name}.{name}")


def control_postgres(action):
    subprocess.run([os.environ["NINELIGHT_TEST_PG_CTL"], action, "--mode=immediate"], check=True)


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_a_visit(office, store):
    gallery = "office.db" if store == "sqlite" else "postgres://booth@localhost/served"
    where = ["--sim", "--gallery", gallery]
    office.run("gallery", "create", *where)
    [made] = office.run("access", "token", "cards", "--scope", "licensing", *where)
    crt, key = certificate(office.home)
    trust = ssl.create_default_context(cafile=crt)

    with office.serving("serve", "--tls-cert", crt, "--tls-key", key, *where) as server:
        plain = httpx.Client(base_url=server["url"], verify=trust, trust_env=False)
        module = generate_client(plain.get("/openapi.json").content, office.home)
        client = module("client").AuthenticatedClient(
            server["url"], made["token"], verify_ssl=trust, httpx_args={"trust_env": False}
        )

        def call(operation, *path, **more):
            return module(f"api.{operation}").sync(*path, client=client, **more)

        applicant = module("models").Applicant(name="Zoë Ng")
        assert call("tickets.send_applicant", "D1", body=applicant).state == "waiting"
        assert call("tickets.get_portrait", "D1").code == "VisitPending"

        with ThreadPoolExecutor() as pool, booth(office, where) as answer:
            waiting = pool.submit(call, "tickets.get_ticket", "D1", wait=120)
            answer("in the queue", "c")
            answer("Do you agree", "y")
            assert call("tickets.get_ticket", "D1").state == "called"
            answer("flash", "y")
            answer("Enter start", "Enter")
            answer("Enter save", "Enter")
            ticket = waiting.result()
            states = {line["state"] for line in office.run("report", *where)}
        assert (ticket.outcome, ticket.enrolled, ticket.liveness) == ("enrolled", True, "passed")
        assert "ready" in states

        portrait = call("tickets.get_portrait", "D1", format_="jpg").payload.read()
        assert portrait.startswith(b"\xff\xd8")
        photo = module("types").File(payload=io.BytesIO(portrait))
        assert call("people.verify_photo", "D1", body=photo).verified

        if store == "postgres":
            control_postgres("stop")
            try:
                assert call("tickets.get_ticket", "D1").status == 503
                assert plain.get("/healthz").status_code == 503
            finally:
                control_postgres("start")
            until(lambda: plain.get("/healthz").is_success, lambda: "it never recovered")

        call("tickets.send_applicant", "D2", body=module("models").Applicant())
        assert call("tickets.cancel_ticket", "D2").state == "cancelled"
        feed = call("tickets.list_outcomes")
        told = [(one.id, one.outcome) for one in feed.outcomes]
        assert told == [("D1", "enrolled"), ("D2", "cancelled")]
        assert call("tickets.list_outcomes", after=feed.cursor).outcomes == []
