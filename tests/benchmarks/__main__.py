"""`python -m tests.benchmarks [NAME...]` runs every benchmark, or those whose names contain a NAME."""

import compileall
import importlib
import sys
from pathlib import Path

import hydrogui
from tests.benchmarks.measure import BenchmarkSkippedError


def main(name_filters):
    compileall.compile_dir(Path(hydrogui.__file__).parent, quiet=1)  # as installation does
    failure_count = 0
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        name = path.stem.removeprefix("bench_")
        if name_filters and not any(part in name for part in name_filters):
            continue
        print(f"\n{name}")
        try:
            for measurement in importlib.import_module(f"tests.benchmarks.{path.stem}").run_benchmark():
                bounds = (("≥", measurement.at_least), ("≤", measurement.at_most))
                target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
                status = "FAILED" if measurement.is_out_of_bounds else ""
                print(
                    f"  {measurement.name:72} {measurement.value:9.4g} {measurement.unit:3} {target} {status}".rstrip(),
                    flush=True,
                )
                failure_count += measurement.is_out_of_bounds
        except BenchmarkSkippedError as reason:
            print(f"  skipped: {reason}")
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
