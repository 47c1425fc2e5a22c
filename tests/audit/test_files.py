import os
import stat

import pytest

from housebook.audit.log.files import staged_output, write_whole
from support.casino import played
from support.refusals import refused


def test_an_output_that_fails_leaves_the_earlier_one_and_no_draft(tmp_path):
    write_whole(tmp_path / "out", b"earlier")
    with pytest.raises(OSError), staged_output(tmp_path / "out") as draft:
        draft.write_bytes(b"half")
        raise OSError
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("out", b"earlier")]


@pytest.mark.parametrize("name", ["t.db", "t.key", "link"])
def test_an_output_never_takes_the_place_of_a_log_or_its_key(tmp_path, name):
    (tmp_path / "link").symlink_to(played(tmp_path / "t.db", rounds=1))
    with refused("file_exists"):
        write_whole(tmp_path / name, b"a report")


def test_a_link_or_a_pipe_is_written_through_and_stays(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    write_whole(tmp_path / "link", b"a report")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "target").read_bytes() == b"a report"
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_whole(tmp_path / "pipe", b"a report")
    assert os.read(reader, 100) == b"a report" and stat.S_ISFIFO((tmp_path / "pipe").stat().st_mode)
    os.close(reader)
