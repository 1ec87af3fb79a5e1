#include "library.h"

#include <algorithm>
#include <string>

#include "faro/base/error.h"

namespace faro::java {
namespace {

// The serialVersionUIDs. The first two lists are in the order of kPrimitives.
constexpr std::uint64_t kBoxUids[] = {0xcd207280d59cfaee, 0x9c4e6084ee50f51c, 0x684d37133460da52,
                                      0x12e2a0a4f7818738, 0x3b8be490cc8f23df, 0xdaedc9a2db3cf0ec,
                                      0x80b3c24a296bfb04, 0x348b47d96b1a2678};
constexpr std::uint64_t kArrayUids[] = {0x578f203914b85de2, 0xacf317f8060854e0, 0xef832e06e55db0fa,
                                        0x4dba602676eab2a5, 0x782004b512b17593, 0x0b9c818922e00c42,
                                        0x3ea68c14ab635a1e, 0xb02666b0e25d84ac};
constexpr std::uint64_t kTupleUids[] = {
    0xdeccff006f57f87a, 0x01fbddcd22e7347a, 0xb15c219e17f0096e, 0xac5a1edab07f806c,
    0x7113b3be4e3a9376, 0x89e6cd0b84e7f030, 0xfd6f34f94cc77f4c, 0x2ab825bdb51365f0,
    0x1768f4fa5c967c64, 0x1573ab0982016fa3, 0x88a88d24f9a31437, 0x346ed072db8cf7ea,
    0x3a9d145999f6043d, 0x0f099f223eaceb65, 0x5b8f3d5ac3d53644, 0xa3b2841b4a27106c,
    0xf2cd985746cdbe37, 0x7091505fd8108828, 0xf4d74ef04721b819, 0x61a8933822b96fa5,
    0xd5c830deefc114c4, 0x29f0c9d4f31674cf};
constexpr std::uint64_t kNumberUid = 0x86ac951d0b94e08b;
constexpr std::uint64_t kArrayListUid = 0x7881d21d99c7619d;
constexpr std::uint64_t kHashMapUid = 0x0507dac1c31660d1;
constexpr std::uint64_t kStringArrayUid = 0xadd256e7e91d7b47;

bool same_layout(const Class& a, const Class& b) {
  return a.name == b.name && std::ranges::equal(a.slots, b.slots, {}, &Slot::kind, &Slot::kind);
}

}  // namespace

const Library& Library::get() {
  static const Library library;
  return library;
}

Library::Library() {
  const auto define = [&](std::string_view name, std::uint64_t uid, std::vector<Field> fields,
                          const Class* parent = nullptr, std::uint8_t more_flags = 0) {
    sort_fields(fields);
    return &pool_.intern({std::string(name),
                          static_cast<std::uint8_t>(FARO_CLASS_SERIALIZABLE | more_flags),
                          static_cast<std::int64_t>(uid), parent, std::move(fields)});
  };
  const Class* number = define("java.lang.Number", kNumberUid, {});
  for (std::size_t i = 0; i < boxes_.size(); ++i) {
    const std::string code(1, kPrimitives[i].code);
    boxes_[i] = define(kPrimitives[i].box, kBoxUids[i], {{"value", code}},
                       code == "Z" || code == "C" ? nullptr : number);
    arrays_[i] = &pool_.named("[" + code);
  }
  std::vector<Field> elements;
  for (std::size_t i = 0; i < tuples_.size(); ++i) {
    elements.push_back({"_" + std::to_string(i + 1), std::string(kObjectSignature)});
    tuples_[i] = define(tuple_class(i + 1), kTupleUids[i], elements);
  }
  array_list_ = define(kArrayList, kArrayListUid, {{"size", "I"}}, nullptr, FARO_CLASS_WRITES_DATA);
  hash_map_ = define(kHashMap, kHashMapUid, {{"loadFactor", "F"}, {"threshold", "I"}}, nullptr,
                     FARO_CLASS_WRITES_DATA);
  enum_base_ = &pool_.enumeration("java.lang.Enum");
}

const Class& Library::tuple(std::size_t size) const {
  if (size == 0 || size > kMaxTuple) {
    throw Error(ErrorCode::unsupported, "a JVM has no " + tuple_class(size));
  }
  return *tuples_[size - 1];
}

Kind Library::kind_of(const Class& type) const {
  if (same_layout(type, array_list())) return Kind::list;
  if (same_layout(type, hash_map())) return Kind::map;
  const Kind only = type.slots.size() == 1 ? type.slots[0].kind : Kind::null;
  return is_number(only) && type.name == box(only).name ? only : Kind::object;
}

std::int64_t Library::uid_of(const Class& type) {
  // A JVM does not check an array's, so any other may stay 0.
  if (type.name == "[Ljava.lang.String;") return static_cast<std::int64_t>(kStringArrayUid);
  if (type.name.size() != 2 || type.name[0] != '[') return type.uid;
  return static_cast<std::int64_t>(kArrayUids[index(number_of(type.name[1]))]);
}

}  // namespace faro::java
