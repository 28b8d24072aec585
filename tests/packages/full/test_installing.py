"""pip install, in a new environment away from the checkout."""

import json
import sys
import zipfile

import pytest
from programs import BUILD, run
from support import ROOT

# What manylinux lets a wheel take from the system.
SYSTEM = ("linux-vdso", "ld-linux", "libc.", "libdl.", "libm.", "libgcc_s.", "libstdc++.", "libz.")


@pytest.fixture
def wheel():
    [path] = BUILD.glob("dist/*manylinux*.whl")
    return path


def install_and_audit(source, dataset, folder):
    run(sys.executable, "-m", "venv", folder / "env")
    run(folder / "env/bin/pip", "install", source)
    printed = run(folder / "env/bin/sqlite-scene", "audit", dataset, "--json", cwd=folder).stdout
    assert "wrong_label" in {finding["kind"] for finding in json.loads(printed)["findings"]}


def test_the_wheel_brings_all_its_libraries(wheel, dataset, tmp_path):
    install_and_audit(wheel, dataset, tmp_path)
    [library] = tmp_path.glob("env/lib/*/site-packages/sqlite_scene/scene.so")
    loaded = run("ldd", library).stdout.splitlines()
    outside = [line for line in loaded if "sqlite_scene.libs" not in line]
    assert [line for line in outside if not any(name in line for name in SYSTEM)] == []


def test_the_wheel_has_the_terms_of_what_it_bundles(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    terms = " ".join(name for name in names if "/licenses/" in name)
    for part in (
        "/LICENSE",
        "liblept",
        "libexif",
        "libopencv-core",
        "libjbig",
        "/GPL-2",
        "/LGPL-2.1",
    ):
        assert part in terms


def test_a_git_url(dataset, tmp_path):
    install_and_audit(f"git+{ROOT.as_uri()}", dataset, tmp_path)
