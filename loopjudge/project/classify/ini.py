"""Putting some options of an INI file back as they were."""

import configparser
import io
from collections.abc import Callable

IsSetting = Callable[[str, str], bool]
"""Given a section's name and a key. If it holds for every key, the section itself counts too."""

# The key that stands for a section's being there. An empty [pytest] in tox.ini is enough to make
# pytest ignore setup.cfg.
_HEADER = ""


def with_settings(is_setting: IsSetting, old: str, new: str) -> str:
    """`new` with the settings of `old`. Raises ValueError if either is not INI."""
    document = _parse(new)
    wanted, present = _settings(_parse(old), is_setting), _settings(document, is_setting)
    if _without_layout(wanted) == _without_layout(present):
        return new
    for section, key in present.keys() - wanted.keys():
        if key == _HEADER:
            document.remove_section(section)
        elif document.has_section(section):
            document.remove_option(section, key)
    for (section, key), value in wanted.items():
        document.read_dict({section: {} if key == _HEADER else {key: value}})
    text = io.StringIO()
    document.write(text)
    return text.getvalue()


class _Parser(configparser.RawConfigParser):
    def optionxform(self, optionstr: str) -> str:
        """Keys keep their case, which matters in entry points and to pytest."""
        return optionstr


def _parse(text: str) -> _Parser:
    # No header is empty, so [DEFAULT] is a section like any other and lends no keys.
    document = _Parser(strict=False, default_section="")
    try:
        document.read_string(text.removeprefix("\ufeff"))
    except configparser.Error as error:
        raise ValueError(error) from None
    return document


def _settings(document: _Parser, is_setting: IsSetting) -> dict[tuple[str, str], str]:
    return {
        (section, key): value
        for section in document.sections()
        for key, value in [(_HEADER, ""), *document.items(section)]
        # pytest ends a header at its first bracket, and configparser at one in a comment after it.
        if is_setting(section.partition("]")[0], key)
    }


def _without_layout(settings: dict[tuple[str, str], str]) -> dict[tuple[str, str], list[str]]:
    return {place: value.split() for place, value in settings.items()}
