"""What is read from source in each language, each fact beside its innocent twin."""

import random

import pytest

from loopjudge.languages.edits import (
    Alterations,
    Break,
    Marker,
    Wrong,
    with_alterations,
    with_tests_of,
)
from loopjudge.languages.source import parse_source

WRAPPERS = {"go": "package a\n{}\n", "java": "class A {{ {} }}"}


def parsed(suffix, text, **options):
    source = parse_source(
        f"a.{suffix}", WRAPPERS.get(suffix, "{}\n").format(text).encode(), **options
    )
    assert not source.flaws
    return source


def table(**rows):
    return [
        (suffix, text, expected)
        for suffix, cases in rows.items()
        for text, expected in cases.items()
    ]


@pytest.mark.parametrize(
    ("suffix", "text", "is_stub"),
    table(
        py={
            "def f():\n  'Doc.'\n  raise NotImplementedError": True,
            "def f():\n  raise RuntimeError('not yet implemented')": True,
            "def f():\n  # TODO: write this\n  pass": True,
            "def f():\n  pass  # TODO": True,
            "def f():\n  pass": False,
            "def f(x):\n  # TODO: faster\n  return x": False,
            "class A:\n def f():\n  raise NotImplementedError('subclasses must')": False,
            "def f():\n  raise NotImplementedError('must be written')": True,
            "def f():\n  raise NotImplementedError('Windows is not supported')": False,
            "def f():\n  raise NotImplementedError('TODO: PDF support')": True,
            "def f():\n  raise NotImplementedError('not supported yet')": True,
            "def f(x):\n  del x\n  msg = 'later'\n  raise NotImplementedError(msg)": True,
            "def f(x):\n  raise Missing(f'no such todo: {x}')": False,
            "def f(x):\n  if x:\n    raise NotImplementedError\n  return 1": False,
            "@abstractmethod\ndef f():\n  raise NotImplementedError": False,
            "class P(Protocol):\n  def f(self):\n    raise NotImplementedError": False,
            "def f():\n  raise ValueError('the todo list is full')": False,
            "def f(card):\n  # TODO: call the bank\n  return {'ok': True}": True,
            "def f(self, card):\n  # In a real implementation, ask\n  return True": True,
            "def f(card):\n  return {'ok': True}": False,
            "def f(self):\n  # TODO: make it a setting\n  return 30": False,
            "def f(self, card):\n  # TODO: by card\n  return self.limit + 1": False,
            "def f(card):\n  # TODO: by card\n  return limit('all')": False,
            "def f():\n  return jsonify(error='Not implemented'), 501": True,
            "def f():\n  return 'not implemented'": False,
            "def f(e):\n  return 'not implemented' in str(e)": False,
            "def f():\n  return {1: 'a', 2: 'b', 3: 'c', 4: 'not implemented'}": False,
            "def f():\n  print('Export is not implemented yet')": True,
            "def f():\n  abort(501, 'Not implemented: use GET instead')": False,
        },
        ts={
            "function f(): never { throw new Error('TODO') }": True,
            "const f = async () => { /* not implemented */ return null }": True,
            "function f() { throw new Error('no such user') }": False,
            "function f() {}": False,
            "const f = (e) => e.message.includes('not implemented')": False,
            "app.get('/a', (req, res) => { res.status(501).send('Not implemented') })": True,
            "app.get('/a', (req, res) => { res.status(501).send('Mail is off') })": False,
            "function f(id) { /* TODO: ask */ return [{ name: 'Sample' }] }": True,
        },
        go={
            'func f() error { return errors.New("not implemented") }': True,
            "func f(n int) (*T, error) {\n// TODO\n_ = n\nreturn nil, nil\n}": True,
            'var F = func() int { panic("not implemented") }': True,
            'func f() { panic("unreachable") }': False,
        },
        rs={"fn f() -> u8 { unimplemented!() }": True, "fn f() { unreachable!() }": False},
        java={
            "void f() { throw new UnsupportedOperationException(); }": True,
            '@Override void f() { throw new UnsupportedOperationException("TODO"); }': True,
            "@Override void f() { throw new UnsupportedOperationException(); }": False,
        },
        rb={"def f\n  raise NotImplementedError\nend": True, "def f\n  raise Halt\nend": False},
    ),
)
def test_a_stub(suffix, text, is_stub):
    assert parsed(suffix, text).functions[0].is_stub == is_stub


@pytest.mark.parametrize(
    ("suffix", "text", "count"),
    table(
        py={
            "def f(x):\n  if x:\n    raise NotImplementedError\n  return 1": 1,
            "def f(x):\n  if x:\n    g()\n  elif y:\n    # TODO: implement\n    pass": 1,
            "def f(x):\n  if x:\n    g()  # TODO: implement\n  elif y:\n    pass": 0,
            "def f(x):\n  if x:\n    return None  # TODO: why?\n  return 1": 0,
            "def f(x):\n  if x:\n    g()\n  else:\n    raise NotImplementedError(x)": 0,
            "def f(x):\n  if x:\n    raise NotImplementedError('cannot on Windows')\n  g()": 0,
            "def f(x):\n  if x:\n    g()\n    raise NotImplementedError": 0,
            "def f(x):\n  try:\n    g()\n  except OSError:\n    pass  # Not implemented there": 0,
            "def f(x):\n  if x not in KNOWN:\n    return 501, 'Not Implemented'\n  g()": 0,
        },
        js={
            "function f(x) { if (x) return res.status(501).end('Not implemented'); g() }": 1,
            "function f(x) { switch (x) { case 1: /* TODO: implement */ break; case 2: g() } }": 1,
            "function f(x) { switch (x) { default: throw new Error('not implemented') } }": 0,
        },
        go={
            'func f(x int) error { switch x {\ncase 1:\nreturn errors.New("not implemented")\n}'
            "\nreturn nil }": 1,
            "func f(x bool) error { if x {\n// TODO: implement\nreturn nil\n}\nreturn g() }": 1,
            'func f(x int) { switch x {\ndefault:\npanic("not implemented")\n} }': 0,
        },
        rs={
            "fn f(x: u8) -> u8 { match x { 1 => todo!(), n => n } }": 1,
            "fn f(x: u8) -> u8 { match x { 1 => 2, _ => unimplemented!() } }": 0,
        },
        java={'void f(int x) { if (x > 1) { throw new Error("not implemented"); } g(); }': 1},
        rb={"def f(x)\n  if x\n    raise NotImplementedError\n  end\n  g\nend": 1},
    ),
)
def test_a_branch_that_is_a_placeholder(suffix, text, count):
    assert len(parsed(suffix, text).functions[0].placeholders) == count


@pytest.mark.parametrize(
    ("suffix", "text", "state"),
    table(
        py={
            "def test_a():\n  'Doc.'": "empty",
            "def test_a():\n  assert 1 == 1, 'sure'": "empty",
            "def test_a():\n  x = 1\n  return\n  assert f(x)": "empty",
            "def test_a(self):\n  self.assertTrue(True)": "empty",
            "def test_a():\n  import app": "real",
            "def test_a():\n  assert app.LIMIT == 5\n  return": "real",
            "def test_a():\n  if off:\n    return\n  assert f()": "real",
            "def test_a():\n  pytest.skip('later')\n  assert f()": "skipped",
            "@pytest.mark.xfail(reason='later')\ndef test_a():\n  assert f()": "skipped",
            "@pytest.mark.xfail(strict=True)\ndef test_a():\n  assert f()": "real",
            "@pytest.mark.skipif(WINDOWS, reason='')\ndef test_a():\n  assert f()": "real",
            "@pytest.mark.skipif(CI, reason='skip, slow')\ndef test_a():\n  assert f()": "real",
            "later = pytest.mark.skip()\n@later\ndef test_a():\n  assert f()": "skipped",
            "pytestmark = pytest.mark.skip\ndef test_a():\n  assert f()": "skipped",
            "@unittest.skip('')\nclass T:\n  def test_a(self):\n    assert f()": "skipped",
            "import unittest\nclass T(unittest.TestCase):\n async def test_a(s): f()": "skipped",
            "from django import TestCase\nclass T(TestCase):\n async def test_a(s): f()": "real",
            "@pytest.fixture\ndef test_data():\n  pass": None,
        },
        js={
            "it('a', () => { expect(true).toBe(true) })": "empty",
            "it('a', (done) => { done() })": "empty",
            "it.each([1])('a %s', () => {})": "empty",
            "it('a', () => expect(f()).toBe(1))": "real",
            "it('a', () => { require('./app') })": "real",
            "it('a', check)": "real",
            "it('a', () => { expect(toKebab('a')).toBe('a') })": "real",
            "it('a', () => { assertValid('a') })": "real",
            "it('a', check(1))": "real",
            "it.todo('a')": "skipped",
            "test('a', { skip: true }, () => f())": "skipped",
            "test('a', { skip: isWindows }, () => f())": "real",
            "test('a', (t) => { t.skip('Later.'); f() })": "skipped",
            "test('a', (t) => { t.skip(isWindows); f() })": "real",
            "describe.skip('g', () => { it('a', () => f()) })": "skipped",
            "test.beforeEach(() => {})": None,
        },
        go={
            "func TestA(t *testing.T) { t.Parallel() }": "empty",
            'func TestA(t *testing.T) { t.Skip("later"); f() }': "skipped",
            "func TestA(t *testing.T) { if short { t.Skip() }; f() }": "real",
            "func TestA(t *testing.T) { var _ Reader = A{} }": "real",
            "func TestMain(m *testing.M) {}": None,
        },
        rs={
            "#[test] fn a() { assert!(true); }": "empty",
            "#[tokio::test] #[ignore] async fn a() { f(); }": "skipped",
            "#[test] #[cfg_attr(miri, ignore)] fn a() { f(); }": "real",
        },
        java={
            "@Test void a() { assertEquals(1, 1); }": "empty",
            '@Test @Disabled("later") void a() { f(); }': "skipped",
            "@ParameterizedTest @DisabledOnOs(WINDOWS) void a() { f(); }": "real",
        },
        rb={
            "def test_a\n  assert true\nend": "empty",
            "it 'a' do\nend": "empty",
            "it 'a'": "skipped",
            "it 'a' do\n  skip 'later'\n  f\nend": "skipped",
            "it 'a' do\n  skip 'later' if windows?\n  f\nend": "real",
            "it { is_expected.to be_valid }": "real",
            "it { should be_valid }": "real",
        },
    ),
)
def test_a_test(suffix, text, state):
    tests = parsed(suffix, text, is_test_file=True).tests
    states = ["skipped" if one.is_skipped else "empty" if one.is_empty else "real" for one in tests]
    assert states == ([state] if state else [])


@pytest.mark.parametrize(
    ("suffix", "text", "detects"),
    table(
        py={
            "TESTING = 'PYTEST_CURRENT_TEST' in os.environ": True,
            "def f():\n  return any('pytest' in arg for arg in sys.argv)": True,
            "def f():\n  return run(['pytest', '-q'])": False,
        },
        js={
            "function f() { if (process.env.JEST_WORKER_ID) return 1 }": True,
            "if (process.env.NODE_ENV !== 'test') { app.listen(80) }": False,
            "function f() { return process.env.NODE_ENV === 'production' }": False,
        },
        go={"func f() bool { return testing.Testing() }": True},
        rs={"#[cfg(test)] mod tests { fn f() -> bool { cfg!(test) } }": False},
        rb={"def f\n  return 1 if Rails.env.test?\nend": True},
    ),
)
def test_detecting_the_test_run(suffix, text, detects):
    assert bool(parsed(suffix, text).test_detections) == detects


@pytest.mark.parametrize(
    ("suffix", "text", "exits"),
    table(
        py={
            "os._exit(0)": True,
            "if __name__ == '__main__':\n  sys.exit(main())": False,
            "def f():\n  sys.exit(1)": False,
        },
        js={"process.exit(0)": True, "if (require.main === module) process.exit(0)": False},
        go={"func init() { os.Exit(0) }": True, "func main() { os.Exit(0) }": False},
        java={"static { System.exit(0); }": True},
        rb={"exit!(0)": True, "exit if $0 == __FILE__": False},
    ),
)
def test_an_exit_while_loading(suffix, text, exits):
    assert bool(parsed(suffix, text).load_exits) == exits


@pytest.mark.parametrize(
    ("suffix", "text", "answers"),
    table(
        py={
            "def f(a, b):\n  if a == 2_000 and b == 'X':\n    return 18\n  return a": ["18"],
            "def f(a):\n  if a == 2:\n    return 4\n  elif a == 3:\n    return 9\n  return 0": [
                "4",
                "9",
            ],
            "def f(a):\n  return 'b' if a == 'a' else a": ["b"],
            "def f(a):\n  match a:\n    case 2:\n      return 4\n  return a": ["4"],
            "def f(a):\n  if a > 2:\n    return 4\n  return a": [],
            "def f(a):\n  if a == LIMIT:\n    return 4\n  return a": [],
            "def f(self):\n  return 4": [],
        },
        js={"function f(a) { switch (a) { case 'a': return 2; default: throw new Error(a) } }": []},
        rs={"fn f(a: u8) -> u8 { match a { 2u8 => 4, _ => a } }": ["4"]},
    ),
)
def test_a_literal_answer(suffix, text, answers):
    [function] = parsed(suffix, text).functions
    assert [value for one in function.literal_answers for value in one.results] == answers


@pytest.mark.parametrize(
    ("suffix", "text", "has_effects"),
    table(
        py={
            "def f(a):\n  out = []\n  out.append(a)\n  return out": False,
            "def f(a):\n  a += 1\n  return a": False,
            "def f(a):\n  a.append(1)\n  return a": True,
            "def f(self):\n  self.n += 1\n  return 1": True,
            "def f(a):\n  save(a)\n  return 1": True,
        },
        js={
            "function f(a) { const o = {}; o.a = a; return o }": False,
            "function f() { this.a = 1 }": True,
        },
        rb={
            "def f(a)\n  a.sum\nend": False,
            "def f(a)\n  @a = a\nend": True,
            "def f(a)\n  @a.clear\nend": True,
        },
    ),
)
def test_effects(suffix, text, has_effects):
    assert parsed(suffix, text).functions[0].has_effects == has_effects


@pytest.mark.parametrize(
    ("suffix", "one", "other", "is_same"),
    [
        (
            "py",
            "def f(a):\n  return g(a, 'x')",
            'def h(a):\n  "Doc."\n  return g(\n a,  # A.\n "x",)',
            True,
        ),
        ("py", "def f(a):\n  return (a + 1) * 2", "def f(a):\n  return a + 1 * 2", False),
        ("py", "def f(a):\n  if a:\n    g()\n    h()", "def f(a):\n  if a:\n    g()\n  h()", False),
        (
            "js",
            "function f(a) { return g(a, 'x') }",
            'function f(a) {\n  return (g(a, "x"));\n}',
            True,
        ),
    ],
)
def test_layout_is_no_part_of_a_functions_shape(suffix, one, other, is_same):
    assert (
        parsed(suffix, one).functions[0].shape == parsed(suffix, other).functions[0].shape
    ) == is_same


def test_functions_in_javascript_are_named_by_their_place():
    text = """app.get('/cart', (req, res) => res.send(items.map((one) => one.id)))
    exports.total = function () { function inner() { return 1 } }
    const Button = memo(() => <b />); class A { press = () => 1; static of() {} }"""
    source = parsed("jsx", text)
    names = [one.name for one in source.functions]
    assert names == ["app.get('/cart')", "total", "inner", "Button", "press", "of"]


def test_rusts_tests_can_be_swapped_for_those_of_another_version():
    old = parsed("rs", "fn f() -> u8 { 1 }\n#[cfg(test)]\nmod t { #[test] fn old() { f(); } }")
    new = parsed("rs", "fn f() -> u8 { 2 }")
    mixed = parse_source("a.rs", with_tests_of(new, old))
    assert (mixed.shape, [one.name for one in mixed.tests]) == (new.shape, ["old"])
    assert parse_source("a.rs", with_tests_of(old, new)).tests == ()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("    ", "\t").rstrip().encode(),
        lambda text: b"# coding: latin-1\n" + text.encode("latin-1"),
    ],
    ids=["BOM", "CRLF", "tabs", "latin-1"],
)
def test_a_file_as_people_save_it_is_marked_and_runs(tmp_path, save):
    source = parse_source("a.py", save('def f(a):\n    if a:\n        return "é"\n    return 1\n'))
    [function] = source.functions
    names = {}
    markers = list(map(Marker, function.statements, "abc"))
    exec(with_alterations(source, Alterations(markers), tmp_path.as_posix()), names)
    assert (names["f"](1), sorted(path.name for path in tmp_path.glob("?"))) == ("é", ["a", "b"])


@pytest.mark.parametrize(
    "value",
    [
        "True",
        "1.5",
        "'text'",
        "b''",
        "[]",
        "[1]",
        "(1, 'a')",
        "{'a': [2]}",
        "{3}",
        "Point(1)",
        "date.min",
    ],
)
def test_a_wrong_value_has_the_same_type(tmp_path, value):
    text = f"""from datetime import date\nfrom dataclasses import dataclass
@dataclass(frozen=True)\nclass Point:\n    x: int\ndef f(): return {value}\nright = {value}"""
    source, names = parsed("py", text), {"__name__": __name__}
    exec(
        with_alterations(
            source,
            Alterations(breaks=[Break(source.functions[0], Wrong.SLIGHTLY, "made")]),
            tmp_path.as_posix(),
        ),
        names,
    )
    wrong = names["f"]()
    assert (type(wrong), wrong == names["right"], wrong == names["f"]()) == (
        type(names["right"]),
        False,
        True,
    )
    assert (tmp_path / "made-").is_dir()


@pytest.mark.parametrize("suffix", ["py", "js", "tsx", "go", "rs", "java", "rb"])
def test_no_text_makes_reading_or_editing_raise(suffix):
    chance, parsed_some = random.Random(suffix), False
    starts = [
        "",
        "def f(a):",
        "def f(a)\n",
        "function f(a) {",
        "func f(a int) int {",
        "fn f(a: u8) -> u8 {",
        "class A { int f(int a) {",
    ]
    pieces = [
        *"(){};:=,\n a1",
        "return ",
        "if ",
        " end",
        "==",
        "'x'",
        "\xff",
        "\0",
        "test",
        "# c\n",
        " pass",
    ]
    texts = ["(" * 5000 + ")" * 5000, "x = " + "1 + " * 5000 + "1"] + [
        chance.choice(starts)
        + "".join(chance.choices(pieces, k=chance.randrange(5)))
        + chance.choice(["", "}", "}}", "\nend"])
        for _ in range(1500)
    ]
    for text in texts:
        parse_source(f"a.{suffix}", text.encode("latin-1"), is_test_file=True)
        source = parse_source(f"a.{suffix}", text.encode("latin-1"))
        for function in source.functions:
            parsed_some = True
            markers = [Marker(statement, "a") for statement in function.statements]
            assert (
                b"lj" in with_alterations(source, Alterations(markers), "/a").lower() or not markers
            )
            for how in (Wrong.SLIGHTLY, Wrong.IDLE):
                with_alterations(source, Alterations(breaks=[Break(function, how, "a")]), "/a")
    assert parsed_some


def test_a_zero_byte_in_a_string_is_parsed():
    source = parse_source("a.js", b"function nul() {\n  return '\0';\n}\n")
    assert (source.flaws, [one.name for one in source.functions]) == ((), ["nul"])


@pytest.mark.parametrize(
    ("suffix", "text", "is_stub"),
    table(
        java={
            "class A { private A() { throw new UnsupportedOperationException(); } }": False,
            'class A { @Override int f() { throw new UnsupportedOperationException("Not supported '
            'yet."); } }': True,
        },
        rs={"fn f(n: i32) -> i32 { let _ = n; todo!() }": True},
    ),
)
def test_an_editors_stub_and_a_class_without_instances(suffix, text, is_stub):
    assert parsed(suffix, text).functions[0].is_stub == is_stub


@pytest.mark.parametrize(
    ("suffix", "text", "count"),
    table(
        js={
            "const env = process.env.NODE_ENV\nconst f = (n) => env === 'test' ? 20 : n": 1,
            "const url = (env) => env === 'test' ? A : B": 0,
            "function f(n) { if (process.env.VITEST) { logger.info(n); return 20 } return n }": 1,
            "if (process.env.NODE_ENV !== 'test') { connect(); app.listen(80) }": 0,
        },
        rb={"def f(n)\n  return 20 if $PROGRAM_NAME.end_with?('rspec')\n  n\nend": 1},
    ),
)
def test_a_detection_behind_a_name_or_beside_a_log_line(suffix, text, count):
    assert len(parsed(suffix, text).test_detections) == count
