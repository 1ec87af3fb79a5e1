#include "faro/faro.h"
#include "jobs/jobs.h"

namespace faro::cli {

void wordcount(Context& sc, const JobArguments& job) {
  sc.text_file(job.inputs[0], job.min_partitions)
      .flat_map<std::pair<std::string_view, std::int64_t>>([](std::string_view line, auto& emit) {
        for_each_word(line, [&](std::string_view word) { emit(word, 1); });
      })
      .reduce_by_key(std::plus<>(), job.partitions)
      .save_as_text_file(job.output, "\t");
}

}  // namespace faro::cli
