// The part of HiveServer2's protocol that faro uses. The ids, types and numbers are Hive's. Names do
// not travel, so calls whose fields agree share a struct. calls.cpp has the methods' names, and
// results.cpp writes the rows, which are in their final form already.

namespace cpp faro.cli.hive

enum StatusCode { success = 0, error = 3 }

struct Status {
  1: StatusCode code
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string message
}

struct HandleId {
  1: binary guid
  2: binary secret
}

// A session's handle has only the first field.
struct Handle {
  1: HandleId id
  2: optional i32 operation_type
  3: optional bool has_result_set
}

struct OpenRequest {
  1: i32 protocol
  4: map<string, string> configuration
}

struct OpenResponse {
  1: Status status
  2: i32 protocol
  3: optional Handle session
  4: map<string, string> configuration
}

struct InfoRequest {
  1: Handle session
  2: i32 type
}

struct InfoValue {
  1: optional string text
  6: optional i64 length
}

struct InfoResponse {
  1: Status status
  2: InfoValue value
}

struct ExecuteRequest {
  1: Handle session
  2: string statement
  3: map<string, string> configuration
  4: bool run_async
  5: i64 timeout_seconds
}

struct ListRequest {
  1: Handle session
  3: string schema
  4: string name
  5: string column
}

struct TablesRequest {
  1: Handle session
  3: string schema
  4: string name
  5: list<string> types
}

// The other calls have a handle first, and only FetchResults has more that is read.
struct HandleRequest {
  1: Handle handle
}

struct FetchRequest {
  1: Handle operation
  2: i32 orientation
  3: i64 most_rows
  4: i16 fetch_type
}

// It has a handle if the call has started an operation.
struct Response {
  1: Status status
  2: optional Handle operation
}

struct QueryIdResponse {
  1: string id
}

struct StateResponse {
  1: Status status
  2: optional i32 state
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string message
  9: optional bool has_result_set
}

struct Qualifier {
  1: i32 value
}

struct Qualifiers {
  1: map<string, Qualifier> values
}

struct PrimitiveType {
  1: i32 id
  2: optional Qualifiers qualifiers
}

struct TypeEntry {
  1: PrimitiveType primitive
}

struct TypeDescription {
  1: list<TypeEntry> entries
}

struct ColumnDescription {
  1: string name
  2: TypeDescription type
  3: i32 position
  4: string comment
}

struct TableSchema {
  1: list<ColumnDescription> columns
}

struct SchemaResponse {
  1: Status status
  2: optional TableSchema schema
}
