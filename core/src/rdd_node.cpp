#include "faro/core/rdd_node.h"

#include <utility>

namespace faro {

void Placement::make_ready() {
  const std::lock_guard lock(preparing);
  if (!prepare || prepared) return;
  router.arguments = prepare();
  prepared = true;
}

bool same_placement(const Placement* a, const Placement* b) {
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
  held.push_back(std::move(placement));
  if (outermost != nullptr) return;
  outermost = &own;
  while (!own.empty()) {
    const std::shared_ptr<void> last = std::move(own.back());
    own.pop_back();
  }
  outermost = nullptr;
}

}  // namespace faro
