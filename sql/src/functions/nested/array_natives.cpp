// What the functions of arrays and the aggregates compute in C++: positions, and checks.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "formats/text/times.h"
#include "functions/native.h"

namespace faro::sql::dialect {
namespace {

// The most elements of one of Spark's arrays.
constexpr std::int64_t kLongestArray = 2'147'483'632;

// An argument that is an ARRAY of this type, in one row.
template <class T>
class ArrayArgument {
 public:
  ArrayArgument(const NativeRow& row, std::size_t index)
      : entry_(row.get<duckdb_list_entry>(index)) {
    duckdb_vector child = duckdb_list_vector_get_child(row.vector(index));
    data_ = static_cast<const T*>(duckdb_vector_get_data(child));
    validity_ = duckdb_vector_get_validity(child);
  }

  std::size_t size() const { return entry_.length; }
  bool is_null(std::size_t i) const { return !is_valid(validity_, entry_.offset + i); }
  const T& operator[](std::size_t i) const { return data_[entry_.offset + i]; }

 private:
  duckdb_list_entry entry_;
  const T* data_;
  const std::uint64_t* validity_;
};

// Makes the result an ARRAY<BIGINT> of this size, for the caller to fill.
std::span<std::int64_t> give_numbers(NativeRow& row, std::size_t size) {
  const std::size_t first = duckdb_list_vector_get_size(row.output());
  if (duckdb_list_vector_reserve(row.output(), first + size) != DuckDBSuccess)
    throw std::bad_alloc();
  duckdb_list_vector_set_size(row.output(), first + size);
  row.give(duckdb_list_entry{first, size});
  return {static_cast<std::int64_t*>(
              duckdb_vector_get_data(duckdb_list_vector_get_child(row.output()))) +
              first,
          size};
}

using PlacedKey = std::pair<std::string_view, std::int64_t>;

// An argument's keys, each with its position from 1, in order.
std::vector<PlacedKey>& sorted_keys(NativeRow& row, std::size_t index) {
  if (!row.state.has_value()) row.state = std::vector<PlacedKey>();
  auto& keys = std::any_cast<std::vector<PlacedKey>&>(row.state);
  const ArrayArgument<duckdb_string_t> array(row, index);
  keys.resize(array.size());
  for (std::size_t i = 0; i < array.size(); ++i) keys[i] = {string_of(array[i]), i + 1};
  std::ranges::sort(keys);
  return keys;
}

void give_first_places(NativeRow& row) {
  std::vector<PlacedKey>& keys = sorted_keys(row, 0);
  keys.erase(std::ranges::unique(keys, {}, &PlacedKey::first).begin(), keys.end());
  const std::span<std::int64_t> places = give_numbers(row, keys.size());
  std::ranges::transform(keys, places.begin(), &PlacedKey::second);
  std::ranges::sort(places);
}

void give_places_in(NativeRow& row) {
  const std::vector<PlacedKey>& keys = sorted_keys(row, 1);
  const ArrayArgument<duckdb_string_t> wanted(row, 0);
  const std::span<std::int64_t> places = give_numbers(row, wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const std::string_view key = string_of(wanted[i]);
    const auto found = std::ranges::lower_bound(keys, PlacedKey{key, 0});
    places[i] = found != keys.end() && found->first == key ? found->second : 0;
  }
}

// A merge first mirrors each block, and then halves the distance.
void give_sorting_masks(NativeRow& row) {
  const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(row.bigint(0), 1));
  const std::size_t merges = std::bit_width(size - 1);
  auto mask = give_numbers(row, merges * (merges + 1) / 2).begin();
  for (std::int64_t block = 2; block <= std::int64_t{1} << merges; block *= 2) {
    *mask++ = block - 1;
    for (std::int64_t distance = block / 4; distance > 0; distance /= 2) *mask++ = distance;
  }
}

void give_comparison(NativeRow& row) {
  if (!row.is_null(0)) return row.give(row.integer(0));
  row.fail("[COMPARATOR_RETURNS_NULL] the lambda of array_sort gave a null");
}

void give_joined(NativeRow& row) {
  const ArrayArgument<duckdb_string_t> texts(row, 0);
  std::string& joined = row.buffer();
  bool first = true;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (texts.is_null(i) && row.size() < 3) continue;
    if (!std::exchange(first, false)) joined += row.text(1);
    joined += texts.is_null(i) ? row.text(2) : string_of(texts[i]);
  }
  row.give_text(joined);
}

// The functions from here to give_slice_start take an index first, and the array's size last.

void fail_outside(NativeRow& row, std::string_view code, std::string_view lenient) {
  row.fail(fmt::format("[{}] the index {} is outside an array of {} elements; {} gives a null",
                       code, row.bigint(0), row.bigint(1), lenient));
}

void give_array_index(NativeRow& row) {
  if (row.bigint(0) >= 0 && row.bigint(0) < row.bigint(1)) return row.give(row.bigint(0) + 1);
  fail_outside(row, "INVALID_ARRAY_INDEX", "get");
}

void give_nonzero_index(NativeRow& row) {
  if (row.bigint(0) == INT32_MIN) return row.fail("[ARITHMETIC_OVERFLOW] the index is too small");
  if (row.bigint(0) != 0) return row.give(row.bigint(0));
  row.fail(
      "[INVALID_INDEX_OF_ZERO] the index 0 is invalid, since the first element has the index 1");
}

void give_element_index(NativeRow& row) {
  if (std::abs(row.bigint(0)) <= row.bigint(1)) return give_nonzero_index(row);
  fail_outside(row, "INVALID_ARRAY_INDEX_IN_ELEMENT_AT", "try_element_at");
}

void give_insert_place(NativeRow& row) {
  if (row.bigint(0) >= 0) return give_nonzero_index(row);
  row.give(row.bigint(1) + row.bigint(0) + 2);
}

void give_slice_start(NativeRow& row) {
  const std::int64_t start = row.bigint(0);
  const std::int64_t size = row.bigint(2);
  if (start == 0 || row.bigint(1) < 0)
    return row.fail(
        "[INVALID_PARAMETER_VALUE] slice needs a start that is not 0, and no negative length");
  const std::int64_t first = start > 0 ? start : start < -size ? size + 1 : size + start + 1;
  // Spark's own sum overflows there.
  if (first <= size && first - 1 + row.bigint(1) > INT32_MAX)
    return row.fail("[ARITHMETIC_OVERFLOW] the end of a slice must fit an INT");
  row.give(first);
}

// The number of steps of this size from the first argument to the second.
double checked_steps(NativeRow& row, double step) {
  const std::int64_t start = row.bigint(0);
  const std::int64_t stop = row.bigint(1);
  if (start == stop) return 0;
  if (step == 0 || (step > 0) != (start < stop))
    row.fail("sequence needs a step that leads from its start to its stop");
  const double steps = (static_cast<double>(stop) - static_cast<double>(start)) / step;
  if (steps >= kLongestArray)
    row.fail(fmt::format("[COLLECTION_SIZE_LIMIT_EXCEEDED] sequence would have {:.0f} elements",
                         steps + 1));
  return steps;
}

void give_sequence_step(NativeRow& row) {
  checked_steps(row, static_cast<double>(row.bigint(2)));
  row.give(row.bigint(0) == row.bigint(1) ? std::int64_t{1} : row.bigint(2));
}

// At least the number of elements, since no month has under 28 days, and a day may have 23 hours.
void give_sequence_steps(NativeRow& row) {
  const auto step = row.get<duckdb_interval>(2);
  if (row.get<bool>(3) && step.months == 0 && step.days == 0)
    row.fail("a sequence of dates needs a step of at least a day");
  const double micros =
      (step.months * 28.0 + step.days) * kMicrosPerDay + static_cast<double>(step.micros);
  const double steps = checked_steps(row, micros);
  row.give(static_cast<std::int64_t>(steps) + (row.bigint(0) == row.bigint(1) ? 1 : 2));
}

// DuckDB adds integers in 128 bits.
void give_whole_sum(NativeRow& row) {
  const auto sum = row.get<duckdb_hugeint>(0);
  const auto low = static_cast<std::int64_t>(sum.lower);
  if (sum.upper == low >> 63) return row.give(low);
  row.fail("[ARITHMETIC_OVERFLOW] a sum does not fit BIGINT; try_sum gives a null");
}

void give_fraction(NativeRow& row) {
  if (!row.is_null(0) && row.real(0) >= 0 && row.real(0) <= 1) return row.give(row.real(0));
  row.fail("a percentile needs a number from 0 to 1");
}

// Each fraction has two candidates. The second counts if its rank is just above a whole number.
void give_rank_sides(NativeRow& row) {
  const ArrayArgument<double> fractions(row, 0);
  const std::span<std::int64_t> sides = give_numbers(row, fractions.size());
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const double rank = fractions[i] * static_cast<double>(row.bigint(1));
    sides[i] = static_cast<std::int64_t>(2 * i + (rank > std::round(rank) ? 2 : 1));
  }
}

constexpr Native kArrayNativeRows[]{
    {"first_places", "array<binary>", "array<long>", give_first_places},
    {"places_in", "array<binary> array<binary>", "array<long>", give_places_in},
    {"sorting_masks", "long", "array<long>", give_sorting_masks},
    {"comparison", "int", "int", give_comparison, kSeesNulls},
    {"array_join", "array<string> string string...", "string", give_joined},
    {"array_index", "long long", "long", give_array_index},
    {"nonzero_index", "long long", "long", give_nonzero_index},
    {"element_index", "long long", "long", give_element_index},
    {"insert_place", "long long", "long", give_insert_place},
    {"slice_start", "long long long", "long", give_slice_start},
    {"sequence_step", "long long long", "long", give_sequence_step},
    {"sequence_steps", "long long calendar boolean", "long", give_sequence_steps},
    {"whole_sum", "decimal(38,0)", "long", give_whole_sum},
    {"fraction", "double", "double", give_fraction, kSeesNulls},
    {"rank_sides", "array<double> long", "array<long>", give_rank_sides},
};

}  // namespace

extern const Natives kArrayNatives{kArrayNativeRows};

}  // namespace faro::sql::dialect
