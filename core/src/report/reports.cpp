#include "report/reports.h"

#include <exception>
#include <utility>

namespace faro {

void Reports::start(const Conf& conf, const Registry& registry, SchedulerEnvironment& environment) {
  const auto add = [&](std::unique_ptr<Report> report) {
    if (report) environment.listeners.push_back(reports_.emplace_back(std::move(report)).get());
  };
  add(make_metrics_report(conf, environment.clock));
  add(make_event_log(conf, registry, environment.clock));
  add(make_console_report(conf, environment.clock));
}

void Reports::action_returns() const {
  for (const std::unique_ptr<Report>& report : reports_) report->action_returns();
}

void Reports::finish() {
  const bool failed = std::uncaught_exceptions() > 0 || std::current_exception() != nullptr;
  std::exception_ptr first;
  for (const std::unique_ptr<Report>& report : reports_) {
    try {
      report->finish(failed || first != nullptr);
    } catch (...) {
      if (!first) first = std::current_exception();
    }
  }
  if (first) std::rethrow_exception(first);
}

}  // namespace faro
