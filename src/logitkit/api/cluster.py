"""A file as `data` for a Dask cluster, as the command line gives it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import cast

from logitkit.api.where import rows_where
from logitkit.base.errors import LogitkitError
from logitkit.base.files import PathLike
from logitkit.base.words import quote
from logitkit.data.large import open_path
from logitkit.data.source import Source
from logitkit.data.stored import ReadOptions
from logitkit.data.streams import DaskStream, FileStream, StreamedSource

CONNECT_SECONDS = 10


@contextmanager
def on_cluster(
    address: str, path: PathLike, where: str | None, options: ReadOptions
) -> Iterator[Source]:
    """The file's rows, read by the cluster's workers while the connection is open."""
    try:
        from distributed import Client
    except ImportError:
        raise LogitkitError('A cluster needs Dask. Run: pip install "logitkit[dask]"') from None
    source = open_path(path, options, stream=True)
    if not isinstance(source, StreamedSource):
        raise LogitkitError(f"A cluster reads only Parquet and CSV. Convert {quote(str(path))}.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise LogitkitError(
            f"No Dask scheduler answers at {quote(address)} ({error}). Check the address, as in "
            "tcp://127.0.0.1:8786."
        ) from None
    with client:
        if not client.nthreads():
            raise LogitkitError(f"The cluster at {quote(address)} has no workers. Start some.")
        stream = DaskStream.of_file(cast(FileStream, source.stream))
        yield rows_where(replace(source, stream=stream), where)
