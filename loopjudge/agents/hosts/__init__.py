"""The coding agents that have a stop hook. To add one, write its module and list it here."""

from loopjudge.agents.hosts.claude import Claude
from loopjudge.agents.hosts.codex import Codex
from loopjudge.agents.hosts.cursor import Cursor
from loopjudge.agents.hosts.gemini import Gemini

HOSTS = {host.name: host for host in (Claude(), Codex(), Gemini(), Cursor())}
