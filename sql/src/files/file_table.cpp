#include "files/file_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/core/detail/table_settings.h"
#include "files/shipping.h"

namespace faro::sql {
namespace {

std::uint64_t size_of(const TableSplit& split) { return split.range.end - split.range.start; }

// Opening a file costs about as much as reading this much of it.
constexpr std::uint64_t kOpeningCost = 64 * kKiB;

}  // namespace

/// The wanted columns of one split, from its file and from its folders.
class FileTable::Reader final : public ChunkSource {
 public:
  Reader(const FileTable& table, const TableSplit& split, std::span<const std::size_t> columns,
         const ScanScope& scope)
      : context_(table.environment_.with(scope)),
        columns_(columns.begin(), columns.end()),
        data_columns_(table.data_schema_.size()) {
    for (const std::size_t column : columns) {
      types_.push_back(table.columns_.types[column]);
      if (column < data_columns_) wanted_.push_back(column);
    }
    if (wanted_.size() < columns.size()) make_constants(table, split);
    if (wanted_.empty()) wanted_.push_back(0);  // To count the rows.
    request_.emplace(SplitRequest{split.file, split.range, table.data_schema_, table.data_columns_,
                                  wanted_, table.spec_.options});
    rows_ = format_named(table.spec_.format).open(*request_, context_);
  }

  const Chunk* next() override {
    const Chunk* data = rows_->next();
    if (data == nullptr || !constants_) return data;
    chunk_.emplace(types_);
    for (std::size_t i = 0, next_data = 0; i < columns_.size(); ++i) {
      duckdb_vector_reference_vector(chunk_->vector(i),
                                     columns_[i] < data_columns_
                                         ? data->vector(next_data++)
                                         : constants_->vector(columns_[i] - data_columns_));
    }
    chunk_->set_size(data->size());
    return &*chunk_;
  }

 private:
  // A full chunk of the partition values.
  void make_constants(const FileTable& table, const TableSplit& split) {
    std::vector<std::string> items;
    items.reserve(split.partition_values.size());
    for (const std::optional<std::string>& value : split.partition_values) {
      items.push_back(fmt::format("{}::{}", value ? quote_text(*value) : "NULL",
                                  type_sql(table.spec_.schema[data_columns_ + items.size()].type)));
    }
    Connection connection(context_.database);
    const auto result =
        connection.query(fmt::format("SELECT {} FROM range({})", join(items), kChunkRows));
    const Chunk* values = result->next();
    if (values == nullptr || values->size() != kChunkRows)
      throw Error(ErrorCode::unsupported, "this DuckDB has smaller vectors than faro needs");
    constants_.emplace(result->columns().types);
    for (std::size_t i = 0; i < items.size(); ++i)
      duckdb_vector_reference_vector(constants_->vector(i), values->vector(i));
  }

  FormatContext context_;
  std::vector<std::size_t> columns_;
  std::size_t data_columns_;
  std::vector<LogicalType> types_;
  std::vector<std::size_t> wanted_;
  std::optional<Chunk> constants_;
  std::optional<SplitRequest> request_;
  std::unique_ptr<ChunkSource> rows_;
  std::optional<Chunk> chunk_;
};

FileTable::FileTable(Spec spec, const FileEnvironment& environment)
    : spec_(std::move(spec)),
      environment_(environment),
      columns_(Connection(environment.database).describe(empty_query(spec_.schema))),
      data_schema_(spec_.schema.begin(),
                   spec_.schema.end() - static_cast<std::ptrdiff_t>(spec_.partition_columns)),
      data_columns_(columns_) {
  data_columns_.names.resize(data_schema_.size());
  while (data_columns_.types.size() > data_schema_.size()) data_columns_.types.pop_back();

  const auto largest = static_cast<std::uint64_t>(environment.conf.number(kMaxPartitionBytes));
  for (TableSplit& split : std::exchange(spec_.splits, {})) {
    while (size_of(split) > largest &&
           format_named(spec_.format).splittable(split.file, spec_.options)) {
      spec_.splits.push_back(split);
      spec_.splits.back().range.end = split.range.start += largest;
    }
    spec_.splits.push_back(std::move(split));
  }
}

std::uint64_t FileTable::bytes() const {
  std::uint64_t bytes = 0;
  for (const TableSplit& split : spec_.splits) bytes += size_of(split);
  return bytes;
}

std::uint64_t FileTable::estimated_rows() const {
  const bool is_text = spec_.format == "csv" || spec_.format == "json" || spec_.format == "text";
  return bytes() / (data_schema_.size() * (is_text ? 10 : 3)) + 1;
}

std::shared_ptr<FileTable> FileTable::with_splits(std::vector<TableSplit> splits) const {
  return std::make_shared<FileTable>(
      Spec{spec_.format, spec_.options, spec_.schema, spec_.partition_columns, std::move(splits)},
      environment_);
}

// The splits lie end to end on a line, each after its cost of opening, and a share is a stretch of
// it.
std::vector<TableSplit> FileTable::share(std::size_t index, std::size_t count) const {
  constexpr std::uint64_t kSmallestToCut = kMiB;
  const std::uint64_t each = (bytes() + splits() * kOpeningCost) / count + 1;
  const ByteRange own{index * each, (index + 1) * each};
  std::vector<TableSplit> taken;
  std::uint64_t end = 0;
  for (const TableSplit& split : spec_.splits) {
    const std::uint64_t start = end + kOpeningCost;
    end = start + size_of(split);
    if (end <= own.start || start > own.end) continue;
    // One that is not cut belongs to the share in which its cost of opening ends.
    if (size_of(split) < kSmallestToCut ||
        !format_named(spec_.format).splittable(split.file, spec_.options)) {
      if (start > own.start) taken.push_back(split);
    } else if (start < own.end) {
      taken.push_back(split);
      taken.back().range = {split.range.start + std::max(start, own.start) - start,
                            split.range.start + std::min(end, own.end) - start};
    }
  }
  return taken;
}

Bytes FileTable::encode(std::span<const TableSplit> splits) const {
  Buffer out;
  append_sized(out, spec_.format);
  append_options(out, spec_.options);
  append_sized(out, empty_query(spec_.schema));
  out.append_le(spec_.partition_columns);
  for (const TableSplit& split : splits) {
    append_sized(out, split.file.path);
    out.append_le(split.file.version);
    out.append_le(split.range);
    for (const std::optional<std::string>& value : split.partition_values) {
      out.append_le(value.has_value());
      if (value) append_sized(out, *value);
    }
  }
  return to_bytes(out.view());
}

std::shared_ptr<FileTable> FileTable::decode(ByteView bytes, const FileEnvironment& environment) {
  ByteCursor in(bytes, "a table's description is cut short");
  Spec spec{std::string(in.sized()), take_options(in),
            schema_of(Connection(environment.database).describe(std::string(in.sized()))),
            in.le<std::size_t>()};
  while (!in.empty()) {
    TableSplit split{{std::string(in.sized()), in.le<FileVersion>()}, in.le<ByteRange>()};
    split.partition_values.resize(spec.partition_columns);
    for (std::optional<std::string>& value : split.partition_values) {
      if (in.le<bool>()) value = in.sized();
    }
    spec.splits.push_back(std::move(split));
  }
  return std::make_shared<FileTable>(std::move(spec), environment);
}

std::unique_ptr<ChunkSource> FileTable::open(std::size_t split,
                                             std::span<const std::size_t> columns,
                                             const ScanScope& scope) const {
  return std::make_unique<Reader>(*this, spec_.splits.at(split), columns, scope);
}

}  // namespace faro::sql
