"""A shop's takings by aisle and by day: takings.py FOLDER [cured]"""

import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def slow(spark: SparkSession, folder: str) -> None:
    sales = spark.read.csv(f"{folder}/sales", header=True, inferSchema=True)
    items = spark.read.parquet(f"{folder}/items")
    spark.sparkContext.setJobDescription("by aisle")
    sales.join(items, "item").groupBy("aisle").agg(F.sum("pence")).collect()
    spark.sparkContext.setJobDescription("by day")
    sales.groupBy("day").agg(F.sum("pence")).collect()


def cured(spark: SparkSession, folder: str) -> None:
    schema = "sale long, day date, item int, pence int, till string"
    sales = spark.read.csv(f"{folder}/sales", header=True, schema=schema).select("day", "item", "pence").cache()
    items = spark.read.parquet(f"{folder}/items")
    spark.sparkContext.setJobDescription("by aisle")
    sales.join(F.broadcast(items), "item").groupBy("aisle").agg(F.sum("pence")).collect()
    spark.sparkContext.setJobDescription("by day")
    sales.groupBy("day").agg(F.sum("pence")).collect()


if __name__ == "__main__":
    session = SparkSession.builder.appName("takings").config("spark.sql.autoBroadcastJoinThreshold", -1).getOrCreate()
    (cured if "cured" in sys.argv[2:] else slow)(session, sys.argv[1])
