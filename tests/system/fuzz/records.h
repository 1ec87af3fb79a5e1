#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "faro/serde/serializer.h"
#include "target.h"

namespace faro::fuzz {

/// What the serializers' targets share. An input is a byte each for the format, the type and the
/// size of the pieces, and then a stream. For one of the types, a type text and a newline come
/// before the stream.
///
/// The stream must give the same records whole and in pieces, and they must come back the same once
/// they are written again.
class RecordFormats {
 public:
  /// Each is a serializer's name and its settings, between spaces.
  explicit RecordFormats(const std::vector<std::string>& formats);

  void run(ByteView input);
  /// Streams of every type in every format, as faro writes them.
  Inputs written_seeds() const;
  /// Adds a JVM's stream, to be read as Values and as each of the types that it fits.
  void add_stream(Inputs& seeds, std::size_t format, const Bytes& stream);

 private:
  const Plan& plan_for(std::size_t format, std::size_t shape);

  std::vector<Serializer> serializers_;
  std::map<std::pair<std::size_t, std::size_t>, Plan> plans_;
};

/// The paths of the streams of that variant, such as "kryo-safe", that Spark wrote.
std::vector<std::string> spark_streams(const std::string& variant);

}  // namespace faro::fuzz
