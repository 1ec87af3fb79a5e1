#include "faro/core/context.h"

#include <fmt/core.h>

#include <new>
#include <numeric>
#include <utility>

#include "descriptors.h"
#include "driver/driver.h"
#include "parallelism.h"
#include "storage/block_store.h"

namespace faro {
namespace {

std::shared_ptr<Driver> start_driver(const Conf& conf, ContextOptions& options) {
  hold_standard_descriptors();
  raise_descriptor_limit();
  return std::make_shared<Driver>(conf, std::move(options.registry.load(conf)), *options.disk);
}

}  // namespace

Context::Context(const Conf& conf, ContextOptions options)
    : driver_(start_driver(conf, options)), arguments_(std::move(options.arguments)) {}

Context::~Context() {
  // A forked child has none of the threads that the driver's destructor would wait for.
  if (driver_->inherited()) new (std::nothrow) std::shared_ptr(driver_);
  try {
    stop();
  } catch (...) {
    driver_->log(LogLevel::error, current_error().what());
  }
}

const Conf& Context::conf() const { return driver_->conf(); }

const Registry& Context::registry() const { return driver_->registry(); }

std::uint32_t Context::default_parallelism() const {
  const auto chosen = static_cast<std::uint32_t>(conf().number(kDefaultParallelism));
  return chosen > 0 ? chosen : driver_->total_cores();
}

void Context::set_checkpoint_dir(const std::string& folder) {
  conf().check(kCheckpointCompress);
  driver_->set_checkpoint_dir(folder);
}

void Context::set_job_group(std::string group) { driver_->set_job_group(std::move(group)); }

void Context::cancel_job_group(const std::string& group) { driver_->cancel_job_group(group); }

void Context::cancel_all_jobs() { driver_->cancel_all_jobs(); }

void Context::stop() { driver_->stop(); }

Plans& Context::plans() const { return driver_->plans(); }

std::shared_ptr<RddNode> Context::new_node(std::string name, std::size_t partitions, Code compute) {
  if (partitions > UINT32_MAX) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} cannot have {} partitions, only 0 to {}", name,
                            static_cast<std::int64_t>(partitions), UINT32_MAX));
  }
  auto node = std::make_shared<RddNode>();
  node->id = driver_->new_rdd_id();
  node->name = std::move(name);
  node->partitions = static_cast<std::uint32_t>(partitions);
  node->compute = std::move(compute);
  return node;
}

std::shared_ptr<RddNode> Context::new_child(const std::shared_ptr<RddNode>& parent,
                                            std::string name, Code compute) {
  std::shared_ptr<RddNode> node = new_node(std::move(name), parent->partitions, std::move(compute));
  node->parents = {parent};
  return node;
}

std::shared_ptr<Shuffle> Context::new_shuffle(std::shared_ptr<RddNode> writer,
                                              std::shared_ptr<Placement> placement, bool combines) {
  return {new Shuffle{driver_->new_shuffle_id(), std::move(writer), std::move(placement), combines},
          [weak = std::weak_ptr(driver_)](const Shuffle* shuffle) {
            if (const auto driver = weak.lock()) driver->remove_shuffle(shuffle->id);
            delete shuffle;
          }};
}

std::vector<Bytes> Context::run_job(JobSpec job) { return driver_->run_job(std::move(job)); }

std::vector<Bytes> Context::run_job(const std::shared_ptr<RddNode>& last) {
  JobSpec job{last, std::vector<std::uint32_t>(last->partitions)};
  std::iota(job.partitions.begin(), job.partitions.end(), 0U);
  return run_job(std::move(job));
}

}  // namespace faro
