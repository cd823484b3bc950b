#!/usr/bin/env python3
"""Time each standard job by hand and with the table verbs, in turn, and check that they agree: verbs.py DATA."""

import statistics
import sys
from pathlib import Path

from compare import agree, best, rddsh

RUNS = 5


def main() -> int:
    data, ratios, wrong = Path(sys.argv[1]).resolve(), [], []
    print(f"{'job':15} {'by hand':>8} {'verbs':>8}  times as long")
    for job in sorted(Path(__file__).with_name("verbs").glob("*.rddsh")):
        by_hand = job.parent.with_name("jobs") / job.name
        rounds = [(best(1, rddsh, by_hand, data), best(1, rddsh, job, data)) for _ in range(RUNS)]
        plain, verbs = (min(both[side][0] for both in rounds) for side in (0, 1))
        if not agree(rounds[0][0][1], rounds[0][1][1]):
            wrong.append(job.stem)
        ratios.append(verbs / plain)
        print(f"{job.stem:15} {plain:8.3f} {verbs:8.3f}  {ratios[-1]:.2f}", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}" + (f"; WRONG: {', '.join(wrong)}" if wrong else ""))
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
