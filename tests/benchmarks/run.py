"""Prints the figures of docs/benchmarks.md. Usage: run.py BUILD DATA [NAME...]"""

import os
import sys
from pathlib import Path


def main(build, data, *names):
    os.environ["SCENE_LIBRARY"] = str(Path(build, "scene.so").resolve())
    os.environ["SCENE_DATA"] = str(Path(data).resolve())
    root = Path(__file__).resolve().parents[2]
    sys.path[:0] = [str(root / "tests/sql"), str(root / "samples")]
    # These read the environment as they load.
    import boxes
    import choosing
    import detectors
    import formats
    import labelling
    import labels
    import mistakes
    import reviewing
    import runtimes
    import second_day
    import seeing
    import sweep
    import tagging
    import topics
    import whole_job

    modules = (
        labelling,
        seeing,
        runtimes,
        boxes,
        labels,
        choosing,
        mistakes,
        detectors,
        topics,
        tagging,
        formats,
        second_day,
        reviewing,
        sweep,
        whole_job,
    )
    benchmarks = {work.__name__: work for module in modules for work in module.BENCHMARKS}
    if unknown := set(names) - set(benchmarks):
        sys.exit(f"unknown benchmark {', '.join(unknown)}; there are {', '.join(benchmarks)}")
    for name in names or benchmarks:
        print(f"\n== {name}", flush=True)
        benchmarks[name]()


if __name__ == "__main__":
    main(*sys.argv[1:])
