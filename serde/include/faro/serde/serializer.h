#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "faro/base/buffer.h"
#include "faro/base/conf.h"
#include "faro/base/error.h"
#include "faro/registry/registry.h"

#pragma GCC visibility push(default)

namespace faro {

inline constexpr Setting kSerializer{
    .key = "spark.serializer",
    .fallback = "java",
    .doc = "The serializer. While it is unset, data that ends with the application uses packed."};

enum class Layout : std::uint8_t {
  objects = FARO_LAYOUT_OBJECTS,
  key_value = FARO_LAYOUT_KEY_VALUE,  ///< A pair is two objects, as in Spark's shuffles.
};

/// A serializer with its settings. A copy is cheap, and several threads may share one.
class Serializer {
 public:
  /// The one that `spark.serializer` names, or `java`.
  Serializer(const Registry& registry, const Conf& conf);
  Serializer(const Registry& registry, const Conf& conf, std::string_view name);
  /// For data that never outlives the application: `spark.serializer` if it is set, or `packed`.
  static Serializer transient(const Registry& registry, const Conf& conf);

  const std::string& name() const;
  const Configured& configured() const;
  /// Whether encoded records can be reordered, and streams concatenated.
  bool relocatable() const { return (table_->flags & FARO_SERIALIZER_RELOCATABLE) != 0; }
  /// Whether any stream can be read as a Value.
  bool self_describing() const { return (table_->flags & FARO_SERIALIZER_SELF_DESCRIBING) != 0; }
  /// What each stream starts with, if anything.
  ByteView header() const { return {table_->header, table_->header_size}; }

 private:
  friend class Plan;
  friend class Encoder;
  friend class Decoder;
  struct [[gnu::visibility("hidden")]] Shared;

  Serializer(const Registry& registry, const Conf& conf, const Registry::Entry& component);

  std::shared_ptr<const Shared> shared_;
  const faro_serializer* table_;
};

/// A serializer made ready for one type, which must outlive it. A copy is cheap, and several
/// threads may share one.
class Plan {
 public:
  /// Throws if the serializer cannot store the type. With a `record_limit`, the decoders of `java`
  /// and `kryo` throw `unsupported` at a record that takes more bytes of memory than that.
  Plan(Serializer serializer, const faro_type& type, Layout layout = Layout::objects,
       std::size_t record_limit = 0);

  const Serializer& serializer() const { return serializer_; }
  const faro_type& type() const { return *type_; }
  Layout layout() const { return layout_; }
  /// A text with which other tools read the streams, or nothing if the serializer has none.
  std::string schema() const;

 private:
  friend class Encoder;
  friend class Decoder;

  Serializer serializer_;
  const faro_type* type_;
  Layout layout_;
  std::shared_ptr<void> state_;
};

/// Writes runs of records. A stream is the serializer's header and then runs, from any encoders of
/// one plan. It belongs to one thread, and is of no use after an error.
class Encoder {
 public:
  explicit Encoder(Plan plan);
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder();

  const Plan& plan() const { return plan_; }
  /// Appends a run. If the serializer is relocatable, `ends` may point to room for `count` sizes,
  /// which get the size of `out` after each record.
  void encode(const void* records, std::size_t count, Buffer& out, std::size_t* ends = nullptr);

 private:
  Plan plan_;
  void* state_ = nullptr;
};

/// Reads streams, one after another. It belongs to one thread, and is of no use after an error. Its
/// errors give the offset in the stream.
class Decoder {
 public:
  explicit Decoder(Plan plan);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  const Plan& plan() const { return plan_; }
  /// Overwrites up to `capacity` constructed records, returns their number, and takes what it used
  /// off the front of `input`. After 0, call it again with what is left of `input` and the bytes
  /// that follow. Views in the records last while the input does, and until the next call.
  std::size_t decode(ByteView& input, void* records, std::size_t capacity);
  /// There is no more input, and `decode` left `rest`. Throws if the stream is cut short.
  void finish(ByteView rest);

 private:
  Error at(std::uint64_t offset, const Error& error) const;

  Plan plan_;
  void* state_ = nullptr;
  std::uint64_t offset_ = 0;
};

}  // namespace faro

#pragma GCC visibility pop
