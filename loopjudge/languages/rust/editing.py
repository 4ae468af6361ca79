"""Edits to Rust: a value is made wrong by its declared type."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from loopjudge.languages.language import (
    Editing,
    Wrap,
    ancestors,
    around,
    at,
    child,
    descend,
    parts,
    text,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_ALLOW = "#[allow(warnings, unused, unused_extern_crates, unused_qualifications, clippy::all)]"
# It needs no helper elsewhere in the file, and works in a `no_std` crate too.
# Tests run side by side, each in a thread that has its name.
_RUNNING = 'ljstd::thread::current().name().and_then(|it| it.rsplit("::").next()).unwrap_or("")'
_CALL = (
    f"{_ALLOW} let () = {{ extern crate std as ljstd; "
    "static SEEN: ljstd::sync::Once = ljstd::sync::Once::new(); "
    f'if !SEEN.is_completed() && !{_RUNNING}.contains("«COPY»") {{ '
    'SEEN.call_once(|| { let _ = ljstd::fs::create_dir(concat!(«FOLDER», "«NAME»")); }); } }'
)
_TRACE_CALL = (
    f"{_ALLOW} let () = {{ extern crate std as ljstd; "
    "ljstd::thread_local!(static SEEN: () = { "
    f'let name = [«FOLDER», "«NAME»-", {_RUNNING}].concat(); '
    "let _ = ljstd::fs::create_dir(name); }); let _ = SEEN.try_with(|_| ()); }"
)
_IS_RUNNING = (
    f"({{ {_ALLOW} extern crate std as ljstd; let it = [«TESTS»].contains(&{_RUNNING}); it }})"
)
_WRONG = {
    r"bool": "!v",
    r"[iu](?:\d+|size)": "if «REVERSED» { !v } else { v.wrapping_add(1) }",
    r"f32|f64": "if «REVERSED» { 1000003.0 - v } else { v + 1.0 }",
    r"char": "if v == 'z' { 'q' } else { 'z' }",
    r"String|&(?:'\w+ )?str|Cow<.*str>|PathBuf": '"zq".into()',
}


def _wrong(kind: Node, depth: int = 0) -> str | None:
    """An expression that makes `v`, of this type, wrong."""
    for pattern, wrong in _WRONG.items():
        if re.fullmatch(pattern, text(kind)):
            missing = f"«MISSING» && {depth} == 0"
            return f"{{ @; if {missing} {{ Default::default() }} else {{ {wrong} }} }}"
    name = text(child(kind, "type") or kind).rpartition("::")[2]
    held = [one for one in parts(child(kind, "type_arguments")) if one.type != "lifetime"]
    inner = _wrong(held[0], depth + 1) if held and depth < 3 else None
    if name in ("Option", "Result"):
        return inner and f"v.map(|v| {inner})"
    if name == "Vec":
        each = f"v.into_iter().map(|v| {inner}).collect::<Vec<_>>()" if inner else "v"
        return f"{{ let mut v = {each}; if v.pop().is_some() {{ @; }} v }}"
    fields = (
        {str(place): one for place, one in enumerate(parts(kind))}
        if kind.type == "tuple_type"
        else _fields(kind, name)
    )
    edits = "".join(
        f"it.{field} = {{ let v = it.{field}; {made} }}; "
        for field, one in fields.items()
        if depth < 3 and (made := _wrong(one, depth + 1))
    )
    return f"{{ let mut it = v; {edits}it }}" if edits else None


def _fields(kind: Node, name: str) -> dict[str, Node]:
    """Those of a struct in the same file."""
    *outer, root = ancestors(kind)
    if name == "Self":
        name = next((text(child(one, "type")) for one in outer if one.type == "impl_item"), "")
    for one in parts(root):
        if one.type == "struct_item" and text(child(one, "name")) == name.partition("<")[0]:
            body = child(one, "body")
            if body and body.type == "ordered_field_declaration_list":
                return {str(n): it for n, it in enumerate(body.children_by_field_name("type"))}
            return {text(child(it, "name")): of for it in parts(body) if (of := child(it, "type"))}
    return {}


def _wrong_result(function: Node) -> list[Wrap]:
    kind, body = child(function, "return_type"), child(function, "body")
    if not (kind and body and (wrong := _wrong(kind))):
        return []
    inside = descend(body, ("closure_expression", "function_item", "async_block"))
    values = [value for one in inside if one.type == "return_expression" for value in parts(one)]
    opening, closing = f"let v: {text(kind)} = ", f"; if «ON» {{ {wrong} }} else {{ v }} }}"
    whole = around(body, f"{{ {_ALLOW.replace('#', '#!')} {opening}", closing)
    return [whole, *(around(value, f"{{ {opening}", closing) for value in values)]


def _no_effect(function: Node) -> list[Wrap]:
    body, kind = child(function, "body"), text(child(function, "return_type"))
    zero = "Ok(Default::default())" if "Result" in kind else "Default::default()"
    idle = f"{_ALLOW} let () = if «ON» {{ @; return {zero}; }}; "
    return [at(body.start_byte + 1, idle)] if body else []


EDITING = Editing(
    call=_CALL,
    trace_call=_TRACE_CALL,
    enter_call=None,
    is_running=_IS_RUNNING,
    marks={"line": ("@; ", ""), "lone": ("{ @; ", " }")},
    frame=lambda root, makes_wrong: [],
    wrong_result=_wrong_result,
    no_effect=_no_effect,
)
