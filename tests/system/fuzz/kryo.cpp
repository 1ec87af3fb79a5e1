// Kryo streams, under each setting that changes their bytes.

#include "records.h"

namespace faro::fuzz {
namespace {
namespace kryo_target {

RecordFormats& formats() {
  const std::string described = "kryo spark.kryo.registrator=example ";
  static RecordFormats all({described, described + "spark.kryo.unsafe=false",
                            described + "spark.kryo.referenceTracking=false",
                            "kryo spark.kryo.registrator=example.Registrator"});
  return all;
}

void run(ByteView input) { formats().run(input); }

Inputs seeds() {
  Inputs inputs = formats().written_seeds();
  std::size_t format = 0;
  for (const char* variant : {"kryo", "kryo-safe", "kryo-noref", "kryo-registered"}) {
    for (const std::string& path : spark_streams(variant))
      formats().add_stream(inputs, format, file_bytes(path));
    ++format;
  }
  return inputs;
}

}  // namespace kryo_target
}  // namespace

const Target kKryo{"kryo", kryo_target::run, kryo_target::seeds};

}  // namespace faro::fuzz
