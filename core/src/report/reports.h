#pragma once

#include <memory>
#include <vector>

#include "faro/base/conf.h"
#include "faro/io/file_systems.h"
#include "report/listener.h"

/// What an application tells about its work: a progress bar, an event log and a file of metrics.
namespace faro {

inline constexpr Setting kEventLog{.key = "spark.eventLog.enabled",
                                   .kind = SettingKind::flag,
                                   .fallback = "false",
                                   .doc = "Whether to write a log for Spark's History Server."};
inline constexpr Setting kEventLogDir{.key = "spark.eventLog.dir",
                                      .fallback = "/tmp/spark-events",
                                      .doc = "The folder for event logs, on this machine."};

struct ReportSpec {
  const Conf& conf;
  Conf shown;  ///< The same without its secrets.
  const FileSystems& file_systems;
  Clock clock;
};

class Report : public Listener {
 public:
  /// A job has ended. This runs outside the loop, on the thread that waited for it.
  virtual void action_returns() {}
  /// After the last event. Unlike the events, it may throw.
  virtual void finish(bool failed) = 0;
};

/// Each is null unless the settings ask for it, and throws now if its file cannot be written.
std::unique_ptr<Report> make_metrics_report(const Conf& conf, const Clock& clock);
std::unique_ptr<Report> make_event_log(const ReportSpec& spec);
std::unique_ptr<Report> make_console_report(const Conf& conf, const Clock& clock);

/// Empty if there is to be no log. Throws for a folder on a file system that faro lacks.
std::string event_log_folder(const Conf& conf, const FileSystems& file_systems);

class Reports {
 public:
  /// Makes the reports that the settings ask for, and returns them.
  std::vector<Listener*> start(const ReportSpec& spec);
  void action_returns() const;
  /// Finishes them all, and then throws the first error. While an exception is under way or being
  /// handled, the application counts as failed.
  void finish();

 private:
  std::vector<std::unique_ptr<Report>> reports_;
};

}  // namespace faro
