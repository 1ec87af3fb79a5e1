// The statements of Spark's dialect. They are only parsed, since running one could change any file.

#ifdef FARO_HAS_SQL

#include "commands/commands.h"

#include "faro/base/text.h"
#include "session/script.h"
#include "target.h"

namespace faro::fuzz {
namespace {
namespace commands_target {

void check_statement(std::string_view statement) {
  try {
    sql::dialect::Tokens tokens(statement);
    require(sql::parse_statement(tokens) != nullptr, "a statement is parsed or refused");
  } catch (const sql::dialect::PlacedError& error) {
    require(is_utf8(error.what()), "an error is text");
  } catch (const Error& error) {
    require(error.code() == ErrorCode::invalid_argument && is_utf8(error.what()),
            "clauses that do not go together are refused as a wrong call, in text");
  }
}

void run(ByteView input) {
  std::string_view script = as_text(input);
  while (const auto statement = sql::take_statement(script, sql::Dialect::spark))
    check_statement(*statement);
  check_statement(script);
}

Inputs seeds() {
  Inputs inputs;
  for (const char* script :
       {"CREATE DATABASE IF NOT EXISTS d COMMENT 'c' LOCATION 'x' WITH DBPROPERTIES (a.b = 1)",
        "CREATE TABLE d.t (a VARCHAR(3) NOT NULL DEFAULT f(1, 'x') COMMENT 'c', m MAP<INT, DATE>) "
        "USING csv OPTIONS (header true) PARTITIONED BY (a, b INT) CLUSTERED BY (a) SORTED BY (m) "
        "INTO 4 BUCKETS LOCATION 'a\\'b' TBLPROPERTIES ('k' = -1.5); CREATE TABLE u LIKE t",
        "INSERT OVERWRITE TABLE t PARTITION (a = DATE '2024-01-01', b) (x, y) VALUES (1, 2)",
        "INSERT INTO t BY NAME SELECT 1; TRUNCATE TABLE t PARTITION (a = NULL); DROP TABLE t PURGE",
        "ALTER TABLE t ADD IF NOT EXISTS PARTITION (a = 1) PARTITION (a = 'x'); ALTER TABLE t ADD "
        "COLUMNS (s STRUCT<x: INT>); ALTER VIEW v UNSET TBLPROPERTIES (a); MSCK REPAIR TABLE t",
        "CREATE OR REPLACE GLOBAL TEMP VIEW v (a COMMENT 'c') AS SELECT 1; CREATE TEMP VIEW "
        "`f;` (a INT) USING json OPTIONS (path 'p'); CACHE LAZY TABLE c OPTIONS (a 'b') SELECT 1",
        "SHOW TABLES IN d LIKE 'a*|b'; SHOW TBLPROPERTIES t ('k'); SHOW COLUMNS IN t FROM d; "
        "DESC EXTENDED t a; DESCRIBE DATABASE d; EXPLAIN EXTENDED SELECT 1; USE d",
        "INSERT OVERWRITE DIRECTORY 'd' USING csv OPTIONS (sep ';') SELECT 1; ANALYZE TABLE t "
        "COMPUTE STATISTICS",
        "WITH s AS (SELECT 1) INSERT INTO t SELECT * FROM s; INSERT INTO t VALUES (DEFAULT, 1)",
        "ALTER TABLE t RENAME TO d.u; DROP DATABASE IF EXISTS d CASCADE; UNCACHE TABLE IF EXISTS "
        "c"})
    inputs.push_back(to_bytes(as_bytes(std::string_view(script))));
  return inputs;
}

}  // namespace commands_target
}  // namespace

const Target kCommands{"commands", commands_target::run, commands_target::seeds};

}  // namespace faro::fuzz

#endif
