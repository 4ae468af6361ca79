"""Monorepo tools run suites side by side, and put a label before each of their lines."""

import re
from collections import defaultdict

MAX_LABELS = 64
_HINTS = (":test", " test: ", "\n[0] ", "\n[1] ")
# Turborepo's `web:test: `, pnpm's `packages/web test: `, and concurrently's `[0] `.
_LABELLED = r"\n([\w@/.-]++[: ]test[\w:-]*+(?<=:)|\[\d\d?\])(?: |(?=\n))(.*)"
_SAMPLE_CHARS = 32_768


def has_labels(text: str) -> bool:
    sample = "\n" + text[:_SAMPLE_CHARS]
    return any(hint in sample for hint in _HINTS) and len(re.findall(_LABELLED, sample)) > 2


def by_label(text: str) -> dict[str, str]:
    """The labelled lines, as the logs that they were."""
    logs = defaultdict(list)
    for label, line in re.findall(_LABELLED, "\n" + text):
        logs[label].append(line)
    return {label: "\n".join(lines) + "\n" for label, lines in logs.items()}
