#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "faro/cluster/launcher.h"

namespace faro {

/// The holder application, which the driver talks to in the lines that Holder.java lists. It is
/// shared between threads.
class Holder {
 public:
  /// A verb and three more words, which may be empty.
  using Words = std::vector<std::string>;

  /// These run on the holder's own thread.
  struct Listener {
    std::function<void(const Words&)> on_line;
    std::function<void(const std::string& cause)> on_end;
  };

  /// How the lines travel.
  class Link {
   public:
    /// The holder gives everything back when its input ends, and this waits a while for that.
    virtual ~Link() = default;
    virtual void write(ByteView line) = 0;
  };

  /// Starts one with spark-submit. A deployed driver connects to the one that has started it.
  Holder(const LaunchSpec& spec, Listener listener);

  /// Tells it the settings, and the files to ship.
  void prepare(const LaunchSpec& spec, const Conf& defaults);
  void say(std::initializer_list<std::string_view> words);

  /// Why the application cannot go on, once the holder has said so or ended.
  std::optional<Error> failure() const;
  /// Completes "waiting for ", until the cluster has accepted the application.
  std::string awaited_acceptance() const;
  /// Such as "application_1_0001 in the queue default", once YARN has accepted it.
  std::optional<std::string> queued() const;

 private:
  void hear(std::string_view line);
  void hear_remark(std::string_view line);
  void ended(const std::string& how);
  std::string after_last_remark() const;

  std::string master_;
  Logger log_;
  Listener listener_;
  mutable std::mutex mutex_;
  std::optional<Error> failure_;
  std::optional<std::string> queued_;
  std::string last_remark_;
  std::unique_ptr<Link> link_;  // Last, since its thread uses the others.
};

}  // namespace faro
