#pragma once

#include <array>

#include "faro/base/conf.h"
#include "faro/shuffle/ids.h"

#pragma GCC visibility push(default)

namespace faro {

// The settings of the optional layer sql/. The engine must know them even without that layer, since
// it refuses unknown keys, and one properties file serves all programs.

inline constexpr Setting kSqlDialect{.key = "spark.faro.sql.dialect",
                                     .kind = SettingKind::choice,
                                     .fallback = "spark",
                                     .doc = "The dialect of SQL text.",
                                     .choices = "spark,duckdb"};
inline constexpr Setting kSqlSpread{
    .key = "spark.faro.sql.spread",
    .kind = SettingKind::choice,
    .fallback = "auto",
    .doc = "Whether a query is cut into stages. With auto, it is if the executors are processes.",
    .choices = "auto,always,never"};
inline constexpr Setting kSqlPartitions{
    .key = "spark.sql.shuffle.partitions",
    .kind = SettingKind::integer,
    .fallback = "0",
    .doc = "The tasks of each stage of a query. With 0, it goes by the cores and the input's size.",
    .max = kMaxShufflePartitions};
inline constexpr Setting kBroadcastThreshold{
    .key = "spark.sql.autoBroadcastJoinThreshold",
    .kind = SettingKind::size,
    .fallback = "10m",
    .doc = "The largest side of a join that every task reads whole. With -1, none is.",
    .min = -1};
inline constexpr Setting kMaxPartitionBytes{.key = "spark.sql.files.maxPartitionBytes",
                                            .kind = SettingKind::size,
                                            .fallback = "128m",
                                            .doc = "The largest split of a table's file.",
                                            .min = 1};
inline constexpr Setting kTimeZone{
    .key = "spark.sql.session.timeZone",
    .doc = "The time zone of timestamps, such as UTC or Europe/Lisbon. By default the driver's."};
inline constexpr Setting kWarehouse{.key = "spark.sql.warehouse.dir",
                                    .fallback = "spark-warehouse",
                                    .doc = "The folder of the databases and the managed tables."};
inline constexpr Setting kCatalogFolder{
    .key = "spark.faro.sql.catalog.dir",
    .doc = "The local folder of the tables' metadata. By default .faro-catalog in the warehouse."};
inline constexpr Setting kDefaultFormat{.key = "spark.sql.sources.default",
                                        .fallback = "parquet",
                                        .doc = "The format of a table that is made without USING."};
inline constexpr Setting kPartitionOverwrite{
    .key = "spark.sql.sources.partitionOverwriteMode",
    .kind = SettingKind::choice,
    .fallback = "static",
    .doc = "With dynamic, INSERT OVERWRITE replaces only the partitions that get rows.",
    .choices = "static,dynamic"};
inline constexpr Setting kSubstitution{.key = "spark.sql.variable.substitute",
                                       .kind = SettingKind::flag,
                                       .fallback = "true",
                                       .doc = "Whether a statement may refer to settings."};

inline constexpr std::array kTableSettings{kBroadcastThreshold, kCatalogFolder,      kDefaultFormat,
                                           kMaxPartitionBytes,  kPartitionOverwrite, kSqlDialect,
                                           kSqlPartitions,      kSqlSpread,          kSubstitution,
                                           kTimeZone,           kWarehouse};

}  // namespace faro

#pragma GCC visibility pop
