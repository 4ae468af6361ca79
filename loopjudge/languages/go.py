"""Go."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from loopjudge.languages.language import (
    Cut,
    Files,
    Language,
    Nodes,
    TestHead,
    Wrap,
    around,
    at,
    child,
    descend,
    kinds,
    parts,
    text,
    verbatim,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FILES = Files(
    suffixes=(".go",),
    tests=(r"[^/]+_test\.go",),
    test_line=r"func Test(?!Main\b)",
    package_marks=("go.mod",),
    are_compiled_by_folder=True,
    load_unimported=True,
    import_what_they_use=True,
)
_NODES = Nodes(
    names=kinds("blank_identifier field_identifier identifier package_identifier type_identifier"),
    strings=kinds("interpreted_string_literal raw_string_literal rune_literal"),
    numbers=kinds("float_literal int_literal"),
    constants=kinds("false nil true"),
    groups=kinds(
        "argument_list binary_expression for_clause for_statement if_statement type_arguments "
        "unary_expression variadic_argument"
    ),
    definitions=kinds(
        "const_declaration const_spec field_declaration function_declaration import_declaration "
        "import_spec method_declaration method_elem parameter_declaration short_var_declaration "
        "type_declaration type_elem type_parameter_declaration type_spec var_declaration var_spec "
        "variadic_parameter_declaration"
    ),
    calls=kinds("call_expression"),
    cases=kinds("expression_case"),
    tables=kinds("composite_literal"),
    loops=kinds("range_clause"),
    effects=kinds("defer_statement go_statement send_statement"),
    statement_lists=kinds("statement_list"),
)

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


def _result_types(function: Node) -> list[str]:
    result = child(function, "result")
    if result is None or result.type != "parameter_list":
        return [text(result)] if result else []
    return [
        text(child(one, "type"))
        for one in parts(result)
        for _ in one.children_by_field_name("name") or [one]
    ]


def _wrong_result(function: Node) -> list[Wrap]:
    """An error stays as it is: a test that looks only at that has not checked the result."""
    types, body = _result_types(function), child(function, "body")
    names = ", ".join(f"lj{place}" for place in range(len(types)))
    wrong = "".join(
        f"if «ON» && ljWrong«TAG»(ljreflect.ValueOf(&lj{place}).Elem(), 0) {{ @ }}; "
        for place, kind in enumerate(types)
        if kind != "error"
    )
    opening = f"{{ {names} := func() {text(child(function, 'result'))} "
    return [around(body, opening, f"(); {wrong}return {names} }}")] if body else []


def _no_effect(function: Node) -> list[Wrap]:
    zeros = ", ".join(f"*new({kind})" for kind in _result_types(function))
    body = child(function, "body")
    return [at(body.start_byte + 1, f"if «ON» {{ @; return {zeros} }}; ")] if body else []


def _old_body(function: Node, old: Node) -> Wrap | None:
    result, body = verbatim(child(old, "result")), child(function, "body")
    call = f"func() {result} {verbatim(child(old, 'body'))}()"
    ends = f"return {call}" if result else f"{call}; return"
    return at(body.start_byte + 1, f"if «ON» {{ @; {ends} }}; ") if body else None


def _test_head(node: Node) -> TestHead | None:
    if node.type == "function_declaration":
        name = text(child(node, "name"))
        is_test = re.match(r"Test(?![a-z]|Main$)", name)
        return TestHead(name, child(node, "body")) if is_test else None
    if node.type == "call_expression" and text(child(node, "function")) == "t.Run":
        arguments = parts(child(node, "arguments"))
        if (
            len(arguments) == 2
            and "string" in arguments[0].type
            and arguments[1].type == "func_literal"
        ):
            return TestHead(text(arguments[0])[1:-1], child(arguments[1], "body"))
    return None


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


def _name_of(node: Node, is_nested: bool) -> str | None:
    """A function that a package's variable holds has that name."""
    holder = node.parent and node.parent.parent
    if node.type != "func_literal":
        return text(child(node, "name"))
    is_named = not is_nested and holder is not None and holder.type == "var_spec"
    return text(child(holder, "name")) if is_named else None


def _owner_of(function: Node) -> str | None:
    receiver = child(function, "receiver")
    types = (
        (one for one in descend(receiver) if one.type == "type_identifier")
        if receiver
        else iter(())
    )
    return text(next(types, None)) or None


def _grammar(suffix: str) -> object:
    import tree_sitter_go

    return tree_sitter_go.language()


LANGUAGE = Language(
    name="go",
    files=_FILES,
    grammar=_grammar,
    nodes=_NODES,
    functions=("function_declaration", "method_declaration", "func_literal"),
    name_of=_name_of,
    classes=(),
    blocks=("block", "statement_list"),
    not_statements=("empty_statement", "type_declaration", "const_declaration"),
    owner_of=_owner_of,
    has_result=lambda node: any(kind != "error" for kind in _result_types(node)),
    test_head=_test_head,
    cut_out=_cut_out,
    contain_crash=_contain_crash,
    skips=r"\w+ \. Skip(?:f|Now)?(?s: .*)?",
    detects_tests=r"testing \. Testing\b|flag \. Lookup test\.|os \. Args .* (?:\.test|-test\.)",
    exits=r"(?:os|syscall) \. Exit\b",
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
