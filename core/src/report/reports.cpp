#include "report/reports.h"

#include <exception>
#include <utility>

namespace faro {

std::vector<Listener*> Reports::start(const ReportSpec& spec) {
  std::vector<Listener*> listeners;
  const auto add = [&](std::unique_ptr<Report> report) {
    if (report) listeners.push_back(reports_.emplace_back(std::move(report)).get());
  };
  add(make_metrics_report(spec.conf, spec.clock));
  add(make_event_log(spec));
  add(make_console_report(spec.conf, spec.clock));
  return listeners;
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
