"""Adding to the baseline what a pull, a merge, a rebase or a checkout has brought.

The baseline gains those commits as it would in a merge. It loses commits only where the caller
lets it leave its branch, since going back would otherwise get rid of a failing test.
"""

from pathlib import Path

from loopjudge.change import commits
from loopjudge.change.archive import BaselineFiles, at_commit, derive_archive, open_past, read_now
from loopjudge.change.baseline import Baseline, Origin
from loopjudge.change.commits import Arrivals
from loopjudge.checks.observation import Observation
from loopjudge.project.classify.notes import work_digest
from loopjudge.project.tree.listing import Files, differing, digest
from loopjudge.system import git
from loopjudge.system.temporary import temporary_folder


def with_arrivals(
    root: Path,
    baseline: Baseline,
    arrivals: Arrivals,
    today: Files,
    task_file: str | None,
    *,
    may_switch: bool,
) -> Baseline:
    """The baseline with the commits that are not the run's. With new files, it has no results."""
    assert baseline.origin
    with open_past(root, baseline, today) as past:
        if past is None:
            return baseline
        joined = Joined(root, baseline, past, today)
        joined.take(arrivals, leaves=may_switch and arrivals.branch != baseline.origin.branch)
    baseline = baseline.model_copy(update={"origin": joined.origin})
    if joined.files == past.files:
        return baseline
    return with_files(root, baseline, joined.files, joined.merged, task_file)


def with_files(
    root: Path, baseline: Baseline, files: Files, merged: dict[str, bytes], task_file: str | None
) -> Baseline:
    """The baseline with other versions of some files: those in `merged`, or in a commit."""
    code = digest(files)
    derive_archive(root, baseline, code, files, merged)
    return Baseline(
        source="start",
        key=code,
        file_count=len(files),
        seen=Observation(code=code, generated=baseline.seen.generated),
        work=baseline.work and work_digest(files, task_file),
        origin=baseline.origin,
        is_inferred=baseline.is_inferred,
    )


class Joined:
    """The baseline's files, as commits are added to them. It stores nothing."""

    def __init__(self, root: Path, baseline: Baseline, past: BaselineFiles, today: Files) -> None:
        assert baseline.origin
        self._root, self._past, self._today = root, past, today
        self._generated = baseline.seen.generated
        self.origin: Origin = baseline.origin
        self.files = dict(past.files)
        self.merged: dict[str, bytes] = {}
        """By blob id, the versions that are in no commit."""

    def take(self, arrivals: Arrivals, *, leaves: bool) -> None:
        """With `leaves`, the commits that HEAD no longer has are taken out."""
        heads = self.origin.heads
        for base in arrivals.bases:
            if leaves and len(heads) == 1 and heads[0] not in arrivals.bases:
                self._switch(self._at(heads[0]), self._at(base))
                heads = [base]
                continue
            ancestor = commits.common_ancestor(self._root, base, heads)
            if ancestor != base:
                self._apply(self._at(ancestor), self._at(base))
                heads = commits.newest_of(self._root, [*heads, base])
        for parent, commit in arrivals.on_top:
            self._apply(self._at(parent), self._at(commit), is_on_top=True)
        joined = [*self.origin.joined, *(commit for _, commit in arrivals.on_top)]
        update = {"branch": arrivals.branch, "heads": heads, "joined": joined}
        self.origin = self.origin.model_copy(update=update)

    def stay(self) -> None:
        """HEAD is where it was, but edits that were not committed may have gone to a branch."""
        if len(self.origin.heads) == 1:
            head = self._at(self.origin.heads[0])
            self._switch(head, head)

    def _at(self, commit: str | None) -> Files:
        past = at_commit(self._root, commit, self._today, self._generated) if commit else None
        return past.files if past else {}

    def _switch(self, old: Files, new: Files) -> None:
        """Edits that were not committed come along, unless they were stashed or left behind."""
        uncommitted = differing(old, self.files)
        put_away = commits.blobs_put_away(self._root, self.origin) if uncommitted else set()
        for path in uncommitted:
            edited, now = self.files.get(path), self._today.get(path)
            is_put_away = edited is not None and edited[7:] in put_away
            if now != edited and (is_put_away or now == new.get(path)):
                self._set(path, old.get(path))
        self._apply(old, new)

    def _apply(self, old: Files, new: Files, *, is_on_top: bool = False) -> None:
        """On top of the run's work, an edit to the run's own lines is left out.

        Otherwise a bot that reformats a pushed file would put all that work into the baseline.
        """
        for path in differing(old, new):
            ours, ancestor, theirs = self.files.get(path), old.get(path), new.get(path)
            if is_on_top and ancestor and not ours:
                continue
            if ours and theirs and ours not in (ancestor, theirs):
                theirs = self._merge(path, ours, ancestor, theirs, is_on_top)
            self._set(path, theirs)

    def _set(self, path: str, entry: str | None) -> None:
        if entry is None:
            self.files.pop(path, None)
        else:
            self.files[path] = entry

    def _merge(
        self, path: str, ours: str, ancestor: str | None, theirs: str, ours_wins: bool
    ) -> str:
        """Both sides' edits. If they cannot be merged, as in an image, one wins."""
        winner, option = (ours, "--ours") if ours_wins else (theirs, "--theirs")
        with temporary_folder() as folder:
            names = ("ours", "ancestor", "theirs")
            for name, entry in zip(names, (ours, ancestor, theirs), strict=True):
                if (content := self._read(path, entry)) is None:
                    return winner
                (folder / name).write_bytes(content)
            # Where both sides added lines at one place, the usual resolution keeps both.
            merged = git.Question(folder, "merge-file", "-p", "--union", *names).answer()
            if ours_wins or merged != read_now(self._root, path):
                merged = git.Question(folder, "merge-file", "-p", option, *names).answer()
            if merged is None:
                return winner
            (folder / "merged").write_bytes(merged)
            blob_id = git.ask(self._root, "hash-object", f"--path={path}", str(folder / "merged"))
        if blob_id is None:
            return winner
        self.merged[blob_id] = merged
        return f"{theirs[:6]} {blob_id}"

    def _read(self, path: str, entry: str | None) -> bytes | None:
        if entry is None:
            return b""
        if entry[7:] in self.merged:
            return self.merged[entry[7:]]
        if entry == self._past.files.get(path):
            return self._past.read(path)
        return BaselineFiles(self._root, {path: entry}, None).read(path)
