#include <fmt/core.h>

#include <algorithm>

#include "faro/base/detail/byte_cursor.h"
#include "faro/base/detail/varint.h"
#include "formats/calendar.h"
#include "formats/stored_schema.h"
#include "parts.h"

namespace faro::sql {
namespace {

// One field of a protobuf message that the library has serialized: a number or some bytes.
std::pair<std::uint64_t, ByteView> protobuf_field(ByteView message, std::uint64_t wanted) {
  ByteCursor in(message, "its footer is damaged");
  const auto number = [&] { return read_varint([&] { return in.take(1)[0]; }); };
  while (!in.empty()) {
    const std::uint64_t tag = number();
    const std::uint64_t wire = tag % 8;
    const std::uint64_t value = wire == 0 || wire == 2 ? number() : wire == 1 ? 8 : 4;
    const ByteView bytes = in.take(wire == 0 ? 0 : value);
    if (tag / 8 == wanted) return {value, bytes};
  }
  return {};
}

// The library does not tell. Without a statement, only Java's writer has the hybrid calendar.
Calendar::Kind orc_calendar(const orc::Reader& reader) {
  constexpr std::uint64_t kFooterField = 2;
  constexpr std::uint64_t kCalendarField = 11;
  constexpr std::uint64_t kJulianGregorian = 1;
  if (reader.hasMetadataValue(kHybridKey)) return Calendar::Kind::hybrid;
  const std::string tail = reader.getSerializedFileTail();
  const std::uint64_t stated =
      protobuf_field(protobuf_field(as_bytes(tail), kFooterField).second, kCalendarField).first;
  const bool is_hybrid =
      stated == 0 ? reader.getWriterId() == orc::ORC_JAVA_WRITER : stated == kJulianGregorian;
  return is_hybrid ? Calendar::Kind::hybrid : Calendar::Kind::gregorian;
}

// Copies the values of one batch, which keep their rows.
class OrcValues {
 public:
  explicit OrcValues(std::size_t rows, Calendar::Kind calendar, std::string_view zone)
      : rows_(rows), calendar_(calendar), zone_(zone) {}

  void copy(const orc::ColumnVectorBatch& in, const orc::Type& type, const DataType& stored,
            CellWriter& out) const {
    using enum DataType::Kind;
    const Calendar calendar(calendar_, type.getKind() == orc::TIMESTAMP ? zone_ : "");
    const auto longs = [&] { return dynamic_cast<const orc::LongVectorBatch&>(in).data.data(); };
    switch (stored.kind) {
      case boolean:
        return each(in, out, [&, at = longs()](auto row) { out.put_boolean(row, at[row] != 0); });
      case date:
        return each(in, out, [&, at = longs()](auto row) {
          if (!std::in_range<std::int32_t>(at[row])) out.refuse("a day that does not fit DATE");
          calendar.put_date(out, row, at[row]);
        });
      case timestamp_ntz:
        return each(in, out, [&, at = longs()](auto row) { out.put_timestamp(row, at[row]); });
      case float32:
      case float64: {
        const double* const at = dynamic_cast<const orc::DoubleVectorBatch&>(in).data.data();
        return each(in, out, [&](auto row) { out.put_real(row, at[row]); });
      }
      case string:
      case binary: return copy_strings(dynamic_cast<const orc::StringVectorBatch&>(in), out);
      case timestamp:
        return copy_times(dynamic_cast<const orc::TimestampVectorBatch&>(in), calendar, out);
      case decimal: return copy_decimals(in, stored.scale, out);
      case array: {
        const auto& lists = dynamic_cast<const orc::ListVectorBatch&>(in);
        return copy_lists(in, lists.offsets.data(), out)
            .copy(*lists.elements, *type.getSubtype(0), stored.children[0].type, out.child(0));
      }
      case map: return copy_maps(dynamic_cast<const orc::MapVectorBatch&>(in), type, stored, out);
      case record:
        for (std::size_t i = 0; i < out.type().children.size(); ++i)
          copy_field(in, type, stored.children, out.type().children[i].name, out.child(i));
        return each(in, out, [](auto) {});
      default: return each(in, out, [&, at = longs()](auto row) { out.put_integer(row, at[row]); });
    }
  }

  /// From a batch of structs, which may lack the field.
  void copy_field(const orc::ColumnVectorBatch& in, const orc::Type& type, const Schema& stored,
                  std::string_view name, CellWriter& out) const {
    if (const auto found = find_stored_field(stored, name)) {
      return copy(*dynamic_cast<const orc::StructVectorBatch&>(in).fields.at(*found),
                  *type.getSubtype(*found), stored[*found].type, out);
    }
    for (std::size_t row = 0; row < rows_; ++row) out.put_null(row);
  }

 private:
  template <class Put>
  void each(const orc::ColumnVectorBatch& in, CellWriter& out, Put put) const {
    if (rows_ > in.capacity) out.refuse("fewer values than rows, so the file is damaged");
    const char* const present = in.hasNulls ? in.notNull.data() : nullptr;
    for (std::size_t row = 0; row < rows_; ++row) {
      if (present == nullptr || present[row] != 0) {
        put(row);
      } else {
        out.put_null(row);
      }
    }
  }

  void copy_strings(const orc::StringVectorBatch& in, CellWriter& out) const {
    each(in, out, [&](std::size_t row) {
      const std::int64_t size = in.length.data()[row];
      if (!std::in_range<std::uint32_t>(size)) out.refuse("a damaged length");
      out.put_bytes(row, {in.data.data()[row], static_cast<std::size_t>(size)});
    });
  }

  void copy_times(const orc::TimestampVectorBatch& in, const Calendar& calendar,
                  CellWriter& out) const {
    each(in, out, [&](std::size_t row) {
      calendar.put_timestamp(
          out, row,
          Int128{in.data.data()[row]} * kMicrosPerSecond + in.nanoseconds.data()[row] / 1000);
    });
  }

  void copy_decimals(const orc::ColumnVectorBatch& in, int scale, CellWriter& out) const {
    if (const auto* narrow = dynamic_cast<const orc::Decimal64VectorBatch*>(&in))
      return each(in, out,
                  [&](auto row) { out.put_decimal(row, narrow->values.data()[row], scale); });
    const orc::Int128* const at = dynamic_cast<const orc::Decimal128VectorBatch&>(in).values.data();
    each(in, out, [&](std::size_t row) {
      out.put_decimal(row, Int128{at[row].getHighBits()} << 64 | at[row].getLowBits(), scale);
    });
  }

  // Returns the copier of their elements.
  OrcValues copy_lists(const orc::ColumnVectorBatch& in, const std::int64_t* offsets,
                       CellWriter& out) const {
    if (rows_ == 0) return *this;
    each(in, out, [&](std::size_t row) {
      if (offsets[row] < 0 || offsets[row] > offsets[row + 1]) out.refuse("a damaged length");
      out.put_list(row, static_cast<std::size_t>(offsets[row]),
                   static_cast<std::size_t>(offsets[row + 1] - offsets[row]));
    });
    const auto count = static_cast<std::size_t>(offsets[rows_]);
    out.add_elements(count);
    return OrcValues(count, calendar_, zone_);
  }

  void copy_maps(const orc::MapVectorBatch& in, const orc::Type& type, const DataType& stored,
                 CellWriter& out) const {
    const OrcValues entries = copy_lists(in, in.offsets.data(), out);
    entries.copy(*in.keys, *type.getSubtype(0), stored.children[0].type, out.child(0));
    if (in.keys->hasNulls &&
        std::count(in.keys->notNull.data(), in.keys->notNull.data() + entries.rows_, 0) > 0)
      out.refuse("a null as a key");
    entries.copy(*in.elements, *type.getSubtype(1), stored.children[1].type, out.child(1));
  }

  std::size_t rows_;
  Calendar::Kind calendar_;
  std::string_view zone_;
};

class OrcRows final : public ChunkSource {
 public:
  OrcRows(const SplitRequest& request, const FormatContext& context)
      : cancel_(&context.scope.cancel),
        range_(request.range),
        file_(context.file_systems.of(request.file.path), request.file.path, request.file.version),
        pool_(context.scope.memory),
        memory_(context.scope.memory),
        reader_(open_orc(file_, pool_)),
        calendar_(orc_calendar(*reader_)) {
    const Schema stored = schema_of_orc(reader_->getType());
    for (const std::size_t column : request.wanted) {
      const Field& field = request.schema[column];
      if (const auto found = find_stored_field(stored, field.name)) {
        check_readable(stored[*found].type, field);
        included_.push_back(*found);
      }
      names_.push_back(field.name);
      types_.push_back(request.columns.types[column]);
      columns_.emplace_back(field.type, field.name, memory_);
    }
    check_stripes();
  }

  const Chunk* next() override try {
    cancel_->check();
    while (rows_ == nullptr || !rows_->next(*batch_)) {
      if (!start_stripe()) return nullptr;
    }
    const Chunk& chunk = chunk_.emplace(types_);
    memory_.clear();
    const OrcValues values(batch_->numElements, calendar_, zone_);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].start(chunk.vector(i));
      values.copy_field(*batch_, rows_->getSelectedType(), selected_, names_[i], columns_[i]);
      columns_[i].finish();
    }
    chunk.set_size(batch_->numElements);
    return &chunk;
  } catch (...) {
    rethrow_in_orc(file_.path(), fmt::format("in the stripe at byte {}", stripe_start_));
  }

 private:
  // A stripe that no split owned would be dropped in silence.
  void check_stripes() const {
    std::uint64_t rows = 0;
    std::uint64_t previous = 0;
    bool is_sound = true;
    for (std::uint64_t i = 0; i < reader_->getNumberOfStripes(); ++i) {
      const auto stripe = reader_->getStripe(i);
      is_sound &= stripe->getOffset() > previous && stripe->getOffset() < file_.size();
      previous = stripe->getOffset();
      rows += stripe->getNumberOfRows();
    }
    if (!is_sound || rows != reader_->getNumberOfRows())
      throw Error(ErrorCode::bad_data, "the file is damaged: its stripes do not add up");
  }

  // Each stripe names its writer's zone, in which the library gives the instants that it held.
  bool start_stripe() {
    batch_.reset();
    rows_.reset();
    while (next_stripe_ < reader_->getNumberOfStripes()) {
      const auto stripe = reader_->getStripe(next_stripe_++);
      if (stripe->getOffset() < range_.start || stripe->getOffset() >= range_.end ||
          stripe->getNumberOfRows() == 0)
        continue;
      stripe_start_ = stripe->getOffset();
      zone_ = stripe->getWriterTimezone();
      orc::RowReaderOptions options;
      options.include(included_).range(stripe_start_, 1);
      if (!zone_.empty()) options.setTimezoneName(zone_);
      rows_ = reader_->createRowReader(options);
      batch_ = rows_->createRowBatch(kChunkRows);
      selected_ = schema_of_orc(rows_->getSelectedType());
      return true;
    }
    file_.check_unchanged();
    return false;
  }

  const CancelFlag* cancel_;
  ByteRange range_;
  ListedFile file_;
  OrcMemory pool_;
  ChunkMemory memory_;
  std::unique_ptr<orc::Reader> reader_;
  Calendar::Kind calendar_;
  std::list<std::uint64_t> included_;
  std::vector<std::string> names_;
  std::vector<LogicalType> types_;
  std::vector<CellWriter> columns_;
  std::uint64_t next_stripe_ = 0;
  std::uint64_t stripe_start_ = 0;
  std::string zone_;
  Schema selected_;
  std::unique_ptr<orc::RowReader> rows_;
  std::unique_ptr<orc::ColumnVectorBatch> batch_;
  std::optional<Chunk> chunk_;
};

}  // namespace

std::unique_ptr<ChunkSource> read_orc(const SplitRequest& request, const FormatContext& context) {
  return std::make_unique<OrcRows>(request, context);
}

}  // namespace faro::sql
