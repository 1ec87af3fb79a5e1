#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "faro/serde/serializer.h"
#include "faro/serde/value.h"

namespace faro::test {

using Texts = std::vector<std::string>;

/// With the example registrators.
const Registry& jvm_registry();
/// Such as "kryo unsafe=false": a serializer, and settings below `spark.kryo.` or in full.
Serializer serializer(std::string_view words, const Registry& registry = jvm_registry());
/// `java`, and `kryo` with each setting that changes its bytes.
const Texts& all_formats();

/// From hex digits and 'quoted text', with spaces anywhere between.
Bytes bytes(std::string_view spelling);
Bytes vector_file(std::string_view name);

Bytes encode(const Plan& plan, const void* records, std::size_t count);
/// Feeds pieces of these sizes, over and over, and passes each record on. No sizes: all at once.
void decode(const Plan& plan, ByteView stream, std::span<const std::size_t> pieces,
            const std::function<void(void*)>& take);

template <class T>
Bytes write(const Serializer& format, const std::vector<T>& records,
            Layout layout = Layout::objects) {
  return encode(Plan(format, type_of<T>(), layout), records.data(), records.size());
}

template <class T>
std::vector<T> read(const Serializer& format, ByteView stream, Layout layout = Layout::objects,
                    std::span<const std::size_t> pieces = {}) {
  std::vector<T> records;
  decode(Plan(format, type_of<T>(), layout), stream, pieces,
         [&](void* record) { records.push_back(*static_cast<T*>(record)); });
  return records;
}

Texts read_json(const Serializer& format, ByteView stream,
                std::span<const std::size_t> pieces = {});

/// Runs `action` on a stack of 1 MiB.
void on_small_stack(const std::function<void()>& action);

}  // namespace faro::test
