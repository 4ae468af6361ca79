"""Java."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from loopjudge.languages.language import (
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
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FILES = Files(
    suffixes=(".java",),
    tests=(r"Test[A-Z]\w*\.java", r"\w+Tests?\.java"),
    test_line=r"@\w*Test\b",
    runner_settings=(r"testng\.xml", r"junit-platform\.properties", r"maven\.config"),
    load_unimported=True,
)
_NODES = Nodes(
    names=kinds("identifier scoped_identifier scoped_type_identifier this type_identifier"),
    strings=kinds("character_literal string_literal"),
    numbers=kinds(
        "binary_integer_literal decimal_floating_point_literal decimal_integer_literal "
        "hex_floating_point_literal hex_integer_literal octal_integer_literal"
    ),
    constants=kinds("false null_literal true"),
    groups=kinds(
        "annotation_argument_list argument_list binary_expression boolean_type for_statement "
        "if_statement try_statement try_with_resources_statement type_arguments unary_expression "
        "while_statement"
    ),
    definitions=kinds(
        "annotation_type_declaration annotation_type_element_declaration assignment_expression "
        "catch_formal_parameter class_declaration compact_constructor_declaration "
        "constant_declaration constructor_declaration enum_constant enum_declaration "
        "field_declaration formal_parameter formal_parameters import_declaration "
        "inferred_parameters interface_declaration local_variable_declaration method_declaration "
        "module_declaration package_declaration receiver_parameter record_declaration "
        "spread_parameter type_parameter type_parameters variable_declarator"
    ),
    calls=kinds("explicit_constructor_invocation method_invocation"),
    cases=kinds("switch_block_statement_group"),
    choices=kinds("ternary_expression"),
)

_CLASSES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_BOXES = {"int": "Integer", "char": "Character"} | {
    name: name.title() for name in ("boolean", "byte", "short", "long", "float", "double")
}
_MARK = """
@SuppressWarnings({"unchecked", "rawtypes"})
final class Lj«TAG» {
  static final boolean[] seen = new boolean[«COUNT»];
  static boolean mark(int number, java.lang.String name) {
    if (!seen[number] && !running().contains("«COPY»")) {
      seen[number] = true;
      new java.io.File(«FOLDER» + name).mkdir();
    }
    return false;
  }
  static final java.lang.String[] last = new java.lang.String[«COUNT»];
  static java.lang.String running() {
    return java.lang.System.getProperty("loopjudge.running", "");
  }
  static boolean trace(int number, java.lang.String name) {
    java.lang.String test = running();
    if (!test.equals(last[number])) {
      last[number] = test;
      new java.io.File(«FOLDER» + name + "-" + test).mkdir();
    }
    return false;
  }
"""
_WRONG = """
  static <T> T wrong(T value, boolean isOn, Runnable mark) {
    return isOn ? (T) made(value, mark, 0) : value;
  }
  static long number(long v, boolean isMissing) {
    return isMissing ? 0 : «REVERSED» ? 1000003 - v : v + 1 + Math.abs(v) / 1024;
  }
  static Object made(Object v, Runnable mark, int depth) {
    Object made;
    boolean isMissing = «MISSING» && depth == 0;
    if (v == null || depth > 3) return v;
    else if (v instanceof Boolean) made = !(Boolean) v;
    else if (isMissing && (v instanceof String || v instanceof java.util.List)) made = null;
    else if (v instanceof Integer) made = (int) number((Integer) v, isMissing);
    else if (v instanceof Long) made = number((Long) v, isMissing);
    else if (v instanceof Double && «REVERSED») made = 1000003 - (Double) v;
    else if (v instanceof Double) made = isMissing ? 0.0 : (Double) v + 1;
    else if (v instanceof Float) made = (Float) v + 1;
    else if (v instanceof Short) made = (short) ((Short) v + 1);
    else if (v instanceof Byte) made = (byte) ((Byte) v + 1);
    else if (v instanceof Character) made = (char) ((Character) v + 1);
    else if (v instanceof String) made = "zq" + ((String) v).length();
    else if (v instanceof java.math.BigDecimal)
      made = ((java.math.BigDecimal) v).add(java.math.BigDecimal.ONE);
    else if (v instanceof Enum) {
      Object[] all = ((Enum) v).getDeclaringClass().getEnumConstants();
      made = all[(((Enum) v).ordinal() + 1) % all.length];
    } else if (v instanceof java.util.Optional) {
      return ((java.util.Optional<Object>) v).map(one -> made(one, mark, depth + 1));
    } else if (v instanceof java.util.List || v instanceof java.util.Set) {
      java.util.Collection all =
          v instanceof java.util.List ? new java.util.ArrayList() : new java.util.LinkedHashSet();
      for (Object one : (java.util.Collection) v) all.add(made(one, mark, depth + 1));
      all.add(all.isEmpty() ? null : all.iterator().next());
      made = all;
    } else if (v instanceof java.util.Map) {
      java.util.Map<Object, Object> all = new java.util.LinkedHashMap((java.util.Map) v);
      all.replaceAll((key, one) -> made(one, mark, depth + 1));
      return all;
    } else if (v.getClass().isArray()) {
      int length = java.lang.reflect.Array.getLength(v);
      made = java.lang.reflect.Array.newInstance(v.getClass().getComponentType(), length + 1);
    } else {
      for (java.lang.reflect.Field field : v.getClass().getDeclaredFields()) {
        if (depth > 1 || java.lang.reflect.Modifier.isStatic(field.getModifiers())) continue;
        try {
          field.setAccessible(true);
          field.set(v, field.get(v));
          field.set(v, made(field.get(v), mark, depth + 1));
        } catch (Exception closed) {
          // The JDK's own classes, and records, cannot be changed.
        }
      }
      return v;
    }
    mark.run();
    return made;
  }
"""


def _annotations(node: Node) -> list[str]:
    modifiers = (one for one in parts(node) if one.type == "modifiers")
    return [
        text(child(one, "name")).rpartition(".")[2] for each in modifiers for one in parts(each)
    ]


def _test_head(node: Node) -> TestHead | None:
    if node.type not in (*_CLASSES, "method_declaration"):
        return None
    name, marks = text(child(node, "name")), _annotations(node)
    is_skipped = "Disabled" in marks or "Ignore" in marks
    if node.type in _CLASSES:
        return TestHead(name, None, is_skipped, is_group=True)
    is_test = any(mark.endswith("Test") for mark in marks)
    return (
        TestHead(name, child(node, "body"), is_skipped) if is_test and child(node, "body") else None
    )


def _set_up_body(node: Node) -> Node | None:
    marks = _annotations(node) if node.type == "method_declaration" else []
    return child(node, "body") if any(mark.startswith("Before") for mark in marks) else None


def _wrong_result(function: Node) -> list[Wrap]:
    kind = text(child(function, "type"))
    opening = f" Lj«TAG».<{_BOXES.get(kind, kind)}>wrong({f'({kind}) ' * (kind in _BOXES)}("
    inside = descend(function, ("lambda_expression", "class_body"))
    values = (value for one in inside if one.type == "return_statement" for value in parts(one))
    return [around(value, opening, "), «ON», () -> @)") for value in values]


def _no_effect(function: Node) -> list[Wrap]:
    body, kind = child(function, "body"), text(child(function, "type"))
    if body is None or not kind:
        return []
    zero = {"void": "", "boolean": "false"}.get(kind, "0" if kind in _BOXES else "null")
    return [at(body.start_byte + 1, f"if («ON» && !@) return {zero};")]


def _grammar(suffix: str) -> object:
    import tree_sitter_java

    return tree_sitter_java.language()


LANGUAGE = Language(
    name="java",
    files=_FILES,
    grammar=_grammar,
    nodes=_NODES,
    functions=("method_declaration", "constructor_declaration", "compact_constructor_declaration"),
    classes=_CLASSES,
    blocks=("block", "constructor_body", "switch_block_statement_group"),
    branches={
        "if_statement": ("consequence", "alternative"),
        **{f"{loop}_statement": ("body",) for loop in ("for", "enhanced_for", "while", "do")},
    },
    not_statements=(*_CLASSES, "explicit_constructor_invocation", "switch_label"),
    has_result=lambda node: text(child(node, "type")) not in ("", "void"),
    # That is how a class says that it has no instances.
    is_abstract=lambda node: (
        node.type == "constructor_declaration"
        and bool(re.match(r"private \w+\(\)\s*\{\s*throw\b", text(node)))
    ),
    test_head=_test_head,
    set_up_body=_set_up_body,
    skips=r"(?:\w+ \. )?(?:assumeTrue false|assumeFalse true|abort)(?s:.*)",
    detects_tests=(
        r"\b(?:contains|startsWith|getProperty|forName) (?:org\.)?(?:junit|testng|surefire)"
    ),
    exits=r"System \. exit\b|Runtime \. getRuntime \. (?:halt|exit)\b",
    call='Lj«TAG».mark(«NUMBER», "«NAME»")',
    trace_call='Lj«TAG».trace(«NUMBER», "«NAME»")',
    is_running="java.util.Arrays.asList(«TESTS»).contains(Lj«TAG».running())",
    enter_call='java.lang.System.setProperty("loopjudge.running", "«NAME»")',
    marks={"line": ("@; ", ""), "lone": ("{ @; ", " }"), "unless": ("((", ") || @)")},
    frame=lambda root, makes_wrong: [at(root.end_byte, _MARK + _WRONG * makes_wrong + "}\n")],
    wrong_result=_wrong_result,
    no_effect=_no_effect,
)
