"""sacreBLEU's tokenizers, and `indic`, which prepares text as IndicTrans2's `compute_metrics.sh` does."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sacrebleu.metrics import BLEU

from mi_kh_tulu.errors import InputError, import_extra, unknown
from mi_kh_tulu.text import main_script, script_code

INDIC = "indic"
_SAMPLE_ROWS = 200
# The Indic NLP Library is told a language, but what it does depends only on that language's script.
_LANGUAGE_OF_SCRIPT = {
    "Beng": "bn", "Deva": "hi", "Gujr": "gu", "Guru": "pa", "Knda": "kn",
    "Mlym": "ml", "Mtei": "hi", "Olck": "or", "Orya": "or", "Taml": "ta", "Telu": "te",
}  # fmt: skip


class Tokenizer(NamedTuple):
    name: str
    """For sacreBLEU's BLEU."""
    before: Callable[[str], str] = str
    """Applied to each line first, for every metric."""
    label: str = ""
    """Names `before` in the signature."""

    def tokens(self, lines: Sequence[str]) -> list[list[str]]:
        split = BLEU(tokenize=self.name).tokenizer
        return [split(self.before(line)).split() for line in lines]


def sample(lines: Sequence[str]) -> Sequence[str]:
    return lines[:: len(lines) // _SAMPLE_ROWS + 1]


def check_tokenizer(name: str) -> None:
    """Fail before any training data is scanned."""
    if name == INDIC:
        for module in ("indicnlp", "sacremoses"):
            import_extra(module, INDIC)
        return
    if name not in BLEU.TOKENIZERS:
        raise InputError(unknown("tokenizer", name, [*BLEU.TOKENIZERS, INDIC]))
    try:
        BLEU(tokenize=name)
    except (ImportError, RuntimeError, OSError) as error:
        raise InputError(f"sacreBLEU cannot load the tokenizer {name}: {' '.join(str(error).split())}") from None


def tokenizer_for(name: str, references: Sequence[str], language: str | None) -> Tokenizer:
    if name != INDIC:
        return Tokenizer(name)
    script = main_script(" ".join(sample(references)))
    code = script_code(script) if script else "Latn"
    if code == "Arab":
        # The library's Urdu normalizer imports UrduHack, and that TensorFlow, so the general one stands in.
        return Tokenizer("none", _indic_nlp("en", "ur"), "indicnlp-ur-without-urduhack")
    if code != "Latn":
        stand_in = _LANGUAGE_OF_SCRIPT.get(code, "hi")
        return Tokenizer("none", _indic_nlp(stand_in, stand_in), f"indicnlp-{stand_in}")
    if language in ("en", None):
        return Tokenizer(BLEU.TOKENIZER_DEFAULT)
    return Tokenizer("none", _moses(), "moses-en")


def _indic_nlp(normalized_as: str, tokenized_as: str) -> Callable[[str], str]:
    from indicnlp.normalize.indic_normalize import IndicNormalizerFactory
    from indicnlp.tokenize.indic_tokenize import trivial_tokenize

    normalizer = IndicNormalizerFactory().get_normalizer(normalized_as)
    return lambda line: " ".join(trivial_tokenize(normalizer.normalize(line.strip()), tokenized_as))


def _moses() -> Callable[[str], str]:
    """IndicTrans2 treats Mizo and Khasi so."""
    from sacremoses import MosesPunctNormalizer, MosesTokenizer

    normalizer, tokenizer = MosesPunctNormalizer(), MosesTokenizer(lang="en")
    return lambda line: " ".join(tokenizer.tokenize(normalizer.normalize(line.strip()), escape=False))
