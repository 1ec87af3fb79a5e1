#include "faro/shuffle/detail/metric_fields.h"
#include "protocol/wire.h"

namespace faro {
namespace {

using In = control::ToDriver;
using wire::length;
using wire::text_of;

void write(control::Failure::Builder out, const Failure& failure) {
  constexpr std::size_t kLongestMessage = 64 * kKiB;
  out.setCode(static_cast<std::uint8_t>(failure.code));
  out.setMessage(
      wire::blob(as_bytes(std::string_view(failure.message).substr(0, kLongestMessage))));
  out.setPartition(failure.partition);
  out.setWantsWholeGraph(failure.wants_whole_graph);
  out.setPreempted(failure.preempted);
  if (!failure.lost) return;
  wire::write(out.initLostOutput(), failure.lost->output);
  out.setLostMap(failure.lost->map);
}

Failure read(control::Failure::Reader in) {
  // A user's function can throw an Error of any code.
  const auto code = static_cast<ErrorCode>(in.getCode());
  const bool known = code >= ErrorCode::failed && code <= ErrorCode::fetch_failed;
  Failure failure{known ? code : ErrorCode::failed, text_of(in.getMessage()), in.getPartition()};
  if (in.hasLostOutput()) failure.lost = {wire::read(in.getLostOutput()), in.getLostMap()};
  failure.wants_whole_graph = in.getWantsWholeGraph();
  failure.preempted = in.getPreempted();
  return failure;
}

void write(control::BlockNews::Builder out, const BlockNews& news) {
  wire::write(out.initKey(), news.key);
  out.setHolder(news.holder.value);
  out.setPresent(news.present);
}

BlockNews read(control::BlockNews::Reader in) {
  return {wire::read(in.getKey()), ExecutorId(in.getHolder()), in.getPresent()};
}

void write(control::PartitionUpdates::Builder out, const PartitionUpdates& part) {
  out.setNode(part.node.value);
  out.setPartition(part.partition);
  out.setWhole(part.whole);
  out.setKept(part.kept_in.has_value());
  out.setKeptIn(part.kept_in.value_or(CacheId()).value);
  auto updates = out.initUpdates(length(part.updates));
  for (unsigned i = 0; i < updates.size(); ++i) {
    updates[i].setAccumulator(part.updates[i].first.value);
    updates[i].setValue(wire::blob(part.updates[i].second));
  }
}

PartitionUpdates read(control::PartitionUpdates::Reader in) {
  PartitionUpdates part{RddId(in.getNode()), in.getPartition(), in.getWhole()};
  if (in.getKept()) part.kept_in = CacheId(in.getKeptIn());
  for (const auto update : in.getUpdates())
    part.updates.emplace_back(SharedId(update.getAccumulator()), wire::bytes_of(update.getValue()));
  return part;
}

void write(In::Finished::Builder out, const Finished& finished) {
  out.setAttempt(finished.attempt.value);
  auto metrics = out.initMetrics(length(kMetricFields));
  for (unsigned i = 0; i < metrics.size(); ++i)
    metrics.set(i, finished.metrics.*kMetricFields[i].member);
  out.setResult(wire::blob(finished.result));
  if (finished.failure) write(out.initFailure(), *finished.failure);
  auto blocks = out.initBlocks(length(finished.blocks));
  for (unsigned i = 0; i < blocks.size(); ++i) write(blocks[i], finished.blocks[i]);
  auto updates = out.initUpdates(length(finished.updates));
  for (unsigned i = 0; i < updates.size(); ++i) write(updates[i], finished.updates[i]);
  if (finished.status) out.setStatus(wire::blob(finished.status->encode()));
}

Finished read(In::Finished::Reader in) {
  Finished finished{.attempt = AttemptId(in.getAttempt()),
                    .result = wire::bytes_of(in.getResult())};
  const auto metrics = in.getMetrics();
  wire::expect(metrics.size() <= kMetricFields.size());
  for (unsigned i = 0; i < metrics.size(); ++i)
    finished.metrics.*kMetricFields[i].member = metrics[i];
  if (in.hasFailure()) finished.failure = read(in.getFailure());
  for (const auto news : in.getBlocks()) finished.blocks.push_back(read(news));
  for (const auto part : in.getUpdates()) finished.updates.push_back(read(part));
  if (in.hasStatus()) finished.status = MapStatus::decode(as_bytes(text_of(in.getStatus())));
  return finished;
}

void write(control::BlockList::Builder out, const BlockList& list) {
  auto peers = out.initPeers(length(list.peers));
  for (unsigned i = 0; i < peers.size(); ++i) peers.set(i, list.peers[i]);
  auto locations = out.initLocations(length(list.locations));
  for (unsigned i = 0; i < locations.size(); ++i)
    locations.set(i, wire::blob(as_bytes(list.locations[i])));
  auto blocks = out.initBlocks(length(list.blocks));
  for (unsigned i = 0; i < blocks.size(); ++i) {
    auto block = blocks[i];
    block.setAttempt(list.blocks[i].attempt.value);
    block.setMap(list.blocks[i].map);
    block.setPeer(list.blocks[i].peer);
    block.setSize(list.blocks[i].size);
  }
  out.setFormat(static_cast<std::uint16_t>(list.type.format));
  out.setSchemaDigest(list.type.schema_digest);
}

BlockList read(control::BlockList::Reader in) {
  BlockList list;
  for (const auto peer : in.getPeers()) list.peers.push_back(text_of(peer));
  for (const auto location : in.getLocations()) list.locations.emplace_back(text_of(location));
  for (const auto block : in.getBlocks()) {
    wire::expect(block.getPeer() < list.peers.size());
    list.blocks.push_back(
        {AttemptId(block.getAttempt()), block.getMap(), block.getPeer(), block.getSize()});
  }
  list.type = {static_cast<RowFormat>(in.getFormat()), in.getSchemaDigest()};
  return list;
}

}  // namespace

Failure current_failure() {
  try {
    throw;
  } catch (const LostMapOutput& error) {
    return {.code = error.code(), .message = error.what(), .lost = {{error.output(), error.map()}}};
  } catch (const OmittedNode& error) {
    return {.code = error.code(), .message = error.what(), .wants_whole_graph = true};
  } catch (...) {
    const Error error = current_error();
    return {error.code(), error.what()};
  }
}

Bytes encode(const ToDriver& message) {
  return wire::build<In>([&](In::Builder out) {
    std::visit(
        Overloaded{[&](const Hello& hello) {
                     auto fields = out.initHello();
                     fields.setExecutor(hello.executor.value);
                     fields.setAddress(hello.address);
                     fields.setFingerprint(hello.fingerprint);
                     fields.setHostName(hello.host_name);
                   },
                   [&](const Finished& finished) { write(out.initFinished(), finished); },
                   [&](const Heartbeat& beat) { out.setHeartbeat(beat.executor.value); },
                   [&](const Copied& copied) {
                     auto fields = out.initCopied();
                     fields.setTicket(copied.ticket);
                     write(fields.initBlock(), copied.block);
                   },
                   [&](const AskHolders& ask) { wire::write(out.initAskHolders(), ask.key); },
                   [&](const AskBroadcast& ask) {
                     auto fields = out.initAskBroadcast();
                     fields.setId(ask.id.value);
                     fields.setOffset(ask.offset);
                   },
                   [&](const AskArgument& ask) {
                     auto fields = out.initAskArgument();
                     fields.setTicket(ask.ticket);
                     fields.setPartition(ask.partition);
                   },
                   [&](const AskBlocks& ask) {
                     auto fields = out.initAskBlocks();
                     fields.setShuffle(ask.shuffle.value);
                     fields.setPartition(ask.partition);
                     fields.setWanted(ask.wanted);
                     fields.setFirstMap(ask.maps.first);
                     fields.setMaps(ask.maps.count);
                   }},
        message);
  });
}

ToDriver decode_to_driver(ByteView bytes) {
  return wire::parse<In>(bytes, [](In::Reader in) -> ToDriver {
    switch (in.which()) {
      case In::HELLO: {
        const auto fields = in.getHello();
        return Hello{ExecutorId(fields.getExecutor()), text_of(fields.getAddress()),
                     text_of(fields.getFingerprint()), text_of(fields.getHostName())};
      }
      case In::FINISHED: return read(in.getFinished());
      case In::HEARTBEAT: return Heartbeat{ExecutorId(in.getHeartbeat())};
      case In::COPIED: return Copied{in.getCopied().getTicket(), read(in.getCopied().getBlock())};
      case In::ASK_HOLDERS: return AskHolders{wire::read(in.getAskHolders())};
      case In::ASK_BROADCAST:
        return AskBroadcast{SharedId(in.getAskBroadcast().getId()),
                            in.getAskBroadcast().getOffset()};
      case In::ASK_ARGUMENT:
        return AskArgument{in.getAskArgument().getTicket(), in.getAskArgument().getPartition()};
      case In::ASK_BLOCKS:
        return AskBlocks{ShuffleId(in.getAskBlocks().getShuffle()),
                         in.getAskBlocks().getPartition(),
                         in.getAskBlocks().getWanted(),
                         {in.getAskBlocks().getFirstMap(), in.getAskBlocks().getMaps()}};
    }
    throw Error(ErrorCode::bad_data, "the driver got a message of an unknown kind");
  });
}

Bytes encode(const std::vector<Holder>& message) {
  return wire::build<control::Holders>([&](control::Holders::Builder out) {
    auto holders = out.initHolders(length(message));
    for (unsigned i = 0; i < holders.size(); ++i) {
      holders[i].setExecutor(message[i].executor.value);
      holders[i].setAddress(message[i].address);
    }
  });
}

std::vector<Holder> decode_holders(ByteView bytes) {
  return wire::parse<control::Holders>(bytes, [](control::Holders::Reader in) {
    std::vector<Holder> holders;
    for (const auto holder : in.getHolders())
      holders.push_back({ExecutorId(holder.getExecutor()), text_of(holder.getAddress())});
    return holders;
  });
}

Bytes encode(const BlocksAnswer& message) {
  return wire::build<control::BlocksAnswer>([&](control::BlocksAnswer::Builder out) {
    auto lists = out.initLists(length(message.lists));
    for (unsigned i = 0; i < lists.size(); ++i) write(lists[i], message.lists[i]);
    if (message.failure) write(out.initFailure(), *message.failure);
  });
}

BlocksAnswer decode_blocks_answer(ByteView bytes) {
  return wire::parse<control::BlocksAnswer>(bytes, [](control::BlocksAnswer::Reader in) {
    BlocksAnswer answer;
    for (const auto list : in.getLists()) answer.lists.push_back(read(list));
    if (in.hasFailure()) answer.failure = read(in.getFailure());
    wire::expect(answer.failure || !answer.lists.empty());
    return answer;
  });
}

}  // namespace faro
