#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "command.h"
#include "faro/serde/serializer.h"

/// Kryo's bytes do not say how they were written, and often decode under the wrong settings too. So
/// they are read under the others that the writer may have had, and the readings are compared.
namespace faro::cli {

inline constexpr std::string_view kGiveKryoSettings =
    "give the writer's settings with --properties-file, or --conf spark.serializer=kryo if it set "
    "no spark.kryo.* key";

/// Tells two readings of the same bytes apart, without keeping either.
struct Digest {
  std::uint64_t size = 0;
  std::uint32_t checksum = 0;

  void add(std::string_view text);
  bool operator==(const Digest&) const = default;
};

/// Reads the bytes in question with a serializer, and throws if they do not decode.
using Reading = std::function<Digest(const Serializer&)>;

/// Whether the call says nothing about the writer's serializer.
bool lacks_kryo_settings(const Call& call);
/// The first of the job's registrators that has no twin among the plugins, or nothing.
std::string missing_registrator(const Call& call);
/// Kryo with the call's settings, less the registrators.
Serializer kryo_without_registrators(const Call& call);

/// For bytes that decode under the call's settings. Throws `unsupported`, asking for the settings,
/// if that reading may be wrong. Returns whether it rests on a default that the call left unsaid.
bool confirm_kryo_reading(const Call& call, const Reading& read);

/// These are for bytes that do not decode under the call's settings. Whether they may be whole, and
/// written with others:
bool fits_other_kryo_settings(const Call& call, const Reading& read);
/// And what to add to their error.
std::string kryo_advice(const Call& call, const Error& error, const Reading& read);

}  // namespace faro::cli
