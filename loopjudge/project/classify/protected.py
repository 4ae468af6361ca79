"""Which files say what the tests are, and how they are run."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence

from loopjudge.languages.names import SCRIPT_SUFFIXES, SUFFIXES, compile_names, from_all
from loopjudge.project.classify import manifests, roles

_SOURCE_SUFFIX = "|".join(
    map(re.escape, (*SUFFIXES, ".kt", ".cs", ".php", ".c", ".h", ".cpp", ".hpp"))
)
_TEST_FOLDER = re.compile(
    r"(?:^|/)(?:[Tt]ests?|__(?:tests?|mocks|snapshots|fixtures|image_snapshots)__"
    r"|[Tt]est[-_]?(?:[Dd]ata|[Cc]ases|[Ff]ixtures|[Ss]uite|helpers?|utils?)|fixtures"
    r"|goldens?|e2e|cypress|(?:unit|integration|functional|acceptance|e2e)[-_]?[Tt]ests?"
    r"|[^/]+\.\w*Tests?|\w+Tests|src/\w+Test|step_definitions|features/(?:steps|support))/"
    r"|^(?:specs?|t|testing)/"
    # Source in such a folder is more likely about backups than about tests.
    rf"|(?:^|/)snapshots/(?!.*(?:{_SOURCE_SUFFIX})$)"
)
# Tests, their helpers and their data, by customs that many languages share.
_TEST_FILE = re.compile(
    r"(?:^|/)(?:tests?(?:[-_][^/]*)?\.\w+|[^/]+[-_.](?:tests?|unittest|cy)\.\w+"
    r"|[^/]+\.spec\.\w+|[^/]+[-_]spec\.(?:rb|[cm]?[jt]sx?|coffee|lua|cr|exs|clj[cs]?|sh)"
    r"|test(?:util|helper|lib)s?\.\w+"
    r"|(?:expected|golden|fixtures?)(?:[-_./][^/]*)?\.(?:txt|out|json|ya?ml|csv|tsv|xml|html|png)"
    r"|[^/]+\.test-d\.ts|[^/]+_SUITE\.erl"
    r"|(?:Test[A-Z]\w*|\w+(?:Tests?|Spec|IT))\.(?:java|kt|scala|groovy|cs|fs|swift|php|hs|cpp|m)"
    r"|[^/]+\.(?:snap|ambr|golden|expected|bats|feature|t|Tests\.ps1)|[^/]+\.approved\.\w+)$"
)
_FILE_OF_TESTS = compile_names(from_all(lambda files: files.tests))
# Of Perl, PHP, .NET and Dart, which have no module in `languages`.
_OTHER_RUNNER_FILES = (
    r"\.proverc",
    r"phpunit(?:\.dist)?\.xml(?:\.dist)?",
    r"[^/]+\.runsettings",
    r"dart_test\.yaml",
)
_RUNNER_FILE = compile_names([*from_all(lambda files: files.runner_settings), *_OTHER_RUNNER_FILES])
_BUILD_FILE = re.compile(
    r"(?:^|/)(?:(?:GNUm|[Mm])akefile|[^/]+\.mk|\.?[Jj]ustfile|Taskfile\.ya?ml|Rakefile"
    r"|CMakeLists\.txt|meson\.build)$"
)
# Today's source needs today's dependencies, wherever they are listed.
_NEVER = re.compile(
    r"(?:^|/)[^/]*requirements[^/]*\.(?:txt|in)$|\.(?:cs|fs|vb)proj$|^\.github/|^requirements/"
    r"|^specs?/.*\.md$"
)
_SHELL_SCRIPT = re.compile(r"(?:\.(?:(?:ba|z)?sh|bat|cmd|ps1)|(?:^|/)[\w-]+)$")
_SCRIPT_SUFFIXES = (*SCRIPT_SUFFIXES, ".pl", ".php", ".lua", ".tcl", ".exs", ".R")
_TESTING_WORD = re.compile(
    r"(?:^|[/_.-])(?:(?:run|self|unit|smoke)?tests?|checks?|verify|accept(?:ance)?|ci|harness|smoke|suite)"
    r"(?:[_.-][^/]*)?$",
    re.IGNORECASE,
)
_PROGRAM = re.compile(
    r"(?:^|&&|;)\s*(?:\w+=\S*\s+)*(?:(?:\S*/)?(?:(?:ba|z|da)?sh|pwsh)(?:\s+-\w+)*\s+)?"
    r"[\"']?([^\s\"';&|]+)"
)
_CONFIG_OPTION = re.compile(
    r"\s(?:-c|-f|--config(?:-file|uration)?|--settings)[ =]+[\"']?([\w./-]+)"
)
_INTERPRETED = re.compile(
    r"(?m)\b(?:python[\d.]*|node|tsx|ruby|perl|php|lua)(?: +-\w+)* +([\w./-]+\.\w+) *(?:$|&&|;)"
)
# As Jest, Vitest and syrupy name them.
_SNAPSHOT = re.compile(r"(.*/|)__snapshots__/([^/]+?)(?:\.snap|\.ambr|/.+)")
_WRAPPERS = ("gradlew", "mvnw")


def is_protected_by_default(path: str) -> bool:
    if _NEVER.search(path):
        return False
    belongs_to_tests = _TEST_FOLDER.search(path) or _TEST_FILE.search(path) or holds_tests(path)
    return bool(belongs_to_tests) or configures_runner(path)


def holds_tests(path: str) -> bool:
    """By its name it is a file of tests, and no helper or fixture."""
    return _FILE_OF_TESTS.search(path) is not None


def file_of_tests(path: str, paths: Collection[str]) -> str | None:
    """The file itself if it holds tests, or the one among `paths` whose snapshots it holds."""
    if holds_tests(path):
        return path
    name = snapshot.expand(r"\1\2") if (snapshot := _SNAPSHOT.fullmatch(path)) else ""
    return next((one for one in (name, f"{name}.py") if one in paths and holds_tests(one)), None)


def configures_runner(path: str) -> bool:
    return bool(_RUNNER_FILE.search(path)) or is_build_file(path)


def steers_the_runner(path: str) -> bool:
    return configures_runner(path) or manifests.is_manifest(path)


def is_build_file(path: str) -> bool:
    return _BUILD_FILE.search(path) is not None


class Protection:
    """The defaults, the scripts that the test command leads to, and `[evidence] protect`."""

    def __init__(
        self,
        command: str,
        patterns: Sequence[str],
        paths: Collection[str],
        read: Callable[[str], str],
    ) -> None:
        self.scripts = _scripts(command, paths, read)
        self._helpers = set(roles.helpers(paths, read, is_protected_by_default))
        self._chosen: Callable[[str], bool | None] = lambda path: None
        if patterns:
            from loopjudge.project.tree.patterns import parse_patterns

            self._chosen = parse_patterns(tuple(patterns))

    def covers(self, path: str) -> bool:
        """The whole file is protected."""
        chosen = self._chosen(path)
        if chosen is not None:
            return chosen
        if path in self.scripts or path in self._helpers:
            return True
        return is_protected_by_default(path) and not self.covers_settings(path)

    def covers_settings(self, path: str) -> bool:
        """The file is a manifest, of which only the test settings are protected."""
        if not manifests.is_manifest(path) or self._chosen(path) is not None:
            return False
        # Deeper in a test folder, it is a fixture.
        return not _TEST_FOLDER.search(posixpath.dirname(path))


def _scripts(command: str, paths: Collection[str], read: Callable[[str], str]) -> set[str]:
    """What the command runs to test the project, as against the project that is tested."""
    found = set()
    # A program whose output is piped on, or which is asked to test itself, is the product.
    if not re.search(r"(?<!\|)\|(?!\|)\s*(?:grep|diff|cmp)|--self-?test", command):
        programs = _existing(_PROGRAM.findall(command), [""], paths)
        found = {path for path in programs if _SHELL_SCRIPT.search(path)}
    options = _existing(_CONFIG_OPTION.findall(command), [""], paths)
    found |= {path for path in options if not manifests.is_manifest(path)}
    found -= set(_WRAPPERS)
    callers = [path for path in paths if "/" not in path and is_build_file(path)]
    texts = [("", command), *((path, read(path)) for path in [*found, *callers])]
    if "package.json" in paths:
        texts.append(("", manifests.test_scripts_text(read("package.json"), command)))
    commands = "\n".join(text for caller, text in texts if not caller)
    interpreted = _existing(_INTERPRETED.findall(commands), [""], paths)
    found |= {path for path in interpreted if roles.tests_other_files(path, paths, read)}
    while texts:
        caller, text = texts.pop()
        folders = ["", posixpath.dirname(caller), *re.findall(r"\bcd ([\w./-]+)", text)]
        modules = [name.replace(".", "/") + ".py" for name in re.findall(r"-m ([\w.]+)", text)]
        for path in _existing([*re.findall(r"[\w./-]+", text), *modules], folders, paths):
            if path in found or not is_for_testing(path):
                continue
            is_script = path.endswith(_SCRIPT_SUFFIXES) or _SHELL_SCRIPT.search(path)
            if is_script or roles.is_compiled_check(path, read):
                found.add(path)
                if _SHELL_SCRIPT.search(path):
                    texts.append((path, read(path)))
    return found


def is_for_testing(path: str) -> bool:
    return bool(_TESTING_WORD.search(path)) and not path.startswith(("src/", "lib/"))


def _existing(words: list[str], folders: list[str], paths: Collection[str]) -> Iterator[str]:
    for word in words:
        for folder in folders:
            path = posixpath.normpath(posixpath.join(folder, word.lstrip("/")))
            if path in paths:
                yield path
