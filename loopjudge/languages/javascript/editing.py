"""Edits to JavaScript and TypeScript, for markers and wrong results."""

from __future__ import annotations

from typing import TYPE_CHECKING

from loopjudge.languages.javascript.reading import head_of_test, results_of
from loopjudge.languages.language import (
    Cut,
    Editing,
    Wrap,
    around,
    at,
    child,
    text,
    verbatim,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_HEADER = "/* eslint-disable */ // @ts-nocheck\n"
# Declarations are hoisted, so these can stand last. A test runner may have mocked `require("fs")`.
_MARK = """
;function __ljMark(name) {
  if (__ljMark[name] || (!name.includes("-") && __ljRunning().includes("«COPY»"))) return;
  __ljMark[name] = true;
  try {
    var builtin = globalThis.process.getBuiltinModule;
    (builtin ? builtin("fs") : require("fs")).mkdirSync(«FOLDER» + name);
  } catch (error) {}
}
function __ljRunning() {
  try { return globalThis.process.env.LOOPJUDGE_RUNNING || ""; } catch (error) { return ""; }
}
function __ljEnter(name) {
  try { globalThis.process.env.LOOPJUDGE_RUNNING = name; } catch (error) {}
}
__ljMark("loaded-«TAG»");
"""
_WRONG = """
function __ljWrong(v, mark, depth) {
  var inner = function (one) { return __ljWrong(one, mark, (depth || 0) + 1); };
  var kind = Object.prototype.toString.call(v).slice(8, -1), made;
  if (!mark || depth > 4) return v;
  if (kind === "Promise") return v.then(function (one) { return __ljWrong(one, mark, depth); });
  if («MISSING» && !depth && /^(Number|String|Boolean|Array)$/.test(kind)) made = undefined;
  else if (kind === "Object" || kind === "Error") {
    if (v.$$typeof) return Object.assign({}, v, { props: inner(v.props) });
    var plain = !Object.getPrototypeOf(Object.getPrototypeOf(v) || v);
    made = plain ? Object.assign({}, v) : v;
    Object.keys(v).forEach(function (key) {
      // An instance may have private fields, so it is changed in place, and only one level deep.
      try { if (plain || typeof v[key] !== "object") made[key] = inner(v[key]); } catch (error) {}
    });
    if (!plain || Object.keys(v).length) return made;
    made = { zq: 1 };
  }
  else if (kind === "Boolean") made = !v;
  else if (kind === "Number" && «REVERSED») made = 1000003 - v;
  else if (kind === "Number") made = isFinite(v) ? v + 1 + Math.floor(Math.abs(v) / 1024) : 1;
  else if (kind === "BigInt") made = v + BigInt(1);
  else if (kind === "String") made = "zq" + v.length;
  else if (kind === "Date") made = new Date(v.getTime() + 90061000);
  else if (kind === "Array") made = v.map(inner).concat(v.length ? [inner(v[0])] : ["zq"]);
  else if (kind === "Set") made = new Set(inner(Array.from(v)).concat("zq"));
  else if (kind === "Map") made = new Map(Array.from(v, (e) => [e[0], inner(e[1])])).set("zq", 1);
  else if (kind === "Uint8Array" && v.length) made = v.map(function (one) { return one + 1; });
  else return v;
  mark();
  return made;
}
"""


def _frame(root: Node, makes_wrong: bool) -> list[Wrap]:
    """The header comes after a `#!` line, and after a comment that may hold a pragma."""
    first = next(
        (one for one in root.named_children if one.type not in ("hash_bang_line", "comment")), root
    )
    return [at(first.start_byte, _HEADER), at(root.end_byte, _MARK + _WRONG * makes_wrong)]


def _returning(function: Node, value: str) -> list[Wrap]:
    """At once, while «ON»."""
    body = child(function, "body")
    if body is None or text(child(function, "name")) == "constructor":
        return []
    if body.type == "statement_block":
        return [at(body.start_byte + 1, f"if («ON» && !@) return {value};")]
    return [around(body, f"(«ON» && !@ ? {value} : (", "))")]


def _old_body(function: Node, old: Node) -> Wrap | None:
    """An arrow function has names of its own, and cannot yield."""
    marks = {one.type for one in old.children}
    call = f"({'async ' * ('async' in marks)}() => {verbatim(child(old, 'body'))})()"
    return None if "*" in marks else next(iter(_returning(function, call)), None)


def _cut_out(node: Node) -> Cut | None:
    stands_alone = node.parent and node.parent.type in ("expression_statement", "await_expression")
    return Cut(node, "0") if stands_alone else None


def _contain_crash(function: Node) -> list[Wrap]:
    """Of the runners, only tape ends there."""
    body, call = child(function, "body"), function.parent and function.parent.parent
    is_given_t = text(child(function, "parameters", "parameter")) in ("t", "(t)")
    if not (is_given_t and body and body.type == "statement_block" and call and head_of_test(call)):
        return []
    fails = "if (!t.fail || !t.end) throw error; t.fail('threw'); t.end();"
    return [around(body, "{ try ", f" catch (error) {{ {fails} }} }}")]


EDITING = Editing(
    cut_out=_cut_out,
    contain_crash=_contain_crash,
    call='__ljMark("«NAME»")',
    trace_call='__ljMark("«NAME»-" + __ljRunning())',
    is_running="[«TESTS»].includes(__ljRunning())",
    enter_call='__ljEnter("«NAME»")',
    marks={
        "line": ("@; ", ""),
        "lone": ("{ @; ", " }"),
        "value": ("(@, ", ")"),
        "unless": ("((", ") || @)"),
    },
    frame=_frame,
    wrong_result=lambda node: [
        around(one, " __ljWrong((", "), «ON» && (() => @))") for one in results_of(node)
    ],
    no_effect=lambda node: _returning(node, "undefined"),
    old_body=_old_body,
)
