#include "formats/avro_schema.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/stored_schema.h"

namespace faro::sql {
namespace {

using AvroNode = std::shared_ptr<const AvroType>;
using JsonElement = simdjson::dom::element;

constexpr std::size_t kMostAvroParts = 50'000;

struct AvroPrimitive {
  std::string_view name;
  std::string_view logical;
  AvroType::Kind stored;
  DataType::Kind kind;
  std::int64_t unit = 1;
};

// The first of each kind is the one that is written.
constexpr auto kAvroPrimitives = [] {
  using enum DataType::Kind;
  using Stored = AvroType::Kind;
  return std::to_array<AvroPrimitive>(
      {{"null", "", Stored::null, null},
       {"boolean", "", Stored::boolean, boolean},
       {"int", "", Stored::integer, int32},
       {"long", "", Stored::integer, int64},
       {"float", "", Stored::float32, float32},
       {"double", "", Stored::float64, float64},
       {"string", "", Stored::bytes, string},
       {"bytes", "", Stored::bytes, binary},
       {"int", "date", Stored::integer, date},
       {"long", "timestamp-micros", Stored::integer, timestamp},
       {"long", "timestamp-millis", Stored::integer, timestamp, 1000},
       {"long", "local-timestamp-micros", Stored::integer, timestamp_ntz},
       {"long", "local-timestamp-millis", Stored::integer, timestamp_ntz, 1000}});
}();

class AvroSchemaParser {
 public:
  // A union is a level here, and one stands around each value that may be null.
  AvroNode parse(JsonElement json, const std::string& space, std::size_t level) {
    if (level > 2 * kDeepestStoredType + 2) too_deep();
    std::string_view name;
    if (json.get(name) == simdjson::SUCCESS) return by_name(name, "", space);
    if (simdjson::dom::array branches; json.get(branches) == simdjson::SUCCESS)
      return choice(branches, space, level);
    if (json["type"].get(name) != simdjson::SUCCESS) refuse("has a type without a name");
    if (name == "array" || name == "map") return collection(json, name == "map", space, level);
    if (name == "record" || name == "error" || name == "enum" || name == "fixed")
      return define(json, name, space, level);
    AvroNode node = by_name(name, text(json, "logicalType"), space);
    if (name == "bytes") return std::make_shared<AvroType>(as_decimal(*node, json));
    const std::string_view spark_type = text(json, "spark.sql.catalyst.type");
    if (!spark_type.starts_with("interval") && !spark_type.starts_with("time(")) return node;
    AvroType unreadable = *node;
    unreadable.type = unreadable_type("Spark's " + quote(spark_type, 40));
    return std::make_shared<AvroType>(std::move(unreadable));
  }

  [[noreturn]] static void refuse(std::string_view fault, ErrorCode code = ErrorCode::bad_data) {
    throw Error(code, fmt::format("its Avro schema {}", fault));
  }

 private:
  [[noreturn]] static void too_deep() {
    refuse(fmt::format("is nested more than {} deep", kDeepestStoredType), ErrorCode::unsupported);
  }

  static std::string_view text(JsonElement json, std::string_view key) {
    std::string_view value;
    return json[key].get(value) == simdjson::SUCCESS ? value : "";
  }

  template <class T>
  static T member(JsonElement json, std::string_view key) {
    T value{};
    if (json[key].get(value) != simdjson::SUCCESS) refuse(fmt::format("lacks a proper {}", key));
    return value;
  }

  static std::string full_name(std::string_view name, std::string_view space) {
    if (space.empty() || name.find('.') != std::string_view::npos) return std::string(name);
    return fmt::format("{}.{}", space, name);
  }

  static void adopt(AvroType& parent, const AvroNode& child, bool nests = true) {
    parent.children.push_back(child);
    parent.parts += child->parts;
    parent.depth = std::max(parent.depth, child->depth + (nests ? 1 : 0));
    if (parent.depth > kDeepestStoredType + 1) too_deep();
  }

  // Each use of a name copies its type, so a short schema could otherwise fill the memory.
  AvroNode counted(AvroNode node) {
    parts_ += node->parts;
    if (parts_ > kMostAvroParts)
      refuse(fmt::format("has more than {} types", kMostAvroParts), ErrorCode::unsupported);
    return node;
  }

  AvroNode by_name(std::string_view name, std::string_view logical, const std::string& space) {
    for (const std::string_view meaning : {logical, std::string_view()}) {
      for (const AvroPrimitive& one : kAvroPrimitives) {
        if (one.name != name || one.logical != meaning) continue;
        return counted(std::make_shared<AvroType>(
            AvroType{.kind = one.stored, .type = {one.kind}, .unit = one.unit}));
      }
    }
    auto found = named_.find(full_name(name, space));
    if (found == named_.end()) found = named_.find(std::string(name));
    if (found == named_.end()) refuse("has the unknown type " + quote(name));
    if (found->second == nullptr) {
      refuse(fmt::format("has the record {} inside itself, which no table can hold", quote(name)),
             ErrorCode::unsupported);
    }
    return counted(found->second);
  }

  // Avro says to ignore a logical type that makes no sense.
  static AvroType as_decimal(AvroType node, JsonElement json) {
    std::int64_t precision = 0;
    std::int64_t scale = 0;
    if (text(json, "logicalType") != "decimal" ||
        json["precision"].get(precision) != simdjson::SUCCESS)
      return node;
    if (json["scale"].get(scale) != simdjson::SUCCESS) scale = 0;
    if (precision < 1 || scale < 0 || scale > precision) return node;
    node.type = precision > 38
                    ? unreadable_type(fmt::format("a decimal of {} digits", precision))
                    : DataType::decimal(static_cast<int>(precision), static_cast<int>(scale));
    return node;
  }

  AvroNode collection(JsonElement json, bool is_map, const std::string& space, std::size_t level) {
    AvroType node{.kind = is_map ? AvroType::Kind::map : AvroType::Kind::array};
    adopt(node, parse(member<JsonElement>(json, is_map ? "values" : "items"), space, level + 1));
    const DataType& element = node.children[0]->type;
    node.type =
        is_map ? DataType::map({DataType::Kind::string}, element) : DataType::array(element);
    return std::make_shared<AvroType>(std::move(node));
  }

  AvroNode define(JsonElement json, std::string_view kind, const std::string& outer,
                  std::size_t level) {
    const std::string name =
        full_name(member<std::string_view>(json, "name"),
                  json["namespace"].is_string() ? text(json, "namespace") : outer);
    if (!named_.emplace(name, nullptr).second) refuse(fmt::format("has {} twice", quote(name)));
    AvroType node;
    if (kind == "fixed") {
      node = as_decimal({.kind = AvroType::Kind::fixed,
                         .type = {DataType::Kind::binary},
                         .size = member<std::uint64_t>(json, "size")},
                        json);
    } else if (kind == "enum") {
      node = {.kind = AvroType::Kind::enumeration, .type = {DataType::Kind::string}};
      for (const JsonElement symbol : member<simdjson::dom::array>(json, "symbols")) {
        if (!symbol.is_string()) refuse("has a symbol that is no string");
        node.symbols.emplace_back(symbol.get_string().value());
      }
    } else {
      const std::size_t dot = name.rfind('.');
      const std::string space = dot == std::string::npos ? "" : name.substr(0, dot);
      node = {.kind = AvroType::Kind::record, .type = DataType::record({})};
      for (const JsonElement field : member<simdjson::dom::array>(json, "fields")) {
        const auto field_name = member<std::string_view>(field, "name");
        if (field_name.size() > 1024) refuse("has a name of more than 1,024 bytes");
        adopt(node, parse(member<JsonElement>(field, "type"), space, level + 1));
        node.type.children.push_back({std::string(field_name), node.children.back()->type});
      }
      if (node.children.empty()) node.type = unreadable_type("a record without fields");
    }
    AvroNode defined = named_[name] = std::make_shared<AvroType>(std::move(node));
    if (defined->children.empty()) counted(defined);
    return defined;
  }

  AvroNode choice(simdjson::dom::array branches, const std::string& space, std::size_t level) {
    AvroType node{.kind = AvroType::Kind::choice};
    Schema members;
    for (const JsonElement branch : branches) {
      if (branch.is_array()) refuse("has a union in a union");
      adopt(node, parse(branch, space, level + 1), false);
      if (node.children.back()->kind == AvroType::Kind::null) continue;
      members.push_back({fmt::format("member{}", members.size()), node.children.back()->type});
    }
    if (node.children.empty()) refuse("has an empty union");
    const auto is_pair = [&](DataType::Kind narrow, DataType::Kind wide) {
      if (members.size() != 2) return false;
      const auto [low, high] = std::minmax(members[0].type.kind, members[1].type.kind);
      return low == narrow && high == wide;
    };
    if (members.size() == 1) {
      node.type = members[0].type;
    } else if (is_pair(DataType::Kind::int32, DataType::Kind::int64)) {
      node.type = {DataType::Kind::int64};
    } else if (is_pair(DataType::Kind::float32, DataType::Kind::float64)) {
      node.type = {DataType::Kind::float64};
    } else if (!members.empty()) {
      node.type = DataType::record(std::move(members));
      node.has_members = true;
      ++node.depth;
    }
    return std::make_shared<AvroType>(std::move(node));
  }

  std::map<std::string, AvroNode> named_;  // Null while it is being defined.
  std::size_t parts_ = 0;
};

void check_avro_name(const std::string& name) {
  constexpr std::string_view kAllowed =
      "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (name.empty() || kAllowed.find(name[0]) < 10 ||
      name.find_first_not_of(kAllowed) != std::string::npos) {
    throw Error(ErrorCode::invalid_argument,
                quote(name) +
                    " cannot be a name in Avro, which has only ASCII letters, digits and _, and "
                    "starts with no digit; rename it");
  }
}

std::string avro_nullable_json(const DataType& type, const std::string& name,
                               const std::string& space);

std::string avro_type_json(const DataType& type, const std::string& name,
                           const std::string& space) {
  using enum DataType::Kind;
  const std::string inner = space.empty() ? name : space + "." + name;
  if (type.kind == decimal) {
    return fmt::format(R"({{"type":"fixed","name":"fixed","namespace":"{}","size":{},)"
                       R"("logicalType":"decimal","precision":{},"scale":{}}})",
                       inner, avro_decimal_size(type.precision), type.precision, type.scale);
  }
  if (type.kind == array || type.kind == map) {
    if (type.kind == map && type.children[0].type.kind != string) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("the column {} is {}, but a map in Avro has strings as keys",
                              quote(name), type.text()));
    }
    return fmt::format(R"({{"type":"{}":{}}})",
                       type.kind == map ? R"(map","values)" : R"(array","items)",
                       avro_nullable_json(type.children.back().type, name, space));
  }
  if (type.kind == record) {
    std::vector<std::string> fields;
    for (const Field& field : type.children) {
      check_avro_name(field.name);
      fields.push_back(fmt::format(R"({{"name":"{}","type":{}}})", field.name,
                                   avro_nullable_json(field.type, field.name, inner)));
    }
    return fmt::format(R"({{"type":"record","name":"{}","namespace":"{}","fields":[{}]}})", name,
                       space, join(fields, ","));
  }
  const auto* const one = std::ranges::find(
      kAvroPrimitives, type.kind == int8 || type.kind == int16 ? int32 : type.kind,
      &AvroPrimitive::kind);
  if (one == kAvroPrimitives.end()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the column {} is {}, which Avro lacks", quote(name), type.text()));
  }
  if (one->logical.empty()) return fmt::format(R"("{}")", one->name);
  return fmt::format(R"({{"type":"{}","logicalType":"{}"}})", one->name, one->logical);
}

std::string avro_nullable_json(const DataType& type, const std::string& name,
                               const std::string& space) {
  const std::string json = avro_type_json(type, name, space);
  return type.kind == DataType::Kind::null ? json : fmt::format(R"([{},"null"])", json);
}

}  // namespace

std::shared_ptr<const AvroType> parse_avro_schema(std::string_view json) {
  simdjson::dom::parser parser;
  JsonElement root;
  if (parser.parse(json.data(), json.size()).get(root) != simdjson::SUCCESS)
    AvroSchemaParser::refuse("is not JSON");
  AvroNode node = AvroSchemaParser().parse(root, "", 0);
  if (node->kind == AvroType::Kind::record) return node;
  return std::make_shared<AvroType>(AvroType{.kind = AvroType::Kind::record,
                                             .type = DataType::record({{"value", node->type}}),
                                             .children = {node},
                                             .parts = node->parts + 1});
}

std::string avro_schema_json(const Schema& schema, const std::string& name,
                             const std::string& name_space) {
  check_avro_name(name);
  const std::vector<std::string> parts = split_list(name_space, '.');
  for (const std::string& part : parts) check_avro_name(part);
  return avro_type_json(DataType::record(schema), name, join(parts, "."));
}

std::size_t avro_decimal_size(int precision) {
  return static_cast<std::size_t>(std::ceil((precision * std::log2(10.0) + 1) / 8));
}

}  // namespace faro::sql
