"""Characters that a format cannot hold, replaced one for one so that offsets stay true."""

import re

_BREAK = re.compile(r"[\t\n\v\f\r\x1c-\x1f\x85\u2028\u2029]")
_ILLEGAL = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


def one_line(text: str) -> str:
    return _ILLEGAL.sub("\ufffd", _BREAK.sub(" ", text))
