#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "faro/serde/serialize.h"
#include "support/errors.h"

namespace shapes {

enum class Color : std::uint8_t { red = 4, green = 9 };
FARO_ENUM(Color, "example.Color", red, green);

struct Point {
  std::int32_t y = 0;
  std::int32_t x = 0;
};
FARO_RECORD(Point, "example.Point", y, x);

struct Pixel : Point {
  std::string name;
  Color color = Color::red;
};
FARO_RECORD(Pixel, faro::JvmClass("example.Pixel").uid(2).is_final().extends<Point>(), name, color);

struct Tree {
  std::vector<Tree> children;
  std::unique_ptr<Tree> next;
};
FARO_RECORD(Tree, "example.Tree", children, next);

struct Nothing {};
FARO_RECORD(Nothing, "example.Nothing");

struct Backwards {
  int rank = 0;
  bool operator<(const Backwards& other) const { return rank > other.rank; }
};
FARO_RECORD(Backwards, "example.Backwards", rank);

struct Opaque {
  std::string hidden;
};

}  // namespace shapes

namespace faro {
namespace {

using shapes::Pixel;
using shapes::Point;

static_assert(Described<std::map<std::string, std::vector<std::optional<Pixel>>>>);
static_assert(Described<shapes::Tree> && !kHasViews<shapes::Tree>);
static_assert(!Described<std::pair<int, shapes::Opaque>>);
static_assert(std::same_as<Owned<std::pair<std::string_view, std::vector<ByteView>>>,
                           std::pair<std::string, std::vector<Bytes>>>);

TEST(TypeOf, RecordHasInheritedFieldsFirst) {
  const faro_type& type = type_of<Pixel>();
  EXPECT_STREQ(type.name, "example.Pixel");
  EXPECT_EQ(type.parent, &type_of<Point>());
  EXPECT_EQ(type.serial_version_uid, 2);
  EXPECT_EQ(type.flags, FARO_TYPE_FINAL | FARO_TYPE_HAS_UID);
  ASSERT_EQ(type.field_count, 4);
  EXPECT_STREQ(type.fields[1]->name, "x");
  EXPECT_EQ(type.fields[1]->offset, offsetof(Point, x));
  const faro_type& color = *type.fields[3]->type;
  EXPECT_STREQ(color.fields[1]->name, "green");
  EXPECT_EQ(color.fields[1]->value, 9);
  EXPECT_EQ(color.element->kind, FARO_KIND_U8);
  EXPECT_EQ(type_of<shapes::Nothing>().field_count, 0);
}

TEST(TypeOf, RecursiveTypeRefersToItself) {
  const faro_type& tree = type_of<shapes::Tree>();
  EXPECT_EQ(tree.fields[0]->type->element, &tree);
  EXPECT_EQ(tree.fields[1]->type->kind, FARO_KIND_OPTIONAL);
  EXPECT_EQ(tree.fields[1]->type->element, &tree);
}

TEST(TypeOf, KindsOfLibraryTypes) {
  EXPECT_EQ(type_of<std::string_view>().flags, FARO_TYPE_BORROWS);
  EXPECT_EQ(type_of<Bytes>().kind, FARO_KIND_BYTES);
  EXPECT_EQ(type_of<std::vector<bool>>().element->element->kind, FARO_KIND_BOOL);
  EXPECT_EQ((type_of<std::unordered_map<int, long>>().kind), FARO_KIND_MAP);
  EXPECT_EQ(type_of<std::set<int>>().element->kind, FARO_KIND_LIST);
  EXPECT_EQ((type_of<std::array<float, 3>>().length), 3);
  EXPECT_EQ(type_of<std::shared_ptr<Point>>().kind, FARO_KIND_OPTIONAL);
  EXPECT_EQ(type_of<std::monostate>().kind, FARO_KIND_NULL);
}

TEST(TypeOf, MapRefusesRepeatedKey) {
  using Map = std::map<int, int>;
  EXPECT_TRUE(test::fails_with(ErrorCode::bad_data, {"repeats a key"},
                               [] { Describe<Map>::from({{1, 2}, {1, 3}}); }));
}

TEST(Keys, RecordGetsHashEqualityAndOrder) {
  EXPECT_EQ((Point{1, 2}), (Point{1, 2}));
  EXPECT_LT((Point{1, 2}), (Point{1, 3}));
  EXPECT_EQ((std::unordered_set<Point>{{1, 2}, {2, 1}, {1, 2}}.size()), 2);
  EXPECT_LT(compare(shapes::Backwards{2}, shapes::Backwards{1}), 0);
}

TEST(Keys, StringsDifferAtAnyByte) {
  for (std::size_t size = 0; size < 40; ++size) {
    const std::string text(size, 'a');
    EXPECT_TRUE(equal(text, std::string(size, 'a')));
    EXPECT_FALSE(equal(text, text + 'a'));
    for (std::size_t at = 0; at < size; ++at) {
      std::string other = text;
      other[at] = 'b';
      EXPECT_FALSE(equal(text, other)) << size << " " << at;
    }
  }
}

TEST(Keys, FloatsBehaveAsOnTheJvm) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const double other_nan = -std::nan("7");
  EXPECT_TRUE(equal(nan, other_nan));
  EXPECT_EQ(hash(std::pair(1, nan)), hash(std::pair(1, other_nan)));
  EXPECT_LT(compare(std::numeric_limits<double>::infinity(), other_nan), 0);
  EXPECT_LT(compare(-0.0, 0.0), 0);
  EXPECT_LT(compare(-2.0F, -1.0F), 0);
}

TEST(Keys, HashTablesAreEqualInAnyOrder) {
  std::unordered_set<int> small{1, 200, 3000, 77};
  std::unordered_set<int> large(5000);
  large.insert({77, 3000, 200, 1});
  EXPECT_TRUE(equal(small, large));
  EXPECT_EQ(hash(small), hash(large));
}

TEST(Keys, PrefixesFollowTheOrder) {
  using Key = std::pair<int, std::string>;
  const std::vector<Key> sorted{{-1, "z"},       {0, ""},           {0, "a"},
                                {0, "abcdefgh"}, {0, "abcdefgh\1"}, {0, "abcdefgh\xff"},
                                {1, ""}};
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    EXPECT_LT(compare(sorted[i - 1], sorted[i]), 0);
    std::size_t depth = 0;
    bool more = false;
    while (detail::sort_prefix(sorted[i - 1], depth, more) ==
           detail::sort_prefix(sorted[i], depth, more)) {
      ASSERT_TRUE(std::exchange(more, false));
      ++depth;
    }
    EXPECT_LT(detail::sort_prefix(sorted[i - 1], depth, more),
              detail::sort_prefix(sorted[i], depth, more));
  }
}

TEST(Ownership, CopiesOnlyViewsThatDoNotLast) {
  const std::string lasting = "stays here";
  std::string passing = "goes away";
  std::pair<std::string_view, std::vector<std::string_view>> value{lasting, {passing}};
  Arena arena;
  detail::copy_views(value, arena, as_bytes(lasting));
  passing.assign(passing.size(), 'x');
  EXPECT_EQ(value.first.data(), lasting.data());
  EXPECT_EQ(value.second[0], "goes away");
}

TEST(Ownership, CountsNestedHeapBytes) {
  EXPECT_EQ(heap_bytes(std::pair(std::string("short"), 1)), 0);
  EXPECT_GE(heap_bytes(std::map<int, std::vector<std::string>>{{1, {std::string(9000, 'x')}}}),
            9000);
}

}  // namespace
}  // namespace faro
