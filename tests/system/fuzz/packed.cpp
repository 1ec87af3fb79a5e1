// The serializers whose streams do not describe themselves, packed and capnp, and the tapes of the
// Values in them.

#include "faro/serde/serialize.h"
#include "faro/serde/value.h"
#include "records.h"

namespace faro::fuzz {
namespace {
namespace packed_target {

RecordFormats& formats() {
  static RecordFormats all({"packed", "capnp"});
  return all;
}

void run(ByteView input) { formats().run(input); }

Inputs seeds() {
  Inputs inputs = formats().written_seeds();
  const Serializer java(plugins(), {}, "java");
  const Serializer packed(plugins(), {}, "packed");
  // Only a JVM's streams have tapes with every kind of node.
  for (const std::string& path : spark_streams("java")) {
    if (path.find("/many.") != std::string::npos) continue;
    for (const Value& value : deserialize<Value>(java, file_bytes(path)))
      inputs.push_back(make_input({0, 0, 0}, {serialize(packed, std::span(&value, 1))}));
  }
  return inputs;
}

}  // namespace packed_target
}  // namespace

const Target kPacked{"packed", packed_target::run, packed_target::seeds};

}  // namespace faro::fuzz
