// What comes over the network, without any socket. An input is a byte for the kind of message, and
// then its frames: for requests and replies, a header and a payload for each of several messages.

#include "core/src/protocol/messages.h"

#include <algorithm>

#include "net/src/block_cursor.h"
#include "net/src/endpoint.h"
#include "net/src/fetch_queue.h"
#include "target.h"

namespace faro::fuzz {
namespace {
namespace messages_target {

enum Kind : std::uint8_t {
  kRequests,
  kReplies,
  kToExecutor,
  kToDriver,
  kBlocksAnswer,
  kHolders,
  kBootstrap,
  kAddress,
  kStream,
  kKinds
};

const Address kPeer = "tcp://127.0.0.1:40123/5f0c2a9be1d47a36";
constexpr std::size_t kCredit = 40;

/// The first byte of a block's key is its size.
class Blocks final : public BlockSource {
  struct Block final : OpenBlock {
    explicit Block(std::uint64_t size) : bytes(size) {}
    std::uint64_t size() const override { return bytes; }
    void read(std::uint64_t offset, MutableByteView into) override {
      require(offset <= bytes && into.size() <= bytes - offset, "a read lies inside its block");
      std::ranges::fill(into, 'x');
    }
    std::uint64_t bytes;
  };

  std::unique_ptr<OpenBlock> open(ByteView key) override {
    return std::make_unique<Block>(to_bytes(key).empty() ? 0 : key[0]);
  }
};

net::FetchQueue new_lane() {
  static const FetchList list{{kPeer},
                              {{0, 9, "\x09"}, {0, 1, ""}, {0, 50, "d"}, {0, 3, "\x05key"}}};
  return {list, {0, 1, 2, 3}};
}

net::Pull ask(net::FetchQueue& queue) {
  const net::FetchQueue::PullSize size = queue.size_pull(kMiB, 64 * kKiB);
  require(size.credit <= kMiB && size.until <= 4, "a pull is within its limits");
  return queue.ask(queue.size_next_run(kCredit));
}

net::Frames frames_of(ByteView header, ByteView payload) {
  net::Frames frames;
  frames.emplace_back(header.data(), header.size());
  if (!payload.empty()) frames.emplace_back(payload.data(), payload.size());
  return frames;
}

void add_parts(Inputs& parts, const net::Frames& frames) {
  parts.push_back(to_bytes(net::view(frames[0])));
  parts.push_back(frames.size() > 1 ? to_bytes(net::view(frames[1])) : Bytes());
}

// Calls `use` with each message, until one is refused.
template <class Message, class Use>
void for_each_message(const Inputs& parts, Message (*decode)(net::Frames), Use use) {
  refuses([&] {
    for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
      const auto decoded = [&] { return decode(frames_of(parts[i], parts[i + 1])); };
      const net::Frames again = net::encode(decoded());
      net::Frames third;
      require(!refuses([&] { third = net::encode(decode(frames_of(net::view(again[0]), {}))); }) &&
                  third[0] == again[0],
              "a message comes back as it was written");
      use(decoded());
    }
  });
}

void check_requests(const Inputs& parts) {
  Blocks blocks;
  std::optional<net::BlockCursor> cursor;
  for_each_message(parts, net::decode_request, [&](net::Request request) {
    net::join_message(std::move(request.payload));
    const auto* pull = std::get_if<net::Pull>(&request.body);
    if (pull == nullptr || (!cursor && !pull->start)) return;
    if (!cursor) cursor.emplace(*pull->start);
    Buffer payload;
    cursor->read(blocks, *pull, payload);
    require(payload.size() <= pull->credit, "a reply keeps to its credit");
  });
}

void check_replies(const Inputs& parts) {
  net::FetchQueue queue = new_lane();
  std::size_t block = 0;
  for_each_message(parts, net::decode_reply, [&](net::Reply reply) {
    if (const auto* failure = std::get_if<net::Failure>(&reply.body)) {
      require(queue.list_index(failure->block) < 4, "a failure names a block of the list");
    }
    if (queue.complete()) return;
    if (std::holds_alternative<net::Restart>(reply.body)) queue.rewind();
    auto* pieces = std::get_if<net::Pieces>(&reply.body);
    if (pieces == nullptr) return;
    ask(queue);
    std::size_t left = reply.payload.empty() ? 0 : reply.payload[0].size();
    queue.accept(std::move(*pieces), std::move(reply.payload));
    while (queue.has_chunk()) {
      const Chunk chunk = queue.take_chunk();
      require(chunk.block == block, "blocks arrive in order");
      block += chunk.last ? 1 : 0;
      left -= to_bytes(chunk.bytes).size();
    }
    queue.free_spent();
    require(left == 0 && queue.held() == 0, "each byte of a reply is handed on once");
  });
}

Bytes stream_of(net::Frames message) {
  return net::join_message(net::with_prefixes(std::move(message)));
}

void check_stream(ByteView input) {
  net::FrameReader reader;
  Bytes again;
  refuses([&] {
    for (ByteView rest = input; !rest.empty();) {
      const MutableByteView room = reader.room();
      require(!room.empty() && room.size() <= net::kMaxFrame, "a frame is within its limits");
      const std::size_t count = std::min({room.size(), rest.size(), std::size_t{rest[0]} + 1});
      copy_bytes(room.data(), rest.data(), count);
      rest = rest.subspan(count);
      const Bytes message = stream_of(reader.fill(count));
      again.insert(again.end(), message.begin(), message.end());
    }
  });
  require(as_text(input).starts_with(as_text(again)), "frames come back as they were written");
}

// Whoever takes a control message believes its indexes and its codes.
void check_meaning(const Failure& failure) {
  require(failure.code >= ErrorCode::failed && failure.code <= ErrorCode::fetch_failed,
          "a failure has a known code");
}

void check_meaning(const ToExecutor& message) {
  const auto* graph = std::get_if<StageGraph>(&message);
  if (graph == nullptr) return;
  require(!graph->nodes.empty(), "a graph has a last node");
  for (const StageNode& node : graph->nodes) {
    for (const std::uint32_t parent : node.parents)
      require(parent < graph->nodes.size(), "a node's parents are in its graph");
  }
}

void check_meaning(const ToDriver& message) {
  const auto* finished = std::get_if<Finished>(&message);
  if (finished != nullptr && finished->failure) check_meaning(*finished->failure);
}

void check_meaning(const BlocksAnswer& answer) {
  if (answer.failure) check_meaning(*answer.failure);
  require(answer.failure || !answer.lists.empty(), "an answer has a list or a failure");
  for (const BlockList& list : answer.lists) {
    for (const BlockList::Block& block : list.blocks)
      require(block.peer < list.peers.size(), "a block's peer is in its answer");
  }
}

template <class Message>
void check_control(ByteView bytes, Message (*decode)(ByteView)) {
  Message message;
  if (refuses([&] { message = decode(bytes); })) return;
  if constexpr (requires { check_meaning(message); }) check_meaning(message);
  const Bytes again = encode(message);
  require(encode(decode(again)) == again, "a message comes back as it was written");
}

void check_address(std::string_view text) {
  net::Endpoint endpoint;
  if (refuses([&] { endpoint = net::Endpoint::parse(text); }, {ErrorCode::invalid_argument}))
    return;
  require(net::Endpoint::parse(endpoint.address()).tcp() == endpoint.tcp(),
          "an address comes back as it was written");
}

void run(ByteView input) {
  switch (take_byte(input) % kKinds) {
    case kRequests: return check_requests(split_parts(input, 2));
    case kReplies: return check_replies(split_parts(input, 2));
    case kToExecutor: return check_control(input, decode_to_executor);
    case kToDriver: return check_control(input, decode_to_driver);
    case kBlocksAnswer: return check_control(input, decode_blocks_answer);
    case kHolders: return check_control(input, decode_holders);
    case kBootstrap: return check_control(input, decode_bootstrap);
    case kStream: return check_stream(input);
    default: return check_address(as_text(input));
  }
}

// A whole fetch, and then the other kinds of message.
void add_network_seeds(Inputs& inputs) {
  Inputs requests;
  Inputs replies;
  Blocks blocks;
  net::BlockCursor cursor({});
  for (net::FetchQueue queue = new_lane(); !queue.complete();) {
    const net::Pull pull = ask(queue);
    Buffer payload;
    const net::Pieces pieces = cursor.read(blocks, pull, payload);
    add_parts(requests, net::encode(net::Request{.id = 1, .body = pull}));
    add_parts(replies, net::encode(net::Reply{1, pieces, frames_of(payload.view(), {})}));
    queue.accept(pieces, frames_of(payload.view(), {}));
  }
  inputs.push_back(make_input({kRequests}, std::exchange(requests, {})));
  inputs.push_back(make_input({kReplies}, std::exchange(replies, {})));

  add_parts(requests, net::encode(net::Request{.body = net::Greeting{.token = "challenge"}}));
  add_parts(requests, net::encode(net::Request{2, net::Call{}, net::split_message({1, 2, 3})}));
  add_parts(replies, net::encode(net::Reply{.body = net::Greeting{.token = "proof"}}));
  add_parts(replies, net::encode(net::Reply{3, net::Failure{ErrorCode::io, "gone", 2}}));
  add_parts(replies, net::encode(net::Reply{3, net::Restart{}}));
  inputs.push_back(make_input({kRequests}, requests));
  inputs.push_back(make_input({kReplies}, replies));
  inputs.push_back(make_input(
      {kStream},
      {stream_of(net::encode(net::Request{2, net::Call{}, net::split_message({1, 2, 3})}))}));
  for (const Address& address : {kPeer, Address("curve://[::1]:1/f")})
    inputs.push_back(make_input({kAddress}, {to_bytes(as_bytes(address))}));
}

Inputs seeds() {
  Inputs inputs;
  add_network_seeds(inputs);
  const Code code{FunctionId(1), {{1, 2}, {}}, by_partition({{3}, {}})};
  const CacheKey key{CacheId(1), 2};
  const CacheSpec cache{key.cache, StorageLevel::memory_only, FunctionId(2)};
  const StageGraph graph{StageId(1),
                         {{RddId(2), 3, code, {1}}, {RddId(1), 3, code, {}, {ShuffleId(1)}, cache}},
                         {{ShuffleId(2), 4, code}}};
  for (const ToExecutor& message : std::initializer_list<ToExecutor>{
           graph, Launch{}, CancelAttempt{}, DropStage{}, DropOutput{}, DropShuffle{},
           ForgetPeer{kPeer}, DropBlocks{}, DropBlocks{key.cache, 1},
           CopyBlock{1, key, cache.level, kPeer}, DropBroadcast{}, Neighbours{kPeer}}) {
    inputs.push_back(make_input({kToExecutor}, {encode(message)}));
  }
  const Failure failure{ErrorCode::fetch_failed, "lost", 1, Failure::Lost{}};
  const Finished finished{
      .result = {1},
      .status = MapStatus{AttemptId(1), kPeer, BlockSizes(std::array<std::uint64_t, 2>{0, 7})},
      .failure = failure,
      .blocks = {{key}},
      .updates = {{RddId(1), 2, true, key.cache, {{SharedId(1), {3}}}}}};
  for (const ToDriver& message : std::initializer_list<ToDriver>{
           Hello{ExecutorId(1), kPeer, "build"}, Heartbeat{}, finished, Copied{}, AskBlocks{},
           AskHolders{}, AskBroadcast{}, AskArgument{}}) {
    inputs.push_back(make_input({kToDriver}, {encode(message)}));
  }
  const Bootstrap bootstrap{ExecutorId(1), 2, kPeer, "secret", Conf().set("a", "b"), {"scratch"}};
  inputs.push_back(
      make_input({kBlocksAnswer},
                 {encode(BlocksAnswer{{{.peers = {kPeer}, .blocks = {{}, {}}}, {}}, failure})}));
  inputs.push_back(make_input({kHolders}, {encode(std::vector<Holder>{{ExecutorId(1), kPeer}})}));
  inputs.push_back(make_input({kBootstrap}, {encode(bootstrap)}));
  return inputs;
}

}  // namespace messages_target
}  // namespace

const Target kMessages{"messages", messages_target::run, messages_target::seeds};

}  // namespace faro::fuzz
