"""A DINOv2 with drawn weights, as the hub would have it, and a plain float implementation."""

import json
import math
import struct

import numpy as np
from support import rows

PATCH = 14
MEAN, SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
CONFIG = {
    "model_type": "dinov2",
    "hidden_size": 48,
    "num_attention_heads": 2,
    "num_hidden_layers": 3,
    "mlp_ratio": 2,
    "patch_size": PATCH,
    "image_size": 5 * PATCH,
}


def draw_weights(config=CONFIG, seed=0):
    rng = np.random.default_rng(seed)
    width = config["hidden_size"]
    hidden = width * config["mlp_ratio"]
    places = (config["image_size"] // PATCH) ** 2
    weights = {
        "embeddings.cls_token": rng.normal(0, 0.3, (1, 1, width)),
        "embeddings.position_embeddings": rng.normal(0, 0.3, (1, 1 + places, width)),
    }

    def add(name, *shape, mean=0, gain=1):
        spread = gain / math.sqrt(math.prod(shape[1:]))
        weights[f"{name}.weight"] = rng.normal(mean, spread, shape)
        weights[f"{name}.bias"] = rng.normal(0, 0.2, shape[0])

    add("embeddings.patch_embeddings.projection", width, 3, PATCH, PATCH)
    add("layernorm", width, mean=1, gain=0.2)
    for number in range(config["num_hidden_layers"]):
        block = f"encoder.layer.{number}"
        for part in ("attention.query", "attention.key", "attention.value", "output.dense"):
            add(f"{block}.attention.{part}", width, width, gain=1.5)
        add(f"{block}.mlp.fc1", hidden, width)
        add(f"{block}.mlp.fc2", width, hidden)
        for half in (1, 2):
            add(f"{block}.norm{half}", width, mean=1, gain=0.2)
            weights[f"{block}.layer_scale{half}.lambda1"] = rng.uniform(0.3, 1, width)
    return weights


def safetensors(weights, kind="F32"):
    header, data = {}, b""
    for name, values in weights.items():
        stored = values.astype("<f2" if kind == "F16" else "<f4")
        stored = (stored.view("<u4") >> 16).astype("<u2") if kind == "BF16" else stored
        offsets = [len(data), len(data) + stored.nbytes]
        header[name] = {"dtype": kind, "shape": values.shape, "data_offsets": offsets}
        data += stored.tobytes()
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def read_safetensors(data):
    """Of float32 values."""
    (length,) = struct.unpack_from("<Q", data)
    values = memoryview(data)[8 + length :]
    return {
        name: np.frombuffer(values[slice(*entry["data_offsets"])], "<f4").reshape(entry["shape"])
        for name, entry in json.loads(data[8 : 8 + length]).items()
        if "dtype" in entry
    }


def write_network(folder, config=CONFIG, seed=0, kind="F32"):
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "model.safetensors").write_bytes(safetensors(draw_weights(config, seed), kind))
    return folder


def store_backbone(db, folder, name="net"):
    rows(
        db, "REPLACE INTO scene_model(name, data) VALUES (?, scene_backbone(?))", name, str(folder)
    )


def bicubic(to, source):
    """Keys's kernel with a = -0.75, as PyTorch has it."""
    weights = np.zeros((to, source))
    for row in range(to):
        place = (row + 0.5) * source / to - 0.5
        for tap in range(math.floor(place) - 1, math.floor(place) + 3):
            x = abs(tap - place)
            weight = 1.25 * x**3 - 2.25 * x**2 + 1 if x < 1 else -0.75 * (x - 1) * (x - 2) ** 2
            weights[row, min(max(tap, 0), source - 1)] += weight
    return weights


def tokens_of(picture, weights, config=CONFIG, mean=MEAN, spread=SPREAD):
    """The class token and the patches, after two thirds of the blocks and after all."""
    width, heads = config["hidden_size"], config["num_attention_heads"]
    blocks, side = config["num_hidden_layers"], config["image_size"] // PATCH
    across, down = picture.width // PATCH, picture.height // PATCH

    def linear(name, x):
        return x @ weights[f"{name}.weight"].reshape(-1, x.shape[1]).T + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    pixels = (np.asarray(picture) / 255 - mean) / spread
    patches = pixels.reshape(down, PATCH, across, PATCH, 3).transpose(0, 2, 4, 1, 3)
    x = linear("embeddings.patch_embeddings.projection", patches.reshape(down * across, -1))
    [positions] = weights["embeddings.position_embeddings"]
    grid = bicubic(across, side) @ positions[1:].reshape(side, side, width)
    x += (bicubic(down, side) @ grid.reshape(side, -1)).reshape(-1, width)
    x = np.vstack([weights["embeddings.cls_token"][0] + positions[0], x])
    depths = []
    for number in range(blocks):
        block = f"encoder.layer.{number}"
        normal = norm(f"{block}.norm1", x)
        query, key, value = (
            linear(f"{block}.attention.attention.{part}", normal)
            .reshape(len(x), heads, -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        logits = query @ key.swapaxes(1, 2) / math.sqrt(width / heads)
        shares = np.exp(logits - logits.max(2, keepdims=True))
        mixed = (shares / shares.sum(2, keepdims=True) @ value).swapaxes(0, 1).reshape(x.shape)
        mixed = linear(f"{block}.attention.output.dense", mixed)
        x = x + weights[f"{block}.layer_scale1.lambda1"] * mixed
        wide = linear(f"{block}.mlp.fc1", norm(f"{block}.norm2", x))
        wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = x + weights[f"{block}.layer_scale2.lambda1"] * linear(f"{block}.mlp.fc2", wide)
        depths.append(norm("layernorm", x))
    return np.hstack([depths[round(2 * blocks / 3) - 1], depths[-1]])


def unpack(data, width=CONFIG["hidden_size"]):
    """A row of scene_embedding, by the layout in the manual: its grid, and its tokens."""
    across, down = struct.unpack_from("<2i", data, 16)
    class_token, mean = np.frombuffer(data, "<f4", 4 * width, 24).reshape(2, -1)
    runs = np.frombuffer(data, [("step", "<u2"), ("halves", "u1", 16)], offset=24 + 16 * width)
    steps = (runs["step"].astype("<u4") << 16).view("<f4")
    levels = np.hstack([runs["halves"] & 15, runs["halves"] >> 4]) - 7.5
    patches = (levels * steps[:, None]).reshape(across * down, -1)[:, : 2 * width] + mean
    return (across, down), np.vstack([class_token, patches])


def cosines(a, b):
    return (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)
