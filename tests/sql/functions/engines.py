"""Asks faro and Spark the same questions, and judges their answers."""

import math
import re
import subprocess
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import Column, DataFrame, SparkSession

NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:E-?\d+)?)")
# Spark rounds a quotient of decimals, and faro gives a double.
QUOTIENT = 1e-4


@dataclass
class Answer:
    """A row has "=" and the text, or "null", for each column. One that failed is "!"."""

    error: str = ""
    broken: bool = False
    names: str = ""
    types: str = ""
    rows: list[str] = field(default_factory=list)


def plain_type(text: str) -> str:
    return re.sub(r"[` ]", "", text.lower())


class Faro:
    def __init__(self, probe: str) -> None:
        self.process = subprocess.Popen([probe], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def words(self, request: str, text: str = "") -> list[str]:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{request} {text}\n".encode())
        self.process.stdin.flush()
        line = self.process.stdout.readline().decode()
        assert line, f"faro has died of {request} {text}"
        return [bytes.fromhex(word).decode() for word in line.split(" ")[:-1]]

    def tell(self, request: str, text: str) -> None:
        words = self.words(request, text)
        assert words == ["ok"], words

    def ask(self, request: str, text: str) -> Answer:
        status, *words = self.words(request, text)
        if status != "ok":
            # Errors of faro's own functions have a class, as Spark's do.
            return Answer(error=words[0], broken=status == "broken" and words[0][0] != "[")
        return Answer(names=words[0], types=plain_type(words[1]), rows=words[2:])

    def close(self) -> None:
        self.process.communicate()


class Spark:
    def __init__(self, session: SparkSession) -> None:
        self.session = session
        self.jvm: Any = session._jvm
        self.parser: Any = session._jsparkSession.sessionState().sqlParser()
        self.try_eval = self.jvm.org.apache.spark.sql.catalyst.expressions.TryEval
        self.as_column = self.jvm.org.apache.spark.sql.classic.ExpressionUtils.column
        rules = "org.apache.spark.sql.catalyst.optimizer"
        # Compiling costs more than these few rows do, and an error must stay in its own row.
        for key, value in {
            "codegen.wholeStage": "false",
            "codegen.factoryMode": "NO_CODEGEN",
            "adaptive.enabled": "false",
            "shuffle.partitions": "1",
            "constraintPropagation.enabled": "false",
            "lightweightPlanChangeValidation": "false",
            "maxPlanStringLength": "0",
            "ui.explainMode": "simple",
            "alwaysInlineCommonExpr": "true",
            "subexpressionElimination.enabled": "false",
            "optimizer.excludedRules": f"{rules}.ConstantFolding",
        }.items():
            session.conf.set(f"spark.sql.{key}", value)

    @staticmethod
    def shown(name: str, kind: Any) -> str:
        text = f"hex({name})" if kind.typeName() == "binary" else f"string({name})"
        return f"coalesce('=' || {text}, 'null')"

    def query(self, text: str) -> Answer:
        try:
            frame = self.session.sql(text)
            fields = frame.schema.fields
            names = [f"c{i}" for i in range(len(fields))]
            shown = [self.shown(name, f.dataType) for name, f in zip(names, fields, strict=True)]
            rows = frame.toDF(*names).selectExpr(*shown).collect()
        except Exception as error:
            return Answer(error=str(error).strip()[:200])
        return Answer(
            names="|".join(f.name for f in fields),
            types=plain_type("|".join(f.dataType.simpleString() for f in fields)),
            rows=["|".join(row) for row in rows],
        )

    def together(self, source: DataFrame, items: list[str], guarded: bool) -> list[Answer]:
        """Answers many select lists in one query, or in halves if that fails."""
        if not items:
            return []
        try:
            # With one partition, an aggregate needs no shuffle.
            frame = source if guarded else source.coalesce(1)
            frame = frame.select(*(self.record(text, guarded) for text in items))
            records = [f.dataType for f in frame.schema.fields]
            frame = frame.toDF(*(f"c{i}" for i in range(len(items))))
            shown = [self.shown_record(f"c{i}", record) for i, record in enumerate(records)]
            rows = frame.selectExpr(*shown).collect()
        except Exception as error:
            if len(items) == 1:
                return [Answer(error=str(error).strip()[:200])]
            half = len(items) // 2
            return self.together(source, items[:half], guarded) + self.together(
                source, items[half:], guarded
            )
        return [
            Answer(
                types=plain_type("|".join(f.dataType.simpleString() for f in record.fields)),
                rows=[row[i] for row in rows],
            )
            for i, record in enumerate(records)
        ]

    def record(self, text: str, guarded: bool) -> Column:
        # After the bare keyword, Spark would take >> for the end of a type.
        record = self.parser.parseExpression(f"`struct`({text})")
        return Column(self.as_column(self.try_eval(record) if guarded else record))

    def shown_record(self, name: str, record: Any) -> str:
        parts = ", ".join(self.shown(f"{name}.`{f.name}`", f.dataType) for f in record.fields)
        return f"if({name} IS NULL, '!', concat_ws('|', {parts}))"


def are_close(ours: str, theirs: str, tolerance: float) -> bool:
    is_quotient = tolerance == QUOTIENT
    a, b = NUMBER.split(ours), NUMBER.split(theirs)
    return a[::2] == b[::2] and all(
        math.isclose(float(x), float(y), rel_tol=tolerance, abs_tol=tolerance * is_quotient)
        and (is_quotient or x.startswith("-") == y.startswith("-"))
        for x, y in zip(a[1::2], b[1::2], strict=True)
    )


def difference(text: str, ours: Answer, theirs: Answer) -> str:
    """What is wrong with faro's answer, which may be a refusal."""
    if ours.error:
        return f"DuckDB says {ours.error}" if ours.broken else ""
    # After the word "array", Spark's parser takes >> for the end of a type.
    if "[INTERNAL_ERROR]" in theirs.error or (">>" in text and "[PARSE_" in theirs.error):
        return ""
    if theirs.error:
        return f"Spark says {theirs.error}" if set(ours.rows) != {"!"} else ""
    # The last digit of a logarithm and the like differs even between JVMs.
    tolerance = 1e-11 if "double" in ours.types else 0
    if ours.types != theirs.types:
        is_quotient = re.search(r"/|divide|avg|mean", text) and "decimal" in theirs.types
        if not is_quotient or ours.types != re.sub(r"decimal\(.*?\)", "double", theirs.types):
            return f"the type is {ours.types}, and Spark's {theirs.types}"
        tolerance = QUOTIENT
    if len(ours.rows) != len(theirs.rows):
        return f"the rows are {ours.rows}, and Spark's {theirs.rows}"
    for index, (a, b) in enumerate(zip(ours.rows, theirs.rows, strict=True)):
        # A quotient may fit a double and not Spark's decimal.
        overflows = b == "!" or (b == "null" and "try_divide" in text and "E3" in a)
        if a in (b, "!") or (tolerance == QUOTIENT and overflows):
            continue
        # Before Java 19, a few large numbers are printed with more digits than they need.
        is_longer = "E" in a and len(b) > len(a) and are_close(a, b, 1e-7)
        if not is_longer and not (tolerance and are_close(a, b, tolerance)):
            return f"row {index} is {a[:200]!r}, and Spark's {b[:200]!r}"
    return ""
