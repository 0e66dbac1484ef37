"""Unpacking a student's zips: only what grading needs, within limits, and only into one folder."""

import lzma
import os
import time
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath

from course.grading.notebooks.finding import DISGUISES, is_clutter

MAX_FILES = 5_000
MAX_BYTES = 500_000_000
MAX_DEPTH = 3  # Of zips inside zips.
NEEDED = {".ipynb", ".py", ".zip", *DISGUISES}
UTF8_NAME, ENCRYPTED = 0x800, 0x1
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)


class Unpacker:
    """One student's zips share the limits. `faults` says what could not be unpacked, and why."""

    def __init__(self, scratch: Path) -> None:
        self.faults: list[str] = []
        self._scratch = scratch
        self._zips = self._files = self._bytes = 0

    def expand(self, files: dict[str, Path], depth: int = 1) -> dict[str, Path]:
        """`files`, with what each zip holds in its place, named as `the.zip/its/file`."""
        expanded: dict[str, Path] = {}
        for name, path in files.items():
            if path.suffix.lower() != ".zip":
                expanded[name] = path
            elif depth > MAX_DEPTH:
                self.faults.append(f"{name} is inside {MAX_DEPTH} other zips. Zip it only once.")
            else:
                expanded |= self.expand(self._unpack(name, path), depth + 1)
        return expanded

    def _unpack(self, name: str, path: Path) -> dict[str, Path]:
        self._zips += 1
        folder = self._scratch / str(self._zips)
        files: dict[str, Path] = {}
        try:
            archive = zipfile.ZipFile(path)
        except (*DAMAGE, NotImplementedError):
            self.faults.append(f"{name} is damaged, or is not a zip. Zip the notebooks again.")
            return files
        with archive:
            for member in self._needed(name, archive):
                inner = f"{name}/{member.filename}"
                try:
                    # `extract` drops drives and "..", and writes a link as a plain file.
                    files[inner] = Path(archive.extract(member, folder))
                except (*DAMAGE, RuntimeError):
                    locked = member.flag_bits & ENCRYPTED
                    cause = "has a password" if locked else "is damaged, or packed in a rare way"
                    self.faults.append(f"{inner} {cause}. Hand in the notebook itself.")
                    continue
                with suppress(OverflowError, OSError, ValueError):
                    os.utime(files[inner], (time.mktime((*member.date_time, 0, 0, -1)),) * 2)
        return files

    def _needed(self, name: str, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
        members = []
        for member in archive.infolist():
            place = PurePosixPath(_name_of(member))
            parts = [part for part in place.parts if part not in ("/", "..")]
            if not parts or _name_of(member).endswith("/") or any(map(is_clutter, parts)):
                continue
            if place.suffix.lower() in NEEDED:
                member.filename = "/".join(parts)
                members.append(member)
        files, size = self._files + len(members), self._bytes + sum(m.file_size for m in members)
        if files > MAX_FILES or size > MAX_BYTES:
            self.faults.append(
                f"{name} holds more than {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB. "
                "Zip only the exercise notebooks."
            )
            return []
        self._files, self._bytes = files, size
        return members


def _name_of(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and PowerShell writes backslashes."""
    name = member.filename
    if not member.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")
