#!/usr/bin/env python3
"""Time the prompt on Spark beside spark-shell's: prompt.py RDDSH [STATEMENTS]

Both run on local[2] in a pseudo-terminal, with the Spark at SPARK_HOME. It times the first prompt, small actions once
each shell is warm, and then a long session of rddsh's in which every statement is compiled.
"""

import os
import pty
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

OPTIONS = ["--conf", "spark.ui.enabled=false"]
WARM_UP = 10
ACTIONS = 20


class Shell:
    def __init__(self, command: list[str], prompt: str, folder: str) -> None:
        self.prompt = prompt
        self.terminal, other_end = pty.openpty()
        # A dumb terminal echoes each line once, and the history file is not the user's.
        environment = {**os.environ, "TERM": "dumb", "XDG_DATA_HOME": folder}
        start = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=other_end, stdout=other_end, stderr=other_end, env=environment,
                                        cwd=folder, start_new_session=True)
        os.close(other_end)
        self.read_to_prompt()
        self.seconds_to_prompt = time.perf_counter() - start

    def read_to_prompt(self) -> str:
        text = ""
        while self.prompt not in text:
            text += os.read(self.terminal, 1 << 16).decode(errors="replace")
        return text

    def time(self, line: str, expected: object) -> float:
        start = time.perf_counter()
        os.write(self.terminal, f"{line}\n".encode())
        text = self.read_to_prompt()
        seconds = time.perf_counter() - start
        if not re.search(rf"(\n|= ){expected}\s", text):
            sys.exit(f"{line} did not give {expected}:\n{text}")
        return seconds

    def close(self) -> None:
        os.write(self.terminal, b":quit\n")
        self.process.wait()


def new_action(shell: Shell, n: int) -> float:
    """Each has another text, so each is compiled."""
    return shell.time(f"numbers.map(x => (x % {n + 2}, x)).reduceByKey(_ + _).count()", n + 2)


def show(what: str, seconds: list[float]) -> None:
    print(f"{what:<44}{1000 * statistics.median(seconds):8.0f} ms", flush=True)


def small_actions(name: str, shell: Shell) -> None:
    show(f"{name}: the first prompt", [shell.seconds_to_prompt])
    first = shell.time("val numbers = sc.parallelize(1 to 1000, 2); numbers.count()", 1000)
    show(f"{name}: the first result", [shell.seconds_to_prompt + first])
    show(f"{name}: a new small action", [new_action(shell, n) for n in range(WARM_UP + ACTIONS)][WARM_UP:])
    show(f"{name}: the same action again", [shell.time("numbers.count()", 1000) for _ in range(ACTIONS)])


def main() -> None:
    rddsh, statements = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 500
    # The driver's own classes are compiled once for each Spark.
    subprocess.run([str(rddsh), "--spark", "local[1]", *OPTIONS, "-e", "()"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        shell = Shell([f"{os.environ['SPARK_HOME']}/bin/spark-shell", "--master", "local[2]", *OPTIONS], "scala> ", folder)
        small_actions("spark-shell", shell)
        shell.close()
        shell = Shell([str(rddsh), "--spark", "local[2]", *OPTIONS], "rddsh> ", folder)
        small_actions("rddsh", shell)
        seconds = [shell.time(f"r{n} = numbers.filter(_ > {n % 900}); r{n}.count()", 1000 - n % 900) for n in range(statements)]
        shell.close()
    fifth = max(1, statements // 5)
    for start in range(0, statements, fifth):
        show(f"rddsh: statements {start + 1} to {start + fifth}", seconds[start:start + fifth])


if __name__ == "__main__":
    main()
