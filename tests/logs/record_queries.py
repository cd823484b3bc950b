#!/usr/bin/env python3
"""Record the SQL applications, and what Spark's History Server reads in their logs. Needs pyspark, duckdb and zstd."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

import duckdb
import pyspark
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
sys.dont_write_bytecode = True
sys.path.append(str(ROOT / "examples/logs"))
import takings

PORT = 18198
SCHEMA = "sale long, day date, item int, pence int, till string"
NO_BROADCAST = {"spark.sql.autoBroadcastJoinThreshold": "-1"}
OF_THE_MACHINE = ("Classpath Entries", "System Properties", "Hadoop Properties", "JVM Information", "Metrics Properties")


def make_data(folder: str, rows: int) -> None:
    Path(folder).mkdir()
    for name in ("sales", "items", "ledger", "archive"):
        Path(folder, name).mkdir()
    duckdb.sql(f"""
        create or replace table sales as
        select i sale, date '2026-01-01' + (i % 300)::int "day", (hash(i) % 5000)::int item,
               (hash(i, 1) % 9000)::int pence, 'till ' || i % 12 till
        from range({rows}) t(i);
        copy (select i::int item, 'aisle ' || i % 20 aisle from range(5000) t(i)) to '{folder}/items/0.parquet';
        copy sales to '{folder}/archive/sales.csv.gz';
        copy (from sales limit {rows // 100}) to '{folder}/receipts' (format parquet, partition_by ("day", till));
    """)
    for part in range(4):
        duckdb.sql(f"copy (from sales where sale % 4 = {part}) to '{folder}/sales/{part}.csv'")
        duckdb.sql(f"copy (from sales where sale % 4 = {part}) to '{folder}/ledger/{part}.parquet'")


def gzipped(spark: SparkSession, folder: str) -> None:
    spark.read.csv(f"{folder}/archive", header=True, schema=SCHEMA).groupBy("day").agg(F.sum("pence")).collect()


def crumbs(spark: SparkSession, folder: str) -> None:
    spark.read.parquet(f"{folder}/receipts").agg(F.sum("pence")).collect()


def lookup(spark: SparkSession, folder: str) -> None:
    sales, items = spark.read.parquet(f"{folder}/ledger"), spark.read.parquet(f"{folder}/items")
    sales.join(items, "item").groupBy("aisle").agg(F.sum("pence"), F.max("sale")).collect()


def pairs(spark: SparkSession, folder: str) -> None:
    sales = spark.read.parquet(f"{folder}/ledger").where("sale < 400000")
    others = sales.select("item", F.col("pence").alias("other"))
    sales.join(others, "item").agg(F.sum(F.hash("pence", "other"))).collect()


def funnel(spark: SparkSession, folder: str) -> None:
    sales = spark.read.parquet(f"{folder}/ledger")
    sales.show()
    sales.repartition(2).write.mode("overwrite").json(f"{folder}/out")


def sound(spark: SparkSession, folder: str) -> None:
    spark.read.parquet(f"{folder}/ledger").createOrReplaceTempView("sales")
    spark.read.parquet(f"{folder}/items").createOrReplaceTempView("items")
    spark.sql("""
        select aisle, sum(pence) takings from sales join items using (item)
        where item > (select avg(item) from items) group by aisle order by takings
    """).collect()


def sprawl(spark: SparkSession, folder: str) -> None:
    """Some 200 operators, with a cache, shuffles that are used again, and a window."""
    items = spark.read.parquet(f"{folder}/items").cache()
    items.count()
    totals = spark.range(0, 20000, 1, 2).groupBy((F.col("id") % 5000).alias("item")).count()

    def branch(n: int) -> DataFrame:
        wanted = spark.range(n, 5000, n + 2, 1).select(F.col("id").alias("item"))
        joined = totals.join(wanted.hint("merge"), "item").join(F.broadcast(items), "item")
        return joined.groupBy("aisle").agg(F.sum("count").alias("sold"))

    ranked = F.rank().over(Window.partitionBy("aisle").orderBy("sold"))
    reduce(DataFrame.union, map(branch, range(12))).withColumn("rank", ranked).collect()


def halves(spark: SparkSession, folder: str) -> None:
    spark.range(0, 32, 1, 32).select(F.expr("reflect('java.lang.Thread', 'sleep', 500L)")).collect()


@dataclass
class App:
    log: str
    run: Callable[[SparkSession, str], None]
    # The rules that it was written to break, if it is there for its advice.
    advice: list[str] | None
    settings: dict[str, str] = field(default_factory=dict)


APPS = {
    "sprawl": App("sprawl.zstd", sprawl, None, {"spark.sql.shuffle.partitions": "2"}),
    "gzipped": App("gzipped.zstd", gzipped, ["unsplittable-input"]),
    "crumbs": App("crumbs.zstd", crumbs, ["small-files"]),
    "lookup": App("lookup.zstd", lookup, ["broadcast-candidate"], NO_BROADCAST),
    "pairs": App("pairs.zstd", pairs, ["exploding-join"], NO_BROADCAST),
    "funnel": App("funnel.zstd", funnel, ["idle-cores"]),
    "sound": App("sound.zstd", sound, []),
    "halves": App("halves.zstd", halves, [], {"spark.task.cpus": "0.5"}),
    "takings": App("../../examples/logs/takings.zstd", takings.slow, ["repeated-scan"], NO_BROADCAST),
    "takings-cured": App("../../examples/logs/takings-cured.zstd", takings.cured, [], NO_BROADCAST),
}


def session(name: str, settings: dict[str, str]) -> SparkSession:
    usual = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.driver.memory": "3g"}
    usual |= {"spark.sql.shuffle.partitions": "8", "spark.task.cpus": "1", "spark.sql.autoBroadcastJoinThreshold": "10m"}
    spark = SparkSession.builder.master("local[4]").appName(name).config(map={**usual, **settings}).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    return spark


def scrubbed(log: Path, work: str) -> str:
    """The log without anything that describes this machine."""

    def clean(node: Any) -> Any:
        if isinstance(node, dict):
            kept = {key: value for key, value in node.items() if not (key.startswith("spark.") and "/" in str(value))}
            return {key: {} if key in OF_THE_MACHINE else clean(value) for key, value in kept.items()}
        return [clean(item) for item in node] if isinstance(node, list) else node

    text = "".join(json.dumps(clean(json.loads(line)), separators=(",", ":")) + "\n" for line in log.read_text().splitlines())
    for folder in (HERE, ROOT / "examples/logs", Path(pyspark.__file__).parent.parent):
        text = text.replace(f"{folder}/", "")
    return re.sub(r'"(User|sparkUser)":"[^"]*"', r'"\1":"spark"', text.replace(work, ""))


def get(path: str) -> Any:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{PORT}/api/v1/applications{path}", timeout=300) as reply:
        return json.load(reply)


def query(execution: dict[str, Any]) -> dict[str, Any]:
    rows = [
        [node["nodeId"], node["nodeName"].strip(), int(metric["value"].replace(",", ""))]
        for node in execution["nodes"]
        for metric in node["metrics"]
        if metric["name"] == "number of output rows"
    ]
    return {
        "id": execution["id"],
        "description": execution["description"],
        "millis": execution["duration"],
        "jobs": sorted(execution["successJobIds"] + execution["failedJobIds"]),
        "rows": sorted(rows),
        "edges": sorted([edge["toId"], edge["fromId"]] for edge in execution["edges"]),
    }


def expectation(app: str) -> dict[str, Any]:
    jobs = [{"id": job["jobId"], "status": job["status"].lower(), "stages": sorted(job["stageIds"])} for job in get(f"/{app}/jobs")]
    stages = [
        {"id": stage["stageId"], "succeeded": stage["numCompleteTasks"], "shuffleRecords": stage["shuffleWriteRecords"]}
        for stage in get(f"/{app}/stages?status=complete")
    ]
    queries = [query(execution) for execution in get(f"/{app}/sql?length=1000")]
    found = {"jobs": jobs, "stages": stages, "queries": queries}
    return {key: sorted(items, key=lambda item: item["id"]) for key, items in found.items()}


def main(work: str) -> None:
    make_data(f"{work}/data", 2_000_000)
    make_data(f"{work}/little", 4000)
    for folder in ("raw", "clean"):
        Path(work, folder).mkdir()
    # The JVM's first queries are slow, whatever they do.
    spark = session("warm", NO_BROADCAST)
    for warm in (takings.slow, takings.cured, sound, funnel):
        warm(spark, f"{work}/little")
    jvm: Any = spark.sparkContext._jvm
    spark.stop()
    logging = {"enabled": "true", "dir": f"{work}/raw", "compress": "false", "rolling.enabled": "false"}
    ids = {}
    for name, app in APPS.items():
        spark = session(name, app.settings | {f"spark.eventLog.{key}": value for key, value in logging.items()})
        ids[name] = spark.sparkContext.applicationId
        app.run(spark, f"{work}/data")
        spark.catalog.clearCache()
        spark.stop()
        clean = Path(work, "clean", ids[name])
        clean.write_text(scrubbed(Path(work, "raw", ids[name]), work))
        subprocess.run(["zstd", "-19", "-qf", clean, "-o", HERE / app.log], check=True)
    jvm.System.setProperty("spark.history.fs.logDirectory", f"{work}/clean")
    jvm.System.setProperty("spark.history.ui.port", str(PORT))
    no_arguments = pyspark.SparkContext._gateway.new_array(jvm.String, 0)  # type: ignore[union-attr]
    threading.Thread(target=jvm.org.apache.spark.deploy.history.HistoryServer.main, args=[no_arguments], daemon=True).start()
    for _ in range(120):
        time.sleep(1)
        try:
            if len(get("")) == len(APPS):
                break
        except OSError:
            continue
    for name, app in APPS.items():
        expected = {"log": app.log} | ({} if app.advice is None else {"advice": app.advice}) | expectation(ids[name])
        (HERE / f"{name}.expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(scratch)
