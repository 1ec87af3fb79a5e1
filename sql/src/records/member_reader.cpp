#include "records/member_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>

#include "faro/base/text.h"
#include "faro/kit/boundary.h"

namespace faro::sql {
namespace {

using ReaderPointer = std::unique_ptr<MemberReader>;

std::string member_text(const faro_type& type, const std::string& path) {
  if (type.kind >= FARO_KIND_U8 && type.kind <= FARO_KIND_U64)
    return fmt::format("std::uint{}_t", type.size * 8);
  if (type.kind == FARO_KIND_ENUM) return type.name;
  if (type.kind == FARO_KIND_ARRAY) return fmt::format("a std::array of {}", type.length);
  if (const auto unit = time_unit_of(type); unit && unit->kind != DataType::Kind::date)
    return fmt::format("{} in units of 1/{} s", DataType{unit->kind}.text(), unit->per_second);
  return column_type(type, path).text();
}

template <class From, class To>
class NumberReader final : public MemberReader {
 public:
  NumberReader(const faro_type& member, const Field& column) : MemberReader(member, column) {}

 private:
  void copy(std::size_t first, std::size_t count, char* members, std::size_t stride) override {
    const char* from = values<char>() + first * sizeof(From);
    for (std::size_t i = 0; i < count; ++i) {
      From value{};
      std::memcpy(&value, from + i * sizeof value, sizeof value);
      const auto member = static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse)
      if constexpr (std::integral<To> && !std::floating_point<From> && !std::same_as<From, To>) {
        if (WideInteger{member} != WideInteger{value})
          refuse(fmt::format("{}", WideInteger{value}));
      }
      std::memcpy(members + i * stride, &member, sizeof member);
    }
  }
};

class TimeReader final : public MemberReader {
 public:
  TimeReader(const faro_type& member, const Field& column, TimeUnit from, TimeUnit to)
      : MemberReader(member, column),
        is_date_(from.kind == DataType::Kind::date),
        times_(std::max<std::int64_t>(to.per_second / from.per_second, 1)),
        divisor_(std::max<std::int64_t>(from.per_second / to.per_second, 1)) {}

 private:
  void copy(std::size_t first, std::size_t count, char* members, std::size_t stride) override {
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t value =
          is_date_ ? values<std::int32_t>()[first + i] : values<std::int64_t>()[first + i];
      std::int64_t ticks = value;
      if (divisor_ > 1) ticks /= divisor_;
      if (ticks * divisor_ != value || __builtin_mul_overflow(ticks, times_, &ticks))
        refuse(fmt::format("a time that is too fine or too far, {} units from 1970", value));
      std::memcpy(members + i * stride, &ticks, sizeof ticks);
    }
  }

  bool is_date_;
  std::int64_t times_;
  std::int64_t divisor_;
};

class StringReader final : public MemberReader {
 public:
  StringReader(const faro_type& member, const Field& column, std::size_t& bytes)
      : MemberReader(member, column), bytes_(&bytes) {}

 private:
  void copy(std::size_t first, std::size_t count, char* members, std::size_t stride) override {
    if (spans_.size() < count) spans_.resize(count);
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view text = string_of(values<duckdb_string_t>()[first + i]);
      spans_[i] = {const_cast<char*>(text.data()), text.size()};
      bytes += text.size();
    }
    *bytes_ += bytes;
    kit::call(type().assign, &type(), members, stride, count, spans_.data());
  }

  std::size_t* bytes_;
  std::vector<faro_span> spans_;
};

class EnumReader final : public MemberReader {
 public:
  EnumReader(const faro_type& member, const Field& column) : MemberReader(member, column) {
    for (const faro_field* constant : std::span(member.fields, member.field_count))
      constants_[constant->name] = constant->value;
  }

 private:
  void copy(std::size_t first, std::size_t count, char* members, std::size_t stride) override {
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view name = string_of(values<duckdb_string_t>()[first + i]);
      const auto found = constants_.find(name);
      if (found == constants_.end()) refuse(quote(name));
      std::memcpy(members + i * stride, &found->second, type().size);  // Its low bytes.
    }
  }

  std::map<std::string_view, std::int64_t> constants_;
};

class StructReader final : public MemberReader {
 public:
  StructReader(const faro_type& member, const Field& column, std::size_t& bytes)
      : MemberReader(member, column),
        fields_(match_members(member, column.type.children, column.name)) {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const Field& field = column.type.children[fields_[i]];
      readers_.push_back(
          make(*member.fields[i]->type, {column.name + "." + field.name, field.type}, bytes));
    }
  }

 private:
  void bind_children(duckdb_vector vector) override {
    for (std::size_t i = 0; i < fields_.size(); ++i)
      readers_[i]->bind(duckdb_struct_vector_get_child(vector, fields_[i]));
  }
  void copy(std::size_t first, std::size_t count, char* members, std::size_t stride) override {
    for (std::size_t i = 0; i < readers_.size(); ++i)
      readers_[i]->read(first, count, members + type().fields[i]->offset, stride);
  }

  std::vector<std::size_t> fields_;
  std::vector<ReaderPointer> readers_;
};

class ListReader final : public MemberReader {
 public:
  ListReader(const faro_type& member, const Field& column, std::size_t& bytes)
      : MemberReader(member, column),
        bytes_(&bytes),
        elements_(
            make(*member.element, {column.name + "[]", column.type.children[0].type}, bytes)) {}

 private:
  void bind_children(duckdb_vector vector) override {
    elements_->bind(duckdb_list_vector_get_child(vector));
  }
  void copy(std::size_t first, std::size_t count, char* members, std::size_t stride) override {
    const duckdb_list_entry* lists = values<duckdb_list_entry>() + first;
    const bool fixed = type().kind == FARO_KIND_ARRAY;
    if (spans_.size() < count) spans_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      if (fixed && lists[i].length != type().length)
        refuse(fmt::format("an array of {}", lists[i].length));
      spans_[i] = {members + i * stride, lists[i].length};
      *bytes_ += lists[i].length * type().element->size;
    }
    if (!fixed) kit::call(type().resize, &type(), members, stride, count, spans_.data());
    for (std::size_t i = 0; i < count; ++i)
      elements_->read(lists[i].offset, lists[i].length, static_cast<char*>(spans_[i].data),
                      type().element->size);
  }

  std::size_t* bytes_;
  ReaderPointer elements_;
  std::vector<faro_span> spans_;
};

class OptionalReader final : public MemberReader {
 public:
  OptionalReader(const faro_type& member, const Field& column, std::size_t& bytes)
      : MemberReader(member, column),
        value_(column.type.kind == DataType::Kind::null ? nullptr
                                                        : make(*member.element, column, bytes)) {}

 private:
  void bind_children(duckdb_vector vector) override {
    if (value_) value_->bind(vector);
  }
  void copy(std::size_t first, std::size_t count, char* members, std::size_t stride) override {
    if (spans_.size() < count) spans_.resize(count);
    for (std::size_t i = 0; i < count; ++i) spans_[i].size = is_null(first + i) ? 0 : 1;
    kit::call(type().resize, &type(), members, stride, count, spans_.data());
    for_each_present(spans_.data(), count, stride, [&](std::size_t start, std::size_t size) {
      value_->read(first + start, size, static_cast<char*>(spans_[start].data), stride);
    });
  }

  ReaderPointer value_;
  std::vector<faro_span> spans_;
};

class StandInReader final : public MemberReader {
 public:
  StandInReader(const faro_type& member, const Field& column, std::size_t& bytes)
      : MemberReader(member, column),
        name_(column.name),
        stand_ins_(*member.element),
        value_(make(*member.element, column, bytes)) {}

 private:
  void bind_children(duckdb_vector vector) override { value_->bind(vector); }
  void copy(std::size_t first, std::size_t count, char* members, std::size_t stride) override {
    char* const stand_ins = stand_ins_.at_least(count);
    value_->read(first, count, stand_ins, type().element->size);
    try {
      kit::call(type().from_stand_in, &type(), members, stride, count, stand_ins);
    } catch (const Error& error) {
      throw error.within("the column " + quote(name_));
    }
  }

  std::string name_;
  StandIns stand_ins_;
  ReaderPointer value_;
};

// Calls `visit` with a zero of the column's C type, and with the bits that its values need.
template <class Visit>
void with_stored_number(const DataType& type, Visit visit) {
  using enum DataType::Kind;
  const auto as = [&]<class T>(bool is, T zero, int bits = std::numeric_limits<T>::digits) {
    if (is) visit(zero, bits);
  };
  const int digits = type.kind == decimal && type.scale == 0 ? type.precision : 0;
  const int bits = digits * 10 / 3 + 1;
  as(type.kind == boolean, false);
  as(type.kind == int8, std::int8_t{});
  as(type.kind == int16, std::int16_t{});
  as(type.kind == int32, std::int32_t{});
  as(type.kind == int64, std::int64_t{});
  as(type.kind == float32, 0.0F);
  as(type.kind == float64, 0.0);
  as(type.other_name == "UTINYINT", std::uint8_t{});
  as(type.other_name == "USMALLINT", std::uint16_t{});
  as(type.other_name == "UINTEGER", std::uint32_t{});
  as(type.other_name == "UBIGINT", std::uint64_t{});
  // It is what DuckDB sums integers in, where Spark has a BIGINT.
  as(type.other_name == "HUGEINT", WideInteger{}, 63);
  as(digits >= 1 && digits <= 4, std::int16_t{}, bits);
  as(digits > 4 && digits <= 9, std::int32_t{}, bits);
  as(digits > 9 && digits <= 18, std::int64_t{}, bits);
  as(digits > 18 && digits <= 20, WideInteger{}, bits);
}

ReaderPointer number_reader(const faro_type& member, const Field& column) {
  ReaderPointer reader;
  with_number_type(member.kind, [&]<class To>(To) {
    with_stored_number(column.type, [&]<class From>(From, int bits) {
      if constexpr (std::same_as<From, bool> == std::same_as<To, bool> &&
                    (std::floating_point<To> || !std::floating_point<From>)) {
        // An unsigned member is saved in the next wider type, so it takes that, and checks each
        // value.
        const int room = std::numeric_limits<To>::digits * (std::is_unsigned_v<To> ? 2 : 1);
        if (bits <= room) reader = std::make_unique<NumberReader<From, To>>(member, column);
      }
    });
  });
  return reader;
}

std::optional<TimeUnit> stored_unit(const DataType& type) {
  using enum DataType::Kind;
  if (type.kind == date) return {{date, 1}};
  if (type.kind == timestamp || type.kind == timestamp_ntz) return {{type.kind, 1'000'000}};
  if (type.other_name == "TIMESTAMP_S") return {{timestamp_ntz, 1}};
  if (type.other_name == "TIMESTAMP_MS") return {{timestamp_ntz, 1'000}};
  if (type.other_name == "TIMESTAMP_NS") return {{timestamp_ntz, 1'000'000'000}};
  if (type.other_name == "TIMESTAMPTZ_NS") return {{timestamp, 1'000'000'000}};
  return std::nullopt;
}

// Null if the types do not match.
ReaderPointer reader_for(const faro_type& member, const Field& column, std::size_t& bytes) {
  using enum DataType::Kind;
  const DataType::Kind kind = column.type.kind;
  if (const auto to = time_unit_of(member)) {
    const auto from = stored_unit(column.type);
    return from && from->kind == to->kind ? std::make_unique<TimeReader>(member, column, *from, *to)
                                          : nullptr;
  }
  switch (member.kind) {
    case FARO_KIND_OPTIONAL: return std::make_unique<OptionalReader>(member, column, bytes);
    case FARO_KIND_STAND_IN: return std::make_unique<StandInReader>(member, column, bytes);
    case FARO_KIND_STRING:
      return kind == string ? std::make_unique<StringReader>(member, column, bytes) : nullptr;
    case FARO_KIND_BYTES:
      return kind == binary ? std::make_unique<StringReader>(member, column, bytes) : nullptr;
    case FARO_KIND_ENUM:
      return kind == string ? std::make_unique<EnumReader>(member, column) : nullptr;
    case FARO_KIND_TUPLE:
    case FARO_KIND_RECORD:
      return kind == record ? std::make_unique<StructReader>(member, column, bytes) : nullptr;
    case FARO_KIND_ARRAY:
    case FARO_KIND_LIST:
      return kind == array ? std::make_unique<ListReader>(member, column, bytes) : nullptr;
    case FARO_KIND_MAP:
      if (kind != map) return nullptr;
      return std::make_unique<StandInReader>(
          member, Field{column.name, DataType::array(DataType::record(column.type.children))},
          bytes);
    default: return number_reader(member, column);
  }
}

bool takes_null(const faro_type& type) {
  return type.kind == FARO_KIND_OPTIONAL ||
         (type.kind == FARO_KIND_STAND_IN && takes_null(*type.element));
}

}  // namespace

std::unique_ptr<MemberReader> MemberReader::make(const faro_type& member, const Field& column,
                                                 std::size_t& bytes) {
  if (auto reader = reader_for(member, column, bytes)) return reader;
  throw Error(
      ErrorCode::invalid_argument,
      fmt::format(
          "the column {} is {}, but C++ takes it as {}; cast the column, or change the C++ type",
          quote(column.name), column.type.text(), member_text(member, column.name)));
}

MemberReader::MemberReader(const faro_type& member, const Field& column)
    : type_(&member),
      column_(column),
      takes_null_(takes_null(member)),
      always_null_(column.type.kind == DataType::Kind::null) {}

void MemberReader::bind(duckdb_vector vector) {
  values_ = duckdb_vector_get_data(vector);
  validity_ = duckdb_vector_get_validity(vector);
  bind_children(vector);
}

void MemberReader::read(std::size_t first, std::size_t count, char* members, std::size_t stride) {
  if (count == 0) return;
  if (validity_ != nullptr && !takes_null_) {
    for (std::size_t row = first; row < first + count; ++row) {
      if (!is_valid(validity_, row)) refuse("a NULL, which needs a std::optional");
    }
  }
  copy(first, count, members, stride);
}

void MemberReader::refuse(std::string_view value) const {
  throw Error(
      ErrorCode::bad_data,
      fmt::format("the column {} is {}, and C++ takes it as {}, but it has {}", quote(column_.name),
                  column_.type.text(), member_text(*type_, column_.name), value));
}

}  // namespace faro::sql
