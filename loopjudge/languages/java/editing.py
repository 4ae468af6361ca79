"""Edits to Java, for markers and wrong results."""

from __future__ import annotations

from typing import TYPE_CHECKING

from loopjudge.languages.language import (
    Editing,
    Wrap,
    around,
    at,
    child,
    descend,
    parts,
    text,
)

if TYPE_CHECKING:
    from tree_sitter import Node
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


EDITING = Editing(
    call='Lj«TAG».mark(«NUMBER», "«NAME»")',
    trace_call='Lj«TAG».trace(«NUMBER», "«NAME»")',
    is_running="java.util.Arrays.asList(«TESTS»).contains(Lj«TAG».running())",
    enter_call='java.lang.System.setProperty("loopjudge.running", "«NAME»")',
    marks={"line": ("@; ", ""), "lone": ("{ @; ", " }"), "unless": ("((", ") || @)")},
    frame=lambda root, makes_wrong: [at(root.end_byte, _MARK + _WRONG * makes_wrong + "}\n")],
    wrong_result=_wrong_result,
    no_effect=_no_effect,
)
