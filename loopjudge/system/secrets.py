"""Masking secrets in what we keep or print of a test's output, a server's log or a prompt."""

import json
import os
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from loopjudge.system.env_files import read_variables
from loopjudge.system.files import MIB, replacing

MASK = "***"

# A shorter value turns up in other text by chance.
_MIN_CHARS = 8
_MIN_PASSWORD_CHARS = 6
_PASSWORD_NAME = re.compile(r"(?:PASSW(?:OR)?D|SECRET|TOKEN|_PASS|_PWD?)$")
_SECRET_NAME = re.compile(
    r"(?:KEY|TOKEN|SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|SALT|_PASS|_PWD?)S?(?![A-Z])"
)
# Such a variable says where a secret is.
_PLACE = re.compile(r"_(?:FILE|PATH|DIR)$")
# `postgres://shop:PASSWORD@db`. People leave an `@` in a password unescaped.
_URL_PASSWORD = re.compile(r"""(?P<lead>://[^\s/:@]{0,200}:)(?P<secret>[^\s/?"'<>]{1,500})(?=@)""")
# `https://TOKEN@github.com`, as git and Sentry have it. No user's name is this long.
_URL_TOKEN = re.compile(r"(?P<lead>://)(?P<secret>[\w-]{32,500})(?=@)")
# `jdbc:mysql://db/shop?password=PASSWORD`, and ADO.NET's `Server=db;Password=PASSWORD`.
_PARAMETER = re.compile(
    r"""(?P<lead>[?&;](?:[Pp]assword|PASSWORD|[Pp]wd|PWD)=)(?P<secret>[^\s&;"'<>]{1,500})"""
)
_IN_ADDRESSES = (_URL_PASSWORD, _URL_TOKEN, _PARAMETER)
# A part of an ordinary setting: `development`, `New`, `UTC`, `sqlite3`, `5432`, `4o`.
_WORD = re.compile(r"(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,12})\d{0,2}|\d{1,5}|\w{0,3}")
_MOST_WORDS = 3

_Variables = tuple[tuple[str, str], ...]


class Secrets:
    """The secrets of the environment and of a project's `.env` files, read at their first use."""

    def __init__(self, root: Path | None = None) -> None:
        self._root = root

    @cached_property
    def _values(self) -> list[str]:
        in_files = tuple(read_variables(self._root)) if self._root else ()
        return _secrets_among(tuple(os.environ.items()), in_files)

    def mask(self, text: str) -> str:
        """The text without any secret, nor the start or end of one that was cut with `...`."""
        if len(text) < _MIN_PASSWORD_CHARS:
            return text
        for secret in self._values:
            if len(secret) < _MIN_CHARS:
                text = _mask_word(secret, text)
                continue
            text = text.replace(secret, MASK)
            if (secret[:_MIN_CHARS] in text or secret[-_MIN_CHARS:] in text) and "..." in text:
                text = _shortened(secret).sub(MASK, text)
        for pattern in _IN_ADDRESSES:
            text = pattern.sub(rf"\g<lead>{MASK}", text)
        return text

    def mask_values(self, data: Any) -> Any:
        """JSON with each string masked. Keys stay."""
        if isinstance(data, dict):
            return {key: self.mask_values(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self.mask_values(item) for item in data]
        return self.mask(data) if isinstance(data, str) else data

    def mask_name(self, name: str) -> str:
        """For a test's id. A secret that is a plain word may be a part of any name by chance."""
        for secret in self._values:
            if len(secret) < (2 * _MIN_CHARS if secret.isalpha() else _MIN_CHARS):
                name = _mask_word(secret, name)
            else:
                name = name.replace(secret, MASK)
        return name

    def mask_file(self, path: Path) -> None:
        if any(piece != self.mask(piece) for piece in _pieces(path)):
            with replacing(path, flush=False) as target:
                for piece in _pieces(path):
                    target.write(self.mask(piece).encode(errors="surrogateescape"))


@lru_cache(maxsize=16)
def _secrets_among(environment: _Variables, in_files: _Variables) -> list[str]:
    """Each spelling of each secret, the longest first, since one may hold another."""
    lines = (
        line.strip()
        for value in _secret_values(environment, in_files)
        for line in value.splitlines()
    )
    secrets = [line for line in lines if len(line) >= _MIN_CHARS]
    secrets += _short_passwords((*environment, *in_files))
    spellings = {spelling for secret in secrets for spelling in _spellings(secret)}
    return sorted(spellings, key=lambda value: (-len(value), value))


def _secret_values(environment: _Variables, in_files: _Variables) -> Iterator[str]:
    for name, value in environment:
        yield from _passwords_in(value)
        if _is_named_a_secret(name):
            yield value
    for name, value in in_files:
        passwords = list(_passwords_in(value))
        yield from passwords
        # Without its password, an address tells the reader which server was meant.
        if _is_named_a_secret(name) or not (passwords or _is_ordinary(value)):
            yield value


def _short_passwords(variables: _Variables) -> Iterator[str]:
    """`hunter2`, but not `admin` or `12345`, which any log may hold."""
    for name, value in variables:
        named = [value] if _PASSWORD_NAME.search(name.upper()) else []
        for password in (*named, *_passwords_in(value)):
            is_mixed = re.search(r"[A-Za-z]", password) and re.search(r"[^A-Za-z\s_./-]", password)
            if is_mixed and _MIN_PASSWORD_CHARS <= len(password) < _MIN_CHARS:
                yield password


def _mask_word(secret: str, text: str) -> str:
    """Not as a part of a longer name, a path or a file's name."""
    if secret not in text:
        return text
    return re.sub(rf"(?<![\w/.]){re.escape(secret)}(?![\w/]|\.\w)", MASK, text)


def _is_named_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name.upper())) and not _PLACE.search(name.upper())


def _is_ordinary(value: str) -> bool:
    """A few words, a path or a plain address. Masking `shop_test` would garble tests' names."""
    words = re.split(r"[\s_.,:/@-]+", value)
    is_a_place = "/" in value or "." in value
    return all(map(_WORD.fullmatch, words)) and (is_a_place or len(words) <= _MOST_WORDS)


def _passwords_in(address: str) -> Iterator[str]:
    """A driver may print the password by itself."""
    for pattern in _IN_ADDRESSES:
        for found in pattern.finditer(address):
            # `postgres://postgres:postgres@db` hides nothing, and the word is all over the log.
            if found["secret"] not in re.split(r"\W+", address[: found.start("secret")]):
                yield from (found["secret"], unquote(found["secret"]))


def _spellings(secret: str) -> Iterator[str]:
    """As it is, in a URL, and as JSON and Python quote it, once or twice."""
    yield quote(os.fsencode(secret), safe="")
    quoted = (json.dumps(secret)[1:-1], repr(secret)[1:-1], repr(os.fsencode(secret))[2:-1])
    for once in (secret, *quoted):
        yield from (once, repr(once)[1:-1])


def _pieces(path: Path) -> Iterator[str]:
    with open(path, "rb") as file:
        while piece := file.read(MIB) + file.readline(16 * MIB):
            yield piece.decode(errors="surrogateescape")


@lru_cache(maxsize=256)
def _shortened(secret: str) -> re.Pattern[str]:
    lengths = range(min(len(secret) - 1, 300), _MIN_CHARS - 1, -1)
    starts = "|".join(re.escape(secret[:length]) for length in lengths) or "(?!)"
    ends = "|".join(re.escape(secret[-length:]) for length in lengths) or "(?!)"
    return re.compile(rf"(?:{starts})(?=\.\.\.)|(?<=\.\.\.)(?:{ends})")
