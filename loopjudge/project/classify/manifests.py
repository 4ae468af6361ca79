"""Putting a manifest's test settings back as they were, while its dependencies stay."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

_Span = tuple[int, int]
_Restore = Callable[[str, str, str], str]

_PYPROJECT = (
    "tool.pytest",
    "tool.tox",
    "tool.poe.tasks",
    "tool.pdm.scripts",
    "tool.taskipy",
    "tool.hatch.envs.default.scripts",
    "tool.hatch.envs.test.scripts",
    "project.entry-points.pytest11",
)
_CARGO = (
    "test",
    "package.autotests",
    "lib.test",
    "lib.doctest",
    "lib.harness",
    "profile.test",
    "workspace.default-members",
)
_RUNNER_KEYS = ("jest", "mocha", "ava", "tap", "vitest", "jasmine")
_TEST_SCRIPT = re.compile(r"(?:pre|post)?test(?:$|[:_-])")
_MAVEN_TEST_PLUGIN = re.compile(r"maven-(?:surefire|failsafe)-plugin")
_MAVEN_CHECK_PLUGIN = re.compile(r"(?:checkstyle|pmd|spotbugs|jacoco)(?:-maven)?-plugin")
_MAVEN_TEST_PROPERTY = re.compile(
    r"skipTests|skipITs|test|groups|excludedGroups|testFailureIgnore|maven\.test\.[\w.]+"
    r"|surefire\.(?!version)[\w.]+"
)
_INI_CHECK_SECTIONS = ("flake8", "mypy", "coverage:", "pylint", "pycodestyle", "isort")
_GRADLE = (
    r"^[ \t]*(?:(?:tasks\.)?test|tasks\.(?:named|withType|getByName)[^\n{]*\b[Tt]est\b[^\n{]*)"
    r"\s*\{|^[ \t]*(?:tasks\.)?test\.\w+[^\n{]*$"
)


def is_manifest(path: str) -> bool:
    return path.rpartition("/")[2] in _MANIFESTS


def with_test_settings(path: str, old: str, new: str, command: str) -> str:
    """`new` with the test settings of `old`: `new` itself where they are the same."""
    try:
        return _MANIFESTS[path.rpartition("/")[2]](old, new, command)
    except (ValueError, TypeError, AttributeError, RecursionError):
        # It cannot be taken apart, so all of it counts.
        return old or new


def with_check_settings(path: str, old: str, new: str, command: str) -> str:
    """`new` with the settings that `old` had for tests, linters, type checkers and coverage."""
    restore = _CHECK_SETTINGS.get(path.rpartition("/")[2])
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        new = restore(old, new, command) if restore else new
    return with_test_settings(path, old, new, command)


def test_scripts_text(package: str, command: str) -> str:
    """The commands that package.json runs for the tests."""
    try:
        scripts = _load_json(package).get("scripts", {})
        return "\n".join(str(scripts[name]) for name in _test_scripts(scripts, command))
    except (ValueError, TypeError, AttributeError, RecursionError):
        return ""


def _load_json(text: str) -> Any:
    return json.loads(text.removeprefix("\ufeff") or "{}")


def _test_scripts(scripts: dict[str, Any], command: str) -> set[str]:
    """Those named for testing or by the command, and those that they call, builds aside."""
    names = {name for name in scripts if _TEST_SCRIPT.match(name)}
    texts = [command, *(str(scripts[name]) for name in names)]
    while texts:
        for word in re.findall(r"[\w:.-]+", texts.pop()):
            if word in scripts and word not in names and not word.startswith(("build", "compile")):
                names.add(word)
                texts.append(str(scripts[word]))
    return names


def _package_json(keys: tuple[str, ...], old: str, new: str, command: str) -> str:
    before, after = _load_json(old), _load_json(new)
    scripts = before.get("scripts", {})
    # `npm init` writes a test script that only says that there is none.
    if keys == _RUNNER_KEYS and "no test specified" in str(scripts.get("test")):
        return new
    names = _test_scripts(scripts, command)
    names |= {hook + name for name in names for hook in ("pre", "post")}
    places = [(key,) for key in keys] + [("scripts", name) for name in names]
    moved = [place for place in places if _get(before, place) != _get(after, place)]
    for place in moved:
        _put(after, place, _get(before, place))
    return json.dumps(after, indent=2) + "\n" if moved else new


def _toml(keys: tuple[str, ...], old: str, new: str, command: str) -> str:
    before, after = (tomllib.loads(text.removeprefix("\ufeff")) for text in (old, new))
    places = [tuple(key.split(".")) for key in keys]
    moved = [place for place in places if _get(before, place) != _get(after, place)]
    if not moved:
        return new
    import tomlkit

    for place in moved:
        _put(after, place, _get(before, place))
    return tomlkit.dumps(after)


def _get(document: Any, place: tuple[str, ...]) -> Any:
    for key in place:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def _put(document: Any, place: tuple[str, ...], value: Any) -> None:
    for key in place[:-1]:
        document = document.setdefault(key, {})
    if value is None:
        del document[place[-1]]
    else:
        document[place[-1]] = value


def _swap(find: Callable[[str], list[_Span]], old: str, new: str, anchor: str = r"\Z") -> str:
    """Put the parts of `old` where `new` has such parts, or else after `anchor`."""
    wanted = [old[start:end] for start, end in find(old)]
    spans = find(new)
    if [part.split() for part in wanted] == [new[start:end].split() for start, end in spans]:
        return new
    if not spans:
        place = re.search(anchor, new)
        if place is None:
            return old
        return "\n".join([new[: place.end()], *wanted, new[place.end() :]])
    parts = [*wanted[: len(spans) - 1], "\n".join(wanted[len(spans) - 1 :])]
    parts += [""] * (len(spans) - len(parts))
    for (start, end), part in reversed(list(zip(spans, parts, strict=True))):
        new = new[:start] + part + new[end:]
    return new


def _blocks(opening: str, text: str) -> Iterator[_Span]:
    """Each match of `opening`, up to the brace that closes it and a comma after that."""
    end = 0
    for match in re.finditer(opening, text, re.MULTILINE):
        if match.start() < end:
            continue
        end, depth = match.end(), int(match[0].endswith("{"))
        while depth and end < len(text):
            depth += {"{": 1, "}": -1}.get(text[end], 0)
            end += 1
        end += text.startswith(",", end)
        yield match.start(), end


def _braced(opening: str, anchor: str, old: str, new: str, command: str) -> str:
    return _swap(lambda text: list(_blocks(opening, text)), old, new, anchor)


def _setup_cfg(old: str, new: str, command: str) -> str:
    return _ini(lambda section, key: section in ("tool:pytest", "nosetests"), old, new)


def _tox_ini(old: str, new: str, command: str) -> str:
    def is_setting(section: str, key: str) -> bool:
        runs_tests = key.startswith("commands") or key == "ignore_outcome"
        # A file that is new has no commands to put back, and without any tox would run nothing.
        return section == "pytest" or (runs_tests and bool(old))

    return _ini(is_setting, old, new)


def _ini_checks(old: str, new: str, command: str) -> str:
    return _ini(lambda section, key: section.startswith(_INI_CHECK_SECTIONS), old, new)


def _ini(is_setting: Callable[[str, str], bool], old: str, new: str) -> str:
    from loopjudge.project.classify import ini  # Few changes need it, and it is slow to import.

    return ini.with_settings(is_setting, old, new)


def _pom(
    plugins: re.Pattern[str], properties: re.Pattern[str] | None, old: str, new: str, command: str
) -> str:
    from loopjudge.project.classify import pom  # Few changes need it, and it is slow to import.

    return pom.with_settings(plugins, properties, old, new)


_vite = partial(_braced, r"\btest\s*:\s*\{", r"defineConfig\(\{|export default \{")
_MANIFESTS: dict[str, _Restore] = {
    "pyproject.toml": partial(_toml, _PYPROJECT),
    "setup.cfg": _setup_cfg,
    "tox.ini": _tox_ini,
    "package.json": partial(_package_json, _RUNNER_KEYS),
    "composer.json": partial(_package_json, _RUNNER_KEYS),
    "bunfig.toml": partial(_toml, ("test",)),
    "Cargo.toml": partial(_toml, _CARGO),
    "pom.xml": partial(_pom, _MAVEN_TEST_PLUGIN, _MAVEN_TEST_PROPERTY),
    "build.gradle": partial(_braced, _GRADLE, r"\Z"),
    "build.gradle.kts": partial(_braced, _GRADLE, r"\Z"),
    **{f"vite.config.{suffix}": _vite for suffix in ("js", "mjs", "ts", "mts")},
}
_TOOLS = ("ruff", "mypy", "pyright", "basedpyright", "ty", "pylint", "flake8", "bandit", "coverage")
_CHECK_SETTINGS: dict[str, _Restore] = {
    "pyproject.toml": partial(_toml, tuple(f"tool.{tool}" for tool in (*_TOOLS, "black", "isort"))),
    "setup.cfg": _ini_checks,
    "tox.ini": _ini_checks,
    "package.json": partial(
        _package_json, ("eslintConfig", "eslintIgnore", "prettier", "xo", "nyc", "c8")
    ),
    "Cargo.toml": partial(_toml, ("lints", "workspace.lints")),
    "pom.xml": partial(_pom, _MAVEN_CHECK_PLUGIN, None),
}
