#include "inspect/kryo_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "faro/base/checksum.h"
#include "faro/base/text.h"

namespace faro::cli {
namespace {

constexpr std::string_view kKryoClasses = "spark.kryo.classesToRegister";
constexpr Setting kKryoRegistrators{.key = "spark.kryo.registrator", .kind = SettingKind::list};

/// The call's settings with some that it left unset changed.
struct Rival {
  std::string change;
  Conf conf;
};

// A file that speaks of the serializer has all of its settings, so the others are the defaults.
bool has_jobs_file(const Call& call) {
  return std::ranges::any_of(call.conf.entries(), [](const Conf::Entry& entry) {
    const std::string key = to_lower(entry.key);
    return entry.source != "--conf" &&
           (key == "spark.serializer" || key.starts_with("spark.kryo."));
  });
}

std::vector<Rival> rivals_of(const Call& call) {
  std::vector<Rival> rivals;
  if (has_jobs_file(call)) return rivals;
  for (const std::string key : {"spark.kryo.unsafe", "spark.kryo.referenceTracking"}) {
    if (call.conf.find(key) != nullptr) continue;
    const std::vector<Rival> earlier = rivals;
    rivals.push_back({key + "=false", Conf(call.conf).set(key, "false")});
    for (const Rival& other : earlier) {
      rivals.push_back(
          {fmt::format("{} and {}=false", other.change, key), Conf(other.conf).set(key, "false")});
    }
  }
  return rivals;
}

bool may_have_registered(const Call& call) {
  return !has_jobs_file(call) && call.conf.find(kKryoClasses) == nullptr &&
         call.conf.find(kKryoRegistrators.key) == nullptr;
}

// Registers placeholder classes for every id that a job's own classes could have. Bytes that still
// decode use none of those ids.
Conf with_strangers(Conf conf) {
  constexpr int kMoreThanSparkRegisters = 512;
  std::string names;
  for (int i = 0; i < kMoreThanSparkRegisters; ++i) names += fmt::format("stranger.C{},", i);
  conf.set(kKryoClasses, names);
  return conf;
}

struct Attempt {
  std::optional<Digest> digest;
  bool met_unknown_class = false;
};

Attempt attempt(const Call& call, const Conf& conf, const Reading& read) {
  try {
    return {read(Serializer(call.registry, conf, "kryo"))};
  } catch (const Error& error) {
    if (error.code() == ErrorCode::io) throw;
    return {std::nullopt, error.code() == ErrorCode::unsupported};
  }
}

}  // namespace

void Digest::add(std::string_view text) {
  size += text.size();
  checksum = crc32c(as_bytes(text), checksum);
}

bool lacks_kryo_settings(const Call& call) {
  return !has_jobs_file(call) &&
         std::ranges::none_of(call.conf.entries(), [](const Conf::Entry& entry) {
           const std::string key = to_lower(entry.key);
           return key == kSerializer.key || key.starts_with("spark.kryo.");
         });
}

std::string missing_registrator(const Call& call) {
  for (const std::string& name : call.conf.list(kKryoRegistrators)) {
    if (!call.registry.try_find(ComponentKind::registrator, name)) return name;
  }
  return {};
}

Serializer kryo_without_registrators(const Call& call) {
  return {call.registry, Conf(call.conf).set(kKryoRegistrators.key, ""), "kryo"};
}

bool confirm_kryo_reading(const Call& call, const Reading& read) {
  const bool unsaid = lacks_kryo_settings(call);
  bool assumed = false;
  std::optional<Digest> own;
  for (const Rival& rival : rivals_of(call)) {
    const std::optional<Digest> other = attempt(call, rival.conf, read).digest;
    if (!other) continue;
    if (!own) own = read(Serializer(call.registry, call.conf, "kryo"));
    if (other == own) continue;
    // A user who gives some settings probably means the defaults for the rest, but may have
    // forgotten one. Misread values take more text: 2.5 in the other byte order is 5.375E-321.
    if (unsaid || other->size < own->size) {
      throw Error(
          ErrorCode::unsupported,
          fmt::format(
              "this Kryo stream also decodes, to other records, with {}; {}", rival.change,
              unsaid ? kGiveKryoSettings : "give the value that the writer had, true or false"));
    }
    assumed = true;
  }
  if (may_have_registered(call) && !attempt(call, with_strangers(call.conf), read).digest) {
    if (!unsaid) return true;
    throw Error(ErrorCode::unsupported,
                fmt::format("this Kryo stream has class ids whose meaning depends on {} and {}; {}",
                            kKryoClasses, kKryoRegistrators.key, kGiveKryoSettings));
  }
  return assumed;
}

bool fits_other_kryo_settings(const Call& call, const Reading& read) {
  std::vector<Rival> rivals = rivals_of(call);
  rivals.push_back({"", call.conf});
  return std::ranges::any_of(rivals, [&](const Rival& rival) {
    const Attempt result =
        attempt(call, may_have_registered(call) ? with_strangers(rival.conf) : rival.conf, read);
    return result.digest || result.met_unknown_class;
  });
}

// It is only advice: more than one choice can decode, each to other values.
std::string kryo_advice(const Call& call, const Error& error, const Reading& read) {
  for (const Rival& rival : rivals_of(call)) {
    if (!attempt(call, rival.conf, read).digest) continue;
    return fmt::format(" (it would decode with {}, which is right only if the writer had that)",
                       rival.change);
  }
  if (error.code() != ErrorCode::bad_data || !may_have_registered(call)) return {};
  return " (it was read as Kryo with no registered classes; give the writer's settings with "
         "--properties-file)";
}

}  // namespace faro::cli
