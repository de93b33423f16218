"""`hf-relex extract` in real processes."""

import signal

EXTRACT = """
import os, re, signal, sys
from hf_relex.cli.main import main
from hf_relex.models import pipeline_base

pipeline_base._INPUTS_PER_BLOCK = 16
sys.addaudithook(
    lambda event, args: moment and event == "os.rename" and re.search(moment, str(args[0])) and os.kill(os.getpid(), 9)
)
main(["extract", "--model", model, source, "--output", output])
"""


def test_killed_runs_and_two_processes_write_the_same_file_as_one(python, tagger_dir, toy_file, tmp_path):
    names = {"model": tagger_dir, "source": toy_file}
    assert python(EXTRACT, **names, output=tmp_path / "one", moment=None).status == 0
    expected = (tmp_path / "one").read_bytes()
    assert len(expected.splitlines()) == 120

    for moment in ("job", "03.part", r"killed\.part"):
        assert python(EXTRACT, **names, output=tmp_path / "killed", moment=moment + r"[^/]*$").status == -signal.SIGKILL
        assert not (tmp_path / "killed").exists()
    assert python(EXTRACT, **names, output=tmp_path / "killed", moment=None).status == 0

    outcomes = python.ranks(EXTRACT, **names, output=tmp_path / "two", moment=None)
    assert [outcome.status for outcome in outcomes] == [0, 0], outcomes[0].output
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(
        ("one", "killed", "two"), expected
    )
