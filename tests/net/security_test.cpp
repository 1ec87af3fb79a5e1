#include <gtest/gtest.h>

#include <array>
#include <random>

#include "endpoint.h"
#include "fixtures.h"
#include "keys.h"
#include "support/errors.h"
#include "support/temp_dir.h"
#include "wire.h"

namespace faro::test {
namespace {

using namespace std::string_literals;

constexpr std::array<std::string_view, 2> kModes{"spark.network.crypto.enabled=false", kEncrypt};

// A socket of the test's own, which sends whatever it is told to.
struct RawSocket {
  explicit RawSocket(zmq::socket_type type) : socket(net::tcp_socket(context, type, 0)) {}

  // Connects with the right credentials.
  explicit RawSocket(const Address& address) : RawSocket(zmq::socket_type::dealer) {
    const net::Endpoint node = net::Endpoint::parse(address);
    net::Keys(kSecret, node).secure_client(socket);
    socket.connect(node.tcp());
  }

  void send(net::Frames frames) { EXPECT_TRUE(net::try_send(socket, frames)); }

  zmq::context_t context;
  zmq::socket_t socket;
};

net::Frames receive(zmq::socket_t& socket) {
  net::Frames frames;
  EXPECT_TRUE(eventually([&] {
    frames = net::try_receive(socket);
    return !frames.empty();
  }));
  return frames;
}

void expect_service(Peer& server) {
  Peer client;
  EXPECT_NO_THROW(Reader(client.node, server.list(2, 1000)).finish());
}

TEST(Security, AWrongSecretGetsNothingAndIsToldSo) {
  for (const std::string_view mode : kModes) {
    Peer server(conf_of({mode}));
    Peer stranger(conf_of({mode, "spark.shuffle.io.retryWait=1h"}), {}, "another secret");
    stranger.node.post(server.node.address(), {});
    EXPECT_TRUE(fails_with(ErrorCode::io, {"different secrets"},
                           [&] { stranger.node.call(server.node.address(), {}, {}); }));
    EXPECT_TRUE(fails_with(ErrorCode::fetch_failed, {"different secrets"},
                           [&] { Reader(stranger.node, server.list(1, 10)).finish(); }));
    EXPECT_EQ(server.messages, 0);
    EXPECT_EQ(server.blocks.opened, 0);
    expect_service(server);
  }
}

TEST(Security, OneNodesCredentialIsWorthNothingAtAnother) {
  for (const std::string_view mode : kModes) {
    Peer first(conf_of({mode}));
    Peer second(conf_of({mode}));
    net::Endpoint stale = net::Endpoint::parse(first.node.address());
    stale.port = net::Endpoint::parse(second.node.address()).port;
    EXPECT_TRUE(
        fails_with(ErrorCode::io, {"refused"}, [&] { first.node.call(stale.address(), {}, {}); }));
    EXPECT_EQ(second.messages, 0);
  }
}

TEST(Security, KnowingTheServersCurveKeyIsNotEnough) {
  std::atomic<bool> refused = false;
  const Node server(conf_of({kEncrypt}), kSecret, {}, [&](LogLevel, std::string_view message) {
    if (message.starts_with("refused a connection")) refused = true;
  });
  const net::Endpoint node = net::Endpoint::parse(server.address());
  RawSocket client(zmq::socket_type::dealer);
  net::Keys(kSecret, node).secure_client(client.socket);
  std::array<char, 41> public_key{};
  std::array<char, 41> secret_key{};
  ASSERT_EQ(zmq_curve_keypair(public_key.data(), secret_key.data()), 0);
  client.socket.set(zmq::sockopt::curve_publickey, public_key.data());
  client.socket.set(zmq::sockopt::curve_secretkey, secret_key.data());
  client.socket.connect(node.tcp());
  EXPECT_TRUE(eventually([&] { return refused.load(); }));
}

TEST(Security, AListenerGetsNoMessageUntilItProvesTheSecretAndTheVersion) {
  for (const std::uint32_t version : {net::kProtocolVersion, net::kProtocolVersion + 1}) {
    RawSocket listener(zmq::socket_type::router);
    zmq::socket_t zap(listener.context, zmq::socket_type::rep);
    zap.bind("inproc://zeromq.zap.01");
    listener.socket.set(zmq::sockopt::plain_server, true);
    listener.socket.bind("tcp://127.0.0.1:*");
    const Address address = listener.socket.get(zmq::sockopt::last_endpoint) + "/1";
    std::thread impostor([&] {
      net::Frames verdict = receive(zap);
      verdict.resize(2);
      for (const std::string& field : {"200"s, ""s, ""s, ""s}) verdict.emplace_back(field);
      net::try_send(zap, verdict);
      net::Frames hello = receive(listener.socket);
      net::Frames reply =
          net::encode(net::Reply{.body = net::Greeting{version, std::string(32, 'x')}});
      reply.insert(reply.begin(), std::move(hello.at(0)));
      listener.send(std::move(reply));
    });
    Peer client;
    EXPECT_TRUE(fails_with(ErrorCode::io,
                           {version == net::kProtocolVersion ? "did not prove" : "version 2"},
                           [&] { client.node.call(address, {}, {}); }));
    impostor.join();
    EXPECT_TRUE(net::try_receive(listener.socket).empty());
  }
}

TEST(Security, TheWireNeverShowsTheSecretAndWithCurveNoData) {
  constexpr std::string_view kRecord = "a record in the clear";
  for (const std::string_view mode : kModes) {
    Peer server(conf_of({mode}));
    const Relay relay(server.node.address());
    Peer client;
    client.node.call(relay.address(), to_bytes(as_bytes(kRecord)), {});
    EXPECT_EQ(relay.capture().find(kSecret), std::string::npos);
    EXPECT_EQ(relay.capture().find(kRecord) == std::string::npos, mode == kEncrypt);
  }
}

TEST(Security, ADemandForEncryptionBindsBothSides) {
  Peer plain;
  for (const std::string_view demand :
       {kEncrypt.data(), "spark.authenticate.enableSaslEncryption=true", "spark.ssl.enabled=TRUE",
        "spark.network.sasl.serverAlwaysEncrypt=true"}) {
    Peer strict(conf_of({demand}));
    EXPECT_TRUE(fails_with(ErrorCode::io, {"does not encrypt"},
                           [&] { strict.node.call(plain.node.address(), {}, {}); }));
    net::Endpoint downgraded = net::Endpoint::parse(strict.node.address());
    EXPECT_TRUE(std::exchange(downgraded.encrypted, false));
    EXPECT_TRUE(
        fails_with(ErrorCode::io, {}, [&] { plain.node.call(downgraded.address(), {}, {}); }));
    EXPECT_EQ(strict.messages, 0);
  }
}

TEST(Security, OnlyALoopbackAddressMayBePlain) {
  EXPECT_TRUE(Peer().node.address().starts_with("tcp://127.0.0.1:"));
  EXPECT_TRUE(Peer(conf_of({"spark.faro.network.host=worker.invalid"}))
                  .node.address()
                  .starts_with("curve://worker.invalid:"));
  for (const char* good :
       {"tcp://127.0.0.9:1/00000000000000ff", "tcp://[::1]:65535/1000000000000000",
        "curve://worker.invalid:7/0000000000000001"}) {
    EXPECT_EQ(net::Endpoint::parse(good).address(), good);
  }
  for (const char* bad :
       {"", "tcp://192.0.2.1:7/1", "tcp://127.0.0.1.invalid:7/1", "tcp://127.0.0.1:7",
        "tcp://127.0.0.1:65536/1", "ipc://127.0.0.1:7/1", "curve://a.invalid;b.invalid:7/1"}) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {}, [&] { net::Endpoint::parse(bad); }))
        << bad;
  }
}

// ZMTP 3.0's opening, as in ZeroMQ's RFC 23.
std::string zmtp_greeting(std::string_view mechanism) {
  std::string greeting = "\xff\0\0\0\0\0\0\0\0\x7f\x03\0"s.append(mechanism);
  greeting.resize(64);
  return greeting;
}

TEST(Security, HangsUpOnJunk) {
  for (const std::string_view mode : kModes) {
    Peer server(conf_of({mode}));
    const std::string greeting = zmtp_greeting(mode == kEncrypt ? "CURVE" : "PLAIN");
    for (const std::string& junk :
         {"GET / HTTP/1.1\r\nHost: faro\r\n\r\n"s, std::string(100'000, '\xff'),
          std::string(100, '\0'), zmtp_greeting("NULL"), greeting + "\x04\x04junk",
          greeting + "\x06\0\0\0\0\0\x20\0\0"s}) {  // The last declares a frame of 2 MiB.
      EXPECT_TRUE(hangs_up_on(server.node.address(), junk)) << junk.size();
    }
    EXPECT_EQ(server.messages, 0);
    expect_service(server);
  }
}

TEST(Security, SurvivesMalformedMessagesFromAPeer) {
  Peer server;
  RawSocket client(server.node.address());
  std::minstd_rand random(1);
  const net::Pull pull{net::Position{}, server.list(1, 100).blocks[0].key, {16}, 1, 100};
  for (std::uint64_t id = 1; id <= 2000; ++id) {
    net::Frames frames = net::encode(net::Request{.id = id, .body = pull});
    std::string header = frames[0].to_string();
    header[random() % header.size()] = static_cast<char>(random());
    if (id % 10 == 0) header.resize(random() % header.size());
    frames[0].rebuild(header.data(), header.size());
    client.send(std::move(frames));
  }
  client.send(net::encode(net::Request{.id = 5000, .body = net::Call{}, .sender = UINT64_MAX}));
  while (net::decode_reply(receive(client.socket)).id != 5000) {
  }
  expect_service(server);
}

TEST(Security, DropsWhatArrivesOnAConnectionThatWasReplaced) {
  Peer server;
  RawSocket client(server.node.address());
  for (const std::uint64_t connection : {2U, 1U, 2U}) {
    client.send(
        net::encode(net::Request{.id = connection, .body = net::Call{}, .connection = connection}));
  }
  EXPECT_EQ(net::decode_reply(receive(client.socket)).id, 2);
  EXPECT_EQ(net::decode_reply(receive(client.socket)).id, 2);
  EXPECT_EQ(server.messages, 2);
}

TEST(Secret, IsRandomUnlessGiven) {
  EXPECT_NE(application_secret({}), application_secret({}));
  EXPECT_EQ(application_secret(conf_of({"spark.authenticate.secretBitLength=8"})).size(), 64);
  EXPECT_EQ(application_secret(conf_of({"spark.authenticate.secretBitLength=512"})).size(), 128);
  EXPECT_EQ(application_secret(conf_of({"spark.authenticate=true", "spark.authenticate.secret=s3",
                                        "spark.io.encryption.enabled=false",
                                        "spark.network.crypto.keyLength=256"})),
            "s3");
}

TEST(Secret, ComesFromAFileHoweverItWasSaved) {
  const TempDir dir;
  const auto from = [&](std::string_view content) {
    return application_secret(
        Conf().set("spark.authenticate.secret.file", dir.write("f", content)));
  };
  for (const char* saved : {"s3", "s3\n", "s3\r\n\r\n", "\xEF\xBB\xBFs3\r\n"}) {
    EXPECT_EQ(from(saved), "s3");
  }
  EXPECT_EQ(from("a\0\xff"s), "6100ff");
  for (const std::string& bad : {"\n"s, std::string(kMiB, 'x')}) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"secret.file"}, [&] { from(bad); }));
  }
  Conf conf;
  conf.set("spark.authenticate.secret.file", dir / "missing");
  EXPECT_TRUE(
      fails_with(ErrorCode::io, {"secret.file", "missing"}, [&] { application_secret(conf); }));
  conf.set("spark.authenticate.secret.driver.file", dir.write("driver", "s4"));
  EXPECT_EQ(application_secret(conf), "s4");
}

TEST(Secret, RefusesADemandThatCannotBeMetWithoutShowingTheSecret) {
  for (const std::string_view demand :
       {"spark.io.encryption.enabled=true", "spark.io.encryption.enabled=1",
        "spark.ssl.rpc.enabled=true", "spark.network.crypto.cipher=AES/GCM/NoPadding",
        "spark.network.crypto.enable=true", "spark.authenticate.secrets=hunter2",
        "spark.authenticate.secret.executor.file=f", "spark.authenticate.secret.file=f"}) {
    try {
      application_secret(conf_of({kEncrypt, "spark.authenticate.secret=hunter2", demand}));
      ADD_FAILURE() << demand;
    } catch (const Error& error) {
      const std::string_view message = error.what();
      EXPECT_NE(message.find(demand.substr(0, demand.find('='))), std::string::npos) << message;
      EXPECT_EQ(message.find("hunter2"), std::string::npos) << message;
    }
  }
}

}  // namespace
}  // namespace faro::test
