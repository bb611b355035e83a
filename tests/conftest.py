"""Makes the modules in this folder importable from every test."""
import pytest

pytest.register_assert_rewrite("harness", "archive")
