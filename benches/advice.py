#!/usr/bin/env python3
"""Show that the cure of each rule that rewrites lines pays: advice.py RDDSH [ROWS]

Each case is a wasteful script. It is timed as it is, and again with the edits that `:advise` gives for it. The
answers must be equal, and the cure must cost less in what its rule promises. The exit code is 1 if one does not.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

RUNS = 3
START = """
big = parallelize(1 to {rows}, 8).map(n => (n % 5000, n))
few = parallelize(1 to {rows} / 20, 8).map(n => (n % 5000, n))
sales = parallelize(1 to {rows}, 8).map(n => (shop = n % 16, item = n % 5000, pence = n % 900, note = "note " + n))
"""
COSTLY = "(1 to 40).map(i => (n * i).toString.size).sum"


@dataclass
class Case:
    rule: str
    # It binds `out`, which advice is asked on, and `answer`.
    script: str
    # A cure that spreads work saves time on the clock, and no CPU. One that saves a shuffle may save only its memory.
    saves: Literal["cpu", "clock", "memory"] = "cpu"


@dataclass
class Cost:
    cpu: float
    clock: float
    memory: float


CASES = [
    Case("group-then-aggregate", "out = big.groupByKey().mapValues(_.sum)\nanswer = out.values.sum"),
    Case("group-for-summary", "out = sales.groupBy(_.item).mapValues(rows => rows.map(_.pence).sum)\nanswer = out.values.sum"),
    Case(
        "dropped-partitioner",
        "out = big.map(_.swap).reduceByKey(_ + _).map((k, v) => (k, v * 2)).reduceByKey(_ + _)\nanswer = out.values.sum",
    ),
    Case("late-filter", "out = big.map(_.swap).reduceByKey(_ + _).filter((k, v) => k % 100 == 0)\nanswer = out.values.sum"),
    Case("sort-for-take", "out = big.sortBy(_._2 * 7919 % 100000007)\nanswer = out.take(10)"),
    Case("starving-coalesce", f"out = few.values.map(n => {COSTLY}).coalesce(1)\nanswer = out.sum", "clock"),
    Case("computed-twice", f"out = few.values.map(n => {COSTLY})\nanswer = (out.sum, out.max, out.min)"),
    Case("computed-twice", 'out = csv("sales.csv").map(_.pence)\nanswer = (out.sum, out.max, out.min)'),
    Case("unread-cache", "out = big.mapValues(n => (n, n + 1, n + 2)).cache()\nanswer = out.keys.sum", "memory"),
    Case(
        "shuffled-each-round",
        "links = big.map(_.swap)\nout = parallelize(1 to {rows}, 8).map(n => (n, 1))\n"
        "for (i <- 1 to 6) {{\n  out = links.join(out, 8).mapValues((a, b) => (a + b) % 7)\n}}\nanswer = out.values.sum",
    ),
    Case(
        "small-join-side",
        "small = parallelize(0 until 5000, 2).map(n => (n, n * 2))\nout = big.join(small)\n"
        "answer = out.map((_, (a, b)) => a + b).sum",
        "memory",
    ),
    Case(
        "small-join-side",
        "shops = parallelize(0 until 16, 1).map(n => (id = n, rent = n * 3))\nout = sales.joinOn(shops, _.shop, _.id)\n"
        "answer = out.map(row => row.pence + row.rent + row.note.size).sum",
    ),
    Case(
        "skewed-key",
        "out = few.map((_, n) => (if (n % 10 > 0) 1 else n, n)).join(few.map(_.swap), 8)\n"
        f"answer = out.map((_, (n, _)) => {COSTLY}).sum",
        "clock",
    ),
]
# A cache of these would cost more than it saves, so they must get no advice.
NEAR_MISSES = [
    'out = csv("sales.csv")\nanswer = (out.count, out.map(_.pence).sum, out.map(_.item).max)',
    'out = csv("sales.csv").filter(_.pence > 5)\nanswer = (out.count, out.map(_.pence).sum, out.map(_.item).max)',
]


def run(rddsh: Path, script: str) -> tuple[Any, Cost]:
    """What the script shows last, and what it costs."""
    began = time.perf_counter()
    with subprocess.Popen([rddsh, "--format", "json", "-e", script], stdout=subprocess.PIPE, text=True) as shell:
        assert shell.stdout
        lines = shell.stdout.readlines()
        _, status, usage = os.wait4(shell.pid, 0)
    if status:
        sys.exit(f"rddsh failed on\n{script}")
    return json.loads(lines[-1]), Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss / 1024)


def advice(rddsh: Path, script: str, rule: str) -> list[Any]:
    return [found for found in run(rddsh, f"{script}\n:advise out")[0]["advise"] if found["rule"] == rule]


def edited(script: str, edits: list[Any]) -> str:
    for edit in sorted(edits, key=lambda edit: (edit["start"], edit["end"]), reverse=True):
        script = script[: edit["start"]] + edit["text"] + script[edit["end"] :]
    return script


def pays(rddsh: Path, case: Case, rows: int) -> bool:
    script = (START + case.script).format(rows=rows)
    found = advice(rddsh, script, case.rule)
    if not found:
        print(f"{case.rule:22} was not advised")
        return False
    scripts = (script, edited(script, found[0]["edits"]))
    runs = [[run(rddsh, f"{version}\nanswer") for _ in range(RUNS)] for version in scripts]
    before, after = (min(getattr(cost, case.saves) for _, cost in version) for version in runs)
    verdict = "gives another answer" if runs[0][0][0] != runs[1][0][0] else "pays" if after < before else "does not pay"
    units = {"cpu": "s", "clock": "s", "memory": "MiB"}
    least = [{name: min(getattr(cost, name) for _, cost in version) for name in units} for version in runs]
    figures = ", ".join(f"{name} {least[0][name]:.2f} -> {least[1][name]:.2f} {unit}" for name, unit in units.items())
    print(f"{case.rule:22} {verdict} in {case.saves}: {figures}", flush=True)
    return verdict == "pays"


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    rddsh, rows = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 5_000_000
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        with Path("sales.csv").open("w") as sales:
            sales.write("sale,shop,item,pence,note\n")
            sales.writelines(f"{n},shop {n % 16},{n % 5000},{n % 900},note {n}\n" for n in range(rows))
        results = [pays(rddsh, case, rows) for case in CASES]
        wrongly_advised = [script for script in NEAR_MISSES if advice(rddsh, script, "computed-twice")]
    for script in wrongly_advised:
        print(f"a cache was advised for\n{script}")
    sys.exit(0 if all(results) and not wrongly_advised else 1)


if __name__ == "__main__":
    main()
