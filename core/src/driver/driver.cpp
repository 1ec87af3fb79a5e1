#include "driver/driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <future>
#include <utility>

#include "driver/grouping.h"
#include "driver/launchers.h"
#include "driver/parallelism.h"
#include "faro/base/text.h"
#include "faro/cluster/bootstrap.h"
#include "faro/core/detail/settings.h"
#include "faro/net/node.h"
#include "faro/serde/type_of.h"
#include "faro/shuffle/manager.h"
#include "rdd/fingerprint.h"

namespace faro {
namespace {

const Error kStopped(ErrorCode::cancelled, "the context has stopped");

// Keyed by the number of the driver's SharedVariables, since a later driver may reuse an address.
thread_local std::map<std::uint32_t, std::string> job_groups;

Conf without_secrets(const Conf& conf, const std::vector<Setting>& settings) {
  Conf shown = conf;
  for (const Conf::Entry& entry : conf.entries()) {
    if (is_secret(entry, conf, settings)) shown.set(entry.key, "*********(redacted)");
  }
  return shown;
}

// Without this, an operator who has set the daemons' addresses would believe the output safe.
void warn_of_idle_managers(const Conf& conf, const Registry& registry, const Logger& log) {
  const Registry::Entry chosen = registry.find(ComponentKind::shuffle, conf, kShuffleManager);
  for (const Registry::Entry& other : registry.components()) {
    if (other->kind() != ComponentKind::shuffle) continue;
    const auto idle = std::ranges::find_if(other->settings, [&](const Setting& setting) {
      return setting.key.starts_with("spark.faro.") && conf.find(setting.key) != nullptr &&
             std::ranges::count(chosen->settings, setting.key, &Setting::key) == 0;
    });
    if (idle == other->settings.end()) continue;
    log(LogLevel::warn,
        fmt::format("{} has no effect without {}={}", idle->key, kShuffleManager.key, other->name));
  }
}

// Makes a plan, since only that reads the registrators. A serializer may lack this one type.
void check_serializer(Plans& plans) {
  try {
    plans.for_records(type_of<std::int64_t>());
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_argument) throw;
  }
}

}  // namespace

Driver::Driver(const Conf& conf, Registry registry, Disk& disk, FileSystemsByScheme file_systems)
    : conf_(conf),
      registry_(std::move(registry)),
      file_systems_(conf, std::move(file_systems)),
      log_(stderr_logger(conf, "faro")),
      master_(Master::parse(conf)),
      plans_(registry_, conf),
      limits_(Limits::parse(conf, master_)),
      spill_file_([this] { return scratch_ ? scratch_->folders() : conf_.list(kLocalDir); }),
      variables_(
          plans_, accumulators_, spill_file_,
          [this](SharedId id) { post([this, id] { scheduler_.broadcast(DropBroadcast{id}); }); }),
      environment_{
          *this, std::chrono::steady_clock::now, {}, std::bind_front(&Driver::log_later, this)},
      scheduler_(environment_, outputs_, accumulators_, limits_),
      heartbeats_(environment_.clock, heartbeat_timeout(conf)) {
  // What an executor would refuse is refused here, once and before any work.
  check_keys(conf, registry_);
  conf.check(kDefaultParallelism);
  conf.check(kHeartbeatInterval);
  // A cluster's spark.local.dir need not exist on the driver's machine.
  if (!master_.remote()) scratch_.emplace(conf.list(kLocalDir));
  shuffles_.emplace(registry_.find(ComponentKind::shuffle, conf, kShuffleManager), conf,
                    Membership{.role = Membership::Role::driver, .log = log_});
  warn_of_idle_managers(conf, registry_, log_);
  ShuffleManager::check_codecs(registry_, conf);
  check_serializer(plans_);
  const std::string secret = application_secret(conf);

  const std::vector<Setting> settings = all_settings(registry_);
  environment_.listeners =
      reports_.start({conf_, without_secrets(conf_, settings), file_systems_, environment_.clock});
  launcher_ = make_launcher({master_, conf_, registry_, settle_scratch(), settings, secret, log_,
                             shuffles_->application_key()},
                            disk, file_systems_, *this);
  try {
    count_cores();
    launcher_->start();
    if (master_.in_processes()) start_ticker();
    cleanup_.emplace([this] { abandon(); });
  } catch (...) {
    loop_.stop();
    throw;
  }
}

Driver::~Driver() { loop_.stop(); }

std::vector<std::string> Driver::settle_scratch() {
  std::vector<std::string> parents = scratch_ ? scratch_->folders() : remote_scratch_parents(conf_);
  if (scratch_) {
    for (const std::string& warning : scratch_->warnings()) log_(LogLevel::warn, warning);
  }
  if (conf_.flag(kKeepScratch)) {
    for (const std::string& parent : parents) {
      log_(LogLevel::warn, fmt::format("shuffle files will stay in {}{}", parent,
                                       master_.remote() ? "-* on the executors' machines" : ""));
    }
    if (scratch_) scratch_->keep();
  }
  return parents;
}

// A cluster's cores are known only after the launch. The loop has had no event yet.
void Driver::count_cores() {
  check_task_cpus(conf_, std::ranges::max(launcher_->cores()));
  std::uint32_t slots = 0;
  for (const std::uint32_t cores : launcher_->cores()) {
    ++executors_asked_;
    total_cores_ += cores;
    slots += cores / limits_.task_cpus;
  }
  if (conf_.flag(kGroupMapTasks)) scheduler_.set_grouping_cores(slots);
}

// An event that throws has left the schedulers in no known state.
void Driver::post(std::function<void()> event) {
  if (abandoned_ || inherited()) return;
  loop_.post([this, event = std::move(event)] {
    try {
      event();
    } catch (...) {
      refusal_ = current_error().within("the scheduler failed");
      scheduler_.fail_all_jobs(*refusal_);
    }
  });
}

void Driver::log_later(LogLevel level, std::string_view message) {
  background_.post([this, level, text = std::string(message)] { log_(level, text); });
}

// A single executor in this process is never silent, far away or slower than another.
void Driver::start_ticker() {
  std::chrono::milliseconds period(100);
  if (limits_.speculation) period = std::min(period, limits_.speculation->interval);
  ticker_ = std::jthread([this, period](const std::stop_token& stop) {
    std::mutex unshared;
    std::condition_variable_any wake;
    std::unique_lock lock(unshared);
    while (!wake.wait_for(lock, stop, period, [&] { return stop.stop_requested(); }))
      post([this] { tick(); });
  });
}

void Driver::tick() {
  for (const ExecutorId executor : heartbeats_.check()) {
    launcher_->kill(executor,
                    fmt::format("it was silent for {} ms", heartbeats_.timeout().count()));
  }
  scheduler_.tick();
}

std::vector<Bytes> Driver::run_job(JobSpec job) {
  for (const std::uint32_t partition : job.partitions) {
    if (partition < job.last->partitions) continue;
    throw Error(ErrorCode::invalid_argument,
                fmt::format("an RDD of {} partitions has no partition {}", job.last->partitions,
                            partition));
  }
  accumulators_.spill(plans_, spill_file_);
  accumulators_.settle(plans_);
  if (!job.partitions.empty() || job.map_stage)
    prepare_shuffles(*job.last, lineage_mutex_, *shuffles_);
  const auto member = job_groups.find(variables_.number());
  std::string group = member != job_groups.end() ? member->second : "";

  auto promise = std::make_shared<std::promise<JobOutcome>>();
  std::future<JobOutcome> future = promise->get_future();
  post([this, promise = std::move(promise), job = std::move(job),
        group = std::move(group)]() mutable {
    if (refusal_) return promise->set_value(*refusal_);
    scheduler_.submit(
        JobId(next_job_++), std::move(job),
        [promise](JobOutcome outcome) { promise->set_value(std::move(outcome)); },
        std::move(group));
  });
  JobOutcome outcome;
  try {
    outcome = future.get();
  } catch (const std::future_error&) {
    // An exception could end the process before its files are gone.
    if (abandoned_) await_end_of_process();
    outcome = kStopped;  // The loop dropped the event.
  }
  reports_.action_returns();
  if (const Error* error = std::get_if<Error>(&outcome)) throw Error(*error);
  return std::get<std::vector<Bytes>>(std::move(outcome));
}

void Driver::remove_shuffle(ShuffleId shuffle) {
  post([this, shuffle] {
    scheduler_.shuffle_removed(shuffle);
    background_.post([this, shuffle] {
      try {
        shuffles_->unregister_shuffle(shuffle);
      } catch (const Error& error) {
        log_(LogLevel::warn, error.within("cannot remove a shuffle").what());
      }
    });
  });
}

void Driver::set_job_group(std::string group) {
  job_groups.erase(variables_.number());
  if (!group.empty()) job_groups[variables_.number()] = std::move(group);
}

void Driver::cancel_job_group(const std::string& group) {
  post([this, group] {
    scheduler_.fail_group(group,
                          {ErrorCode::cancelled,
                           fmt::format("the job was cancelled with its group {}", quote(group))});
  });
}

void Driver::cancel_all_jobs() {
  post([this] { scheduler_.fail_all_jobs({ErrorCode::cancelled, "the job was cancelled"}); });
}

void Driver::give_up(const Error& error) {
  post([this, error] {
    refusal_ = error;
    scheduler_.fail_all_jobs(error);
  });
}

void Driver::interrupt() {
  shuffles_->cancel();
  give_up({ErrorCode::cancelled, "interrupted"});
}

void Driver::stop() {
  if (inherited() || stopped_.exchange(true)) return;
  shuffles_->cancel();
  give_up(kStopped);
  loop_.stop();
  ticker_ = {};
  launcher_->stop();
  background_.drain();
  shuffles_->stop();
  remove_folders();
  reports_.finish();
}

void Driver::abandon() {
  abandoned_ = true;
  launcher_->kill();
  remove_folders().release();
  shuffles_->stop();
}

std::unique_lock<std::mutex> Driver::remove_folders() {
  std::unique_lock lock(mutex_);
  for (const auto& [name, remove] : temporaries_) remove();
  if (!scratch_ || conf_.flag(kKeepScratch)) return lock;
  for (const std::string& folder : scratch_->folders()) remove_while_in_use(folder);
  return lock;
}

// Both work under the mutex, so that `abandon` does not end the process with their work half done.
void Driver::add_temporary(const std::string& name, const std::function<void()>& make,
                           std::function<void()> remove) {
  const std::lock_guard lock(mutex_);
  make();
  temporaries_[name] = std::move(remove);
}

void Driver::remove_temporary(const std::string& name) {
  if (inherited()) return;
  const std::lock_guard lock(mutex_);
  if (const auto entry = temporaries_.extract(name)) entry.mapped()();
}

void Driver::send(ExecutorId executor, Bytes message) {
  launcher_->send(executor, std::move(message));
}

Bytes Driver::handle(ByteView message) {
  ToDriver decoded = decode_to_driver(message);
  Bytes reply;
  std::visit(
      Overloaded{
          [&](const Hello& hello) { welcome(hello); },
          [&](Finished& finished) {
            post([this, finished = std::move(finished)]() mutable {
              if (finished.failure)
                log_later(LogLevel::info, "a task failed: " + finished.failure->message);
              scheduler_.task_finished(std::move(finished));
            });
          },
          [&](const Heartbeat& beat) { post([this, beat] { heartbeats_.heard(beat.executor); }); },
          [&](const Copied& copied) { post([this, copied] { scheduler_.block_copied(copied); }); },
          [&](const AskHolders& ask) { reply = encode(scheduler_.caches().holders(ask.key)); },
          [&](const AskBroadcast& ask) { reply = variables_.broadcast_piece(ask); },
          [&](const AskArgument& ask) { reply = scheduler_.arguments().find(ask); },
          [&](const AskBlocks& ask) { reply = answer(ask); }},
      decoded);
  return reply;
}

void Driver::welcome(const Hello& hello) {
  if (hello.fingerprint != program_fingerprint()) {
    give_up({ErrorCode::failed,
             fmt::format("executor {} is another program than the driver ({} and {}); was it "
                         "rebuilt while it ran, or does it load libraries late?",
                         hello.executor.value, hello.fingerprint, program_fingerprint())});
    return;
  }
  // In the loop, so that the news of the executor's end cannot come between these two.
  post([this, hello] {
    heartbeats_.heard(hello.executor);
    const auto cores = launcher_->joined(hello.executor, hello.address);
    if (!cores) return;
    tell(neighbourhood_.add(hello.executor, hello.address, *cores, executors_asked_));
    scheduler_.executor_added(hello.executor, *cores, hello.address, hello.host_name);
  });
}

void Driver::tell(const Neighbourhood::News& news) {
  for (const auto& [executor, neighbours] : news) send(executor, encode(neighbours));
}

Bytes Driver::answer(const AskBlocks& ask) const {
  // Beyond these, a round trip is nothing beside the reading, and lists would only grow stale.
  constexpr std::size_t kEnoughBlocks = 1024;
  constexpr std::uint64_t kEnoughBytes = 16 * kMiB;
  BlocksAnswer answer;
  try {
    std::size_t blocks = 0;
    std::uint64_t bytes = 0;
    std::uint32_t partition = ask.partition;
    do {
      answer.lists.push_back(outputs_.blocks(ask.shuffle, partition++, ask.maps));
      // An empty list still takes a look at each map.
      blocks += std::max<std::size_t>(answer.lists.back().blocks.size(), 16);
      for (const BlockList::Block& block : answer.lists.back().blocks) bytes += block.size;
    } while (answer.lists.size() < ask.wanted && blocks < kEnoughBlocks && bytes < kEnoughBytes);
  } catch (const Error&) {
    // The task learns of a later partition's failure if it gets that far.
    if (answer.lists.empty()) answer.failure = current_failure();
  }
  return encode(answer);
}

void Driver::executor_started(ExecutorId executor) {
  post([this, executor] { heartbeats_.watch(executor); });
}

void Driver::executor_lost(ExecutorId executor, const std::string& cause) {
  post([this, executor, cause] {
    log_later(LogLevel::warn, fmt::format("executor {} was lost: {}", executor.value, cause));
    heartbeats_.forget(executor);
    tell(neighbourhood_.remove(executor));
    scheduler_.executor_lost(executor, cause);
  });
}

}  // namespace faro
