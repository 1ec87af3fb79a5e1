#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <utility>

#include "check/check.h"
#include "check/memory_task.h"
#include "faro/base/text.h"
#include "faro/kit/boundary.h"

namespace faro::cli::check {
namespace {

using Options = MemoryTask::Options;

// A writer, and what its blocks have to hold.
class Run {
 public:
  Run(const Subject& subject, const Options& options, unsigned seed = 1)
      : configured_(subject.component, subject.conf),
        table_(std::get<faro_shuffle>(subject.component->table)),
        task_(configured_.settings(), options),
        expected_(options.partitions),
        random_(seed + 1) {
    call(table_.open_writer, task_.get(), &state_);
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() { table_.close_writer(state_); }

  const MemoryTask& task() const { return task_; }
  /// The rows' bytes that have not reached the host, or fewer.
  std::size_t kept() const { return received_ - std::min(received_, task_.written()); }

  void add(std::uint32_t partition, std::size_t size) {
    std::string row(size, static_cast<char>(random_()));
    for (std::size_t i = 0; i < size; i += 1 + i / 8) row[i] = static_cast<char>(random_());
    expected_[partition] += row;
    data_ += row;
    ends_.push_back(data_.size());
    partitions_.push_back(partition);
  }

  void send() {
    const faro_rows rows{sizeof rows, guarded_.lend(as_bytes(data_)).data(), ends_.data(),
                         partitions_.data(), ends_.size()};
    call(table_.write, state_, &rows);
    guarded_.poison();
    received_ += std::exchange(data_, {}).size();
    ends_.clear();
    partitions_.clear();
  }

  void send_random(std::size_t rows, std::size_t longest = 100) {
    for (std::size_t i = 0; i < rows; ++i) {
      const auto partition = static_cast<std::uint32_t>(random_() % expected_.size());
      add(partition, random_() % (longest + 1));
    }
    send();
  }

  void spill() { call(table_.spill, state_); }

  void finish() {
    call(table_.finish, state_);
    for (std::uint32_t partition = 0; partition < expected_.size(); ++partition) {
      const std::string got = task_.raw_block(partition);
      const std::string& rows = expected_[partition];
      if (got == rows) continue;
      throw Violation(got.size() == rows.size()
                          ? fmt::format("partition {} has changed or reordered rows", partition)
                          : fmt::format("partition {} got {} bytes, and its block holds {}",
                                        partition, rows.size(), got.size()));
    }
  }

 private:
  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) {
    try {
      kit::call(function, arguments...);
    } catch (const Error&) {
      task_.expect_no_violation();
      throw;
    }
    task_.expect_no_violation();
  }

  Configured configured_;
  faro_shuffle table_;
  MemoryTask task_;
  void* state_ = nullptr;
  std::vector<std::string> expected_;
  std::size_t received_ = 0;
  std::minstd_rand random_;
  GuardedBuffer guarded_;
  std::string data_;
  std::vector<std::size_t> ends_;
  std::vector<std::uint32_t> partitions_;
};

void keeps_order(const Subject& subject) {
  for (const std::uint32_t partitions : {1U, 2U, 7U, 300U}) {
    Run run(subject, {.partitions = partitions, .block_size = partitions == 2 ? 64 : 4 * kKiB});
    for (const std::size_t rows : {1U, 2000U, 17U, 2000U}) run.send_random(rows);
    run.finish();
  }
}

void takes_nothing(const Subject& subject) {
  Run(subject, {.partitions = 5}).finish();
  for (const bool some_bytes : {false, true}) {
    Run run(subject, {.partitions = 5});
    run.spill();
    run.send();
    for (const std::uint32_t partition : {0U, 2U, 2U, 4U}) run.add(partition, 0);
    if (some_bytes) run.add(2, 1);
    run.send();
    run.spill();
    run.finish();
  }
}

void takes_many_partitions(const Subject& subject) {
  // More than 16 bits can number.
  Run run(subject, {.partitions = 70'000, .block_size = 32 * kKiB, .memory = 16 * kMiB});
  run.send_random(10'000);
  run.spill();
  run.send_random(10'000);
  run.finish();
}

void takes_huge_rows(const Subject& subject) {
  for (const std::size_t memory : {MemoryTask::kNever, 64 * kKiB}) {
    Run run(subject, {.partitions = 3, .memory = memory});
    for (const std::size_t size : {std::size_t{10}, 5 * kMiB, std::size_t{10}}) run.add(1, size);
    run.add(0, 70'000);
    run.send();
    run.send_random(100);
    run.finish();
  }
}

void obeys_the_budget(const Subject& subject) {
  for (const std::size_t memory : {MemoryTask::kNever, kMiB, std::size_t{0}}) {
    Run run(subject, {.partitions = 20, .memory = memory});
    for (int batch = 0; batch < 32; ++batch) {
      run.send_random(1000, 400);
      expect(run.kept() <= run.task().held() + 256 * kKiB,
             fmt::format("it keeps {} of rows, but has asked to hold only {}",
                         format_size(run.kept()), format_size(run.task().held())));
      expect(run.kept() <= std::max(memory, 4 * kMiB), "it does not spill when `try_hold` says no");
    }
    run.finish();
  }
}

void spills_when_asked(const Subject& subject) {
  Run run(subject, {.partitions = 20});
  run.send_random(6000, 1000);
  const std::size_t before = run.task().held();
  run.spill();
  expect(run.kept() <= 256 * kKiB && run.task().held() <= std::max(before / 2, kMiB),
         "`spill` does not give up its memory");
  // Enough for a merge to need several passes.
  for (int i = 0; i < 300; ++i) {
    run.send_random(10);
    run.spill();
  }
  run.send_random(10);
  run.finish();
}

void passes_on_errors(const Subject& subject) {
  const auto work = [&](const Options& options) {
    Run run(subject, options);
    for (int batch = 0; batch < 3; ++batch) {
      run.send_random(500);
      if (batch < 2) run.spill();
    }
    run.finish();
    return run.task().calls();
  };
  for (const auto& [function, calls] : work({.partitions = 4, .memory = 32 * kKiB})) {
    const std::string complaint = fmt::format("it does not pass on a failure of `{}`", function);
    for (const std::size_t call : {std::size_t{0}, calls / 2, calls - 1}) {
      try {
        work({.partitions = 4, .memory = 32 * kKiB, .failing = function, .failing_call = call});
      } catch (const Error& error) {
        const std::string_view message = error.what();
        if (error.code() == ErrorCode::cancelled &&
            message.find(MemoryTask::kFaultMessage) != std::string_view::npos) {
          continue;
        }
      } catch (const Violation&) {
        // The writer lost rows because it ignored the failure, so that is what is reported.
      }
      throw Violation(complaint);
    }
  }
}

void keeps_writers_apart(const Subject& subject) {
  in_two_threads([&](unsigned seed) {
    Run finished(subject, {.partitions = 5}, seed);
    Run abandoned(subject, {.partitions = 9}, seed + 2);
    for (int batch = 0; batch < 10; ++batch) {
      finished.send_random(300);
      abandoned.send_random(300);
      if (batch == 4) abandoned.spill();
    }
    finished.finish();
  });
}

}  // namespace

std::vector<Check> shuffle_checks(const Subject& subject) {
  std::vector<Check> checks;
  const auto add = [&](const char* name, void (*work)(const Subject&)) {
    checks.push_back({name, {{"", [&subject, work] { work(subject); }}}});
  };
  add("rows keep their partition and order", keeps_order);
  add("empty rows and partitions", takes_nothing);
  add("many partitions", takes_many_partitions);
  add("huge rows", takes_huge_rows);
  add("the memory budget", obeys_the_budget);
  add("spilling on request", spills_when_asked);
  add("errors of the host", passes_on_errors);
  add("several writers at once", keeps_writers_apart);
  add_trials(checks, subject, keeps_order);
  return checks;
}

}  // namespace faro::cli::check
