"""The part of faro/shuffle/embed.h that shuffles PyArrow record batches, through ctypes."""

import ctypes as c
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

FORMAT_ARROW = 2


class FaroError(Exception):
    pass


def struct(*fields: tuple[str, Any]) -> Callable[..., c.Structure]:
    """Makes structs that start with their size. Members at the end may be left out."""
    members = [("struct_size", c.c_size_t), *fields]
    kind = type("Struct", (c.Structure,), {"_fields_": members})
    return lambda **values: kind(c.sizeof(kind), **values)


Message = struct(("message", c.c_char * 1024))
Options = struct(("settings", c.POINTER(c.c_char_p)))
WriterOptions = struct(
    ("shuffle", c.c_uint32),
    ("map", c.c_uint32),
    ("partitions", c.c_uint32),
    ("format", c.c_int32),
    ("schema", c.c_void_p),
)
ReaderOptions = struct(
    ("shuffle", c.c_uint32),
    ("format", c.c_int32),
    ("first_partition", c.c_uint32),
    ("partition_count", c.c_uint32),
    ("first_map", c.c_uint32),
    ("map_count", c.c_uint32),
    ("map_statuses", c.c_void_p),
    ("map_status_count", c.c_size_t),
    ("schema", c.c_void_p),
)


class Span(c.Structure):
    _fields_ = [("data", c.c_char_p), ("size", c.c_size_t)]


class Output(c.Structure):
    _fields_ = [("struct_size", c.c_size_t), ("status", c.c_void_p), ("status_size", c.c_size_t)]


class ArrowArray(c.Structure):
    _fields_ = [("body", c.c_int64 * 8), ("release", c.c_void_p), ("private_data", c.c_void_p)]


def address_in(capsule: object, name: bytes) -> c.c_void_p:
    """The struct in a capsule of PyArrow's, which releases it when the capsule goes."""
    get = c.pythonapi.PyCapsule_GetPointer
    get.restype = c.c_void_p
    return c.c_void_p(get(c.py_object(capsule), name))


class Faro:
    """An instance that serves its outputs to the peers that know `secret`."""

    def __init__(self, library: str, secret: str, settings: Sequence[str] = ()) -> None:
        self._library = c.CDLL(library)
        self._instance = c.c_void_p()
        texts = (c.c_char_p * (len(settings) + 1))(*(text.encode() for text in settings))
        self._call("faro_open", c.byref(Options(settings=texts)), c.byref(self._instance))
        try:
            self._call("faro_serve", self._instance, secret.encode())
        except FaroError:
            self.close()
            raise

    def close(self) -> None:
        self._library.faro_close(self._instance)
        self._instance = c.c_void_p()

    def write(
        self,
        map_id: int,
        partitions: int,
        schema: pa.Schema,
        batches: Iterable[tuple[pa.RecordBatch, pa.Array]],
    ) -> bytes:
        """Takes batches with a partition id for each row, and returns the map status."""
        capsule = schema.__arrow_c_schema__()
        options = WriterOptions(
            map=map_id,
            partitions=partitions,
            format=FORMAT_ARROW,
            schema=address_in(capsule, b"arrow_schema"),
        )
        with self._opened("faro_writer", options) as writer:
            for batch, ids in batches:
                if batch.schema != schema or len(ids) != len(batch) or ids.null_count > 0:
                    raise FaroError("a batch needs the schema, and a partition id for each row")
                _, array = batch.__arrow_c_array__()
                ids = ids.cast(pa.uint32())
                first_id = c.c_void_p(ids.buffers()[1].address + 4 * ids.offset)
                rows = address_in(array, b"arrow_array")
                self._call("faro_writer_write_arrow", writer, rows, first_id)
            output = c.POINTER(Output)()
            self._call("faro_writer_commit", writer, c.byref(output))
            return c.string_at(output.contents.status, output.contents.status_size)

    def read(
        self, statuses: Sequence[bytes], partitions: range, schema: pa.Schema
    ) -> Iterator[pa.RecordBatch]:
        capsule = schema.__arrow_c_schema__()
        spans = (Span * len(statuses))(*(Span(status, len(status)) for status in statuses))
        options = ReaderOptions(
            format=FORMAT_ARROW,
            first_partition=partitions.start,
            partition_count=len(partitions),
            map_count=len(statuses),
            map_statuses=c.addressof(spans),
            map_status_count=len(statuses),
            schema=address_in(capsule, b"arrow_schema"),
        )
        with self._opened("faro_reader", options) as reader:
            while True:
                array = ArrowArray()
                self._call("faro_reader_next_arrow", reader, c.byref(array), None)
                if not array.release:
                    return
                yield pa.RecordBatch._import_from_c(c.addressof(array), schema)

    @contextmanager
    def _opened(self, kind: str, options: c.Structure) -> Iterator[c.c_void_p]:
        handle = c.c_void_p()
        self._call(f"{kind}_open", self._instance, c.byref(options), c.byref(handle))
        try:
            yield handle
        finally:
            self._library[f"{kind}_close"](handle)

    def _call(self, function: str, *arguments: object) -> None:
        error = Message()
        if self._library[function](*arguments, c.byref(error)) != 0:
            raise FaroError(error.message.decode(errors="replace"))
