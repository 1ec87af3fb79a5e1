#include <dlfcn.h>
#include <fcntl.h>
#include <gtest/gtest.h>
#include <netdb.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fixtures.h"
#include "support/errors.h"

// Stands in for the name service, for ZeroMQ too. One name has both loopback addresses, and the
// other only that of IPv6.
extern "C" [[gnu::visibility("default")]] int getaddrinfo(  // NOLINT(readability-inconsistent-*)
    const char* name, const char* service, const addrinfo* hints, addrinfo** found) {
  const std::string_view host = name != nullptr ? name : "";
  if (host == "six.invalid" || host == "both.invalid") {
    if (hints->ai_family == AF_INET && host == "six.invalid") return EAI_NONAME;
    name = hints->ai_family == AF_INET ? "127.0.0.1" : "::1";
  }
  return reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"))(name, service,
                                                                                   hints, found);
}

namespace faro::test {
namespace {

TEST(Connect, ANameLeadsToWhicheverFamilyItsNodeListensOn) {
  ASSERT_EQ(dlsym(RTLD_DEFAULT, "getaddrinfo"), reinterpret_cast<void*>(&getaddrinfo));
  for (const auto& [bound, name] :
       {std::pair("127.0.0.1", "both.invalid"), {"::1", "both.invalid"}, {"::1", "six.invalid"}}) {
    std::optional<Peer> server;
    if (fails_with(ErrorCode::io, {"cannot listen on ::1"}, [&, &bound = bound, &name = name] {
          server.emplace(Conf()
                             .set("spark.faro.network.bindAddress", bound)
                             .set("spark.faro.network.host", name));
        })) {
      GTEST_SKIP() << "this machine has no IPv6";
    }
    EXPECT_EQ(Peer().node.call(server.value().node.address(), {1}, {}), Bytes{1});
  }
}

TEST(Connect, ABrokenHandshakeIsTriedAgainAndLosesNoMessage) {
  for (const std::string_view mode : {kEncrypt.data(), "spark.network.crypto.enabled=false"}) {
    for (const bool resets : {true, false}) {
      Peer server(conf_of({mode}));
      Relay relay(server.node.address());
      relay.closed_up_to = 3;
      relay.resets = resets;
      Peer client;
      client.node.post(relay.address(), {});
      EXPECT_EQ(client.node.call(relay.address(), {1}, {}), Bytes{1});
      EXPECT_EQ(server.messages, 2);
      EXPECT_EQ(relay.connections, 4);
    }
  }
}

TEST(Connect, ResetsAreNotBlamedOnTheSecret) {
  Peer server(conf_of({kEncrypt}));
  Relay relay(server.node.address());
  relay.closed_up_to = 14;
  relay.resets = true;
  Peer client(conf_of({"spark.shuffle.io.retryWait=1ms"}));
  EXPECT_TRUE(fails_with(ErrorCode::io, {"broke in 4 handshakes"},
                         [&] { client.node.call(relay.address(), {}, {}); }));
  FetchList list = server.list(2, 100);
  list.peers = {relay.address()};
  Reader(client.node, list).finish();
}

// UBSan needs a pipe to check an object's type.
#ifndef __SANITIZE_ADDRESS__
TEST(Connect, AReaderWithoutDescriptorsBlamesNoBlock) {
  Peer server;
  rlimit original{};
  getrlimit(RLIMIT_NOFILE, &original);
  for (std::size_t spare = 0; spare < 4; ++spare) {
    Peer client(conf_of({"spark.shuffle.io.maxRetries=0"}));
    const rlimit low{256, original.rlim_max};
    setrlimit(RLIMIT_NOFILE, &low);
    std::vector<int> taken;
    for (int file = 0; (file = open("/dev/null", O_RDONLY)) >= 0;) taken.push_back(file);
    for (const int file : std::span(taken).first(spare)) close(file);
    const auto result = fails_with(ErrorCode::io, {"this process", "Too many open files"},
                                   [&] { Reader(client.node, server.list(1, 10)).finish(); });
    for (const int file : std::span(taken).subspan(spare)) close(file);
    setrlimit(RLIMIT_NOFILE, &original);
    EXPECT_TRUE(result) << spare;
  }
}
#endif

}  // namespace
}  // namespace faro::test
