"""The files in which a loop keeps its own plan and notes. Writing them is no work on the task."""

from loopjudge.project.tree.listing import Files, digest

_NAMES = {
    *("progress.txt", "progress.md", "progress.log", "claude-progress.txt", "scratchpad.md"),
    *("prompt.md", "fix_plan.md", "@fix_plan.md", "implementation_plan.md", "prd.json"),
    *("activity.md", "activity.log", ".last-branch", "feature_list.json"),
}
_FOLDERS = (".ralph/", ".taskmaster/", ".beads/")


def work_digest(files: Files, task_file: str | None) -> str:
    return digest({path: entry for path, entry in files.items() if _is_work(path, task_file)})


def _is_work(path: str, task_file: str | None) -> bool:
    folder, _, name = path.lower().rpartition("/")
    # Further down, such a name is more likely a page of the docs or a prompt of the product.
    is_note = name in _NAMES and (not folder or folder.startswith(".") or "ralph" in folder)
    return not (is_note or path == task_file or path.startswith(_FOLDERS))
