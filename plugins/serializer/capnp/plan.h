#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "faro/abi/serializer.h"

namespace faro::capn {

/// How deep structs and lists may nest.
inline constexpr std::size_t kMaxDepth = 1000;

/// What a type is to Cap'n Proto. Those from `text` on are reached through a pointer.
enum class Form : std::uint8_t {
  nothing,
  boolean,
  number,
  constant,
  text,
  data,
  structure,
  list,
  optional,  ///< A pointer to the `element`, which may be null.
};

struct Shape;

struct Field {
  const Shape* shape;
  std::size_t offset;    ///< In the object.
  std::size_t slot = 0;  ///< The number of its pointer, or of its first bit in the data section.
};

struct Shape {
  Form form = Form::nothing;
  /// The maps and stand-ins through which an object becomes one of `type`, in order.
  std::vector<const faro_type*> conversions;
  const faro_type* type = nullptr;
  std::size_t bits = 0;  ///< In a data section or a list of numbers.
  const Shape* element = nullptr;

  std::vector<Field> fields;
  std::uint16_t data_words = 0;
  std::uint16_t pointers = 0;
  /// A struct around one value of `type`, which could not stand in its place alone.
  bool box = false;
  /// A struct that would be empty. It has an unused field, so that a list of them has a size.
  bool filled = false;

  /// An enum's values as they lie in memory, each with its ordinal, sorted.
  std::vector<std::pair<std::uint64_t, std::uint16_t>> ordinals;

  bool is_pointer() const { return form >= Form::text; }
  /// Whether an array of objects is the same bytes as a list of them.
  bool dense() const { return form == Form::number && conversions.empty(); }
};

class Plan {
 public:
  explicit Plan(const faro_plan_request& request);

  /// A structure.
  const Shape& root() const { return *root_; }
  std::size_t stride() const { return stride_; }
  std::string schema() const;

 private:
  const Shape& shape_of(const faro_type& type, bool box);
  void fill(Shape& shape);
  void fill_struct(Shape& shape);

  std::deque<Shape> shapes_;
  std::map<std::pair<const faro_type*, bool>, const Shape*> known_;
  const Shape* root_;
  std::size_t stride_;
};

}  // namespace faro::capn
