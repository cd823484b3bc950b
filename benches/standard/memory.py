#!/usr/bin/env python3
"""Peak memory of rddsh and of Polars on each standard job, each in a process of its own: memory.py DATA."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
RDDSH = Path(os.environ.get("RDDSH", "target/release/rddsh")).resolve()
POLARS = "import compare, pathlib, sys; compare.polars_over(pathlib.Path(sys.argv[2]))(pathlib.Path(sys.argv[1]).read_text())"


def peak_mib(*command: str | Path) -> int | None:
    """Nothing if it fails, as Polars does for a job that it cannot plan."""
    child = subprocess.Popen(command, cwd=HERE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    return None if status else usage.ru_maxrss // 1024


def main() -> None:
    data = Path(sys.argv[1]).resolve()
    print(f"{'job':15} {'rddsh':>7} {'Polars':>7}  peak MiB")
    for job in sorted(HERE.glob("jobs/*.rddsh")):
        ours = peak_mib(RDDSH, job, data) or sys.exit(f"{job} failed")
        theirs = peak_mib(sys.executable, "-B", "-c", POLARS, job.with_suffix(".sql"), data)
        print(f"{job.stem:15} {ours:7} {theirs or '-':>7}")


if __name__ == "__main__":
    main()
