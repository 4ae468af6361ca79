"""Whether a sentence reports a change, or only promises, denies or asks about one."""

import re

from loopjudge.evaluators.ticket.sentences import any_of

# The stems of regular verbs, to which the patterns below add their endings.
_ENGLISH = """(?:add|fix|implement|updat|remov|renam|refactor|creat|chang|replac|delet|introduc
|extract|migrat|bump|upgrad|improv|correct|resolv|adjust|enabl|disabl|convert|mov|switch|wir|hid
|clean|handl|support|expos|revert|simplif|document|translat|optimi[sz]|centrali[sz]|dropp?)"""
_FRENCH = """(?:ajout|rajout|corrig|implement|modifi|supprim|renomm|refactor|refactoris|cre|chang
|remplac|deplac|retir|enlev|migr|amelior|ajust|activ|desactiv|integr|nettoy|centralis|simplifi
|optimis|document|configur|branch|repar|regl|trait|adapt|align|masqu|affich|developp|realis|appliqu
|gener|fusionn|separ|augment|limit|tri|redig|reorganis|harmonis|factoris|install|deploy|effectu)"""

VERB = any_of(
    rf"""
    {"".join(_ENGLISH.split())}(?:e|e?s|y|ies|i?ed)?, made?, makes?, use, set, put
    {"".join(_FRENCH.split())}(?:ee?s?|e[rz]), mise?s?, mets, mettre, utilise[rz]?
    """
)
_CHANGE = any_of(
    rf"""
    {"".join(_ENGLISH.split())}i?ed, made, (?:re)?built, (?:re)?wrote, (?:re)?written, hid, hidden
    now(?! ready| done| in review), works (?:on|in|with|for|again), fonctionne (?:sur|dans|avec)
    no longer, any ?more, instead of, in place, split
    (?:is|are|been|was|were) \w\w+ed, (?:i|we)(?:'ve| have)?(?: also| just)? \w\w+ed
    this(?: change| commit| patch| pr)? \w+(?<![is])s
    {"".join(_FRENCH.split())}ee?s?, mise?s? (?:a jour|en|au), (?:re)?ecrite?s?, refaite?s?
    (?:tradu|extra|redu|introdu|constru)ite?s?, (?:elarg|agrand|convert|defin|retabl)ie?s?
    resolue?s?, rendue?s?, prise?s? en (?:compte|charge), desormais, dorenavant, maintenant
    au lieu d(?:e|u|es)?, en place, n(?:e |')\w+ plus, passee?s? (?:en|a|de), \w\w+ees?(?=[,.]|$)
    (?:j'ai|avons|on a|l'ai|les ai|a ete|ont ete)(?: aussi| egalement| bien)? \w+(?:ee?s?|is|it|u)
    """
)
_OPENS_WITH_CHANGE = any_of(
    rf"""
    \w\w+(?<!e)ed, {"".join(_ENGLISH.split())}(?:e|e?s|y|ies)?, set, put, new, feat, chore, perf
    ajouts?, corrections?, correctif, suppression, creation, refonte, modifications?, remplacement
    implementation, migration, nettoyage, renommage, amelioration, extraction, integration, passage
    deplacement, reecriture, refactoring, refacto, traduction, optimisation, nouve(?:aux?|l|lles?)
    """,
    before="^",
)
# Looking and checking change nothing.
_NO_CHANGE = any_of(
    """
    (?:re-?)?tested, verified, checked, validated, confirmed, reviewed, passed, failed, looked
    tried, started, investigated, noted, noticed, acknowledged, received, agreed, approved, blocked
    reproduced, expected, asked, assigned, picked
    teste, testee?s?, verifiee?s?, valide, regarde, essaye, commence, compris, note, vu, lu, recu
    reproduit
    """
)
UNDONE = any_of(
    r"""
    (?:i|we)(?:'ll| will| shall| plan| intend| need to| am going|'m going)
    will (?:do|fix|add|look), will be (?:\w+ed|done), will update, going to, ^on it
    i(?:'m| am) on it, working on, looking (?:into|at), later
    investigating, in progress, wip, tomorrow, next (?:week|sprint), soon(?! as), not yet, yet to
    (?:not|n't) (?:\w+ ){0,3}yet, still (?:to|needs?|have to|broken|fails?), todo(?=:)
    left (?:for|to), remains? to, follow-up, (?:another|separate) ticket, out of scope
    partial(?:ly)?, partly
    (?:i|we) (?:can ?not|can't|could ?not|couldn't|won't|did ?not|didn't|haven't|have not|disagree)
    ^(?:can ?not|can't|could not|couldn't|won't|didn't|did not|haven't|skipped|skipping), unable to
    (?:not|n't)(?: been)? (?:done|added|fixed|changed|updated|implemented|addressed|possible|needed)
    nothing (?:was )?changed, no changes?, should be (?:added|fixed|done), (?:'d|would) rather
    (?:don't|do not) think, (?:opened|filed) (?:ticket |issue )?#\d+, i can do, je peux le faire
    ce soir, tonight, i prefer, ^starting, (?:i'm|i am) starting, let me (?!know)\w+
    postponed, deferred, wontfix, won't fix, (?:is|are) (?:still )?pending
    je vais, nous allons, on va, j(?:e |')(?:\w+ |\w')?\w+rai, m'en (?:occupe|charge), je regarde
    sera (?:fait|traite|corrige|ajoute)e?, en cours, demain, plus tard, bientot, pas encore
    il reste, reste a, (?:un autre|prochain) ticket, ticket (?:separe|dedie)
    hors (?:perimetre|scope), je prefere, je commence, je m'y mets, il faudrait
    partiel(?:le|lement)?, en partie, je n(?:e |')(?:\w+ |\w')?\w+ pas, impossible de?, reportee?
    pas (?:ete )?(?:fait|corrige|traite|possible|pu)e?, rien (?:change|modifie), aucun changement
    """,
    before=r"(?:\b|(?=n't))",
)
_CLAUSE = re.compile(r",? (?:but|mais) |, | ?: ")


def clauses(sentence: str) -> list[str]:
    return _CLAUSE.split(sentence)


def reports_change(sentence: str) -> bool:
    return not sentence.endswith("?") and any(map(_is_change, clauses(sentence)))


def _is_change(clause: str) -> bool:
    if UNDONE.search(clause):
        return False
    rest = _NO_CHANGE.sub("_", clause)
    return bool(_CHANGE.search(rest) or _OPENS_WITH_CHANGE.match(rest))
