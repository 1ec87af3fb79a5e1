#include "records/records.h"

#include <algorithm>
#include <cstring>

#include "duck/sql_text.h"
#include "records/member_writer.h"

namespace faro::sql {
namespace {

Bytes id_bytes(FunctionId id) {
  return to_bytes({reinterpret_cast<const std::uint8_t*>(&id), sizeof id});
}

const faro_type& record_type_at(const Bytes& bytes) {
  FunctionId id;
  std::memcpy(&id, bytes.data(), sizeof id);
  return faro::detail::function_at<const faro_type& (*)()>(id)();
}

// The arguments are the type and the columns' names.
void read_records(const Compute& task, Sink& out) {
  std::optional<RecordReader> reader;
  SinkOf chunks([&](const Batch& batch) {
    for (const Chunk& chunk : batch.as<Chunk>()) {
      if (!reader) {
        Schema columns;
        for (std::size_t i = 0; i < chunk.columns(); ++i) {
          columns.push_back(
              {std::string(as_text(task.arguments()[i + 1])),
               data_type_of(LogicalType(duckdb_vector_get_column_type(chunk.vector(i))))});
        }
        reader.emplace(record_type_at(task.arguments()[0]), columns);
      }
      reader->push(chunk, out);
    }
  });
  task.read(chunks);
}

class ChunkBuilder final : public Sink {
 public:
  ChunkBuilder(const faro_type& type, Columns columns, MemoryBudget& memory, Sink& out)
      : members_(record_members(type)),
        record_size_(type.size),
        columns_(std::move(columns)),
        memory_(memory),
        out_(&out) {
    for (const RecordMember& member : members_)
      writers_.push_back(MemberWriter::make(*member.type, member.name, bytes_));
  }

  void push(const Batch& batch) override {
    constexpr std::size_t kChunkBytes = kMiB;
    if (batch.count == 0) return;
    if (rows_ + batch.count > kChunkRows) flush();
    if (!chunk_) {
      chunk_.emplace(columns_.types);
      for (std::size_t i = 0; i < writers_.size(); ++i) writers_[i]->bind(chunk_->vector(i));
    }
    if (batch.bytes > kChunkBytes) memory_.require(batch.bytes, "the columns of a large record");
    for (std::size_t i = 0; i < writers_.size(); ++i)
      writers_[i]->write(rows_, batch.count,
                         static_cast<const char*>(batch.data) + members_[i].offset, record_size_);
    rows_ += batch.count;
    if (bytes_ > kChunkBytes) flush();
  }

  void flush() {
    if (!chunk_) return;
    chunk_->set_size(std::exchange(rows_, 0));
    out_->push({.data = &*chunk_, .count = 1, .bytes = std::exchange(bytes_, 0)});
    chunk_.reset();
    memory_.try_resize(0);
  }

 private:
  std::vector<RecordMember> members_;
  std::size_t record_size_;
  Columns columns_;
  Reservation memory_;
  Sink* out_;
  std::size_t bytes_ = 0;
  std::vector<std::unique_ptr<MemberWriter>> writers_;
  std::optional<Chunk> chunk_;
  std::size_t rows_ = 0;
};

// The arguments are the type and the session.
void write_records(const Compute& task, Sink& out) {
  const faro_type& type = record_type_at(task.arguments()[0]);
  const auto runtime = Runtime::of(task, RuntimeKey::decode(task.arguments()[1]));
  ChunkBuilder builder(type,
                       Connection(runtime->database()).describe(empty_query(record_schema(type))),
                       task.scope().memory, out);
  task.read(builder);
  builder.flush();
}

}  // namespace

RecordReader::RecordReader(const faro_type& type, const Schema& columns)
    : members_(record_members(type)),
      record_size_(type.size),
      records_(type, batch_capacity(type.size)) {
  for (std::size_t i = 0; i < members_.size(); ++i)
    readers_.push_back(MemberReader::make(*members_[i].type, columns.at(i), bytes_));
}

void RecordReader::push(const Chunk& chunk, Sink& out) {
  for (std::size_t i = 0; i < readers_.size(); ++i) readers_[i]->bind(chunk.vector(i));
  for (std::size_t first = 0, rows = chunk.size(); first < rows;) {
    const std::size_t count = std::min(batch_size_, rows - first);
    bytes_ = 0;
    for (std::size_t i = 0; i < readers_.size(); ++i)
      readers_[i]->read(first, count, static_cast<char*>(records_.data()) + members_[i].offset,
                        record_size_);
    out.push({.data = records_.data(), .count = count, .bytes = bytes_});
    first += count;
    // The next records are likely to be about as large.
    batch_size_ = std::clamp<std::size_t>(kBatchBytes * count / (bytes_ + 1), 1,
                                          std::min(8 * batch_size_, records_.size()));
  }
}

std::shared_ptr<RddNode> records_of_chunks(Context& context, const std::shared_ptr<RddNode>& chunks,
                                           FunctionId type_id, const Schema& columns) {
  Code code{function_id<read_records>(), {id_bytes(type_id)}};
  for (const Field& column : columns) code.arguments.push_back(to_bytes(as_bytes(column.name)));
  return context.new_child(chunks, "as", std::move(code));
}

std::shared_ptr<RddNode> chunks_of_records(SessionState& session,
                                           const std::shared_ptr<RddNode>& records,
                                           FunctionId type_id) {
  return session.context().new_child(
      records, "to_df",
      {function_id<write_records>(), {id_bytes(type_id), session.runtime().key().encode()}});
}

}  // namespace faro::sql
