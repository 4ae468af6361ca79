import json
import random

import pytest

from loopjudge.system.splice import with_value

LEAVES = [None, 0, False, 1e9, "}", '"status": ', "a\\", "é"]


def random_value(chance, depth):
    kind = chance.choice([dict, list] if depth == 0 else [dict, list, None, None])
    if kind is None or depth > 2:
        return chance.choice(LEAVES)
    keys = chance.sample(["a", "status", "{", "b,", "é"], chance.randint(0, 4))
    value = {key: random_value(chance, depth + 1) for key in keys}
    return value if kind is dict else list(value.values())


def test_the_edited_text_holds_the_wanted_value():
    chance = random.Random(6)
    for _ in range(1000):
        text = json.dumps(random_value(chance, 0), indent=chance.choice([None, 0, 2, "\t"]))
        wanted = random_value(chance, 0)
        assert json.dumps(json.loads(with_value(text, wanted, "a.json"))) == json.dumps(wanted)


@pytest.mark.parametrize(
    ("text", "wanted", "edited"),
    [
        ('{"a" : 1.50,  "b":2 }', {"a": 1.5, "b": 3, "c": 4}, '{"a" : 1.50,  "b":3,  "c":4 }'),
        ('[1e0, "\\u00e9", 3]', ["é", 3], '["\\u00e9", 3]'),
        ('```json\n{"a": 1}\n```', {"a": 2}, '```json\n{"a": 2}\n```'),
        (
            '{\r\n\t"a": 1\r\n}',
            {"a": 1, "b": [2]},
            '{\r\n\t"a": 1,\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}',
        ),
    ],
)
def test_what_is_unchanged_keeps_its_spelling_and_what_is_new_follows_it(text, wanted, edited):
    assert with_value(text, wanted, "a.json") == edited
