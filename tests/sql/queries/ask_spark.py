"""Writes real Spark's answers into the files of cases that it is given.

`> ` starts a statement, and `>> ` one whose rows have an order. This script writes the lines after
it: `: ` with the columns, and then the rows. A statement that must fail has one line instead, with
a part of faro's message, which the script keeps. It starts with `! ` if Spark refuses the statement
too, and with `? ` if only faro does. The statements of tables.txt run first.
"""

import sys
from pathlib import Path

from pyspark.sql import SparkSession


def answer(spark: SparkSession, statement: str, ordered: bool) -> list[str]:
    frame = spark.sql(statement)
    if not frame.columns:
        return []
    columns = [
        f"{f.name} {f.dataType.simpleString().lower().replace(' ', '')}" for f in frame.schema
    ]
    names = [f"c{i}" for i in range(len(columns))]
    texts = frame.toDF(*names).selectExpr(*[f"CAST({name} AS STRING)" for name in names])
    rows = [f"[{', '.join('null' if c is None else c for c in row)}]" for row in texts.collect()]
    return [": " + " | ".join(columns), *(rows if ordered else sorted(rows))]


def rewrite(spark: SparkSession, path: Path) -> None:
    lines = [line for line in path.read_text().splitlines() if not line.startswith((": ", "["))]
    written = []
    for line, after in zip(lines, [*lines[1:], ""], strict=True):
        written.append(line)
        mark, _, statement = line.partition(" ")
        if mark not in (">", ">>"):
            continue
        try:
            found = answer(spark, statement, mark == ">>")
        except Exception as error:
            if not after.startswith("! "):
                print(f"Spark refuses {statement}\n  {str(error).strip()[:160]}")
            continue
        if after.startswith("! "):
            print(f"Spark takes {statement}\n  {found}")
        elif not after.startswith("? "):
            written += found
    path.write_text("\n".join(written) + "\n")


if __name__ == "__main__":
    session = SparkSession.builder.config("spark.sql.session.timeZone", "UTC").getOrCreate()
    for file in [Path(__file__).with_name("tables.txt"), *map(Path, sys.argv[1:])]:
        rewrite(session, file)
