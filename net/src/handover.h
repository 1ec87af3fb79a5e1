#pragma once

// ZeroMQ is not compiled with TSan, which so cannot see that a message is sent before it arrives.
// These tell it, for one `token`, and in other builds they are nothing.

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
