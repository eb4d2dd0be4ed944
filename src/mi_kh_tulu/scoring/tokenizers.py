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
    "Arab": "ur", "Beng": "bn", "Deva": "hi", "Gujr": "gu", "Guru": "pa", "Knda": "kn",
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
    except (ImportError, RuntimeError, OSError, SystemExit) as error:  # It exits if a model's download fails.
        raise InputError(f"sacreBLEU cannot load the tokenizer {name}: {' '.join(str(error).split())}") from None


def tokenizer_for(name: str, references: Sequence[str], language: str | None) -> Tokenizer:
    if name != INDIC:
        return Tokenizer(name)
    script = main_script(" ".join(sample(references)))
    code = script_code(script) if script else "Latn"
    if code != "Latn":
        return _indic_nlp(_LANGUAGE_OF_SCRIPT.get(code, "hi"))
    if language in ("en", None):
        return Tokenizer(BLEU.TOKENIZER_DEFAULT)
    return _moses()


def _indic_nlp(language: str) -> Tokenizer:
    from indicnlp.normalize.indic_normalize import BaseNormalizer, IndicNormalizerFactory
    from indicnlp.tokenize.indic_tokenize import trivial_tokenize

    if language == "ur":  # The library's Urdu normalizer needs TensorFlow, so the general one stands in.
        normalizer, label = BaseNormalizer("hi"), "indicnlp-ur-without-urduhack"
    else:
        normalizer, label = IndicNormalizerFactory().get_normalizer(language), f"indicnlp-{language}"
    return Tokenizer(
        "none", lambda line: " ".join(trivial_tokenize(normalizer.normalize(line.strip()), language)), label
    )


def _moses() -> Tokenizer:
    """IndicTrans2 treats Mizo and Khasi so."""
    from sacremoses import MosesPunctNormalizer, MosesTokenizer

    normalizer, tokenizer = MosesPunctNormalizer(), MosesTokenizer(lang="en")
    return Tokenizer(
        "none", lambda line: " ".join(tokenizer.tokenize(normalizer.normalize(line.strip()), escape=False)), "moses-en"
    )
