"""The toolchains for which one file says what to run. Compiling the tests checks their types."""

import os
import re

from loopjudge.loop.commands.propose.folder import Commands, Folder

_BY_FILE = {
    "mix.exs": "mix test",
    "Package.swift": "swift test",
    "build.zig": "zig build test",
    "build.sbt": "sbt test",
    "deno.json*": "deno test",
    "phpunit.xml*": "vendor/bin/phpunit",
    ".rspec": "bundle exec rspec",
    "spec/spec_helper.rb": "bundle exec rspec",
    "bin/rails": "bin/rails test",
    "*.sln*": "dotnet test",
    "*.csproj": "dotnet test",
}
# Beside another toolchain's files, these mostly build a part of it or call its tests.
_LAST_RESORTS = {
    "Rakefile": "rake test",
    "CMakeLists.txt": "cmake -B build && cmake --build build && ctest --test-dir build",
    "t/*.t": "prove -l",
    "test/*.bats": "bats test",
    "tests/*.bats": "bats tests",
}
_SCRIPTS = ("test.sh", "run_tests.sh", "run-tests.sh", "scripts/test.sh", "script/test")


def cargo(folder: Folder) -> Commands:
    # Where the top of a workspace is itself a package, cargo tests only that one.
    is_workspace = re.search(r"(?m)^\[workspace[].]", folder.text("Cargo.toml"))
    command = "cargo test --workspace" if is_workspace else "cargo test"
    return _first(folder, {"Cargo.toml": f"{command} --no-fail-fast"})


def go(folder: Folder) -> Commands:
    # Without -v, go does not say how many tests ran.
    return _first(folder, {"go.mod": "go test -v ./..."})


def jvm(folder: Folder) -> Commands:
    if folder.has("pom.xml"):
        wrapper, program, arguments = "mvnw", "mvn", "-B test"
    elif folder.has("build.gradle*", "settings.gradle*"):
        wrapper, program, arguments = "gradlew", "gradle", "test"
    else:
        return Commands()
    if folder.has(wrapper):
        here = "" if os.name == "nt" else "./"
        return Commands(f"{here}{wrapper} {arguments}")
    return Commands(f"{program} {arguments}") if folder.can_start(program) else Commands()


def by_file(folder: Folder) -> Commands:
    dart = "flutter test" if "flutter" in folder.text("pubspec.yaml") else "dart test"
    return _first(folder, {"pubspec.yaml": dart} | _BY_FILE)


def last_resort(folder: Folder) -> Commands:
    scripts = {
        name: f"./{name}" if os.access(folder.path / name, os.X_OK) else f"sh {name}"
        for name in _SCRIPTS
    }
    return _first(folder, _LAST_RESORTS | scripts)


def _first(folder: Folder, commands: dict[str, str]) -> Commands:
    for pattern, command in commands.items():
        if folder.has(pattern) and folder.can_start(command):
            return Commands(command)
    return Commands()
