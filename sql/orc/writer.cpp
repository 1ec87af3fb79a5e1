#include <map>
#include <numeric>

#include "formats/calendar.h"
#include "parts.h"

namespace faro::sql {
namespace {

class OrcOutput final : public orc::OutputStream {
 public:
  explicit OrcOutput(WritableFile& file) : file_(&file) {}

  std::uint64_t getLength() const override { return size_; }
  std::uint64_t getNaturalWriteSize() const override { return 256 * kKiB; }
  const std::string& getName() const override { return name_; }
  void write(const void* data, std::size_t size) override {
    file_->append({static_cast<const std::uint8_t*>(data), size});
    size_ += size;
  }
  void flush() override {}
  void close() override {}

 private:
  WritableFile* file_;
  std::uint64_t size_ = 0;
  std::string name_ = "output";
};

// The rows of a vector that make a batch, since DuckDB's lists need not follow each other.
using Picks = std::vector<std::size_t>;
constexpr std::size_t kInNullStruct = SIZE_MAX;

void fill_batch(orc::ColumnVectorBatch& out, const CellReader& in, const Picks& picks);

// Calls `put` with the row in the batch and in the vector, for each value that is not null.
template <class Put>
void each_present(const orc::ColumnVectorBatch& out, const Picks& picks, Put put) {
  const char* const present = out.notNull.data();
  for (std::size_t i = 0; i < picks.size(); ++i) {
    if (present[i] != 0) put(i, picks[i]);
  }
}

template <class Batch>
Picks fill_offsets(Batch& out, const CellReader& in, const Picks& picks) {
  Picks elements;
  for (std::size_t i = 0; i < picks.size(); ++i) {
    out.offsets[i] = static_cast<std::int64_t>(elements.size());
    if (out.notNull[i] == 0) continue;
    const auto list = in.at<duckdb_list_entry>(picks[i]);
    for (std::size_t k = 0; k < list.length; ++k) elements.push_back(list.offset + k);
  }
  out.offsets[picks.size()] = static_cast<std::int64_t>(elements.size());
  return elements;
}

void fill_times(orc::TimestampVectorBatch& out, const CellReader& in, const Picks& picks) {
  each_present(out, picks, [&](std::size_t i, std::size_t row) {
    const std::int64_t micros = Calendar::hybrid_timestamp(in, row);
    const std::int64_t rest = (micros % kMicrosPerSecond + kMicrosPerSecond) % kMicrosPerSecond;
    out.data[i] = (micros - rest) / kMicrosPerSecond;
    out.nanoseconds[i] = rest * 1000;
    // ORC rounds seconds towards zero, so every reader would take this for the second after it.
    if (out.data[i] == -1 && rest >= 1000)
      in.refuse("an instant in the last second of 1969, which ORC cannot hold; choose Parquet");
  });
}

void fill_decimals(orc::ColumnVectorBatch& out, const CellReader& in, const Picks& picks) {
  if (auto* narrow = dynamic_cast<orc::Decimal64VectorBatch*>(&out)) {
    narrow->precision = in.type().precision;
    narrow->scale = in.type().scale;
    return each_present(out, picks, [&](std::size_t i, std::size_t row) {
      narrow->values[i] = static_cast<std::int64_t>(in.unscaled(row));
    });
  }
  auto& wide = dynamic_cast<orc::Decimal128VectorBatch&>(out);
  wide.precision = in.type().precision;
  wide.scale = in.type().scale;
  each_present(out, picks, [&](std::size_t i, std::size_t row) {
    const Int128 value = in.unscaled(row);
    wide.values[i] = {static_cast<std::int64_t>(value >> 64), static_cast<std::uint64_t>(value)};
  });
}

void fill_values(orc::ColumnVectorBatch& out, const CellReader& in, const Picks& picks) {
  using enum DataType::Kind;
  switch (in.type().kind) {
    case float32:
    case float64: {
      double* const values = dynamic_cast<orc::DoubleVectorBatch&>(out).data.data();
      return each_present(out, picks, [&](std::size_t i, std::size_t row) {
        values[i] = in.type().kind == float32 ? in.at<float>(row) : in.at<double>(row);
      });
    }
    case string:
    case binary: {
      auto& strings = dynamic_cast<orc::StringVectorBatch&>(out);
      return each_present(out, picks, [&](std::size_t i, std::size_t row) {
        const std::string_view bytes = in.bytes(row);
        strings.data[i] = const_cast<char*>(bytes.data());
        strings.length[i] = static_cast<std::int64_t>(bytes.size());
      });
    }
    case timestamp: return fill_times(dynamic_cast<orc::TimestampVectorBatch&>(out), in, picks);
    case decimal: return fill_decimals(out, in, picks);
    case array: {
      auto& lists = dynamic_cast<orc::ListVectorBatch&>(out);
      return fill_batch(*lists.elements, in.children()[0], fill_offsets(lists, in, picks));
    }
    case map: {
      auto& maps = dynamic_cast<orc::MapVectorBatch&>(out);
      const Picks entries = fill_offsets(maps, in, picks);
      fill_batch(*maps.keys, in.children()[0], entries);
      return fill_batch(*maps.elements, in.children()[1], entries);
    }
    case record: {
      Picks inner(picks.size(), kInNullStruct);
      each_present(out, picks, [&](std::size_t i, std::size_t row) { inner[i] = row; });
      const auto& fields = dynamic_cast<orc::StructVectorBatch&>(out).fields;
      for (std::size_t i = 0; i < fields.size(); ++i)
        fill_batch(*fields[i], in.children()[i], inner);
      return;
    }
    default: {
      std::int64_t* const values = dynamic_cast<orc::LongVectorBatch&>(out).data.data();
      each_present(out, picks, [&](std::size_t i, std::size_t row) {
        values[i] = in.type().kind == date ? Calendar::hybrid_date(in, row) : in.integer(row);
      });
    }
  }
}

void fill_batch(orc::ColumnVectorBatch& out, const CellReader& in, const Picks& picks) {
  out.resize(picks.size());
  out.numElements = picks.size();
  out.hasNulls = false;
  for (std::size_t i = 0; i < picks.size(); ++i) {
    const bool is_null = picks[i] == kInNullStruct || in.is_null(picks[i]);
    out.notNull[i] = is_null ? 0 : 1;
    out.hasNulls |= is_null;
  }
  fill_values(out, in, picks);
}

}  // namespace

void write_orc(ChunkSource& rows, const Schema& schema, const OrcModule::WriteOptions& options,
               WritableFile& file, const ScanScope& scope) {
  static const std::map<std::string, orc::CompressionKind> kCodecs{
      {"none", orc::CompressionKind_NONE},
      {"zlib", orc::CompressionKind_ZLIB},
      {"snappy", orc::CompressionKind_SNAPPY},
      {"lz4", orc::CompressionKind_LZ4},
      {"zstd", orc::CompressionKind_ZSTD}};
  OrcMemory memory(scope.memory);
  orc::WriterOptions settings;
  settings.setMemoryPool(&memory)
      .setCompression(kCodecs.at(options.codec))
      .setStripeSize(options.stripe_size)
      .setDictionaryKeySizeThreshold(0.8)  // Java's default.
      .setOutputBufferCapacity(64 * kKiB);
  // For speed, the library would make LZ4 skip nearly all matches.
  if (options.codec == "lz4") settings.setCompressionStrategy(orc::CompressionStrategy_COMPRESSION);
  const auto type = orc_type_of(DataType::record(schema));
  OrcOutput output(file);
  const auto writer = orc::createWriter(*type, &output, settings);
  writer->addUserMetadata(kHybridKey, "");
  const auto batch = writer->createRowBatch(kChunkRows);
  const auto& fields = dynamic_cast<orc::StructVectorBatch&>(*batch).fields;

  std::vector<CellReader> columns;
  for (const Field& field : schema) columns.emplace_back(field.type, field.name);
  Picks all;
  while (const Chunk* chunk = rows.next()) {
    scope.cancel.check();
    all.resize(chunk->size());
    std::iota(all.begin(), all.end(), 0);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[i].start(chunk->vector(i));
      fill_batch(*fields[i], columns[i], all);
    }
    batch->numElements = all.size();
    writer->add(*batch);
  }
  writer->close();
}

}  // namespace faro::sql
