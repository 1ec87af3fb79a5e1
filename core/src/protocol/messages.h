#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "faro/cluster/bootstrap.h"
#include "faro/core/rdd_node.h"
#include "faro/core/shared.h"
#include "faro/shuffle/map_status.h"
#include "faro/shuffle/neighbours.h"
#include "faro/shuffle/task_scope.h"

/// What drivers and executors tell each other, in threads as across processes.
namespace faro {

using StageId = Id<struct StageTag>;
/// Names an RDD's cached blocks. Dropping them changes the id, so a late block is known as stale.
using CacheId = Id<struct CacheTag>;
using detail::SharedId;

/// No argument of a node and no result of a task is larger: a Cap'n Proto blob ends at 512 MiB.
inline constexpr std::size_t kLargestBlob = 500 * kMiB;

/// Throws if there is none, or if it is too large to send.
const Bytes& argument_at(const PartitionArguments& arguments, std::uint32_t partition);

struct CacheKey {
  CacheId cache;
  std::uint32_t partition = 0;
};

struct CacheSpec {
  CacheId id;
  StorageLevel level = StorageLevel::none;
  FunctionId kernels;  ///< A KernelsFunction.
};

struct StageNode {
  RddId id;
  std::uint32_t partitions = 0;
  Code compute;
  std::vector<std::uint32_t> parents;  ///< Indexes into the graph's nodes.
  std::vector<ShuffleId> shuffles;
  std::optional<CacheSpec> cache;
  bool accumulates = false;     ///< Whether its function could update an accumulator.
  bool omitted = false;         ///< Its arguments were left out, since a cache stands in for it.
  bool ordered = false;         ///< See RddNode::ordered.
  bool sorted_by_hash = false;  ///< It is an ordered join, group or combination.
  /// If not 0, the driver has kept the partitions' arguments, and AskArgument takes this ticket.
  std::uint64_t argument_ticket = 0;
  std::string title{};       ///< See RddNode::title.
  bool is_operator = false;  ///< Whether the title is an operator's call.
};

/// A stage's lineage as far as the nearest shuffles. Each executor gets it once.
struct StageGraph {
  struct Output {
    ShuffleId shuffle;
    std::uint32_t partitions = 0;
    Code router;
  };
  StageId stage;
  std::vector<StageNode> nodes;  ///< The stage's last node comes first.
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
  std::uint32_t index = 0;  ///< Of the task in its stage.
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
struct DropBlocks {
  CacheId cache;
  std::optional<std::uint32_t> partition;  ///< If unset, all.
};
/// Asks for a replica. The answer is a Copied.
struct CopyBlock {
  std::uint64_t ticket = 0;
  CacheKey key;
  StorageLevel level = StorageLevel::none;
  Address from;
};
struct DropBroadcast {
  SharedId id;
};
using ToExecutor =
    std::variant<StageGraph, Launch, CancelAttempt, DropStage, DropOutput, DropShuffle, ForgetPeer,
                 DropBlocks, CopyBlock, DropBroadcast, Neighbours>;

struct Failure {
  struct Lost {
    OutputId output;
    std::uint32_t map = 0;
  };
  ErrorCode code = ErrorCode::failed;
  std::string message;
  std::uint32_t partition = 0;  ///< The one that the task was at.
  std::optional<Lost> lost;     ///< For a fetch failure.
  bool wants_whole_graph = false;
  bool preempted = false;  ///< It gave its memory to other tasks: see TaskMemoryPool.
};

/// A task has missed a cached block, and came to an omitted node.
class OmittedNode : public Error {
 public:
  OmittedNode() : Error(ErrorCode::failed, "a cached block is gone, and must be computed again") {}
};

/// The exception being handled as a Failure. Call it only in a catch block.
Failure current_failure();

/// An executor is ready for tasks.
struct Hello {
  ExecutorId executor;
  Address address;
  std::string fingerprint;  ///< Of its binary and its table of functions.
  std::string host_name;
};
struct Heartbeat {
  ExecutorId executor;
};
/// An executor has a block now, or has proved not to.
struct BlockNews {
  CacheKey key;
  ExecutorId holder;
  bool present = false;
};
/// What the function of one node added to accumulators while it computed one partition.
struct PartitionUpdates {
  RddId node;
  std::uint32_t partition = 0;
  bool whole = true;               ///< False if the reader stopped early, as `take` does.
  std::optional<CacheId> kept_in;  ///< A cache that saves later tasks from computing it.
  std::vector<std::pair<SharedId, Bytes>> updates;
};
struct Finished {
  AttemptId attempt;
  TaskMetrics metrics;
  Bytes result;
  std::optional<MapStatus> status;
  std::optional<Failure> failure;
  std::vector<BlockNews> blocks;
  std::vector<PartitionUpdates> updates;
};
struct Copied {
  std::uint64_t ticket = 0;
  BlockNews block;
};
/// A call, whose answer is a list of Holders.
struct AskHolders {
  CacheKey key;
};
/// A call, whose answer is the value's next kBroadcastPiece bytes, or what is left of them.
struct AskBroadcast {
  SharedId id;
  std::uint64_t offset = 0;
};
inline constexpr std::size_t kBroadcastPiece = 4 * kMiB;
/// A call, whose answer is a BlocksAnswer.
struct AskBlocks {
  ShuffleId shuffle;
  std::uint32_t partition = 0;
  std::uint32_t wanted = 1;  ///< How many partitions from that one on. The answer may have fewer.
  MapRange maps;
};
/// A call, whose answer is that partition's argument.
struct AskArgument {
  std::uint64_t ticket = 0;
  std::uint32_t partition = 0;
};
using ToDriver = std::variant<Hello, Heartbeat, Finished, Copied, AskBlocks, AskHolders,
                              AskBroadcast, AskArgument>;

struct Holder {
  ExecutorId executor;
  Address address;
};

struct BlocksAnswer {
  /// At least one, unless it failed. They lack their shuffle and partition, which the caller knows.
  std::vector<BlockList> lists;
  std::optional<Failure> failure;
};

Bytes encode(const ToExecutor& message);
Bytes encode(const ToDriver& message);
Bytes encode(const BlocksAnswer& message);
Bytes encode(const std::vector<Holder>& message);
ToExecutor decode_to_executor(ByteView bytes);
ToDriver decode_to_driver(ByteView bytes);
BlocksAnswer decode_blocks_answer(ByteView bytes);
std::vector<Holder> decode_holders(ByteView bytes);

/// For std::visit.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace faro
