#pragma once

#include <string>

#include "run/fragment.h"

namespace faro::sql {

/// Runs the stages of one query on the engine, or only tells of them.
class EngineStages final : public Stages {
 public:
  enum class Mode : std::uint8_t { run, explain };

  EngineStages(SessionState& session, Mode mode)
      : session_(&session), nodes_(session), mode_(mode) {}

  Columns describe(const Fragment& fragment) override { return nodes_.describe(fragment); }
  Source exchange(const Fragment& fragment, const Routing& routing, std::uint32_t partitions,
                  const std::string& purpose) override;
  std::vector<std::string> texts(const Fragment& fragment) override;
  Source ship(const std::string& sql, const std::string& name) override;
  std::optional<Source> stored(const std::shared_ptr<Table>& table) override;
  void note(const std::string& sentence) override;

  std::shared_ptr<RddNode> node(const Fragment& fragment) const { return nodes_.node(fragment); }
  /// Runs a fragment, and gives its rows in their order.
  /// They come piece by piece if its inputs are large, or if it is told to `stream`.
  std::unique_ptr<ChunkSource> collect(const Fragment& fragment, bool stream = false) const;
  /// The notes, and the stages up to this last one.
  std::string explanation(const Fragment& last);

 private:
  /// Returns its name.
  std::string tell_of(const Fragment& fragment, const std::string& purpose);

  SessionState* session_;
  FragmentNodes nodes_;
  Mode mode_;
  std::size_t stages_ = 0;
  std::string notes_;
  std::string report_;
};

}  // namespace faro::sql
