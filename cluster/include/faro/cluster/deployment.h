#pragma once

#include <string>

#include "faro/cluster/launcher.h"

#pragma GCC visibility push(default)

/// Cluster mode: the program that the user starts only submits itself, and YARN runs the driver.
namespace faro {

inline constexpr Setting kDeployMode{
    .key = "spark.submit.deployMode",
    .kind = SettingKind::choice,
    .fallback = "client",
    .doc = "On YARN, whether the driver runs where it is started, or in a container.",
    .choices = "client,cluster"};

/// Whether the driver is to run elsewhere. It is false in the driver that was deployed.
bool must_deploy(const Conf& conf);

/// Runs this program as the driver on the cluster, with its arguments and the spec's settings.
/// Prints what that printed, and returns its exit status. Its stdin has the text of the local file
/// `carried`, if there is one, and an argument that names that file becomes /dev/stdin.
int deploy_driver(const LaunchSpec& spec, const std::string& carried);

}  // namespace faro

#pragma GCC visibility pop
