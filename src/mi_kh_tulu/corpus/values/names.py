"""What the name of a column or field says about what it holds."""

import re
from functools import lru_cache

from mi_kh_tulu.text import Language, named_language


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SOURCE = _set("source src original input sources srcs inputs")
TARGET = _set("target tgt trg translation translated reference ref output targets tgts trgs refs references")
TEXT = _set("text texts sentence sentences sent segment phrase word string utterance")
BODY = TEXT | _set(
    "content messages conversations conversation instruction prompt question answer response completion chosen "
    "prediction predictions pred hyp hypothesis mt generated rejected value body document article dialogue turns"
)
"""Fields that are the substance of a record."""
REMARKS = _set("note notes comment comments remark remarks")
NOTES = REMARKS | _set("description context title status")
LANGUAGE = _set("lang langs language languages locale sl tl lp langpair srclang tgtlang trglang")
IDENTIFIER = _set("id ids idx index uid uuid guid hash url uri link path filename timestamp")
CATEGORY = _set(
    "role domain category genre split subset dataset corpus license licence task type tag pos direction model "
    "dump format style register speaker gender config origin provenance"
)
"""Fields that sort records into a few kinds."""
MEASURE = _set(
    "no number num n serial sr s sno score scores count length len size tokens weight prob probability confidence "
    "rating rank quality label year date time line row page chapter verse version similarity perplexity unnamed"
)
"""Fields whose numbers are never a translation."""
_FILLER = _set("the of in name code pair script data doc sub latn deva knda arab beng mtei olck")
_KNOWN = SOURCE | TARGET | BODY | NOTES | LANGUAGE | IDENTIFIER | CATEGORY | MEASURE | _set("from to meta metadata")
_LONGEST_NAME = 60


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """`sourceLang`, `Source lang.` and `source_lang_2` are all `source` and `lang`."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return tuple(word for word in re.split(r"[\s\d_.:()\[\]/#@-]+", spaced) if word)


def last_word(name: str) -> str:
    """The word that says what a field is: `lang` in `src_lang_code`, but `text` in `lang_text`."""
    return next((word for word in reversed(words_of(name)) if word not in _FILLER), "")


def is_bookkeeping(name: str) -> bool:
    word = last_word(name)
    return word in LANGUAGE or word in IDENTIFIER or word in MEASURE or is_category(name)


def is_category(name: str) -> bool:
    """`task_type` is one, but `Mizo corpus` holds text."""
    return last_word(name) in CATEGORY and all(word in _KNOWN or word in _FILLER for word in words_of(name))


def language_in(name: str) -> Language | None:
    """The language of a column such as `Tulu`, `eng_Latn` or `hindi_sentence`."""
    words = [word for word in words_of(name) if word not in _KNOWN and word not in _FILLER]
    if not words or len(name) > _LONGEST_NAME:
        return None
    return named_language(name.strip()) or (named_language(" ".join(words)) if len(words) <= 2 else None)


def is_known(name: str) -> bool:
    """Whether people commonly give a column this name."""
    words = words_of(name)
    if not words or len(words) > 4 or name.rstrip().endswith(("?", "!")):
        return False
    if all(word in _KNOWN or word in _FILLER for word in words):
        return not _FILLER.issuperset(words) or words == ("name",)
    return language_in(name) is not None


def names_sentences(name: str) -> bool:
    return is_known(name) and not is_bookkeeping(name) and last_word(name) not in NOTES


def is_identifier(name: str) -> bool:
    """Whether only a programmer would write this, as with `col_a` and `providedTranslation`."""
    return bool(re.fullmatch(r"(?a)\w*(?:_|[a-z][A-Z])\w*", name))
