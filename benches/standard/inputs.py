#!/usr/bin/env python3
"""Write the inputs of the standard jobs: inputs.py FOLDER [--seed N]. Needs tpchgen-cli, numpy and polars."""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl


def labels(prefix: str, numbers: np.ndarray, width: int) -> pl.Series:
    return prefix + pl.Series(numbers).cast(pl.String).str.zfill(width)


def groups(random: np.random.Generator, rows: int = 5_000_000) -> pl.DataFrame:
    """The shape of the H2O group-by benchmark's table."""
    def up_to(most: int) -> np.ndarray:
        return random.integers(1, most + 1, rows)

    return pl.DataFrame({
        "id1": labels("id", up_to(100), 3), "id2": labels("id", up_to(100), 3), "id3": labels("id", up_to(rows // 100), 10),
        "id4": up_to(100), "id5": up_to(100), "id6": up_to(rows // 100),
        "v1": up_to(5), "v2": up_to(15), "v3": random.uniform(0, 100, rows).round(6),
    })


def stations(random: np.random.Generator, rows: int = 20_000_000) -> pl.DataFrame:
    """The shape of the One Billion Row Challenge's file."""
    letters = list("abcdefghijklmnopqrstuvwxyzéü ")
    names = pl.Series(["S" + "".join(random.choice(letters, random.integers(2, 20))) + "a" for _ in range(413)])
    picked = random.integers(0, len(names), rows)
    degrees = random.uniform(-10, 30, len(names))[picked] + random.normal(0, 10, rows)
    return pl.DataFrame({"name": names.gather(picked), "degrees": degrees.round(1)})


def events(random: np.random.Generator, rows: int = 1_000_000) -> pl.DataFrame:
    """Nested events, of which a job reads a few fields."""
    def one_of(*words: str) -> pl.Series:
        return pl.Series(words).gather(np.minimum(random.geometric(0.4, rows), len(words)) - 1)

    flat = pl.DataFrame({
        "user": labels("user:", random.zipf(1.2, rows) % 200_000, 12), "time": 1_790_000_000_000 + random.integers(0, 86_400_000, rows),
        "kind": one_of("commit", "identity", "account"), "action": one_of("create", "delete", "update"),
        "collection": one_of("like", "follow", "post", "repost", "block", "profile"), "lang": one_of("en", "ja", "pt", "de"),
        "text": labels('a line of "quoted" text that goes on for a while, café and all, number ', random.integers(0, 10**9, rows), 9),
        "revision": labels("r", random.integers(0, 10**12, rows), 12),
    })
    record = pl.struct("text", langs=pl.concat_list("lang"))
    return flat.select("user", "time", "kind", change=pl.struct("revision", "action", "collection", record=record))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    tpchgen = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run([tpchgen, "parquet", "--scale-factor", "1", "--output-dir", args.folder], check=True)
    random = np.random.default_rng(args.seed)
    groups(random).write_csv(args.folder / "groups.csv")
    stations(random).write_csv(args.folder / "stations.txt", separator=";", include_header=False)
    events(random).write_ndjson(args.folder / "events.jsonl")


if __name__ == "__main__":
    main()
