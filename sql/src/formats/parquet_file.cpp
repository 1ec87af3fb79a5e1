#include "formats/parquet_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/io/stores.h"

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

// Ranges that nearly touch are cheaper to fetch as one.
std::vector<ByteRange> joined(std::vector<ByteRange> ranges, std::uint64_t limit) {
  constexpr std::uint64_t kSmallGap = 4 * kKiB;
  std::ranges::sort(ranges, {}, &ByteRange::start);
  std::vector<ByteRange> result;
  for (ByteRange range : ranges) {
    range.end = std::min(range.end, limit);
    if (range.start >= range.end) continue;
    if (result.empty() || range.start > result.back().end + kSmallGap) result.push_back(range);
    result.back().end = std::max(result.back().end, range.end);
  }
  return result;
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
    : version_(file.version),
      cancel_(&context.scope.cancel),
      file_(context.file_systems.of(file.path), file.path, file.version),
      local_path_(file.path),
      connection_(context.database) {
  if (!file.path.starts_with('/')) {
    local_path_ = copy_.emplace(context.scratch_folder, "input-").path() + "/footer.parquet";
    fetch_footer();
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

void ParquetFile::fetch(std::vector<ByteRange> ranges) {
  ranges = joined(std::move(ranges), fetched_from_);
  if (ranges.empty()) return;
  const ListedFile source = open_to_read(file_.file_system(), file_.path(), version_, ranges);
  std::fstream copy(local_path_, std::ios::in | std::ios::out | std::ios::binary);
  Bytes part(256 * kKiB);
  for (const ByteRange& range : ranges) {
    copy.seekp(static_cast<std::streamoff>(range.start));
    for (std::uint64_t offset = range.start; copy && offset < range.end; offset += part.size()) {
      cancel_->check();
      const std::size_t size = source.read_at(
          offset, {part.data(), std::min<std::uint64_t>(part.size(), range.end - offset)});
      copy.write(as_text(part).data(), static_cast<std::streamsize>(size));
    }
  }
  copy.close();
  if (!copy) throw_errno("write", local_path_);
  source.check_unchanged();
}

// A file ends with its footer, the size of that in 32 bits, and four letters. DuckDB refuses one
// that does not.
void ParquetFile::fetch_footer() {
  constexpr std::uint64_t kUsualFooter = 32 * kKiB;
  std::array<std::uint8_t, 8> end{};
  const auto fetch_last = [&](std::uint64_t bytes) {
    const std::uint64_t start = file_.size() - std::min(bytes, file_.size());
    fetch({{start, fetched_from_}});
    fetched_from_ = std::min(start, fetched_from_);
  };
  local_disk().open(local_path_, OpenMode::create)->close();
  fetched_from_ = file_.size();
  fetch_last(kUsualFooter);
  if (file_.size() < end.size()) return;
  local_disk().open(local_path_, OpenMode::read)->read_exactly(file_.size() - end.size(), end);
  if (as_text(end).ends_with("PAR1")) fetch_last(load_le<std::uint32_t>(end.data()) + end.size());
}

void ParquetFile::fetch_columns(std::span<const std::string> columns, const Share& share) {
  // Early writers left a dictionary's header out of the size of its chunk.
  constexpr std::uint64_t kSlack = 100;
  // An offset inside the file's first four letters stands for none.
  const auto chunks =
      ask("coalesce(path_in_schema, ''), row_group_id::VARCHAR, "
          "least(if(dictionary_page_offset >= 4, dictionary_page_offset, NULL), "
          "if(index_page_offset >= 4, index_page_offset, NULL), "
          "greatest(data_page_offset, 0))::VARCHAR, greatest(total_compressed_size, 0)::VARCHAR",
          "parquet_metadata");
  const auto is_in = [](const std::string& leaf, const std::string& column) {
    return leaf.starts_with(column) && (leaf.size() == column.size() || leaf[column.size()] == ',');
  };
  // DuckDB renames a column whose name is taken or empty, and reads one just to count rows.
  const bool takes_all = columns.empty() || std::ranges::any_of(columns, [&](const auto& column) {
                           return std::ranges::none_of(
                               chunks, [&](const auto& chunk) { return is_in(chunk[0], column); });
                         });
  std::vector<ByteRange> ranges;
  for (const auto& chunk : chunks) {
    const std::uint64_t group = std::stoull(chunk[1]);
    const auto has_it = [&](const std::string& column) { return is_in(chunk[0], column); };
    if (group < share.first_group || group >= share.end_group ||
        !(takes_all || std::ranges::any_of(columns, has_it)))
      continue;
    const std::uint64_t start = std::stoull(chunk[2]);
    ranges.push_back({start, start + std::stoull(chunk[3]) + kSlack});
  }
  fetch(std::move(ranges));
  // Under the old name, DuckDB may have cached the holes.
  const std::string filled = copy_->path() + "/columns.parquet";
  local_disk().rename(std::exchange(local_path_, filled), filled);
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

ParquetFile::Share ParquetFile::share_of(ByteRange range) {
  if (range.start == 0 && range.end >= file_.size()) return {};
  // A real column of that name hides DuckDB's own, and the first split then reads all.
  if (std::ranges::any_of(schema_, [](const Field& field) {
        return equal_ignoring_case(field.name, "file_row_number");
      }))
    return range.start == 0 ? Share() : Share{"false", 0, 0};
  // Each group goes by the place of its first page. That must rise, for the splits to be ranges of
  // rows.
  std::uint64_t place = 0;
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  Share share{.end_group = 0};
  for (const auto& group :
       ask("any_value(row_group_num_rows)::VARCHAR, greatest(min(data_page_offset), 0)::VARCHAR",
           "parquet_metadata", "GROUP BY row_group_id ORDER BY row_group_id")) {
    place = std::min(std::max<std::uint64_t>(place, std::stoull(group[1])), file_.size() - 1);
    if (place >= range.end) break;
    end += std::stoull(group[0]);
    ++share.end_group;
    if (place >= range.start) continue;
    first = end;
    share.first_group = share.end_group;
  }
  share.condition = fmt::format("file_row_number >= {} AND file_row_number < {}", first, end);
  return share;
}

void ParquetFile::select(const std::string& items, std::span<const std::string> columns,
                         ByteRange range) {
  const Share share = share_of(range);
  if (copy_) fetch_columns(columns, share);
  const std::string sql = fmt::format("SELECT {} FROM {} WHERE {}", items,
                                      reader_sql({&local_path_, 1}), share.condition);
  rows_ = naming_the_file([&] { return connection_.query(sql); });
}

const Chunk* ParquetFile::next() {
  const Chunk* chunk = naming_the_file([&] { return rows_->next(); });
  if (chunk == nullptr) file_.check_unchanged();
  return chunk;
}

}  // namespace faro::sql
