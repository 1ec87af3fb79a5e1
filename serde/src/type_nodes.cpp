#include "type_nodes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "faro/base/bytes.h"
#include "faro/base/error.h"

namespace faro {
namespace {

constexpr std::size_t kMaxHeight = 32;
constexpr std::size_t kMaxSize = kMiB;
constexpr std::size_t kMaxParts = 250'000;
/// This limit keeps a few bytes from filling the memory with nulls, which take no input.
constexpr std::size_t kMaxSizePerValue = kKiB;

/// By kind, up to FARO_KIND_CHAR16.
constexpr std::array<std::size_t, 13> kNumberSizes{1, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 2};

void require(bool holds, const char* format, std::size_t limit) {
  if (!holds) throw Error(ErrorCode::bad_data, fmt::format(fmt::runtime(format), limit));
}

void require_height(std::size_t height) {
  require(
      height <= kMaxHeight,
      "tuples, records and arrays lie more than {} deep inside each other, or inside themselves",
      kMaxHeight);
}

std::size_t round_up(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

class Arranger {
 public:
  /// A node has a size once it is done.
  void arrange(TypeNode& node, std::size_t depth) {
    if (node.size > 0) return;
    require_height(depth);
    if (node.kind <= FARO_KIND_CHAR16) {
      node.size = node.alignment = kNumberSizes[static_cast<std::size_t>(node.kind)];
      node.values = node.kind == FARO_KIND_NULL ? 0 : 1;
    } else if (node.kind == FARO_KIND_ENUM) {
      arrange_enum(node);
    } else if (node.kind == FARO_KIND_TUPLE || node.kind == FARO_KIND_RECORD) {
      arrange_fields(node, depth);
    } else if (node.kind == FARO_KIND_ARRAY) {
      arrange_array(node, depth);
    } else {
      node.size = sizeof(Allocation);
      node.alignment = alignof(Allocation);
      node.owns = true;
    }
    check(node);
    publish(node);
  }

 private:
  static void arrange_enum(TypeNode& node) {
    node.size = node.alignment = kNumberSizes[static_cast<std::size_t>(node.inner->kind)];
    node.parts += node.members.size();
    for (const TypeNode::Member& constant : node.members) {
      node.field_table.push_back(
          {sizeof(faro_field), constant.name.c_str(), nullptr, 0, constant.value});
    }
  }

  void arrange_fields(TypeNode& node, std::size_t depth) {
    node.alignment = 1;
    node.values = 0;
    std::size_t size = 0;
    if (node.base != nullptr) {
      contain(node, *node.base, depth);
      node.field_table = node.base->field_table;
      size = node.base->size;
    }
    for (const TypeNode::Member& member : node.members) {
      contain(node, *member.type, depth);
      size = round_up(size, member.type->alignment);
      const char* name = node.kind == FARO_KIND_RECORD ? member.name.c_str() : nullptr;
      node.field_table.push_back({sizeof(faro_field), name, member.type, size});
      size += member.type->size;
    }
    node.size = round_up(std::max<std::size_t>(size, 1), node.alignment);
  }

  void arrange_array(TypeNode& node, std::size_t depth) {
    node.values = 0;
    contain(node, *node.inner, depth);
    const std::size_t length = std::min(node.length, kMaxSize + 1);
    node.values *= length;
    node.size = std::max(length * node.inner->size, node.alignment);
  }

  void contain(TypeNode& node, TypeNode& part, std::size_t depth) {
    arrange(part, depth + 1);
    node.alignment = std::max(node.alignment, part.alignment);
    node.owns = node.owns || part.owns;
    node.height = std::max(node.height, part.height + 1);
    node.parts += part.parts;
    node.values += part.values;
  }

  void check(const TypeNode& node) {
    parts_ += node.parts;
    require_height(node.height);
    require(node.size <= kMaxSize, "an object takes more than {} bytes", kMaxSize);
    require(parts_ <= kMaxParts, "it has more than {} fields and constants", kMaxParts);
    require(node.size <= kMaxSizePerValue * (node.values + 1),
            "an object has more than {} bytes of nulls for each value", kMaxSizePerValue);
  }

  static void publish(TypeNode& node) {
    node.struct_size = sizeof(faro_type);
    if (!node.jvm_class.empty()) node.name = node.jvm_class.c_str();
    node.parent = node.base;
    node.element = node.inner;
    for (const faro_field& field : node.field_table) node.field_list.push_back(&field);
    node.field_list.push_back(nullptr);
    node.fields = node.field_list.data();
    node.field_count = node.field_table.size();
    add_generic_functions(node);
  }

  std::size_t parts_ = 0;
};

}  // namespace

void lay_out(std::deque<TypeNode>& nodes) {
  Arranger arranger;
  for (TypeNode& node : nodes) arranger.arrange(node, 0);
}

}  // namespace faro
