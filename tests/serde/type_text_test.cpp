#include "faro/serde/type_text.h"

#include <gtest/gtest.h>

#include <limits>
#include <map>
#include <set>

#include "faro/kit/boundary.h"
#include "faro/serde/objects.h"
#include "faro/serde/value.h"
#include "support/errors.h"

namespace faro::test::texts {
namespace {

enum class Sign : std::int8_t { minus = -1, plus = 1 };
FARO_ENUM(Sign, "example.Sign", minus, plus);

struct Point {
  std::int32_t x = 1;
  Sign sign = Sign::minus;
};
FARO_RECORD(Point, "example.Point", x, sign);

struct Pixel : Point {
  std::int64_t x = 2;
  Point origin;
};
FARO_RECORD(Pixel, JvmClass("example.Pix el").uid(-2).is_final().extends<Point>(), x, origin);

struct Tree {
  std::string name;
  std::vector<Tree> children;
};
FARO_RECORD(Tree, "example.Tree", name, children);

/// The same class, whose top level borrows its name.
struct TreeView {
  std::string_view name;
  std::vector<Tree> children;
};
FARO_RECORD(TreeView, "example.Tree", name, children);

using Numbers = std::tuple<bool, char, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                           std::uint16_t, std::uint32_t, std::uint64_t, float, double, char16_t>;
using Containers = std::tuple<std::monostate, Bytes, Value, std::array<char, 2>,
                              std::optional<std::optional<bool>>, std::map<std::int32_t, Sign>>;

template <class T>
std::string text() {
  return type_text(type_of<T>());
}

template <class T>
std::string json(const T& object) {
  return to_json(type_of<T>(), &object);
}

std::string repeat(std::string_view piece, std::size_t count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

TEST(TypeText, StaysAsFilesHaveIt) {
  const std::pair<std::string, const char*> cases[] = {
      {text<Numbers>(), "tuple<bool,i8,i16,i32,i64,u8,u16,u32,u64,f32,f64,char16>"},
      {text<Containers>(),
       "tuple<null,bytes,dynamic,array<i8,2>,optional<optional<bool>>,"
       "map<i32,enum(example.Sign,i8){minus=-1,plus=1}>>"},
      {text<Pixel>(),
       "record(example.Pix%20el,final,uid=-2,extends=#1=record(example.Point)"
       "{x:i32,sign:enum(example.Sign,i8){minus=-1,plus=1}}){x:i64,origin:#1}"},
      {text<Tree>(), "#1=record(example.Tree){name:string,children:list<#1>}"},
      {text<std::vector<Tree>>(), "#1=list<record(example.Tree){name:string,children:#1}>"},
      {text<std::tuple<>>(), "tuple<>"}};
  for (const auto& [actual, expected] : cases) {
    EXPECT_EQ(actual, expected);
    EXPECT_EQ(type_text(ParsedType(expected).type()), expected);
  }
}

TEST(TypeText, IsTheSameForTheSameWireForm) {
  EXPECT_EQ(text<std::string_view>(), text<std::string>());
  EXPECT_EQ(text<std::set<std::int32_t>>(), "list<i32>");
  EXPECT_EQ(text<std::vector<bool>>(), "list<bool>");
  EXPECT_EQ(text<TreeView>(), text<Tree>());
  EXPECT_EQ(type_text(ParsedType("list<#1=list<list<#1>>>").type()), "#1=list<#1>");
  const char* twice = "tuple<list<i8>,list<i8>,record(a){x:i8},record(a){x:u8}>";
  EXPECT_EQ(type_text(ParsedType(twice).type()), twice);
}

TEST(ParsedType, SaysWhyATextIsRefused) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "at byte 0: expected a type"},
      {"list<int>", "at byte 5: expected a type"},
      {"i64 ", "at byte 3: expected the end"},
      {"tuple<i8", "expected \">\""},
      {"map<i8>", "two types"},
      {"array<i8,-1>", "expected a number"},
      {"list<#1>", "no type has the label 1"},
      {"#2=list<i8>", "count from 1"},
      {"tuple<#1=list<i8>,#1>", "a label stands only for"},
      {"record(a%0){}", "two hex digits"},
      {"record(a%00){}", "two hex digits"},
      {"record(%FF){}", "UTF-8"},
      {"record(a){x:i8,x:i8}", "repeats"},
      {"record(a,extends=i8){}", "only a record"},
      {"enum(a,f32){}", "an integer"},
      {"enum(a,u8){x=256}", "does not fit"},
      {"enum(a,bool){x=2}", "does not fit"},
      {"#1=tuple<#1,#1>", "inside themselves"},
      {"#1=record(a,extends=#1){}", "inside themselves"},
      {"array<i64,2305843009213693952>", "more than 1048576 bytes"},
      {"list<array<null,100000>>", "nulls"},
      {repeat("list<", 100000), "more than 500 deep"},
      {repeat("tuple<", 33) + "i8" + repeat(">", 33), "more than 32 deep"},
      {"tuple<" + repeat("list<i8>,", 5000) + "i8>", "more than 4096 types"},
      {"tuple<" + repeat("i8,", 260000) + "i8>", "more than 250000 fields"},
      {repeat("x", kMiB + 1), "longer than 1"}};
  for (const auto& bad : cases) {
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {bad.second}, [&] { ParsedType{bad.first}; }))
        << bad.first.substr(0, 80);
  }
}

TEST(ParsedType, HasObjectsThatStartEmptyAndOwnTheirData) {
  const ParsedType parsed("list<tuple<string,dynamic,optional<i8>,map<i8,i8>>>");
  const faro_type& list = parsed.type();
  const Objects rows(list, 1);
  EXPECT_EQ(list.heap_bytes(&list, rows.data(), list.size, 1), 0U);

  faro_span elements{nullptr, 1};
  kit::call(list.resize, &list, rows.data(), list.size, std::size_t{1}, &elements);
  std::string word = "word";
  const faro_span bytes{word.data(), word.size()};
  const faro_type* string = list.element->fields[0]->type;
  kit::call(string->assign, string, elements.data, string->size, std::size_t{1}, &bytes);
  word = "gone";
  EXPECT_EQ(list.heap_bytes(&list, rows.data(), list.size, 1), list.element->size + 4);

  elements.size = 2;
  kit::call(list.resize, &list, rows.data(), list.size, std::size_t{1}, &elements);
  EXPECT_EQ(to_json(list, rows.data()),
            R"([["word",null,null,{"map":[]}],["",null,null,{"map":[]}]])");
}

TEST(ObjectJson, IsThatOfTheSameValue) {
  const auto expect = [](const auto& object, std::string_view expected) {
    EXPECT_EQ(json(object), expected);
    EXPECT_EQ(to_json(Value::of(object)), expected);
  };
  expect(Numbers{true, -1, -2, -3, -4, 255, 65535, 4294967295, 5, 0.5F, -0.0, u'A'},
         R"([true,-1,-2,-3,-4,255,65535,4294967295,5,0.5,-0.0,{"char":65}])");
  expect(Containers{{}, {0, 255}, Value("v"), {1, 2}, std::optional<bool>(), {{7, Sign::plus}}},
         R"([null,{"bytes":"00ff"},"v",{"bytes":"0102"},[null],)"
         R"({"map":[[7,{"enum":"example.Sign","name":"plus"}]]}])");
  expect(Pixel(), R"({"class":"example.Pix el","fields":{"origin":{"class":"example.Point",)"
                  R"("fields":{"sign":{"enum":"example.Sign","name":"minus"},"x":1}},)"
                  R"("sign":{"enum":"example.Sign","name":"minus"},"x":2,"example.Point.x":1}})");
  expect(std::string("\"\n"), R"("\"\u000a")");
}

TEST(ObjectJson, PrintsWhatAJvmCannotHold) {
  EXPECT_EQ(json(std::numeric_limits<std::uint64_t>::max()), "18446744073709551615");
  EXPECT_EQ(json(std::string("a\xff")), R"({"bytes":"61ff"})");
}

}  // namespace
}  // namespace faro::test::texts
