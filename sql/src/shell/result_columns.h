#pragma once

#include <memory>
#include <span>

#include "formats/text/value_printer.h"
#include "session/state.h"

namespace faro::sql {

/// Shows the chunks of one query's result in the types that a Speller knows. A value of a type that
/// only DuckDB has is turned into text, by a query that is prepared once.
class ResultColumns {
 public:
  /// The session outlives it.
  ResultColumns(SessionState& session, const Query& query);
  ~ResultColumns();

  /// The query's own names and types.
  const Schema& schema() const { return schema_; }
  /// They are valid until the next call, and while the chunk is. One of Kind::other is an interval
  /// of Spark's, or else the digits of a number.
  std::span<const ColumnView> views(const Chunk& chunk);

 private:
  class Conversion;

  void plan(const Chunk& first);

  Database* database_;
  bool spells_intervals_;
  Schema schema_;
  Schema shown_;
  std::unique_ptr<Conversion> conversion_;
  std::vector<ColumnView> views_;
};

}  // namespace faro::sql
