#pragma once

#include <memory>
#include <vector>

#include "driver/listener.h"
#include "faro/base/conf.h"
#include "faro/registry/registry.h"

/// What an application tells about its work: a progress bar, an event log and a file of metrics.
namespace faro {

inline constexpr Setting kShowProgress{
    .key = "spark.ui.showConsoleProgress",
    .kind = SettingKind::flag,
    .fallback = "true",
    .doc =
        "A progress bar and a table of stages on a terminal. Set it to get the table in a pipe."};
inline constexpr Setting kEventLog{.key = "spark.eventLog.enabled",
                                   .kind = SettingKind::flag,
                                   .fallback = "false",
                                   .doc = "Whether to write a log for Spark's History Server."};
inline constexpr Setting kEventLogDir{.key = "spark.eventLog.dir",
                                      .fallback = "/tmp/spark-events",
                                      .doc = "The folder for event logs, on this machine."};
inline constexpr Setting kAppName{
    .key = "spark.app.name",
    .doc = "The application's name in the event log; by default the program's."};

class Report : public Listener {
 public:
  /// A job has ended. This runs outside the loop, on the thread that waited for it.
  virtual void action_returns() {}
  /// After the last event. Unlike the events, it may throw.
  virtual void finish(bool failed) = 0;
};

/// Each is null unless the settings ask for it, and throws now if its file cannot be written.
std::unique_ptr<Report> make_metrics_report(const Conf& conf, const Clock& clock);
std::unique_ptr<Report> make_event_log(const Conf& conf, const Registry& registry,
                                       const Clock& clock);
std::unique_ptr<Report> make_console_report(const Conf& conf, const Clock& clock);

/// Empty if there is to be no log. Throws for a folder that is not on this machine.
std::string event_log_folder(const Conf& conf);

class Reports {
 public:
  /// Adds the reports that the settings ask for to the environment's listeners.
  void start(const Conf& conf, const Registry& registry, SchedulerEnvironment& environment);
  void action_returns() const;
  /// Finishes them all, and then throws the first error. While an exception is under way or being
  /// handled, the application counts as failed.
  void finish();

 private:
  std::vector<std::unique_ptr<Report>> reports_;
};

}  // namespace faro
