#include "functions/nested/native_aggregates.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <new>

#include "faro/base/error.h"

namespace faro::sql::dialect {
namespace {

// Sums of powers of the distance from the mean. DuckDB's own are powers of the values, which lose
// all digits where those are large and close together, as times are.
struct CentralMoments {
  using Value = double;
  static constexpr duckdb_type kType = DUCKDB_TYPE_DOUBLE;

  void add(double value) { merge({1, value}); }

  void merge(const CentralMoments& other) {
    if (other.count == 0) return;
    const double total = count + other.count;
    const double distance = other.mean - mean;
    const double step = distance / total;
    const double cross = distance * step * count * other.count;
    fourth +=
        other.fourth +
        cross * step * step * (count * count - count * other.count + other.count * other.count) +
        6 * step * step * (count * count * other.second + other.count * other.count * second) +
        4 * step * (count * other.third - other.count * third);
    third += other.third + cross * step * (count - other.count) +
             3 * step * (count * other.second - other.count * second);
    second += other.second + cross;
    mean += step * other.count;
    count = total;
  }

  std::optional<double> skewness() const {
    if (second == 0) return {};
    return std::sqrt(count) * third / std::sqrt(second * second * second);
  }
  std::optional<double> kurtosis() const {
    if (second == 0) return {};
    return count * fourth / (second * second) - 3;
  }

  double count = 0;
  double mean = 0;
  double second = 0;
  double third = 0;
  double fourth = 0;
};

// From the appendix of "HyperLogLog in Practice" by Heule, Nunkesser and Hall: the mean raw
// estimate of 512 registers for 1 + floor(12.795 * i) values, from i = kFirstRawEstimate on. The
// smaller ones are never needed.
constexpr int kFirstRawEstimate = 88;
constexpr auto kRawEstimates = std::to_array<double>(
    {1169.406,  1181.5342, 1193.2834, 1203.8954, 1216.3286, 1226.2146, 1239.6684, 1251.9946,
     1262.123,  1275.4338, 1285.7378, 1296.076,  1308.9692, 1320.4964, 1333.0998, 1343.9864,
     1357.7754, 1368.3208, 1380.4838, 1392.7388, 1406.0758, 1416.9098, 1428.9728, 1440.9228,
     1453.9292, 1462.617,  1476.05,   1490.2996, 1500.6128, 1513.7392, 1524.5174, 1536.6322,
     1548.2584, 1562.3766, 1572.423,  1587.1232, 1596.5164, 1610.5938, 1622.5972, 1633.1222,
     1647.7674, 1658.5044, 1671.57,   1683.7044, 1695.4142, 1708.7102, 1720.6094, 1732.6522,
     1747.841,  1756.4072, 1769.9786, 1782.3276, 1797.5216, 1808.3186, 1819.0694, 1834.354,
     1844.575,  1856.2808, 1871.1288, 1880.7852, 1893.9622, 1906.3418, 1920.6548, 1932.9302,
     1945.8584, 1955.473,  1968.8248, 1980.6446, 1995.9598, 2008.349,  2019.8556, 2033.0334,
     2044.0206, 2059.3956, 2069.9174, 2082.6084, 2093.7036, 2106.6108, 2118.9124, 2132.301,
     2144.7628, 2159.8422, 2171.0212, 2183.101,  2193.5112, 2208.052,  2221.3194, 2233.3282,
     2247.295,  2257.7222, 2273.342,  2286.5638, 2299.6786, 2310.8114, 2322.3312, 2335.516,
     2349.874,  2363.5968, 2373.865,  2387.1918, 2401.8328, 2414.8496, 2424.544,  2436.7592,
     2447.1682, 2464.1958, 2474.3438, 2489.0006, 2497.4526, 2513.6586, 2527.19,   2540.7028,
     2553.768});

// HyperLogLog++, as Spark sets it up for an error of 5%.
struct DistinctSketch {
  using Value = std::int64_t;
  static constexpr duckdb_type kType = DUCKDB_TYPE_BIGINT;
  static constexpr int kIndexBits = 9;
  static constexpr double kSize = 1 << kIndexBits;

  void add(std::int64_t hash) {
    const auto bits = static_cast<std::uint64_t>(hash);
    const int rank = std::countl_zero(bits << kIndexBits | 1U << (kIndexBits - 1)) + 1;
    std::uint8_t& highest = ranks[bits >> (64 - kIndexBits)];
    highest = std::max(highest, static_cast<std::uint8_t>(rank));
  }

  void merge(const DistinctSketch& other) {
    for (std::size_t i = 0; i < ranks.size(); ++i) ranks[i] = std::max(ranks[i], other.ranks[i]);
  }

  std::optional<std::int64_t> estimate() const {
    double sum = 0;
    for (const std::uint8_t rank : ranks) sum += std::ldexp(1.0, -rank);
    const double raw = 0.7213 / (1 + 1.079 / kSize) * kSize * kSize / sum;
    if (const auto unused = static_cast<double>(std::ranges::count(ranks, 0)); unused > 0) {
      const double linear = kSize * std::log(kSize / unused);
      if (linear <= 400 || raw <= 2.5 * kSize) return std::llround(linear);
    }
    return std::llround(raw < 5 * kSize ? raw - bias_near(raw) : raw);
  }

  // The mean of the six nearest.
  static double bias_near(double raw) {
    constexpr std::size_t kNearest = 6;
    std::size_t first = 0;
    while (first + kNearest < kRawEstimates.size() &&
           std::abs(kRawEstimates[first + kNearest] - raw) < std::abs(kRawEstimates[first] - raw))
      ++first;
    double bias = 0;
    for (std::size_t i = first; i < first + kNearest; ++i) {
      const std::size_t values = 1 + 2559 * (i + kFirstRawEstimate) / 200;
      bias += kRawEstimates[i] - static_cast<double>(values);
    }
    return bias / kNearest;
  }

  std::array<std::uint8_t, 1 << kIndexBits> ranks{};
};

template <class State>
State& state_at(duckdb_aggregate_state state) {
  return *reinterpret_cast<State*>(state);
}

template <class State>
void update_states(duckdb_function_info /*info*/, duckdb_data_chunk input,
                   duckdb_aggregate_state* states) {
  duckdb_vector vector = duckdb_data_chunk_get_vector(input, 0);
  const auto* values = static_cast<const typename State::Value*>(duckdb_vector_get_data(vector));
  const std::uint64_t* validity = duckdb_vector_get_validity(vector);
  for (std::size_t row = 0, rows = duckdb_data_chunk_get_size(input); row < rows; ++row) {
    if (is_valid(validity, row)) state_at<State>(states[row]).add(values[row]);
  }
}

template <class State>
void combine_states(duckdb_function_info /*info*/, duckdb_aggregate_state* sources,
                    duckdb_aggregate_state* targets, idx_t count) {
  for (idx_t i = 0; i < count; ++i) state_at<State>(targets[i]).merge(state_at<State>(sources[i]));
}

template <class State, auto Result>
void finalize_states(duckdb_function_info /*info*/, duckdb_aggregate_state* states,
                     duckdb_vector output, idx_t count, idx_t offset) {
  auto* values = static_cast<typename State::Value*>(duckdb_vector_get_data(output));
  for (idx_t i = 0; i < count; ++i) {
    const auto value = (state_at<State>(states[i]).*Result)();
    value ? void(values[offset + i] = *value) : set_null(output, offset + i);
  }
}

template <class State, auto Result>
void add_aggregate(Connection& connection, const char* name) {
  const Owned<duckdb_aggregate_function, duckdb_destroy_aggregate_function> owned(
      duckdb_create_aggregate_function());
  duckdb_aggregate_function function = owned.get();
  const LogicalType type(duckdb_create_logical_type(State::kType));
  duckdb_aggregate_function_set_name(function, name);
  duckdb_aggregate_function_add_parameter(function, type.get());
  duckdb_aggregate_function_set_return_type(function, type.get());
  duckdb_aggregate_function_set_special_handling(function);
  duckdb_aggregate_function_set_functions(
      function, [](duckdb_function_info) -> idx_t { return sizeof(State); },
      [](duckdb_function_info, duckdb_aggregate_state state) { new (state) State(); },
      update_states<State>, combine_states<State>, finalize_states<State, Result>);
  if (duckdb_register_aggregate_function(connection.get(), function) != DuckDBSuccess)
    throw Error(ErrorCode::failed, std::string("DuckDB refuses the function ") + name);
}

}  // namespace

void add_native_aggregates(Connection& connection) {
  add_aggregate<CentralMoments, &CentralMoments::skewness>(connection, "faro_skewness");
  add_aggregate<CentralMoments, &CentralMoments::kurtosis>(connection, "faro_kurtosis");
  add_aggregate<DistinctSketch, &DistinctSketch::estimate>(connection, "faro_distinct_estimate");
}

}  // namespace faro::sql::dialect
