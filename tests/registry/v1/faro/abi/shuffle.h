/* A shuffle manager, which lays out one map task's bytes. The conventions are in common.h. */
#ifndef FARO_ABI_SHUFFLE_H
#define FARO_ABI_SHUFFLE_H

#include "faro/abi/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Row i is the bytes from `ends[i - 1]`, or 0, up to `ends[i]`. A row may be empty. */
typedef struct faro_rows {
  size_t struct_size;
  const uint8_t* data;
  const size_t* ends;
  const uint32_t* partitions; /* Each is below the task's number of partitions. */
  size_t count;
} faro_rows;

/* The file that belongs to one map task alone. */
#define FARO_OWN_FILE UINT32_MAX

/* What the host does for one writer, which it outlives. It is called only from within calls to
 * that writer, and cleans up whatever is left when the writer is closed. */
typedef struct faro_map_task {
  size_t struct_size;
  const faro_settings* settings;
  uint32_t partitions;
  size_t block_size; /* How many raw bytes to give to `compress` at a time, where possible. */

  /* Memory. Each says how much the writer is to hold from now on, in all. A writer that `try_hold`
   * answers with 0 spills; `hold` is for what it cannot work without. */
  int32_t (*try_hold)(struct faro_map_task* self, size_t bytes);
  faro_status (*hold)(struct faro_map_task* self, size_t bytes, faro_error* error);

  /* Makes a piece, valid until the next call. A partition's block is its pieces, in order. */
  faro_status (*compress)(struct faro_map_task* self, const uint8_t* raw, size_t size,
                          faro_span* piece, faro_error* error);

  /* Scratch files, which the host verifies. One is written at a time, and gets its number when it
   * is ended. It is read once, from start to end, and the host holds a buffer for it meanwhile. */
  faro_status (*write_spill)(struct faro_map_task* self, const uint8_t* data, size_t size,
                             faro_error* error);
  faro_status (*end_spill)(struct faro_map_task* self, uint32_t* spill, faro_error* error);
  /* Gives the next bytes, at most `limit` and none at the end, valid until that spill's next. */
  faro_status (*read_spill)(struct faro_map_task* self, uint32_t spill, size_t limit,
                            faro_span* bytes, faro_error* error);

  /* Appends to a partition's block, which must end up as one range of one file. The host notes that
   * range and its checksums, and serves the block from there. `file` is FARO_OWN_FILE, or the
   * number of a file that is shared with the tasks before and after this one in its slot. */
  faro_status (*write_block)(struct faro_map_task* self, uint32_t partition, uint32_t file,
                             const uint8_t* data, size_t size, faro_error* error);
  /* Writes a whole file beside the task's own, such as an index. `suffix` is letters, digits and
   * dots, and neither "data" nor "faro". */
  faro_status (*write_file)(struct faro_map_task* self, const char* suffix, const uint8_t* data,
                            size_t size, faro_error* error);
} faro_map_task;

typedef struct faro_shuffle {
  size_t struct_size;
  const faro_info* info;
  uint32_t flags; /* None yet. */

  faro_status (*open_writer)(faro_map_task* task, void** state, faro_error* error);
  /* A partition's rows keep the order in which they arrive. */
  faro_status (*write)(void* state, const faro_rows* rows, faro_error* error);
  /* Gives up as much memory as it can. */
  faro_status (*spill)(void* state, faro_error* error);
  /* Writes what is left. A partition without bytes gets no block. */
  faro_status (*finish)(void* state, faro_error* error);
  void (*close_writer)(void* state);
} faro_shuffle;

#ifdef __cplusplus
}
#endif

#endif
