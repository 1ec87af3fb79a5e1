// Scripts of SQL, the statement for a view of files, and Spark's DDL.

#ifdef FARO_HAS_SQL

#include "session/script.h"
#include "target.h"

namespace faro::fuzz {
namespace {
namespace statements_target {

void check_statement(std::string_view statement) {
  const std::string_view bare = sql::bare_statement(statement);
  require(sql::bare_statement(bare) == bare, "a bare statement stays as it is");
  std::optional<sql::FileView> view;
  refuses([&] { view = sql::parse_file_view(bare); }, {ErrorCode::invalid_argument});
  if (!view || view->files.schema.empty()) return;
  require(sql::parse_schema(sql::schema_text(view->files.schema)) == view->files.schema,
          "a schema's text gives the schema");
}

void run(ByteView input) {
  std::string_view script = as_text(input);
  while (const std::optional<std::string_view> statement =
             sql::take_statement(script, sql::Dialect::duckdb))
    check_statement(*statement);
  check_statement(script);
}

Inputs seeds() {
  Inputs inputs;
  for (const std::string schema :
       {"", "(a INT, `b``` DECIMAL(9,2))",
        "(m MAP<STRING,ARRAY<STRUCT<x: DATE, y LONG>>>, v VARCHAR(3))"}) {
    for (const char* before : {"", "SELECT $a$;$a$, E'\\';' -- ;\n;", "/* /* ; */ */", "\"a;\";"}) {
      inputs.push_back(to_bytes(as_bytes(before + ("CREATE OR REPLACE TEMP VIEW v " + schema) +
                                         " USING csv OPTIONS (path 'a''b', header = true)")));
    }
  }
  return inputs;
}

}  // namespace statements_target
}  // namespace

const Target kStatements{"statements", statements_target::run, statements_target::seeds};

}  // namespace faro::fuzz

#endif
