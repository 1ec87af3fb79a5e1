#include "core/model/pipeline.h"

#include <algorithm>
#include <map>
#include <optional>
#include <random>
#include <set>

#include "faro/faro.h"

namespace faro::test {
namespace {

using Number = std::int64_t;
using Maybe = std::optional<Number>;
using Groups = std::map<std::string, Numbers>;

/// What a step may use besides its input.
struct Choice {
  const Both& other;
  std::size_t partitions;
  Partitioner<std::string_view> partitioner;
};

// Numbers stay small through any pipeline.
constexpr Number kModulus = 1'000'003;
Number add(Number a, Number b) { return (a + b) % kModulus; }
Number blend(Maybe a, Maybe b) { return add(3 * a.value_or(1001), 7 * b.value_or(2002)); }
std::string_view shorter(std::string_view key) { return key.substr(key.empty() ? 0 : 1); }

template <class Values>
Number digest(const Values& values) {
  Number total = static_cast<Number>(values.size());
  for (const Number value : values) total = add(total, value * value);
  return total;
}

Groups grouped(const Rows& rows) {
  Groups groups;
  for (const auto& [key, value] : rows) groups[key].push_back(value);
  return groups;
}

Rows summed(const Rows& rows) {
  Rows sums;
  for (const auto& [key, values] : grouped(rows)) {
    sums.emplace_back(key, 0);
    for (const Number value : values) sums.back().second = add(sums.back().second, value);
  }
  return sums;
}

Rows unique(Rows rows) {
  rows = sorted(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
}

Rows joined(const Rows& left, const Rows& right, bool left_alone, bool right_alone) {
  const Groups lefts = grouped(left);
  const Groups rights = grouped(right);
  Rows rows;
  for (const auto& [key, a] : left) {
    if (rights.contains(key)) {
      for (const Number b : rights.at(key)) rows.emplace_back(key, blend(a, b));
    } else if (left_alone) {
      rows.emplace_back(key, blend(a, {}));
    }
  }
  for (const auto& [key, b] : right) {
    if (right_alone && !lefts.contains(key)) rows.emplace_back(key, blend({}, b));
  }
  return rows;
}

constexpr auto kBlend = [](const auto& values) { return blend(values.first, values.second); };

// Keeps a join's output within a few times its input.
Both thinned(const Both& both) {
  std::set<std::string> keys;
  Rows rows;
  for (const auto& [key, value] : both.rows) {
    if (keys.insert(key + static_cast<char>(value % 2)).second) rows.emplace_back(key, value % 2);
  }
  return {both.rdd.map_values([](Number value) { return value % 2; }).distinct(), rows};
}

// Operators that depend on the order of the rows get them in the only one that the model knows.
Both in_order(const Both& both, std::size_t partitions) {
  return {both.rdd.sort_by([](const Row& row) { return row; }, true, partitions),
          sorted(both.rows)};
}

Both map(Both& in, const Choice&) {
  for (auto& [key, value] : in.rows) key = std::string(shorter(key));
  return {in.rdd.map([](const Row& row) { return Row(shorter(row.first), row.second); }), in.rows};
}

Both filter(Both& in, const Choice&) {
  std::erase_if(in.rows, [](const auto& row) { return row.second % 5 == 0; });
  return {in.rdd.filter([](const Row& row) { return row.second % 5 != 0; }), in.rows};
}

Both flat_map_values(Both& in, const Choice&) {
  Rows rows;
  for (const auto& [key, value] : in.rows) {
    for (Number i = 0; i < value % 3; ++i) rows.emplace_back(key, value + i);
  }
  return {in.rdd.flat_map_values<Number>([](Number value, auto& emit) {
            for (Number i = 0; i < value % 3; ++i) emit(value + i);
          }),
          rows};
}

Both map_partitions(Both& in, const Choice&) {
  for (auto& [key, value] : in.rows) key += std::to_string(value % 2);
  return {in.rdd.map_partitions<Row>([](auto& rows, auto& emit) {
            for (const auto& [key, value] : rows)
              emit(std::string(key) + std::to_string(value % 2), value);
          }),
          in.rows};
}

Both glom(Both& in, const Choice&) {
  return {in.rdd.glom().flat_map<Row>([](const Rows& rows, auto& emit) {
            for (const auto& [key, value] : rows) emit(key, value);
          }),
          in.rows};
}

Both union_with(Both& in, const Choice& choice) {
  in.rows.insert(in.rows.end(), choice.other.rows.begin(), choice.other.rows.end());
  return {in.rdd.union_with(choice.other.rdd), in.rows};
}

Both intersection(Both& in, const Choice& choice) {
  const std::set others(choice.other.rows.begin(), choice.other.rows.end());
  std::erase_if(in.rows, [&](const auto& row) { return !others.contains(row); });
  return {in.rdd.intersection(choice.other.rdd, choice.partitions), unique(in.rows)};
}

Both subtract(Both& in, const Choice& choice) {
  const std::set others(choice.other.rows.begin(), choice.other.rows.end());
  std::erase_if(in.rows, [&](const auto& row) { return others.contains(row); });
  return {in.rdd.subtract(choice.other.rdd, choice.partitions), in.rows};
}

Both subtract_by_key(Both& in, const Choice& choice) {
  const Groups others = grouped(choice.other.rows);
  std::erase_if(in.rows, [&](const auto& row) { return others.contains(row.first); });
  return {in.rdd.subtract_by_key(choice.other.rdd, choice.partitioner), in.rows};
}

Both cartesian(Both& in, const Choice&) {
  const Rows few{{"a", 1}, {"b", 2}};
  Rows rows;
  for (const auto& row : in.rows) {
    for (const auto& one : few) rows.emplace_back(row.first, blend(one.second, row.second));
  }
  return {rdd_of(in.rdd.context(), few, 2).cartesian(in.rdd).map([](const auto& two) {
            return Row(two.second.first, blend(two.first.second, two.second.second));
          }),
          rows};
}

Both zip(Both& in, const Choice& choice) {
  in = in_order(in, choice.partitions);
  Number index = 0;
  for (auto& row : in.rows) row.second = blend(row.second, index++);
  return {in.rdd.values().zip_with_index().zip(in.rdd.keys()).map([](const auto& two) {
            return Row(two.second, kBlend(two.first));
          }),
          in.rows};
}

Both random_split(Both& in, const Choice& choice) {
  in = in_order(in, choice.partitions);
  const std::vector<Rdd<Row>> parts = in.rdd.random_split({1, 2}, in.rows.size());
  return {parts[0].union_with(parts[1]), in.rows};
}

Both group_by_key(Both& in, const Choice& choice) {
  Rows rows;
  for (const auto& [key, values] : grouped(in.rows)) rows.emplace_back(key, digest(values));
  return {in.rdd.group_by_key(choice.partitioner).map_values(fn<digest<Group<Number>>>), rows};
}

// The groups hold views, and are themselves shuffled or cached.
Both group_by(Both& in, const Choice& choice) {
  auto groups = in.rdd.group_by([](const Row& row) { return row.second % 7; }, choice.partitions);
  if (choice.partitioner) {
    groups = groups.partition_by(choice.partitions + 1);
  } else {
    groups.persist(in.rows.size() % 2 == 0 ? StorageLevel::memory_only : StorageLevel::disk_only)
        .count();
  }
  return {groups.flat_map<Row>([](const auto& group, auto& emit) {
            for (const Row& row : group.second) emit(row);
          }),
          in.rows};
}

Both cogroup(Both& in, const Choice& choice) {
  Groups lefts = grouped(in.rows);
  Groups rights = grouped(choice.other.rows);
  for (const auto& group : rights) lefts[group.first];
  Rows rows;
  for (const auto& [key, values] : lefts)
    rows.emplace_back(key, blend(digest(values), digest(rights[key])));
  return {in.rdd.cogroup(choice.other.rdd, choice.partitioner).map_values([](const auto& groups) {
            return blend(digest(groups.first), digest(groups.second));
          }),
          rows};
}

Both combine_by_key(Both& in, const Choice& choice) {
  Rows rows;
  for (const auto& [key, values] : grouped(in.rows)) rows.emplace_back(key, digest(values));
  const auto append = [](Numbers all, Number value) {
    all.push_back(value);
    return all;
  };
  const auto merge = [](Numbers all, const Numbers& more) {
    all.insert(all.end(), more.begin(), more.end());
    return all;
  };
  return {in.rdd
              .combine_by_key([](Number value) { return Numbers{value}; }, append, merge,
                              choice.partitioner)
              .map_values(fn<digest<Numbers>>),
          rows};
}

// The result so far is a view.
Both aggregate_by_key(Both& in, const Choice& choice) {
  std::map<Number, std::string> greatest;
  for (const auto& [key, value] : in.rows) greatest[value] = std::max(greatest[value], key);
  Rows rows;
  for (const auto& [value, key] : greatest) rows.emplace_back(key, value);
  const auto flip = [](const auto& pair) { return std::pair(pair.second, pair.first); };
  const auto greater = [](std::string_view a, std::string_view b) { return std::max(a, b); };
  return {in.rdd.map(flip)
              .aggregate_by_key(std::string_view(), greater, greater, choice.partitions)
              .map(flip),
          rows};
}

template <bool LeftAlone, bool RightAlone>
Both join(Both& in, const Choice& choice) {
  Both other = thinned(choice.other);
  if (in.rows.size() % 2 == 0) std::swap(in, other);
  const auto pairs = [&] {
    if constexpr (LeftAlone && RightAlone) {
      return in.rdd.full_outer_join(other.rdd, choice.partitioner);
    } else if constexpr (LeftAlone) {
      return in.rdd.left_outer_join(other.rdd, choice.partitioner);
    } else if constexpr (RightAlone) {
      return in.rdd.right_outer_join(other.rdd, choice.partitioner);
    } else {
      return in.rdd.join(other.rdd, choice.partitioner);
    }
  }();
  return {pairs.map_values(kBlend), joined(in.rows, other.rows, LeftAlone, RightAlone)};
}

Both distinct(Both& in, const Choice& choice) {
  return {in.rdd.distinct(choice.partitioner ? choice.partitions : 0), unique(in.rows)};
}
Both fold_by_key(Both& in, const Choice& choice) {
  return {in.rdd.fold_by_key(0, fn<add>, choice.partitioner), summed(in.rows)};
}
Both cache(Both& in, const Choice&) {
  in.rdd.cache().count();
  return in;
}
Both coalesce(Both& in, const Choice& choice) {
  return {in.rdd.coalesce(choice.partitions), std::move(in.rows)};
}
Both repartition(Both& in, const Choice& choice) {
  return {in.rdd.repartition(choice.partitions), std::move(in.rows)};
}
Both partition_by(Both& in, const Choice& choice) {
  return {in.rdd.partition_by(choice.partitioner), std::move(in.rows)};
}
Both sort_by_key(Both& in, const Choice& choice) {
  return {in.rdd.sort_by_key(in.rows.size() % 2 == 0, choice.partitions), std::move(in.rows)};
}
Both sort_within(Both& in, const Choice& choice) {
  return {in.rdd.repartition_and_sort_within_partitions(choice.partitioner), std::move(in.rows)};
}

/// It may use up its input.
using Step = Both (*)(Both&, const Choice&);
constexpr auto kSteps = std::to_array<Step>({map,
                                             filter,
                                             flat_map_values,
                                             map_partitions,
                                             glom,
                                             union_with,
                                             intersection,
                                             subtract,
                                             subtract_by_key,
                                             cartesian,
                                             zip,
                                             random_split,
                                             group_by_key,
                                             group_by,
                                             cogroup,
                                             combine_by_key,
                                             aggregate_by_key,
                                             join<false, false>,
                                             join<true, false>,
                                             join<false, true>,
                                             join<true, true>,
                                             distinct,
                                             fold_by_key,
                                             cache,
                                             coalesce,
                                             repartition,
                                             partition_by,
                                             sort_by_key,
                                             sort_within});

class Dice {
 public:
  Dice(const Shape& shape, std::size_t seed) : shape_(shape), random_(seed) {}

  std::size_t below(std::size_t end) { return random_() % end; }

  // Some keys are rare, and some are frequent.
  Both source(Context& sc) {
    Rows rows(shape_.padding > 0 ? shape_.rows : below(shape_.rows) >> below(3) * 4);
    for (auto& [key, value] : rows) {
      const std::size_t number = below(below(4) == 0 ? 3 : rows.size());
      if (number > 0) key = std::to_string(number) + std::string(shape_.padding + number % 30, '.');
      value = static_cast<Number>(below(below(2) == 0 ? 4 : kModulus));
    }
    return {rdd_of(sc, rows, 1 + below(shape_.partitions)), rows};
  }

  Choice choose(const Both& in, const Both& other) {
    const std::size_t partitions = 1 + below(shape_.partitions);
    const auto by_size = [partitions](std::string_view key) { return key.size() % partitions; };
    switch (below(6)) {
      case 0: return {other, partitions, partitions};
      case 1: return {other, partitions, range_partitioner(in.rdd, partitions)};
      case 2:
        return {other, partitions,
                custom_partitioner<std::string_view>(in.rdd.context(), partitions, by_size)};
      case 3: return {other, partitions, other.rdd.partitioner()};
      default: return {other, partitions, {}};
    }
  }

 private:
  Shape shape_;
  std::mt19937_64 random_;
};

}  // namespace

std::size_t kinds_of_step() { return kSteps.size(); }

Both random_pipeline(Context& sc, const Shape& shape, std::size_t seed,
                     const std::function<void(Both&)>& between) {
  Dice dice(shape, seed);
  std::vector<Both> made{dice.source(sc), dice.source(sc)};
  if (between) between(made.back());
  for (std::size_t i = 0; i < shape.steps; ++i) {
    const std::size_t step = i == 0 ? seed % kSteps.size() : dice.below(kSteps.size());
    const Both& other = made[i == 0 ? 0 : dice.below(made.size())];
    Both in = made.back();
    Both next = kSteps[step](in, dice.choose(in, other));
    if (between) between(next);
    made.push_back(std::move(next));
  }
  return std::move(made.back());
}

}  // namespace faro::test
