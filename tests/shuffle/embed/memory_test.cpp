// What hosts do with their hooks, and from their other threads.
#include <gtest/gtest.h>

#include <thread>

#include "host.h"
#include "support/errors.h"

namespace faro::test {
namespace {

using embed::Reader;
using embed::Writer;

class Memory : public testing::Test {
 protected:
  Writer open() { return {host.faro, {.partitions = 4}}; }
  void expect_intact(Writer& writer) {
    const Bytes status = writer.commit().map_status;
    EXPECT_EQ(writer.metrics().memory_bytes, 0U);
    EXPECT_TRUE(read_all(host, {status}) == rows.expected);
  }
  void expect_nothing_left() const {
    EXPECT_EQ(ledger.held, 0U);
    EXPECT_TRUE(host.files().empty());
  }

  Ledger ledger;
  Host host{{}, {.memory = ledger.hooks()}};
  Rows rows{4};
};

TEST_F(Memory, TheHooksSeeTheRowsOfAWriterAndEachChunkUntilItsRelease) {
  Writer writer = open();
  rows.write(writer, 4000);
  const std::size_t held = ledger.held;
  EXPECT_GT(held, 4'000'000U);
  EXPECT_EQ(writer.metrics().memory_bytes, held);
  EXPECT_EQ(writer.spill(0), 0U);
  const std::size_t released = writer.spill(1);
  EXPECT_GT(released, 3'900'000U);
  EXPECT_EQ(ledger.held, held - released);
  EXPECT_EQ(writer.metrics().spills, 1U);
  EXPECT_GT(writer.metrics().spilled_bytes, 3'900'000U);

  Ledger own;
  std::vector<embed::Chunk> chunks;
  {
    Reader reader = open_all(host, {writer.commit().map_status}, {.memory = own.hooks()});
    while (auto chunk = reader.next()) chunks.push_back(std::move(*chunk));
  }
  EXPECT_GT(own.held, 3'900'000U);
  EXPECT_EQ(ledger.held, 0U);
}

TEST_F(Memory, SpillFromInsideTheHooksRunsWhenTheWriteEnds) {
  Writer writer = open();
  std::size_t calls = 0;
  ledger.on_release = [&] {
    ++calls;
    EXPECT_EQ(writer.spill(SIZE_MAX) + host.faro.spill(SIZE_MAX), 0U);
    EXPECT_EQ(writer.metrics().memory_bytes, ledger.held);
  };
  ledger.on_reserve = [&](std::size_t, bool) {
    ledger.on_release();
    return true;
  };
  for (std::size_t i = 1; i <= 3; ++i) {
    rows.write(writer, 500);
    EXPECT_EQ(writer.metrics().spills, i);
  }
  calls = 0;
  const Bytes status = writer.commit().map_status;
  EXPECT_GT(calls, 0U);
  ledger.on_reserve = nullptr;
  ledger.on_release = nullptr;
  EXPECT_TRUE(read_all(host, {status}) == rows.expected);
}

TEST_F(Memory, TheReserveHookCanSpillAnotherWriterToMakeRoom) {
  ledger.limit = 8 * kMiB;
  ledger.on_reserve = [&](std::size_t bytes, bool) {
    if (ledger.held + bytes > ledger.limit) host.faro.spill(bytes);
    return true;
  };
  Writer idle = open();
  rows.write(idle, 3000);
  EXPECT_EQ(idle.metrics().spills, 0U);
  Writer busy = open();
  Rows(4).write(busy, 3000);
  EXPECT_EQ(idle.metrics().spills, 1U);
  EXPECT_EQ(busy.metrics().spills, 0U);
  expect_intact(idle);
}

TEST_F(Memory, ASecondThreadSpillsThroughoutWritesCommitsAndCloses) {
  std::jthread other([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      host.faro.spill(SIZE_MAX);
      // The pause lets the writer take the lock between two spills.
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  });
  for (int round = 0; round < 5; ++round) {
    rows.expected.clear();
    Writer writer = open();
    while (writer.metrics().spills < 5) rows.write(writer, 5);
    expect_intact(writer);
  }
}

TEST_F(Memory, SpillFromASecondThreadDoesNotWaitForACommit) {
  Writer writer = open();
  rows.write(writer, 500);
  writer.spill(1);
  rows.write(writer, 500);
  std::size_t calls = 0;
  ledger.on_reserve = [&](std::size_t, bool) {
    ++calls;
    std::thread([&] { EXPECT_EQ(writer.spill(SIZE_MAX), 0U); }).join();
    return true;
  };
  const Bytes status = writer.commit().map_status;
  EXPECT_GT(calls, 0U);
  EXPECT_EQ(writer.spill(SIZE_MAX), 0U);
  EXPECT_TRUE(read_all(host, {status}) == rows.expected);
}

TEST_F(Memory, DenyingAllThatIsOptionalOnlyMakesItSpill) {
  ledger.on_reserve = [](std::size_t, bool required) { return required; };
  Writer writer = open();
  rows.write(writer, 6000);
  EXPECT_GE(writer.metrics().spills, 3U);
  EXPECT_LT(writer.metrics().peak_memory_bytes, 3 * kMiB);
  expect_intact(writer);
}

TEST_F(Memory, WhicheverReservationIsDeniedTheRowsAreRightOrNothingIsLeft) {
  std::size_t failures = 0;
  // It ends after a run that asked too seldom to be denied.
  for (std::size_t denied = 0, asked = 0; denied <= asked; ++denied) {
    asked = 0;
    ledger.on_reserve = [&](std::size_t, bool) { return asked++ != denied; };
    rows.expected.clear();
    Bytes status;
    try {
      Writer writer = open();
      rows.write(writer, 200);
      writer.spill(1);
      rows.write(writer, 200);
      status = writer.commit().map_status;
      EXPECT_TRUE(read_all(host, {status}) == rows.expected);
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::out_of_memory) << error.what();
      ++failures;
    }
    if (!status.empty()) host.faro.remove_output(status);
    expect_nothing_left();
  }
  EXPECT_GT(failures, 10U);
}

TEST_F(Memory, WithoutHooksTheLimitHolds) {
  const Host small({}, {.memory_limit = 4 * kMiB});
  Writer writer(small.faro, {.partitions = 4});
  rows.write(writer, 6000);
  const Bytes status = writer.commit().map_status;
  EXPECT_GT(writer.metrics().spills, 0U);
  EXPECT_LE(writer.metrics().peak_memory_bytes, 4 * kMiB);
  EXPECT_TRUE(read_all(small, {status}) == rows.expected);
  EXPECT_TRUE(fails_with(ErrorCode::out_of_memory, {"memory_limit"},
                         [&] { Writer(small.faro, {.partitions = 100'000}); }));
}

TEST_F(Memory, CancellingInMidWriteLeavesNothing) {
  Writer writer = open();
  rows.write(writer, 500);
  writer.spill(1);
  ledger.on_reserve = [&](std::size_t, bool) {
    std::thread([&] { writer.cancel(); }).join();
    return true;
  };
  EXPECT_TRUE(fails_with(ErrorCode::cancelled, {}, [&] { rows.write(writer, 2000); }));
  expect_nothing_left();
  EXPECT_TRUE(fails_with(ErrorCode::cancelled, {}, [&] { writer.commit(); }));
}

TEST_F(Memory, ClosingWithoutACommitLeavesNothing) {
  {
    Writer writer = open();
    rows.write(writer, 500);
    writer.spill(1);
    EXPECT_FALSE(host.files().empty());
  }
  expect_nothing_left();
}

}  // namespace
}  // namespace faro::test
