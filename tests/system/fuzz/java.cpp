// Java object streams.

#include "records.h"

namespace faro::fuzz {
namespace {
namespace java_target {

RecordFormats& formats() {
  static RecordFormats all({"java", "java spark.serializer.objectStreamReset=2"});
  return all;
}

void run(ByteView input) { formats().run(input); }

Inputs seeds() {
  Inputs inputs = formats().written_seeds();
  for (const std::string& path : spark_streams("java"))
    formats().add_stream(inputs, 0, file_bytes(path));
  return inputs;
}

}  // namespace java_target
}  // namespace

const Target kJava{"java", java_target::run, java_target::seeds};

}  // namespace faro::fuzz
