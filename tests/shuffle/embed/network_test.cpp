// Several instances, both kinds of transport, and what a guest must not do to its process.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <filesystem>
#include <thread>

#include "host.h"
#include "support/errors.h"

namespace faro::test {
namespace {

using embed::Reader;

struct Served : Host {
  explicit Served(const std::string& secret = "secret", faro_options options = {})
      : Host({"spark.shuffle.io.maxRetries=0", "spark.reducer.maxSizeInFlight=128k"}, options) {
    faro.serve(secret);
  }
};

void expect_lost(const Host& host, const std::vector<Bytes>& statuses, std::uint32_t map) {
  try {
    read_all(host, statuses);
    ADD_FAILURE() << "no map was lost";
  } catch (const embed::FetchFailed& lost) {
    EXPECT_EQ(lost.map(), map) << lost.what();
    EXPECT_EQ(lost.address(), embed::map_info(statuses[map]).address);
  }
}

TEST(Network, TwoInstancesInOneProcessFetchFromEachOther) {
  const Served one;
  const Served two;
  Rows rows(3);
  const std::vector<Bytes> statuses{rows.commit(one, 0, 900), rows.commit(two, 1, 900)};
  for (const Host* host : {&one, &two}) {
    Reader reader = open_all(*host, statuses);
    EXPECT_TRUE(read_rows(reader) == rows.expected);
    const faro_metrics metrics = reader.metrics();
    EXPECT_EQ(metrics.local_blocks, 3U);
    EXPECT_EQ(metrics.remote_blocks, 3U);
    EXPECT_GT(metrics.remote_bytes, metrics.stored_bytes / 3);
    EXPECT_LT(metrics.remote_bytes, metrics.stored_bytes);
  }
}

TEST(Network, AFetchFailureNamesTheMapAndARerunMendsIt) {
  Served one;
  Served two;
  const auto commit = [](const Host& host, std::uint32_t map) {
    return Rows(2).commit(host, map, 20);
  };
  std::vector<Bytes> statuses{commit(one, 0), commit(two, 1), commit(two, 2)};
  const Partitions expected = read_all(one, statuses);

  two.faro.remove_output(statuses[2]);
  expect_lost(one, statuses, 2);
  expect_lost(two, statuses, 2);
  statuses[2] = commit(one, 2);
  EXPECT_EQ(read_all(one, statuses), expected);

  one.faro.forget_peer(two.faro.address());
  expect_lost(one, statuses, 1);
  statuses[1] = commit(Served(), 1);  // Which is closed at once.
  expect_lost(one, statuses, 1);
}

TEST(Network, OnlyAPeerWithTheSecretGetsThrough) {
  const Served owner;
  const Bytes status = Rows(1).commit(owner, 0, 5);
  expect_lost(Served("another"), {status}, 0);

  Host configured({"spark.authenticate.secret=secret"});
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"spark.authenticate.secret"},
                         [&] { configured.faro.serve("another"); }));
  EXPECT_EQ(faro_serve(Host().faro.get(), nullptr, nullptr), FARO_INVALID_ARGUMENT);
  ASSERT_EQ(faro_serve(configured.faro.get(), nullptr, nullptr), FARO_OK);
  EXPECT_EQ(read_all(configured, {status}).at(0).size(), 5U);
}

TEST(Network, TheTransportComesBeforeTheFirstWriter) {
  Host host;
  Rows(1).commit(host, 0, 1);
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"before"}, [&] { host.faro.serve("s"); }));
}

TEST(Network, CancellingInMidFetchGivesTheMemoryBack) {
  Ledger ledger;
  const Served one("secret", {.memory = ledger.hooks()});
  const Served two;
  Reader reader = open_all(one, {Rows(1).commit(two, 0, 2000)});
  EXPECT_TRUE(reader.next());
  EXPECT_GT(ledger.held, 0U);
  std::thread([&] { reader.cancel(); }).join();
  EXPECT_TRUE(fails_with(ErrorCode::cancelled, {}, [&] { reader.next(); }));
  EXPECT_EQ(ledger.held, 0U);
}

// The host's own transport: it reads from the other instance, some bytes at a time.
class OwnTransport : public testing::Test {
 protected:
  struct Fetch {
    OwnTransport* test;
    std::deque<embed::Block> blocks;
    std::uint64_t offset = 0;
  };

  OwnTransport() {
    const faro_transport table{
        .context = this, .open_fetch = open, .read = read, .close_fetch = [](void* fetch) {
          delete static_cast<Fetch*>(fetch);
        }};
    near.faro.use_transport("near", table);
    far.faro.use_transport("far", table);
    statuses = {rows.commit(far, 0, 50), rows.commit(near, 1, 50), rows.commit(far, 2, 900)};
  }

  static faro_status open(void* context, const faro_block_request* const* blocks, std::size_t count,
                          void** state, faro_error* /*error*/) {
    auto* fetch = new Fetch{static_cast<OwnTransport*>(context)};
    for (const faro_block_request* block : std::span(blocks, count)) {
      EXPECT_STREQ(block->address, "far");
      fetch->blocks.emplace_back(
          fetch->test->far.faro,
          ByteView(static_cast<const std::uint8_t*>(block->key), block->key_size));
    }
    *state = fetch;
    return FARO_OK;
  }

  static faro_status read(void* state, void* into, std::size_t capacity, std::size_t* size,
                          std::int32_t* last, faro_error* error) {
    Fetch& fetch = *static_cast<Fetch*>(state);
    embed::Block& block = fetch.blocks.front();
    MutableByteView bytes(static_cast<std::uint8_t*>(into),
                          std::min<std::size_t>({capacity, 9999, block.size() - fetch.offset}));
    block.read(fetch.offset, bytes);
    // Only the blocks of map 2 are this long.
    if (fetch.offset > 100'000 && !fetch.test->deliver(bytes)) {
      return faro_fail(error, FARO_IO, "the cable is cut");
    }
    *size = bytes.size();
    fetch.offset += bytes.size();
    *last = fetch.offset == block.size() ? 1 : 0;
    if (*last != 0) {
      fetch.blocks.pop_front();
      fetch.offset = 0;
    }
    return FARO_OK;
  }

  Host near;
  Host far;
  Rows rows{2};
  std::vector<Bytes> statuses;
  std::function<bool(MutableByteView&)> deliver = [](MutableByteView&) { return true; };
};

TEST_F(OwnTransport, BringsTheRows) { EXPECT_TRUE(read_all(near, statuses) == rows.expected); }

TEST_F(OwnTransport, ItsErrorLosesTheMap) {
  deliver = [](MutableByteView&) { return false; };
  expect_lost(near, statuses, 2);
  EXPECT_TRUE(fails_with(ErrorCode::fetch_failed, {"map 2", "the cable is cut"},
                         [&] { read_all(near, statuses); }));
}

TEST_F(OwnTransport, AByteThatItChangesLosesTheMap) {
  deliver = [](MutableByteView& bytes) {
    bytes[0] ^= 1;
    return true;
  };
  expect_lost(near, statuses, 2);
}

TEST_F(OwnTransport, CancellingEndsTheWaitForASilentPeer) {
  std::atomic<bool> waiting = false;
  deliver = [&](MutableByteView& bytes) {
    bytes = {};
    waiting = true;
    waiting.notify_one();
    return true;
  };
  Reader reader = open_all(near, statuses);
  const std::jthread other([&] {
    waiting.wait(false);
    reader.cancel();
  });
  EXPECT_TRUE(fails_with(ErrorCode::cancelled, {}, [&] { read_rows(reader); }));
}

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

std::vector<void (*)(int)> signal_handlers() {
  std::vector<void (*)(int)> handlers;
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

TEST(Guest, StartsNoThreadUntilItServesAndLeavesSignalsAndOutputAlone) {
  const std::ptrdiff_t threads = thread_count();
  const auto handlers = signal_handlers();
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  {
    const Host alone;
    embed::Writer writer(alone.faro, {.partitions = 2});
    Rows(2).write(writer, 100);
    writer.spill(1);
    Reader reader = open_all(alone, {writer.commit().map_status});
    reader.next();
    EXPECT_LE(thread_count(), threads);  // That of an earlier test may still have been ending.

    const Served owner;
    EXPECT_GT(thread_count(), threads);
    expect_lost(Served("another"), {Rows(1).commit(owner, 0, 5)}, 0);
    EXPECT_EQ(signal_handlers(), handlers);
  }
  const std::string printed = testing::internal::GetCapturedStdout();
  EXPECT_EQ(printed + testing::internal::GetCapturedStderr(), "");
}

TEST(Guest, AForkedChildDropsAChunkWithoutCallingTheHost) {
  Ledger ledger;
  const Host host({}, {.memory = ledger.hooks()});
  const Bytes status = Rows(1).commit(host, 0, 10);
  std::optional<embed::Chunk> chunk = open_all(host, {status}).next();
  ASSERT_TRUE(chunk);
  const std::size_t held = ledger.held;
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  chunk.reset();
  if (child == 0) _exit(ledger.held == held ? 0 : 1);
  EXPECT_LT(ledger.held, held);
  int outcome = -1;
  ASSERT_EQ(waitpid(child, &outcome, 0), child);
  EXPECT_EQ(outcome, 0);
}

TEST(Guest, AForkWhileItServesDisturbsNeitherProcess) {
  Served owner;
  Rows rows(2);
  const Bytes status = rows.commit(owner, 0, 100);
  embed::Writer unfinished(owner.faro, {.map = 1, .partitions = 2});
  const Partitions first_map = rows.expected;
  rows.write(unfinished, 100);
  unfinished.spill(1);

  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(120);
    bool good =
        fails_with(ErrorCode::invalid_argument, {"fork"}, [&] { unfinished.commit(); }) &&
        fails_with(ErrorCode::invalid_argument, {"fork"}, [&] { owner.faro.remove_shuffle(0); });
    faro_writer_close(unfinished.get());
    faro_close(owner.faro.get());
    try {
      good = good && read_all(Served(), {status}) == first_map;
    } catch (...) {
      good = false;
    }
    _exit(good ? 0 : 1);
  }
  int outcome = -1;
  ASSERT_EQ(waitpid(child, &outcome, 0), child);
  EXPECT_EQ(outcome, 0);
  EXPECT_TRUE(read_all(Served(), {status, unfinished.commit().map_status}) == rows.expected);
}

}  // namespace
}  // namespace faro::test
