// Arrays that are built here, so that the sanitizers see them. pyarrow_types.py has PyArrow's own.
#include <gtest/gtest.h>

#include <deque>
#include <random>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "faro/shuffle/detail/arrow_abi.h"
#include "host.h"
#include "support/errors.h"
#include "support/paths.h"

namespace faro::test {
namespace {

using embed::Writer;

bool is_large(std::string_view format) { return format == "U" || format.ends_with('L'); }
bool is_list(std::string_view format) { return format == "+l" || format == "+L"; }
bool is_list_view(std::string_view format) { return format.starts_with("+v"); }

// One value as text, by the rules of the Arrow columnar format.
std::string show(const ArrowSchema& schema, const ArrowArray& array, std::int64_t index) {
  const std::string_view format = schema.format;
  const std::int64_t slot = array.offset + index;
  const auto bytes = [&](int buffer) { return static_cast<const char*>(array.buffers[buffer]); };
  const auto bit = [&](int buffer) { return (bytes(buffer)[slot / 8] >> slot % 8 & 1) != 0; };
  const auto number = [&](int buffer, std::int64_t at) -> std::int64_t {
    if (is_large(format)) return load_le<std::int64_t>(bytes(buffer) + 8 * at);
    return load_le<std::int32_t>(bytes(buffer) + 4 * at);
  };
  if (format == "n" || (array.null_count != 0 && !bit(0))) return "null";
  if (format == "b") return bit(1) ? "true" : "false";
  if (format == "i") return std::to_string(number(1, slot));
  if (format == "w:3") return {bytes(1) + 3 * slot, 3};
  if (format == "u" || format == "U") {
    return {bytes(2) + number(1, slot), bytes(2) + number(1, slot + 1)};
  }
  if (format == "vu") {
    const auto size = static_cast<std::size_t>(number(1, 4 * slot));
    if (size <= 12) return {bytes(1) + 16 * slot + 4, size};
    return {bytes(2 + static_cast<int>(number(1, 4 * slot + 2))) + number(1, 4 * slot + 3), size};
  }
  std::string text = "[";
  if (format == "+s") {
    for (std::int64_t i = 0; i < schema.n_children; ++i) {
      text += show(*schema.children[i], *array.children[i], slot) + ",";
    }
    return text + "]";
  }
  const std::int64_t start = format == "+w:2" ? 2 * slot : number(1, slot);
  std::int64_t end = start + 2;
  if (is_list(format)) end = number(1, slot + 1);
  if (is_list_view(format)) end = start + number(2, slot);
  for (std::int64_t i = start; i < end; ++i) {
    text += show(*schema.children[0], *array.children[0], i) + ",";
  }
  return text + "]";
}

class Arrow : public testing::Test {
 protected:
  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_()) % limit; }

  ArrowSchema& type(const char* format, std::vector<ArrowSchema*> children = {},
                    const char* name = "x") {
    std::vector<ArrowSchema*>& kept = schema_lists_.emplace_back(std::move(children));
    return schemas_.emplace_back(ArrowSchema{.format = format,
                                             .name = name,
                                             .n_children = std::ssize(kept),
                                             .children = kept.data(),
                                             .release = [](ArrowSchema*) { ADD_FAILURE(); }});
  }

  ArrowSchema& random_type(int depth) {
    static constexpr std::array kLeaves{"n", "b", "i", "w:3", "u", "U", "vu"};
    static constexpr std::array kLists{"+l", "+L", "+vl", "+vL", "+w:2"};
    if (depth == 0 || below(4) == 0) return type(kLeaves.at(below(kLeaves.size())));
    if (below(2) == 0) return type(kLists.at(below(kLists.size())), {&random_type(depth - 1)});
    return type("+s", {&random_type(depth - 1), &random_type(depth - 1)});
  }

  // It has an offset, and some or no nulls.
  ArrowArray& random_array(const ArrowSchema& schema, std::int64_t length) {
    const std::string_view format = schema.format;
    ArrowArray array{
        .length = length, .offset = below(11), .release = [](ArrowArray*) { ADD_FAILURE(); }};
    const std::int64_t slots = array.offset + length;
    std::vector<const void*>& buffers = buffer_lists_.emplace_back();
    array.null_count = -below(2);
    if (format != "n") buffers.push_back(array.null_count == 0 ? nullptr : noise((slots + 7) / 8));

    std::int64_t elements = format == "+w:2" ? 2 * slots : slots;
    if (format == "b") buffers.push_back(noise((slots + 7) / 8));
    if (format == "i" || format == "w:3") buffers.push_back(noise(slots * (format == "i" ? 4 : 3)));
    if (format == "u" || format == "U" || is_list(format)) {
      std::vector<std::int64_t> offsets{below(3)};
      for (std::int64_t i = 0; i < slots; ++i) offsets.push_back(offsets.back() + below(4));
      elements = offsets.back();
      buffers.push_back(numbers(offsets, is_large(format)));
      if (!is_list(format)) buffers.push_back(noise(elements));
    }
    if (is_list_view(format)) {
      elements = 20;
      for (const std::int64_t limit : {17, 4}) {
        std::vector<std::int64_t> values(slots);
        for (std::int64_t& value : values) value = below(limit);
        buffers.push_back(numbers(values, is_large(format)));
      }
    }
    if (format == "vu") {
      std::vector<std::int64_t> views;
      for (std::int64_t i = 0; i < slots; ++i)
        views.insert(views.end(), {below(30), i, below(2), below(9)});
      buffers.insert(buffers.end(),
                     {numbers(views, false), noise(40), noise(40), numbers({40, 40}, true)});
    }

    std::vector<ArrowArray*>& children = array_lists_.emplace_back();
    for (std::int64_t i = 0; i < schema.n_children; ++i) {
      children.push_back(&random_array(*schema.children[i], elements));
    }
    array.n_buffers = std::ssize(buffers);
    array.buffers = buffers.data();
    array.n_children = schema.n_children;
    array.children = children.data();
    return arrays_.emplace_back(array);
  }

  const void* noise(std::int64_t size) {
    Bytes& bytes = bytes_.emplace_back(size);
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random_());
    return bytes.data();
  }

  const void* numbers(const std::vector<std::int64_t>& values, bool large) {
    const std::size_t width = large ? 8 : 4;
    Bytes& bytes = bytes_.emplace_back(values.size() * width);
    for (std::size_t i = 0; i < values.size(); ++i)
      std::memcpy(&bytes[i * width], &values[i], width);
    return bytes.data();
  }

  Writer open(const ArrowSchema& schema, std::uint32_t partitions, std::uint32_t map = 0) {
    return {host.faro,
            {.map = map, .partitions = partitions, .format = FARO_FORMAT_ARROW, .schema = &schema}};
  }

  embed::Reader read(const ArrowSchema& schema, const std::vector<Bytes>& statuses) {
    return open_all(host, statuses, {.format = FARO_FORMAT_ARROW, .schema = &schema});
  }

  void check_round_trip(const ArrowSchema& schema, std::uint32_t partitions,
                        const std::vector<std::int64_t>& lengths) {
    Partitions expected;
    std::vector<Bytes> statuses;
    for (std::uint32_t map = 0; map < 2; ++map) {
      Writer writer = open(schema, partitions, map);
      for (const std::int64_t length : lengths) {
        const ArrowArray& array = random_array(schema, length);
        std::vector<std::uint32_t> ids;
        for (std::int64_t i = 0; i < length; ++i) {
          ids.push_back(static_cast<std::uint32_t>(below(partitions)));
          expected[ids.back()].push_back(show(schema, array, i));
        }
        writer.write_arrow(array, ids.data());
      }
      statuses.push_back(writer.commit().map_status);
    }
    Partitions found;
    embed::Reader reader = read(schema, statuses);
    for (ArrowArray array{};; array.release(&array)) {
      const std::uint32_t partition = reader.next_arrow(array);
      if (array.release == nullptr) break;
      std::vector<std::string>& rows = found[partition];
      for (std::int64_t i = 0; i < array.length; ++i) rows.push_back(show(schema, array, i));
    }
    EXPECT_TRUE(found == expected);
  }

  Ledger ledger;
  Host host{{}, {.memory = ledger.hooks()}};

 private:
  std::mt19937 random_{1};
  std::deque<Bytes> bytes_;
  std::deque<ArrowSchema> schemas_;
  std::deque<ArrowArray> arrays_;
  std::deque<std::vector<ArrowSchema*>> schema_lists_;
  std::deque<std::vector<ArrowArray*>> array_lists_;
  std::deque<std::vector<const void*>> buffer_lists_;
};

TEST_F(Arrow, RandomNestedAndSlicedArraysComeBack) {
  for (int round = 0; round < 100; ++round) {
    SCOPED_TRACE(round);
    check_round_trip(random_type(3), static_cast<std::uint32_t>(1 + below(9)),
                     {below(40), 0, 1, 19});
  }
}

// Equal rows have equal checksums however they are cut and ordered, and other rows have others.
TEST_F(Arrow, TheRowChecksumGoesByTheRowsAlone) {
  for (int round = 0; round < 100; ++round) {
    SCOPED_TRACE(round);
    const ArrowSchema& schema = random_type(3);
    const auto checksum = [&](const ArrowArray& array,
                              const std::vector<std::pair<int, int>>& slices,
                              std::uint32_t partition = 0) {
      Writer writer = open(schema, 2);
      for (const auto& [first, count] : slices) {
        ArrowArray slice = array;
        slice.offset += first;
        slice.length = count;
        writer.write_arrow(slice, std::vector<std::uint32_t>(count, partition).data());
      }
      return embed::map_info(writer.commit().map_status).row_checksum;
    };
    const ArrowArray& array = random_array(schema, 20);
    const std::uint64_t whole = checksum(array, {{0, 20}});
    EXPECT_EQ(checksum(array, {{9, 11}, {0, 1}, {1, 8}}), whole);
    EXPECT_NE(checksum(array, {{0, 20}}, 1), whole);
    EXPECT_NE(checksum(array, {{0, 19}}), whole);
    for (int row = 1; row < 20; ++row) {
      EXPECT_EQ(checksum(array, {{row, 1}}) == checksum(array, {{row - 1, 1}}),
                show(schema, array, row) == show(schema, array, row - 1))
          << show(schema, array, row);
    }
  }
}

// Release 1.0 wrote these files, which must never be written again. rows.txt shows its input.
TEST_F(Arrow, AGoldenOutputStaysReadable) {
  std::vector<ArrowSchema*> fields;
  for (const char* leaf : {"n", "b", "i", "w:3", "u", "U", "vu"}) fields.push_back(&type(leaf));
  for (const char* list : {"+l", "+L", "+vl", "+vL", "+w:2"}) {
    fields.push_back(&type(list, {&type("i")}));
  }
  const ArrowSchema& schema = type("+s", fields);
  embed::Reader reader = read(schema, {adopt_golden(host, "arrow")});
  std::string rows;
  for (ArrowArray array{};; array.release(&array)) {
    reader.next_arrow(array);
    if (array.release == nullptr) break;
    for (std::int64_t i = 0; i < array.length; ++i)
      rows += quote(show(schema, array, i), kKiB) + "\n";
  }
  EXPECT_EQ(rows, read_file(source_path("tests/shuffle/embed/golden/arrow/rows.txt")));
}

TEST_F(Arrow, ALargeArrayPassesInLittleMemory) {
  ledger.on_reserve = [](std::size_t, bool required) { return required; };
  ledger.limit = 8 * kMiB;
  check_round_trip(type("+l", {&type("vu")}), 1, {70'000});
}

TEST_F(Arrow, AChildThatIsMovedOutOutlivesItsParentAndTheReader) {
  const ArrowSchema& schema = type("+s", {&type("i"), &type("u")});
  const ArrowArray& written = random_array(schema, 1);
  Writer writer = open(schema, 1);
  const std::uint32_t partition = 0;
  writer.write_arrow(written, &partition);
  ArrowArray parent{};
  read(schema, {writer.commit().map_status}).next_arrow(parent);
  ArrowArray child = *parent.children[1];
  parent.children[1]->release = nullptr;
  parent.release(&parent);
  EXPECT_EQ(parent.release, nullptr);
  EXPECT_GT(ledger.held, 0U);
  EXPECT_EQ(show(*schema.children[1], child, 0),
            show(*schema.children[1], *written.children[1], written.offset));
  child.release(&child);
}

TEST_F(Arrow, ATypeThatItCannotCarryIsRefusedByName) {
  const auto refused = [&](ArrowSchema& field, std::string_view name) {
    return fails_with(ErrorCode::unsupported, {"order.x", name},
                      [&] { open(type("+s", {&type("+s", {&field}, "order")}), 1); });
  };
  ArrowSchema& encoded = type("i");
  encoded.dictionary = &type("u");
  EXPECT_TRUE(refused(encoded, "dictionary"));
  EXPECT_TRUE(refused(type("+ud:0", {&type("i")}), "dense union"));
  EXPECT_TRUE(refused(type("tsx:"), "tsx:"));
  ArrowSchema* deep = &type("i");
  for (int i = 0; i < 64; ++i) deep = &type("+l", {deep});
  EXPECT_TRUE(refused(*deep, "64 deep"));
  for (const char* format : {"w:", "w:-1", "w:3x", "d:5", "d:5,2,100", "+l"}) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {format}, [&] { open(type(format), 1); }));
  }
}

TEST_F(Arrow, AReaderWithAnotherSchemaIsRefused) {
  const auto record = [&](const char* format, const char* name, const char* item) -> ArrowSchema& {
    return type("+s", {&type("+l", {&type(format, {}, item)}, name)});
  };
  const Bytes status = open(record("d:9,2", "a", "item"), 1).commit().map_status;
  EXPECT_NO_THROW(read(record("d:9,2,128", "a", "element"), {status}));
  for (const ArrowSchema* other : {&record("d:9,3", "a", "item"), &record("d:9,2", "b", "item")}) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"other Arrow types"},
                           [&] { read(*other, {status}); }));
  }
}

TEST_F(Arrow, AnArrayThatDoesNotFitItsSchemaIsRefused) {
  const ArrowSchema& schema = type("+s", {&type("+l", {&type("i")}, "list")});
  const std::map<std::string, std::function<void(ArrowArray&)>> faults{
      {"released", [](ArrowArray& array) { array.release = nullptr; }},
      {"0 children", [](ArrowArray& array) { array.n_children = 0; }},
      {"3 buffers", [](ArrowArray& array) { array.children[0]->n_buffers = 3; }},
      {"lacks a buffer", [](ArrowArray& array) { array.children[0]->buffers[1] = nullptr; }},
      {"shorter", [](ArrowArray& array) { --array.children[0]->length; }},
      {"out of range", [](ArrowArray& array) { array.children[0]->children[0]->length = 1; }},
  };
  const std::vector<std::uint32_t> ids(50);
  for (const auto& fault : faults) {
    ArrowArray& array = random_array(schema, 50);
    fault.second(array);
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {fault.first},
                           [&] { open(schema, 1).write_arrow(array, ids.data()); }));
  }
  const std::uint32_t beyond = 1;
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"partition 1"},
                         [&] { open(schema, 1).write_arrow(random_array(schema, 1), &beyond); }));
}

}  // namespace
}  // namespace faro::test
