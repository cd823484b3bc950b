#!/usr/bin/env python3
"""Time TPC-H 6 from an S3 server on loopback, behind some delay, on rddsh and Polars: store.py DATA.

DATA holds lineitem.parquet. The server is rclone's ($RCLONE, default target/ci-rclone/bin/rclone, which .ci/stores
installs). rddsh ($RDDSH, default target/release/rddsh) is timed as a whole process and Polars warm; each time is the
best of --runs. Exits with status 1 if the answers differ, or if rddsh fetches more than 1.2 times the bytes of the
query's columns or takes more than 1.25 times as long as Polars.
"""

import argparse
import json
import math
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

RDDSH = Path(os.environ.get("RDDSH", "target/release/rddsh")).resolve()
RCLONE = Path(os.environ.get("RCLONE", "target/ci-rclone/bin/rclone")).resolve()
JOB = Path(__file__).resolve().parent / "standard/jobs/tpch-06.rddsh"
COLUMNS = {"l_shipdate", "l_discount", "l_quantity", "l_extendedprice"}
KEY, SECRET = "made-up-key", "made-up-secret"


class Delay:
    """A relay that holds each request back, and counts them and the bytes of their answers."""

    def __init__(self, server_port: int, seconds: float) -> None:
        self.server_port, self.seconds = server_port, seconds
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.requests: list[int] = []
        self.answers: list[int] = []
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        while True:
            client = self.listener.accept()[0]
            server = socket.create_connection(("127.0.0.1", self.server_port))
            for arguments in (client, server, self.seconds, self.requests), (server, client, 0, self.answers):
                threading.Thread(target=self.relay, args=arguments, daemon=True).start()

    @staticmethod
    def relay(source: socket.socket, sink: socket.socket, delay: float, sizes: list[int]) -> None:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        buffer = memoryview(bytearray(1 << 12 if delay else 1 << 19))
        with suppress(OSError):
            while size := source.recv_into(buffer):
                sizes.append(size)
                if delay:
                    time.sleep(delay)
                elif buffer[:12] == b"HTTP/1.1 200" and b"Content-Range" in bytes(buffer[: min(size, 2048)]):
                    # rclone gives a range the wrong status, which Polars refuses.
                    buffer[9:12] = b"206"
                sink.sendall(buffer[:size])
            sink.shutdown(socket.SHUT_WR)


@dataclass
class Run:
    seconds: float
    revenue: float
    fetched: int
    requests: int


def best(runs: int, delay: Delay, work: Callable[[], float]) -> Run:
    def run() -> Run:
        delay.requests.clear()
        delay.answers.clear()
        start = time.perf_counter()
        revenue = work()
        return Run(time.perf_counter() - start, revenue, sum(delay.answers), len(delay.requests))

    return min((run() for _ in range(runs)), key=lambda run: run.seconds)


def rddsh() -> float:
    done = subprocess.run([RDDSH, "--format", "json", JOB, "s3://tpch"], check=True, stdout=subprocess.PIPE)
    return float(json.loads(done.stdout.splitlines()[-1])["value"])


def polars() -> float:
    tables = {"lineitem": pl.scan_parquet("s3://tpch/lineitem.parquet")}
    return float(pl.SQLContext(tables).execute(JOB.with_suffix(".sql").read_text()).collect(engine="streaming").item())


def column_bytes(file: Path) -> int:
    footer = pq.read_metadata(file)
    chunks = (footer.row_group(group).column(at) for group in range(footer.num_row_groups) for at in range(footer.num_columns))
    return sum(chunk.total_compressed_size for chunk in chunks if chunk.path_in_schema in COLUMNS)


def compare(server: "subprocess.Popen[str]", delay_seconds: float, runs: int) -> tuple[Run, Run]:
    port = next(int(found[1]) for line in server.stderr or [] if (found := re.search(r"127\.0\.0\.1:(\d+)", line)))
    delay = Delay(port, delay_seconds)
    # With no other variables, neither engine can reach another address.
    os.environ.clear()
    os.environ.update(AWS_ENDPOINT_URL=f"http://127.0.0.1:{delay.listener.getsockname()[1]}", AWS_ALLOW_HTTP="true")
    os.environ.update(AWS_REGION="us-east-1", AWS_ACCESS_KEY_ID=KEY, AWS_SECRET_ACCESS_KEY=SECRET)
    os.environ.update(AWS_CONFIG_FILE=os.devnull, AWS_SHARED_CREDENTIALS_FILE=os.devnull, AWS_EC2_METADATA_DISABLED="true")
    return best(runs, delay, rddsh), best(runs, delay, polars)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--delay", type=float, default=30, help="milliseconds for each request")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as buckets:
        (Path(buckets) / "tpch").symlink_to(args.data.resolve())
        command = [str(RCLONE), "serve", "s3", buckets, "--config", os.devnull, "--addr", "127.0.0.1:0", "--copy-links"]
        with subprocess.Popen([*command, "--auth-key", f"{KEY},{SECRET}"], env={}, stderr=subprocess.PIPE, text=True) as server:
            try:
                ours, theirs = compare(server, args.delay / 1000, args.runs)
            finally:
                server.terminate()
    needed = column_bytes(args.data / "lineitem.parquet")
    print(f"{'':7} {'seconds':>8} {'MB':>7} {'requests':>9}  times the columns' bytes")
    for name, run in ("rddsh", ours), ("Polars", theirs):
        print(f"{name:7} {run.seconds:8.3f} {run.fetched / 1e6:7.1f} {run.requests:9}  {run.fetched / needed:.2f}")
    agree = math.isclose(ours.revenue, theirs.revenue, rel_tol=1e-6)
    print(f"rddsh takes {ours.seconds / theirs.seconds:.2f} times as long" + ("" if agree else "; its answer is WRONG"))
    return 0 if agree and ours.fetched <= 1.2 * needed and ours.seconds <= 1.25 * theirs.seconds else 1


if __name__ == "__main__":
    sys.exit(main())
