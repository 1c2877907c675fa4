"""Times `ninelight bench`, and then what a user would put together instead, on the same frames."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import faiss
import numpy as np
import onnx
import onnxruntime

# ArcFace's landmarks in a 112x112 picture.
STANDARD = np.array(
    [(38.29, 51.70), (73.53, 51.50), (56.03, 71.74), (41.55, 92.37), (70.73, 92.20)],
    np.float32,
)
# The detector sees each frame at half size.
SHRINK = 2
STAGES = ("detect", "embed", "search")


def ninelight(program: str, *arguments: str) -> list[dict[str, Any]]:
    ran = subprocess.run([program, "--json", *arguments], stdout=subprocess.PIPE, check=False)
    if ran.returncode:
        sys.exit(ran.returncode)
    return [json.loads(line) for line in ran.stdout.splitlines()]


def embedding_session(path: str) -> onnxruntime.InferenceSession:
    """With the weights expanded once, and not at every run."""
    model = onnx.load(path)
    inputs = [value for value in model.graph.input if value.name == "data"]
    del model.graph.input[:]
    model.graph.input.extend(inputs)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    # Spinning threads would take a core from OpenCV and FAISS.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def flat_index(people: int) -> faiss.IndexFlatIP:
    vectors = np.random.default_rng(0).standard_normal((people, 128), dtype=np.float32)
    faiss.normalize_L2(vectors)
    index = faiss.IndexFlatIP(128)
    index.add(vectors)
    return index


def time_peer(frames: Path, models: list[str], people: int) -> dict[str, float]:
    """Median milliseconds, over the frames in which a face is found."""
    pictures = [np.asarray(cv2.imread(str(path))) for path in sorted(frames.iterdir())]
    height, width = pictures[0].shape[:2]
    small = (width // SHRINK, height // SHRINK)
    detector = cv2.FaceDetectorYN.create(models[0], "", small, 0.6)
    session, index = embedding_session(models[1]), flat_index(people)
    laps = []
    # The first pass warms up.
    for number, picture in enumerate(pictures * 2):
        times = [time.perf_counter()]
        _, faces = detector.detect(cv2.resize(picture, small))
        times.append(time.perf_counter())
        if faces is None:
            continue
        landmarks = faces[0, 4:14].reshape(5, 2) * SHRINK
        warp, _ = cv2.estimateAffinePartial2D(landmarks, STANDARD, method=cv2.LMEDS)
        chip = cv2.dnn.blobFromImage(cv2.warpAffine(picture, warp, (112, 112)), swapRB=True)
        (embedding,) = session.run(None, {"data": chip})
        faiss.normalize_L2(embedding)
        times.append(time.perf_counter())
        index.search(embedding, 5)
        times.append(time.perf_counter())
        if number >= len(pictures):
            laps.append(1e3 * np.diff(times))
    medians = {
        f"{stage}_ms": statistics.median(float(lap[nth]) for lap in laps)
        for nth, stage in enumerate(STAGES)
    }
    return medians | {"frame_to_decision_ms": statistics.median(float(sum(lap)) for lap in laps)}


def main(program: str, *arguments: str) -> None:
    models = [line["path"] for line in ninelight(program, "models", "fetch")]
    with tempfile.TemporaryDirectory() as frames:
        (ours,) = ninelight(program, "bench", "--save-frames", frames, *arguments)
        peer = time_peer(Path(frames), models, ours["people"])
    ratio = ours["frame_to_decision_ms"] / peer["frame_to_decision_ms"]
    print(json.dumps({"ninelight": ours, "peer": peer, "ratio_to_peer": ratio}, indent=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
