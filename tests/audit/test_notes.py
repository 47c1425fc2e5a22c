import pytest

from housebook.audit.log.anchors import read_checkpoint, read_key
from housebook.audit.log.notes import Head, Signer, Verifier, open_checkpoint
from support import reference_data
from support.refusals import refused

SIGNER = Signer("housebook/0123", bytes(32))
HEAD = Head("housebook/0123", 7, bytes(range(32)))
NOTE = SIGNER.sign(str(HEAD))


def test_the_published_note_opens_under_its_key():
    (case,) = reference_data.load("signed_note.json")["cases"]
    verifier = Verifier.parse(case["vkey"])
    assert str(verifier) == case["vkey"]
    assert verifier.open(case["note"]) == "This is an example message.\n"
    with refused("bad_signature"):
        verifier.open(case["note"].replace("example message", "example massage"))


def test_a_witness_may_cosign_but_cannot_sign_alone():
    witnessed = Signer("witness", bytes([1]) * 32).sign(str(HEAD))
    assert open_checkpoint(witnessed + NOTE.partition("\n\n")[2], SIGNER.verifier) == HEAD
    with refused("bad_signature"):
        open_checkpoint(witnessed, SIGNER.verifier)


def test_a_head_of_another_origin_is_refused_even_under_our_key():
    with refused("bad_note", "names the log"):
        open_checkpoint(SIGNER.sign(str(HEAD._replace(origin="other"))), SIGNER.verifier)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "saved", [str, lambda text: text.replace("\n", "\r\n"), str.rstrip, "\n{}\n\n".format]
)
def test_anchors_read_the_same_however_they_were_saved(tmp_path, encoding, saved):
    (tmp_path / "key").write_bytes(saved(f"{SIGNER.verifier}\n").encode(encoding))
    (tmp_path / "head").write_bytes(saved(NOTE).encode(encoding))
    assert read_key(tmp_path / "key") == SIGNER.verifier
    assert read_checkpoint(tmp_path / "head") == NOTE


def test_the_private_key_file_is_named_for_what_it_is(live):
    with refused("bad_key", "private keys"):
        read_key(live.path.with_suffix(".key"))


@pytest.mark.parametrize(
    "content", [b"", b"\xff\x00\x81", str(SIGNER.verifier).replace("+", "+0", 1).encode()]
)
def test_anything_else_is_refused_by_file_name(tmp_path, content):
    (tmp_path / "anchor").write_bytes(content)
    with refused("bad_key", "anchor"):
        read_key(tmp_path / "anchor")
    with refused("bad_note", "anchor"):
        read_checkpoint(tmp_path / "anchor")
