#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "faro/base/text.h"
#include "formats/stored_schema.h"
#include "parts.h"

namespace faro::sql {
namespace {

using OrcPair = std::pair<orc::TypeKind, DataType::Kind>;

// The first of each kind is the one that is written.
constexpr auto kOrcPrimitives = [] {
  using enum DataType::Kind;
  return std::to_array<OrcPair>({{orc::BOOLEAN, boolean},
                                 {orc::BYTE, int8},
                                 {orc::SHORT, int16},
                                 {orc::INT, int32},
                                 {orc::LONG, int64},
                                 {orc::LONG, timestamp_ntz},
                                 {orc::FLOAT, float32},
                                 {orc::DOUBLE, float64},
                                 {orc::STRING, string},
                                 {orc::VARCHAR, string},
                                 {orc::CHAR, string},
                                 {orc::BINARY, binary},
                                 {orc::DATE, date},
                                 {orc::TIMESTAMP_INSTANT, timestamp},
                                 {orc::TIMESTAMP, timestamp}});
}();

DataType primitive_of_orc(const orc::Type& type) {
  const auto* const found = std::ranges::find(kOrcPrimitives, type.getKind(), &OrcPair::first);
  if (found == kOrcPrimitives.end()) return unreadable_type("ORC's " + quote(type.toString(), 60));
  if (!type.hasAttributeKey(kSparkTypeAttribute)) return {found->second};
  const std::string spark_type = type.getAttributeValue(kSparkTypeAttribute);
  if (type.getKind() == orc::LONG && spark_type == "timestamp_ntz")
    return {DataType::Kind::timestamp_ntz};
  if (spark_type.starts_with("interval") || spark_type.starts_with("time("))
    return unreadable_type("Spark's " + quote(spark_type, 40));
  return {found->second};
}

DataType data_type_of_orc(const orc::Type& type, std::size_t depth) {
  if (depth > kDeepestStoredType + 1) {
    throw Error(ErrorCode::unsupported,
                fmt::format("its schema is nested more than {} deep", kDeepestStoredType));
  }
  const auto child = [&](std::uint64_t index) {
    if (index >= type.getSubtypeCount()) throw Error(ErrorCode::bad_data, "its schema is damaged");
    return data_type_of_orc(*type.getSubtype(index), depth + 1);
  };
  switch (type.getKind()) {
    case orc::LIST: return DataType::array(child(0));
    case orc::MAP: return DataType::map(child(0), child(1));
    case orc::STRUCT: {
      Schema fields;
      for (std::uint64_t i = 0; i < type.getSubtypeCount(); ++i)
        fields.push_back({type.getFieldName(i), child(i)});
      if (fields.empty()) return unreadable_type("a struct without fields");
      return DataType::record(std::move(fields));
    }
    case orc::DECIMAL:
      if (type.getPrecision() < 1 || type.getPrecision() > 38 ||
          type.getScale() > type.getPrecision())
        return unreadable_type("ORC's " + type.toString());
      return DataType::decimal(static_cast<int>(type.getPrecision()),
                               static_cast<int>(type.getScale()));
    default: return primitive_of_orc(type);
  }
}

}  // namespace

Schema schema_of_orc(const orc::Type& root) {
  if (root.getKind() != orc::STRUCT)
    throw Error(ErrorCode::unsupported, "its rows are not structs, so it has no columns");
  return data_type_of_orc(root, 0).children;
}

std::unique_ptr<orc::Type> orc_type_of(const DataType& type) {
  using enum DataType::Kind;
  const auto child = [&](std::size_t index) { return orc_type_of(type.children[index].type); };
  if (type.kind == decimal) return orc::createDecimalType(type.precision, type.scale);
  if (type.kind == array) return orc::createListType(child(0));
  if (type.kind == map) return orc::createMapType(child(0), child(1));
  if (type.kind == record) {
    auto fields = orc::createStructType();
    for (const Field& field : type.children)
      fields->addStructField(field.name, orc_type_of(field.type));
    return fields;
  }
  const auto* const found = std::ranges::find(kOrcPrimitives, type.kind, &OrcPair::second);
  if (found == kOrcPrimitives.end())
    throw Error(ErrorCode::invalid_argument, "ORC lacks the type " + type.text());
  auto primitive = orc::createPrimitiveType(found->first);
  // Spark writes a time of day in its JVM's zone, which a JVM in another reads as another instant.
  // It reads ORC's instants right in any zone, but knows them only by this attribute.
  if (type.kind == timestamp || type.kind == timestamp_ntz)
    primitive->setAttribute(kSparkTypeAttribute, to_lower(type.text()));
  return primitive;
}

}  // namespace faro::sql
