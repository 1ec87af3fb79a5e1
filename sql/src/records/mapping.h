#pragma once

#include <optional>
#include <string>
#include <vector>

#include "faro/abi/type.h"
#include "faro/serde/objects.h"
#include "faro/sql/types.h"

namespace faro::sql {

// Which columns a C++ type has.

/// A part of a record that is one column or field.
struct RecordMember {
  std::string name;
  const faro_type* type;
  std::size_t offset = 0;
};

/// What a std::chrono time counts.
struct TimeUnit {
  DataType::Kind kind;
  std::int64_t per_second;  ///< 1 for a date.
};

/// Of the stand-in of a std::chrono time, whose object is a count of 64 bits.
std::optional<TimeUnit> time_unit_of(const faro_type& type);

/// A record's members, a tuple's as `_1`, `_2`, ..., or else the whole as `value`.
std::vector<RecordMember> record_members(const faro_type& type);
/// Throws for a type that no column can hold. `path` is for that message.
DataType column_type(const faro_type& type, const std::string& path);
Schema record_schema(const faro_type& type);
/// For each member, its column: by name for a record, and otherwise by position. `owner` is the
/// path of the struct that has these fields, or empty for a row.
std::vector<std::size_t> match_members(const faro_type& type, const Schema& columns,
                                       const std::string& owner = "");

/// Calls `visit` with a zero of the C++ type of a number's kind. Returns false for another kind.
template <class Visit>
bool with_number_type(std::int32_t kind, Visit visit) {
  switch (kind) {
    case FARO_KIND_BOOL: return visit(false), true;
    case FARO_KIND_I8: return visit(std::int8_t{}), true;
    case FARO_KIND_I16: return visit(std::int16_t{}), true;
    case FARO_KIND_I32: return visit(std::int32_t{}), true;
    case FARO_KIND_I64: return visit(std::int64_t{}), true;
    case FARO_KIND_U8: return visit(std::uint8_t{}), true;
    case FARO_KIND_CHAR16:
    case FARO_KIND_U16: return visit(std::uint16_t{}), true;
    case FARO_KIND_U32: return visit(std::uint32_t{}), true;
    case FARO_KIND_U64: return visit(std::uint64_t{}), true;
    case FARO_KIND_F32: return visit(0.0F), true;
    case FARO_KIND_F64: return visit(0.0), true;
    default: return false;
  }
}

__extension__ using WideInteger = __int128;

/// Stand-ins, which are kept from batch to batch.
class StandIns {
 public:
  explicit StandIns(const faro_type& type) : type_(&type) {}

  char* at_least(std::size_t count) {
    if (!objects_ || objects_->size() < count) objects_.emplace(*type_, 2 * count);
    return static_cast<char*>(objects_->data());
  }

 private:
  const faro_type* type_;
  std::optional<Objects> objects_;
};

/// Calls `visit(first, count)` for each run of the optionals that have values `stride` apart.
template <class Visit>
void for_each_present(const faro_span* spans, std::size_t count, std::size_t stride, Visit visit) {
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    end = first + 1;
    if (spans[first].size == 0) continue;
    const auto address = [&](std::size_t i) {
      return reinterpret_cast<std::uintptr_t>(spans[i].data);
    };
    while (end < count && spans[end].size > 0 && address(end) == address(end - 1) + stride) ++end;
    visit(first, end - first);
  }
}

}  // namespace faro::sql
