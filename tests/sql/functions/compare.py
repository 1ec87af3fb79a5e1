"""Usage: compare.py FUNCTION_PROBE [ROUNDS [SEED]], under spark-submit.

faro may refuse a call, but any answer that it gives must be Spark's, in Spark's type.
"""

import logging
import sys

from engines import Faro, Spark
from expressions import Generator
from pyspark.sql import SparkSession

from examples import compare_examples

# It has summer time, and before 1883 an offset with seconds.
ZONE = "America/New_York"


def main(probe: str, rounds: str = "2", seed: str = "1") -> None:
    faro, spark = Faro(probe), Spark(SparkSession.builder.getOrCreate())
    logging.disable()  # PySpark would log each call that Spark refuses.
    faro.tell("zone", ZONE)
    spark.session.conf.set("spark.sql.session.timeZone", ZONE)

    faults, refusals = compare_examples(faro, spark)
    lacking = [name for name, errors in refusals.items() if all(errors)]
    partial = [name for name, errors in refusals.items() if any(errors) and not all(errors)]
    whole = len(refusals) - len(lacking) - len(partial)
    print(f"Of {len(refusals)} functions, {whole} answer all their examples.")
    print(f"These {len(partial)} answer some:", *partial)
    print(f"These {len(lacking)} answer none:", *lacking)
    if whole < 0.6 * len(refusals):
        faults.append("fewer than 60% of the functions work")

    generator = Generator(faro, spark, int(seed))
    for _ in range(int(rounds)):
        faults += generator.round(0.5)
    counts, refused = generator.counts, generator.refused.total()
    print(f"seed {seed}: {dict(counts)}, of which faro refuses {refused}")
    if counts["expressions"] < 200 * int(rounds) or refused > 0.03 * counts["values"]:
        faults.append("faro refuses too much")
    faro.close()
    print(*faults, sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main(*sys.argv[1:])
