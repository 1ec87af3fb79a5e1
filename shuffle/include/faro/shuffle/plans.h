#pragma once

#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "faro/base/detail/arena.h"
#include "faro/serde/ownership.h"
#include "faro/serde/serializer.h"
#include "faro/serde/type_of.h"
#include "faro/shuffle/batch.h"

#pragma GCC visibility push(default)

namespace faro {

/// A process's serializers, with one plan for each type. It is shared between threads.
class Plans {
 public:
  Plans(const Registry& registry, const Conf& conf);

  const Registry& registry() const { return registry_; }
  /// For users' records that end with the application: see Serializer::transient.
  const Plan& for_records(const faro_type& type, Layout layout = Layout::objects);
  /// For what tasks are told and answer. It is always `packed`, which takes every type.
  const Plan& for_control(const faro_type& type);

 private:
  const Plan& find(const Serializer& serializer, const faro_type& type, Layout layout);

  Registry registry_;
  Serializer records_;
  Serializer control_;
  std::mutex mutex_;
  std::map<std::tuple<const Serializer*, const faro_type*, Layout>, Plan> plans_;
};

/// A whole stream of records, and back.
Bytes encode_records(const Plan& plan, const void* records, std::size_t count);
void decode_records(const Plan& plan, ByteView stream, Sink& out);

template <class T>
Bytes encode_value(Plans& plans, const T& value) {
  return encode_records(plans.for_control(type_of<T>()), &value, 1);
}

/// Appends the records of a stream of T.
template <class T>
void decode_owned(const Plan& plan, ByteView stream, std::vector<Owned<T>>& out) {
  SinkOf append([&](const Batch& batch) {
    for (const T& record : batch.as<T>()) out.push_back(to_owned(record));
  });
  decode_records(plan, stream, append);
}

template <class T>
Owned<T> decode_value(Plans& plans, ByteView stream) {
  std::vector<Owned<T>> values;
  decode_owned<T>(plans.for_control(type_of<T>()), stream, values);
  return std::move(values.at(0));
}

namespace detail {

/// The records of a stream, whose views point into the stream or into `arena`.
template <class T>
std::vector<T> decode_borrowed(const Plan& plan, ByteView stream, Arena& arena) {
  std::vector<T> records;
  SinkOf append([&](const Batch& batch) {
    for (T record : batch.as<T>()) {
      copy_views(record, arena, stream);
      records.push_back(std::move(record));
    }
  });
  decode_records(plan, stream, append);
  return records;
}

}  // namespace detail

}  // namespace faro

#pragma GCC visibility pop
