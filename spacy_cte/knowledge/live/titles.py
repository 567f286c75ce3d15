"""From names to Wikidata ids, through the titles of Wikipedia's articles."""

from collections.abc import Sequence

from .api import ActionApi, Json, ServiceError

AMBIGUOUS = "ambiguous"  # stands for the id of a disambiguation page, which names no thing


def look_up_titles(wikipedia: ActionApi, titles: Sequence[str]) -> dict[str, str | None]:
    """For each title of one batch: its article's item id, `AMBIGUOUS`, or None."""
    renamed: dict[str, str | None] = {}
    properties: dict[str, Json] = {}
    for part in wikipedia.ask_pages(
        "query",
        action="query",
        titles="|".join(titles),
        prop="pageprops",
        ppprop="wikibase_item|disambiguation",
        redirects=1,
    ):
        if not part:
            raise ServiceError(f"{wikipedia.url} answered for none of the titles.")
        for step in [*part.get("normalized", []), *part.get("redirects", [])]:
            # A redirect to a section names a part of the article's subject, not the subject.
            renamed[step["from"]] = None if "tofragment" in step else step["to"]
        for page in (part.get("pages") or {}).values():
            if page.get("ns") == 0:
                properties.setdefault(page["title"], {}).update(page.get("pageprops", {}))

    def item_of(title: str | None) -> str | None:
        seen = set()  # redirects can form a loop
        while title in renamed and title not in seen:
            seen.add(title)
            title = renamed[title]
        page = properties.get(title or "", {})
        return AMBIGUOUS if "disambiguation" in page else page.get("wikibase_item")

    return {title: item_of(title) for title in titles}
