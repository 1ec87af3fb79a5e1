// Users' functions and types that could give a wrong row without any fault.

#include <gtest/gtest.h>

#include <array>
#include <cctype>
#include <set>

#include "application.h"
#include "faro/faro.h"
#include "support/errors.h"

namespace faro::test {
namespace {

using Number = std::int64_t;
using Texts = std::vector<std::string>;

class Functions : public testing::Test {
 protected:
  Context& sc() { return application_.context(); }
  Rdd<Number> counting(std::size_t count) { return sc().parallelize(range(count), 1); }

 private:
  Application application_;
};

struct Event {
  int time;
  std::string who;
  bool operator<(const Event& other) const { return time < other.time; }
};
FARO_RECORD(Event, "test.Event", time, who);

TEST_F(Functions, KeysThatTieUnderTheirOwnOrderStayApart) {
  const auto events = sc().parallelize(std::vector<Event>{{2, "a"}, {1, "c"}, {1, "b"}, {1, "c"}});
  std::string counts;
  for (const auto& [event, count] : events.count_by_value())
    counts += event.who + std::to_string(count);
  EXPECT_EQ(counts, "b1c2a1");
  EXPECT_EQ(events.count_by_value().at({1, "c"}), 2);
}

struct Letter {
  char letter;
  friend std::weak_ordering operator<=>(const Letter& a, const Letter& b) {
    return std::tolower(a.letter) <=> std::tolower(b.letter);
  }
};
FARO_RECORD(Letter, "test.Letter", letter);

TEST_F(Functions, AFriendWithAWeakOrderingIsTheOrder) {
  EXPECT_LT(faro::compare(Letter{'a'}, Letter{'B'}), 0);
  EXPECT_EQ(faro::compare(Letter{'a'}, Letter{'A'}), 0);
  EXPECT_FALSE(faro::equal(Letter{'a'}, Letter{'A'}));
}

struct Memo {
  int seen = -1;
  int kept = 0;
};
FARO_RECORD(Memo, "test.Memo", FARO_TRANSIENT(seen), kept);

TEST_F(Functions, ATransientMemberComesBackAsItsDefault) {
  const Memo memo = decode_value<Memo>(sc().plans(), encode_value(sc().plans(), Memo{1, 2}));
  EXPECT_EQ(std::pair(memo.seen, memo.kept), std::pair(-1, 2));
}

struct Constructed : Memo {
  explicit Constructed(Number first = 0) : wide(first) {}
  Number wide;
  int named = 0;
  int omitted = 0;
};
FARO_RECORD(Constructed, JvmClass("test.Constructed").extends<Memo>(), wide, named);

TEST_F(Functions, AMemberThatOnlyItsBytesGiveAwayIsRefusedAtEachUse) {
#ifdef __clang__
  GTEST_SKIP() << "only GCC says which bytes are padding";
#endif
  for (int use = 0; use < 2; ++use) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"test.Constructed", "FARO_TRANSIENT"},
                           [] { type_of<std::vector<Constructed>>(); }));
  }
}

TEST_F(Functions, SamplesWithoutASeedDiffer) {
  const auto all = counting(1000);
  const auto half = all.sample(false, 0.5);
  EXPECT_EQ(half.collect(), half.collect());
  EXPECT_NE(half.collect(), all.sample(false, 0.5).collect());
  EXPECT_NE(all.random_split({1, 1})[0].collect(), all.random_split({1, 1})[0].collect());
  EXPECT_NE(all.take_sample(false, 100), all.take_sample(false, 100));
}

TEST_F(Functions, FirstDoesNotFailOnARowThatItDoesNotNeed) {
  static constexpr auto kCheck = [](Number number) {
    if (number == 2) throw std::runtime_error("a bad row");
    return number;
  };
  const auto mapped = counting(5).map(kCheck);
  const auto emitted = counting(5).map_partitions<Number>([](auto& records, auto& emit) {
    for (const Number number : records) emit(kCheck(number));
  });
  EXPECT_EQ(mapped.take(2), range(2));
  EXPECT_EQ(emitted.first(), 0);
  EXPECT_TRUE(fails_with(ErrorCode::failed, {"a bad row"}, [&] { mapped.take(3); }));
  EXPECT_TRUE(fails_with(ErrorCode::failed, {"a bad row"}, [&] { emitted.count(); }));

  const auto hiding = mapped.map_partitions<Number>([](auto& records, auto& emit) {
    try {
      for ([[maybe_unused]] const Number number : records) continue;
    } catch (const std::runtime_error&) {
      emit(-1);
    }
  });
  EXPECT_TRUE(fails_with(ErrorCode::failed, {"a bad row"}, [&] { hiding.first(); }));
}

TEST_F(Functions, EachSideOfAZipHandlesItsOwnExceptions) {
  const auto side = [&](Number sign) {
    return counting(2000).flat_map<Number>([sign](Number number, auto& emit) {
      try {
        throw sign * number;
      } catch (Number) {
        emit(number);
        try {
          throw;
        } catch (const Number again) {
          EXPECT_EQ(again, sign * number);
        }
      }
    });
  };
  EXPECT_EQ(side(1).zip(side(-1)).count(), 2000);
}

[[gnu::noinline]] std::string_view view_of(const std::string& text) { return text; }

testing::AssertionResult dangles(std::string_view name, const std::function<void()>& action) {
  return fails_with(ErrorCode::invalid_argument, {name, "view", "std::string"}, action);
}

TEST_F(Functions, AViewIntoATemporaryIsRefusedWithItsOperator) {
  const auto small = [](Number number) { return view_of(std::to_string(number)); };
  const auto large = [](Number number) { return view_of(std::to_string(number).append(40, '.')); };
  const Rdd<Row> rows = rdd_of(sc(), {{"a", 1}, {"b", 1}}, 1);
  EXPECT_TRUE(dangles("of map ", [&] { counting(1).map(small).count(); }));
  EXPECT_TRUE(dangles("key_by", [&] { counting(1).key_by(large).count(); }));
  EXPECT_TRUE(dangles("map_values", [&] { rows.map_values(large).count(); }));
  const auto size = [](const Group<Number>& group) {
    return view_of(std::to_string(group.size()));
  };
  EXPECT_TRUE(dangles("map_values", [&] { rows.group_by_key().map_values(size).first(); }));
  const auto joined = [](std::string_view a, std::string_view b) {
    return view_of(std::string(a).append(b));
  };
  EXPECT_TRUE(dangles("reduce", [&] { rows.keys().reduce(joined); }));
}

TEST_F(Functions, AViewIntoABufferThatIsUsedAgainIsRefused) {
  const auto digits = [digit = std::array<char, 1>()](Number number) mutable {
    digit[0] = static_cast<char>('0' + number);
    return std::string_view(digit.data(), 1);
  };
  EXPECT_TRUE(dangles("of map ", [&] { counting(3).map(digits).first(); }));
}

struct Undescribed {
  std::string text;
};

TEST_F(Functions, AViewMayPointToAnythingThatLasts) {
  const Texts names{std::string(40, 'a'), "b"};
  const auto two = counting(2);
  EXPECT_EQ(two.map([](Number i) { return std::string_view(i == 0 ? "x" : "y"); }).collect(),
            (Texts{"x", "y"}));
  const auto pick = [](Number i, const Texts& all) { return view_of(all.at(i)); };
  EXPECT_EQ(two.map(pick, names).collect(), names);
  EXPECT_EQ(
      two.map([all = sc().broadcast(names)](Number i) { return view_of(all->at(i)); }).collect(),
      names);
  EXPECT_EQ(sc().parallelize(std::vector<Texts>{names}, 1)
                .map([](const Texts& all) { return view_of(all.front()); })
                .first(),
            names.front());
  EXPECT_EQ(two.map([](Number i, const Texts& all) { return Undescribed{all.at(i)}; }, names)
                .map([](const Undescribed& one) { return view_of(one.text); })
                .collect(),
            names);
}

}  // namespace
}  // namespace faro::test
