#include "window.h"

#include <algorithm>

#include "fetch_queue.h"
#include "frames.h"

namespace faro::net {
namespace {

constexpr std::size_t kSmallest = 4 * kLeastCredit;
constexpr std::size_t kRequired = 64 * kKiB;
constexpr int kPauseAfterDenial = 64;

}  // namespace

void Window::fit(double demand) {
  const double with_spare =
      std::max<double>(std::min(demand * 4 / 3, demand + kMaxFrame), kSmallest);
  const bool capped = with_spare >= static_cast<double>(limit_);
  const std::size_t wanted = capped ? limit_ : static_cast<std::size_t>(with_spare);
  if (wanted > size() && --pause_ < 0) {
    const std::size_t least = std::max(size(), std::min(wanted, kRequired));
    std::size_t asked = wanted;
    while (!reservation_.try_resize(asked) && asked > least) asked = std::max(asked / 2, least);
    if (size() == 0) reservation_.require(least, "blocks in flight");
    pause_ = size() < wanted ? kPauseAfterDenial : 0;
  }
  ample_ = !capped && size() >= wanted;
}

std::size_t Window::spare() const { return std::min(size() / 4, kMaxFrame); }

std::size_t Window::chunk() const {
  return ample_ ? std::min(size() - spare(), kMaxFrame) : spare();
}

std::size_t Window::batch(std::size_t peers) const {
  return ample_ ? chunk() : std::clamp((size() - spare()) / peers, kLeastCredit, chunk());
}

}  // namespace faro::net
