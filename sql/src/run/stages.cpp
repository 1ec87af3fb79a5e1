#include "run/stages.h"

#include <fmt/core.h>

#include <algorithm>

#include "run/large_result.h"
#include "run/stored_table.h"

namespace faro::sql {
namespace {

// The exporter gives each function its full name, and some texts of its own several lines.
std::string for_reading(std::string sql) {
  constexpr std::string_view kSchema = "\"system\".main.";
  for (std::size_t at = 0; (at = sql.find(kSchema, at)) != std::string::npos;)
    sql.erase(at, kSchema.size());
  std::ranges::replace(sql, '\n', ' ');
  return sql;
}

}  // namespace

Source EngineStages::exchange(const Fragment& fragment, const Routing& routing,
                              std::uint32_t partitions, const std::string& purpose) {
  Columns columns = fragment.columns;
  if (routing.route == Route::by_column || routing.route == Route::by_range) {
    columns.names.pop_back();
    columns.types.pop_back();
  }
  // The maker is called at once, or never.
  Source source = *stored(std::make_shared<StoredTable>(
      *session_, std::move(columns), [&] { return nodes_.node(fragment); }, routing, partitions));
  source.name = tell_of(fragment, purpose);
  return source;
}

std::vector<std::string> EngineStages::texts(const Fragment& fragment) {
  tell_of(fragment, "to the driver, as a sample");
  std::vector<std::string> values;
  if (mode_ == Mode::explain) return values;
  const std::unique_ptr<ChunkSource> rows = collect(fragment);
  while (const Chunk* chunk = rows->next()) {
    const auto* data = static_cast<duckdb_string_t*>(duckdb_vector_get_data(chunk->vector(0)));
    for (std::size_t row = 0; row < chunk->size(); ++row) values.emplace_back(string_of(data[row]));
  }
  return values;
}

Source EngineStages::ship(const std::string& sql, const std::string& name) {
  Connection& connection = session_->connection();
  const Columns columns = connection.describe(sql);
  std::shared_ptr<RddNode> rows;
  if (mode_ == Mode::run) rows = driver_chunks(*session_, *connection.query(sql), columns);
  const std::uint32_t partitions = rows ? rows->partitions : 1;
  Source source = *stored(std::make_shared<StoredTable>(
      *session_, columns, [rows] { return rows; }, Route::stay, partitions));
  source.name = name + " from the driver";
  return source;
}

std::optional<Source> EngineStages::stored(const std::shared_ptr<Table>& table) {
  auto* const rows = dynamic_cast<StoredTable*>(table.get());
  if (rows == nullptr) return {};
  if (mode_ == Mode::run) rows->write();
  return Source{.name = "a stored table",
                .bytes = rows->shuffle() ? rows->bytes() : Source::kUnknownBytes,
                .table = table,
                .most_shares = rows->splits()};
}

void EngineStages::note(const std::string& sentence) {
  if (notes_.find(sentence) == std::string::npos) notes_ += sentence + '\n';
}

std::unique_ptr<ChunkSource> EngineStages::collect(const Fragment& fragment, bool stream) const {
  const auto is_large = [](const Input& input) {
    return !input.source.has_size() || input.source.bytes > 8 * kMiB;
  };
  if (stream || std::ranges::any_of(fragment.inputs, is_large))
    return stream_chunks(*session_, node(fragment), fragment.columns);
  return collect_chunks(session_->context(), node(fragment),
                        ShippedColumns::of(*session_, fragment.columns), fragment.columns,
                        first_numbers<std::uint32_t>(fragment.tasks),
                        first_numbers<std::size_t>(fragment.columns.size()));
}

std::string EngineStages::tell_of(const Fragment& fragment, const std::string& purpose) {
  std::string name = fmt::format("stage {}", ++stages_);
  if (mode_ == Mode::run) return name;
  report_ += fmt::format("Stage {} has {} task{}. Its rows go {}.\n", stages_, fragment.tasks,
                         fragment.tasks == 1 ? "" : "s", purpose);
  for (const Input& input : fragment.inputs) {
    report_ += fmt::format(
        "  {} is {} of {}\n", input.source.table ? table_sql(input.number) : input.view_name(),
        input.whole || fragment.tasks == 1 ? "all" : "a share", input.source.name);
  }
  report_ += fmt::format("  {}\n", for_reading(fragment.sql));
  return name;
}

std::string EngineStages::explanation(const Fragment& last) {
  tell_of(last, "to the result");
  return notes_ + report_;
}

}  // namespace faro::sql
