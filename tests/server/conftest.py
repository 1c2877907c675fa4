"""The built program in a throwaway home, for the tests that .ci/server runs."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = str(ROOT / "target/debug/ninelight")


class Office:
    def __init__(self, home):
        self.home = home
        folders = {f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
        self.env = os.environ | folders | {"HF_HUB_OFFLINE": "1", "NINELIGHT_SIM_SEED": "1"}
        # The simulator's time grows with the camera.
        rig = (ROOT / "rig.toml").read_text()
        small = rig.replace("width = 1024\nheight = 768", "width = 640\nheight = 480")
        (home / "rig.toml").write_text(small)

    def run(self, *words):
        ran = subprocess.run(
            [PROGRAM, "--json", *words],
            cwd=self.home,
            env=self.env,
            stdout=subprocess.PIPE,
            check=True,
        )
        return [json.loads(line) for line in ran.stdout.splitlines()]

    @contextmanager
    def serving(self, *words):
        """Gives the line that the server prints once it listens."""
        command = [PROGRAM, "--json", *words, "--listen", "127.0.0.1:0"]
        with subprocess.Popen(
            command, cwd=self.home, env=self.env, stdout=subprocess.PIPE
        ) as server:
            try:
                yield json.loads(server.stdout.readline())
            finally:
                server.terminate()
        assert server.returncode == 0


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)
