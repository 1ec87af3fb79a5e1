#pragma once

// These tell TSan that a message is sent before it arrives, which it cannot see because ZeroMQ is
// not instrumented. Both sides name the same `token`. In other builds they do nothing.

#if defined(__SANITIZE_THREAD__)
#include <sanitizer/tsan_interface.h>

#endif

namespace faro::net {

#if defined(__SANITIZE_THREAD__)
inline void hand_over(void* token) { __tsan_release(token); }
inline void take_over(void* token) { __tsan_acquire(token); }
#else
inline void hand_over(void*) {}
inline void take_over(void*) {}
#endif

}  // namespace faro::net
