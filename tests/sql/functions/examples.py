"""The examples that DESCRIBE FUNCTION EXTENDED shows, on both engines."""

import re
from collections import defaultdict

from engines import Answer, Faro, Spark, difference

# Only the types of these can be compared.
UNSTABLE = re.compile(
    r"\b(now|cur\w*(date|timestamp)|localtimestamp|rand\w*|uuid|shuffle|aes_encrypt)\b|unix_timestamp\(\)",
    re.I,
)
# The order of a set is not defined.
UNORDERED = re.compile(r"\bcollect_set\b", re.I)


# For those to which Spark gives none.
OWN_EXAMPLES = {
    **{name: f"SELECT 1 {name} 2" for name in ["!=", "<>", "||"]},
    **{name: f"SELECT {name}('2024')" for name in ["date", "timestamp", "binary"]},
    **{
        name: f"SELECT {name}(2.7)"
        for name in "boolean tinyint smallint int bigint float double decimal string".split()
    },
    "case": "SELECT CASE 1 WHEN 2 THEN 'a' ELSE 'b' END",
}


def examples_of(spark: Spark) -> dict[str, list[str]]:
    """By function. DESCRIBE prints the same text, but needs a query for each."""
    registry = spark.session._jsparkSession.sessionState().catalog()
    identifier = spark.jvm.org.apache.spark.sql.catalyst.FunctionIdentifier
    found = {}
    for (name,) in spark.session.sql("SHOW SYSTEM FUNCTIONS").collect():
        text = registry.lookupFunctionInfo(identifier(name)).getExamples()
        statements = re.findall(r"^\s*> (SELECT\b.*?);?$(?<=;)", text, re.S | re.M | re.I)
        found[name] = [re.sub(r"\s*\n\s*", " ", statement) for statement in statements]
    return found | {name: [text] for name, text in OWN_EXAMPLES.items() if not found[name]}


def answers_of(spark: Spark, statements: list[str]) -> dict[str, Answer]:
    """Statements with the same FROM clause share a query, unless they make rows."""
    answers = {}
    batches = defaultdict(list)
    for text in statements:
        items, _, source = text[len("SELECT") :].partition(" FROM VALUES")
        if re.search(r"explode|inline|stack|tuple|\*\s*$|GROUP BY|ORDER BY|FROM [(a-z]", text):
            answers[text] = spark.query(text)
        else:
            batches[source].append((text, items))
    for source, batch in batches.items():
        frame = spark.session.sql("SELECT * FROM VALUES " + (source or "(1)"))
        for start in range(0, len(batch), 50):
            texts, lists = zip(*batch[start : start + 50], strict=True)
            for text, answer in zip(
                texts, spark.together(frame, list(lists), not source), strict=True
            ):
                answers[text] = spark.query(text) if answer.error else answer
    return answers


def compare_examples(faro: Faro, spark: Spark) -> tuple[list[str], dict[str, list[str]]]:
    """Returns the faults, and by function faro's error for each example, which may be empty."""
    examples = examples_of(spark)
    ours = {text: faro.ask("query", text) for texts in examples.values() for text in texts}
    theirs = answers_of(spark, [text for text, answer in ours.items() if not answer.error])
    faults = []
    for text, answer in ours.items():
        other = theirs.get(text, Answer())
        for side in (answer, other):
            rows = [] if UNSTABLE.search(text) else side.rows
            rows = ["".join(sorted(row)) for row in rows] if UNORDERED.search(text) else rows
            side.rows = sorted(rows)
        if fault := difference(text, answer, other):
            faults.append(f"{text}: {fault}")
    refusals = {name: [ours[text].error for text in texts] for name, texts in examples.items()}
    return faults, refusals
