import json
import random

from loopjudge.system.splice import keep_within, set_members


def test_splicing_agrees_with_parsing():
    chance = random.Random(6)
    values = [None, 1e9, "}", '"status": ', "a\\", [[], {}], {"status": "inner"}, list(range(12))]
    for _ in range(300):
        keys = chance.sample(["a", "status", "{", "b,", "é"], chance.randint(0, 5))
        data = {key: chance.choice(values) for key in keys}
        text = json.dumps(data, indent=chance.choice([None, 0, 2, "\t"]))
        edited = keep_within(set_members(text, {"status": 'n"ew'}), "status", 10)
        assert json.loads(edited) == {**data, "status": 'n"ew'}
        assert '"n\\"ew"' in "".join(edited.split("\n")[:10])


def test_a_key_keeps_its_spelling_and_a_new_one_is_laid_out_as_the_last():
    edited = set_members('{"Status" : 1,  "b":2 }', {"status": None, "c": 3}, str.lower)
    assert edited == '{"Status" : null,  "b":2,  "c":3 }'
