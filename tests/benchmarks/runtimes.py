"""The backbone's forward pass beside other runtimes. Each of those runs in a process of its own."""

import io
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

MODEL = "facebook/dinov2-small"
BATCH = 4
# The library that a C++ program would load, by its package and file.
LIBRARIES = {
    "PyTorch": ("torch", "lib/libtorch_cpu.so"),
    "oneDNN": ("torch", "lib/libtorch_cpu.so"),
    "ONNX": ("onnxruntime", "capi/libonnxruntime.so*"),
    "OpenVINO": ("openvino", "libs/libopenvino_intel_cpu_plugin.so"),
}
PEERS = (
    "PyTorch float32",
    "oneDNN bfloat16",
    "oneDNN int8",
    "ONNX float32",
    "ONNX int8",
    "OpenVINO bfloat16",
)


def pytorch(kind, threads):
    import torch
    from transformers import AutoModel

    torch.set_num_threads(threads)
    network = AutoModel.from_pretrained(MODEL).eval()
    if kind == "int8":
        torch.backends.quantized.engine = "onednn"
        network = torch.ao.quantization.quantize_dynamic(network, {torch.nn.Linear})
    floats = torch.bfloat16 if kind == "bfloat16" else torch.float32
    network = network.to(floats)

    @torch.inference_mode()
    def run(pixels):
        return network(torch.from_numpy(pixels).to(floats)).last_hidden_state.float().numpy()

    return run


def export(graph, pixels):
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModel

    network = AutoModel.from_pretrained(MODEL).eval()
    torch.onnx.export(network, (torch.from_numpy(pixels),), f"{graph}.float32", dynamo=False)
    quantize_dynamic(f"{graph}.float32", f"{graph}.int8", op_types_to_quantize=["MatMul"])


def onnx_runtime(graph, threads):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(graph, options)
    return lambda pixels: session.run(None, {session.get_inputs()[0].name: pixels})[0]


def openvino(graph, threads):
    # Its converter reports home through this package, and does without if it is missing.
    sys.modules["openvino_telemetry"] = None
    from openvino import Core

    core = Core()
    settings = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "bf16"}
    compiled = core.compile_model(core.read_model(Path(graph).read_bytes()), "CPU", settings)
    return lambda pixels: compiled(pixels)[0]


def run_peer(peer, folder):
    """Leaves its tokens in the folder, and prints its figures."""
    pixels = np.load(f"{folder}/pixels.npy")
    if peer == "export":
        export(f"{folder}/graph", pixels[:BATCH])
        return
    name, kind = peer.split()

    def start(threads):
        if name == "ONNX":
            return onnx_runtime(f"{folder}/graph.{kind}", threads)
        if name == "OpenVINO":
            return openvino(f"{folder}/graph.float32", threads)
        return pytorch(kind, threads)

    alone = start(1)(pixels[:BATCH])
    before = len(os.listdir("/proc/self/task"))
    run = start(os.cpu_count())
    run(pixels[:BATCH])
    times, tokens = [], []
    for batch in np.split(pixels, len(pixels) // BATCH):
        began = time.perf_counter()
        tokens.append(run(batch))
        times.append(time.perf_counter() - began)
    np.save(f"{folder}/{peer}.npy", np.concatenate(tokens))
    figures = {
        "pictures_a_second": BATCH / statistics.median(times),
        "same_bytes_on_one_thread": bool((alone == tokens[0]).all()),
        "threads_left": len(os.listdir("/proc/self/task")) - before,
    }
    print(json.dumps(figures))


def in_own_process(*arguments):
    quiet = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | quiet,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def load_milliseconds(library):
    script = """import ctypes, sys, timeit
print(timeit.timeit(lambda: ctypes.CDLL(sys.argv[1]), number=1))"""
    return 1000 * min(float(in_own_process("-c", script, library)) for _ in range(3))


def forward_pass():
    from importlib.util import find_spec

    from harness import SCRATCH, backbone_folder, show, timed
    from support import DATA, LIBRARY, add, connect, encoded, rows
    from tiny_network import MEAN, SPREAD, cosines, store_backbone, unpack

    for side, count in ((224, 48), (448, 16)):
        db = connect()
        store_backbone(db, backbone_folder())
        files = []
        for path in sorted((DATA / "voc1200/images").rglob("*.jpg"))[:count]:
            files.append(encoded(Image.open(path).convert("RGB").resize((side, side)), "BMP"))
            add(db, image=path.name, pixels=files[-1])
        pixels = (np.stack([Image.open(io.BytesIO(file)) for file in files]) / 255 - MEAN) / SPREAD
        np.save(SCRATCH / "pixels.npy", pixels.transpose(0, 3, 1, 2).astype("f4", order="C"))
        in_own_process(__file__, "export", SCRATCH)
        for peer in PEERS:
            figures = json.loads(in_own_process(__file__, peer, SCRATCH).splitlines()[-1])
            exact = np.load(SCRATCH / f"{PEERS[0]}.npy")
            package, file = LIBRARIES[peer.split()[0]]
            show(
                f"{side} pixels, {peer}",
                **figures,
                cosine=float(cosines(np.load(SCRATCH / f"{peer}.npy"), exact).mean()),
                load_ms=load_milliseconds(next(Path(find_spec(package).origin).parent.glob(file))),
            )
        sql = "SELECT data FROM scene_embed('net', json_object('resolution', ?))"
        runs = [timed(rows, db, sql, side) for _ in range(3)]
        tokens = np.stack([unpack(data, 384)[1][:, 384:] for (data,) in runs[0][1]])
        show(
            f"{side} pixels, sqlite-scene, with decoding and packing",
            pictures_a_second=count / statistics.median(seconds for seconds, _ in runs),
            cosine=float(cosines(tokens, exact).mean()),
            load_ms=load_milliseconds(LIBRARY),
        )


BENCHMARKS = (forward_pass,)

if __name__ == "__main__":
    run_peer(*sys.argv[1:])
