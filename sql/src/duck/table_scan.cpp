#include "duck/table_scan.h"

#include <fmt/core.h>

#include <atomic>

#include "faro/base/bytes.h"
#include "faro/base/error.h"

namespace faro::sql {
namespace {

template <class T>
void destroy_object(void* object) {
  delete static_cast<T*>(object);
}

class SourceTable final : public Table {
 public:
  SourceTable(ChunkSource& source, Columns columns)
      : source_(&source), columns_(std::move(columns)) {}

  const Columns& columns() const override { return columns_; }
  std::uint64_t estimated_rows() const override { return kMiB; }
  std::size_t splits() const override { return 1; }
  std::unique_ptr<ChunkSource> open(std::size_t, std::span<const std::size_t> columns,
                                    const ScanScope&) const override {
    if (opened_.exchange(true)) throw Error(ErrorCode::failed, "a stream of rows was read twice");
    return std::make_unique<Projection>(*this, columns);
  }

 private:
  class Projection final : public ChunkSource {
   public:
    Projection(const SourceTable& table, std::span<const std::size_t> columns)
        : source_(table.source_), columns_(columns.begin(), columns.end()) {
      for (const std::size_t column : columns) types_.push_back(table.columns_.types[column]);
    }

    const Chunk* next() override {
      const Chunk* whole = source_->next();
      if (whole == nullptr) return nullptr;
      chunk_.emplace(types_);
      for (std::size_t i = 0; i < columns_.size(); ++i)
        duckdb_vector_reference_vector(chunk_->vector(i), whole->vector(columns_[i]));
      chunk_->set_size(whole->size());
      return &*chunk_;
    }

   private:
    ChunkSource* source_;
    std::vector<std::size_t> columns_;
    std::vector<LogicalType> types_;
    std::optional<Chunk> chunk_;
  };

  ChunkSource* source_;
  Columns columns_;
  mutable std::atomic<bool> opened_ = false;
};

}  // namespace

std::string table_sql(TableId id) { return fmt::format("faro_table({})", id); }

std::shared_ptr<Table> table_of(ChunkSource& source, Columns columns) {
  return std::make_shared<SourceTable>(source, std::move(columns));
}

struct TableScan::Bound {
  Connection* connection;
  std::shared_ptr<Table> table;
};

struct TableScan::Shared {
  std::vector<std::size_t> columns;
  std::atomic<std::size_t> next_split = 0;
};

struct TableScan::Local {
  std::unique_ptr<ChunkSource> split;
};

void TableScan::add_to(Connection& connection) {
  const Owned<duckdb_table_function, duckdb_destroy_table_function> owned(
      duckdb_create_table_function());
  duckdb_table_function function = owned.get();
  duckdb_table_function_set_name(function, "faro_table");
  duckdb_table_function_add_parameter(
      function, LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_BIGINT)).get());
  duckdb_table_function_set_extra_info(function, &connection.database(), nullptr);
  duckdb_table_function_supports_projection_pushdown(function, true);
  duckdb_table_function_set_bind(function, bind);
  duckdb_table_function_set_init(function, start);
  duckdb_table_function_set_local_init(function, [](duckdb_init_info info) {
    duckdb_init_set_init_data(info, new Local, destroy_object<Local>);
  });
  duckdb_table_function_set_function(function, scan);
  if (duckdb_register_table_function(connection.get(), function) != DuckDBSuccess)
    throw Error(ErrorCode::failed, "DuckDB refuses faro's table function");
}

void TableScan::bind(duckdb_bind_info info) {
  Database& database = *static_cast<Database*>(duckdb_bind_get_extra_info(info));
  Owned<duckdb_client_context, duckdb_destroy_client_context> context;
  duckdb_table_function_get_client_context(info, context.place());
  const TableId id = duckdb_get_int64(DuckValue(duckdb_bind_get_parameter(info, 0)).get());
  try {
    auto bound = std::make_unique<Bound>();
    {
      const std::lock_guard lock(database.mutex_);
      bound->connection =
          database.connections_.at(duckdb_client_context_get_connection_id(context.get()));
      if (bound->connection->tables_.contains(id)) bound->table = bound->connection->tables_[id];
    }
    if (!bound->table) bound->table = database.table(id);
    if (auto& named = bound->connection->named_tables_) (*named)[id] = bound->table;
    const Columns& columns = bound->table->columns();
    for (std::size_t i = 0; i < columns.size(); ++i)
      duckdb_bind_add_result_column(info, columns.names[i].c_str(), columns.types[i].get());
    duckdb_bind_set_cardinality(info, bound->table->estimated_rows(), false);
    duckdb_bind_set_bind_data(info, bound.release(), destroy_object<Bound>);
  } catch (...) {
    duckdb_bind_set_error(info, current_error().what());
  }
}

void TableScan::start(duckdb_init_info info) {
  const Table& table = *static_cast<Bound*>(duckdb_init_get_bind_data(info))->table;
  splits_planned += table.splits();
  auto* const shared = new Shared;
  duckdb_init_set_init_data(info, shared, destroy_object<Shared>);
  for (idx_t i = 0; i < duckdb_init_get_column_count(info); ++i)
    shared->columns.push_back(duckdb_init_get_column_index(info, i));
  duckdb_init_set_max_threads(info, std::max<std::size_t>(table.splits(), 1));
}

void TableScan::scan(duckdb_function_info info, duckdb_data_chunk out) {
  static FixedBudget unlimited(SIZE_MAX, SIZE_MAX);
  static const CancelFlag never;
  static const ScanScope no_scope{unlimited, never};
  const auto& [connection, table] = *static_cast<Bound*>(duckdb_function_get_bind_data(info));
  auto& [columns, next_split] = *static_cast<Shared*>(duckdb_function_get_init_data(info));
  std::unique_ptr<ChunkSource>& split =
      static_cast<Local*>(duckdb_function_get_local_init_data(info))->split;
  try {
    const ScanScope& scope = connection->scope_ != nullptr ? *connection->scope_ : no_scope;
    const Chunk* chunk = nullptr;
    while (!split || (chunk = split->next()) == nullptr) {
      if (split) ++splits_read;
      split.reset();
      scope.cancel.check();
      const std::size_t next = next_split++;
      if (next >= table->splits()) return duckdb_data_chunk_set_size(out, 0);
      split = table->open(next, columns, scope);
    }
    for (std::size_t i = 0; i < columns.size(); ++i)
      duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(out, i), chunk->vector(i));
    duckdb_data_chunk_set_size(out, chunk->size());
  } catch (...) {
    duckdb_function_set_error(info, connection->keep_failure().c_str());
  }
}

}  // namespace faro::sql
