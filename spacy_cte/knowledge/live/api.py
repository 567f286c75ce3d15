"""A polite connection to a MediaWiki Action API, on the HTTP client of `wikipedia-api`."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from typing import Any

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

try:
    import httpx
    import wikipediaapi
except ModuleNotFoundError:
    raise ImportError('Fetching needs an extra: pip install ".[fetch]" in the clone') from None

Json = dict[str, Any]

RETRIES = 6
MIN_WAIT = 5  # seconds; what Wikimedia asks of a client that was told to back off
MAX_WAIT = 600  # seconds; beyond it, stopping and resuming serves the user better
_MAX_LAG = 5  # seconds
_MAX_PAGES = 100  # of one query; a server that never ends must not hold us for ever
_TIMEOUT = 60  # seconds
_BUSY_STATUSES = (429, 503)
_PASSING_ERRORS = ("maxlag", "ratelimited", "readonly", "internal_api_error")
_CONTACT = re.compile(r"(?=[!-'*-~]+\Z)(?:[^@]+@[^@]+\.[^@]+|https?://[^/]+\..+)")
_ssl_context = cache(httpx.create_ssl_context)  # loading the certificates is slow


class ServiceError(OSError):
    """The service gave no usable answer."""


class RefusedError(ServiceError):
    """The service answered with an error that waiting will not mend."""

    def __init__(self, url: str, code: str, explanation: str) -> None:
        super().__init__(f"{url} refused a request ({code}): {' '.join(explanation.split())}")
        self.code = code


class Visitor:
    """Who is asking, and how fast. Wikimedia counts over all its sites, so they share one."""

    def __init__(self, contact: str, requests_per_minute: float) -> None:
        if not _CONTACT.fullmatch(contact):
            raise ValueError(
                f"The contact {contact!r} is not an email address or an http(s) URL in ASCII, "
                "without spaces or brackets. Wikimedia asks for your own."
            )
        if not requests_per_minute > 0:
            raise ValueError(f"The rate must be above 0, not {requests_per_minute}.")
        self.user_agent = f"spacy-cte/{version('en-cte')} ({contact})"
        self._interval = 60 / requests_per_minute
        self._next_turn = time.monotonic()

    def before_request(self, request: httpx.Request) -> None:
        # `wikipedia-api` appends its own URL, which could count all its users as one.
        request.headers["User-Agent"] = self.user_agent
        time.sleep(max(0, self._next_turn - time.monotonic()))
        self._next_turn = time.monotonic() + self._interval


class ActionApi(wikipediaapi.Wikipedia):
    """`wikipedia-api` retries with back-off, but its public methods ask for one title at a
    time, know one host and take error bodies for results. Hence this subclass, and a pinned
    version."""

    def __init__(self, url: str, visitor: Visitor) -> None:
        if not re.fullmatch(r"https?://[^\s?#]+", url):
            raise ValueError(f"{url!r} is not the http(s) URL of an api.php.")
        self.url = url
        super().__init__(
            visitor.user_agent,
            max_retries=RETRIES,
            retry_wait=MIN_WAIT,
            timeout=_TIMEOUT,
            verify=_ssl_context(),
            event_hooks={"request": [visitor.before_request]},
            transport=None,  # with the library's default, httpx ignores HTTPS_PROXY
        )

    def close(self) -> None:
        self._client.close()

    def ask(self, answer_key: str, **parameters: Any) -> Json:
        """One reply, which is sure to hold `answer_key`."""
        try:
            reply = self._get(self.language, {**parameters, "format": "json", "maxlag": _MAX_LAG})
        except httpx.InvalidURL as error:
            raise ValueError(f"{self.url!r} is not a valid URL: {error}") from None
        except wikipediaapi.WikipediaException as error:
            raise ServiceError(f"{self.url} {_describe(error)}.") from None
        if answer_key not in reply:
            raise ServiceError(f"{self.url} answered without {answer_key!r}; is it the right API?")
        return reply

    def ask_pages(self, answer_key: str, **parameters: Any) -> Iterator[Any]:
        """What each page of a reply holds under `answer_key`."""
        place: Json = {}
        for _ in range(_MAX_PAGES):
            reply = self.ask(answer_key, **parameters, **place)
            yield reply[answer_key]
            if "search-continue" in reply:
                place = {"continue": reply["search-continue"]}
            elif "continue" in reply:
                place = reply["continue"]
            else:
                return
        raise ServiceError(f"{self.url} did not finish an answer in {_MAX_PAGES} pages.")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around code that takes the form of the service's answers on trust."""
        try:
            yield
        except (KeyError, TypeError, AttributeError) as error:
            raise ServiceError(f"{self.url} gave an answer of unknown form ({error!r}).") from None

    def _build_url(self, language: str) -> str:  # type: ignore[override]
        return self.url

    def _do_get(self, url: str, params: Json) -> Json:
        try:
            return super()._do_get(url, params)
        except (httpx.NetworkError, httpx.RemoteProtocolError) as error:
            # The library retries a connection that fails to open, but not one that breaks.
            raise wikipediaapi.WikiConnectionError(url) from error

    def _process_response(self, r: httpx.Response, url: str) -> Json:
        if r.status_code in _BUSY_STATUSES:
            raise self._back_off(r, f"HTTP {r.status_code}")
        reply = super()._process_response(r, url)
        if not isinstance(reply, dict):
            raise wikipediaapi.WikiInvalidJsonError(url)
        match reply:
            case {"error": {"code": code} as error} | {"errors": [{"code": code} as error, *_]}:
                if code.startswith(_PASSING_ERRORS):
                    raise self._back_off(r, code)
                raise RefusedError(url, code, error.get("info") or error.get("text", ""))
        return reply

    def _back_off(self, response: httpx.Response, reason: str) -> Exception:
        wait = None  # the library then doubles its wait each time
        with suppress(KeyError, InvalidHeader):
            wait = max(MIN_WAIT, round(Retry().parse_retry_after(response.headers["Retry-After"])))
        if wait and wait > MAX_WAIT:
            return ServiceError(f"{self.url} asks for a pause of {wait:,} seconds ({reason}).")
        return _BusyError(self.url, wait, reason)


class _BusyError(wikipediaapi.WikiRateLimitError):
    def __init__(self, url: str, wait: int | None, reason: str) -> None:
        super().__init__(url, wait)
        self.reason = reason


def _describe(error: Exception) -> str:
    match error:
        case _BusyError():
            return f"is still busy after {RETRIES + 1} tries ({error.reason})"
        case wikipediaapi.WikiHttpError():
            return f"answered HTTP {error.status_code}"
        case wikipediaapi.WikiInvalidJsonError():
            return "did not answer with a JSON object"
    cause: BaseException = error
    while isinstance(cause, wikipediaapi.WikipediaException) and cause.__cause__:
        cause = cause.__cause__
    return f"cannot be reached: {cause}"
