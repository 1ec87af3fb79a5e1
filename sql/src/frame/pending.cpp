// Lets the layer link until the real ones have landed, which override these.
#include "run/run.h"
#include "save/save.h"
#include "session/load.h"

namespace faro::sql {
#define PENDING { throw Error(ErrorCode::unsupported, "not landed yet"); }
[[gnu::weak]] Query load_files(SessionState&, ReadRequest) PENDING
[[gnu::weak]] void save_files(SessionState&, const Query&, const WriteRequest&) PENDING
[[gnu::weak]] std::shared_ptr<RddNode> chunk_node(SessionState&, const Query&) PENDING
[[gnu::weak]] Query store(SessionState&, const std::shared_ptr<RddNode>&, Columns) PENDING
[[gnu::weak]] Query repartition(SessionState&, const Query&, std::uint32_t, const std::vector<std::string>&) PENDING
[[gnu::weak]] std::string explain(SessionState&, const Query&) PENDING
}  // namespace faro::sql
