#include "wire.h"

namespace faro {
namespace {

using wire::length;

void write(capnp::List<capnp::Data>::Builder out, const std::vector<Bytes>& blobs) {
  for (unsigned i = 0; i < out.size(); ++i) out.set(i, wire::blob(blobs[i]));
}

std::vector<Bytes> read(capnp::List<capnp::Data>::Reader in) {
  std::vector<Bytes> blobs;
  for (const auto blob : in) blobs.push_back(wire::bytes_of(blob));
  return blobs;
}

void write(control::Code::Builder out, const Code& code) {
  out.setFunction(code.function.value);
  write(out.initArguments(length(code.arguments)), code.arguments);
  if (const PartitionArguments& each = code.partition_arguments)
    write(out.initPartitionArguments(length(*each)), *each);
}

Code read(control::Code::Reader in) {
  Code code{FunctionId(in.getFunction()), read(in.getArguments())};
  if (in.hasPartitionArguments())
    code.partition_arguments = by_partition(read(in.getPartitionArguments()));
  return code;
}

void write(control::PlanNode::Builder out, const PlanNode& node) {
  out.setId(node.id.value);
  out.setPartitions(node.partitions);
  write(out.initCompute(), node.compute);
  out.setParents(kj::arrayPtr(node.parents.data(), node.parents.size()));
  auto shuffles = out.initShuffles(length(node.shuffles));
  for (unsigned i = 0; i < shuffles.size(); ++i) shuffles.set(i, node.shuffles[i].value);
  out.setAccumulates(node.accumulates);
  out.setWithheld(node.withheld);
  out.setOrdered(node.ordered);
  out.setSortedByHash(node.sorted_by_hash);
  out.setArgumentTicket(node.argument_ticket);
  if (!node.cache) return;
  auto cache = out.initCache();
  cache.setId(node.cache->id.value);
  cache.setLevel(static_cast<std::uint8_t>(node.cache->level));
  cache.setKernels(node.cache->kernels.value);
}

PlanNode read(control::PlanNode::Reader in) {
  PlanNode node{RddId(in.getId()), in.getPartitions(), read(in.getCompute())};
  for (const std::uint32_t parent : in.getParents()) node.parents.push_back(parent);
  for (const std::uint32_t shuffle : in.getShuffles()) node.shuffles.emplace_back(shuffle);
  node.accumulates = in.getAccumulates();
  node.withheld = in.getWithheld();
  node.ordered = in.getOrdered();
  node.sorted_by_hash = in.getSortedByHash();
  node.argument_ticket = in.getArgumentTicket();
  if (in.hasCache()) {
    const auto cache = in.getCache();
    node.cache = {CacheId(cache.getId()), static_cast<StorageLevel>(cache.getLevel()),
                  FunctionId(cache.getKernels())};
  }
  return node;
}

void write(control::StagePlan::Builder out, const StagePlan& plan) {
  out.setStage(plan.stage.value);
  auto nodes = out.initNodes(length(plan.nodes));
  for (unsigned i = 0; i < nodes.size(); ++i) write(nodes[i], plan.nodes[i]);
  if (!plan.output) return;
  auto output = out.initOutput();
  output.setShuffle(plan.output->shuffle.value);
  output.setPartitions(plan.output->partitions);
  write(output.initRouter(), plan.output->router);
}

StagePlan read(control::StagePlan::Reader in) {
  StagePlan plan{StageId(in.getStage())};
  for (const auto node : in.getNodes()) plan.nodes.push_back(read(node));
  wire::expect(!plan.nodes.empty());
  for (const PlanNode& node : plan.nodes) {
    for (const std::uint32_t parent : node.parents) wire::expect(parent < plan.nodes.size());
  }
  if (in.hasOutput()) {
    const auto output = in.getOutput();
    plan.output = {ShuffleId(output.getShuffle()), output.getPartitions(),
                   read(output.getRouter())};
  }
  return plan;
}

}  // namespace

const Bytes& argument_at(const PartitionArguments& arguments, std::uint32_t partition) {
  if (!arguments || partition >= arguments->size()) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("the node's partition_arguments have none for partition {}", partition));
  }
  const Bytes& argument = (*arguments)[partition];
  wire::blob(argument);
  return argument;
}

Bytes encode(const ToExecutor& message) {
  return wire::build<control::ToExecutor>([&](control::ToExecutor::Builder out) {
    std::visit(
        Overloaded{[&](const StagePlan& plan) { write(out.initPlan(), plan); },
                   [&](const Launch& launch) {
                     auto fields = out.initLaunch();
                     fields.setStage(launch.stage.value);
                     fields.setAttempt(launch.attempt.value);
                     fields.setFirst(launch.partitions.first);
                     fields.setCount(launch.partitions.count);
                   },
                   [&](const CancelAttempt& cancel) { out.setCancel(cancel.attempt.value); },
                   [&](const DropStage& drop) { out.setDropStage(drop.stage.value); },
                   [&](const DropOutput& drop) { wire::write(out.initDropOutput(), drop.output); },
                   [&](const DropShuffle& drop) { out.setDropShuffle(drop.shuffle.value); },
                   [&](const ForgetPeer& forget) { out.setForgetPeer(forget.address); },
                   [&](const DropBlocks& drop) {
                     if (!drop.partition) return out.setDropCache(drop.cache.value);
                     wire::write(out.initDropBlock(), {drop.cache, *drop.partition});
                   },
                   [&](const CopyBlock& copy) {
                     auto fields = out.initCopyBlock();
                     fields.setTicket(copy.ticket);
                     wire::write(fields.initKey(), copy.key);
                     fields.setLevel(static_cast<std::uint8_t>(copy.level));
                     fields.setFrom(copy.from);
                   },
                   [&](const DropBroadcast& drop) { out.setDropBroadcast(drop.id.value); }},
        message);
  });
}

ToExecutor decode_to_executor(ByteView bytes) {
  using In = control::ToExecutor;
  return wire::parse<In>(bytes, [](In::Reader in) -> ToExecutor {
    switch (in.which()) {
      case In::PLAN: return read(in.getPlan());
      case In::LAUNCH: {
        const auto fields = in.getLaunch();
        return Launch{StageId(fields.getStage()),
                      AttemptId(fields.getAttempt()),
                      {fields.getFirst(), fields.getCount()}};
      }
      case In::CANCEL: return CancelAttempt{AttemptId(in.getCancel())};
      case In::DROP_STAGE: return DropStage{StageId(in.getDropStage())};
      case In::DROP_OUTPUT: return DropOutput{wire::read(in.getDropOutput())};
      case In::DROP_SHUFFLE: return DropShuffle{ShuffleId(in.getDropShuffle())};
      case In::FORGET_PEER: return ForgetPeer{wire::text_of(in.getForgetPeer())};
      case In::DROP_CACHE: return DropBlocks{CacheId(in.getDropCache())};
      case In::DROP_BLOCK: {
        const CacheKey key = wire::read(in.getDropBlock());
        return DropBlocks{key.cache, key.partition};
      }
      case In::COPY_BLOCK: {
        const auto fields = in.getCopyBlock();
        return CopyBlock{fields.getTicket(), wire::read(fields.getKey()),
                         static_cast<StorageLevel>(fields.getLevel()),
                         wire::text_of(fields.getFrom())};
      }
      case In::DROP_BROADCAST: return DropBroadcast{SharedId(in.getDropBroadcast())};
    }
    throw Error(ErrorCode::bad_data, "an executor got a message of an unknown kind");
  });
}

Bytes encode(const Bootstrap& message) {
  return wire::build<control::Bootstrap>([&](control::Bootstrap::Builder out) {
    out.setExecutor(message.executor.value);
    out.setCores(message.cores);
    out.setDriver(message.driver);
    out.setSecret(wire::blob(as_bytes(message.secret)));
    const std::vector<Conf::Entry> entries = message.conf.entries();
    auto settings = out.initSettings(length(entries));
    for (unsigned i = 0; i < settings.size(); ++i) {
      settings[i].setKey(entries[i].key);
      settings[i].setValue(wire::blob(as_bytes(entries[i].value)));
      settings[i].setSource(entries[i].source);
    }
    auto parents = out.initScratchParents(length(message.scratch_parents));
    for (unsigned i = 0; i < parents.size(); ++i) parents.set(i, message.scratch_parents[i]);
    auto stale = out.initStaleFolders(length(message.stale_folders));
    for (unsigned i = 0; i < stale.size(); ++i) stale.set(i, message.stale_folders[i]);
    out.setDriverHost(message.driver_host);
    auto words = out.initCommandLine(length(message.command_line));
    for (unsigned i = 0; i < words.size(); ++i) words.set(i, message.command_line[i]);
  });
}

Bootstrap decode_bootstrap(ByteView bytes) {
  using wire::text_of;
  return wire::parse<control::Bootstrap>(bytes, [](control::Bootstrap::Reader in) {
    Bootstrap message{ExecutorId(in.getExecutor()), in.getCores(), text_of(in.getDriver()),
                      text_of(in.getSecret())};
    try {
      for (const auto setting : in.getSettings()) {
        message.conf.set(text_of(setting.getKey()), text_of(setting.getValue()),
                         text_of(setting.getSource()));
      }
    } catch (const Error&) {
      wire::expect(false);
    }
    for (const auto parent : in.getScratchParents())
      message.scratch_parents.push_back(text_of(parent));
    for (const auto folder : in.getStaleFolders()) message.stale_folders.push_back(text_of(folder));
    message.driver_host = text_of(in.getDriverHost());
    for (const auto word : in.getCommandLine()) message.command_line.push_back(text_of(word));
    return message;
  });
}

}  // namespace faro
