#!/usr/bin/env python3
"""Time rddsh on event logs of a million tasks: event_log.py RDDSH FOLDER [SHAPE]...

The logs are written into FOLDER, unless they are there. Their lines are Spark's own, from the example logs,
with other ids and times. Each takes about 6 GB, and `queries`, whose tasks have the metrics of a plan, about 8 GB.
"""

import heapq
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from string import Template
from typing import Any

TASKS = 1_000_000
EXECUTORS, CORES = 50, 4
# The tasks in a stage, and the stages in a job.
SHAPES = {"many-stages": (200, 5), "one-stage": (TASKS, 1), "one-job": (200, 5000), "queries": (200, 5)}
EXAMPLE = Path(__file__).parent.parent / "examples/logs/deliveries.zstd"
QUERIES = EXAMPLE.with_name("takings.zstd")
COMMANDS = [":jobs", ":stages", ":tasks", ":dag", ":timeline", ":advise", ":predict", ":executors", ":report report.html"]


def compact(event: dict[str, Any]) -> str:
    return json.dumps(event, separators=(",", ":")) + "\n"


def models(example: Path) -> dict[str, Any]:
    """The example's last event of each kind."""
    text = subprocess.run(["zstd", "-dc", example], capture_output=True, check=True, text=True).stdout
    return {event["Event"].rpartition("SparkListener")[2]: event for event in map(json.loads, text.splitlines())}


def task_template(event: dict[str, Any]) -> Template:
    """Filling in a line is much faster than writing one."""
    blanks = {"Task ID": "$id#", "Index": "$index#", "Partition ID": "$index#", "Launch Time": "$start#"}
    blanks |= {"Finish Time": "$end#", "Executor ID": "$executor"}
    event = event | {"Stage ID": "$stage#", "Task Info": event["Task Info"] | blanks}
    if "Task Metrics" in event:
        event["Task Metrics"] = event["Task Metrics"] | {"Executor Run Time": "$run#", "JVM GC Time": 0}
    return Template(compact(event).replace(':"$', ":$").replace('#"', "").replace(":$executor", ':"$executor'))


def stage_info(model: dict[str, Any], stage: int, tasks: int, has_parent: bool) -> dict[str, Any]:
    site = f"map at Big.scala:{stage % 12}"
    rdd = model["RDD Info"][0] | {"Number of Partitions": tasks, "Callsite": site}
    last, first = 2 * stage + 1, 2 * stage
    rdds = [rdd | {"RDD ID": last, "Parent IDs": [first]}, rdd | {"RDD ID": first, "Parent IDs": [first - 1] * has_parent}]
    return model | {
        "Stage ID": stage,
        "Stage Name": site,
        "Number of Tasks": tasks,
        "RDD Info": rdds,
        "Parent IDs": [stage - 1] * has_parent,
    }


def lines(tasks: int, stages: int, has_queries: bool) -> Iterator[str]:
    model, rng = models(QUERIES if has_queries else EXAMPLE), random.Random(1)
    started, ended = task_template(model["TaskStart"]), task_template(model["TaskEnd"])
    now = model["ApplicationStart"]["Timestamp"]
    yield from map(compact, [model["LogStart"], model["ApplicationStart"]])
    for executor in range(EXECUTORS):
        yield compact(
            model["ExecutorAdded"] | {"Executor ID": str(executor), "Timestamp": now, "Executor Info": {"Total Cores": CORES}}
        )
    for job in range(TASKS // tasks // stages):
        ids = range(job * stages, (job + 1) * stages)
        infos = [stage_info(model["StageSubmitted"]["Stage Info"], stage, tasks, stage > ids[0]) for stage in ids]
        job_start = {"Job ID": job, "Submission Time": now, "Stage Infos": infos, "Stage IDs": list(ids)}
        if has_queries:
            yield compact(model["SQLExecutionStart"] | {"executionId": job, "time": now})
            job_start["Properties"] = {"spark.sql.execution.id": str(job)}
        yield compact(model["JobStart"] | job_start)
        for stage, info in zip(ids, infos):
            yield compact(model["StageSubmitted"] | {"Stage Info": info})
            free = [(now + 10, core) for core in range(EXECUTORS * CORES)]
            for index in range(tasks):
                start, core = free[0]
                run = int(rng.lognormvariate(6.5, 0.5))
                heapq.heapreplace(free, (start + run + 6, core))
                fields = {"id": stage * tasks + index, "stage": stage, "index": index, "executor": core // CORES, "start": start}
                yield started.substitute(fields, end=0) + ended.substitute(fields, end=start + run + 5, run=run)
            now = max(free)[0]
            yield compact(model["StageCompleted"] | {"Stage Info": info})
        yield compact(model["JobEnd"] | {"Job ID": job, "Completion Time": now})
        if has_queries:
            yield compact(model["SQLExecutionEnd"] | {"executionId": job, "time": now})
        now += 50
    yield compact(model["ApplicationEnd"] | {"Timestamp": now})


def measure(rddsh: Path, log: Path) -> None:
    """One session, in which a printed line marks the end of each command."""
    script = "".join(f'{command}\nprintln("done")\n' for command in [f":open {json.dumps(log.name)}", *COMMANDS])
    marks = [time.perf_counter()]
    with subprocess.Popen([rddsh, "-e", script], cwd=log.parent, stdout=subprocess.PIPE, text=True) as shell:
        assert shell.stdout
        marks += [time.perf_counter() for line in shell.stdout if line == "done\n"]
        _, status, usage = os.wait4(shell.pid, 0)
    if status:
        sys.exit(f"rddsh failed on {log}")
    opening, *others = (after - before for before, after in pairwise(marks))
    megabytes = log.stat().st_size / 1e6
    print(f"{log.name}: {megabytes:.0f} MB at {megabytes / opening:.0f} MB/s; peak {usage.ru_maxrss / 1024:.0f} MiB")
    print("  " + ", ".join(f"{command.split()[0]} {seconds:.2f} s" for command, seconds in zip(COMMANDS, others)))


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    rddsh, folder = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for shape in sys.argv[3:] or SHAPES:
        log = folder / shape
        if not log.exists():
            with log.with_suffix(".part").open("w") as out:
                out.writelines(lines(*SHAPES[shape], shape == "queries"))
            log.with_suffix(".part").rename(log)
        measure(rddsh, log)


if __name__ == "__main__":
    main()
