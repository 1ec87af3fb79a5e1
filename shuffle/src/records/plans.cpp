#include "faro/shuffle/plans.h"

#include <algorithm>

#include "faro/serde/objects.h"

namespace faro {

Plans::Plans(const Registry& registry, const Conf& conf)
    : registry_(registry),
      records_(Serializer::transient(registry, conf)),
      control_(registry, conf, "packed") {}

const Plan& Plans::for_records(const faro_type& type, Layout layout) {
  return find(records_, type, layout);
}

const Plan& Plans::for_control(const faro_type& type) {
  return find(control_, type, Layout::objects);
}

const Plan& Plans::find(const Serializer& serializer, const faro_type& type, Layout layout) {
  const std::lock_guard lock(mutex_);
  return plans_.try_emplace({&serializer, &type, layout}, serializer, type, layout).first->second;
}

Bytes encode_records(const Plan& plan, const void* records, std::size_t count) {
  if (count == 0) return {};
  Buffer out;
  out.append(plan.serializer().header());
  Encoder encoder(plan);
  for (std::size_t done = 0; done < count; done += kMaxBatch) {
    encoder.encode(static_cast<const char*>(records) + done * plan.type().size,
                   std::min(kMaxBatch, count - done), out);
  }
  return to_bytes(out.view());
}

void decode_records(const Plan& plan, ByteView stream, Sink& out) {
  if (stream.empty()) return;
  const ByteView whole = stream;
  // A record takes at least a byte.
  const Objects batch(plan.type(), std::min(batch_capacity(plan.type().size), stream.size()));
  Decoder decoder(plan);
  // The decoder sees a window of the stream, which bounds the bytes of a batch.
  for (std::size_t window = kBatchBytes;;) {
    ByteView part = stream.first(std::min(window, stream.size()));
    const std::size_t offered = part.size();
    const std::size_t count = decoder.decode(part, batch.data(), batch.size());
    const bool saw_all = offered == stream.size();
    stream = stream.subspan(offered - part.size());
    if (count == 0 && saw_all) break;
    if (count > 0) out.push({batch.data(), count, whole, offered - part.size()});
    window = count > 0 ? kBatchBytes : 2 * window;
  }
  decoder.finish(stream);
}

}  // namespace faro
