"""Runs the real camera backend against each camera listing, through driver.c.

Usage: play.py DRIVER.so LISTINGS.toml TEST_PROGRAM...
"""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Listing = dict[str, Any]

USER, CAMERA = 0x980900, 0x9A0900
CONTROL_IDS = {
    "brightness": USER,
    "contrast": USER + 1,
    "wb_auto": USER + 12,
    "gamma": USER + 16,
    "gain": USER + 19,
    "power_line": USER + 24,
    "wb_kelvin": USER + 26,
    "sharpness": USER + 27,
    "backlight": USER + 28,
    "auto_exposure": CAMERA + 1,
    "exposure": CAMERA + 2,
    "dynamic_framerate": CAMERA + 3,
    "focus": CAMERA + 10,
    "focus_auto": CAMERA + 12,
    "zoom": CAMERA + 13,
}
# Another program has left these at their highest.
DISTURBED = {"brightness", "contrast", "gamma", "sharpness", "zoom", "power_line", "backlight"}
# What the listings say only in words.
QUIRKS = {
    "c920-rev21": ["stops", "blank"],
    "c930e": ["stops", "late", "misread-gain"],
    "c270": ["offset"],
    "arducam-ov9281": ["ceiling"],
    "elgato-facecam": ["shutter-priority"],
}

SERVES = ["serves_a_dome", "streams_in_every_mode", "serves_without_a_dome"]
REFUSED = ["is_refused_for_a_dome", "serves_without_a_dome"]
FLAGS = ["names_the_frames"]
PLAIN = {"auto_exposure": [0, 3, 1, 3], "exposure": [1, 5000, 1, 157]}
VGA = ["YUYV 640x480 30"]
# What ninelight should take from the ranges that driver.c states.
IN_RANGES = [f"YU12 {size} 5,15,30,90" for size in ["640x480", "800x600", "1280x720"]]
# Kinds of camera that no listing has.
MADE_UP: list[Listing] = [
    {"id": "only-30.5", "modes": ["MJPG 1280x720 61/2", "YUYV 640x480 61/2"]},
    {"id": "only-7.5", "modes": ["YUYV 1280x720 15/2"]},
    {"id": "only-120", "modes": ["MJPG 800x600 120"]},
    {"id": "only-nv12", "modes": ["H264 1920x1080 30", "NV12 1280x720 30"]},
    {"id": "yu12-in-ranges", "modes": IN_RANGES, "quirks": ["ranges"]},
    {"id": "no-rates", "modes": ["YU12 800x600 30"], "quirks": ["no-rates"]},
    {"id": "only-uyvy", "modes": ["UYVY 800x600 30"], "quirks": ["full-range"]},
    {"id": "only-y16", "modes": ["Y16_ 800x600 30"]},
    {"id": "no-controls", "modes": VGA, "controls": {}, "tests": REFUSED},
    {"id": "only-automatic", "modes": VGA, "quirks": ["only-automatic"], "tests": REFUSED},
    {"id": "private", "modes": [*VGA, "MJPG 1280x720 30"], "quirks": ["private-buffers"]},
    {"id": "damage", "modes": VGA, "quirks": ["damage"], "tests": FLAGS},
    {"id": "private-damage", "modes": VGA, "quirks": ["damage", "private-buffers"], "tests": FLAGS},
    {"id": "stalls", "modes": VGA, "quirks": ["stalls-once"], "tests": ["is_let_go"]},
]


def mode_lines(mode: str) -> list[str]:
    code, size, rates = mode.split()
    return [
        f"mode {code} {size.replace('x', ' ')} {rate.numerator} {rate.denominator}"
        for rate in map(Fraction, rates.split(","))
    ]


def description(camera: Listing, listed: dict[str, Listing]) -> str:
    camera = listed.get(camera.get("same_as", ""), {}) | camera
    controls = listed.get(camera.get("controls_of", ""), camera).get("controls", PLAIN)
    left_in = next(mode for mode in camera["modes"] if mode.startswith(camera.get("starts_in", "")))
    lines = [line for mode in camera["modes"] for line in mode_lines(mode)]
    lines.append(mode_lines(left_in)[0])
    for name, (least, most, step, usual) in controls.items():
        value = most if name in DISTURBED else usual
        lines.append(f"control {CONTROL_IDS[name]} {least} {most} {step} {usual} {value}")
    lines += [f"quirk {name}" for name in camera.get("quirks", QUIRKS.get(camera["id"], []))]
    return "\n".join(lines)


def play(camera: Listing, listed: dict[str, Listing], driver: str, programs: list[str]) -> bool:
    """Each test gets a process of its own, and so a camera that nothing has touched."""
    passed = True
    for test in camera.get("tests", SERVES):
        with TemporaryDirectory() as folder:
            Path(folder, "video0").touch()
            added = {"UVC_CAMERA": description(camera, listed), "UVC_DEV": folder}
            runs = [
                subprocess.run(
                    [program, "--ignored", f"uvc_stand_in::{test}"],
                    env=os.environ | added | {"LD_PRELOAD": driver},
                    capture_output=True,
                    text=True,
                    timeout=180,
                    check=False,
                )
                for program in programs
            ]
        if any(run.returncode for run in runs) or all("0 passed" in run.stdout for run in runs):
            print(f"{camera['id']}: {test} FAILED", *(run.stdout + run.stderr for run in runs))
            passed = False
    print(f"{camera['id']}: {'ok' if passed else 'FAILED'}", flush=True)
    return passed


def main() -> None:
    driver, listings, *programs = sys.argv[1:]
    listed = {each["id"]: each for each in tomllib.loads(Path(listings).read_text())["camera"]}
    calibrated = listed["c930e"] | {"tests": ["is_calibrated"]}
    # The tests mostly wait for frames.
    with ThreadPoolExecutor(4) as pool:
        cameras = [calibrated, *listed.values(), *MADE_UP]
        passed = list(pool.map(lambda each: play(each, listed, driver, programs), cameras))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
