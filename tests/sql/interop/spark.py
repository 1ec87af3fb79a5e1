"""Spark's half of interop_test.cpp, which has the same rows in DuckDB's dialect.

For each table faro/FORMAT-CODEC, it prints what is wrong with it, and writes spark/FORMAT-CODEC.
"""

import os
from typing import Any

from pyspark.sql import SparkSession

ROWS = r"""
VALUES
  (1, true, -128Y, -32768S, -2147483648, -9223372036854775808L, 0.1F, 1e-300D, -999.99,
   -12345678.0123456789, 9999999999999999999999999999.9999999999, 'é "q", \\ \n😀',
   DATE'0001-01-01', TIMESTAMP'2024-11-03 09:30:00.123456Z',
   TIMESTAMP_NTZ'2024-03-10 02:30:00.000001', X'00FF', array(array(1, NULL), array(), NULL),
   map('a', named_struct('x', 1.5, 'y', array('a')), 'b', NULL),
   named_struct('t', TIMESTAMP'2000-01-01 00:00:00Z', 'u', named_struct('v', DATE'1500-03-01')),
   'a/b'),
  (2, false, 127Y, 32767S, 2147483647, 9223372036854775807L, float('NaN'), double('-Infinity'),
   0.01, 0, -0.0000000001, 'null', DATE'9999-12-31', TIMESTAMP'1969-07-20 20:17:40.5Z',
   TIMESTAMP_NTZ'1969-12-31 23:59:59.999999', X'', array(), map(),
   named_struct('t', NULL, 'u', NULL), 'k=v'),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, DATE'1582-10-04',
   TIMESTAMP'2100-07-01 00:00:00Z', NULL, NULL, NULL, NULL, NULL, 'x y%20:+'),
  (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
   NULL, NULL, NULL, NULL)
"""
COLUMNS = {
    "id": "INT",
    "flag": "BOOLEAN",
    "tiny": "TINYINT",
    "small": "SMALLINT",
    "medium": "INT",
    "large": "BIGINT",
    "single": "FLOAT",
    "twice": "DOUBLE",
    "d5": "DECIMAL(5,2)",
    "d18": "DECIMAL(18,10)",
    "d38": "DECIMAL(38,10)",
    "words": "STRING",
    "day": "DATE",
    "instant": "TIMESTAMP",
    "clock": "TIMESTAMP_NTZ",
    "bytes": "BINARY",
    "lists": "ARRAY<ARRAY<INT>>",
    "pairs": "MAP<STRING, STRUCT<x: DECIMAL(2,1), y: ARRAY<STRING>>>",
    "nested": "STRUCT<t: TIMESTAMP, u: STRUCT<v: DATE>>",
    "part": "STRING",
}
NOT_IN_CSV = ("bytes", "lists", "pairs", "nested")

spark = SparkSession.builder.getOrCreate()
spark.conf.set("spark.sql.codegen.wholeStage", "false")


def texts(frame: Any) -> list[Any]:
    rows = frame.selectExpr(
        "to_json(struct(*), map('ignoreNullFields', 'false'))", "string(struct(*))"
    )
    return sorted(tuple(row) for row in rows.collect())


def compare(name: str, found: Any, expected: Any) -> None:
    if found != expected:
        print(f"{name}: Spark finds\n  {found}\nand expects\n  {expected}")


def exchange(name: str) -> None:
    kind, _, codec = name.partition("-")
    rows = spark.sql(ROWS).toDF(*COLUMNS)
    rows = rows.selectExpr(*(f"CAST({key} AS {ddl}) AS {key}" for key, ddl in COLUMNS.items()))
    if kind == "csv":
        rows = rows.drop(*NOT_IN_CSV)
    writer = rows.write.format(kind).partitionBy("part")
    reader = spark.read.format(kind)
    if kind in ("csv", "json"):
        # Spark would write only milliseconds.
        micros = "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"
        writer.options(header=True, timestampFormat=micros + "XXX", timestampNTZFormat=micros)
        reader.schema(rows.schema).options(header=True, mode="FAILFAST", multiLine=kind == "csv")
    if codec:
        writer.option("compression", codec)
    writer.save(f"spark/{name}")

    if kind == "avro":
        rows = rows.withColumns({key: rows[key].cast("int") for key in ("tiny", "small")})
    found = reader.load(f"faro/{name}")
    compare(name, found.dtypes, rows.dtypes)
    compare(name, texts(found), texts(rows))
    if not codec:
        # Spark skips by the statistics of a file.
        test = "instant = TIMESTAMP'2024-11-03 09:30:00.123456Z' AND day = DATE'0001-01-01'"
        kept = found.where(f"{test} AND d5 < 0 AND words > 'e' AND part = 'a/b'").select("id")
        compare(f"{name}, filtered", [row.id for row in kept.collect()], [1])


for table in sorted(os.listdir("faro")):
    try:
        exchange(table)
    except Exception as error:
        print(f"{table}: {str(error)[:2000]}")

# A table of faro's catalog is read by its folder, and each row must be in its bucket's file.
spark.sql(
    "CREATE TABLE sales (n INT, s STRING, day STRING) USING parquet PARTITIONED BY (day) "
    f"CLUSTERED BY (n, s) INTO 5 BUCKETS LOCATION '{os.getcwd()}/warehouse/shop.db/sales'"
)
spark.sql("MSCK REPAIR TABLE sales")
sales = spark.sql(
    "SELECT n, day, pmod(hash(n, s), 5), "
    r"int(regexp_extract(input_file_name(), r'_(\d+)\.c000', 1)) FROM sales"
).collect()
days = [(n, "x/y") for n in range(0, 20, 2)] + [(n, "odd") for n in range(100, 110)]
compare("sales", sorted((row.n, row.day) for row in sales), days)
compare("buckets", [row[3] for row in sales], [row[2] for row in sales])

early = spark.sql("SELECT DATE'1000-01-01' AS day, TIMESTAMP'1000-01-01 00:00:00Z' AS instant")
for key in ("parquet.datetime", "parquet.int96", "avro.datetime"):
    spark.conf.set(f"spark.sql.{key}RebaseModeInWrite", "LEGACY")
for kind in ("parquet", "avro", "orc"):
    early.write.format(kind).save(f"hybrid/{kind}")
