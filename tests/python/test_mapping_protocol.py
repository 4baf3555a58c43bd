"""CPython's own tests of a mapping. A stored one has keys of one type, so each gets the schema that its keys need."""

from typing import Any

from test import mapping_tests

import tenure


def stored(items):
    key_type = type(next(iter(items), ""))
    return tenure.open_in_memory(None if key_type is str else dict[key_type, Any], default=items).root


class Stored:
    @staticmethod
    def type2test(**items):
        return stored(items)

    def _reference(self):
        return {"1": "2", "key1": "value1", "key2": 3.5}

    def _full_mapping(self, data):
        return stored(data)


class TestFull(Stored, mapping_tests.TestMappingProtocol):
    # A copy is a plain dict, and only a file makes a stored one.
    test_copy = test_fromkeys = None
    # It puts int and str keys into one empty mapping.
    test_update = None


class TestBasic(Stored, mapping_tests.BasicTestMappingProtocol):
    # The other tests of a hashed mapping store objects of their own classes, or a mapping within itself.
    def test_mutatingiteration(self):
        self._empty_mapping = lambda: tenure.open_in_memory(dict[int, int]).root
        mapping_tests.TestHashMappingProtocol.test_mutatingiteration(self)
