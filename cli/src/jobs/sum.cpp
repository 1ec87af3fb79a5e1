#include "faro/faro.h"
#include "jobs/columns.h"
#include "jobs/jobs.h"

namespace faro::cli {
namespace {

using Amount = std::pair<std::string_view, std::int64_t>;

std::int64_t add(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum))
    throw std::overflow_error("a sum does not fit in 64 bits");
  return sum;
}

}  // namespace

void sum(Context& sc, const JobArguments& job) {
  sc.text_file(job.inputs[0], job.min_partitions)
      .flat_map<Amount>([](std::string_view line, auto& emit) {
        constexpr std::string_view kExpected = "a key, a tab and a whole number of 64 bits";
        if (is_blank(line)) return;
        const auto [key, number] = split_columns(line, kExpected);
        emit(key, parse_number(number, line, kExpected));
      })
      .reduce_by_key(fn<add>, job.partitions)
      .save_as_text_file(job.output, "\t");
}

}  // namespace faro::cli
