#include "faro/core/ops/sample.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <random>
#include <unordered_set>

namespace faro::detail {
namespace {

using Rule = Sampler::Rule;

// faro draws its own numbers, since the distributions differ between standard libraries.
std::uint64_t draw(std::uint64_t& state) { return mix(state += kOdd1, 0); }
double draw_fraction(std::uint64_t& state) {
  return static_cast<double>(draw(state) >> 11) * 0x1p-53;
}
std::uint64_t draw_below(std::uint64_t& state, std::uint64_t end) { return draw(state) % end; }
double draw_gap(std::uint64_t& state) { return -std::log1p(-draw_fraction(state)); }

std::vector<Bytes> arguments_of(const Rule& rule) {
  return {to_bytes({reinterpret_cast<const std::uint8_t*>(&rule), sizeof rule})};
}

// Sorted. Without replacement, it is Floyd's algorithm.
std::vector<std::uint64_t> pick_indexes(std::uint64_t total, std::uint64_t count,
                                        bool with_replacement, std::uint64_t state) {
  if (total == 0) return {};
  std::vector<std::uint64_t> picks(with_replacement ? count : std::min(count, total));
  std::unordered_set<std::uint64_t> taken;
  std::uint64_t last = with_replacement ? 0 : total - picks.size();
  for (std::uint64_t& pick : picks) {
    pick = draw_below(state, with_replacement ? total : last + 1);
    if (!with_replacement && !taken.insert(pick).second) taken.insert(pick = last);
    ++last;
  }
  std::ranges::sort(picks);
  return picks;
}

}  // namespace

std::uint64_t random_seed() {
  std::random_device device;
  return std::uint64_t{device()} << 32 | device();
}

Sampler::Sampler(const Compute& compute)
    : rule_(load_le<Rule>(compute.arguments()[0].data())),
      random_(mix(mix(rule_.seed, 0), compute.partition())) {
  if (rule_.kind == Rule::Kind::poisson) arrival_ = draw_gap(random_);
  if (rule_.kind == Rule::Kind::listed) listed_ = compute.arguments()[1 + compute.partition()];
}

std::uint64_t Sampler::next() {
  std::uint64_t times = 0;
  if (rule_.kind == Rule::Kind::in_range) {
    const double drawn = draw_fraction(random_);
    times = drawn >= rule_.low && drawn < rule_.high ? 1 : 0;
  } else if (rule_.kind == Rule::Kind::poisson) {
    for (; arrival_ < rule_.high; ++times) arrival_ += draw_gap(random_);
    arrival_ -= rule_.high;
  } else {
    for (; !listed_.empty() && load_le<std::uint64_t>(listed_.data()) == index_; ++times) {
      listed_ = listed_.subspan(sizeof index_);
    }
    ++index_;
  }
  return times;
}

void Sampler::finish() const {
  if (rule_.kind != Rule::Kind::listed) return;
  if (listed_.size() == sizeof index_ && load_le<std::uint64_t>(listed_.data()) == index_) return;
  throw Error(ErrorCode::failed,
              "a partition has more or fewer records than take_sample counted; make the "
              "functions before it deterministic, or checkpoint their result");
}

std::vector<Bytes> sample_rule(bool with_replacement, double fraction, std::uint64_t seed) {
  const double most = with_replacement ? 1e9 : 1;
  if (!(fraction >= 0 && fraction <= most)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a sample {} replacement takes a fraction from 0 to {}, not {}",
                            with_replacement ? "with" : "without", most, fraction));
  }
  return arguments_of(
      {with_replacement ? Rule::Kind::poisson : Rule::Kind::in_range, 0, fraction, seed});
}

std::vector<std::vector<Bytes>> split_rules(const std::vector<double>& weights,
                                            std::uint64_t seed) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!std::isfinite(total) || total <= 0 || std::ranges::min(weights) < 0) {
    throw Error(ErrorCode::invalid_argument,
                "random_split takes finite weights that are not negative, and not all 0");
  }
  std::vector<std::vector<Bytes>> rules;
  double before = 0;
  for (const double weight : weights) {
    rules.push_back(
        arguments_of({Rule::Kind::in_range, before / total, (before + weight) / total, seed}));
    before += weight;
  }
  return rules;
}

std::vector<Bytes> pick_rule(Context& context, const Node& input, bool with_replacement,
                             std::size_t count, std::uint64_t seed) {
  if (with_replacement && count > INT32_MAX) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("take_sample takes 0 to {} records, not {}", INT32_MAX,
                            static_cast<std::int64_t>(count)));
  }
  keep_order(context, input);
  const std::vector<std::uint64_t> sizes = partition_sizes(context, input);
  const std::vector<std::uint64_t> picks =
      pick_indexes(std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0}), count,
                   with_replacement, mix(seed, 1));
  std::vector<Bytes> arguments = arguments_of({Rule::Kind::listed, 0, 0, 0});
  auto pick = picks.begin();
  std::uint64_t first = 0;
  for (const std::uint64_t size : sizes) {
    Buffer listed;
    for (; pick != picks.end() && *pick < first + size; ++pick) listed.append_le(*pick - first);
    listed.append_le(size);  // Where the partition must end.
    arguments.push_back(to_bytes(listed.view()));
    first += size;
  }
  return arguments;
}

std::vector<std::size_t> random_order(std::size_t count, std::uint64_t seed) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::uint64_t state = mix(seed, 2);
  for (std::size_t i = 1; i < count; ++i) std::swap(order[i], order[draw_below(state, i + 1)]);
  return order;
}

}  // namespace faro::detail
