#pragma once

#include "faro/core/context.h"
#include "faro/shuffle/batch.h"
#include "records/member_reader.h"
#include "session/state.h"

namespace faro::sql {

/// Makes chunks into batches of records. One thread at a time uses it.
class RecordReader {
 public:
  /// The columns are those of the type's members, in their order. Throws if one does not fit.
  RecordReader(const faro_type& type, const Schema& columns);
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  void push(const Chunk& chunk, Sink& out);

 private:
  std::vector<RecordMember> members_;
  std::size_t record_size_;
  std::size_t bytes_ = 0;
  std::vector<std::unique_ptr<MemberReader>> readers_;
  Objects records_;
  std::size_t batch_size_ = 1;
};

// `type_id` names the `type_of` of the records.

/// The records of a chunk node, whose columns have these names and are those of the members.
std::shared_ptr<RddNode> records_of_chunks(Context& context, const std::shared_ptr<RddNode>& chunks,
                                           FunctionId type_id, const Schema& columns);
/// A chunk node with the columns of `record_schema`.
std::shared_ptr<RddNode> chunks_of_records(SessionState& session,
                                           const std::shared_ptr<RddNode>& records,
                                           FunctionId type_id);

}  // namespace faro::sql
