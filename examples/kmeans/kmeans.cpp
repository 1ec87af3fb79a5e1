// Finds K clusters among points, with a cache, a broadcast and an accumulator.
//
//     kmeans examples/kmeans/points.txt 3 [--master MASTER]
//
// The input has a point on each line, as numbers between spaces or tabs.

#include <faro/base/text.h>
#include <faro/faro.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iostream>

namespace {

using Point = std::vector<double>;

struct Cluster {
  Point sum;
  std::int64_t size = 0;
};
FARO_RECORD(Cluster, "example.Cluster", sum, size);

template <class Number>
bool parse(std::string_view word, Number& number) {
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && end == word.data() + word.size() && std::isfinite(number);
}

void parse_point(std::string_view line, faro::Emit<Point>& emit) {
  Point point;
  faro::for_each_word(line, [&](std::string_view word) {
    if (!parse(word, point.emplace_back()))
      throw std::runtime_error("the line " + faro::quote(line) + " is not numbers between spaces");
  });
  if (!point.empty()) emit(std::move(point));
}

// The squared distance to the nearest centre, and the index of that centre.
std::pair<double, std::size_t> nearest(const Point& point, const std::vector<Point>& centres) {
  std::pair<double, std::size_t> best(INFINITY, 0);
  for (std::size_t index = 0; index < centres.size(); ++index) {
    const Point& centre = centres[index];
    if (centre.size() != point.size()) throw std::runtime_error("the points differ in dimensions");
    double distance = 0;
    for (std::size_t i = 0; i < point.size(); ++i) distance += std::pow(point[i] - centre[i], 2);
    best = std::min(best, {distance, index});
  }
  return best;
}

Cluster merge(Cluster a, const Cluster& b) {
  for (std::size_t i = 0; i < a.sum.size(); ++i) a.sum[i] += b.sum[i];
  a.size += b.size;
  return a;
}

// Each is the point that lies farthest from those before it.
std::vector<Point> first_centres(const faro::Rdd<Point>& points, std::size_t k) {
  const auto with_distance = [](const Point& point, const std::vector<Point>& centres) {
    return std::pair(nearest(point, centres).first, point);
  };
  std::vector<Point> centres{points.first()};
  while (centres.size() < k) {
    const auto [distance, farthest] = points.map(with_distance, centres).max();
    if (distance == 0) throw std::runtime_error("there are fewer different points than clusters");
    centres.push_back(farthest);
  }
  return centres;
}

// Moves each centre to the mean of its points. Returns the sum of their squared distances before.
double improve(const faro::Rdd<Point>& points, std::vector<Point>& centres) {
  const auto shared = points.context().broadcast(centres);
  const auto cost = points.context().accumulator<double>();
  const auto assign = [shared, cost](const Point& point) {
    const auto [distance, index] = nearest(point, *shared);
    cost += distance;
    return std::pair(index, Cluster{point, 1});
  };
  for (const auto& [index, cluster] : points.map(assign).reduce_by_key(faro::fn<merge>).collect()) {
    centres[index] = cluster.sum;
    for (double& coordinate : centres[index]) coordinate /= static_cast<double>(cluster.size);
  }
  shared.destroy();
  return cost.value();
}

void kmeans(faro::Context& sc) {
  std::size_t k = 0;
  if (sc.arguments().size() != 2 || !parse(sc.arguments()[1], k) || k == 0)
    throw faro::Error(faro::ErrorCode::invalid_argument,
                      "name the points and the number of clusters");
  const auto points =
      sc.text_file(sc.arguments()[0]).flat_map<Point>(faro::fn<parse_point>).cache();

  std::vector<Point> centres = first_centres(points, k);
  double cost = improve(points, centres);
  for (double before = INFINITY; cost < before * (1 - 1e-6);)
    before = std::exchange(cost, improve(points, centres));

  std::ranges::sort(centres);
  for (const Point& centre : centres) {
    std::cout << "centre";
    for (const double coordinate : centre) std::cout << ' ' << coordinate;
    std::cout << '\n';
  }
  std::cout << "cost " << cost << '\n';
}

}  // namespace

int main(int argc, char** argv) { return faro::run(argc, argv, kmeans); }
