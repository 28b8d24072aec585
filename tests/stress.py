"""The checks that take too long for every change. docs/durability.md describes them."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMPILER = "clang++-22"
# The fuzzer uses the first build too, and needs its counters.
SANITIZERS = {
    "address": (
        "asan",
        "-fsanitize=address,undefined -fno-sanitize-recover=all "
        "-fsanitize-coverage=inline-8bit-counters,pc-table",
    ),
    "thread": ("tsan", "-fsanitize=thread"),
}


def run(*command, cwd=ROOT, **environment):
    subprocess.run(command, check=True, cwd=cwd, env={**os.environ, **environment})


def pytest(*arguments, **environment):
    run(sys.executable, "-B", "-m", "pytest", "-q", *arguments, **environment)


def runtime_of(sanitizer):
    name = f"libclang_rt.{SANITIZERS[sanitizer][0]}-{os.uname().machine}.so"
    return Path(subprocess.check_output([COMPILER, f"-print-file-name={name}"], text=True).strip())


def built(options, sanitizer, *targets):
    folder = options.build / sanitizer
    linking = f"-shared-libsan -Wl,-rpath,{runtime_of(sanitizer).parent}"
    # Clang would take the distribution's standard library, which may be older than GCC's.
    libgcc = subprocess.check_output(["g++", "-print-libgcc-file-name"], text=True)
    flags = f"--gcc-install-dir={Path(libgcc).parent} -O1 -DNDEBUG -gline-tables-only"
    settings = {
        "CMAKE_CXX_COMPILER": COMPILER,
        "CMAKE_BUILD_TYPE": "Sanitized",
        "CMAKE_CXX_FLAGS": f"{flags} {SANITIZERS[sanitizer][1]}",
        "CMAKE_EXE_LINKER_FLAGS": linking,
        "CMAKE_MODULE_LINKER_FLAGS": linking,
        "SCENE_TESTS": "ON",
    }
    defined = [f"-D{name}={value}" for name, value in settings.items()]
    run("cmake", "-S", ROOT, "-B", folder, "--log-level=WARNING", *defined)
    run("cmake", "--build", folder, "--parallel", str(options.jobs), "--target", "scene", *targets)
    return folder


def sanitized(options):
    folder = built(options, options.check, "core_tests")
    if not options.names:
        run(folder / "tests/core_tests", "--gtest_brief=1", TSAN_OPTIONS="halt_on_error=1")
    # A browser does not start with a sanitizer loaded into it.
    if browser := shutil.which("chromium"):
        (folder / "chromium").write_text(f'#!/bin/sh\nunset LD_PRELOAD\nexec {browser} "$@"\n')
        (folder / "chromium").chmod(0o755)
    # Python leaks by design, so leaks are left to the program above and to the fuzzer.
    pytest(
        "--capture=sys",
        *options.names,
        PATH=f"{folder}:{os.environ['PATH']}",
        LD_PRELOAD=str(runtime_of(options.check)),
        SCENE_LIBRARY=str(folder / "scene.so"),
        ASAN_OPTIONS="detect_leaks=0",
        TSAN_OPTIONS="halt_on_error=1",
    )


def kills(options):
    pytest(
        "--capture=no",
        "tests/sql/test_durability.py::test_kills",
        SCENE_KILLS="200",
        SCENE_LIBRARY=str(options.build / "scene.so"),
    )


def write_dictionary(path, inputs):
    words = {word for data in inputs for word in re.findall(rb"[A-Za-z_]{3,20}", data[:4000])}
    words |= {b"-1", b"1e9", b"999999999", b"0.5", b"null", b"[]", b"{}", b"../"}
    path.write_bytes(b"".join(b'"%s"\n' % word for word in sorted(words)))


def fuzz(options):
    folder = built(options, "address", "fuzzer")
    os.environ["SCENE_LIBRARY"] = str(options.build / "scene.so")
    sys.path[:0] = [str(ROOT / "tests/sql"), str(ROOT / "tests/fuzz")]
    # These read the environment as they load.
    import seeds
    from support import write_files

    for group in options.names or seeds.GROUPS:
        files, inputs = seeds.GROUPS[group]()
        work = write_files(
            folder / "fuzz" / group,
            {
                **seeds.SURROUNDINGS,
                **{f".inputs/seed{number}": data for number, data in enumerate(inputs)},
                "corpus.sqlite": seeds.FIXTURE.read_bytes(),
            },
        )
        write_dictionary(work / ".words", inputs)
        run(
            folder / "tests/fuzzer",
            ".inputs",
            "-dict=.words",
            f"-max_total_time={options.seconds}",
            # A picture at the limit is allowed, and takes this much under a sanitizer.
            "-rss_limit_mb=4000",
            "-timeout=120",
            "-print_final_stats=1",
            cwd=work,
            LD_PRELOAD=str(runtime_of("address")),
            SCENE_LIBRARY=str(folder / "scene.so"),
            SCENE_FUZZ_FILES=" ".join(files),
        )


def main():
    checks = {"address": sanitized, "thread": sanitized, "kills": kills, "fuzz": fuzz}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("names", nargs="*", help="test files, or groups to fuzz; all by default")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="has scene.so")
    parser.add_argument("--seconds", type=int, default=600, help="for each group that is fuzzed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="for compiling")
    options = parser.parse_args()
    options.build = options.build.resolve()
    try:
        checks[options.check](options)
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{failure.cmd[0]} failed with status {failure.returncode}")


if __name__ == "__main__":
    main()
