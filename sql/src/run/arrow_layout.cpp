#include "run/arrow_layout.h"

#include <algorithm>
#include <cstring>

#include "faro/base/error.h"

namespace faro::sql {
namespace {

// Older headers lack these ids.
constexpr int kGeometryType = 40;
constexpr int kZonedNanosType = 42;

// 0 unless the type's values have one size.
std::size_t fixed_width(int type) {
  switch (type) {
    case DUCKDB_TYPE_BOOLEAN:
    case DUCKDB_TYPE_TINYINT:
    case DUCKDB_TYPE_UTINYINT: return 1;
    case DUCKDB_TYPE_SMALLINT:
    case DUCKDB_TYPE_USMALLINT: return 2;
    case DUCKDB_TYPE_SQLNULL:
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_UINTEGER:
    case DUCKDB_TYPE_FLOAT:
    case DUCKDB_TYPE_DATE: return 4;
    case DUCKDB_TYPE_BIGINT:
    case DUCKDB_TYPE_UBIGINT:
    case DUCKDB_TYPE_DOUBLE:
    case DUCKDB_TYPE_TIME:
    case DUCKDB_TYPE_TIME_NS:
    case DUCKDB_TYPE_TIME_TZ:
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_S:
    case DUCKDB_TYPE_TIMESTAMP_MS:
    case DUCKDB_TYPE_TIMESTAMP_NS:
    case DUCKDB_TYPE_TIMESTAMP_TZ:
    case kZonedNanosType: return 8;
    case DUCKDB_TYPE_HUGEINT:
    case DUCKDB_TYPE_UHUGEINT:
    case DUCKDB_TYPE_UUID:
    case DUCKDB_TYPE_INTERVAL: return 16;
    default: return 0;
  }
}

int stored_type(const LogicalType& type) {
  if (type.id() == DUCKDB_TYPE_DECIMAL) return duckdb_decimal_internal_type(type.get());
  return type.id() == DUCKDB_TYPE_ENUM ? duckdb_enum_internal_type(type.get()) : type.id();
}

bool is_string_type(int type) {
  return type == DUCKDB_TYPE_VARCHAR || type == DUCKDB_TYPE_BLOB || type == DUCKDB_TYPE_BIT ||
         type == DUCKDB_TYPE_BIGNUM || type == kGeometryType;
}

std::size_t words_for(std::size_t bits) { return (bits + 63) / 64; }

void set_bits(std::vector<std::uint64_t>& words, std::size_t first, std::size_t count) {
  for (std::size_t bit = first; bit < first + count; ++bit)
    words[bit / 64] |= std::uint64_t{1} << bit % 64;
}

const std::uint64_t* numbers_of(const ArrowArray& array, std::size_t buffer) {
  return static_cast<const std::uint64_t*>(array.buffers[buffer]);
}

void fill_validity(const ArrowArray& array, std::size_t first, std::size_t rows,
                   duckdb_vector vector) {
  const auto* const bits = static_cast<const std::uint8_t*>(array.buffers[0]);
  if (array.null_count == 0 || bits == nullptr) return;
  duckdb_vector_ensure_validity_writable(vector);
  std::uint64_t* const validity = duckdb_vector_get_validity(vector);
  const std::size_t copied = first % 8 == 0 ? rows / 8 : 0;
  copy_bytes(validity, bits + first / 8, copied);
  for (std::size_t row = 8 * copied; row < rows; ++row) {
    if ((bits[(first + row) / 8] >> (first + row) % 8 & 1) == 0)
      validity[row / 64] &= ~(std::uint64_t{1} << row % 64);
  }
}

// The vector gets all the bytes as one string, into which the long ones then point.
void fill_strings(const std::uint64_t* ends, const char* text, std::size_t rows,
                  duckdb_vector vector) {
  auto* const values = static_cast<duckdb_string_t*>(duckdb_vector_get_data(vector));
  constexpr std::size_t kInlined = sizeof values->value.inlined.inlined;
  const std::size_t total = ends[rows] - ends[0];
  char* copy = nullptr;
  if (total > kInlined && total < INT32_MAX) {
    set_string(vector, values, 0, {text + ends[0], total});
    copy = values[0].value.pointer.ptr;
  }
  for (std::size_t row = 0; row < rows; ++row) {
    const std::string_view value(text + ends[row], ends[row + 1] - ends[row]);
    if (copy == nullptr || value.size() <= kInlined) {
      set_string(vector, values, row, value);
      continue;
    }
    auto& pointer = values[row].value.pointer;
    pointer.length = static_cast<std::uint32_t>(value.size());
    std::memcpy(pointer.prefix, value.data(), sizeof pointer.prefix);
    pointer.ptr = copy + (ends[row] - ends[0]);
  }
}

}  // namespace

ArrowLayout::ArrowLayout(std::span<const LogicalType> types) : format_("+s") {
  for (const LogicalType& type : types) children_.push_back(std::make_unique<ArrowLayout>(type));
  finish_schema();
}

ArrowLayout::ArrowLayout(const LogicalType& type) : width_(fixed_width(stored_type(type))) {
  const auto add_child = [&](duckdb_logical_type child) {
    children_.push_back(std::make_unique<ArrowLayout>(LogicalType(child)));
  };
  if (width_ > 0) {
    kind_ = Kind::fixed;
    format_ = "w:" + std::to_string(width_);
  } else if (is_string_type(stored_type(type))) {
    kind_ = Kind::string;
    format_ = "Z";
  } else if (type.id() == DUCKDB_TYPE_LIST || type.id() == DUCKDB_TYPE_MAP) {
    kind_ = Kind::list;
    format_ = "+vL";
    add_child(duckdb_list_type_child_type(type.get()));
  } else if (type.id() == DUCKDB_TYPE_ARRAY) {
    kind_ = Kind::fixed_list;
    width_ = duckdb_array_type_array_size(type.get());
    format_ = "+w:" + std::to_string(width_);
    add_child(duckdb_array_type_child_type(type.get()));
  } else {
    // A UNION and a VARIANT are stored as structs.
    format_ = "+s";
    for (idx_t field = 0; field < duckdb_struct_type_child_count(type.get()); ++field)
      add_child(duckdb_struct_type_child_type(type.get(), field));
    if (children_.empty() && type.id() != DUCKDB_TYPE_STRUCT)
      throw Error(ErrorCode::unsupported,
                  "a column has a type that only DuckDB's internals use; cast it");
  }
  finish_schema();
}

void ArrowLayout::finish_schema() {
  for (const auto& child : children_) {
    child_schemas_.push_back(&child->schema_);
    child_arrays_.push_back(&child->array_);
  }
  schema_ = {.format = format_.c_str(),
             .name = "",
             .n_children = std::ssize(children_),
             .children = child_schemas_.data(),
             .release = [](ArrowSchema*) {}};
  std::int64_t buffers = kind_ == Kind::fixed ? 2 : 1;
  if (kind_ == Kind::string || kind_ == Kind::list) buffers = 3;
  array_ = {.null_count = -1,
            .n_buffers = buffers,
            .n_children = std::ssize(children_),
            .buffers = buffers_.data(),
            .children = child_arrays_.data(),
            .release = [](ArrowArray*) {}};
}

const ArrowArray& ArrowLayout::show(const Chunk& chunk) {
  array_.length = static_cast<std::int64_t>(chunk.size());
  buffers_[0] = nullptr;
  for (std::size_t i = 0; i < children_.size(); ++i)
    children_[i]->show(chunk.vector(i), length(), nullptr);
  return array_;
}

// A value that no valid parent leads to may be any bytes, so it is shown as null.
void ArrowLayout::show(duckdb_vector vector, std::size_t rows, const std::uint64_t* reachable) {
  array_.length = static_cast<std::int64_t>(rows);
  const std::uint64_t* const own = duckdb_vector_get_validity(vector);
  buffers_[0] = own != nullptr ? own : reachable;
  if (own != nullptr && reachable != nullptr) {
    validity_.resize(words_for(rows));
    for (std::size_t i = 0; i < validity_.size(); ++i) validity_[i] = own[i] & reachable[i];
    buffers_[0] = validity_.data();
  }
  switch (kind_) {
    case Kind::fixed: buffers_[1] = duckdb_vector_get_data(vector); return;
    case Kind::string:
      return show_strings(static_cast<const duckdb_string_t*>(duckdb_vector_get_data(vector)));
    case Kind::list: return show_lists(vector);
    case Kind::fixed_list:
      reachable_children_.assign(words_for(rows * width_), 0);
      for (std::size_t row = 0; row < rows; ++row) {
        if (is_valid(validity(), row)) set_bits(reachable_children_, row * width_, width_);
      }
      return children_[0]->show(duckdb_array_vector_get_child(vector), rows * width_,
                                reachable_children_.data());
    case Kind::record:
      for (std::size_t i = 0; i < children_.size(); ++i)
        children_[i]->show(duckdb_struct_vector_get_child(vector, i), rows, validity());
  }
}

void ArrowLayout::show_strings(const duckdb_string_t* values) {
  offsets_.resize(length() + 1);
  text_.clear();
  for (std::size_t row = 0; row < length(); ++row) {
    if (is_valid(validity(), row)) text_.append(as_bytes(string_of(values[row])));
    offsets_[row + 1] = text_.size();
  }
  buffers_[1] = offsets_.data();
  buffers_[2] = text_.data();
}

void ArrowLayout::show_lists(duckdb_vector vector) {
  const auto* const lists = static_cast<const duckdb_list_entry*>(duckdb_vector_get_data(vector));
  offsets_.assign(length(), 0);
  sizes_.assign(length(), 0);
  std::size_t elements = 0;
  for (std::size_t row = 0; row < length(); ++row) {
    if (!is_valid(validity(), row) || lists[row].length == 0) continue;
    offsets_[row] = lists[row].offset;
    sizes_[row] = lists[row].length;
    elements = std::max<std::size_t>(elements, offsets_[row] + sizes_[row]);
  }
  reachable_children_.assign(words_for(elements), 0);
  for (std::size_t row = 0; row < length(); ++row)
    set_bits(reachable_children_, offsets_[row], sizes_[row]);
  buffers_[1] = offsets_.data();
  buffers_[2] = sizes_.data();
  children_[0]->show(duckdb_list_vector_get_child(vector), elements, reachable_children_.data());
}

void ArrowLayout::fill(const ArrowArray& array, std::size_t first, std::size_t rows,
                       std::span<const std::size_t> columns, const Chunk& chunk) const {
  for (std::size_t i = 0; i < columns.size(); ++i)
    children_[columns[i]]->fill(*array.children[columns[i]], first, rows, chunk.vector(i));
  chunk.set_size(rows);
}

void ArrowLayout::fill(const ArrowArray& array, std::size_t first, std::size_t rows,
                       duckdb_vector vector) const {
  if (rows == 0) return;
  fill_validity(array, first, rows, vector);
  switch (kind_) {
    case Kind::fixed:
      return copy_bytes(duckdb_vector_get_data(vector),
                        static_cast<const char*>(array.buffers[1]) + first * width_, rows * width_);
    case Kind::string:
      return fill_strings(numbers_of(array, 1) + first, static_cast<const char*>(array.buffers[2]),
                          rows, vector);
    case Kind::fixed_list:
      return children_[0]->fill(*array.children[0], first * width_, rows * width_,
                                duckdb_array_vector_get_child(vector));
    case Kind::record:
      for (std::size_t i = 0; i < children_.size(); ++i)
        children_[i]->fill(*array.children[i], first, rows,
                           duckdb_struct_vector_get_child(vector, i));
      return;
    case Kind::list: break;
  }
  const std::uint64_t* const offsets = numbers_of(array, 1) + first;
  const std::uint64_t* const sizes = numbers_of(array, 2) + first;
  std::uint64_t begin = UINT64_MAX;
  std::uint64_t end = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (sizes[row] == 0) continue;
    begin = std::min(begin, offsets[row]);
    end = std::max(end, offsets[row] + sizes[row]);
  }
  begin = std::min(begin, end);
  auto* const lists = static_cast<duckdb_list_entry*>(duckdb_vector_get_data(vector));
  for (std::size_t row = 0; row < rows; ++row)
    lists[row] = {sizes[row] == 0 ? 0 : offsets[row] - begin, sizes[row]};
  if (duckdb_list_vector_reserve(vector, end - begin) != DuckDBSuccess) throw std::bad_alloc();
  children_[0]->fill(*array.children[0], begin, end - begin, duckdb_list_vector_get_child(vector));
  duckdb_list_vector_set_size(vector, end - begin);
}

}  // namespace faro::sql
