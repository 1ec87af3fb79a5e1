#include "faro/faro.h"
#include "jobs/columns.h"
#include "jobs/jobs.h"

namespace faro::cli {

void inner_join(Context& sc, const JobArguments& job) {
  using Row = std::pair<std::string_view, std::string_view>;
  const auto rows = [&](const Paths& paths) {
    return sc.text_file(paths, job.min_partitions)
        .flat_map<Row>([](std::string_view line, auto& emit) {
          if (!is_blank(line)) emit(split_columns(line, "a key, a tab and a value"));
        });
  };
  rows(job.inputs[0]).join(rows(job.inputs[1]), job.partitions).save_as_text_file(job.output, "\t");
}

}  // namespace faro::cli
