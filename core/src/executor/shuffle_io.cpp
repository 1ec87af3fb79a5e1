#include "executor/task.h"
#include "faro/shuffle/arrow.h"
#include "faro/shuffle/detail/combiner.h"
#include "faro/shuffle/detail/kernels.h"

namespace faro {

const BlockList& Task::list_blocks(ShuffleId shuffle, std::uint32_t partition) {
  // Only a node that is at the task's own partition is likely to go on with the next ones.
  const std::uint32_t wanted =
      partition == partition_ ? launch_.partitions.count - (partition - launch_.partitions.first)
                              : 1;
  return listers_.try_emplace(shuffle, executor_->link(), scope_.cancel, shuffle)
      .first->second.list(partition, wanted);
}

ShuffleInput Task::shuffle_input(const StageNode& node, std::size_t shuffle,
                                 ShuffleRange range) const {
  if (shuffle >= node.shuffles.size())
    throw Error(ErrorCode::invalid_argument,
                "a node reads a shuffle that is not among its `shuffles`");
  return {range.first_partition, range.partitions,
          [range, own = BlockLister(executor_->link(), scope_.cancel, node.shuffles[shuffle],
                                    range.maps)](std::uint32_t partition) mutable {
            return own.list(partition, range.partitions - (partition - range.first_partition));
          }};
}

RowReader Compute::read_rows(std::size_t shuffle, ShuffleRange range, RowFormat format) const {
  return {task_->executor_->shuffles(), task_->shuffle_input(*node_, shuffle, range), format,
          scope(), task_->memory_};
}

ArrowReader Compute::read_arrow(std::size_t shuffle, ShuffleRange range,
                                const ArrowSchema& schema) const {
  return {task_->executor_->shuffles(), task_->shuffle_input(*node_, shuffle, range), schema,
          scope(), task_->memory_};
}

void detail::read_shuffle(const Compute& compute, std::size_t shuffle, std::uint32_t partition,
                          const faro_type& pair, Sink& out) {
  Task& task = Task::of(compute);
  read_records(task.executor().shuffles(),
               task.list_blocks(Task::node_of(compute).shuffles.at(shuffle), partition),
               compute.plans().for_records(pair, Layout::key_value), compute.scope(), out);
}

// One sizable partition stands for the task's later ones, which a cache may spare it from listing.
std::uint64_t Task::partition_size(ShuffleId shuffle, std::uint32_t partition) {
  std::uint64_t& size = partition_sizes_[shuffle];
  if (size >= 64 * kKiB) return size;
  const BlockList& list = list_blocks(shuffle, partition);
  size = 1;
  for (const BlockList::Block& block : list.blocks) size += block.size;
  return size;
}

std::uint64_t detail::shuffled_bytes(const Compute& compute, std::size_t parent) {
  constexpr std::size_t kMostNodes = 64;  // It is a guess, and must be cheap.
  Task& task = Task::of(compute);
  std::vector<std::uint32_t> nodes{Task::node_of(compute).parents.at(parent)};
  std::uint64_t bytes = 0;
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    const StageNode& node = task.graph().nodes[nodes[next]];
    if (next == kMostNodes || node.partitions != compute.partitions()) return 0;
    nodes.insert(nodes.end(), node.parents.begin(), node.parents.end());
    try {
      for (const ShuffleId id : node.shuffles)
        bytes += task.partition_size(id, compute.partition());
    } catch (const LostMapOutput&) {
      return 0;  // A cache may stand in for that shuffle.
    }
  }
  return bytes;
}

void Task::read_partitions(const Compute& last, Sink& out) {
  for (std::uint32_t i = 0; i < launch_.partitions.count; ++i) {
    partition_ = launch_.partitions.first + i;
    last.read(0, partition_, out);
  }
}

void Task::write_pairs(const Compute& last, const RecordKernels& kernels, CombineTable* table,
                       const detail::Tracing& tracing) {
  const StageGraph::Output& output = graph_->output.value();
  Plans& plans = executor_->plans();
  const std::unique_ptr<KeyRouter> router = detail::function_at<MakeRouter>(output.router.function)(
      output.partitions, output.router.arguments, plans);
  // Combined rows may differ with the memory that a task gets, so the table's checksum of the rows
  // before combining is used where it has one.
  const bool table_checks = table != nullptr && table->checksum().has_value();
  RecordWriter writer(executor_->shuffles(),
                      {.output = {output.shuffle, launch_.attempt},
                       .partitions = output.partitions,
                       .plan = plans.for_records(kernels.type(), Layout::key_value),
                       .kernels = kernels,
                       .router = *router,
                       .checksum_rows = !table_checks},
                      scope_);
  if (table == nullptr) {
    read_partitions(last, writer);
  } else {
    MapCombiner combiner(*table, writer, scope_, last.node_->ordered);
    SinkOf traced([&](const Batch& batch) {
      try {
        combiner.push(batch);
      } catch (...) {
        if (const auto* value = static_cast<const char*>(table->take_failed_value())) {
          const auto offset =
              static_cast<std::size_t>(value - static_cast<const char*>(batch.data));
          blame_.trace(*last.node_, {batch, offset / table->pair_size()}, tracing);
        }
        throw;
      }
    });
    read_partitions(last, traced);
    combiner.finish();
  }
  status_ = writer.commit();
  if (table_checks) status_->row_checksum = *table->checksum();
}

void detail::write_shuffle(const Compute& compute, const RecordKernels& kernels,
                           CombineTable* table, const Tracing& tracing) {
  Task::of(compute).write_pairs(compute, kernels, table, tracing);
}

void Task::write_rows(const Compute& last, Sink& out) {
  Task& task = of(last);
  // Reading it from a cache would skip its function, and so write nothing.
  if (task.graph_->nodes[last.node_->parents.at(0)].cache)
    throw Error(ErrorCode::invalid_argument,
                "the writer of a shuffle cannot be persisted; persist its parent");
  std::unique_ptr<ShuffleWriter> writer;
  task.writer_ = &writer;
  task.read_partitions(last, out);
  task.status_ =
      (writer ? *writer : task.writer<RowWriter>(last, {RowFormat::bytes}, RowFormat::bytes))
          .commit();
}

template <class Writer, class Format>
Writer& Task::writer(const Compute& compute, RowType type, const Format& format) {
  // Only the stage's last node and its parent are this near to the top.
  if (writer_ == nullptr || compute.depth_ > 1)
    throw Error(ErrorCode::invalid_argument,
                "only the node that was given to new_shuffle has a shuffle writer");
  const StageGraph::Output& output = graph_->output.value();
  std::unique_ptr<ShuffleWriter>& writer = *writer_;
  if (!writer)
    writer =
        std::make_unique<Writer>(executor_->shuffles(), OutputId{output.shuffle, launch_.attempt},
                                 output.partitions, format, scope_);
  auto* const wanted = dynamic_cast<Writer*>(writer.get());
  if (wanted == nullptr || writer->type() != type)
    throw Error(ErrorCode::invalid_argument,
                "a shuffle is written in one format, and with one Arrow type");
  return *wanted;
}

RowWriter& Compute::row_writer(RowFormat format) const {
  return task_->writer<RowWriter>(*this, {format}, format);
}

ArrowWriter& Compute::arrow_writer(const ArrowSchema& schema) const {
  return task_->writer<ArrowWriter>(*this, ArrowWriter::type_for(schema), schema);
}

}  // namespace faro
