#include "faro/core/detail/deployment.h"

#include <cstdlib>

#include "faro/core/detail/settings.h"
#include "faro/net/node.h"

namespace faro {

void deploy_if_asked(const Conf& conf, const Registry& own, const std::string& carried) {
  if (!must_deploy(conf)) return;
  Registry registry = own;
  registry.load(conf);
  // A mistake is cheaper to find here than after a wait in a queue.
  check_keys(conf, registry);
  const std::vector<Setting> settings = all_settings(registry);
  for (const Setting& setting : settings) conf.check(setting);
  std::exit(deploy_driver({Master::parse(conf),
                           conf,
                           registry,
                           {},
                           settings,
                           application_secret(conf),
                           stderr_logger(conf, "faro")},
                          carried));
}

}  // namespace faro
