"""A progress bar over the bytes of the inputs."""

from collections.abc import Generator, Iterable
from pathlib import Path

from tqdm import tqdm

from ..batches import Batch, Part


class _Bar(tqdm):
    monitor_interval = 0  # no thread, since workers are forked while the bar is shown


def show_progress(
    results: Iterable[tuple[Batch, bytes]], sources: list[str]
) -> Generator[tuple[Batch, bytes], None, None]:
    """Within a file characters stand in for bytes, so markup makes the bar jump at its end."""
    places, total = {}, 0
    for source in sources:
        size = _size(source)
        places[source], total = (total, total + size), total + size
    position = 0
    with _Bar(total=total or None, unit="B", unit_scale=True, leave=False, miniters=1) as bar:
        for batch, result in results:
            yield batch, result
            for passage in (item.passage for item in batch if isinstance(item, Part)):
                start, end = places.get(passage.document.source, (position, position))
                position = max(position, start) + len(passage.text)
                position = min(position, end) if total else position
            bar.update(position - bar.n)


def _size(source: str) -> int:
    try:
        return Path(source).stat().st_size
    except OSError:
        return 0
