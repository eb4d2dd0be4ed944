"""Addresses without the user name and password that they may hold."""

import re

# The second choice is a password with a slash in it, which would otherwise pass for a port and a path.
_LOGIN = re.compile(r"(?<=://)(?:[^/\s]*|[^/\s:\[]*:(?!\d+/)\S*)@")


def without_password(text: str) -> str:
    return _LOGIN.sub("", text)
