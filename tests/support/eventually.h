#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace faro::test {

/// Waits up to three minutes for the condition.
inline bool eventually(const std::function<bool()>& condition) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (!condition()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > 3min) return false;
    std::this_thread::sleep_for(1ms + waited / 50);
  }
  return true;
}

}  // namespace faro::test
