#include "faro/serde/type_text.h"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "faro/base/error.h"
#include "type_words.h"

namespace faro {
namespace {

constexpr std::size_t kMaxStandInChain = 1000;

std::string escape(std::string_view name) {
  std::string text;
  for (const char c : name) {
    text += is_name_character(c) ? std::string(1, c)
                                 : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return text;
}

const faro_type& without_stand_ins(const faro_type& type) {
  const faro_type* plain = &type;
  for (std::size_t steps = 0; plain->kind == FARO_KIND_STAND_IN; ++steps) {
    if (steps == kMaxStandInChain) throw Error(ErrorCode::unsupported, "a type stands for itself");
    plain = plain->element;
  }
  return *plain;
}

/// A type's text, with a gap for each type inside it: one piece more than there are parts.
struct Node {
  std::vector<std::string> pieces{""};
  std::vector<std::size_t> parts;
  bool named = false;
};

/// The types that a type reaches, with itself first.
class Graph {
 public:
  explicit Graph(const faro_type& root) {
    number_of(root);
    while (nodes_.size() < types_.size()) describe(*types_[nodes_.size()]);
    merge_equal_nodes();
  }

  const std::vector<Node>& nodes() const { return nodes_; }

 private:
  std::size_t number_of(const faro_type& type) {
    const auto [entry, added] = numbers_.emplace(&without_stand_ins(type), types_.size());
    if (added) types_.push_back(entry->first);
    return entry->second;
  }

  void add(std::string_view text) { nodes_.back().pieces.back() += text; }

  void add(std::string_view before, const faro_type& part) {
    add(before);
    nodes_.back().parts.push_back(number_of(part));
    nodes_.back().pieces.emplace_back();
  }

  void describe(const faro_type& type) {
    if (type.kind < 0 || type.kind >= FARO_KIND_STAND_IN) {
      throw Error(ErrorCode::unsupported, fmt::format("faro knows no type of kind {}", type.kind));
    }
    nodes_.emplace_back().named = type.kind == FARO_KIND_RECORD || type.kind == FARO_KIND_ENUM;
    add(kKindWords[static_cast<std::size_t>(type.kind)]);
    switch (type.kind) {
      case FARO_KIND_ENUM: return describe_enum(type);
      case FARO_KIND_RECORD: return describe_record(type);
      case FARO_KIND_TUPLE: return describe_tuple(type);
      case FARO_KIND_MAP:
        return describe_tuple(without_stand_ins(*without_stand_ins(*type.element).element));
      case FARO_KIND_ARRAY: add("<", *type.element); return add(fmt::format(",{}>", type.length));
      case FARO_KIND_OPTIONAL:
      case FARO_KIND_LIST: add("<", *type.element); return add(">");
    }
  }

  void describe_tuple(const faro_type& type) {
    add("<");
    for (std::size_t i = 0; i < type.field_count; ++i) add(i > 0 ? "," : "", *type.fields[i]->type);
    add(">");
  }

  void describe_enum(const faro_type& type) {
    add("(" + escape(type.name) + ",", *type.element);
    add("){");
    for (std::size_t i = 0; i < type.field_count; ++i) {
      const faro_field& constant = *type.fields[i];
      add(fmt::format("{}{}={}", i > 0 ? "," : "", escape(constant.name), constant.value));
    }
    add("}");
  }

  void describe_record(const faro_type& type) {
    add("(" + escape(type.name));
    if ((type.flags & FARO_TYPE_FINAL) != 0) add(",final");
    if ((type.flags & FARO_TYPE_HAS_UID) != 0) add(fmt::format(",uid={}", type.serial_version_uid));
    if (type.parent != nullptr) add(",extends=", *type.parent);
    add("){");
    const std::size_t inherited = type.parent != nullptr ? type.parent->field_count : 0;
    for (std::size_t i = inherited; i < type.field_count; ++i) {
      add((i > inherited ? "," : "") + escape(type.fields[i]->name) + ":", *type.fields[i]->type);
    }
    add("}");
  }

  /// Makes all parts that no walk can tell apart the same node, as one minimizes an automaton.
  void merge_equal_nodes() {
    std::vector<std::size_t> first = first_equal([&](std::size_t i) { return nodes_[i].pieces; });
    for (std::vector<std::size_t> before; before != first;) {
      before = first;
      first = first_equal([&](std::size_t i) {
        std::vector<std::size_t> key{before[i]};
        for (const std::size_t part : nodes_[i].parts) key.push_back(before[part]);
        return key;
      });
    }
    for (Node& node : nodes_) {
      for (std::size_t& part : node.parts) part = first[part];
    }
  }

  /// For each node, the first that has the same key.
  template <class KeyOf>
  std::vector<std::size_t> first_equal(KeyOf key_of) const {
    std::map<decltype(key_of(0)), std::size_t> seen;
    std::vector<std::size_t> first(nodes_.size());
    for (std::size_t i = 0; i < first.size(); ++i) {
      first[i] = seen.emplace(key_of(i), i).first->second;
    }
    return first;
  }

  std::unordered_map<const faro_type*, std::size_t> numbers_;
  std::vector<const faro_type*> types_;
  std::vector<Node> nodes_;
};

/// Spells out each type, but refers back to one that encloses it, and to a record or an enum that
/// it has met. Only what is referred to gets a label.
class Printer {
 public:
  explicit Printer(const std::vector<Node>& nodes) : nodes_(&nodes), starts_(nodes.size()) {
    visit(0);
  }

  std::string text() {
    std::string text;
    std::size_t labels = 0;
    for (Token& token : tokens_) {
      if (token.wanted) text += fmt::format("#{}=", token.label = ++labels);
      text += token.target ? fmt::format("#{}", tokens_[*token.target].label) : token.text;
    }
    return text;
  }

 private:
  struct Token {
    std::string text;
    std::optional<std::size_t> target;
    bool wanted = false;
    std::size_t label = 0;
  };

  void visit(std::size_t number) {
    if (const std::optional<std::size_t> start = starts_[number]) {
      tokens_[*start].wanted = true;
      tokens_.push_back({.target = start});
      return;
    }
    const Node& node = (*nodes_)[number];
    starts_[number] = tokens_.size();
    for (std::size_t i = 0; i < node.pieces.size(); ++i) {
      tokens_.push_back({node.pieces[i]});
      if (i < node.parts.size()) visit(node.parts[i]);
    }
    if (!node.named) starts_[number].reset();
  }

  const std::vector<Node>* nodes_;
  std::vector<std::optional<std::size_t>> starts_;
  std::vector<Token> tokens_;
};

}  // namespace

std::string type_text(const faro_type& type) { return Printer(Graph(type).nodes()).text(); }

}  // namespace faro
