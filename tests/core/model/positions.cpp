#include "core/model/positions.h"

#include <deque>

#include "faro/faro.h"

namespace faro::test {
namespace {

void compute_starved(const Compute& compute, Sink& out) {
  std::deque<Reservation> taken;
  for (std::size_t size = kGiB; size >= 64 * kKiB;) {
    if (!taken.emplace_back(compute.scope().memory).try_resize(size)) size /= 2;
  }
  compute.read(out);
}

}  // namespace

Rdd<Row> starved(const Rdd<Row>& rows) {
  Context& sc = rows.context();
  return {sc, sc.new_child(rows.node(), "starved", {function_id<compute_starved>()})};
}

std::string unsteady_operator(const Rdd<Row>& rdd, const Rows& rows,
                              const std::function<void()>& between) {
  const Rdd<Row> numbered = rdd.zip_with_index().map(
      [](const auto& two) { return Row(two.first.first, two.second << 24 | two.first.second); });
  const Rows direct = numbered.collect();
  if (between) between();
  if (starved(numbered).collect() != direct) return "zip_with_index";
  if (sorted(numbered.repartition(2).collect()) != sorted(direct)) return "shuffled indexes";

  const std::vector<Rdd<Row>> parts = rdd.random_split({1, 2}, 5);
  if (sorted(parts[0].union_with(starved(parts[1])).collect()) != sorted(rows))
    return "random_split";
  if (sorted(rdd.keys().zip(starved(rdd).values()).collect()) != sorted(rows)) return "zip";
  if (rdd.sample(true, 0.5, 6).collect() != starved(rdd).sample(true, 0.5, 6).collect())
    return "sample";
  if (rdd.take_sample(false, 20, 7) != starved(rdd).take_sample(false, 20, 7)) return "take_sample";
  return "";
}

}  // namespace faro::test
