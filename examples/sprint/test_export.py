import unittest

from export import to_csv


class ExportTest(unittest.TestCase):
    def test_an_empty_table_is_its_header(self):
        assert to_csv(["id", "name"], []) == "id,name\n"

    def test_a_comma_is_quoted(self):
        assert to_csv(["name"], [["a, b"]]) == 'name\n"a, b"\n'
