#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "faro/base/bytes.h"
#include "faro/base/detail/hex.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/serde/type_text.h"
#include "type_nodes.h"
#include "type_words.h"

namespace faro {
namespace {

constexpr std::size_t kMaxTextSize = kMiB;
constexpr std::size_t kMaxDepth = 500;
constexpr std::size_t kMaxComposites = 4096;

bool holds(const TypeNode& integer, std::int64_t value) {
  if (integer.kind == FARO_KIND_BOOL) return value == 0 || value == 1;
  if (integer.kind == FARO_KIND_I64 || integer.kind == FARO_KIND_U64) return true;
  const bool is_signed = integer.kind < FARO_KIND_I64;
  const int bits = integer.kind == FARO_KIND_CHAR16
                       ? 16
                       : 8 << (integer.kind - (is_signed ? FARO_KIND_I8 : FARO_KIND_U8));
  // A char counts as i8 on machines where it is unsigned too.
  return value < std::int64_t{1} << bits &&
         value >= (is_signed ? -(std::int64_t{1} << (bits - 1)) : 0);
}

class Parser {
 public:
  Parser(std::string_view text, std::deque<TypeNode>& nodes) : text_(text), nodes_(&nodes) {}

  TypeNode& parse() {
    if (text_.size() > kMaxTextSize) fail("it is longer than " + format_size(kMaxTextSize));
    TypeNode& root = type();
    if (at_ < text_.size()) fail("expected the end");
    return root;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(ErrorCode::bad_data, fmt::format("at byte {}: {}", at_, cause));
  }

  bool accept(std::string_view token) {
    if (!text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("expected \"{}\"", token));
  }

  template <class Integer>
  Integer number() {
    Integer value = 0;
    const auto [end, error] =
        std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (error != std::errc()) fail("expected a number that fits in 64 bits");
    at_ = static_cast<std::size_t>(end - text_.data());
    return value;
  }

  char escaped_byte() {
    const std::string byte = from_hex(text_.substr(at_, 2)).value_or("");
    if (byte.empty() || byte[0] == 0) fail("expected two hex digits, other than 00");
    at_ += 2;
    return byte[0];
  }

  std::string name() {
    std::string name;
    while (at_ < text_.size() && (is_name_character(text_[at_]) || text_[at_] == '%')) {
      name += accept("%") ? escaped_byte() : text_[at_++];
    }
    if (name.empty() || !is_utf8(name)) fail("expected a name in UTF-8");
    return name;
  }

  /// Calls `item` for each of the things between commas, up to `close`.
  template <class Item>
  void items(std::string_view close, const Item& item) {
    if (accept(close)) return;
    do {
      item();
    } while (accept(","));
    expect(close);
  }

  std::int32_t kind() {
    std::size_t end = at_;
    while (end < text_.size() && is_name_character(text_[end])) ++end;
    const auto* word =
        std::find(kKindWords.begin(), kKindWords.end(), text_.substr(at_, end - at_));
    if (word == kKindWords.end()) fail("expected a type, such as i64 or list");
    at_ = end;
    return static_cast<std::int32_t>(word - kKindWords.begin());
  }

  TypeNode& add(std::int32_t kind) {
    if (kind >= FARO_KIND_ENUM && ++composites_ > kMaxComposites) {
      fail(fmt::format("it has more than {} types that contain others", kMaxComposites));
    }
    TypeNode& node = nodes_->emplace_back();
    node.kind = kind;
    return node;
  }

  TypeNode& type() {
    const bool labelled = accept("#");
    if (labelled) {
      const auto label = number<std::size_t>();
      if (!accept("=")) return referred_to(label);
      if (label != labels_.size() + 1) fail("labels must count from 1, in order");
    }
    if (++depth_ > kMaxDepth) fail(fmt::format("it nests more than {} deep", kMaxDepth));
    const std::int32_t found = kind();
    TypeNode*& simple = simple_[static_cast<std::size_t>(found)];
    if (simple == nullptr || found >= FARO_KIND_ENUM) simple = &add(found);
    TypeNode& node = *simple;
    if (labelled) labels_.push_back(&node);
    body(node);
    node.open = false;
    --depth_;
    return node;
  }

  TypeNode& referred_to(std::size_t label) {
    if (label == 0 || label > labels_.size()) fail(fmt::format("no type has the label {}", label));
    TypeNode& node = *labels_[label - 1];
    if (!node.open && node.jvm_class.empty()) {
      fail("a label stands only for a record, an enum or a type around it");
    }
    return node;
  }

  void body(TypeNode& node) {
    switch (node.kind) {
      case FARO_KIND_ENUM: return enum_body(node);
      case FARO_KIND_RECORD: return record_body(node);
      case FARO_KIND_TUPLE:
        expect("<");
        return items(">", [&] { node.members.push_back({.type = &type()}); });
      case FARO_KIND_MAP:
        node.inner = &add(FARO_KIND_LIST);
        node.inner->inner = &add(FARO_KIND_TUPLE);
        body(*node.inner->inner);
        if (node.inner->inner->members.size() != 2) fail("a map takes two types");
        return;
      case FARO_KIND_ARRAY:
      case FARO_KIND_OPTIONAL:
      case FARO_KIND_LIST:
        expect("<");
        node.inner = &type();
        if (node.kind == FARO_KIND_ARRAY) {
          expect(",");
          node.length = number<std::size_t>();
        }
        return expect(">");
    }
  }

  void enum_body(TypeNode& node) {
    expect("(");
    node.jvm_class = name();
    expect(",");
    node.inner = &type();
    const std::int32_t integer = node.inner->kind;
    if ((integer < FARO_KIND_BOOL || integer > FARO_KIND_U64) && integer != FARO_KIND_CHAR16) {
      fail("an enum's type must be an integer");
    }
    expect(")");
    members(node, [&](TypeNode::Member& constant) {
      expect("=");
      constant.value = number<std::int64_t>();
      if (!holds(*node.inner, constant.value)) fail("a constant does not fit its enum's type");
    });
  }

  void record_body(TypeNode& node) {
    expect("(");
    node.jvm_class = name();
    if (accept(",final")) node.flags |= FARO_TYPE_FINAL;
    if (accept(",uid=")) {
      node.flags |= FARO_TYPE_HAS_UID;
      node.serial_version_uid = number<std::int64_t>();
    }
    if (accept(",extends=")) {
      node.base = &type();
      if (node.base->kind != FARO_KIND_RECORD) fail("a record can extend only a record");
    }
    expect(")");
    members(node, [&](TypeNode::Member& field) {
      expect(":");
      field.type = &type();
    });
  }

  /// Reads each name between braces, and lets `rest` read what follows it.
  template <class Rest>
  void members(TypeNode& node, const Rest& rest) {
    std::set<std::string> names;
    expect("{");
    items("}", [&] {
      TypeNode::Member& member = node.members.emplace_back();
      member.name = name();
      if (!names.insert(member.name).second) fail("the name " + quote(member.name) + " repeats");
      rest(member);
    });
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::deque<TypeNode>* nodes_;
  /// By kind. Those that contain no other type are shared.
  std::array<TypeNode*, kKindWords.size()> simple_{};
  std::vector<TypeNode*> labels_;
  std::size_t depth_ = 0;
  std::size_t composites_ = 0;
};

}  // namespace

ParsedType::ParsedType(std::string_view text) {
  try {
    const auto nodes = std::make_shared<std::deque<TypeNode>>();
    type_ = {nodes, &Parser(text, *nodes).parse()};
    lay_out(*nodes);
  } catch (const Error& error) {
    throw error.within("the type " + quote(text));
  }
}

}  // namespace faro
