"""Edits to Go, for markers and wrong results."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from loopjudge.languages.go.reading import result_types
from loopjudge.languages.language import (
    Cut,
    Editing,
    Wrap,
    around,
    at,
    child,
    parts,
    text,
    verbatim,
)

if TYPE_CHECKING:
    from tree_sitter import Node

# The tests of testify's suites, Ginkgo and gocheck start from such a one.
_RUNS_A_SUITE = re.compile(rb"suite\.Run\(|RunSpecs|TestingT\(")
_IMPORTS = '; import ljos "os"; import ljatomic "sync/atomic"; import ljstrings "strings"'
_MORE_IMPORTS = '; import ljreflect "reflect"; import ljunsafe "unsafe"'
# It allocates nothing, since tests may count allocations.
_MARK = """
var ljSeen«TAG» [«COUNT»]uint32

var _ = ljos.Mkdir(«FOLDER»+"loaded-«TAG»", 0777)

func ljMark«TAG»(number int, name string) {
	if ljatomic.LoadUint32(&ljSeen«TAG»[number]) == 0 &&
		!ljstrings.Contains(ljos.Getenv("LOOPJUDGE_RUNNING"), "«COPY»") {
		ljatomic.StoreUint32(&ljSeen«TAG»[number], 1)
		_ = ljos.Mkdir(«FOLDER»+name, 0777)
	}
}
func ljIsRunning«TAG»(tests ...string) bool {
	running := ljos.Getenv("LOOPJUDGE_RUNNING")
	for _, test := range tests {
		if test == running {
			return true
		}
	}
	return false
}
func ljTrace«TAG»(number int, name string) {
	test, hash := ljos.Getenv("LOOPJUDGE_RUNNING"), uint32(1)
	for _, digit := range test {
		hash = hash*31 + uint32(digit)
	}
	if ljatomic.SwapUint32(&ljSeen«TAG»[number], hash) != hash {
		_ = ljos.Mkdir(«FOLDER»+name+"-"+test, 0777)
	}
}
"""
_WRONG = """
func ljWrong«TAG»(v ljreflect.Value, depth int) (changed bool) {
	if depth > 5 {
		return false
	}
	v = ljreflect.NewAt(v.Type(), ljunsafe.Pointer(v.UnsafeAddr())).Elem()
	wrongCopy := func(old ljreflect.Value) ljreflect.Value {
		made := ljreflect.New(old.Type()).Elem()
		made.Set(old)
		changed = ljWrong«TAG»(made, depth+1) || changed
		return made
	}
	switch kind := v.Kind(); {
	case «MISSING» && depth == 0 && (kind <= ljreflect.Float64 || kind == ljreflect.String):
		v.Set(ljreflect.Zero(v.Type()))
	case kind == ljreflect.Bool:
		v.SetBool(!v.Bool())
	case kind >= ljreflect.Int && kind <= ljreflect.Int64 && «REVERSED»:
		v.SetInt(1000003 - v.Int())
	case kind >= ljreflect.Int && kind <= ljreflect.Int64:
		v.SetInt(v.Int() + 1 + v.Int()/4096*4)
	case kind >= ljreflect.Uint && kind <= ljreflect.Uint64:
		v.SetUint(v.Uint() + 1)
	case (kind == ljreflect.Float32 || kind == ljreflect.Float64) && «REVERSED»:
		v.SetFloat(1000003 - v.Float())
	case kind == ljreflect.Float32 || kind == ljreflect.Float64:
		v.SetFloat(v.Float() + 1)
	case kind == ljreflect.String:
		v.SetString("zq" + string(rune('a'+v.Len()%26)))
	case kind == ljreflect.Slice:
		made := ljreflect.MakeSlice(v.Type(), v.Len()+1, v.Len()+1)
		for i := 0; i <= v.Len() && v.Len() > 0; i++ {
			made.Index(i).Set(wrongCopy(v.Index(i % v.Len())))
		}
		v.Set(made)
	case kind == ljreflect.Map:
		made := ljreflect.MakeMap(v.Type())
		made.SetMapIndex(ljreflect.Zero(v.Type().Key()), ljreflect.Zero(v.Type().Elem()))
		for _, key := range v.MapKeys() {
			made.SetMapIndex(key, wrongCopy(v.MapIndex(key)))
		}
		v.Set(made)
	case kind == ljreflect.Struct && v.Type().PkgPath() != "sync":
		for i := 0; i < v.NumField(); i++ {
			changed = ljWrong«TAG»(v.Field(i), depth+1) || changed
		}
		return changed
	case kind == ljreflect.Ptr && !v.IsNil():
		v.Set(wrongCopy(v.Elem()).Addr())
		return changed
	case kind == ljreflect.Interface && !v.IsNil():
		v.Set(wrongCopy(v.Elem()))
		return changed
	default:
		return false
	}
	return true
}
"""


def _wrong_result(function: Node) -> list[Wrap]:
    """An error stays as it is: a test that looks only at that has not checked the result."""
    types, body = result_types(function), child(function, "body")
    names = ", ".join(f"lj{place}" for place in range(len(types)))
    wrong = "".join(
        f"if «ON» && ljWrong«TAG»(ljreflect.ValueOf(&lj{place}).Elem(), 0) {{ @ }}; "
        for place, kind in enumerate(types)
        if kind != "error"
    )
    opening = f"{{ {names} := func() {text(child(function, 'result'))} "
    return [around(body, opening, f"(); {wrong}return {names} }}")] if body else []


def _no_effect(function: Node) -> list[Wrap]:
    zeros = ", ".join(f"*new({kind})" for kind in result_types(function))
    body = child(function, "body")
    return [at(body.start_byte + 1, f"if «ON» {{ @; return {zeros} }}; ")] if body else []


def _old_body(function: Node, old: Node) -> Wrap | None:
    result, body = verbatim(child(old, "result")), child(function, "body")
    call = f"func() {result} {verbatim(child(old, 'body'))}()"
    ends = f"return {call}" if result else f"{call}; return"
    return at(body.start_byte + 1, f"if «ON» {{ @; {ends} }}; ") if body else None


def _cut_out(node: Node) -> Cut | None:
    """The body of a function without a name still uses its imports, and is not compiled."""
    name = child(node, "name")
    return Cut(name, "_") if name and not _RUNS_A_SUITE.search(node.text or b"") else None


def _contain_crash(function: Node) -> list[Wrap]:
    given = re.fullmatch(r"\((\w+) \*testing\.T\)", text(child(function, "parameters")))
    body = child(function, "body")
    if not (given and body) or given[1] == "_":
        return []
    fails = f"defer func() {{ if recover() != nil {{ {given[1]}.Fail() }} }}(); "
    return [at(body.start_byte + 1, fails)]


def _frame(root: Node, makes_wrong: bool) -> list[Wrap]:
    if not parts(root):
        return []
    return [
        at(parts(root)[0].end_byte, _IMPORTS + _MORE_IMPORTS * makes_wrong),
        at(root.end_byte, "\n" + _MARK + _WRONG * makes_wrong),
    ]


EDITING = Editing(
    cut_out=_cut_out,
    contain_crash=_contain_crash,
    call='ljMark«TAG»(«NUMBER», "«NAME»")',
    trace_call='ljTrace«TAG»(«NUMBER», "«NAME»")',
    is_running="ljIsRunning«TAG»(«TESTS»)",
    enter_call='_ = ljos.Setenv("LOOPJUDGE_RUNNING", "«NAME»")',
    marks={"line": ("@; ", "")},
    frame=_frame,
    wrong_result=_wrong_result,
    no_effect=_no_effect,
    old_body=_old_body,
)
