"""Telling by its name that a file is written for people, and not for a program."""

import re

_DOCUMENTATION = re.compile(
    r"\.(?:md|markdown|rst|adoc|asciidoc)$"
    r"|(?:^|/)(?:readme|licen[cs]e|copying|notice|authors|change(?:s|log)|news)(?:\.txt)?$"
    # Elsewhere, text and pictures are as likely to be requirements, data or a site's assets.
    r"|(?:^|/)docs?/(?!.*(?:requirements|cmakelists)).*\.(?:txt|png|jpe?g|gif|svg|webp|pdf)$"
)
# A program reads these: a model's prompts, a mail's templates, a site's pages.
_READ_BY_A_PROGRAM = re.compile(r"(?:^|/)(?:prompts?|templates?|content|pages)/")
# With no extension, `scripts/changelog` is a program.
_SCRIPT = re.compile(r"(?:^|/)(?:bin|scripts?|tools)/(?!readme$)[^./]+$")


def is_documentation(path: str) -> bool:
    path = path.lower()
    if _READ_BY_A_PROGRAM.search(path) and not path.startswith(("doc/", "docs/")):
        return False
    return _DOCUMENTATION.search(path) is not None and not _SCRIPT.search(path)
