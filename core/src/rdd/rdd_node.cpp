#include "faro/core/rdd_node.h"

#include <fmt/core.h>

#include <utility>

#include "faro/base/error.h"

namespace faro {

void Partitioning::make_ready() {
  const std::lock_guard lock(preparing);
  if (!prepare || prepared) return;
  router.arguments = prepare();
  prepared = true;
}

std::shared_ptr<Partitioning> detail::new_partitioning(std::size_t partitions, Code router) {
  if (partitions == 0 || partitions > kMaxShufflePartitions) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a shuffle has 1 to {} partitions, not {}", kMaxShufflePartitions,
                            static_cast<std::int64_t>(partitions)));
  }
  auto partitioning = std::make_shared<Partitioning>();
  partitioning->partitions = static_cast<std::uint32_t>(partitions);
  partitioning->router = std::move(router);
  return partitioning;
}

bool same_partitioning(const Partitioning* a, const Partitioning* b) {
  if (a == nullptr || b == nullptr) return false;
  return a == b ||
         (!a->prepare && !b->prepare && a->partitions == b->partitions && a->router == b->router);
}

RddNode::~RddNode() {
  // The outermost destructor on a thread lets go of what the inner ones hand it.
  thread_local std::vector<std::shared_ptr<void>>* outermost = nullptr;
  std::vector<std::shared_ptr<void>> own;
  std::vector<std::shared_ptr<void>>& held = outermost != nullptr ? *outermost : own;
  for (auto& parent : parents) held.push_back(std::move(parent));
  for (auto& shuffle : shuffles) held.push_back(std::move(shuffle));
  held.push_back(std::move(partitioning));
  if (outermost != nullptr) return;
  outermost = &own;
  while (!own.empty()) {
    const std::shared_ptr<void> last = std::move(own.back());
    own.pop_back();
  }
  outermost = nullptr;
}

}  // namespace faro
