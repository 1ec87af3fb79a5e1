#pragma once

// Cap'n Proto 0.9 counts on the compiler to reverse these operands, which C++20 as amended by P2468
// no longer does. Without them, <capnp/blob.h> does not compile.
#if defined(__cplusplus) && (__clang_major__ >= 16 || __GNUC__ >= 13)

#include <kj/string.h>

namespace kj {

inline bool operator==(const char* a, const StringPtr& b) { return b.operator==(StringPtr(a)); }

}  // namespace kj

#endif
