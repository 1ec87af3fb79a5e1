#include "run/chunk_nodes.h"

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/detail/byte_cursor.h"
#include "faro/shuffle/arrow.h"
#include "run/arrow_layout.h"

namespace faro::sql {
namespace {

/// Cuts Arrow arrays into chunks.
class ArraySource : public ChunkSource {
 public:
  ArraySource(const Columns& columns, std::span<const std::size_t> wanted)
      : layout_(columns.types), wanted_(wanted.begin(), wanted.end()) {
    for (const std::size_t column : wanted) types_.push_back(columns.types[column]);
  }

  const Chunk* next() final {
    while (left_ == 0) {
      array_ = next_array();
      if (array_ == nullptr) return nullptr;
      left_ = static_cast<std::size_t>(array_->length);
    }
    const std::size_t rows = std::min(left_, kChunkRows);
    chunk_.emplace(types_);
    layout_.fill(*array_, static_cast<std::size_t>(array_->length) - left_, rows, wanted_, *chunk_);
    left_ -= rows;
    return &*chunk_;
  }

 protected:
  ArrowLayout& layout() { return layout_; }

 private:
  /// Valid until the next call, or null after the last.
  virtual const ArrowArray* next_array() = 0;

  ArrowLayout layout_;
  std::vector<std::size_t> wanted_;
  std::vector<LogicalType> types_;
  const ArrowArray* array_ = nullptr;
  std::size_t left_ = 0;
  std::optional<Chunk> chunk_;
};

class ShuffleSource final : public ArraySource {
 public:
  ShuffleSource(const Compute& task, std::size_t shuffle, ShuffleRange range,
                const Columns& columns, std::span<const std::size_t> wanted)
      : ArraySource(columns, wanted), reader_(task.read_arrow(shuffle, range, layout().schema())) {}
  ~ShuffleSource() override { release(); }

 private:
  const ArrowArray* next_array() override {
    release();
    return reader_.next(held_) ? &held_ : nullptr;
  }
  void release() {
    if (held_.release != nullptr) held_.release(&held_);
  }

  ArrowReader reader_;
  ArrowArray held_{};
};

class BytesSource final : public ArraySource {
 public:
  BytesSource(std::vector<Bytes> parts, const Columns& columns, std::span<const std::size_t> wanted)
      : ArraySource(columns, wanted), parts_(std::move(parts)) {}

 private:
  const ArrowArray* next_array() override {
    while (rest_.empty()) {
      if (next_part_ == parts_.size()) return nullptr;
      part_ = std::move(parts_[next_part_++]);
      rest_ = part_;
    }
    return &layout().deserialize(rest_);
  }

  std::vector<Bytes> parts_;
  std::size_t next_part_ = 0;
  Bytes part_;
  ByteView rest_;
};

class ShuffledTable final : public Table {
 public:
  ShuffledTable(const Compute& task, std::size_t shuffle, ShuffleRange range, Columns columns,
                std::uint64_t rows)
      : task_(&task), shuffle_(shuffle), range_(range), columns_(std::move(columns)), rows_(rows) {}

  const Columns& columns() const override { return columns_; }
  std::uint64_t estimated_rows() const override { return rows_; }
  std::size_t splits() const override { return range_.partitions > 0 ? 1 : 0; }
  std::unique_ptr<ChunkSource> open(std::size_t, std::span<const std::size_t> columns,
                                    const ScanScope&) const override {
    return std::make_unique<ShuffleSource>(*task_, shuffle_, range_, columns_, columns);
  }

 private:
  const Compute* task_;
  std::size_t shuffle_;
  ShuffleRange range_;
  Columns columns_;
  std::uint64_t rows_;
};

// The nodes of this file have ShippedColumns as their first two arguments.
template <ComputeFunction Function>
Code code_with(const ShippedColumns& columns) {
  return {function_id<Function>(), {columns.runtime, to_bytes(as_bytes(columns.query))}};
}

Columns columns_of_node(const Compute& task) {
  const auto runtime = Runtime::of(task, RuntimeKey::decode(task.arguments()[0]));
  return runtime->describe(std::string(as_text(task.arguments()[1])));
}

void find_ranges(const Chunk& chunk, std::span<const std::string_view> bounds,
                 std::span<std::uint32_t> ranges) {
  const auto* keys = static_cast<const duckdb_string_t*>(
      duckdb_vector_get_data(chunk.vector(chunk.columns() - 1)));
  for (std::size_t row = 0, rows = chunk.size(); row < rows; ++row) {
    ranges[row] = static_cast<std::uint32_t>(
        std::ranges::upper_bound(bounds, string_of(keys[row])) - bounds.begin());
  }
}

void write_chunks(const Compute& task, Sink&) {
  ArrowLayout layout(columns_of_node(task).types);
  ArrowWriter& writer = task.arrow_writer(layout.schema());
  ByteCursor routing(task.arguments()[2], "a shuffle's routing is cut short");
  const auto route = static_cast<Route>(routing.le<std::uint8_t>());
  const auto partitions = routing.le<std::uint32_t>();
  std::vector<std::string_view> bounds;
  while (!routing.empty()) bounds.push_back(routing.sized());
  std::uint32_t turn = route == Route::in_pieces ? 0 : task.partition() % partitions;
  std::size_t piece_rows = 0;
  std::vector<std::uint32_t> targets(kChunkRows, turn);
  SinkOf in([&](const Batch& batch) {
    for (const Chunk& chunk : batch.as<Chunk>()) {
      const void* to = targets.data();
      if (route == Route::by_column) to = duckdb_vector_get_data(chunk.vector(chunk.columns() - 1));
      if (route == Route::by_range) find_ranges(chunk, bounds, targets);
      if (route == Route::evenly && partitions > 1) {
        for (std::uint32_t& target : std::span(targets).first(chunk.size()))
          target = std::exchange(turn, (turn + 1) % partitions);
      }
      if (route == Route::in_pieces && piece_rows >= rows_in_piece(turn) && turn + 1 < partitions) {
        std::ranges::fill(targets, ++turn);
        piece_rows = 0;
      }
      piece_rows += chunk.size();
      writer.write(layout.show(chunk), static_cast<const std::uint32_t*>(to));
    }
  });
  task.read(in);
}

void read_chunks(const Compute& task, Sink& out) {
  const Columns columns = columns_of_node(task);
  ShuffleRange range{task.partition()};
  if (task.arguments().size() > 2)
    range = load_le<ShuffleRange>(&task.arguments()[2][task.partition() * sizeof range]);
  ShuffleSource rows(task, 0, range, columns, first_numbers<std::size_t>(columns.size()));
  push_chunks(rows, task, out);
}

void send_chunks(const Compute& task, Sink&) {
  ArrowLayout layout(columns_of_node(task).types);
  Reservation memory(task.scope().memory);
  SinkOf in([&](const Batch& batch) {
    for (const Chunk& chunk : batch.as<Chunk>()) layout.serialize(chunk, task.result());
    memory.require(task.result().size(), "the rows that go to the driver");
  });
  task.read(in);
}

void receive_chunks(const Compute& task, Sink& out) {
  const Columns columns = columns_of_node(task);
  std::vector<Bytes> parts;
  parts.push_back(task.partition_argument());
  BytesSource rows(std::move(parts), columns, first_numbers<std::size_t>(columns.size()));
  push_chunks(rows, task, out);
}

// Whether type_sql says all about the type.
bool is_plain(const LogicalType& type) {
  const bool is_old_scalar = type.id() != DUCKDB_TYPE_INVALID && type.id() < DUCKDB_TYPE_ENUM;
  return is_old_scalar && take_text(duckdb_logical_type_get_alias(type.get())).empty();
}

}  // namespace

// Only DuckDB can spell some types, such as the state of an aggregate.
ShippedColumns ShippedColumns::of(SessionState& session, const Columns& columns) {
  Columns numbered = columns;
  for (std::size_t i = 0; i < numbered.size(); ++i) numbered.names[i] = "c" + std::to_string(i);
  const Bytes runtime = session.runtime().key().encode();
  if (std::ranges::all_of(columns.types, is_plain))
    return {runtime, empty_query(schema_of(numbered))};
  BytesSource none({}, numbered, {});
  Connection connection(session.runtime().database());
  connection.bind_table(0, table_of(none, numbered));
  return {runtime, connection.texts("EXPLAIN (SQL) FROM faro_table(0) WHERE false").at(0).at(1)};
}

std::shared_ptr<Shuffle> shuffle_chunks(Context& context, const std::shared_ptr<RddNode>& chunks,
                                        const ShippedColumns& columns, const Routing& routing,
                                        std::uint32_t partitions) {
  Code code = code_with<write_chunks>(columns);
  Buffer out;
  out.append_le(static_cast<std::uint8_t>(routing.route));
  out.append_le(partitions);
  for (const std::string& bound : routing.bounds) append_sized(out, bound);
  code.arguments.push_back(to_bytes(out.view()));
  return context.new_shuffle(context.new_child(chunks, chunks->name, std::move(code)), partitions);
}

std::shared_ptr<RddNode> shuffled_chunks(Context& context, const std::shared_ptr<Shuffle>& shuffle,
                                         const ShippedColumns& columns, std::uint32_t partitions) {
  auto node = context.new_node("stored table", partitions, code_with<read_chunks>(columns));
  node->shuffles = {shuffle};
  return node;
}

std::shared_ptr<RddNode> shuffled_chunks(Context& context, const std::shared_ptr<Shuffle>& shuffle,
                                         const ShippedColumns& columns,
                                         std::span<const ShuffleRange> ranges) {
  Buffer list;
  for (const ShuffleRange& range : ranges) list.append_le(range);
  Code code = code_with<read_chunks>(columns);
  code.arguments.push_back(to_bytes(list.view()));
  auto node = context.new_node("result", ranges.size(), std::move(code));
  node->shuffles = {shuffle};
  return node;
}

std::shared_ptr<Table> shuffled_table(const Compute& task, std::size_t shuffle, ShuffleRange range,
                                      Columns columns, std::uint64_t rows) {
  return std::make_shared<ShuffledTable>(task, shuffle, range, std::move(columns), rows);
}

std::unique_ptr<ChunkSource> collect_chunks(Context& context,
                                            const std::shared_ptr<RddNode>& chunks,
                                            const ShippedColumns& shipped, const Columns& columns,
                                            std::vector<std::uint32_t> partitions,
                                            std::span<const std::size_t> wanted) {
  const auto last = context.new_child(chunks, "sql", code_with<send_chunks>(shipped));
  return std::make_unique<BytesSource>(context.run_job({last, std::move(partitions)}), columns,
                                       wanted);
}

std::shared_ptr<RddNode> driver_chunks(SessionState& session, ChunkSource& rows,
                                       const Columns& columns) {
  constexpr std::size_t kPartitionBytes = kMiB;
  ArrowLayout layout(columns.types);
  std::vector<Bytes> parts;
  Buffer part;
  while (const Chunk* chunk = rows.next()) {
    if (part.size() >= kPartitionBytes) {
      parts.push_back(to_bytes(part.view()));
      part.clear();
    }
    layout.serialize(*chunk, part);
  }
  parts.push_back(to_bytes(part.view()));
  const std::size_t partitions = parts.size();
  Code code = code_with<receive_chunks>(ShippedColumns::of(session, columns));
  code.partition_arguments = by_partition(std::move(parts));
  return session.context().new_node("rows of the driver", partitions, std::move(code));
}

void push_chunks(ChunkSource& rows, const Compute& task, Sink& out) {
  while (const Chunk* chunk = rows.next()) {
    task.scope().cancel.check();
    out.push({.data = chunk, .count = 1});
  }
}

}  // namespace faro::sql
