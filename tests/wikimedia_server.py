"""A loopback stand-in for Wikipedia and Wikidata, holding a small invented world."""

import json
import re
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

MAX_VALUES = 50
MAX_URL = 8000


@dataclass
class Reply:
    body: object  # text is sent as it is, None drops the connection, the rest becomes JSON
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    target: str
    parameters: dict
    user_agent: str
    time: float


def error(code, info="", **headers):
    return Reply({"error": {"code": code, "info": info}, "servedby": "here"}, headers=headers)


def maxlag(seconds=5):
    return error("maxlag", "Waiting for all: 9 seconds lagged.", **{"Retry-After": seconds})


def too_many_requests(retry_after=None):
    return Reply("Slow down.", 429, {"Retry-After": retry_after} if retry_after else {})


def statement(prop, target, rank="normal"):
    """`target` is an item id, `somevalue` or `novalue`."""
    snak = {"snaktype": target, "property": prop, "datatype": "wikibase-item"}
    if not target.endswith("value"):
        value = {"entity-type": "item", "numeric-id": int(target[1:]), "id": target}
        snak |= {"snaktype": "value", "datavalue": {"type": "wikibase-entityid", "value": value}}
    return {"mainsnak": snak, "type": "statement", "rank": rank}


class Wikimedia:
    def __init__(self):
        self.articles = {}  # title: page properties
        self.title_redirects = {}  # title: title, or title#section
        self.entities = {}
        self.id_redirects = {}
        self.malformed_ids = set()  # beside those that look it
        self.page_size = 50  # pages with properties, or search hits, in a reply
        self.entities_per_reply = 50  # the rest are cut, with a warning
        self.script = []  # replies that come first; None lets a request through
        self.requests = []
        self.url = ""

    def add(self, id, label, description="", *, claims=(), aliases=(), title=None, language="en"):
        def term(text):
            return {"language": language, "value": text}

        grouped = {}
        for claim in claims:
            grouped.setdefault(claim[0], []).append(statement(*claim))
        # Wikibase can write an empty map as a list.
        self.entities[id] = {
            "type": "item" if id[0] == "Q" else "property",
            "id": id,
            "labels": {language: term(label)} if label else [],
            "descriptions": {"en": {"language": "en", "value": description}} if description else [],
            "aliases": {language: list(map(term, aliases))} if aliases else [],
            "claims": grouped or [],
        }
        if id[0] == "Q":
            link = {"enwiki": {"site": "enwiki", "title": title, "badges": []}}
            self.entities[id]["sitelinks"] = link if title else []
        if title:
            self.articles[title] = {"wikibase_item": id}

    def add_disambiguation(self, id, title):
        name = title.removesuffix(" (disambiguation)")
        self.add(id, name, "Wikimedia disambiguation page", claims=[("P31", "Q4167410")])
        self.articles[title] = {"disambiguation": "", "wikibase_item": id}

    def asked(self, parameter):
        """Every value of a parameter so far, in order."""
        values = (request.parameters.get(parameter) for request in self.requests)
        return [value for joined in values if joined for value in joined.split("|")]

    def answer(self, request):
        self.requests.append(request)
        if self.script and (scripted := self.script.pop(0)):
            return scripted
        if len(request.target) > MAX_URL:
            return Reply("URI too long", 414)
        parameters = request.parameters
        if any(parameters.get(key, "").count("|") >= MAX_VALUES for key in ("ids", "titles")):
            return error("toomanyvalues", "The limit is 50.")
        match urlsplit(request.target).path, parameters.get("action"):
            case "/wikipedia", "query":
                return self._query(parameters)
            case "/wikidata", "wbgetentities":
                return self._get_entities(parameters)
            case "/wikidata", "wbsearchentities":
                return self._search(parameters)
        return error("badvalue", 'Unrecognized value for parameter "action".')

    def _query(self, parameters):
        query, pages = {}, {}
        for given in parameters["titles"].split("|"):
            title = given[0].upper() + given[1:].replace("_", " ")
            if title != given:
                query.setdefault("normalized", []).append({"from": given, "to": title})
            seen = set()
            while "redirects" in parameters and title in self.title_redirects.keys() - seen:
                seen.add(title)
                target, _, section = self.title_redirects[title].partition("#")
                step = {"from": title, "to": target} | ({"tofragment": section} if section else {})
                query.setdefault("redirects", []).append(step)
                title = target
            if title.startswith("Fr:"):
                query.setdefault("interwiki", []).append({"title": title, "iw": "fr"})
            elif re.search("%[0-9A-F]{2}", title):
                pages[title] = {"title": title, "invalidreason": "Bad title.", "invalid": ""}
            elif title not in seen:
                pages[title] = {"ns": 14 if title.startswith("Category:") else 0, "title": title}
        found = [title for title in pages if title in self.articles]
        # Only a client that sends back every key of `continue` gets further.
        start = int(parameters["ppcontinue"]) if parameters.get("continue") == "||" else 0
        end = start + self.page_size
        for title in found[start:end]:
            if self.articles[title]:
                pages[title]["pageprops"] = self.articles[title]
        for number, (title, page) in enumerate(pages.items(), 1):
            page |= {"pageid": number} if title in found else {"missing": ""}
            query.setdefault("pages", {})[str(page.get("pageid", -number))] = page
        more = {"continue": {"ppcontinue": str(end), "continue": "||"}}
        return Reply({"query": query} | (more if found[end:] else {"batchcomplete": ""}))

    def _get_entities(self, parameters):
        ids = parameters["ids"].split("|")
        for id in ids:
            if id in self.malformed_ids or not re.fullmatch(r"[QPL][1-9]\d*", id):
                return error("no-such-entity", f"Could not find such an entity (Invalid id: {id})")
        reply = {"entities": {id: self._entity(id, parameters) for id in ids}, "success": 1}
        for id in ids[self.entities_per_reply :]:
            del reply["entities"][id]
            reply["warnings"] = {"result": {"*": "This result was truncated."}}
        return Reply(reply)

    def _entity(self, id, parameters):
        target = self.id_redirects.get(id, id)
        if target not in self.entities:
            return {"id": id, "missing": ""}
        wanted = ["type", "id", *parameters["props"].split("|")]
        entity = {key: value for key, value in self.entities[target].items() if key in wanted}
        languages = parameters["languages"].split("|")
        for key in ("labels", "descriptions", "aliases"):
            if entity.get(key):
                entity[key] = {
                    code: text for code, text in entity[key].items() if code in languages
                }
        return entity | ({"redirects": {"from": id, "to": target}} if target != id else {})

    def _search(self, parameters):
        hits = [
            {"id": id, "match": {"type": "label", **label}}
            for id, entity in self.entities.items()
            for term in dict(entity["labels"]).values()
            for label in [{"language": term["language"], "text": term["value"]}]
            if id[0] == "Q" and term["value"].lower().startswith(parameters["search"].lower())
        ]
        start = int(parameters.get("continue", 0))
        end = start + min(int(parameters.get("limit", 7)), self.page_size)
        more = {"search-continue": end} if hits[end:] and end <= MAX_VALUES else {}
        return Reply({"search": hits[start:end], "success": 1} | more)


@contextmanager
def serve():
    """Yields a `Wikimedia` at its `url`, which also acts as a proxy for itself."""
    site = Wikimedia()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parameters = dict(parse_qsl(urlsplit(self.path).query))
            agent = self.headers["User-Agent"]
            reply = site.answer(Request(self.path, parameters, agent, time.monotonic()))
            if reply.body is None:
                return
            body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(body), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def do_CONNECT(self):
            site.requests.append(Request(f"CONNECT {self.path}", {}, "", time.monotonic()))
            self.send_error(403, "No tunnels")

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        try:
            yield site
        finally:
            server.shutdown()
            thread.join()
