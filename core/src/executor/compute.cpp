#include "faro/core/compute.h"

#include <fmt/core.h>

#include <utility>

#include "executor/task.h"
#include "faro/shuffle/detail/combiner.h"
#include "faro/shuffle/detail/kernels.h"
#include "faro/shuffle/detail/record_store.h"

namespace faro {
namespace {

BlocksAnswer ask_blocks(const Compute& compute, ShuffleId shuffle, std::uint32_t partition) {
  ExecutorLink& driver = Task::of(compute).executor().link();
  return decode_blocks_answer(
      driver.call(encode(AskBlocks{shuffle, partition}), compute.scope().cancel));
}

}  // namespace

std::uint32_t Compute::partitions() const { return node_->partitions; }

std::span<const Bytes> Compute::arguments() const { return node_->compute.arguments; }

std::uint64_t Compute::seed() const { return node_->id.value; }

std::size_t Compute::parent_count() const { return node_->parents.size(); }

std::uint32_t Compute::parent_partitions(std::size_t parent) const {
  return task_->plan_->nodes[node_->parents.at(parent)].partitions;
}

void Compute::read(std::size_t parent, std::uint32_t partition, Sink& out) const {
  if (depth_ >= Task::kDeepestStage) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("a stage cannot chain more than {} operators; put a shuffle between them",
                    Task::kDeepestStage));
  }
  const PlanNode& node = task_->plan_->nodes[node_->parents.at(parent)];
  if (partition >= node.partitions) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("an RDD of {} partitions has no partition {}", node.partitions, partition));
  }
  const Compute source(*task_, node, partition, depth_ + 1);
  if (!node.parents.empty()) return task_->produce(source, out);
  SinkOf watched([&](const Batch& batch) {
    if (is_large(batch)) task_->memory_.expect_batches_of(batch.bytes);
    out.push(batch);
  });
  task_->produce(source, watched);
}

void Compute::read_shuffle(std::size_t shuffle, std::uint32_t partition, const faro_type& pair,
                           Sink& out) const {
  const ShuffleId id = node_->shuffles.at(shuffle);
  BlocksAnswer answer = ask_blocks(*this, id, partition);
  if (answer.failure) {
    const Failure::Lost lost = answer.failure->lost.value();
    throw LostMapOutput(lost.output, lost.map, "the driver knows of none");
  }
  read_records(task_->executor_->shuffles(),
               {id, partition, std::move(answer.peers), std::move(answer.blocks)},
               plans().for_records(pair, Layout::key_value), scope(), out);
}

std::uint64_t Compute::shuffled_bytes(std::size_t parent) const {
  constexpr std::size_t kMostNodes = 64;  // It is a guess, and must be cheap.
  std::vector<std::uint32_t> nodes{node_->parents.at(parent)};
  std::uint64_t bytes = 0;
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    const PlanNode& node = task_->plan_->nodes[nodes[next]];
    if (next == kMostNodes || node.partitions != partitions()) return 0;
    nodes.insert(nodes.end(), node.parents.begin(), node.parents.end());
    for (const ShuffleId id : node.shuffles) {
      // Asking takes a round trip, so a partition of some size stands for the task's later ones.
      std::uint64_t& size = task_->partition_sizes_[id];
      if (size < 64 * kKiB) {
        const BlocksAnswer answer = ask_blocks(*this, id, partition_);
        if (answer.failure) return 0;
        size = 1;
        for (const BlockList::Block& block : answer.blocks) size += unpack_size(block.size);
      }
      bytes += size;
    }
  }
  return bytes;
}

const TaskScope& Compute::scope() const { return task_->scope_; }

const Conf& Compute::conf() const { return task_->executor_->conf(); }

Plans& Compute::plans() const { return task_->executor_->plans(); }

AttemptId Compute::attempt() const { return task_->launch_.attempt; }

bool Compute::ordered() const { return node_->ordered; }

bool Compute::is_sorted_by_hash(std::size_t parent) const {
  return task_->plan_->nodes[node_->parents.at(parent)].sorted_by_hash;
}

SpillFormat Compute::spill_format(const faro_type& type) const {
  return {plans().for_records(type, stored_layout(type)),
          task_->executor_->shuffles().spill_codec()};
}

Buffer& Compute::result() const { return task_->result_; }

void Compute::write_shuffle(const RecordKernels& kernels, CombineTable* table) const {
  const StagePlan::Output& output = task_->plan_->output.value();
  const std::unique_ptr<KeyRouter> router = detail::function_at<MakeRouter>(output.router.function)(
      output.partitions, output.router.arguments, plans());
  // Combined rows may differ with the memory that a task gets, so they are the second choice.
  const bool table_checks = table != nullptr && table->checksum().has_value();
  RecordWriter writer(task_->executor_->shuffles(),
                      {.output = {output.shuffle, attempt()},
                       .partitions = output.partitions,
                       .plan = plans().for_records(kernels.type(), Layout::key_value),
                       .kernels = kernels,
                       .router = *router,
                       .checksum_rows = !table_checks},
                      scope());
  const auto read_all = [&](Sink& out) {
    const PartitionRange range = task_->launch_.partitions;
    for (std::uint32_t i = 0; i < range.count; ++i) {
      task_->partition_ = range.first + i;
      read(0, range.first + i, out);
    }
  };
  if (table == nullptr) {
    read_all(writer);
  } else {
    MapCombiner combiner(*table, writer, scope(), ordered());
    read_all(combiner);
    combiner.finish();
  }
  task_->status_ = writer.commit();
  if (table_checks) task_->status_->row_checksum = *table->checksum();
}

}  // namespace faro
