"""What the closed word classes of English say about a tuple."""

import re

BE = frozenset("be am is are was were been being 's 're 'm".split())
HAVE = frozenset("have has had having 've 'd".split())
MODALS = frozenset("will would shall should can could may might must cannot ca wo 'll".split())
AUXILIARIES = BE | HAVE | MODALS | frozenset("do does did".split())
NEGATORS = frozenset("not n't never no neither nor cannot".split())
# Adverbs that stay inside the relation rather than become a field.
RELATION_ADVERBS = frozenset(
    "also still often never always ever even just longer sometimes seldom rarely usually".split()
)
PREPOSITIONS = frozenset(
    """about above across after against along among around as at before behind below between
    beyond by down during for from in inside into like near of off on onto out outside over
    since than through throughout to toward towards under until up upon via with within
    without""".split()
)
DETERMINERS = frozenset("a an the".split())
LIST_JOINERS = frozenset(", ; and & as well plus both but also not only nor neither".split())

# Verbs whose object clause is someone's claim, as stems of their forms.
_REPORTING_VERB = re.compile(
    r"(?:say|said|tell|told|think|thought|writ|wrote|believ|claim|alleg|argu|assert|insist|suggest"
    r"|stat|report|announc|declar|warn|estimat|predict|suspect|fear|contend|maintain|testif[yi]"
    r"|admit|admitt|confess|acknowledg|conclud|add|expect|hop|feel|felt)(?:e|e?s|ed|ing)?",
    re.IGNORECASE,
)

# The `that` clause of one of these is not asserted.
UNASSERTING = frozenset(
    """unlikely doubtful improbable impossible untrue false myth plea demand request wish doubt
    doubts doubted deny denies denied""".split()
)

FOCUS_ADVERBS = ("only", "just", "merely", "simply")  # "not only" negates nothing

_NEGATED_RELATION = re.compile(
    rf"(?:\bnot|n['’]t)\b(?!\s+(?:\.\. )?(?:{'|'.join(FOCUS_ADVERBS)})\b)|\bno (?:longer|more)\b"
    r"|\b(?:never|cannot|neither|nor|dont|doesnt|didnt|isnt|cant|wont)\b(?!-)",
    re.IGNORECASE,
)
# Only the sure cases, since the model cannot overrule these. "No 10" and "No Exit" are names.
_NEGATIVE_PHRASE = re.compile(
    r"(?:[Nn]o (?!\w+ than\b)[a-z]|(?i:no[- ]one|not (?:one|a single)|neither)\b"
    r"|(?i:none|nobody|nothing)\b(?! (?:but|other than|less than|short of)\b))"
)
_CONDITION_OPENER = re.compile(
    r"(?:(?:even|only) )?(?:if|unless|provided|providing that|as long as|so long as|in case"
    r"|in the event|subject to|whenever|assuming|except)\b",
    re.IGNORECASE,
)
_NECESSARY = re.compile(r"(?:but |if and )?(?:only|solely)\b|not unless\b", re.IGNORECASE)
_EXCEPTION = re.compile(
    r"(?:unless|except|excepting|excluding|save|barring|other than|apart from"
    r"|with the exception|(?:but )?not (?:if|when))\b",
    re.IGNORECASE,
)


def is_negative(subject: str, relation: str, object: str) -> bool:
    """Whether the words alone negate the claim: `does not`, `no drug`, `nobody`."""
    return any(
        [_NEGATED_RELATION.search(relation), *map(_NEGATIVE_PHRASE.match, (subject, object))]
    )


def is_reporting_verb(word: str) -> bool:
    return bool(_REPORTING_VERB.fullmatch(word))


def opens_condition(text: str) -> bool:
    return bool(_CONDITION_OPENER.match(text))


def condition_role(text: str) -> str:
    if _EXCEPTION.match(text):
        return "exception"
    return "necessary" if _NECESSARY.match(text) else "condition"
