#pragma once

#include <capnp/message.h>
#include <capnp/serialize.h>
#include <control.capnp.h>
#include <fmt/core.h>

#include <array>
#include <cstring>

#include "faro/base/text.h"
#include "protocol/messages.h"

/// What the files that turn messages into Cap'n Proto and back share.
namespace faro::wire {

inline void expect(bool holds) {
  if (!holds) throw Error(ErrorCode::bad_data, "a control message is malformed");
}

inline capnp::Data::Reader blob(ByteView bytes) {
  if (bytes.size() > kLargestBlob) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} cannot be sent between the driver and a task at once, only {}; use "
                            "more partitions, or files",
                            format_size(bytes.size()), format_size(kLargestBlob)));
  }
  return {bytes.data(), bytes.size()};
}

inline Bytes bytes_of(capnp::Data::Reader data) { return {data.begin(), data.end()}; }
inline std::string text_of(capnp::Data::Reader data) { return {data.begin(), data.end()}; }
inline std::string text_of(capnp::Text::Reader text) { return {text.begin(), text.end()}; }

template <class List>
unsigned length(const List& list) {
  return static_cast<unsigned>(list.size());
}

inline void write(control::Output::Builder out, OutputId output) {
  out.setShuffle(output.shuffle.value);
  out.setAttempt(output.attempt.value);
}

inline OutputId read(control::Output::Reader in) {
  return {ShuffleId(in.getShuffle()), AttemptId(in.getAttempt())};
}

inline void write(control::CacheKey::Builder out, CacheKey key) {
  out.setCache(key.cache.value);
  out.setPartition(key.partition);
}

inline CacheKey read(control::CacheKey::Reader in) {
  return {CacheId(in.getCache()), in.getPartition()};
}

template <class Root, class Fill>
Bytes build(Fill fill) {
  std::array<capnp::word, 64> first_segment{};  // Most messages need no allocation of their own.
  capnp::MallocMessageBuilder message(kj::arrayPtr(first_segment.data(), first_segment.size()));
  fill(message.initRoot<Root>());
  Bytes bytes(capnp::computeSerializedSizeInWords(message) * sizeof(capnp::word));
  kj::ArrayOutputStream stream(kj::arrayPtr(bytes.data(), bytes.size()));
  capnp::writeMessage(stream, message);
  return bytes;
}

template <class Root, class Read>
auto parse(ByteView bytes, Read read) {
  // A copy, since Cap'n Proto reads only aligned words.
  auto words = kj::heapArray<capnp::word>(bytes.size() / sizeof(capnp::word));
  copy_bytes(words.begin(), bytes.data(), words.size() * sizeof(capnp::word));
  try {
    capnp::FlatArrayMessageReader message(words, {.traversalLimitInWords = 8 * words.size() + 64});
    return read(message.getRoot<Root>());
  } catch (const kj::Exception&) {
    throw Error(ErrorCode::bad_data, "a control message is not valid Cap'n Proto");
  }
}

}  // namespace faro::wire
