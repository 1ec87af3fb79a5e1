// S3 has keys and no folders. A folder is what the keys with one start have in common, and a key
// that ends in a slash only marks one.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <thread>

#include "faro/base/text.h"
#include "objects.h"

namespace faro::s3 {
namespace {

std::string key_of(const std::string& url) { return std::string(kit::path_of(url).substr(1)); }

std::string prefix_of(const std::string& url) {
  const std::string key = key_of(url);
  return key.empty() ? key : key + "/";
}

/// Sends calls that remove something, many at a time.
class Removals {
 public:
  explicit Removals(Client& client) : client_(&client) {}

  void add(Call call) {
    if (under_way_.size() == kAtOnce) await_one();
    under_way_.emplace_back(*client_, std::move(call));
  }
  void finish() {
    while (!under_way_.empty()) await_one();
  }

 private:
  static constexpr std::size_t kAtOnce = 32;

  void await_one() {
    const Reply reply = under_way_.front().answer();
    under_way_.pop_front();
    if (!reply.succeeded() && reply.status != 404) refuse(*client_, reply);
  }

  Client* client_;
  std::deque<Request> under_way_;
};

class Bucket {
 public:
  static constexpr kit::Info kInfo{.name = "s3",
                                   .aliases = "s3a",
                                   .summary = "Amazon S3, and servers that speak its protocol",
                                   .settings = kSettings};
  static constexpr std::uint32_t kFlags = FARO_FILE_SYSTEM_EXACT_VERSIONS;
  static constexpr const char* kKeyPrefix = kS3aPrefix;

  explicit Bucket(const kit::Connection& connection) : client_(Options(connection)) {}

  // A reply to HEAD has no body, so the listing is also what tells why the bucket cannot be used.
  kit::PathStatus stat(const std::string& url) {
    const std::string key = key_of(url);
    const Reply reply = key.empty() ? Reply{.status = 404} : head(client_, key);
    const kit::PathStatus file = reply.succeeded() ? status_in(reply) : kit::PathStatus();
    if (file.size > 0) return file;
    bool is_folder = false;
    each_key(prefix_of(url), {{"max-keys", "1"}},
             [&](const Fields&) { return !(is_folder = true); });
    if (is_folder || key.empty()) return {FARO_PATH_FOLDER};
    if (!reply.succeeded() && reply.status != 404) refuse(client_, reply);
    return reply.header("etag").empty() ? kit::PathStatus() : file;
  }

  void list(const std::string& url, const kit::AddEntry& add) {
    const std::string prefix = prefix_of(url);
    std::map<std::string, kit::PathStatus> entries;
    each_key(prefix, {{"delimiter", "/"}}, [&](const Fields& entry) {
      std::string name = name_in(entry).substr(prefix.size());
      if (name.empty() || name.ends_with("_$folder$")) return true;
      kit::PathStatus status{FARO_PATH_FOLDER};
      if (name.ends_with('/')) {
        name.pop_back();
      } else {
        status = file_status(client_, *number_in(field(entry, "Size")), field(entry, "ETag"));
      }
      // Some tools mark a folder with an empty object of its name.
      kit::PathStatus& known = entries.try_emplace(name, status).first->second;
      if (known.kind == status.kind) return true;
      if (known.size + status.size > 0) {
        throw Error(ErrorCode::bad_data,
                    quote(name) + " is the name of both an object and a folder; rename one");
      }
      known = {FARO_PATH_FOLDER};
      return true;
    });
    for (const auto& [name, status] : entries) add(name, status);
  }

  std::unique_ptr<kit::FileReader> open_reader(const std::string& url,
                                               const kit::PathStatus* listed) {
    const kit::PathStatus status = listed != nullptr ? *listed : stat(url);
    if (status.kind != FARO_PATH_FILE) {
      throw Error(ErrorCode::io,
                  status.kind == FARO_PATH_FOLDER ? "Is a directory" : "No such file or directory");
    }
    return read_object(client_, key_of(url), status);
  }

  std::unique_ptr<kit::FileWriter> open_writer(const std::string& url, std::uint32_t flags) {
    if (key_of(url).empty()) throw Error(ErrorCode::io, "Is a directory");
    return write_object(client_, key_of(url), (flags & FARO_WRITE_STAGED) != 0);
  }

  void remove(const std::string& url) {
    const std::string key = key_of(url);
    if (key.empty()) throw Error(ErrorCode::invalid_argument, "it is the whole bucket");
    Removals removals(client_);
    each_key(key + "/", {}, [&](const Fields& entry) {
      removals.add({"DELETE", "DeleteObject", name_in(entry)});
      return true;
    });
    removals.finish();
    removals.add({"DELETE", "DeleteObject", key});
    removals.finish();
  }

  void publish(const std::string& url, std::string_view receipt) {
    complete_upload(client_, key_of(url), receipt);
  }

  void discard(const std::string& folder, const std::string& mark) {
    if (!abort_uploads(prefix_of(folder), mark)) return;
    // Writers were cut off, and the server may still be starting an upload for one of them.
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    abort_uploads(prefix_of(folder), mark);
  }

 private:
  using Test = std::function<bool(const Fields&)>;

  // Returns whether there were any.
  bool abort_uploads(const std::string& prefix, const std::string& mark) {
    std::vector<Call> calls;
    each_entry(
        {"GET", "ListMultipartUploads", "", {{"uploads", ""}, {"prefix", prefix}}},
        "ListMultipartUploadsResult",
        {{"key-marker", "NextKeyMarker"}, {"upload-id-marker", "NextUploadIdMarker"}},
        [](const Fields& entry) { return !field(entry, "UploadId").empty(); },
        [&](const Fields& entry) {
          const std::string key = name_in(entry);
          if (key.starts_with(prefix) && key.find(mark) != std::string::npos)
            calls.push_back(abort_call(key, field(entry, "UploadId")));
          return true;
        });
    Removals removals(client_);
    for (Call& call : calls) removals.add(std::move(call));
    removals.finish();
    return !calls.empty();
  }

  static std::string name_in(const Fields& entry) {
    return field(entry, entry.contains("Key") ? "Key" : "Prefix");
  }

  kit::PathStatus status_in(const Reply& reply) const {
    return file_status(client_, *number_in(reply.header("content-length")), reply.header("etag"));
  }

  // Calls `take` until it returns false. `markers` has the parameters that ask for the next page,
  // each with the field that gives its value. Only a page that says so is the last one.
  void each_entry(const Call& first, std::string_view root, const Pairs& markers,
                  const Test& is_whole, const Test& take) {
    for (Call call = first;;) {
      Call next = first;
      const Document page = ask(client_, call, root, [&](const Document& one) {
        next.query = first.query;
        for (const auto& [parameter, name] : markers) {
          if (const std::string value = field(one.fields, name); !value.empty())
            next.query.emplace_back(parameter, value);
        }
        const std::string more = field(one.fields, "IsTruncated");
        const bool goes_on = next.query != first.query && next.query != call.query;
        return (more == "false" || (more == "true" && goes_on)) &&
               std::ranges::all_of(one.entries, is_whole);
      });
      if (!std::ranges::all_of(page.entries, take) || field(page.fields, "IsTruncated") == "false")
        return;
      call = next;
    }
  }

  void each_key(const std::string& prefix, Pairs query, const Test& take) {
    query.insert(query.end(), {{"list-type", "2"}, {"prefix", prefix}});
    const auto is_whole = [&](const Fields& entry) {
      const std::string name = name_in(entry);
      const auto size = number_in(field(entry, "Size"));
      return name.starts_with(prefix) &&
             (name.ends_with('/') || (size && (*size == 0 || entry.contains("ETag"))));
    };
    each_entry({"GET", "ListObjectsV2", "", std::move(query)}, "ListBucketResult",
               {{"continuation-token", "NextContinuationToken"}}, is_whole, take);
  }

  Client client_;
};

}  // namespace
}  // namespace faro::s3

FARO_FILE_SYSTEMS(faro::kit::file_system<faro::s3::Bucket>());
