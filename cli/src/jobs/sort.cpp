#include "faro/faro.h"
#include "jobs/jobs.h"

namespace faro::cli {

void lines(Context& sc, const JobArguments& job) {
  sc.text_file(job.inputs[0], job.min_partitions).save_as_text_file(job.output);
}

void sort(Context& sc, const JobArguments& job) {
  sc.text_file(job.inputs[0], job.min_partitions)
      .map([](std::string_view line) { return std::pair(line, std::monostate()); })
      .sort_by_key(true, job.partitions)
      .map([](const auto& pair) { return pair.first; })
      .save_as_text_file(job.output);
}

}  // namespace faro::cli
