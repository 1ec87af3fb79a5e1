#include "formats/parquet_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

// DuckDB takes every path for a glob.
std::string literal_path(std::string_view path) {
  std::string pattern;
  for (const char c : path) {
    const bool special = c == '*' || c == '?' || c == '[';
    pattern += special ? std::string{'[', c, ']'} : std::string{c};
  }
  return quote_text(pattern);
}

void copy_to_disk(const ListedFile& file, const std::string& path, const CancelFlag& cancel) {
  const std::unique_ptr<File> copy = local_disk().open(path, OpenMode::create);
  Bytes part(kMiB);
  for (std::uint64_t offset = 0; offset < file.size(); offset += part.size()) {
    cancel.check();
    copy->append({part.data(), file.read_at(offset, part)});
  }
  copy->close();
}

// Spark writes an instant as INT96, which DuckDB takes for a time in no zone. `int96` has an entry
// for each leaf of the file's schema, in order. Returns whether it changed any.
bool mark_instants(Schema& fields, std::span<const std::vector<std::string>>& int96) {
  bool changed = false;
  for (auto& [name, type] : fields) {
    if (!type.children.empty()) {
      changed |= mark_instants(type.children, int96);
    } else if (type.kind == DataType::Kind::timestamp_ntz && !int96.empty()) {
      if (int96.front()[0] == "true") {
        type.kind = DataType::Kind::timestamp;
        changed = true;
      }
      int96 = int96.subspan(1);
    }
  }
  return changed;
}

}  // namespace

template <class Step>
auto ParquetFile::naming_the_file(Step step) {
  try {
    return step();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled || error.code() == ErrorCode::out_of_memory) throw;
    file_.check_unchanged();
    throw Error(error.code() == ErrorCode::io ? ErrorCode::io : ErrorCode::bad_data, error.what())
        .within("cannot read " + quote_if_needed(file_.path()) + " as Parquet");
  }
}

std::string ParquetFile::reader_sql(std::span<const std::string> paths) {
  std::vector<std::string> literals(paths.size());
  std::ranges::transform(paths, literals.begin(), literal_path);
  return fmt::format("read_parquet([{}], hive_partitioning = false)", join(literals));
}

ParquetFile::ParquetFile(const DataFile& file, const FormatContext& context)
    : file_(context.file_systems.of(file.path), file.path, file.version),
      local_path_(file.path),
      connection_(context.database) {
  if (!file.path.starts_with('/')) {
    local_path_ = copy_.emplace(context.scratch_folder, "input-").path() + "/copy.parquet";
    copy_to_disk(file_, local_path_, context.scope.cancel);
  }
  connection_.set_scope(&context.scope);
  schema_ = naming_the_file(
      [&] { return schema_of(connection_.describe("FROM " + reader_sql({&local_path_, 1}))); });
  if (schema_text(schema_).find("TIMESTAMP_NTZ") == std::string::npos) return;
  const auto leaves = ask("(type = 'INT96')::VARCHAR", "parquet_schema",
                          "WHERE type IS NOT NULL AND duckdb_type = 'TIMESTAMP'");
  std::span<const std::vector<std::string>> int96 = leaves;
  reads_as_it_is_ = !mark_instants(schema_, int96);
  // A cast then makes those the instants that they stand for.
  if (!reads_as_it_is_) connection_.run("SET SESSION TimeZone = 'UTC'");
}

std::vector<std::vector<std::string>> ParquetFile::ask(std::string_view items,
                                                       std::string_view function,
                                                       std::string_view rest) {
  return naming_the_file([&] {
    return connection_.texts(
        fmt::format("SELECT {} FROM {}({}) {}", items, function, literal_path(local_path_), rest));
  });
}

bool ParquetFile::has_hybrid_calendar() {
  return !ask("'x'", "parquet_kv_metadata",
              "WHERE key IN ('org.apache.spark.legacyDateTime'::BLOB, "
              "'org.apache.spark.legacyINT96'::BLOB)")
              .empty();
}

std::string ParquetFile::condition_for(ByteRange range) {
  if (range.start == 0 && range.end >= file_.size()) return "true";
  // A real column of that name hides DuckDB's own, and the first split then reads all.
  if (std::ranges::any_of(schema_, [](const Field& field) {
        return equal_ignoring_case(field.name, "file_row_number");
      }))
    return range.start == 0 ? "true" : "false";
  // Each group goes by the place of its first page. That must rise, for the splits to be ranges of
  // rows.
  std::uint64_t place = 0;
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  for (const auto& group :
       ask("any_value(row_group_num_rows)::VARCHAR, greatest(min(data_page_offset), 0)::VARCHAR",
           "parquet_metadata", "GROUP BY row_group_id ORDER BY row_group_id")) {
    place = std::min(std::max<std::uint64_t>(place, std::stoull(group[1])), file_.size() - 1);
    if (place < range.start) first += std::stoull(group[0]);
    if (place < range.end) end += std::stoull(group[0]);
  }
  return fmt::format("file_row_number >= {} AND file_row_number < {}", first, end);
}

void ParquetFile::select(const std::string& items, ByteRange range) {
  const std::string sql = fmt::format("SELECT {} FROM {} WHERE {}", items,
                                      reader_sql({&local_path_, 1}), condition_for(range));
  rows_ = naming_the_file([&] { return connection_.query(sql); });
}

const Chunk* ParquetFile::next() {
  const Chunk* chunk = naming_the_file([&] { return rows_->next(); });
  if (chunk == nullptr) file_.check_unchanged();
  return chunk;
}

}  // namespace faro::sql
