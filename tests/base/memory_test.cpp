// Bytes in memory: who may hold them, what holds them, and their checksums.

#include "faro/base/memory.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "faro/base/buffer.h"
#include "faro/base/checksum.h"
#include "faro/base/detail/arena.h"
#include "faro/base/detail/pages.h"
#include "support/errors.h"

namespace faro {
namespace {

constexpr std::size_t kTooMuch = std::numeric_limits<std::size_t>::max();

Bytes counting(std::size_t size) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), std::uint8_t{1});
  return bytes;
}

bool is_aligned(const void* pointer, std::size_t alignment) {
  return reinterpret_cast<std::uintptr_t>(pointer) % alignment == 0;
}

TEST(Budget, AReservationGivesBackWhatItTook) {
  FixedBudget budget(1000, 1000);
  {
    Reservation reservation(budget);
    EXPECT_TRUE(reservation.try_resize(500));
    EXPECT_FALSE(reservation.try_resize(kTooMuch));
    EXPECT_EQ(reservation.size(), 500U);
    EXPECT_TRUE(reservation.try_resize(100));
    EXPECT_EQ(budget.used(), 100U);
  }
  EXPECT_EQ(budget.used(), 0U);
}

TEST(Budget, OneConsumerLeavesRoomForTheNext) {
  FixedBudget budget(1000, 1000);
  Reservation first(budget);
  Reservation second(budget);
  EXPECT_TRUE(first.try_resize(800));
  EXPECT_FALSE(first.try_resize(810));
  EXPECT_TRUE(second.try_resize(160));
}

TEST(Budget, ConsumersThatGrowAndSpillEndWithEqualShares) {
  FixedBudget budget(9000, 9000);
  Reservation early(budget);
  Reservation late(budget);
  ASSERT_TRUE(early.try_resize(7000));
  const auto refill = [](Reservation& reservation) {
    reservation.try_resize(0);
    while (reservation.try_resize(reservation.size() + 10)) continue;
  };
  for (int round = 0; round < 20; ++round) {
    refill(late);
    refill(early);
  }
  EXPECT_NEAR(static_cast<double>(early.size()), 4000, 50);
  EXPECT_NEAR(static_cast<double>(late.size()), 4000, 50);
}

TEST(Budget, OnlyARequiredRequestPassesThePool) {
  FixedBudget budget(kKiB, 2 * kKiB);
  Reservation record(budget);
  EXPECT_FALSE(record.try_resize(2 * kKiB));
  record.require(2 * kKiB, "a record");
  EXPECT_FALSE(Reservation(budget).try_resize(1));
  EXPECT_TRUE(test::fails_with(ErrorCode::out_of_memory,
                               {"3.0 KiB", "a record", "spark.executor.memory"},
                               [&] { record.require(3 * kKiB, "a record"); }));
  EXPECT_EQ(budget.used(), 2 * kKiB);
}

TEST(Budget, NothingPassesTheLimit) {
  FixedBudget budget(1000, 100);
  EXPECT_FALSE(Reservation(budget).try_resize(101));
}

TEST(Pages, AreZeroedAndAligned) {
  for (const std::size_t size : {std::size_t{1}, 2 * kMiB - 1, 2 * kMiB, 2 * kMiB + 1}) {
    const Pages pages(size);
    EXPECT_TRUE(is_aligned(pages.data(), 64));
    EXPECT_TRUE(to_bytes({pages.data(), pages.size()}) == Bytes(size)) << size;
    pages.data()[size - 1] = 1;
  }
  EXPECT_THROW(Pages{kTooMuch}, std::bad_alloc);
}

TEST(PageCache, HandsOutFreedPagesZeroedAgain) {
  PageCache cache(16 * kMiB);
  for (const std::size_t size : {64 * kKiB, 2 * kMiB + 1}) {
    const std::uint8_t* first = nullptr;
    {
      const Pages pages = Pages::for_overwrite(size);
      std::fill_n(pages.data(), size, 1);
      first = pages.data();
    }
    const std::size_t kept = cache.bytes();
    const Pages again(size);
    EXPECT_EQ(again.data(), first);
    EXPECT_EQ(cache.bytes(), kept - size);
    EXPECT_TRUE(to_bytes({again.data(), size}) == Bytes(size)) << size;
  }
}

TEST(PageCache, DropsTheOldestAtItsLimit) {
  PageCache cache(kMiB);
  for (const std::size_t kib : {400U, 300U, 500U, 513U}) {
    const Pages pages(kib * kKiB);
  }
  EXPECT_EQ(cache.bytes(), 800 * kKiB);
}

TEST(Arena, CopiesStayInPlace) {
  const auto text = [](std::size_t index) {
    return std::string(index == 500 ? 3 * kMiB : index, static_cast<char>(index));
  };
  Arena arena;
  std::vector<std::string_view> copies(1000);
  for (std::size_t i = 0; i < copies.size(); ++i) copies[i] = arena.copy(text(i));
  for (std::size_t i = 0; i < copies.size(); ++i) ASSERT_TRUE(copies[i] == text(i)) << i;
  EXPECT_GT(arena.used(), 3 * kMiB);
  EXPECT_LE(arena.used(), arena.capacity());
}

TEST(Arena, AlignsAcrossBlocks) {
  Arena arena;
  for (std::size_t i = 0; i < 300; ++i) {
    const std::size_t alignment = std::size_t{1} << (i % 7);
    ASSERT_TRUE(is_aligned(arena.allocate(i * 101, alignment), alignment)) << i;
  }
}

TEST(Arena, ReusesItsMemoryAfterAReset) {
  Arena arena;
  const auto fill = [&] {
    for (int i = 0; i < 1000; ++i) arena.allocate(100);
    return arena.capacity();
  };
  const std::size_t capacity = fill();
  EXPECT_LT(capacity, 200'000U);
  arena.reset();
  EXPECT_EQ(arena.used(), 0U);
  EXPECT_EQ(fill(), capacity);
}

TEST(Arena, AFailedAllocationChangesNothing) {
  Arena arena;
  arena.allocate(10);
  const std::size_t capacity = arena.capacity();
  EXPECT_THROW(arena.allocate(kTooMuch - kMiB), std::bad_alloc);
  EXPECT_EQ(arena.used(), 10U);
  EXPECT_EQ(arena.capacity(), capacity);
}

TEST(Buffer, KeepsItsContentWhileItGrows) {
  Buffer buffer;
  Bytes expected;
  for (std::size_t size = 0; size < 100; ++size) {
    const Bytes piece = counting(size);
    buffer.append(piece);
    expected.insert(expected.end(), piece.begin(), piece.end());
  }
  EXPECT_EQ(to_bytes(buffer.view()), expected);
  EXPECT_THROW(buffer.room(kTooMuch), std::bad_alloc);
  EXPECT_EQ(to_bytes(buffer.view()), expected);
}

TEST(Buffer, IsWrittenBeforeItsSizeIsKnown) {
  Buffer buffer;
  buffer.append_le<std::uint16_t>(0x0201);
  store_be<std::uint32_t>(buffer.room(1000), 0x03040506);
  buffer.commit(4);
  EXPECT_EQ(to_bytes(buffer.view()), counting(6));
  buffer.drop_front(2);
  buffer.resize(3);
  EXPECT_EQ(to_bytes(buffer.view()), (Bytes{3, 4, 5}));
  buffer.clear();
  EXPECT_TRUE(buffer.empty());
  EXPECT_GE(buffer.capacity(), 1002U);
}

// NOLINTBEGIN(bugprone-use-after-move)
TEST(Memory, AMoveLeavesItsSourceEmpty) {
  Buffer buffers[2];
  buffers[0].append(as_bytes("old"));
  buffers[1].append(as_bytes("new"));
  buffers[0] = std::move(buffers[1]);
  EXPECT_EQ(as_text(buffers[0].view()), "new");
  EXPECT_EQ(buffers[1].capacity(), 0U);

  Pages pages[] = {Pages(1), Pages(2)};
  pages[0] = std::move(pages[1]);
  EXPECT_EQ(pages[0].size(), 2U);
  EXPECT_EQ(pages[1].size(), 0U);

  Arena source;
  const std::string_view kept = source.copy("kept");
  Arena target = std::move(source);
  EXPECT_EQ(source.capacity(), 0U);
  EXPECT_NE(source.allocate(1), target.allocate(1));
  EXPECT_EQ(kept, "kept");
}
// NOLINTEND(bugprone-use-after-move)

TEST(Bytes, NumbersLoadInBothOrdersAtAnyAlignment) {
  const Bytes bytes = counting(9);
  EXPECT_EQ(load_le<std::uint32_t>(&bytes[1]), 0x05040302U);
  EXPECT_EQ(load_be<std::uint16_t>(&bytes[1]), 0x0203U);
  EXPECT_EQ(load_be<std::uint64_t>(&bytes[1]), 0x0203040506070809U);
  EXPECT_EQ(load_be<float>("\xC0\x20\0\0"), -2.5F);
}

TEST(Bytes, ACopyTouchesNoOtherByte) {
  for (std::size_t size = 0; size < 70; ++size) {
    Bytes expected = counting(size);
    Bytes copy(size + 2);
    copy_bytes(&copy[1], expected.data(), size);
    expected.insert(expected.begin(), 0);
    expected.push_back(0);
    EXPECT_EQ(copy, expected);
  }
}

TEST(Bytes, ContainsChecksBothEnds) {
  const Bytes bytes(10);
  const ByteView middle = ByteView(bytes).subspan(2, 4);
  EXPECT_TRUE(detail::contains(middle, &bytes[2], 4));
  EXPECT_TRUE(detail::contains(middle, &bytes[6], 0));
  EXPECT_FALSE(detail::contains(middle, &bytes[1], 2));
  EXPECT_FALSE(detail::contains(middle, &bytes[3], 4));
  EXPECT_FALSE(detail::contains(middle, &bytes[3], kTooMuch));
}

TEST(Checksum, AgreesWithJavaUtilZip) {
  const struct {
    Bytes bytes;
    std::uint32_t adler32;
    std::uint32_t crc32;
    std::uint32_t crc32c;
  } cases[] = {
      {{}, 1, 0, 0},
      {to_bytes(as_bytes("123456789")), 0x091E01DE, 0xCBF43926, 0xE3069283},
      {counting(100'003), 0x50087C95, 0x39D9A382, 0x565C4C5E},
      {Bytes(100'003, 0xFF), 0xAB183329, 0x4E275CB1, 0xAB5B54B9},
  };
  for (const auto& each : cases) {
    const ByteView bytes = each.bytes;
    for (const std::size_t cut : {std::size_t{0}, bytes.size() / 3, bytes.size()}) {
      EXPECT_EQ(adler32(bytes.subspan(cut), adler32(bytes.first(cut))), each.adler32) << cut;
      EXPECT_EQ(crc32(bytes.subspan(cut), crc32(bytes.first(cut))), each.crc32) << cut;
      EXPECT_EQ(crc32c(bytes.subspan(cut), crc32c(bytes.first(cut))), each.crc32c) << cut;
    }
  }
}

}  // namespace
}  // namespace faro
