#include "support/paths.h"

namespace faro::test {

std::string source_path(std::string_view name) { return FARO_SOURCE_DIR "/" + std::string(name); }

std::string build_path(std::string_view name) { return FARO_BUILD_DIR "/" + std::string(name); }

}  // namespace faro::test
