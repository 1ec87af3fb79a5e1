#include "formats/cells.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<Int128, 39> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// DuckDB keeps the numbers beyond these for its infinities.
constexpr std::int64_t kMostDays = std::numeric_limits<std::int32_t>::max() - 1;
constexpr std::int64_t kMostMicros = 9'223'372'022'400'000'000;

duckdb_vector child_vector(duckdb_vector vector, DataType::Kind kind, std::size_t index) {
  if (kind != DataType::Kind::record) vector = duckdb_list_vector_get_child(vector);
  return kind == DataType::Kind::array ? vector : duckdb_struct_vector_get_child(vector, index);
}

bool has_elements(const DataType& type) {
  return type.kind == DataType::Kind::array || type.kind == DataType::Kind::map;
}

[[noreturn]] void refuse_cell(const std::string& name, std::string_view what) {
  throw Error(ErrorCode::bad_data, fmt::format("the column {} has {}", quote(name), what));
}

}  // namespace

CellWriter::CellWriter(const DataType& type, std::string name, ChunkMemory& memory)
    : type_(&type), name_(std::move(name)), memory_(&memory) {
  for (const Field& field : type.children)
    children_.emplace_back(field.type, name_ + "." + field.name, memory);
}

void CellWriter::start(duckdb_vector vector) {
  elements_ = capacity_ = 0;
  for (std::size_t i = 0; i < children_.size(); ++i)
    children_[i].start(child_vector(vector, type_->kind, i));
  find_data(vector);
}

// A list that grows moves the data of its elements.
void CellWriter::find_data(duckdb_vector vector) {
  vector_ = vector;
  validity_ = nullptr;
  if (type_->kind != DataType::Kind::record) {
    data_ = static_cast<std::uint8_t*>(duckdb_vector_get_data(vector));
  }
  for (std::size_t i = 0; i < children_.size(); ++i)
    children_[i].find_data(child_vector(vector, type_->kind, i));
}

void CellWriter::finish() {
  if (has_elements(*type_)) duckdb_list_vector_set_size(vector_, elements_);
  for (CellWriter& child : children_) child.finish();
}

// No value of DuckDB's is wider than a string's.
std::size_t CellWriter::row_size() const {
  std::size_t size = sizeof(duckdb_string_t);
  if (has_elements(*type_)) return size;
  for (const CellWriter& child : children_) size += child.row_size();
  return size;
}

std::size_t CellWriter::add_elements(std::size_t count) {
  if (count > capacity_ - elements_) {
    const std::size_t capacity = std::bit_ceil(std::max(elements_ + count, kChunkRows));
    for (const CellWriter& child : children_)
      memory_->add((capacity - capacity_) * child.row_size());
    duckdb_list_vector_set_size(vector_, elements_);
    if (duckdb_list_vector_reserve(vector_, capacity) != DuckDBSuccess) throw std::bad_alloc();
    capacity_ = capacity;
    find_data(vector_);
  }
  return std::exchange(elements_, elements_ + count);
}

void CellWriter::put_null(std::size_t row) {
  if (validity_ == nullptr) {
    duckdb_vector_ensure_validity_writable(vector_);
    validity_ = duckdb_vector_get_validity(vector_);
  }
  validity_[row / 64] &= ~(std::uint64_t{1} << row % 64);
  if (has_elements(*type_)) return put_list(row, 0, 0);
  for (CellWriter& child : children_) child.put_null(row);
}

template <class T>
void CellWriter::put_narrow(std::size_t row, std::int64_t value) {
  if (!std::in_range<T>(value))
    refuse(fmt::format("{}, which does not fit {}", value, type_->text()));
  put(row, static_cast<T>(value));
}

void CellWriter::put_integer(std::size_t row, std::int64_t value) {
  switch (type_->kind) {
    case DataType::Kind::int8: return put_narrow<std::int8_t>(row, value);
    case DataType::Kind::int16: return put_narrow<std::int16_t>(row, value);
    case DataType::Kind::int32: return put_narrow<std::int32_t>(row, value);
    case DataType::Kind::float64: return put(row, static_cast<double>(value));
    default: return put(row, value);
  }
}

void CellWriter::put_real(std::size_t row, double value) {
  if (type_->kind == DataType::Kind::float32) return put(row, static_cast<float>(value));
  put(row, value);
}

void CellWriter::put_decimal(std::size_t row, Int128 unscaled, int scale) {
  const auto shift = static_cast<std::size_t>(type_->scale - scale);
  const Int128 limit = kPowersOfTen[type_->precision - shift];
  if (unscaled >= limit || unscaled <= -limit)
    refuse(fmt::format("{}E-{}, which does not fit {}", unscaled, scale, type_->text()));
  const Int128 value = unscaled * kPowersOfTen[shift];
  if (type_->precision <= 4) return put(row, static_cast<std::int16_t>(value));
  if (type_->precision <= 9) return put(row, static_cast<std::int32_t>(value));
  if (type_->precision <= 18) return put(row, static_cast<std::int64_t>(value));
  put(row, value);
}

void CellWriter::put_bytes(std::size_t row, std::string_view bytes) {
  if (type_->kind == DataType::Kind::string && !is_utf8(bytes))
    refuse(quote(bytes, 40) + ", which is not UTF-8; read it as BINARY");
  memory_->add(bytes.size());
  set_string(vector_, reinterpret_cast<duckdb_string_t*>(data_), row, bytes);
}

void CellWriter::put_date(std::size_t row, std::int64_t days) {
  if (days > kMostDays || days < -kMostDays)
    refuse(fmt::format("the day {}, which does not fit DATE", days));
  put(row, static_cast<std::int32_t>(days));
}

void CellWriter::put_timestamp(std::size_t row, Int128 micros) {
  if (micros > kMostMicros || micros < -kMostMicros)
    refuse(fmt::format("{} microseconds, which do not fit {}", micros, type_->text()));
  put(row, static_cast<std::int64_t>(micros));
}

void CellWriter::refuse(std::string_view what) const { refuse_cell(name_, what); }

CellReader::CellReader(const DataType& type, std::string name)
    : type_(&type), name_(std::move(name)) {
  for (const Field& field : type.children)
    children_.emplace_back(field.type, name_ + "." + field.name);
}

void CellReader::start(duckdb_vector vector) {
  validity_ = duckdb_vector_get_validity(vector);
  if (type_->kind != DataType::Kind::record)
    data_ = static_cast<const std::uint8_t*>(duckdb_vector_get_data(vector));
  for (std::size_t i = 0; i < children_.size(); ++i)
    children_[i].start(child_vector(vector, type_->kind, i));
}

std::int64_t CellReader::integer(std::size_t row) const {
  const auto finite = [&](std::int64_t value, std::int64_t infinity) {
    if (value == infinity || value == -infinity) refuse("an infinity, which no file can hold");
    return value;
  };
  switch (type_->kind) {
    case DataType::Kind::boolean: return at<std::uint8_t>(row);
    case DataType::Kind::int8: return at<std::int8_t>(row);
    case DataType::Kind::int16: return at<std::int16_t>(row);
    case DataType::Kind::int32: return at<std::int32_t>(row);
    case DataType::Kind::int64: return at<std::int64_t>(row);
    case DataType::Kind::date: return finite(at<std::int32_t>(row), kMostDays + 1);
    default: return finite(at<std::int64_t>(row), std::numeric_limits<std::int64_t>::max());
  }
}

Int128 CellReader::unscaled(std::size_t row) const {
  if (type_->precision <= 4) return at<std::int16_t>(row);
  if (type_->precision <= 9) return at<std::int32_t>(row);
  if (type_->precision <= 18) return at<std::int64_t>(row);
  return at<Int128>(row);
}

void CellReader::refuse(std::string_view what) const { refuse_cell(name_, what); }

}  // namespace faro::sql
