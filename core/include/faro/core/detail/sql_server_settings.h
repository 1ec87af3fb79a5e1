#pragma once

#include <array>

#include "faro/base/conf.h"

#pragma GCC visibility push(default)

namespace faro {

// The settings of `faro sql-server`. The engine knows them for the same reason as the tables'.

inline constexpr Setting kServerPassword{
    .key = "spark.faro.sql.server.password.file",
    .doc = "The file with the password of faro sql-server, for any user name."};
inline constexpr Setting kServerCertificate{
    .key = "spark.faro.sql.server.tls.certificate.file",
    .doc = "The server's certificate and its chain, as PEM. With it, clients must use TLS."};
inline constexpr Setting kServerKey{.key = "spark.faro.sql.server.tls.key.file",
                                    .doc = "That certificate's private key, as PEM."};
inline constexpr Setting kServerConnections{.key = "spark.faro.sql.server.maxConnections",
                                            .kind = SettingKind::integer,
                                            .fallback = "100",
                                            .doc = "The most connections that the server has.",
                                            .min = 1};
inline constexpr Setting kServerSessions{.key = "spark.faro.sql.server.maxSessions",
                                         .kind = SettingKind::integer,
                                         .fallback = "100",
                                         .doc = "The most sessions that the server has.",
                                         .min = 1};
inline constexpr Setting kServerOperations{.key = "spark.faro.sql.server.maxOperations",
                                           .kind = SettingKind::integer,
                                           .fallback = "100",
                                           .doc = "The most statements that a session has open.",
                                           .min = 1};
inline constexpr Setting kServerRequestSize{.key = "spark.faro.sql.server.maxRequestSize",
                                            .kind = SettingKind::size,
                                            .fallback = "4m",
                                            .doc = "The largest request, and so statement.",
                                            .min = 1024,
                                            .max = 1 << 26};
inline constexpr Setting kServerResultSize{
    .key = "spark.faro.sql.server.maxResultSize",
    .kind = SettingKind::size,
    .fallback = "4g",
    .doc = "The most that a session's open results take in spark.local.dir.",
    .min = 1024};
inline constexpr Setting kServerStallTimeout{
    .key = "spark.faro.sql.server.stallTimeout",
    .kind = SettingKind::duration,
    .fallback = "30s",
    .doc = "How long a client may take to log in, or stall in a request or an answer.",
    .min = 1,
    .max = 1LL << 40};
inline constexpr Setting kServerIdleTimeout{
    .key = "spark.faro.sql.server.idleTimeout",
    .kind = SettingKind::duration,
    .fallback = "8h",
    .doc = "How long a connection and its sessions last without a request.",
    .min = 1,
    .max = 1LL << 40};

inline constexpr std::array kSqlServerSettings{
    kServerPassword,     kServerCertificate, kServerKey,         kServerConnections,
    kServerSessions,     kServerOperations,  kServerRequestSize, kServerResultSize,
    kServerStallTimeout, kServerIdleTimeout};

}  // namespace faro

#pragma GCC visibility pop
