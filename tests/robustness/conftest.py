import pytest

pytest.register_assert_rewrite("jobs")


@pytest.fixture
def out(tmp_path):
    """The trace directory. Every test has blanks, a colon and non-ASCII letters in its path."""
    return tmp_path / "my träce: 1"


@pytest.fixture
def counts(tmp_path):
    return tmp_path / "counts"
