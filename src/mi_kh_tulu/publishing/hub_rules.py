"""Refuse metadata that the Hub would reject. The Hub itself does so only at the commit, once the repo exists."""

import langcodes
from huggingface_hub import DatasetCard

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.release import README, LocalFolder
from mi_kh_tulu.remote import hub_errors, without_secrets
from mi_kh_tulu.text import language


def refuse_invalid_metadata(staged: LocalFolder, repo: str) -> None:
    for name, config in staged.manifest.configs.items():
        for label in config.languages:
            if not langcodes.tag_is_valid(language(label).code):
                raise InputError(
                    f"{name}: the Hub takes only ISO 639 codes, and {label!r} is not one. In the recipe's `languages`, "
                    "give the language's code or, if it has none, a private one from qaa to qtz; then run `build`"
                )
    with hub_errors(repo):
        try:
            DatasetCard(staged.local(README).read_text("utf-8")).validate()
        except (ValueError, TypeError) as error:
            reason = without_secrets(" ".join(str(error).split()))
            raise InputError(f"the Hub would reject the front matter of {README}: {reason}") from None
