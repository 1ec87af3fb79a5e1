#pragma once

#include <span>
#include <vector>

#include "faro/serde/ownership.h"
#include "faro/serde/serializer.h"
#include "faro/serde/type_of.h"

#pragma GCC visibility push(default)

/// Whole streams at once. For large data, use an Encoder and a Decoder.
namespace faro {

template <class T>
Bytes serialize(const Serializer& serializer, std::span<const T> records,
                Layout layout = Layout::objects) {
  Buffer out;
  out.append(serializer.header());
  Encoder(Plan(serializer, type_of<T>(), layout)).encode(records.data(), records.size(), out);
  return to_bytes(out.view());
}

template <class T>
Bytes serialize(const Serializer& serializer, const std::vector<T>& records,
                Layout layout = Layout::objects) {
  if constexpr (std::same_as<T, bool>) {
    return serialize(serializer, Describe<std::vector<bool>>::to(records), layout);
  } else {
    return serialize(serializer, std::span<const T>(records), layout);
  }
}

template <class T>
std::vector<Owned<T>> deserialize(const Serializer& serializer, ByteView stream,
                                  Layout layout = Layout::objects) {
  constexpr std::size_t kBatch = sizeof(T) > 1024 ? 1 : 64;
  Decoder decoder(Plan(serializer, type_of<T>(), layout));
  const auto batch = std::make_unique<std::array<T, kBatch>>();
  std::vector<Owned<T>> records;
  while (const std::size_t count = decoder.decode(stream, batch->data(), kBatch)) {
    for (T& record : std::span(batch->data(), count)) {
      if constexpr (kHasViews<T>) {
        records.push_back(to_owned(record));
      } else {
        records.push_back(std::move(record));
      }
    }
  }
  decoder.finish(stream);
  return records;
}

}  // namespace faro

#pragma GCC visibility pop
