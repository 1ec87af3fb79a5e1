#include "executor/executor.h"

#include <utility>

#include "executor/task.h"
#include "fingerprint.h"

namespace faro {
namespace {

FixedBudget budget_of(const Conf& conf) {
  const auto limit = static_cast<std::size_t>(conf.number(kExecutorMemory));
  return {static_cast<std::size_t>(static_cast<double>(limit) * conf.fraction(kMemoryFraction)),
          limit};
}

}  // namespace

Executor::Executor(const Spec& spec, ExecutorLink& link)
    : id_(spec.id),
      conf_(spec.conf),
      link_(&link),
      plans_(spec.registry, conf_),
      memory_(budget_of(conf_)),
      scratch_(spec.scratch_parents, spec.disk),
      shuffles_(spec.registry, conf_, scratch_),
      cleaner_(1, kMiB),
      workers_(spec.cores, Task::kStackSize,
               static_cast<std::size_t>(conf_.number(kExecutorMemory)) / 8) {
  if (conf_.flag(kKeepScratch)) scratch_.keep();
}

Executor::~Executor() {
  const std::lock_guard lock(mutex_);
  for (auto& [attempt, cancel] : running_) cancel.cancel();
}

void Executor::say_hello() {
  link_->post(encode(Hello{id_, shuffles_.address(), program_fingerprint()}));
}

void Executor::handle(ByteView message) {
  ToExecutor decoded = decode_to_executor(message);
  const std::lock_guard lock(mutex_);
  std::visit(Overloaded{[&](StagePlan& plan) {
                          auto& kept = stages_[plan.stage];
                          kept = std::make_shared<const StagePlan>(std::move(plan));
                        },
                        [&](const Launch& task) { launch(task); },
                        [&](const CancelAttempt& cancel) {
                          const auto found = running_.find(cancel.attempt);
                          if (found != running_.end()) found->second.cancel();
                        },
                        [&](const DropStage& drop) { stages_.erase(drop.stage); },
                        [&](const DropOutput& drop) {
                          cleaner_.post([this, drop] { shuffles_.remove(drop.output); });
                        },
                        [&](const DropShuffle& drop) {
                          if (conf_.flag(kKeepScratch)) return;
                          cleaner_.post([this, drop] { shuffles_.remove(drop.shuffle); });
                        },
                        [&](const ForgetPeer& forget) { link_->forget(forget.address); }},
             decoded);
}

void Executor::launch(const Launch& launch) {
  workers_.post([this, launch, plan = stages_.at(launch.stage),
                 cancel = &running_[launch.attempt]] { run(launch, *plan, *cancel); });
}

void Executor::run(const Launch& launch, const StagePlan& plan, const CancelFlag& cancel) noexcept {
  Bytes report = Task(*this, plan, launch, cancel).run();
  {
    const std::lock_guard lock(mutex_);
    running_.erase(launch.attempt);
  }
  link_->post(std::move(report));
}

}  // namespace faro
