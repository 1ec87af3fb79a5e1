#include "faro/faro.h"
#include "jobs/columns.h"
#include "jobs/jobs.h"

namespace faro::cli {

void pagerank(Context& sc, const JobArguments& job) {
  using Page = std::int64_t;
  constexpr int kRounds = 10;

  const auto links =
      sc.text_file(job.inputs[0], job.min_partitions)
          .flat_map<std::pair<Page, Page>>([](std::string_view line, auto& emit) {
            constexpr std::string_view kExpected = "two whole numbers with a tab between them";
            if (is_blank(line)) return;
            const auto [from, to] = split_columns(line, kExpected);
            emit(parse_number(from, line, kExpected), parse_number(to, line, kExpected));
          })
          .group_by_key(job.partitions)
          .cache();

  auto ranks = links.map_values([](const Group<Page>&) { return 1.0; });
  for (int round = 0; round < kRounds; ++round) {
    ranks = links.join(ranks)
                .flat_map<std::pair<Page, double>>([](const auto& page, auto& emit) {
                  const auto& [targets, rank] = page.second;
                  const double share = rank / static_cast<double>(targets.size());
                  for (const Page target : targets) emit(target, share);
                })
                .reduce_by_key(std::plus<>(), links.partitioner())
                .map_values([](double sum) { return 0.15 + 0.85 * sum; });
  }
  ranks.save_as_text_file(job.output, "\t");
}

}  // namespace faro::cli
