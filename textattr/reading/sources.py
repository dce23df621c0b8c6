"""Paths and uploads to the bytes of single reports, unpacked where they are zipped or gzipped."""

import gzip
import io
import os
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from textattr.errors import InputError, NoSuchFile
from textattr.reading import limits

_REPORT_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".parquet"}


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory."""

    name: str
    data: bytes = field(repr=False)


Source = str | os.PathLike[str] | Upload


def source_name(source: Source) -> str:
    return source.name if isinstance(source, Upload) else Path(source).name


def check_sources(sources: Sequence[Source]) -> None:
    """Refuses what is missing or too large before any of it is read."""
    if not sources:
        raise InputError("No file was given. Choose a report to read.")
    check_file_count(len(sources))
    for source in sources:
        if not isinstance(source, Upload) and (Path(source).is_dir() or not Path(source).exists()):
            raise NoSuchFile(f"There is no file at {source}. Check the path.")
    sizes = (len(s.data) if isinstance(s, Upload) else Path(s).stat().st_size for s in sources)
    limits.check_size(source_name(sources[0]) if len(sources) == 1 else "The input", sum(sizes))


def check_file_count(count: int) -> None:
    if count > limits.MAX_FILES:
        raise InputError(
            f"There are more than {limits.MAX_FILES:,} files. Join some of them first."
        )


def is_workbook(data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return data.startswith(b"\xd0\xcf\x11\xe0")  # the older .xls
    return _is_zip(data) and "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist()


def unpack(source: Source) -> Iterator[Upload]:
    """The reports in one source. Formats are told by content, since names often mislead."""
    name = source_name(source)
    data = source.data if isinstance(source, Upload) else Path(source).read_bytes()
    if data.startswith(b"\x1f\x8b"):
        yield Upload(name.removesuffix(".gz"), _gunzip(name, data))
    elif _is_zip(data) and not is_workbook(data):
        yield from _unzip(name, data)
    else:
        yield Upload(name, data)


def open_zip(name: str, data: bytes) -> zipfile.ZipFile:
    """The archive, if what it declares is within the limits; zipfile reads no more than that."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check_unpacked(name, sum(entry.file_size for entry in archive.infolist()), len(data))
    return archive


def _is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _gunzip(name: str, data: bytes) -> bytes:
    # Measured in a first pass, so that a refusal needs no memory.
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        while stream.read(1 << 22):
            limits.check_unpacked(name, stream.tell(), len(data))
        size = stream.tell()
        stream.seek(0)
        return stream.read(size)


def _unzip(name: str, data: bytes) -> Iterator[Upload]:
    archive = open_zip(name, data)
    entries = [
        (path, entry)
        for entry in archive.infolist()
        if (path := PurePosixPath(entry.filename)).suffix.lower() in _REPORT_SUFFIXES
        and not path.name.startswith((".", "~$"))
    ]
    # Beside real tables, a .txt file is a read-me.
    entries = [(path, entry) for path, entry in entries if path.suffix.lower() != ".txt"] or entries
    if not entries:
        raise InputError(
            f"{name} holds no CSV, TSV, Excel or Parquet file. Give the report itself."
        )
    check_file_count(len(entries))
    for path, entry in entries:
        if entry.flag_bits & 1:
            raise InputError(f"{name} is locked with a password. Unpack it first.")
        with archive.open(entry) as stream:
            yield Upload(name if len(entries) == 1 else str(path), stream.read(entry.file_size))
