#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "faro/abi/type.h"
#include "faro/serde/detail/jvm/classes.h"

namespace faro::jvm {

struct Shape;

struct Member {
  const Shape* shape;
  std::size_t offset;
};

/// A C++ type, and what it is to a JVM. docs/serializers.md has the table.
struct Shape {
  const faro_type* type = nullptr;
  /// What its objects become. An optional, a stand-in and a Value have Kind::null.
  Kind kind = Kind::null;
  const Class* jvm_class = nullptr;  ///< Of a record, an enum or an array of strings.
  const Shape* element = nullptr;
  std::vector<Member> members;  ///< Of a tuple, or in the order of a record's slots.
  /// An optional whose value could be null itself, and so goes into a Tuple1.
  bool wraps = false;
};

/// Finds the shapes of types, which must outlive it. Threads may share it once it is complete.
class Mapping {
 public:
  /// The flag that a record's class gets if it states no serialVersionUID: 0 or FARO_CLASS_NO_UID.
  explicit Mapping(std::uint8_t without_uid = 0) : without_uid_(without_uid) {}

  /// Throws `unsupported` for a type that a JVM has no form for.
  const Shape& shape_of(const faro_type& type);
  /// The records and enums that it has met, in that order.
  const std::vector<const Shape*>& named_shapes() const { return named_; }
  ClassPool& classes() { return classes_; }

 private:
  const Class& class_for(const faro_type& record);
  void fill_record(Shape& shape);

  std::uint8_t without_uid_;
  ClassPool classes_;
  std::unordered_map<const faro_type*, std::unique_ptr<Shape>> shapes_;
  std::vector<const Shape*> named_;
};

/// The top-level objects of a record in one of faro_plan_request's layouts.
std::vector<Member> parts_of(const Shape& shape, std::int32_t layout);
/// The signature of a field of this type.
std::string signature_of(const faro_type& declared);

}  // namespace faro::jvm
