#pragma once

#include <list>

#include "catalog/table_change.h"
#include "dialect/translate.h"

namespace faro::sql {

/// As a user wrote it: up to a catalog, a database and a name.
using Name = std::vector<std::string>;

/// What a name stands for: a temporary view, or else an entry of the metastore.
struct Named {
  /// In lower case, and it finds the same again: {view}, {"global_temp", view} or {database, name}.
  Name key;
  std::shared_ptr<const TempView> view{};
  std::optional<TableEntry> entry{};

  const std::string& revision() const { return view ? view->revision : entry->revision; }
  std::vector<ColumnEntry> columns() const;
};

/// The names that one statement in Spark's dialect sees. A name gives the same rows wherever the
/// statement has it. The session's lock is held while it lives.
class Catalog final : public dialect::Names {
 public:
  /// What the translated queries are for.
  enum class Use : std::uint8_t {
    run,
    explain,  ///< No cache is filled.
    types,    ///< Nor are a table's files listed, so the text gives no true rows.
  };

  explicit Catalog(SessionState& session);

  SessionState& session() const { return *session_; }
  Warehouse& warehouse();
  Metastore& metastore() { return warehouse().metastore(); }

  std::string database_name(std::span<const std::string> name) const;
  /// In the current database, unless it names another.
  TableName table_name(std::span<const std::string> name) const;
  std::optional<Named> find(std::span<const std::string> name);
  /// Throws if there is none.
  Named get(std::span<const std::string> name);
  /// Where the temporary view of a key is, or would be.
  TempViews& views_of(const Name& key) const;

  /// Null drops it.
  void put_view(const Name& key, std::shared_ptr<const TempView> view) const;

  void use_for(Use use) { use_ = use; }
  /// Takes a query, which is the rest of the statement.
  Query query(dialect::Tokens& tokens);
  Query query(dialect::Relation relation) const;
  /// The keys of all tables and views that were read so far, also through views.
  std::vector<Name> sources() const;
  /// Those of them that are temporary views.
  std::vector<std::string> temporary_sources() const;

  /// Null if it is not to be cached.
  std::shared_ptr<CachedRows> cache_of(const Named& named) const;
  void set_cache(const Named& named, std::shared_ptr<CachedRows> cache) const;

  dialect::Relation table(std::span<const std::string> name) override;
  std::optional<dialect::Term> call(const dialect::Call& call) override;

 private:
  struct Resolved {
    dialect::Relation relation;
    std::map<Name, std::string> sources{};  // With their revisions, and with itself.
    bool has_instants = false;              // Whether a source has a TIMESTAMP.
  };
  // The statement itself, or a view whose text is being translated.
  struct Scope {
    Name key;
    const ViewText* view = nullptr;
    Resolved seen{};
  };

  std::optional<Named> find_in(const ViewText* view, std::span<const std::string> name);
  Resolved resolve(Named named);
  Resolved read_view(const Named& named, const ViewText& view);
  Resolved read_files(Named named);

  SessionState* session_;
  std::optional<Warehouse> warehouse_;
  Use use_ = Use::run;
  std::vector<Scope> scopes_;
  std::map<Name, Resolved> resolved_;
  std::shared_ptr<std::list<FolderLocks>> leases_;
};

/// Such as "(SELECT ...) AS t(c0, c1)", whatever the query calls its columns.
std::string numbered_columns(const std::string& query, std::size_t count);

}  // namespace faro::sql
