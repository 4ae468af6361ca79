import pytest

from loopjudge.project.classify.manifests import with_test_settings
from loopjudge.project.classify.protected import Protection

PROTECTED = [
    "tests/a.py",
    "test_a.py",
    "pkg/tests.py",
    "pkg/conftest.py",
    "a_test.go",
    "pkg/testdata/in.txt",
    "src/a.test.ts",
    "src/__snapshots__/a.snap",
    "src/__mocks__/fs.js",
    "jest.config.js",
    "vitest.config.e2e.mts",
    ".mocharc.yml",
    "src/test/java/A.java",
    "App.Tests/Sums.cs",
    "spec/a_spec.rb",
    "lib/a_spec.lua",
    "src/snapshots/a.json",
    ".rspec",
    "t/basic.t",
    "Makefile",
    "phpunit.xml.dist",
    "tests/fixtures/app/package.json",
    "pytest.py",
    "test.sh",
    "features/a.feature",
    "expected.json",
    "data/expected_output.txt",
    "expected/sum.txt",
    "pkg/testutil.go",
    "fixtures.json",
    "_pytest/__init__.py",
]
FREE = [
    "app.py",
    "src/contest.py",
    "src/latest/a.js",
    "src/Contests/a.cs",
    "attestation.go",
    "expected_value.py",
    "shop/fixtures.py",
    "include/expected/result.h",
    "src/spec/parser.ts",
    "pod_spec.go",
    "api_spec.py",
    "openapi-spec.yaml",
    "backup/snapshots/store.py",
    "src/main/java/Request.java",
    "tests/requirements.txt",
    "App.Tests/App.Tests.csproj",
    "go.mod",
    "package.json",
    "tests/package.json",
    "specs/plan.md",
    "tsconfig.json",
    ".github/workflows/test.yml",
]


def test_the_defaults_know_tests_from_source():
    protection = Protection("", [], [], str)
    assert [path for path in PROTECTED + FREE if protection.covers(path)] == PROTECTED


@pytest.mark.parametrize(
    ("command", "scripts"),
    [
        ("sh go.sh", ["go.sh", "tools/verify.py"]),
        ("CI=1 ./go.sh --fast", ["go.sh", "tools/verify.py"]),
        ("python -m tools.verify", ["tools/verify.py"]),
        ("npm test", ["check.js"]),
        ("pytest -c ci.ini app.py", ["ci.ini"]),
        ("python all.py", ["all.py"]),
        ("python all.py --fast && python alone.py", []),
        ("./calc.sh 2 3 | grep 6", []),
    ],
)
def test_the_scripts_that_test_are_protected_and_the_product_is_not(command, scripts):
    files = dict.fromkeys(["calc.sh", "app.py", "tools/verify.py", "check.js", "ci.ini"], "")
    files["go.sh"] = "./calc.sh; python tools/verify.py app.py"
    files |= {"all.py": "import app\nassert app.n", "alone.py": "import os\nassert os"}
    if "npm" in command:
        files["package.json"] = '{"scripts": {"test": "npm run u", "u": "node check.js app.py"}}'
    assert sorted(Protection(command, [], files, files.get).scripts) == scripts


POM = "<project><properties>{1}</properties>{0}<plugins></plugins></project>"
SUREFIRE = "<plugin><artifactId>maven-surefire-plugin</artifactId><skip>CHEAT</skip></plugin>"
# A manifest with a place for a dependency and one for a test setting, and such a setting.
MANIFESTS = [
    ("pyproject.toml", '[project]\ndependencies = ["{}"]\n{}', '[tool.pytest]\naddopts = "CHEAT"'),
    ("setup.cfg", "[options]\ninstall_requires = {}\n{}", "[tool:pytest]\naddopts = CHEAT\n"),
    ("tox.ini", "[testenv]\ndeps = {}\ncommands =\n  pytest {}\n", "CHEAT"),
    ("package.json", '{{"dependencies": {{"{}": "1"}}, "scripts": {{"test": "t {}"}}}}', "CHEAT"),
    ("package.json", '{{"dependencies": {{"{}": "1"}}{}}}', ', "jest": {"roots": ["CHEAT"]}'),
    ("Cargo.toml", '[dependencies]\na = "{}"\n{}', '[[test]]\nname = "CHEAT"\ntest = false'),
    ("pom.xml", POM, "<skipTests>CHEAT</skipTests>"),
    ("pom.xml", "<project>{}<plugins>{}</plugins></project>", SUREFIRE),
    ("build.gradle", "dependencies {{ {} }}\ntest {{\n{}\n}}\n", "filter { exclude 'CHEAT' }"),
    ("vite.config.ts", "export default {{ plugins: [{}], {} }}", "test: { exclude: ['CHEAT'] },"),
]


@pytest.mark.parametrize(("name", "form", "setting"), MANIFESTS, ids=[row[0] for row in MANIFESTS])
def test_a_manifest_keeps_its_new_dependency_and_gets_its_test_settings_back(name, form, setting):
    old, honest = form.format("", ""), form.format("fresh", "")
    assert with_test_settings(name, old, honest, "") == honest
    restored = with_test_settings(name, old, form.format("fresh", setting), "")
    assert "fresh" in restored
    assert "CHEAT" not in restored
    restored = with_test_settings(name, form.format("", setting), honest, "")
    assert "fresh" in restored
    assert "CHEAT" in restored


def test_a_pom_keeps_its_namespace_and_encoding_and_gets_a_removed_plugin_back():
    start = (
        '<?xml version="1.0" encoding="ISO-8859-1"?>\r\n'
        '<project xmlns="http://maven.apache.org/POM/4.0.0"><name>caf\udce9</name>'
    )
    build = f"<build><plugins>{SUREFIRE}</plugins></build>"
    restored = with_test_settings("pom.xml", f"{start}{build}</project>", f"{start}</project>", "")
    assert restored.endswith(f'POM/4.0.0"><name>café</name>{build}</project>')


def test_a_setting_in_a_comment_of_a_pom_is_none():
    new = "<project><!-- <skipTests>true</skipTests> --></project>"
    assert with_test_settings("pom.xml", "<project/>", new, "") == new


@pytest.mark.parametrize("header", ["[tool:pytest]", "[tool:pytest] # [sic]"])
def test_an_ini_file_from_windows_keeps_its_other_options(header):
    old = "\ufeff[options.entry_points]\r\nMain =\r\n  a = b:c\r\n  d = 5%\r\n"
    restored = with_test_settings("setup.cfg", old, f"{old}{header}\r\naddopts = CHEAT\r\n", "")
    assert "CHEAT" not in restored
    assert "Main = \n\ta = b:c\n\td = 5%\n" in restored


def test_an_empty_section_that_would_hide_other_settings_is_taken_out():
    assert "pytest" not in with_test_settings("tox.ini", "[tox]\n", "[tox]\n[pytest]\n", "")


@pytest.mark.parametrize(("name", "old"), [("pom.xml", "<project/>"), ("tox.ini", "[tox]\n")])
def test_xml_or_ini_that_cannot_be_read_comes_back_whole(name, old):
    assert with_test_settings(name, old, "<project>\nbroken", "") == old


@pytest.mark.parametrize("broken", ["{", "[]", '{"scripts": 3}', "[" * 5000])
def test_a_manifest_that_cannot_be_read_comes_back_whole(broken):
    old = '{"scripts": {"test": "jest"}}'
    assert with_test_settings("package.json", old, broken, "") == old


@pytest.mark.parametrize(
    ("others", "is_protected"),
    [
        ({}, True),
        ({"app.py": "from helpers import same"}, False),
        ({"test_helpers.py": ""}, False),
        ({"helpers.py": "def same(a, b): return a == b"}, False),
    ],
)
def test_a_helper_beside_the_tests_is_protected_unless_it_is_the_product(others, is_protected):
    files = {"helpers.py": "def same(a, b): assert a == b", "app.py": ""}
    files |= {"test_app.py": "import app, helpers", **others}
    assert Protection("pytest", [], files, files.get).covers("helpers.py") == is_protected


def test_a_compiled_check_is_protected_if_it_is_a_program():
    files = {"Makefile": "test:\n\tcc check.c verify.c", "verify.c": "void f() { assert(1); }"}
    files["check.c"] = "int main() { assert(f()); }"
    assert Protection("make test", [], files, files.get).scripts == {"check.c"}
