import os

import pytest

from hindlog.errors import StorageError
from hindlog.files import write_atomically


@pytest.mark.skipif(os.name == "nt", reason="needs modes and symlinks")
def test_writes_through_a_link_and_keeps_the_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    write_atomically(real, "old")
    assert real.stat().st_mode & 0o777 == 0o600
    real.chmod(0o640)
    link.symlink_to(real)
    write_atomically(link, ["new", "\r\n"])
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new\r\n", 0o640)


def test_does_not_replace_a_file_that_appeared_meanwhile(tmp_path):
    def pieces():
        (tmp_path / "file").write_text("theirs")
        yield "ours"

    with pytest.raises(StorageError):
        write_atomically(tmp_path / "file", pieces(), overwrite=False)
    assert (tmp_path / "file").read_text() == "theirs" and not list(tmp_path.glob("*.tmp"))
