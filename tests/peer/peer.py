"""Times `ninelight bench`, and then what a user would put together instead, on the same frames."""

import json
import math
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
MOST_QUERIES = 8192
STAGES = ("detect", "embed", "search")


def ninelight(program: str, *arguments: str) -> list[dict[str, Any]]:
    ran = subprocess.run([program, "--json", *arguments], stdout=subprocess.PIPE, check=False)
    if ran.returncode:
        sys.exit(ran.returncode)
    return [json.loads(line) for line in ran.stdout.splitlines()]


def embedding_session(path: str, spinning: bool = False) -> onnxruntime.InferenceSession:
    """With the weights expanded once, and not at every run."""
    model = onnx.load(path)
    inputs = [value for value in model.graph.input if value.name == "data"]
    del model.graph.input[:]
    model.graph.input.extend(inputs)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    # Spinning threads would take a core from OpenCV and FAISS.
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spinning)))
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


def time_flat_search(codes: Path) -> float:
    """Seconds for everyone's nearest other, by an exact search.

    Its time is in proportion to the queries, so beyond MOST_QUERIES it is scaled up from that many.
    """
    vectors = np.fromfile(codes, np.uint8).reshape(-1, 128).astype(np.float32) - 128
    faiss.normalize_L2(vectors)
    index = faiss.IndexFlatIP(128)
    index.add(vectors)
    queries, started = vectors[:MOST_QUERIES], time.perf_counter()
    index.search(queries, 2)
    return (time.perf_counter() - started) * len(vectors) / len(queries)


def time_networks(models: list[str]) -> dict[str, float]:
    """The embedding's best time in ONNX Runtime, with the cores to itself."""
    session, times = embedding_session(models[1], spinning=True), []
    chip = np.random.default_rng(0).uniform(0, 255, (1, 3, 112, 112)).astype(np.float32)
    for _ in range(200):
        started = time.perf_counter()
        session.run(None, {"data": chip})
        times.append(time.perf_counter() - started)
    return {"best_embedding_ms": 1e3 * min(times), "multiplications": multiplications(models[1])}


def multiplications(path: str) -> int:
    graph = onnx.shape_inference.infer_shapes(onnx.load(path)).graph
    sizes = {
        value.name: [axis.dim_value for axis in value.type.tensor_type.shape.dim]
        for value in [*graph.input, *graph.value_info, *graph.output]
    } | {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    return sum(
        math.prod(sizes[node.output[0]]) * math.prod(sizes[node.input[1]][1:])
        for node in graph.node
        if node.op_type in ("Conv", "Gemm")
    )


def duplicates(program: str, *arguments: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        codes = Path(folder, "codes")
        (ours,) = ninelight(program, "bench", *arguments, "--save-codes", str(codes))
        seconds = time_flat_search(codes)
    ratio = ours["seconds"] / seconds
    figures = {"ninelight": ours, "peer": {"seconds": seconds}, "ratio_to_peer": ratio}
    print(json.dumps(figures, indent=2))


def main(program: str, *arguments: str) -> None:
    if arguments[:1] == ("duplicates",):
        return duplicates(program, *arguments)
    models = [line["path"] for line in ninelight(program, "models", "fetch")]
    with tempfile.TemporaryDirectory() as frames:
        (ours,) = ninelight(program, "bench", "--save-frames", frames, *arguments)
        peer = time_peer(Path(frames), models, ours["people"]) | time_networks(models)
    ratio = ours["frame_to_decision_ms"] / peer["frame_to_decision_ms"]
    print(json.dumps({"ninelight": ours, "peer": peer, "ratio_to_peer": ratio}, indent=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
