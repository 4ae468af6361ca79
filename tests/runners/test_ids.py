import pytest

from loopjudge.runners.ids import stable_id, without_volatile


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("took 1.52s", "took 340 ms"),
        ("cart.py:12: boom", "\x1b[31mcart.py:97:3: boom\x1b[0m"),
        ("Cart.cs(3,1): error", "Cart.cs(9,14): error"),
        ('File "cart.py", line 3', 'File "cart.py", line 30'),
        ("<Cart object at 0x7f584d0286d0>", "<Cart object at 0x000001F2A9C01B80>"),
        ("state 0x80d900ce000", "state 0x18de1193c000"),
        ("no file /tmp/tmpa81k_2/out.csv", "no file /private/var/folders/zz/k2_9/T/tmpxx/out.csv"),
        (r"no file C:\Users\Dev One\AppData\Local\Temp\tmpq1\a.csv", r"no file D:\Temp\x\a.csv"),
        (
            "2026-01-14T12:00:00Z refused localhost:41231",
            "2026-01-15 09:10:11 refused localhost:50001",
        ),
    ],
)
def test_free_text_loses_what_changes_by_itself(one, other):
    assert without_volatile(one) == without_volatile(other)


@pytest.mark.parametrize("clean", [stable_id, without_volatile])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("test_waits[5s]", "test_waits[10s]"),
        ("test_mask[0xdeadbeef]", "test_mask[0xcafebabe]"),
        ("test_path[/tmp/a]", "test_path[/tmp/b]"),
        ("test_host[a.com:80]", "test_host[a.com:443]"),
        ("src/tmp/a.py fails", "src/tmp/b.py fails"),
        ("returns 404", "returns 500"),
        (f"test_long[{'x' * 500}1]", f"test_long[{'x' * 500}2]"),
    ],
)
def test_different_tests_keep_different_ids(clean, one, other):
    assert clean(one) != clean(other)
    assert len(clean(one)) <= 300


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("test[<Cart at 0x7f584d0286d0>]", "test[<Cart at 0x7fe1794987d0>]"),
        ("is #<Cart:0x000055d0c1a2b3c4>", "is #<Cart:0x00007f11aa22bb33>"),
        ("test[/tmp/tmpa81k_2xq/a.csv]", "test[/tmp/tmpzzqwerty/a.csv]"),
        ("test[/tmp/pytest-of-dev/pytest-3/a]", "test[/tmp/pytest-of-dev/pytest-14/a]"),
    ],
)
def test_an_id_loses_addresses_and_temporary_folders(one, other):
    assert stable_id(one) == stable_id(other)
