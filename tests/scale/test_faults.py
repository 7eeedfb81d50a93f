"""Input past a limit, and runs that are cut short."""

import errno
import gzip
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from protlog.engine.facts import load_facts
from protlog.engine.workers import open_workers
from protlog.kb import files, limits
from protlog.kb.cache import scratch_folder
from protlog.kb.errors import InputError
from protlog.kb.files import read_text, temporary_folder, writing
from protlog.kb.formats.fasta import read_fasta
from protlog.kb.search import diamond
from protlog.kb.shelf import open_shelf
from protlog.kb.terms import Predicate

STORED = Path(__file__).with_name("stored")
RULES, FACTS = STORED / "rules_format_2.pl", STORED / "facts.pl"


def test_the_longest_sequence(write):
    line = "MKLVE" * 20 + "\n"
    longest = line * (limits.LONGEST_SEQUENCE // 100)
    assert len(read_fasta(write("a.faa", f">a\n{longest}"))[0].sequence) == 1_000_000
    with pytest.raises(InputError, match=r"a\.faa:1: this sequence is over the limit"):
        read_fasta(write("a.faa", f">a\n{longest}M\n"))


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("LONGEST_LINE", b"a" * 2**22, "a line is over the limit of 1 MB"),
        ("FREE_EXPANSION", b"\n" * 2**22, "expands to over 200 times its size"),
        ("LARGEST_WHOLE_FILE", b"\n" * 2**22, "Split it"),
    ],
    ids=["line", "expansion", "size"],
)
def test_a_file_is_refused_before_its_end(tmp_path, monkeypatch, limit, content, message):
    monkeypatch.setattr(limits, limit, 2**20)
    (tmp_path / "a.gz").write_bytes(gzip.compress(content)[:-20])  # the end is never reached
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "a.gz")


def test_the_deepest_fact(write):
    def nested(depth):
        return write("kb.pl", f"p({list(range(5000))}).\n{'f(' * depth}x{')' * depth}.\n")

    assert "f(f(x))" in next(load_facts(nested(200)).clauses(Predicate("f", 1)))
    with pytest.raises(InputError, match=r"kb\.pl:2: this fact is nested more than 200 deep"):
        load_facts(nested(201))
    with pytest.raises(InputError, match=r"kb\.pl:2: .* nested"):
        load_facts(nested(1_000_000))


def test_a_fact_file_may_turn_out_not_to_be_utf8_far_from_its_start(tmp_path):
    text = "% a comment\r\n" * 100_000 + "protein('café').\r\n"
    (tmp_path / "kb.pl").write_bytes(text.encode("cp1252"))
    assert load_facts(tmp_path / "kb.pl").examples == ["café"]


def test_a_crash_of_diamond_is_named(write, monkeypatch, tmp_path):
    write("diamond", "#!/bin/sh\nkill -KILL $$\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="DIAMOND was ended by signal 9"):
        diamond.version()


def test_a_write_that_fails_leaves_the_earlier_file(protlog, write, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    facts = write("kb.pl", "".join(f"protein(p{n}).\n" for n in range(1000)))
    out = write("calls.tsv", "earlier")
    options = "--format", "jsonl", "-o", out
    result = protlog("annotate", RULES, facts, *options, ok=False, preexec_fn=small_disk)
    assert "calls.tsv: cannot write this file: file too large" in result.stderr
    assert {each.name for each in tmp_path.iterdir()} == {"kb.pl", "calls.tsv"}
    assert out.read_text() == "earlier"


@pytest.mark.parametrize(
    ("stop", "status", "message"),
    [
        (signal.SIGINT, 130, "Interrupted"),
        (signal.SIGTERM, 143, "Stopped"),
        (signal.SIGSEGV, -signal.SIGSEGV, "error: SWI-Prolog crashed (Segmentation fault)"),
        (signal.SIGKILL, -signal.SIGKILL, "error: protlog was killed"),
    ],
)
def test_a_run_that_is_cut_short_leaves_the_earlier_file(write, tmp_path, stop, status, message):
    endless = "rule(curated, slow, P, '2', 1.0) :- protein(P), repeat, fail.\n"
    rules, out = write("rules.pl", RULES.read_text("utf-8") + endless), write("out.tsv", "earlier")
    command = [Path(sys.executable).with_name("protlog"), "annotate", rules, FACTS, "-o", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=tmp_path) as run:
        while run.poll() is None and not list(tmp_path.glob(".*/out.tsv")):
            time.sleep(0.02)
        time.sleep(0.1)
        os.kill(run.pid, stop)
        errors = run.communicate()[1]
    assert (run.returncode, out.read_text()) == (status, "earlier")
    assert message in errors
    assert "Python" not in errors
    assert "Traceback" not in errors
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("room", [temporary_folder, open_shelf])
def test_a_full_disk_is_named_only_if_it_is_the_temporary_one(room, monkeypatch, tmp_path):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match="out: cannot write"), writing(tmp_path / "out"), room():
        fail()
    monkeypatch.setattr(files, "TemporaryFile", fail)
    with pytest.raises(InputError, match="temporary files"), writing(tmp_path / "out"), room():
        fail()


def test_a_worker_that_is_stopped_leaves_nothing_in_the_cache(empty_cache):
    def leave_a_folder():
        sys.kept = scratch_folder()
        return Path(sys.kept.name), signal.pthread_sigmask(signal.SIG_BLOCK, [])

    with open_workers(2) as workers:
        folder, held = workers.submit(leave_a_folder)()
        assert folder.exists() and folder.is_relative_to(empty_cache)
    assert not folder.exists()
    assert signal.SIGINT in held - signal.pthread_sigmask(signal.SIG_BLOCK, [])


def test_a_private_file_stays_private(write):
    (out := write("out.tsv", "earlier")).chmod(0o600)
    with writing(out) as stream:
        stream.write("later")
    assert (out.read_text(), out.stat().st_mode & 0o777) == ("later", 0o600)


def test_two_writers_of_one_name_do_not_share_a_draft(tmp_path):
    with writing(tmp_path / "out") as first, writing(tmp_path / "out") as second:
        first.write("first")
        second.write("the second")
    assert (tmp_path / "out").read_text() == "first"
