#include "faro/core/ops/partitions.h"

#include <fmt/core.h>

#include <numeric>

#include "faro/shuffle/detail/rereadable.h"

namespace faro::detail {
namespace {

using Reads = std::vector<ParentPartition>;

[[noreturn]] void refuse(const std::string& message) {
  throw Error(ErrorCode::invalid_argument, message);
}

Node with_parents(Context& context, const char* name, std::size_t partitions, FunctionId compute,
                  std::vector<Node> parents) {
  Node node = context.new_node(name, partitions, {compute});
  node->parents = std::move(parents);
  return node;
}

void compute_count(const Compute& compute, Sink&) {
  std::uint64_t count = 0;
  SinkOf counter([&](const Batch& batch) { count += batch.count; });
  compute.read(counter);
  compute.result().append_le(count);
}

void compute_all_parents(const Compute& compute, Sink& out) {
  for (std::size_t parent = 0; parent < compute.parent_count(); ++parent) {
    compute.read(parent, compute.partition(), out);
  }
}

ParentPartition in_union(std::uint32_t partition, std::uint32_t on_left) {
  return partition < on_left ? ParentPartition{0, partition}
                             : ParentPartition{1, partition - on_left};
}

void compute_union(const Compute& compute, Sink& out) {
  const ParentPartition from = in_union(compute.partition(), compute.parent_partitions(0));
  compute.read(from.parent, from.partition, out);
}

Reads in_coalesced(std::uint64_t partition, std::uint32_t before, std::uint32_t after) {
  Reads reads;
  for (auto i = partition * before / after; i < (partition + 1) * before / after; ++i) {
    reads.push_back({0, static_cast<std::uint32_t>(i)});
  }
  return reads;
}

void compute_coalesce(const Compute& compute, Sink& out) {
  for (const ParentPartition from :
       in_coalesced(compute.partition(), compute.parent_partitions(0), compute.partitions())) {
    compute.read(0, from.partition, out);
  }
}

Reads in_crossed(std::uint32_t partition, std::uint32_t on_right) {
  return {{0, partition / on_right}, {1, partition % on_right}};
}

}  // namespace

void check_context(const Context& ours, const Context& theirs) {
  if (&ours != &theirs) refuse("RDDs of two contexts cannot be combined");
}

std::vector<std::uint64_t> partition_sizes(Context& context, const Node& node) {
  std::vector<std::uint64_t> sizes;
  for (const Bytes& result :
       context.run_job(context.new_child(node, "count", {function_id<compute_count>()}))) {
    sizes.push_back(load_le<std::uint64_t>(result.data()));
  }
  return sizes;
}

Node united(Context& context, const Node& left, const Node& right) {
  // As in Spark, an RDD without partitions does not cost the other its partitioner.
  if (left->partitions == 0 || right->partitions == 0) {
    const Node& only = left->partitions == 0 ? right : left;
    Node node = context.new_child(only, "union", {function_id<compute_all_parents>()});
    node->partitioning = only->partitioning;
    return node;
  }
  if (same_partitioning(left->partitioning.get(), right->partitioning.get())) {
    Node node = with_parents(context, "union", left->partitions, function_id<compute_all_parents>(),
                             {left, right});
    node->partitioning = left->partitioning;
    return node;
  }
  Node node = with_parents(context, "union", std::size_t{left->partitions} + right->partitions,
                           function_id<compute_union>(), {left, right});
  node->reads = [on_left = left->partitions](std::uint32_t partition) {
    return Reads{in_union(partition, on_left)};
  };
  return node;
}

Node coalesced(Context& context, const Node& input, std::size_t partitions) {
  if (static_cast<std::int64_t>(partitions) <= 0) {
    refuse(fmt::format("coalesce needs at least 1 partition, not {}",
                       static_cast<std::int64_t>(partitions)));
  }
  Node node =
      with_parents(context, "coalesce", std::min<std::size_t>(partitions, input->partitions),
                   function_id<compute_coalesce>(), {input});
  node->reads = [before = input->partitions, after = node->partitions](std::uint32_t partition) {
    return in_coalesced(partition, before, after);
  };
  return node;
}

Node assume_placed(Context& context, const Node& input,
                   std::shared_ptr<Partitioning> partitioning) {
  if (partitioning && partitioning->partitions != input->partitions) {
    refuse(fmt::format("an RDD of {} partitions cannot have a partitioner of {}", input->partitions,
                       partitioning->partitions));
  }
  Node node =
      context.new_child(input, "assume_partitioned_by", {function_id<compute_all_parents>()});
  node->partitioning = std::move(partitioning);
  return node;
}

Node crossed(Context& context, const Node& left, const Node& right, FunctionId compute) {
  Node node = with_parents(context, "cartesian", std::size_t{left->partitions} * right->partitions,
                           compute, {left, right});
  node->reads = [on_right = right->partitions](std::uint32_t partition) {
    return in_crossed(partition, on_right);
  };
  node->reorders = true;
  return node;
}

Node zipped(Context& context, const Node& left, const Node& right, FunctionId compute) {
  if (left->partitions != right->partitions) {
    refuse(fmt::format("zip needs equal numbers of partitions, not {} and {}", left->partitions,
                       right->partitions));
  }
  check_same_order(context, *left, *right);
  keep_order(context, left);
  keep_order(context, right);
  return with_parents(context, "zip", left->partitions, compute, {left, right});
}

Node indexed(Context& context, const Node& input, FunctionId compute) {
  keep_order(context, input);
  std::vector<Bytes> ranges;
  const auto add = [&](IndexRange range) { ranges.push_back(ship(range, context.plans())); };
  if (input->partitions == 1) {
    add({});
  } else {
    std::int64_t next = 0;
    for (const std::uint64_t size : partition_sizes(context, input)) {
      add({next, next + static_cast<std::int64_t>(size)});
      next += static_cast<std::int64_t>(size);
    }
  }
  return context.new_child(input, "zip_with_index", {compute, {}, by_partition(std::move(ranges))});
}

void IndexRange::check(std::int64_t found_end) const {
  if (end < 0 || found_end == end) return;
  throw Error(ErrorCode::failed,
              "a partition has more or fewer records than zip_with_index counted; make the "
              "functions before it deterministic, or checkpoint their result");
}

void cross_partitions(const Compute& compute, std::size_t left_size, const RecordKernels& right,
                      Pairing& out) {
  const Reads from = in_crossed(compute.partition(), compute.parent_partitions(1));
  Rereadable kept(right, detail::spill_format(compute, right.type()), compute.scope(),
                  "one side of a cartesian product");
  compute.read(1, from[1].partition, kept);
  kept.finish();

  // One left record at a time gives Spark's order. It takes a pass over the disk for each, which
  // only a job that depends on the order pays.
  const std::size_t most_lefts = kept.on_disk() && !detail::is_ordered(compute) ? kMaxBatch : 1;
  PairBuffer pairs(out, compute.scope().cancel);
  std::vector<const void*> lefts;
  SinkOf stream([&](const Batch& batch) {
    pairs.set_backing(batch.backing);
    for (std::size_t next = 0; next < batch.count;) {
      for (lefts.clear(); next < batch.count && lefts.size() < most_lefts; ++next)
        lefts.push_back(record_at(batch, left_size, next));
      kept.pair_with(lefts, pairs);
    }
    pairs.flush();
  });
  compute.read(0, from[0].partition, stream);
}

void zip_partitions(const Compute& compute, std::size_t left_size, std::size_t right_size,
                    Pairing& out) {
  const auto refuse_longer = [](const char* side) {
    refuse(fmt::format(
        "zip needs equal numbers of records in each partition, and the {} RDD has more", side));
  };
  PairBuffer pairs(out, compute.scope().cancel);
  BatchPuller puller(compute, 1);
  Batch rights;
  std::size_t used = 0;
  SinkOf stream([&](const Batch& lefts) {
    pairs.set_backing(lefts.backing);
    for (std::size_t i = 0; i < lefts.count; ++i) {
      if (used == rights.count) {
        pairs.flush();
        rights = puller.next();
        used = 0;
        if (rights.count == 0) refuse_longer("first");
      }
      pairs.add(record_at(lefts, left_size, i), record_at(rights, right_size, used++));
    }
    pairs.flush();
  });
  compute.read(stream);
  if (used < rights.count || puller.next().count > 0) refuse_longer("second");
}

}  // namespace faro::detail
