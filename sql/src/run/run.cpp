#include "run/run.h"

namespace faro::sql {

void run_query(SessionState& session, const Query& query,
               const std::function<void(const Chunk&)>& take) {
  const auto locked = session.lock();
  const std::unique_ptr<Result> result = session.connection().query(query.text);
  while (const Chunk* chunk = result->next()) take(*chunk);
}

}  // namespace faro::sql
