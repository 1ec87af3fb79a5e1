// Queries in Spark's dialect, from their text to DuckDB's.

#ifdef FARO_HAS_SQL

#include "dialect/translate.h"
#include "faro/base/text.h"
#include "target.h"

namespace faro::fuzz {
namespace {
namespace queries_target {

using namespace sql::dialect;

/// Each name is a table, with the columns of all that the seeds read.
class AnyTable : public Names {
 public:
  Relation table(std::span<const std::string> name) override {
    return {"SELECT * FROM t",
            sql::parse_schema(name[0] == "u" ? "a LONG, w STRING"
                                             : "a INT, b INT, s STRING, id INT, l ARRAY<INT>, "
                                               "r STRUCT<p: INT, Q: STRING>, m MAP<STRING, INT>")};
  }
  std::optional<Term> call(const Call&) override { return std::nullopt; }
};

void run(ByteView input) {
  AnyTable names;
  try {
    Tokens tokens(as_text(input));
    const Relation query = translate_query(tokens, names);
    require(!query.schema.empty(), "a query has a column");
    require(is_utf8(query.sql) && query.sql.find('\0') == std::string::npos, "its SQL is text");
  } catch (const PlacedError& error) {
    require(is_utf8(error.what()), "an error is text");
  }
}

Inputs seeds() {
  Inputs inputs;
  for (const std::string& path : files_below("tests/sql/queries", ".txt")) {
    const Bytes cases = file_bytes(path);
    for (const std::string& line : split_list(as_text(cases), '\n')) {
      if (line.starts_with('>')) inputs.push_back(to_bytes(as_bytes(line).subspan(2)));
    }
  }
  return inputs;
}

}  // namespace queries_target
}  // namespace

const Target kQueries{"queries", queries_target::run, queries_target::seeds};

}  // namespace faro::fuzz

#endif
