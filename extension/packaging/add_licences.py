"""Adds to a repaired wheel the terms of every Debian package whose code it holds."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

COMPILED_IN = ("libeigen3-dev", "libopencv-core-dev", "libopencv-imgproc-dev", "nlohmann-json3-dev")
COMMON_LICENCES = Path("/usr/share/common-licenses")


def query(*arguments: str) -> str:
    return subprocess.check_output(["dpkg-query", *arguments], text=True)


def package_of(library: Path) -> str:
    """auditwheel puts a hash in the name of each library that it bundles."""
    original = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name)
    return query("--search", f"*/{original}").split(":")[0]


def add_licences(unpacked: Path) -> None:
    [metadata] = unpacked.glob("*.dist-info")
    folder = metadata / "licenses/bundled"
    folder.mkdir()
    for package in {*COMPILED_IN, *map(package_of, unpacked.glob("sqlite_scene.libs/*"))}:
        terms = Path("/usr/share/doc", package, "copyright").read_text("utf-8")
        name = query("--show", "--showformat=${Package}_${Version}\n", package).split()[0]
        (folder / f"{name.replace(':', '%3a')}.txt").write_text(terms, "utf-8")
        # Debian's files refer to the usual texts, and do not hold them.
        for text in COMMON_LICENCES.iterdir():
            if str(text) in terms:
                shutil.copyfile(text, folder / text.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("folder", type=Path, help="where the new wheel goes")
    arguments = parser.parse_args()
    wheel_tool = [sys.executable, "-m", "wheel"]
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*wheel_tool, "unpack", "-d", scratch, arguments.wheel], check=True)
        [unpacked] = Path(scratch).iterdir()
        add_licences(unpacked)
        subprocess.run([*wheel_tool, "pack", "-d", arguments.folder, unpacked], check=True)


if __name__ == "__main__":
    main()
