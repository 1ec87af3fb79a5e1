#include "references.h"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "faro/base/bytes.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro {
namespace {

constexpr std::string_view kEnvironment = "env:";
constexpr std::string_view kSystem = "system:";
constexpr int kMostReferences = 1000;

// Those of a JVM's properties that mean something without one.
std::optional<std::string> system_property(std::string_view name) {
  if (name == "java.io.tmpdir") return "/tmp";
  if (name == "user.dir") return std::filesystem::current_path();
  if (name != "user.name" && name != "user.home") return std::nullopt;
  passwd user{};
  passwd* found = nullptr;
  std::array<char, 16 * kKiB> room{};
  getpwuid_r(getuid(), &user, room.data(), room.size(), &found);
  if (found == nullptr) return std::nullopt;
  return name == "user.name" ? user.pw_name : user.pw_dir;
}

class Resolver {
 public:
  Resolver(const Conf& conf, const Conf::Entry& entry, bool secret)
      : conf_(&conf), entry_(&entry), secret_(secret) {}

  std::string resolve(std::string_view text) {
    std::string result;
    for (std::size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
      const std::size_t end = text.find_first_of("} \t\r\n", start);
      if (end == std::string_view::npos) break;
      const std::string_view name = text.substr(start + 2, end - start - 2);
      const auto value = text[end] == '}' && !name.empty() ? value_of(name) : std::nullopt;
      result += text.substr(0, value ? start : end + 1);
      if (value) result += resolve(*value);
      text.remove_prefix(end + 1);
    }
    return result += text;
  }

 private:
  std::optional<std::string> value_of(std::string_view name) {
    if (++followed_ > kMostReferences)
      refuse(name, fmt::format("which leads in a circle, or to over {} others", kMostReferences));
    if (name.starts_with(kEnvironment)) {
      if (const char* value = secure_getenv(std::string(name.substr(kEnvironment.size())).c_str()))
        return value;
      refuse(name, "and that environment variable is not set");
    }
    if (name.starts_with(kSystem)) {
      if (auto value = system_property(name.substr(kSystem.size()))) return value;
      refuse(name, "but faro knows only user.name, user.home, user.dir and java.io.tmpdir");
    }
    if (const Conf::Entry* other = conf_->find(name)) return other->value;
    // A random password may have these characters by chance.
    if (secret_) return std::nullopt;
    refuse(name, "and that key is not set; for an environment variable, write ${env:NAME}");
  }

  [[noreturn]] void refuse(std::string_view name, std::string_view fault) const {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} (from {}) refers to ${{{}}}, {}", entry_->key, entry_->source,
                            secret_ ? "..." : quote_if_needed(name), fault));
  }

  const Conf* conf_;
  const Conf::Entry* entry_;
  bool secret_;
  int followed_ = 0;
};

}  // namespace

std::string resolve_references(const Conf& conf, const Conf::Entry& entry, bool secret) {
  return Resolver(conf, entry, secret).resolve(entry.value);
}

}  // namespace faro
