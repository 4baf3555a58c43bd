"""CPython's own tests of a mapping. Each test's mapping gets the schema that its keys need."""

import unittest
from typing import Any

from test import mapping_tests

import tenure


def making(schema):
    def make(*arguments, **keywords):
        return tenure.open_in_memory(schema, default=dict(*arguments, **keywords)).root

    return staticmethod(make)


def leave_out(reason, *names):
    def decorate(tests):
        for name in names:
            setattr(tests, name, unittest.skip(reason)(lambda _: None))
        return tests

    return decorate


class WithTextKeys(mapping_tests.BasicTestMappingProtocol):
    type2test = making(None)

    def _reference(self):
        return {"1": "2", "key1": "value1", "key2": [1, 2, 3]}

    def _empty_mapping(self):
        return self.type2test()

    def _full_mapping(self, data):
        return self.type2test(data)


class Full(mapping_tests.TestHashMappingProtocol):
    type2test = making(None)


class FullInt(mapping_tests.TestHashMappingProtocol):
    type2test = making(dict[int, Any])
