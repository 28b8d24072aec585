"""Finds a pretrained network in a folder or on the Hugging Face hub.

As a program, it prints the folder of the DINOv2 network that its argument names.
"""

import functools
import json
import os
import sys
from pathlib import Path

DEFAULT = "facebook/dinov2-small"


class UnreachableError(Exception):
    """Its message says what goes unchecked."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} could not be fetched, so no pretrained network has checked the labels. "
            "The built-in features were used, which miss more wrong labels"
        )


@functools.cache
def announce(name: str) -> None:
    print(f"Fetching {name} from the Hugging Face hub, once.", file=sys.stderr, flush=True)


def fetch(name: str, file: str) -> Path:
    """The hub is asked only for what is not on this machine."""
    if Path(name).is_dir():
        return Path(name, file)
    # The library reads these as it loads.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "0" if sys.stderr.isatty() else "1")
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, file, local_files_only=True))
    except errors.LocalEntryNotFoundError:
        announce(name)
    try:
        return Path(hf_hub_download(name, file))
    except Exception as error:
        # Whatever keeps the default away, such as a proxy, is no mistake of the user's.
        if name == DEFAULT or isinstance(error, errors.LocalEntryNotFoundError):
            raise UnreachableError(name) from error
        raise ValueError(f"'{name}' is no folder, and the hub gives no {file} for it") from error


def backbone_folder(name: str) -> Path | None:
    """The folder for scene_backbone, or None for an architecture that it does not read."""
    config = json.loads(fetch(name, "config.json").read_bytes())
    if config.get("model_type") != "dinov2" or config.get("use_swiglu_ffn"):
        return None
    fetch(name, "preprocessor_config.json")
    return fetch(name, "model.safetensors").parent


if __name__ == "__main__":
    try:
        print(backbone_folder(sys.argv[1]) or sys.exit(f"'{sys.argv[1]}' is no DINOv2 network"))
    except UnreachableError as unreachable:
        print(f"Note: {unreachable}.", file=sys.stderr)
    except (OSError, ValueError) as failure:
        sys.exit(str(failure))
