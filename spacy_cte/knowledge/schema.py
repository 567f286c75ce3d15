"""The layout of a base: one SQLite file."""

from hashlib import blake2b
from struct import Struct

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"CTKB")

MAX_CANDIDATES = 8  # namesakes kept for a name, the most prominent first
EDGE = Struct("<2q")  # a property's key, a node's key

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE nodes (
    key INTEGER PRIMARY KEY,  -- hash_key(id)
    id TEXT, label TEXT, description TEXT,
    popularity INTEGER, is_person INTEGER,
    vector BLOB,              -- int8
    neighbours BLOB           -- an EDGE for each
);
CREATE TABLE names (
    key INTEGER,              -- hash_key(name_key(name))
    rank INTEGER,
    node INTEGER, name TEXT, kind INTEGER,
    PRIMARY KEY (key, rank)
) WITHOUT ROWID;
"""


def hash_key(text: str) -> int:
    """Hashed keys let a build refer to a node before it has read it, without a table in memory."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
