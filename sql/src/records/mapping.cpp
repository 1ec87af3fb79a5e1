#include "records/mapping.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

bool is_product(const faro_type& type) {
  return type.kind == FARO_KIND_RECORD || type.kind == FARO_KIND_TUPLE;
}

[[noreturn]] void refuse_member(const std::string& path, std::string_view what) {
  throw Error(ErrorCode::unsupported,
              fmt::format("the member {} is {}, which no column can hold", quote(path, 60), what));
}

DataType type_at_depth(const faro_type& type, const std::string& path, int depth) {
  using enum DataType::Kind;
  constexpr int kDeepest = 48;
  if (depth > kDeepest) refuse_member(path, "a type that contains itself");
  if (const auto unit = time_unit_of(type)) return {unit->kind};
  switch (type.kind) {
    case FARO_KIND_BOOL: return {boolean};
    case FARO_KIND_I8: return {int8};
    case FARO_KIND_U8:
    case FARO_KIND_I16: return {int16};
    case FARO_KIND_CHAR16:
    case FARO_KIND_U16:
    case FARO_KIND_I32: return {int32};
    case FARO_KIND_U32:
    case FARO_KIND_I64: return {int64};
    case FARO_KIND_U64: return DataType::decimal(20, 0);
    case FARO_KIND_F32: return {float32};
    case FARO_KIND_F64: return {float64};
    case FARO_KIND_ENUM:
    case FARO_KIND_STRING: return {string};
    case FARO_KIND_BYTES: return {binary};
    case FARO_KIND_OPTIONAL:
      if (type.element->kind == FARO_KIND_OPTIONAL)
        refuse_member(path, "an optional in an optional");
      [[fallthrough]];
    case FARO_KIND_STAND_IN: return type_at_depth(*type.element, path, depth + 1);
    case FARO_KIND_ARRAY:
    case FARO_KIND_LIST: return DataType::array(type_at_depth(*type.element, path, depth + 1));
    case FARO_KIND_MAP: {
      const faro_type& entry = *type.element->element;
      if (entry.fields[0]->type->kind == FARO_KIND_OPTIONAL)
        refuse_member(path, "a map with optional keys");
      const Schema parts = type_at_depth(entry, path, depth + 1).children;
      return DataType::map(parts[0].type, parts[1].type);
    }
    default: break;
  }
  if (!is_product(type) || type.field_count == 0) refuse_member(path, "empty or a faro::Value");
  Schema fields;
  for (const RecordMember& member : record_members(type)) {
    if (std::ranges::any_of(fields, [&](const Field& field) {
          return equal_ignoring_case(field.name, member.name);
        }))
      refuse_member(member.name, "the second of its name in another letter case");
    fields.push_back(
        {member.name,
         type_at_depth(*member.type, path.empty() ? member.name : path + "." + member.name,
                       depth + 1)});
  }
  return DataType::record(std::move(fields));
}

}  // namespace

std::optional<TimeUnit> time_unit_of(const faro_type& type) {
  using enum DataType::Kind;
  static const std::map<std::string_view, TimeUnit> kUnits{
      {"io.faro.time.EpochDays", {date, 1}},
      {"io.faro.time.InstantSeconds", {timestamp, 1}},
      {"io.faro.time.InstantMillis", {timestamp, 1'000}},
      {"io.faro.time.InstantMicros", {timestamp, 1'000'000}},
      {"io.faro.time.InstantNanos", {timestamp, 1'000'000'000}},
      {"io.faro.time.LocalSeconds", {timestamp_ntz, 1}},
      {"io.faro.time.LocalMillis", {timestamp_ntz, 1'000}},
      {"io.faro.time.LocalMicros", {timestamp_ntz, 1'000'000}},
      {"io.faro.time.LocalNanos", {timestamp_ntz, 1'000'000'000}}};
  if (type.kind != FARO_KIND_RECORD || type.size != sizeof(std::int64_t) ||
      !kUnits.contains(type.name))
    return std::nullopt;
  return kUnits.at(type.name);
}

std::vector<RecordMember> record_members(const faro_type& type) {
  if (!is_product(type)) return {{"value", &type}};
  std::vector<RecordMember> members;
  members.reserve(type.field_count);
  for (std::size_t i = 0; i < type.field_count; ++i) {
    const faro_field& field = *type.fields[i];
    members.push_back(
        {field.name != nullptr ? field.name : fmt::format("_{}", i + 1), field.type, field.offset});
  }
  return members;
}

DataType column_type(const faro_type& type, const std::string& path) {
  return type_at_depth(type, path, 0);
}

Schema record_schema(const faro_type& type) {
  if (is_product(type)) return column_type(type, "").children;
  return {{"value", column_type(type, "value")}};
}

std::vector<std::size_t> match_members(const faro_type& type, const Schema& columns,
                                       const std::string& owner) {
  const std::vector<RecordMember> members = record_members(type);
  const std::string there =
      fmt::format("{} has {}", owner.empty() ? "the DataFrame" : "the column " + quote(owner),
                  schema_text(columns));
  if (type.kind != FARO_KIND_RECORD && members.size() != columns.size())
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the C++ type takes {} by position, but {}",
                            schema_text(record_schema(type)), there));
  std::vector<std::size_t> found;
  for (const RecordMember& member : members) {
    if (type.kind != FARO_KIND_RECORD) {
      found.push_back(found.size());
      continue;
    }
    const auto has_name = [&](const Field& column) {
      return equal_ignoring_case(column.name, member.name);
    };
    const auto count = std::ranges::count_if(columns, has_name);
    if (count != 1)
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("the member {} of {} has {} column: {}", quote(member.name),
                              type.name, count == 0 ? "no" : "more than one", there));
    found.push_back(
        static_cast<std::size_t>(std::ranges::find_if(columns, has_name) - columns.begin()));
  }
  return found;
}

}  // namespace faro::sql
