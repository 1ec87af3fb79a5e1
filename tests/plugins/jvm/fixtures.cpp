#include "fixtures.h"

#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "faro/serde/objects.h"
#include "support/paths.h"

namespace faro::test {

const Registry& jvm_registry() {
  static const Registry registry =
      Registry()
          .load_file(build_path("lib/faro/plugins/java.so"))
          .load_file(build_path("lib/faro/plugins/kryo.so"))
          .load_file(build_path("tests/plugins/example/registrator.so"));
  return registry;
}

Serializer serializer(std::string_view words, const Registry& registry) {
  const Texts split = split_list(words, ' ');
  Conf conf;
  for (const std::string& setting : std::span(split).subspan(1)) {
    conf.assign(setting.starts_with("spark.") ? setting : "spark.kryo." + setting);
  }
  return {registry, conf, split.front()};
}

const Texts& all_formats() {
  static const Texts formats{"java", "kryo", "kryo unsafe=false", "kryo referenceTracking=false"};
  return formats;
}

Bytes bytes(std::string_view spelling) {
  Bytes out;
  while (!(spelling = trim(spelling)).empty()) {
    std::size_t used = 2;
    if (spelling[0] == '\'') {
      used = spelling.find('\'', 1) + 1;
      for (const std::uint8_t byte : as_bytes(spelling.substr(1, used - 2))) out.push_back(byte);
    } else {
      out.push_back(
          static_cast<std::uint8_t>(std::stoi(std::string(spelling.substr(0, 2)), nullptr, 16)));
    }
    spelling.remove_prefix(used);
  }
  return out;
}

Bytes vector_file(std::string_view name) {
  return to_bytes(as_bytes(read_file(source_path("tests/vectors/serde/" + std::string(name)))));
}

Bytes encode(const Plan& plan, const void* records, std::size_t count) {
  Buffer out;
  out.append(plan.serializer().header());
  Encoder(plan).encode(records, count, out);
  return to_bytes(out.view());
}

void decode(const Plan& plan, ByteView stream, std::span<const std::size_t> pieces,
            const std::function<void(void*)>& take) {
  Decoder decoder(plan);
  const Objects batch(plan.type(), 70);
  Bytes pending;
  for (std::size_t i = 0; !stream.empty(); ++i) {
    const std::size_t size =
        pieces.empty() ? stream.size() : std::min(pieces[i % pieces.size()], stream.size());
    pending.insert(pending.end(), stream.data(), stream.data() + size);
    stream = stream.subspan(size);
    ByteView input = pending;
    while (const std::size_t count = decoder.decode(input, batch.data(), batch.size())) {
      for (std::size_t record = 0; record < count; ++record) take(batch.at(record));
    }
    // A new buffer, so that a sanitizer sees a decoder that points into the old one.
    if (input.size() < pending.size()) pending = to_bytes(input);
  }
  decoder.finish(pending);
}

Texts read_json(const Serializer& format, ByteView stream, std::span<const std::size_t> pieces) {
  Texts lines;
  decode(Plan(format, type_of<Value>()), stream, pieces,
         [&](void* value) { lines.push_back(to_json(*static_cast<Value*>(value))); });
  return lines;
}

void on_small_stack(const std::function<void()>& action) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kMiB);
  const auto run = [](void* argument) -> void* {
    EXPECT_NO_THROW((*static_cast<const std::function<void()>*>(argument))());
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, run, const_cast<std::function<void()>*>(&action)),
            0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace faro::test
