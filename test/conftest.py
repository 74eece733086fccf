import pytest

pytest.register_assert_rewrite("harness", "restarts")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Each test works in an empty folder, with an empty cache of programs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FUSIONC_CACHE", str(tmp_path / "cache"))
