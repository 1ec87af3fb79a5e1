#include <fmt/core.h>

#include <deque>

#include "faro/base/detail/numbers.h"
#include "formats/avro.h"
#include "formats/avro_file.h"
#include "formats/avro_schema.h"
#include "formats/calendar.h"
#include "formats/stored_schema.h"

namespace faro::sql {
namespace {

using AvroKind = AvroType::Kind;

// Where the values of one stored type go.
struct AvroRoute {
  const AvroType* type = nullptr;
  CellWriter* out = nullptr;  // Null for values that are skipped.
  std::vector<AvroRoute> children{};
  std::vector<CellWriter*> nulls{};  // The wanted fields that such a value lacks.
};

AvroRoute avro_route(const AvroType& type, CellWriter* out);

// `outs` has the writer of each of the wanted fields.
AvroRoute avro_fields_route(const AvroType& type, const Schema& wanted,
                            const std::vector<CellWriter*>& outs) {
  AvroRoute route{&type};
  std::vector<CellWriter*> field_outs(type.type.children.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const auto found = find_stored_field(type.type.children, wanted[i].name);
    if (found) {
      field_outs[*found] = outs[i];
    } else {
      route.nulls.push_back(outs[i]);
    }
  }
  std::size_t field = 0;
  for (const auto& child : type.children) {
    const bool is_field = !type.has_members || child->kind != AvroKind::null;
    route.children.push_back(avro_route(*child, is_field ? field_outs[field++] : nullptr));
  }
  return route;
}

AvroRoute avro_route(const AvroType& type, CellWriter* out) {
  if (out != nullptr && (type.kind == AvroKind::record || type.has_members)) {
    std::vector<CellWriter*> outs(out->type().children.size());
    for (std::size_t i = 0; i < outs.size(); ++i) outs[i] = &out->child(i);
    AvroRoute route = avro_fields_route(type, out->type().children, outs);
    route.out = out;
    return route;
  }
  AvroRoute route{&type, out};
  if (out != nullptr && type.kind == AvroKind::array) out = &out->child(0);
  if (out != nullptr && type.kind == AvroKind::map) out = &out->child(1);
  for (const auto& child : type.children) route.children.push_back(avro_route(*child, out));
  return route;
}

Calendar avro_calendar(const AvroFile& file, std::string_view rebase) {
  Calendar::Kind kind = Calendar::Kind::unknown;
  if (rebase == "corrected") kind = Calendar::Kind::gregorian;
  if (rebase == "legacy") kind = Calendar::Kind::hybrid;
  if (const auto version = file.metadata("org.apache.spark.version")) {
    const bool is_old =
        leading_number<int>(*version) < 3 || file.metadata("org.apache.spark.legacyDateTime");
    kind = is_old ? Calendar::Kind::hybrid : Calendar::Kind::gregorian;
  } else if (const auto mark = file.metadata(kAvroGregorianKey)) {
    kind = *mark == "true" ? Calendar::Kind::gregorian : Calendar::Kind::hybrid;
  }
  return Calendar(kind, file.metadata("org.apache.spark.timeZone").value_or(""));
}

std::shared_ptr<const AvroType> avro_root(const AvroFile& file) {
  const auto json = file.metadata("avro.schema");
  if (!json) throw Error(ErrorCode::bad_data, "its header has no schema");
  return parse_avro_schema(*json);
}

class AvroRows final : public ChunkSource {
 public:
  AvroRows(const SplitRequest& request, std::string_view rebase, const FormatContext& context)
      : cancel_(&context.scope.cancel),
        listed_(context.file_systems.of(request.file.path), request.file.path,
                request.file.version),
        file_(listed_, context.scope.memory),
        root_(avro_root(file_)),
        calendar_(avro_calendar(file_, rebase)),
        memory_(context.scope.memory) {
    Schema wanted;
    std::vector<CellWriter*> outs;
    for (const std::size_t column : request.wanted) {
      const Field& field = request.schema[column];
      if (const auto found = find_stored_field(root_->type.children, field.name))
        check_readable(root_->type.children[*found].type, field);
      wanted.push_back(field);
      types_.push_back(request.columns.types[column]);
      outs.push_back(&columns_.emplace_back(field.type, field.name, memory_));
    }
    route_ = avro_fields_route(*root_, wanted, outs);
    file_.restrict_to(request.range);
  }

  const Chunk* next() override try {
    constexpr std::size_t kFullChunk = 4 * kMiB;
    const Chunk& chunk = chunk_.emplace(types_);
    memory_.clear();
    for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].start(chunk.vector(i));
    std::size_t rows = 0;
    for (; rows < kChunkRows && memory_.used() < kFullChunk && find_row(); ++rows)
      read(route_, rows);
    for (CellWriter& column : columns_) column.finish();
    chunk.set_size(rows);
    return rows > 0 ? &chunk : nullptr;
  } catch (...) {
    rethrow_in_file(listed_.path(), fmt::format("in the block at byte {}", file_.block_start()));
  }

 private:
  static constexpr const char* kCutShort = "the block is damaged: a value goes beyond its end";

  [[noreturn]] static void refuse(std::string_view fault) {
    throw Error(ErrorCode::bad_data, fmt::format("the block is damaged: {}", fault));
  }

  bool find_row() {
    // Each row and element has a byte of its own, unless its type has only one value.
    constexpr std::size_t kMostEmptyValues = 1 << 22;
    while (rows_left_ == 0) {
      if (!in_.empty()) refuse("it has bytes after its last row");
      cancel_->check();
      const auto block = file_.next();
      if (!block) return false;
      in_ = {block->raw, kCutShort};
      items_left_ = block->raw.size() + kMostEmptyValues / root_->parts;
      rows_left_ = count_items(block->rows);
    }
    --rows_left_;
    return true;
  }

  std::uint64_t count_items(std::uint64_t count) {
    if (count > items_left_) refuse(fmt::format("it is too small for {} values", count));
    items_left_ -= count;
    return count;
  }

  std::int64_t take_long() {
    return from_zigzag(read_varint([&] { return in_.take(1)[0]; }));
  }
  ByteView take_bytes() { return in_.take(static_cast<std::size_t>(take_long())); }
  std::size_t take_index(std::size_t count) {
    const auto index = static_cast<std::size_t>(take_long());
    if (index >= count) refuse("a union or an enum has no such choice");
    return index;
  }

  void read(const AvroRoute& route, std::size_t row) {
    const AvroType& type = *route.type;
    CellWriter* const out = route.out;
    switch (type.kind) {
      case AvroKind::null:
        if (out != nullptr) out->put_null(row);
        return;
      case AvroKind::boolean: {
        const auto value = in_.le<std::uint8_t>();
        if (value > 1) refuse("a boolean is neither true nor false");
        if (out != nullptr) out->put_boolean(row, value != 0);
        return;
      }
      case AvroKind::integer: return put_long(type, out, row, take_long());
      case AvroKind::float32:
      case AvroKind::float64: {
        const double value = type.kind == AvroKind::float32 ? in_.le<float>() : in_.le<double>();
        if (out != nullptr) out->put_real(row, value);
        return;
      }
      case AvroKind::bytes: return put_bytes(type, out, row, take_bytes());
      case AvroKind::fixed: return put_bytes(type, out, row, in_.take(type.size));
      case AvroKind::enumeration:
        return put_bytes(type, out, row, as_bytes(type.symbols[take_index(type.symbols.size())]));
      case AvroKind::array:
      case AvroKind::map: return read_elements(route, row);
      case AvroKind::record:
        for (const AvroRoute& field : route.children) read(field, row);
        for (CellWriter* absent : route.nulls) absent->put_null(row);
        return;
      case AvroKind::choice: return read_choice(route, row);
    }
  }

  void read_choice(const AvroRoute& route, std::size_t row) {
    const AvroRoute& branch = route.children[take_index(route.children.size())];
    if (route.out != nullptr && route.type->has_members) {
      if (branch.type->kind == AvroKind::null) return route.out->put_null(row);
      for (const AvroRoute& other : route.children) {
        if (&other != &branch && other.out != nullptr) other.out->put_null(row);
      }
      for (CellWriter* absent : route.nulls) absent->put_null(row);
    }
    read(branch, row);
  }

  // They come in runs. A negative count is followed by the size of its run.
  void read_elements(const AvroRoute& route, std::size_t row) {
    CellWriter* const out = route.out;
    const std::size_t first = out != nullptr ? out->elements() : 0;
    while (const std::int64_t stated = take_long()) {
      if (stated < 0) take_long();
      const auto bits = static_cast<std::uint64_t>(stated);
      const std::size_t count = count_items(stated < 0 ? 0 - bits : bits);
      const std::size_t start = out != nullptr ? out->add_elements(count) : 0;
      for (std::size_t element = start; element < start + count; ++element) {
        if (route.type->kind == AvroKind::map) {
          const ByteView key = take_bytes();
          if (out != nullptr) out->child(0).put_bytes(element, as_text(key));
        }
        read(route.children[0], element);
      }
    }
    if (out != nullptr) out->put_list(row, first, out->elements() - first);
  }

  void put_long(const AvroType& type, CellWriter* out, std::size_t row, std::int64_t value) const {
    if (out == nullptr) return;
    switch (type.type.kind) {
      case DataType::Kind::date:
        if (!std::in_range<std::int32_t>(value)) refuse("a date is no int");
        return calendar_.put_date(*out, row, value);
      case DataType::Kind::timestamp:
        return calendar_.put_timestamp(*out, row, Int128{value} * type.unit);
      case DataType::Kind::timestamp_ntz: return out->put_timestamp(row, Int128{value} * type.unit);
      default: return out->put_integer(row, value);
    }
  }

  static void put_bytes(const AvroType& type, CellWriter* out, std::size_t row, ByteView bytes) {
    if (out == nullptr) return;
    if (type.type.kind != DataType::Kind::decimal) return out->put_bytes(row, as_text(bytes));
    if (bytes.empty()) out->refuse("a decimal of no bytes");
    Int128 value = bytes[0] >= 0x80 ? -1 : 0;
    for (const std::uint8_t byte : bytes) {
      if (value >> 119 != value >> 127) out->refuse("a decimal of more than 38 digits");
      value = value * 256 + byte;
    }
    out->put_decimal(row, value, type.type.scale);
  }

  const CancelFlag* cancel_;
  ListedFile listed_;
  AvroFile file_;
  std::shared_ptr<const AvroType> root_;
  Calendar calendar_;
  ChunkMemory memory_;
  std::vector<LogicalType> types_;
  std::deque<CellWriter> columns_;
  AvroRoute route_;
  ByteCursor in_{{}, kCutShort};
  std::uint64_t rows_left_ = 0;
  std::uint64_t items_left_ = 0;
  std::optional<Chunk> chunk_;
};

}  // namespace

Schema avro_file_schema(const ListedFile& file, MemoryBudget& memory) {
  return avro_root(AvroFile(file, memory))->type.children;
}

std::unique_ptr<ChunkSource> read_avro(const SplitRequest& request, std::string_view rebase,
                                       const FormatContext& context) try {
  return std::make_unique<AvroRows>(request, rebase, context);
} catch (...) {
  rethrow_in_file(request.file.path);
}

}  // namespace faro::sql
