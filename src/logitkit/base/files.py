"""Writing files: whole or not at all, and never over an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from logitkit.base.errors import LogitkitError
from logitkit.base.words import kind_of, quote

PathLike: TypeAlias = str | os.PathLike[str]


def check_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise LogitkitError(f"path cannot be {kind_of(path)}. Give the name of a file.")


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """The real path of an output, unless it is one of the inputs or cannot be a file."""
    check_path(path)
    with _writing(path):
        target, name = Path(path).expanduser().resolve(), quote(os.fspath(path))
        if target.exists() and any(Path(i).exists() and target.samefile(i) for i in inputs):
            raise LogitkitError(f"{name} is an input, and would be lost. Choose another name.")
        if target.exists() and not target.is_file():
            raise LogitkitError(f"{name} is not a regular file. Give the name of a file.")
        if not target.parent.is_dir():
            raise LogitkitError(f"The folder of {name} does not exist. Create it first.")
    if not os.access(target.parent, os.W_OK):
        raise LogitkitError(f"The folder of {name} may not be written to. Choose another.")
    return target


@contextmanager
def atomic_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """A temporary path to write to, which replaces `path` only if the block succeeds."""
    target = check_output(path, inputs)
    temporary = target.with_name(f".{secrets.token_hex(8)}{target.suffix}")
    with _writing(path):
        try:
            temporary.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, temporary)
            yield temporary
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LogitkitError(
            f"Cannot write {quote(os.fspath(path))}: {error.strerror or error}. Choose another "
            "name or folder, or close the program that has it open."
        ) from None
