#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "faro/abi/file_system.h"
#include "faro/base/bytes.h"
#include "faro/kit/boundary.h"
#include "faro/kit/info.h"

/// File systems in C++. Each function means what its namesake in faro_file_system does.
namespace faro::kit {

struct PathStatus {
  std::int32_t kind = FARO_PATH_MISSING;
  std::uint64_t size = 0;
  std::uint64_t identity = 0;
  std::uint64_t revision = 0;
  std::uint64_t block_size = 0;
};

struct Connection {
  std::string scheme;
  std::string authority;
  Settings settings;
  std::vector<std::pair<std::string, std::string>> options;
};

using AddEntry = std::function<void(const std::string& name, const PathStatus& status)>;
/// The rack may be empty.
using AddLocation = std::function<void(const std::string& host_name, const std::string& rack)>;

class FileReader {
 public:
  virtual ~FileReader() = default;

  virtual PathStatus status() = 0;
  virtual void will_read(std::uint64_t /*start*/, std::uint64_t /*end*/) {}
  virtual std::size_t read(std::uint64_t offset, MutableByteView into) = 0;
};

class FileWriter {
 public:
  virtual ~FileWriter() = default;

  virtual void write(ByteView bytes) = 0;
  /// Returns the receipt of a staged file, and otherwise nothing.
  virtual std::string finish() = 0;
};

/// A URL from the slash after its authority on.
std::string_view path_of(std::string_view url);

namespace detail {

Connection from_abi(const faro_connection& connection);
PathStatus from_abi(const faro_file_status& status);
void to_abi(const PathStatus& status, faro_file_status* out);
void to_abi(std::string_view text, faro_buffer* out);
AddEntry adding_to(faro_listing* listing);
AddLocation adding_to(faro_locations* locations);
/// A table with the functions of a FileReader, and those of a FileWriter if it `writes`.
faro_file_system stream_functions(bool writes);

template <class Store>
void add_reading(faro_file_system& table) {
  table.stat = [](void* store, const char* url, faro_file_status* status, faro_error* error) {
    return guard(error, [&] { to_abi(static_cast<Store*>(store)->stat(url), status); });
  };
  table.list = [](void* store, const char* url, faro_listing* listing, faro_error* error) {
    return guard(error, [&] { static_cast<Store*>(store)->list(url, adding_to(listing)); });
  };
  table.open_reader = [](void* store, const char* url, const faro_file_status* listed,
                         void** reader, faro_error* error) {
    return guard(error, [&] {
      const PathStatus known = listed != nullptr ? from_abi(*listed) : PathStatus();
      std::unique_ptr<FileReader> opened =
          static_cast<Store*>(store)->open_reader(url, listed != nullptr ? &known : nullptr);
      *reader = opened.release();
    });
  };
  if constexpr (requires { &Store::locate; }) {
    table.locate = [](void* store, const char* url, std::uint64_t start, std::uint64_t end,
                      faro_locations* locations, faro_error* error) {
      return guard(error, [&] {
        static_cast<Store*>(store)->locate(url, start, end, adding_to(locations));
      });
    };
  }
  if constexpr (requires { &Store::qualify; }) {
    table.qualify = [](void* store, const char* url, faro_buffer* out, faro_error* error) {
      return guard(error, [&] { to_abi(static_cast<Store*>(store)->qualify(url), out); });
    };
  }
}

template <class Store>
void add_writing(faro_file_system& table) {
  table.open_writer = [](void* store, const char* url, std::uint32_t flags, void** writer,
                         faro_error* error) {
    return guard(error, [&] {
      std::unique_ptr<FileWriter> opened = static_cast<Store*>(store)->open_writer(url, flags);
      *writer = opened.release();
    });
  };
  table.remove = [](void* store, const char* url, faro_error* error) {
    return guard(error, [&] { static_cast<Store*>(store)->remove(url); });
  };
  if constexpr (requires { &Store::make_folder; }) {
    table.make_folder = [](void* store, const char* url, faro_error* error) {
      return guard(error, [&] { static_cast<Store*>(store)->make_folder(url); });
    };
  }
  if constexpr (requires { &Store::rename; }) {
    table.rename = [](void* store, const char* from, const char* to, faro_error* error) {
      return guard(error, [&] { static_cast<Store*>(store)->rename(from, to); });
    };
  } else {
    table.publish = [](void* store, const char* url, const std::uint8_t* receipt, std::size_t size,
                       faro_error* error) {
      return guard(error,
                   [&] { static_cast<Store*>(store)->publish(url, as_text({receipt, size})); });
    };
    table.discard = [](void* store, const char* folder, const char* mark, faro_error* error) {
      return guard(error, [&] { static_cast<Store*>(store)->discard(folder, mark); });
    };
  }
}

}  // namespace detail

/// The table of a file system. Each `url` is a `const std::string&`.
///
///     struct Example {
///       static constexpr Info kInfo{...};
///       static constexpr std::uint32_t kFlags = FARO_FILE_SYSTEM_EXACT_VERSIONS;
///       static constexpr const char* kKeyPrefix = nullptr;
///       explicit Example(const Connection&);
///       PathStatus stat(url);
///       void list(url, const AddEntry& add);
///       std::unique_ptr<FileReader> open_reader(url, const PathStatus* listed);
///       // Optional:
///       void locate(url, std::uint64_t start, std::uint64_t end, const AddLocation& add);
///       std::string qualify(url);
///       void make_folder(url);
///       // If it can be written:
///       std::unique_ptr<FileWriter> open_writer(url, std::uint32_t flags);
///       void remove(url);
///       // And then either this one, or the two after it:
///       void rename(from, to);
///       void publish(url, std::string_view receipt);
///       void discard(folder, const std::string& mark);
///     };
template <class Store>
const faro_file_system* file_system() {
  static const faro_file_system table = [] {
    constexpr bool kWrites = requires { &Store::open_writer; };
    faro_file_system made = detail::stream_functions(kWrites);
    made.info = detail::info_of<Store>();
    made.flags = Store::kFlags;
    made.key_prefix = Store::kKeyPrefix;
    made.connect = [](const faro_connection* connection, void** store, faro_error* error) {
      return guard(error, [&] { *store = new Store(detail::from_abi(*connection)); });
    };
    made.disconnect = [](void* store) { delete static_cast<Store*>(store); };
    detail::add_reading<Store>(made);
    if constexpr (kWrites) detail::add_writing<Store>(made);
    return made;
  }();
  return &table;
}

}  // namespace faro::kit

/// Defines the entry point: `FARO_FILE_SYSTEMS(faro::kit::file_system<Example>());`
#define FARO_FILE_SYSTEMS(...)                                            \
  extern "C" const faro_file_system* const* faro_file_systems_entry() {   \
    static const faro_file_system* const list[] = {__VA_ARGS__, nullptr}; \
    return list;                                                          \
  }                                                                       \
  static_assert(true)
