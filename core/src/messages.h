#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "faro/base/conf.h"
#include "faro/core/rdd_node.h"
#include "faro/shuffle/map_status.h"
#include "faro/shuffle/task_scope.h"

/// What drivers and executors tell each other, in threads as across processes.
namespace faro {

using ExecutorId = Id<struct ExecutorTag>;
using StageId = Id<struct StageTag>;

/// No argument of a node and no result of a task is larger: a Cap'n Proto blob ends at 512 MiB.
inline constexpr std::size_t kLargestBlob = 500 * kMiB;

struct PlanNode {
  RddId id;
  std::uint32_t partitions = 0;
  Code compute;
  std::vector<std::uint32_t> parents;  ///< Indexes into the plan's nodes.
  std::vector<ShuffleId> shuffles;
};

/// A stage's lineage as far as the nearest shuffles. Each executor gets it once.
struct StagePlan {
  struct Output {
    ShuffleId shuffle;
    std::uint32_t partitions = 0;
    Code router;
  };
  StageId stage;
  std::vector<PlanNode> nodes;  ///< The stage's last node comes first.
  std::optional<Output> output;
};

/// The consecutive partitions that one task covers.
struct PartitionRange {
  std::uint32_t first = 0;
  std::uint32_t count = 1;
};

struct Launch {
  StageId stage;
  AttemptId attempt;
  PartitionRange partitions;
};
struct CancelAttempt {
  AttemptId attempt;
};
struct DropStage {
  StageId stage;
};
struct DropOutput {
  OutputId output;
};
struct DropShuffle {
  ShuffleId shuffle;
};
/// That executor is dead, so nothing is to wait for it.
struct ForgetPeer {
  Address address;
};
using ToExecutor =
    std::variant<StagePlan, Launch, CancelAttempt, DropStage, DropOutput, DropShuffle, ForgetPeer>;

struct Failure {
  struct Lost {
    OutputId output;
    std::uint32_t map = 0;
  };
  ErrorCode code = ErrorCode::failed;
  std::string message;
  std::uint32_t partition = 0;  ///< The one that the task was at.
  std::optional<Lost> lost;     ///< For a fetch failure.
};

/// The exception being handled as a Failure. Call it only in a catch block.
Failure current_failure();

/// An executor is ready for tasks.
struct Hello {
  ExecutorId executor;
  Address address;
  std::string fingerprint;  ///< Of its binary and its table of functions.
};
struct Finished {
  AttemptId attempt;
  TaskMetrics metrics;
  Bytes result;
  std::optional<MapStatus> status;
  std::optional<Failure> failure;
};
/// A call, whose answer is a BlocksAnswer.
struct AskBlocks {
  ShuffleId shuffle;
  std::uint32_t partition = 0;
};
using ToDriver = std::variant<Hello, Finished, AskBlocks>;

struct BlocksAnswer {
  std::vector<Address> peers;
  std::vector<BlockList::Block> blocks;
  std::optional<Failure> failure;
};

/// What a new executor process reads from its stdin, where no other user can see it.
struct Bootstrap {
  ExecutorId executor;
  std::uint32_t cores = 1;
  Address driver;
  std::string secret;
  Conf conf;
  std::vector<std::string> scratch_parents;
};

Bytes encode(const ToExecutor& message);
Bytes encode(const ToDriver& message);
Bytes encode(const BlocksAnswer& message);
Bytes encode(const Bootstrap& message);
ToExecutor decode_to_executor(ByteView bytes);
ToDriver decode_to_driver(ByteView bytes);
BlocksAnswer decode_blocks_answer(ByteView bytes);
Bootstrap decode_bootstrap(ByteView bytes);

/// For std::visit.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace faro
