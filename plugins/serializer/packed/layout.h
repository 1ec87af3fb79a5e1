#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "faro/abi/type.h"

namespace faro::packed {

/// How deep containers of variable-size elements may nest.
inline constexpr std::size_t kMaxDepth = 1000;
/// How many objects one call to `view`, `assign` or `resize` covers.
inline constexpr std::size_t kBatch = 256;

struct Layout;

enum class Action : std::uint8_t {
  copy,         ///< `size` bytes, as they lie in the object.
  choice,       ///< The same, for a bool or an enum, which must be valid.
  run,          ///< A length, and as many items of `size` bytes, as they lie in memory.
  dynamic,      ///< A run of bytes that its type may refuse.
  sequence,     ///< A list or optional that is no run: a length, and as many `element`s.
  array,        ///< The type's `length` of `element`s.
  stand_in,     ///< The `element` that the object converts to.
  filler,       ///< A zero, where a record or an element would take no byte.
  open_frame,   ///< The number of bytes that follow in the record.
  close_frame,  ///< The end of those bytes.
};

/// What is done for one part of an object, which lies at `offset` and is of `type`.
struct Step {
  Action action;
  std::size_t offset = 0;
  std::size_t size = 0;
  const faro_type* type = nullptr;
  const Layout* element = nullptr;
  std::vector<std::uint64_t> values;  ///< An enum's, sorted.
};

/// A type with its tuples and records flattened into steps.
struct Layout {
  std::vector<Step> steps;
  std::size_t stride = 0;    ///< The size of an object.
  std::size_t min_size = 0;  ///< Of an encoded object, without its frame.
  std::size_t runs = 0;      ///< How many of the steps are runs.
  bool fixed = true;         ///< Every encoded object has `min_size`.
  bool plain = true;         ///< Every step is a copy or a choice.

  /// Whether an array of objects is its own encoding.
  bool dense() const {
    return steps.size() == 1 && steps[0].action == Action::copy && min_size == stride;
  }
};

/// Whether the bytes are one of a choice's values.
bool is_listed(const Step& choice, const std::uint8_t* bytes);
[[noreturn]] void refuse_choice(const Step& choice, const std::uint8_t* bytes);

inline bool is_valid(const Step& choice, const std::uint8_t* bytes) {
  return choice.type->kind == FARO_KIND_BOOL ? *bytes <= 1 : is_listed(choice, bytes);
}

inline void check_choice(const Step& choice, const std::uint8_t* bytes) {
  if (!is_valid(choice, bytes)) refuse_choice(choice, bytes);
}

/// Counts a level of nesting while it lives, and throws beyond kMaxDepth.
class Nesting {
 public:
  Nesting(std::size_t& depth, const Layout& element) : depth_(&depth), before_(depth) {
    if (!element.fixed && ++depth > kMaxDepth) refuse();
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { *depth_ = before_; }

 private:
  [[noreturn]] static void refuse();

  std::size_t* depth_;
  std::size_t before_;
};

/// Room for the spans of a batch's runs at each level of a walk: one column for each run.
class Columns {
 public:
  /// The spans stay in place until `pop`.
  faro_span* push(std::size_t count) {
    if (used_ == levels_.size()) levels_.emplace_back();
    std::vector<faro_span>& level = levels_[used_++];
    if (level.size() < count) level.resize(count);
    return level.data();
  }
  void pop() { --used_; }

 private:
  std::vector<std::vector<faro_span>> levels_;
  std::size_t used_ = 0;
};

}  // namespace faro::packed
