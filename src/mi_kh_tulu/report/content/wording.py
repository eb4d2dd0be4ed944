"""Phrases that several reports share."""

from importlib.metadata import version

from mi_kh_tulu.leaks import Policy


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def tool(policy: Policy) -> str:
    return f"mi_kh_tulu {version('mi_kh_tulu')} ({policy.signature})"


def limits_of(policy: Policy) -> list[str]:
    limits = ["The method does not find paraphrases or romanised text."]
    if not policy.is_strict:
        limits.append(
            "The published policy also misses other spellings, edited targets and many copies in longer text."
        )
    return limits
