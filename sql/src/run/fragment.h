#pragma once

#include <string>

#include "plan/plan.h"

namespace faro::sql {

/// Makes the fragments of one query into nodes. The session's lock is held while it is used.
class FragmentNodes {
 public:
  explicit FragmentNodes(SessionState& session);

  /// Its columns, in a database like a task's. Throws DriverOnly if that refuses it.
  Columns describe(const Fragment& fragment) const;
  /// A chunk node with a partition for each task. The fragment's stored inputs are written.
  std::shared_ptr<RddNode> node(const Fragment& fragment) const;

 private:
  SessionState* session_;
  std::string settings_;  // Statements that give a connection those of the session.
};

/// Stands in a task's budget for the memory that its database takes, of which so many tasks have a
/// share.
class DatabaseShare {
 public:
  DatabaseShare(const Compute& task, std::uint32_t tasks);
  DatabaseShare(const DatabaseShare&) = delete;
  DatabaseShare& operator=(const DatabaseShare&) = delete;
  ~DatabaseShare();

 private:
  Reservation memory_;
};

}  // namespace faro::sql
