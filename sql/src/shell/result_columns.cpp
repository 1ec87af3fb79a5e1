#include "shell/result_columns.h"

#include <fmt/core.h>

#include "duck/sql_text.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

bool is_duckdb_integer(const DataType& type) {
  return type.other_name.ends_with("INT") || type.other_name == "UINTEGER";
}

// The type to which a vector of type `stored` must be cast, so that it can be read as `shown`.
// Changes `shown` where that cast makes text.
DataType readable_type(DataType stored, DataType& shown, bool spells_intervals) {
  using enum DataType::Kind;
  if (shown.kind == null) return stored;
  if (shown.is_interval() && spells_intervals) return DataType::interval();
  if (shown.kind == other) {
    if (!is_duckdb_integer(shown)) shown = string;
    return string;
  }
  // DuckDB casts a struct's fields by name, so the names stay its own.
  if (stored.kind != shown.kind || stored.children.size() != shown.children.size() ||
      shown.children.empty())
    stored = shown;
  for (std::size_t i = 0; i < shown.children.size(); ++i) {
    Field& child = shown.children[i];
    if (child.name.empty()) child.name = fmt::format("col{}", i + 1);
    stored.children[i].type = readable_type(stored.children[i].type, child.type, spells_intervals);
  }
  return stored;
}

/// A table whose rows are those of the chunk that it was last given.
class LatestChunk final : public Table, public ChunkSource {
 public:
  explicit LatestChunk(Columns columns) : columns_(std::move(columns)) {}

  void give(const Chunk& chunk) {
    chunk_ = &chunk;
    once_ = table_of(*this, columns_);
  }

  const Chunk* next() override { return std::exchange(chunk_, nullptr); }
  const Columns& columns() const override { return columns_; }
  std::uint64_t estimated_rows() const override { return kChunkRows; }
  std::size_t splits() const override { return 1; }
  std::unique_ptr<ChunkSource> open(std::size_t split, std::span<const std::size_t> columns,
                                    const ScanScope& scope) const override {
    return once_->open(split, columns, scope);
  }

 private:
  Columns columns_;
  const Chunk* chunk_ = nullptr;
  std::shared_ptr<Table> once_;
};

}  // namespace

// It is a query of its own, so that the user's is planned just as it was written.
class ResultColumns::Conversion {
 public:
  Conversion(Database& database, Columns columns, const std::string& casts)
      : table_(std::make_shared<LatestChunk>(std::move(columns))), connection_(database) {
    constexpr TableId kId = -1;
    connection_.bind_table(kId, table_);
    const std::string sql = fmt::format("SELECT {} FROM {}", casts, table_sql(kId));
    if (duckdb_prepare(connection_.get(), sql.c_str(), prepared_.place()) != DuckDBSuccess)
      fail(duckdb_prepare_error(prepared_.get()));
  }

  const Chunk& convert(const Chunk& chunk) {
    table_->give(chunk);
    duckdb_result result{};
    const std::unique_ptr<duckdb_result, void (*)(duckdb_result*)> owned(&result,
                                                                         duckdb_destroy_result);
    if (duckdb_execute_prepared(prepared_.get(), &result) != DuckDBSuccess)
      fail(duckdb_result_error(&result));
    converted_.emplace(duckdb_fetch_chunk(result));
    if (converted_->get() == nullptr || converted_->size() != chunk.size())
      fail("DuckDB has split a chunk");
    return *converted_;
  }

 private:
  [[noreturn]] static void fail(const char* reason) {
    throw Error(ErrorCode::failed, fmt::format("cannot spell the result: {}", reason));
  }

  std::shared_ptr<LatestChunk> table_;
  Connection connection_;
  Owned<duckdb_prepared_statement, duckdb_destroy_prepare> prepared_;
  std::optional<Chunk> converted_;
};

ResultColumns::ResultColumns(SessionState& session, const Query& query)
    : database_(&session.runtime().database()),
      spells_intervals_(session.dialect() == Dialect::spark),
      schema_(query.schema.empty() ? schema_of(session.describe(query)) : query.schema) {}

ResultColumns::~ResultColumns() = default;

// The vectors say what they hold, so a schema that is wrong about them cannot misread memory.
void ResultColumns::plan(const Chunk& first) {
  if (first.columns() != schema_.size())
    throw Error(ErrorCode::failed, "a query has other columns than its schema");
  shown_ = schema_;
  Columns columns;
  std::vector<std::string> casts;
  bool converts = false;
  for (std::size_t i = 0; i < shown_.size(); ++i) {
    columns.names.push_back(fmt::format("c{}", i));
    columns.types.emplace_back(duckdb_vector_get_column_type(first.vector(i)));
    const DataType stored = data_type_of(columns.types[i]);
    const DataType readable = readable_type(stored, shown_[i].type, spells_intervals_);
    casts.push_back(columns.names[i] + (readable == stored ? "" : "::" + type_sql(readable)));
    converts = converts || readable != stored;
  }
  if (converts) conversion_ = std::make_unique<Conversion>(*database_, columns, join(casts));
}

std::span<const ColumnView> ResultColumns::views(const Chunk& chunk) {
  if (shown_.empty()) plan(chunk);
  const Chunk& readable = conversion_ ? conversion_->convert(chunk) : chunk;
  views_.clear();
  for (const Field& field : shown_) views_.emplace_back(field, readable.vector(views_.size()));
  return views_;
}

}  // namespace faro::sql
