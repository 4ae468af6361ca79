import pytest

from loopjudge.errors import LoopjudgeError
from loopjudge.project.tree.listing import list_files
from tests.support import git


def test_another_users_repository_is_an_error_with_the_cure(tmp_path, monkeypatch):
    git(tmp_path, "init", "-q")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "absent"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    with pytest.raises(LoopjudgeError, match=r"--add safe\.directory"):
        list_files(tmp_path)


@pytest.mark.parametrize("name", ["config", "index"])
def test_a_damaged_repository_is_not_taken_for_none(tmp_path, name):
    git(tmp_path, "init", "-q")
    (tmp_path / ".git" / name).write_text("[damaged" * 20)
    with pytest.raises(LoopjudgeError, match="git refuses"):
        list_files(tmp_path)
