#pragma once

#include <string>

namespace faro {

/// The program's build id and a digest of its table of functions, as it was at the first call.
/// Processes can exchange tasks only if theirs are equal.
const std::string& program_fingerprint();

}  // namespace faro
