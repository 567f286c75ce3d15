"""Building a base for one corpus from Wikipedia and Wikidata."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .build import BuildReport, build_kb
from .demonyms import PLACE_OF
from .entities import Entity
from .fetch_names import as_title
from .live.cache import Cache, open_cache
from .live.graphs import Known, distinct_entities, gather_graphs
from .names import name_key

if TYPE_CHECKING:
    from .live.api import ActionApi

WIKIPEDIA_URL = "https://en.wikipedia.org/w/api.php"
WIKIDATA_URL = "https://www.wikidata.org/w/api.php"
REQUESTS_PER_MINUTE = 100  # half of what Wikimedia allows a client that gives a contact


def fetch_kb(
    names: Collection[str],
    path: str | Path,
    *,
    contact: str,
    cache: str | Path | None = None,
    requests_per_minute: float = REQUESTS_PER_MINUTE,
    wikipedia_url: str = WIKIPEDIA_URL,
    wikidata_url: str = WIKIDATA_URL,
) -> BuildReport:
    """Write a base of the entities that `names` can mean, with their two-hop graphs.

    `contact` is the caller's own email address or URL. Answers are kept in `cache`, by default
    `path` with `.cache` appended, so a call that failed resumes when it is repeated.
    """
    # Imported here, since it needs the `fetch` extra.
    from .live.api import ActionApi, ServiceError, Visitor

    path, cache = Path(path), Path(cache or f"{path}.cache")
    if path.is_dir():
        raise ValueError(f"{path} is a folder. A knowledge base is one file, such as my.kb.")
    if path.resolve() == cache.resolve():
        raise ValueError(f"{path} cannot be both the base and the cache.")
    titles = set(filter(None, map(as_title, names)))
    if not titles:
        raise ValueError(f"There is no name to look up; {path} is unwritten.")
    visitor = Visitor(contact, requests_per_minute)
    with (
        closing(ActionApi(wikipedia_url, visitor)) as wikipedia,
        closing(ActionApi(wikidata_url, visitor)) as wikidata,
        open_cache(cache) as answers,
    ):
        try:
            entities = list(_fetch_entities(titles, wikipedia, wikidata, answers))
        except ServiceError as error:
            raise ServiceError(f"{error} Run it again to resume from {cache}.") from None
    return build_kb(entities, path)


def _fetch_entities(
    names: set[str], wikipedia: "ActionApi", wikidata: "ActionApi", cache: Cache
) -> Iterator[Entity]:
    from .live.entities import get_entities, search_namesakes
    from .live.titles import AMBIGUOUS, look_up_titles

    def answers(
        api: "ActionApi", topic: str, keys: Collection[str], ask: Callable[..., Any], **options: int
    ) -> dict[str, Any]:
        with api.reading():
            return cache.answers(api.url, topic, keys, partial(ask, api), **options)

    def items_of(titles: Collection[str]) -> dict[str, str]:
        found = answers(wikipedia, "Titles", titles, look_up_titles)
        return {title: item for title, item in found.items() if item}

    def entities_of(ids: Collection[str]) -> Known:
        rows = answers(wikidata, "Entities", ids, get_entities)
        return {id_: row and Entity(*row) for id_, row in rows.items()}

    items = items_of(names)
    articles = {name: item for name, item in items.items() if item != AMBIGUOUS}
    # A search costs a request, so it is kept for names that Wikipedia marks as shared.
    lists = {title: name for name in articles if (title := as_title(f"{name} (disambiguation)"))}
    shared = {lists[title] for title in items_of(lists)} | (items.keys() - articles.keys())
    # The linker reads "Danish" as Denmark. It has the place as a key, without its apostrophe.
    places = {PLACE_OF[key].replace(" s ", "'s ") for key in PLACE_OF.keys() & map(name_key, names)}
    namesakes = answers(wikidata, "Namesakes", shared | places, search_namesakes, batch_size=1)

    known = gather_graphs(set(articles.values()).union(*namesakes.values()), entities_of)
    yield from distinct_entities(known)
    for name, item in articles.items():
        if entity := known[item]:
            # A title that redirects is a name that Wikidata may lack. A capital that only opens
            # a sentence must not make a common noun look like a name to the linker.
            alias = name.lower() if entity.label.islower() else name
            if name_key(alias) not in map(name_key, [entity.label, *entity.aliases]):
                yield Entity(entity.id, aliases=(alias,))
