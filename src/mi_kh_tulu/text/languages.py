"""The languages that we can name. Any other code works too, without a name or family."""

import re
from typing import NamedTuple


class Language(NamedTuple):
    code: str
    name: str
    family: str = ""
    aliases: str = ""


_LANGUAGES = (
    Language("en", "English", "Germanic", "eng"),
    Language("lus", "Mizo", "Tibeto-Burman", "lushai"),
    Language("kha", "Khasi", "Austroasiatic"),
    Language("tcy", "Tulu", "Dravidian"),
    Language("gon", "Gondi", "Dravidian"),
    Language("ks", "Kashmiri", "Indo-Aryan", "kas"),
    Language("hi", "Hindi", "Indo-Aryan", "hin"),
    Language("kn", "Kannada", "Dravidian", "kan"),
    Language("as", "Assamese", "Indo-Aryan", "asm"),
    Language("bn", "Bengali", "Indo-Aryan", "ben bangla"),
    Language("brx", "Bodo", "Tibeto-Burman"),
    Language("doi", "Dogri", "Indo-Aryan"),
    Language("grt", "Garo", "Tibeto-Burman"),
    Language("gu", "Gujarati", "Indo-Aryan", "guj"),
    Language("kok", "Konkani", "Indo-Aryan"),
    Language("mai", "Maithili", "Indo-Aryan"),
    Language("ml", "Malayalam", "Dravidian", "mal"),
    Language("mni", "Manipuri", "Tibeto-Burman", "meitei"),
    Language("mr", "Marathi", "Indo-Aryan", "mar"),
    Language("ne", "Nepali", "Indo-Aryan", "nep npi"),
    Language("or", "Odia", "Indo-Aryan", "ori ory"),
    Language("pa", "Punjabi", "Indo-Aryan", "pan"),
    Language("sa", "Sanskrit", "Indo-Aryan", "san"),
    Language("sat", "Santali", "Austroasiatic"),
    Language("sd", "Sindhi", "Indo-Aryan", "snd"),
    Language("ta", "Tamil", "Dravidian", "tam"),
    Language("te", "Telugu", "Dravidian", "tel"),
    Language("ur", "Urdu", "Indo-Aryan", "urd"),
)
BY_LABEL = {label: known for known in _LANGUAGES for label in (known.code, known.name.lower(), *known.aliases.split())}


def language(label: str) -> Language:
    """`en`, `ENG`, `eng_Latn` and `English` are one language, so a leak cannot hide behind a spelling."""
    code = re.split("[-_]", label.strip().lower())[0]
    return BY_LABEL.get(code, Language(code, code))
