#include <gtest/gtest.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <optional>
#include <vector>

#include "faro/base/disk.h"
#include "fixtures.h"
#include "support/errors.h"

namespace faro::test {
namespace {

using namespace std::chrono_literals;

Bytes numbered(std::uint32_t number) {
  Bytes message(sizeof number);
  store_le(message.data(), number);
  return message;
}

TEST(Node, AnswersCallsOfAnySize) {
  Peer server;
  Peer client;
  for (const std::size_t size : {std::size_t{0}, std::size_t{1}, kMiB, kMiB + 1, 101 * kMiB}) {
    Bytes message(size);
    for (std::size_t i = 0; i < size; i += 4093) message[i] = static_cast<std::uint8_t>(i % 251);
    EXPECT_TRUE(client.node.call(server.node.address(), message, {}) == message) << size;
  }
}

TEST(Node, GivesEachThreadItsOwnAnswers) {
  Peer peer({}, {.high_water_mark = 1});
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (std::uint32_t thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      for (std::uint32_t i = thread; i < 800; i += 4) {
        EXPECT_EQ(peer.node.call(peer.node.address(), numbered(i), {}), numbered(i));
      }
    });
  }
}

TEST(Node, KeepsPostsAndCallsInOrder) {
  for (const int high_water_mark : {1, 1000}) {
    std::uint32_t in_order = 0;
    const auto count = [&](ByteView message) {
      if (load_le<std::uint32_t>(message.data()) == in_order) ++in_order;
      return numbered(in_order);
    };
    const Node server({}, kSecret, {count}, {}, {.high_water_mark = high_water_mark});
    Peer client({}, {.high_water_mark = high_water_mark});
    for (std::uint32_t i = 0; i < 5000; ++i) client.node.post(server.address(), numbered(i));
    EXPECT_EQ(client.node.call(server.address(), numbered(5000), {}), numbered(5001));
  }
}

TEST(Node, LetsAHandlerPostButNotCall) {
  std::atomic<bool> done = false;
  std::optional<Node> node;
  const auto count_down = [&](ByteView message) {
    const auto left = load_le<std::uint32_t>(message.data());
    if (left > 0) {
      node->post(node->address(), numbered(left - 1));
    } else {
      EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"handler"},
                             [&] { node->call(node->address(), {}, {}); }));
      done = true;
    }
    return Bytes();
  };
  node.emplace(Conf(), kSecret, Node::Services{count_down}, Logger());
  node->post(node->address(), numbered(100));
  EXPECT_TRUE(eventually([&] { return done.load(); }));
}

TEST(Node, PassesOnTheHandlersError) {
  std::atomic<int> warnings = 0;
  const Node server(
      {}, kSecret, {[](ByteView) -> Bytes { throw Error(ErrorCode::bad_data, "no such task"); }},
      [&](LogLevel level, std::string_view) { warnings += level == LogLevel::warn ? 1 : 0; });
  Node client({}, kSecret, {}, {});
  client.post(server.address(), {});
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"no such task"},
                         [&] { client.call(server.address(), {}, {}); }));
  EXPECT_EQ(warnings, 1) << "only the post's error has nowhere else to go";
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"takes no messages"},
                         [&] { client.call(client.address(), {}, {}); }));
}

TEST(Node, ACallEndsWhenItsPeerIsSilentOrGone) {
  Peer server;
  Relay relay(server.node.address());
  relay.silent_up_to = 1000;
  const auto call = [&](Peer& client) { client.node.call(relay.address(), {}, {}); };
  Peer impatient(conf_of({"spark.network.timeout=50ms"}));
  EXPECT_TRUE(fails_with(ErrorCode::io, {"spark.network.timeout"}, [&] { call(impatient); }));

  Peer patient(conf_of({"spark.network.timeout=10000000000s"}));
  const int connections = relay.connections;
  std::jthread killer([&] {
    eventually([&] { return relay.connections > connections; });
    relay.die();
  });
  EXPECT_TRUE(fails_with(ErrorCode::io, {relay.address()}, [&] { call(patient); }));
  killer.join();
  EXPECT_TRUE(fails_with(ErrorCode::io, {"accepts no connection"}, [&] { call(patient); }));
}

TEST(Node, ACallEndsWhenCancelledOrItsPeerIsForgotten) {
  Peer server;
  Relay relay(server.node.address());
  relay.silent_up_to = 1000;
  Peer client(conf_of({"spark.network.timeout=1h"}));
  CancelFlag cancel;
  std::jthread other = once_blocked([&] {
    EXPECT_TRUE(eventually([&] { return relay.connections > 0; }));
    cancel.cancel();
  });
  EXPECT_TRUE(
      fails_with(ErrorCode::cancelled, {}, [&] { client.node.call(relay.address(), {}, cancel); }));
  other.join();
  other = once_blocked([&] { client.node.forget(relay.address()); });
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(
        fails_with(ErrorCode::io, {"dead"}, [&] { client.node.call(relay.address(), {}, {}); }));
  }
}

TEST(Node, ReportsPostsThatMayBeLostAndConnectsAgain) {
  Peer server;
  Relay relay(server.node.address());
  std::atomic<int> reports = 0;
  const auto report = [&](const Address& peer, const Error&) {
    reports += peer == relay.address() ? 1 : 100;
  };
  Node client({}, kSecret, {.on_lost_posts = report}, {});
  client.post(relay.address(), {});
  ASSERT_TRUE(eventually([&] { return server.messages == 1; }));
  relay.cut_after = 0;
  ASSERT_TRUE(eventually([&] { return reports == 1; }));
  relay.cut_after = SIZE_MAX;
  client.call(relay.address(), {}, {});
  EXPECT_EQ(server.messages, 2);
}

TEST(Node, SendsItsLastPostBeforeItEnds) {
  Peer server;
  {
    Peer client;
    client.node.call(server.node.address(), {}, {});
    client.node.post(server.node.address(), {});
  }
  EXPECT_TRUE(eventually([&] { return server.messages == 2; }));
}

TEST(Node, LeavesNoDescriptorBehind) {
  Peer lasting;
  const std::size_t before = open_descriptors();
  for (int i = 0; i < 100; ++i) {
    Peer passing;
    Reader(passing.node, lasting.list(1, 10)).finish();
    Reader(lasting.node, passing.list(1, 10)).finish();
  }
  EXPECT_TRUE(eventually([&] { return open_descriptors() == before; }));
}

TEST(Node, ItsThreadsTakeNoSignals) {
  Peer peer;
  Reader(peer.node, peer.list(1, 10)).finish();
  int takers = 0;
  int threads = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    const std::string status = read_file(task.path() / "status");
    const std::uint64_t blocked =
        std::stoull(status.substr(status.find("SigBlk:") + 7), nullptr, 16);
    takers += (blocked >> (SIGINT - 1) & 1U) == 0 ? 1 : 0;
    ++threads;
  }
  EXPECT_GT(threads, 3);
  EXPECT_EQ(takers, 1);
}

TEST(Node, NamesABadSetting) {
  for (const std::string_view setting :
       {"spark.network.timeout=0", "spark.shuffle.io.connectionTimeout=soon",
        "spark.shuffle.io.maxRetries=-1", "spark.reducer.maxSizeInFlight=1k",
        "spark.faro.network.host=localhost:7077", "spark.network.crypto.enabled=yes"}) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {setting.substr(0, setting.find('='))},
                           [&] { const Peer peer(conf_of({setting})); }));
  }
  for (const Setting& setting : net_settings()) EXPECT_NO_THROW(Conf().check(setting));
}

}  // namespace
}  // namespace faro::test
