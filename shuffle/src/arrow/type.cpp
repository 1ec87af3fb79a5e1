#include "arrow/type.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "blocks/arguments.h"
#include "faro/base/checksum.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::arrow {
namespace {

struct Shape {
  std::string_view formats;  // Between commas.
  Layout layout;
  std::size_t width;
};

constexpr std::array<Shape, 15> kShapes{{
    {"n", Layout::null, 0},
    {"b", Layout::bits, 0},
    {"c,C", Layout::fixed, 1},
    {"s,S,e", Layout::fixed, 2},
    {"i,I,f,tdD,tts,ttm,tiM", Layout::fixed, 4},
    {"l,L,g,tdm,ttu,ttn,tDs,tDm,tDu,tDn,tiD,tss:,tsm:,tsu:,tsn:", Layout::fixed, 8},
    {"tin", Layout::fixed, 16},
    {"z,u", Layout::binary, 4},
    {"Z,U", Layout::binary, 8},
    {"vz,vu", Layout::binary_view, 4},
    {"+l,+m", Layout::list, 4},
    {"+L", Layout::list, 8},
    {"+vl", Layout::list_view, 4},
    {"+vL", Layout::list_view, 8},
    {"+s", Layout::record, 0},
}};

[[noreturn]] void refuse(const ArrowType& type, std::string_view what) {
  throw Error(ErrorCode::unsupported,
              fmt::format("{} has a type that faro cannot carry: {}", type.path, what));
}

std::size_t parse_number(const ArrowType& type, std::string_view digits) {
  std::int32_t number = -1;
  const char* const end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, number).ptr != end || number < 0) {
    type.reject("has the malformed format " + quote(type.format));
  }
  return static_cast<std::size_t>(number);
}

std::size_t decimal_width(ArrowType& type, std::string_view parameters) {
  const std::vector<std::string> parts = split_list(parameters);
  const std::size_t bits = parts.size() == 3 ? parse_number(type, parts[2]) : 128;
  if (parts.size() < 2 || parts.size() > 3 ||
      (bits != 32 && bits != 64 && bits != 128 && bits != 256)) {
    type.reject("has the malformed format " + quote(type.format));
  }
  type.format = fmt::format("d:{},{},{}", parts[0], parts[1], bits);  // 128 may be left out.
  return bits / 8;
}

void parse_format(ArrowType& type) {
  const std::string format = type.format;
  const std::size_t colon = format.find(':');
  const std::string head = colon == std::string::npos ? format : format.substr(0, colon + 1);
  const std::string_view parameters = std::string_view(format).substr(head.size());
  if (head == "d:") {
    type.layout = Layout::fixed;
    type.width = decimal_width(type, parameters);
    return;
  }
  if (head == "w:" || head == "+w:") {
    type.layout = head == "w:" ? Layout::fixed : Layout::fixed_list;
    type.width = parse_number(type, parameters);
    return;
  }
  for (const Shape& shape : kShapes) {
    const std::vector<std::string> formats = split_list(shape.formats);
    if (std::ranges::find(formats, head) == formats.end()) continue;
    type.layout = shape.layout;
    type.width = shape.width;
    return;
  }
  if (head == "+ud:") refuse(type, "dense union");
  if (head == "+us:") refuse(type, "sparse union");
  if (head == "+r") refuse(type, "run-end encoded; decode it first");
  refuse(type, "that of the unknown format " + quote(format));
}

ArrowType parse(const ArrowSchema& schema, const std::string& path, std::size_t depth,
                bool in_map) {
  ArrowType type{.path = depth == 0 ? "the Arrow array" : "the Arrow field " + quote(path)};
  if (depth == ArrowType::kMaxDepth) {
    refuse(type, fmt::format("one nested more than {} deep", ArrowType::kMaxDepth));
  }
  if (schema.format == nullptr) type.reject("has no format");
  if (schema.dictionary != nullptr) refuse(type, "dictionary; decode it to its values first");
  type.format = schema.format;
  parse_format(type);

  const bool is_record = type.layout == Layout::record;
  const std::int64_t expected = type.layout >= Layout::list ? 1 : 0;
  if (schema.n_children < 0 || (!is_record && schema.n_children != expected)) {
    type.reject(fmt::format("of format {} has {} children", quote(type.format), schema.n_children));
  }
  const auto count = static_cast<std::size_t>(schema.n_children);
  for (const ArrowSchema* child : given(schema.children, count, "a schema's children")) {
    const std::string name = given(child, "a schema's child").name != nullptr ? child->name : "";
    type.children.push_back(
        parse(*child, depth == 0 ? name : path + "." + name, depth + 1, type.format == "+m"));
    if (is_record && !in_map) type.children.back().name = name;
  }
  return type;
}

void check_buffers(const ArrowType& type, const ArrowArray& array) {
  if (type.layout == Layout::null) return;
  const std::int64_t count = type.buffer_count();
  if (array.n_buffers < count || (array.n_buffers > count && type.layout != Layout::binary_view)) {
    type.reject(fmt::format("has {} buffers, but its format {} has {}", array.n_buffers,
                            quote(type.format), count));
  }
  if (array.buffers == nullptr) type.reject("has no buffers");
  // Only a buffer of no bytes may be NULL.
  if (array.length == 0) return;
  const bool has_values = count > 1 && (type.layout != Layout::fixed || type.width > 0);
  if ((array.null_count > 0 && array.buffers[0] == nullptr) ||
      (has_values && array.buffers[1] == nullptr) ||
      (type.layout == Layout::list_view && array.buffers[2] == nullptr) ||
      (array.n_buffers > count && array.buffers[array.n_buffers - 1] == nullptr)) {
    type.reject("lacks a buffer");
  }
}

}  // namespace

std::string ArrowType::text() const {
  std::string text = name.empty() ? format : quote_if_needed(name) + ":" + format;
  std::vector<std::string> parts;
  parts.reserve(children.size());
  for (const ArrowType& child : children) parts.push_back(child.text());
  return parts.empty() ? text : text + "(" + join(parts, ",") + ")";
}

std::uint64_t ArrowType::digest() const {
  const std::string all = text();
  return std::uint64_t{crc32(as_bytes(all))} << 32 | crc32c(as_bytes(all));
}

std::int64_t ArrowType::buffer_count() const {
  switch (layout) {
    case Layout::null: return 0;
    case Layout::fixed_list:
    case Layout::record: return 1;
    case Layout::bits:
    case Layout::fixed:
    case Layout::list: return 2;
    default: return 3;
  }
}

void ArrowType::check(const ArrowArray& array) const {
  std::int64_t end = 0;
  if (array.length < 0 || array.offset < 0 ||
      __builtin_add_overflow(array.offset, array.length, &end)) {
    reject(fmt::format("has length {} and offset {}", array.length, array.offset));
  }
  if (array.dictionary != nullptr) reject("has a dictionary, unlike its schema");
  if (array.n_children != std::ssize(children)) {
    reject(
        fmt::format("has {} children, but its schema has {}", array.n_children, children.size()));
  }
  check_buffers(*this, array);
  const std::span arrays = given(array.children, children.size(), "an array's children");
  for (std::size_t i = 0; i < children.size(); ++i) {
    const ArrowArray& child = given(arrays[i], "an array's child");
    children[i].check(child);
    const auto each = static_cast<std::int64_t>(layout == Layout::record ? 1 : width);
    if (layout >= Layout::fixed_list && array.length > 0 && each > 0 && child.length / each < end) {
      children[i].reject("is shorter than its parent");
    }
  }
}

void ArrowType::reject(const std::string& fault) const { wrong_call(path + " " + fault); }

ArrowType ArrowType::of(const ArrowSchema& schema) {
  if (schema.release == nullptr) wrong_call("the Arrow schema was released");
  return parse(schema, "", 0, false);
}

}  // namespace faro::arrow
