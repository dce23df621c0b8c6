"""The zip that holds a run. Nothing in it is trusted: sizes and types are checked before use."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import ValidationError

from textattr.errors import InputError
from textattr.reading.cells import TEXT
from textattr.reading.limits import MAX_BYTES, MAX_PACKING_RATIO, MAX_ROWS
from textattr.runs.manifest import VERSION, Header, Manifest

MANIFEST = "manifest.json"
# A run may unpack to the first of these whatever its size on disk, and never past the second.
ALWAYS_ALLOWED, NEVER_ALLOWED = 10**9, 2 * MAX_BYTES
_LARGEST_MANIFEST = 10**7


class Damaged(Exception):
    """What is wrong with a file, as a clause."""


def parquet(table: pa.Table) -> bytes:
    sink = io.BytesIO()
    pq.write_table(table, sink, compression="zstd", store_schema=False, write_statistics=False)
    return sink.getvalue()


def write_archive(file: BinaryIO, manifest: Manifest, members: Mapping[str, bytes]) -> None:
    """Parquet packs itself and weights do not pack, so the zip only stores and checksums."""
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        for name, data in members.items():
            archive.writestr(name, data)


class Archive:
    """A run's members, read within one budget of memory."""

    def __init__(self, zipped: zipfile.ZipFile, name: str, size: int) -> None:
        self._zip, self._name = zipped, name
        self._left = min(max(size * MAX_PACKING_RATIO, ALWAYS_ALLOWED), NEVER_ALLOWED)
        entries = zipped.infolist()
        self._spend(sum(entry.file_size for entry in entries))
        # zipfile unpacks the other methods without a bound.
        if {entry.compress_type for entry in entries} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise Damaged("it is packed in an unknown way")
        if zipped.getinfo(MANIFEST).file_size > _LARGEST_MANIFEST:
            raise Damaged("its manifest is too large")
        text = self.read(MANIFEST)
        if (version := Header.model_validate_json(text).version) > VERSION:
            raise InputError(
                f"{name} was saved by a newer textattr (format version {version}; this one reads "
                f"up to version {VERSION}). Upgrade textattr to open it."
            )
        self.manifest = Manifest.model_validate_json(text)

    def read(self, member: str) -> bytes:
        if member not in self._zip.namelist():
            raise Damaged(f"{member} is missing")
        with self._zip.open(member) as stream:
            return stream.read(self._zip.getinfo(member).file_size + 1)

    def members(self) -> dict[str, bytes]:
        """All but the manifest, as they are."""
        return {name: self.read(name) for name in self._zip.namelist() if name != MANIFEST}

    def table(self, member: str, columns: Mapping[str, pa.DataType]) -> pa.Table:
        """A table that has at least these columns, of these types. Text is never null."""
        data = pa.py_buffer(self.read(member))
        about = pq.read_metadata(data)
        schema = about.schema.to_arrow_schema()
        if about.num_rows > MAX_ROWS or any(pa.types.is_nested(each) for each in schema.types):
            raise Damaged(f"{member} has a shape that no run has")
        groups = map(about.row_group, range(about.num_row_groups))
        self._spend(max(8 * about.num_rows * len(schema), sum(g.total_byte_size for g in groups)))
        # One long text can stand for millions of cells, so it is measured before it is repeated.
        table = pq.ParquetFile(data, read_dictionary=schema.names).read(use_threads=False)
        table.validate(full=True)
        table = pa.table([self._plain(column) for column in table.columns], table.column_names)
        for name, kind in columns.items():
            if table.column_names.count(name) != 1 or table[name].type != kind:
                raise Damaged(f"{member} has no column {name} of the right type")
        return table

    def _plain(self, column: pa.ChunkedArray) -> pa.ChunkedArray:
        if not pa.types.is_dictionary(column.type):
            return column
        for chunk in column.chunks:
            self._spend(pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0)
        chunks = [chunk.dictionary.cast(TEXT).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array(chunks, TEXT).fill_null("")

    def _spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise InputError(
                f"{self._name} unpacks to far more than a run of its size holds, so it was not "
                "opened. Ask for the file again, or train the run anew."
            )


@contextmanager
def open_archive(source: str | Path | bytes) -> Iterator[Archive]:
    """Whatever goes wrong while the run is read, in the block too, becomes an `InputError`."""
    name = "This file" if isinstance(source, bytes) else str(source)
    if not isinstance(source, bytes) and not Path(source).is_file():
        raise InputError(f"There is no saved run at {name}. Check the path.")
    size = len(source) if isinstance(source, bytes) else Path(source).stat().st_size
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as zipped:
            yield Archive(zipped, name, size)
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(f"You may not read {name}. Check its permissions.") from error
    except MemoryError as error:
        raise InputError(f"There is not enough memory to open {name}. Free some.") from error
    except Exception as error:  # zipfile, Arrow and safetensors each fail in many ways of their own
        raise InputError(
            f"{name} is damaged or is not a saved run{_cause(error)}. Copy it again, or make a new "
            "one on the Train page or with `textattr lexicon --save`."
        ) from error


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        place = ".".join(map(str, error.errors()[0]["loc"]))[:80]
        return f": its manifest has no valid {place!r}" if place else ""
    return f": {error}" if isinstance(error, Damaged) else ""
