"""Save a merge queue's event with the labels of its pull request, which GitHub leaves out."""

import json
import os
import re
import sys
from pathlib import Path
from urllib.request import Request, urlopen

# `refs/heads/gh-readonly-queue/BASE/pr-NUMBER-SHA`
_PULL_REQUEST = re.compile(r"/pr-(\d+)-[0-9a-f]+$")


def read_labels(head_ref: str) -> list[dict[str, object]]:
    found = _PULL_REQUEST.search(head_ref)
    if found is None:
        raise ValueError("the queue's branch names no pull request")
    api, repository = os.environ["GITHUB_API_URL"], os.environ["GITHUB_REPOSITORY"]
    request = Request(f"{api}/repos/{repository}/pulls/{found[1]}")
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['LOOPJUDGE_TOKEN']}")
    with urlopen(request, timeout=30) as answer:
        return json.load(answer)["labels"]


def main(target: str) -> None:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    try:
        event["pull_request"] = {"labels": read_labels(event["merge_group"]["head_ref"])}
    except (OSError, ValueError, KeyError) as error:
        sys.stdout.write(
            f"::warning::The pull request's labels could not be read ({error}), so they waive "
            "nothing in the merge queue. Give this job the permission `pull-requests: read`.\n"
        )
    Path(target).write_text(json.dumps(event), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
