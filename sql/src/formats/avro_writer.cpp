#include <random>

#include "faro/base/text.h"
#include "formats/avro.h"
#include "formats/avro_file.h"
#include "formats/avro_schema.h"
#include "formats/cells.h"

namespace faro::sql {
namespace {

class AvroWriter {
 public:
  AvroWriter(std::string_view json, std::string_view codec, WritableFile& file,
             MemoryBudget& memory)
      : file_(&file), codec_(codec, memory), memory_(memory) {
    std::random_device random;
    while (marker_.size() < kAvroMarkerSize) marker_.append_le<std::uint32_t>(random());
    for (int precision = 1; precision <= 38; ++precision)
      decimal_sizes_.push_back(avro_decimal_size(precision));
    frame_.append(as_bytes(kAvroMagic));
    append_avro_long(frame_, 3);
    for (const std::string_view text : std::initializer_list<std::string_view>{
             "avro.schema", json, "avro.codec", codec, kAvroGregorianKey, "true"})
      append_avro_bytes(frame_, text);
    append_avro_long(frame_, 0);
    frame_.append(marker_.view());
    file_->append(frame_.view());
  }

  void add_row(const std::vector<CellReader>& columns, std::size_t row) {
    constexpr std::size_t kFullBlock = 64'000;  // As in Avro's own library.
    constexpr std::size_t kMostRows = 16'000;   // For rows of no bytes.
    for (const CellReader& column : columns) add(column, row);
    if (++rows_ == kMostRows || block_.size() >= kFullBlock) end_block();
  }

  void end_block() {
    if (rows_ == 0) return;
    if (block_.size() > kLargestAvroBlock / 2) {
      throw Error(ErrorCode::unsupported,
                  "a row of an Avro file cannot exceed " + format_size(kLargestAvroBlock / 2));
    }
    memory_.require(block_.capacity(), "a block of an Avro file");
    const ByteView stored = codec_.pack(block_.view());
    frame_.clear();
    append_avro_long(frame_, static_cast<std::int64_t>(std::exchange(rows_, 0)));
    append_avro_long(frame_, static_cast<std::int64_t>(stored.size()));
    file_->append(frame_.view());
    file_->append(stored);
    file_->append(marker_.view());
    block_.clear();
  }

 private:
  void add(const CellReader& in, std::size_t row) {
    using enum DataType::Kind;
    const DataType& type = in.type();
    if (type.kind == null) return;
    append_avro_long(block_, in.is_null(row) ? 1 : 0);
    if (in.is_null(row)) return;
    switch (type.kind) {
      case boolean: return block_.append_le(in.at<std::uint8_t>(row));
      case float32: return block_.append_le(in.at<float>(row));
      case float64: return block_.append_le(in.at<double>(row));
      case string:
      case binary: return append_avro_bytes(block_, in.bytes(row));
      case decimal: {
        const Int128 value = in.unscaled(row);
        for (std::size_t byte = decimal_sizes_[type.precision - 1U]; byte-- > 0;)
          block_.append_le(static_cast<std::uint8_t>(value >> (8 * byte)));
        return;
      }
      case array:
      case map: return add_elements(in, in.at<duckdb_list_entry>(row));
      case record:
        for (const CellReader& field : in.children()) add(field, row);
        return;
      default: return append_avro_long(block_, in.integer(row));
    }
  }

  void add_elements(const CellReader& in, duckdb_list_entry list) {
    if (list.length > 0) append_avro_long(block_, static_cast<std::int64_t>(list.length));
    for (std::size_t element = list.offset; element < list.offset + list.length; ++element) {
      if (in.type().kind == DataType::Kind::map)
        append_avro_bytes(block_, in.children()[0].bytes(element));
      add(in.children().back(), element);
    }
    append_avro_long(block_, 0);
  }

  WritableFile* file_;
  AvroCodec codec_;
  Reservation memory_;
  std::vector<std::size_t> decimal_sizes_;
  Buffer marker_;
  Buffer frame_;
  Buffer block_;
  std::size_t rows_ = 0;
};

}  // namespace

void write_avro(ChunkSource& rows, const Schema& schema, std::string_view json,
                std::string_view codec, WritableFile& file, const ScanScope& scope) {
  std::vector<CellReader> columns;
  for (const Field& field : schema) columns.emplace_back(field.type, field.name);
  AvroWriter writer(json, codec, file, scope.memory);
  while (const Chunk* chunk = rows.next()) {
    scope.cancel.check();
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].start(chunk->vector(i));
    for (std::size_t row = 0, size = chunk->size(); row < size; ++row) writer.add_row(columns, row);
  }
  writer.end_block();
}

}  // namespace faro::sql
