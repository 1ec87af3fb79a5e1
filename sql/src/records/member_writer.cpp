#include "records/member_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <new>

#include "faro/base/text.h"
#include "faro/kit/boundary.h"

namespace faro::sql {
namespace {

using WriterPointer = std::unique_ptr<MemberWriter>;

template <class From, class To>
class NumberWriter final : public MemberWriter {
 public:
  NumberWriter(const faro_type& member, const std::string& column)
      : MemberWriter(member, column, sizeof(To)) {}

  void write(std::size_t first, std::size_t count, const char* members,
             std::size_t stride) override {
    char* const to = values<char>() + first * sizeof(To);
    for (std::size_t i = 0; i < count; ++i) {
      From member{};
      std::memcpy(&member, members + i * stride, sizeof member);
      const To value = member;
      std::memcpy(to + i * sizeof value, &value, sizeof value);
    }
  }
};

class TimeWriter final : public MemberWriter {
 public:
  TimeWriter(const faro_type& member, const std::string& column, TimeUnit unit)
      : MemberWriter(member, column, unit.kind == DataType::Kind::date ? 4 : 8), unit_(unit) {}

  void write(std::size_t first, std::size_t count, const char* members,
             std::size_t stride) override {
    constexpr std::int64_t kMicros = 1'000'000;
    const std::int64_t times = std::max<std::int64_t>(kMicros / unit_.per_second, 1);
    for (std::size_t i = 0; i < count; ++i) {
      std::int64_t ticks = 0;
      std::memcpy(&ticks, members + i * stride, sizeof ticks);
      if (unit_.per_second > kMicros) {
        if (ticks % 1000 != 0)
          refuse("a time that is finer than microseconds; cut it with std::chrono::floor");
        ticks /= 1000;
      }
      if (unit_.kind == DataType::Kind::date
              ? __builtin_mul_overflow(ticks, 1, values<std::int32_t>() + first + i)
              : __builtin_mul_overflow(ticks, times, values<std::int64_t>() + first + i))
        refuse("a time that is so far from 1970");
    }
  }

 private:
  TimeUnit unit_;
};

class StringWriter final : public MemberWriter {
 public:
  StringWriter(const faro_type& member, const std::string& column, std::size_t& bytes)
      : MemberWriter(member, column, sizeof(duckdb_string_t)), bytes_(&bytes) {}

  void write(std::size_t first, std::size_t count, const char* members,
             std::size_t stride) override {
    if (spans_.size() < count) spans_.resize(count);
    type().view(&type(), members, stride, count, spans_.data());
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view text(static_cast<const char*>(spans_[i].data), spans_[i].size);
      if (text.size() > INT32_MAX) refuse("a value of " + format_size(text.size()));
      if (type().kind == FARO_KIND_STRING && !is_utf8(text))
        refuse(quote(text, 60) + ", which is not UTF-8; faro::Bytes takes any bytes");
      set_string(vector(), values<duckdb_string_t>(), first + i, text);
      *bytes_ += text.size();
    }
  }

 private:
  std::size_t* bytes_;
  std::vector<faro_span> spans_;
};

class EnumWriter final : public MemberWriter {
 public:
  EnumWriter(const faro_type& member, const std::string& column)
      : MemberWriter(member, column, sizeof(duckdb_string_t)) {
    for (const faro_field* constant : std::span(member.fields, member.field_count))
      names_.emplace(low_bytes(&constant->value), constant->name);
  }

  void write(std::size_t first, std::size_t count, const char* members,
             std::size_t stride) override {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t value = low_bytes(members + i * stride);
      const auto found = names_.find(value);
      if (found == names_.end())
        refuse(fmt::format("{}, which is no constant of {}", value, type().name));
      set_string(vector(), values<duckdb_string_t>(), first + i, found->second);
    }
  }

 private:
  std::uint64_t low_bytes(const void* number) const {
    std::uint64_t value = 0;
    std::memcpy(&value, number, type().size);
    return value;
  }

  std::map<std::uint64_t, std::string_view> names_;
};

class StructWriter final : public MemberWriter {
 public:
  StructWriter(const faro_type& member, const std::string& column, std::size_t& bytes)
      : MemberWriter(member, column, 0) {
    for (const RecordMember& field : record_members(member))
      writers_.push_back(make(*field.type, column + "." + field.name, bytes));
  }

  void write(std::size_t first, std::size_t count, const char* members,
             std::size_t stride) override {
    for (std::size_t i = 0; i < writers_.size(); ++i)
      writers_[i]->write(first, count, members + type().fields[i]->offset, stride);
  }
  void write_null(std::size_t row) override {
    MemberWriter::write_null(row);
    for (const WriterPointer& writer : writers_) writer->write_null(row);
  }

 private:
  void bind_children() override {
    for (std::size_t i = 0; i < writers_.size(); ++i)
      writers_[i]->bind(duckdb_struct_vector_get_child(vector(), i));
  }

  std::vector<WriterPointer> writers_;
};

class ListWriter final : public MemberWriter {
 public:
  ListWriter(const faro_type& member, const std::string& column, std::size_t& bytes)
      : MemberWriter(member, column, sizeof(duckdb_list_entry)),
        bytes_(&bytes),
        elements_(make(*member.element, column + "[]", bytes)) {}

  void write(std::size_t first, std::size_t count, const char* members,
             std::size_t stride) override {
    if (spans_.size() < count) spans_.resize(count);
    if (type().kind == FARO_KIND_LIST) type().view(&type(), members, stride, count, spans_.data());
    duckdb_list_entry* const lists = values<duckdb_list_entry>() + first;
    std::size_t end = duckdb_list_vector_get_size(vector());
    for (std::size_t i = 0; i < count; ++i) {
      if (type().kind == FARO_KIND_ARRAY)
        spans_[i] = {const_cast<char*>(members + i * stride), type().length};
      lists[i] = {end, spans_[i].size};
      end += spans_[i].size;
      *bytes_ += spans_[i].size * type().element->size;
    }
    if (duckdb_list_vector_reserve(vector(), end) != DuckDBSuccess ||
        duckdb_list_vector_set_size(vector(), end) != DuckDBSuccess)
      throw std::bad_alloc();
    elements_->bind(duckdb_list_vector_get_child(vector()));  // It may have moved.
    for (std::size_t i = 0; i < count; ++i) {
      if (lists[i].length > 0)
        elements_->write(lists[i].offset, lists[i].length, static_cast<const char*>(spans_[i].data),
                         type().element->size);
    }
  }

 private:
  std::size_t* bytes_;
  WriterPointer elements_;
  std::vector<faro_span> spans_;
};

// An optional or a stand-in, whose value goes into the same vector.
class WrapperWriter final : public MemberWriter {
 public:
  WrapperWriter(const faro_type& member, const std::string& column, std::size_t& bytes)
      : MemberWriter(member, column, 0),
        stand_ins_(*member.element),
        value_(make(*member.element, column, bytes)) {}

  void write(std::size_t first, std::size_t count, const char* members,
             std::size_t stride) override {
    if (type().kind != FARO_KIND_OPTIONAL) {
      char* const stand_ins = stand_ins_.at_least(count);
      kit::call(type().to_stand_in, &type(), members, stride, count, stand_ins);
      return value_->write(first, count, stand_ins, type().element->size);
    }
    if (spans_.size() < count) spans_.resize(count);
    type().view(&type(), members, stride, count, spans_.data());
    for (std::size_t i = 0; i < count; ++i) {
      if (spans_[i].size == 0) value_->write_null(first + i);
    }
    for_each_present(spans_.data(), count, stride, [&](std::size_t start, std::size_t size) {
      value_->write(first + start, size, static_cast<const char*>(spans_[start].data), stride);
    });
  }
  void write_null(std::size_t row) override { value_->write_null(row); }

 private:
  void bind_children() override { value_->bind(vector()); }

  StandIns stand_ins_;
  WriterPointer value_;
  std::vector<faro_span> spans_;
};

// Spark has no unsigned types, so they go into the next wider one.
template <class T>
auto stored_as() {
  if constexpr (std::same_as<T, std::uint64_t>) {
    return WideInteger{};
  } else if constexpr (std::same_as<T, std::uint32_t>) {
    return std::int64_t{};
  } else if constexpr (std::same_as<T, std::uint16_t>) {
    return std::int32_t{};
  } else {
    return std::conditional_t<std::same_as<T, std::uint8_t>, std::int16_t, T>{};
  }
}

}  // namespace

std::unique_ptr<MemberWriter> MemberWriter::make(const faro_type& member, const std::string& column,
                                                 std::size_t& bytes) {
  if (const auto unit = time_unit_of(member))
    return std::make_unique<TimeWriter>(member, column, *unit);
  WriterPointer number;
  with_number_type(member.kind, [&]<class T>(T) {
    number = std::make_unique<NumberWriter<T, decltype(stored_as<T>())>>(member, column);
  });
  if (number) return number;
  switch (member.kind) {
    case FARO_KIND_STRING:
    case FARO_KIND_BYTES: return std::make_unique<StringWriter>(member, column, bytes);
    case FARO_KIND_ENUM: return std::make_unique<EnumWriter>(member, column);
    case FARO_KIND_TUPLE:
    case FARO_KIND_RECORD: return std::make_unique<StructWriter>(member, column, bytes);
    case FARO_KIND_ARRAY:
    case FARO_KIND_LIST: return std::make_unique<ListWriter>(member, column, bytes);
    case FARO_KIND_OPTIONAL:
    case FARO_KIND_MAP:
    case FARO_KIND_STAND_IN: return std::make_unique<WrapperWriter>(member, column, bytes);
    default: throw Error(ErrorCode::unsupported, "no column can hold the member " + quote(column));
  }
}

void MemberWriter::bind(duckdb_vector vector) {
  vector_ = vector;
  values_ = width_ > 0 ? duckdb_vector_get_data(vector) : nullptr;
  bind_children();
}

void MemberWriter::write_null(std::size_t row) {
  duckdb_vector_ensure_validity_writable(vector_);
  duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector_), row);
  if (width_ > 0) std::memset(values<char>() + row * width_, 0, width_);
}

void MemberWriter::refuse(std::string_view value) const {
  throw Error(ErrorCode::bad_data,
              fmt::format("the column {} cannot hold {}", quote(column_), value));
}

}  // namespace faro::sql
