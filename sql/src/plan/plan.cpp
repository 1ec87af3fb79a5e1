#include "plan/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"
#include "faro/cluster/request.h"
#include "faro/core/detail/table_settings.h"
#include "plan/cutter.h"
#include "plan/export.h"
#include "plan/pruning.h"
#include "plan/scans.h"

namespace faro::sql {
namespace {

/// Puts inputs in the place of a tree's leaves.
class LeafBinder {
 public:
  LeafBinder(Connection& connection, Syntax& syntax, Stages& stages, Inputs& inputs, NameSet used)
      : connection_(&connection),
        syntax_(&syntax),
        stages_(&stages),
        inputs_(&inputs),
        used_(std::move(used)) {}

  void operator()(Json& leaf, const Trees& conditions) {
    // A function of another table's row stays with that row.
    const bool is_lateral = !columns_in(leaf).empty();
    if (is_lateral && is_portable_scan(leaf) && !leaf.contains("hidden")) return;
    if (is_lateral || !leaf.contains("column_name_alias"))
      throw DriverOnly("it has a table function that faro does not know");
    Names names = columns_from(leaf);
    for (std::string& name : names_at(leaf, "hidden")) names.push_back(std::move(name));
    std::optional<Source> source = table_source(leaf, conditions);
    if (!source) source = scan_source(*connection_, *syntax_, leaf);
    if (source && source->most_shares == 1 && source->name.starts_with("read_"))
      stages_->note(fmt::format("DuckDB's {} runs in one task.", source->name));
    if (!source) source = shipped_source(leaf, names, conditions);
    leaf = inputs_->add(std::move(*source), names, false);
  }

 private:
  std::optional<Source> table_source(const Json& leaf, const Trees& conditions) {
    const std::optional<TableId> id = table_id_of(leaf);
    if (!id || leaf.contains("hidden") || leaf.contains("sample") ||
        text_at(leaf, "with_ordinality") == "WITH_ORDINALITY")
      return {};
    const std::shared_ptr<Table> table = connection_->database().table(*id);
    const auto* const all = dynamic_cast<FileTable*>(table.get());
    if (all == nullptr) return stages_->stored(table);
    const auto files =
        with_only(*all, needed_splits(*connection_, *syntax_, *all, leaf, conditions));
    return Source{.name = fmt::format("{} of {} splits of {} files", files->splits(), all->splits(),
                                      all->spec().format),
                  .bytes = files->bytes(),
                  .table = files};
  }

  // Leaves in `names` only the columns that it ships.
  Source shipped_source(const Json& leaf, Names& names, const Trees& conditions) {
    const std::string first = names[0];
    std::erase_if(names, [&](const std::string& name) { return !used_.contains(name); });
    if (names.empty()) names.push_back(first);
    const std::string_view name = leaf.contains("function")
                                      ? text_at(leaf["function"], "function_name")
                                      : text_at(leaf, "table_name");
    return stages_->ship(syntax_->text(select_from_leaf(leaf, names, all_of(conditions))),
                         quote(name));
  }

  Connection* connection_;
  Syntax* syntax_;
  Stages* stages_;
  Inputs* inputs_;
  NameSet used_;
};

CutOptions options_for(const SessionState& session, std::uint64_t input_bytes) {
  constexpr std::uint64_t kMostTasks = 2000;
  const Context& context = session.context();
  const Conf& conf = session.conf();
  const std::uint64_t task_memory =
      Master::parse(conf).memory.value_or(conf.number(kExecutorMemory)) /
      tasks_per_executor(context);
  CutOptions options{.partitions = static_cast<std::uint32_t>(conf.number(kSqlPartitions)),
                     .cores = std::max(context.default_parallelism(), 1U),
                     .broadcast_bytes = conf.number(kBroadcastThreshold)};
  if (conf.find(kBroadcastThreshold.key) == nullptr)
    options.most_broadcast_bytes = task_memory / 16;
  for (const Udf& udf : session.udfs()) options.udfs.insert(to_lower(udf.name));
  if (options.partitions > 0) {
    options.tasks_for = [fixed = options.partitions](std::uint64_t) { return fixed; };
    return options;
  }

  // Rows take several times as much in a join's table as in a file.
  const auto task_bytes = std::min<std::uint64_t>(task_memory / 8, conf.number(kMaxPartitionBytes));
  const auto in_waves = [=, cores = std::uint64_t{options.cores}](std::uint64_t bytes) {
    const std::uint64_t waves = bytes / std::max<std::uint64_t>(task_bytes * cores, 1) + 1;
    return static_cast<std::uint32_t>(std::min(waves * cores, std::max(kMostTasks, cores)));
  };
  options.partitions = in_waves(input_bytes);
  options.tasks_for = [=, most = options.partitions](std::uint64_t bytes) {
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>({bytes / kLeastTaskBytes + 1, in_waves(bytes), most}));
  };
  return options;
}

}  // namespace

std::uint32_t tasks_per_executor(const Context& context) {
  const Master master = Master::parse(context.conf());
  if (!master.remote()) return master.cores;
  const auto cores = static_cast<std::uint32_t>(context.conf().number(kExecutorCores));
  return cores > 0 ? cores : std::max(context.default_parallelism(), 1U);
}

Fragment plan_query(SessionState& session, const std::string& query, Stages& stages, bool cut) {
  Connection& connection = session.connection();
  Syntax syntax(session.runtime().database());
  const FunctionKinds& functions = FunctionKinds::of(session.runtime().database());
  Json tree = export_query(connection, syntax, query);
  check_portable(connection, tree);

  const Json* const only = only_filters_and_projects(tree, functions)
                               ? only_table(tree["from_table"], functions)
                               : nullptr;
  const std::optional<TableId> only_id = only != nullptr ? table_id_of(*only) : std::nullopt;
  Inputs inputs;
  visit_leaves(tree, functions, LeafBinder(connection, syntax, stages, inputs, columns_in(tree)));
  std::uint64_t bytes = 0;
  for (const Input& input : inputs.in(tree)) bytes += input.source.bytes % Source::kUnknownBytes;
  Cutter cutter(syntax, functions, inputs, stages, options_for(session, bytes));

  if (const auto stored =
          only_id ? stages.stored(connection.database().table(*only_id)) : std::nullopt) {
    Fragment fragment = cutter.fragment(tree, Spread::one());
    fragment.tasks = static_cast<std::uint32_t>(fragment.inputs.at(0).source.table->splits());
    return fragment;
  }
  std::string reason = fmt::format("{} is never", kSqlSpread.key);
  try {
    if (cut) return cutter.cut(tree);
  } catch (const OneTask& refusal) {
    reason = refusal.what();
  } catch (const DriverOnly& refusal) {
    reason = refusal.what();
  } catch (const Json::exception&) {
    reason = "its plan has a shape that faro does not know";
  }
  Fragment fragment = cutter.fragment(tree, Spread::one());
  stages.note(fmt::format("The whole query runs in one task, since {}.", reason));
  return fragment;
}

}  // namespace faro::sql
