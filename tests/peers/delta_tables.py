"""Writes examples/stock and the tables in tests/delta with the deltalake package, and records the rows that it reads."""

import json
import shutil
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake

PROJECT = Path(__file__).resolve().parents[2]
TABLES = PROJECT / "tests/delta"


def as_rddsh_prints(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat() + "Z"
    return float(value) if isinstance(value, Decimal) else str(value)


def record(table: Path) -> None:
    """A line for each version."""
    versions = [DeltaTable(table, version=n).to_pyarrow_table() for n in range(DeltaTable(table).version() + 1)]
    lines = [json.dumps(rows.sort_by("id").to_pylist(), default=as_rddsh_prints) + "\n" for rows in versions]
    table.with_suffix(".expected.jsonl").write_text("".join(lines))


def stock(table: Path) -> None:
    write_deltalake(table, pa.table({"item": ["rope", "tar", "bait"], "n": [4, 20, 7]}))
    write_deltalake(table, pa.table({"item": ["ice", "diesel"], "n": [150, 900]}), mode="append")
    DeltaTable(table).delete("item = 'bait'")


def history(table: Path) -> None:
    """Version 3 has a checkpoint."""
    write_deltalake(table, pa.table({"id": [1, 2], "boat": [{"name": "Skua"}, None]}))
    write_deltalake(table, pa.table({"id": [3, 4], "boat": [{"name": "Tern"}, {"name": None}]}), mode="append")
    wider = pa.table({"id": [5], "boat": [{"name": "Auk", "crew": 3}], "tags": [["new", None]]})
    write_deltalake(table, wider, mode="append", schema_mode="merge")
    DeltaTable(table).delete("id = 2")
    DeltaTable(table).create_checkpoint()
    DeltaTable(table).update(updates={"id": "40"}, predicate="id = 4")
    record(table)

    # The same checkpoint in pieces, from which the tests make the other kinds.
    actions = pq.read_table(table / f"_delta_log/{3:020}.checkpoint.parquet")
    files = actions.filter(actions["add"].is_valid())
    pieces = {"first": files.slice(0, 1), "others": files.slice(1), "rest": actions.filter(actions["add"].is_null())}
    for name, piece in pieces.items():
        kept = ["protocol", "metaData"] if name == "rest" else ["add"]
        pq.write_table(piece.select(kept), TABLES / f"checkpoint-{name}.parquet", store_schema=False, write_statistics=False)


def partitioned(table: Path) -> None:
    moment = datetime(2026, 3, 4, 10, 30, 0, 250001, tzinfo=UTC)
    values = {
        "text": pa.array(["a b/%2F+é=:", "007", None]),
        "whole": pa.array([-5, 127, None], pa.int8()),
        "amount": pa.array([Decimal("12.50"), Decimal("0.01"), None], pa.decimal128(5, 2)),
        "share": pa.array([-0.25, 1e10, None]),
        "flag": pa.array([True, False, None]),
        "day": pa.array([date(2026, 3, 4), date(1969, 12, 31), None]),
        "at": pa.array([moment, moment.replace(microsecond=0), None], pa.timestamp("us", "UTC")),
        "clock": pa.array([moment.replace(tzinfo=None), None, None], pa.timestamp("us")),
    }
    # A table for every two, as folders with long names cannot be checked out everywhere.
    names = list(values)
    for at in range(0, len(names), 2):
        own, pair = table.with_name(f"{table.name}-{names[at]}"), names[at : at + 2]
        write_deltalake(own, pa.table({pair[0]: values[pair[0]], "id": [1, 2, 3], pair[1]: values[pair[1]]}), partition_by=pair)
        record(own)


if __name__ == "__main__":
    for old in (TABLES, PROJECT / "examples/stock"):
        shutil.rmtree(old, ignore_errors=True)
    stock(PROJECT / "examples/stock")
    history(TABLES / "history")
    partitioned(TABLES / "by")
