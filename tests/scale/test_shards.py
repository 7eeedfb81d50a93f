"""Shards give the bytes that one annotator of all the facts gives, however they are run."""

import io
import logging
import os
import random
import signal
from pathlib import Path

import pandas as pd
import psutil
import pytest

from protlog.bias.reader import read_bias
from protlog.engine import bridge, shards, workers
from protlog.engine.facts import load_facts
from protlog.engine.locality import plan_shards
from protlog.engine.rules import NO_FACTS, Annotator
from protlog.engine.survey import Survey
from protlog.kb.errors import InputError
from protlog.kb.files import writing
from protlog.kb.store import KnowledgeBase
from protlog.learners.registry import make_learner
from protlog.report.exports.export import export
from protlog.report.exports.settings import ExportSettings, Format
from protlog.report.predictions import read_predictions
from protlog.report.sharded import Sharding, annotate_in_shards

RULES = Path(__file__).with_name("stored") / "rules_format_2.pl"
SETTINGS = ExportSettings(taxon=562)
ODD_IDS = ["it's", "tab\there", "é\\", "=1+1", "7", "dynamic", "a,b", '"']


def genomes(count=4, size=15):
    """Every genome has a contig c. Facts come in no order, and one protein is listed twice."""
    chance, kb = random.Random(1), KnowledgeBase()
    ids = [*ODD_IDS, *(f"P{n}" for n in range(count * size - len(ODD_IDS)))]
    kb.add("protein", [*ids, ids[3]])
    kb.add("genome", ids, (f"G {n // size}" for n in range(len(ids))))
    kb.add("gene", ids, ["c"] * len(ids), (n % size for n in range(len(ids))), ["+"] * len(ids))
    domains = ["enzyme", "lyase", "kinase", "porin", "pump", "low"]
    kb.add("interpro", chance.choices([*ids, "stray"], k=120), chance.choices(domains, k=120))
    kb.add("is_a", ["low"], ["high"])
    kb.add("label", ["2.1"], ["Pores"])
    return kb


@pytest.fixture(scope="module")
def facts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("facts")
    for name in ("kb.pl", "kb.parquet"):
        genomes().write(folder / name)
    return folder


@pytest.fixture
def edited(write):
    return lambda text: write("rules.pl", f"{RULES.read_text('utf-8')}\n{text}\n")


@pytest.fixture
def sharded(tmp_path):
    def run(rules, files, sharding, format_=Format.TSV):
        out = tmp_path / "sharded"
        assert annotate_in_shards(rules, files, out, format_, sharding, settings=SETTINGS)
        return out.read_bytes()

    return run


@pytest.fixture
def cuts(monkeypatch):
    """The number of shards of each run."""
    counts, cut = [], shards.Sources.cut

    def counted(*args):
        counts.append(len(paths := cut(*args)))
        return paths

    monkeypatch.setattr(shards.Sources, "cut", counted)
    return counts


def whole(rules, files, format_=Format.TSV):
    out = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with Annotator(rules, files) as annotator:
        export(Survey(annotator), format_, out, SETTINGS)
    return out.buffer.getvalue()


@pytest.mark.parametrize("name", ["kb.pl", "kb.parquet"])
@pytest.mark.parametrize("format_", [Format.TSV, Format.PARQUET, Format.JSONL])
def test_shards_change_no_byte(facts, sharded, cuts, name, format_):
    expected = whole(RULES, facts / "kb.pl", format_)
    assert sharded(RULES, [facts / name], Sharding(1, 7), format_) == expected
    assert cuts == [9]


@pytest.mark.parametrize("format_", [Format.TSV, Format.PARQUET, Format.CAFA])
def test_proteins_and_their_facts_may_be_in_files_of_different_kinds(write, sharded, format_):
    first = write("first.pl", "protein(b). protein('A'). interpro(c, porin). protein(c).")
    table = first.with_name("interpro.parquet")
    pd.DataFrame({"entry": ["pump", "enzyme"], "protein": ["A", "b"]}).to_parquet(table)
    files = [first, table]
    assert sharded(RULES, files, Sharding(1, 1), format_) == whole(RULES, files, format_)


def test_a_gaf_has_one_header_and_one_list_of_what_it_left_out(write, edited, sharded):
    rules = edited(
        "rule(curated, go, P, Term, 1.0) :- keyword(P, Term).\n"
        "rule(curated, named, P, 'GO:0016301', 1.0) :- description(P, first)."
    )
    facts = write(
        "kb.pl",
        "protein(a). protein(b). protein(c). protein(d). is_a('GO:0016301', 'GO:0003674').\n"
        "keyword(a, 'GO:0000002'). keyword(c, 'GO:0016301'). keyword(d, 'GO:0000001').\n"
        "description(b, first). description(c, second).",
    )
    load_facts(facts).write(tables := facts.with_suffix(".parquet"))
    expected = whole(rules, facts, Format.GAF)
    assert b"\tF\tsecond\t" in expected
    assert expected.endswith(b"unknown: GO:0000001 GO:0000002\n")
    assert sharded(rules, [tables], Sharding(1, 1), Format.GAF) == expected


def test_proofs_are_not_sharded_if_their_words_read_other_proteins(edited):
    with Annotator(edited("wording(interpro(_, X), [Q]) :- interpro(Q, X)."), NO_FACTS) as rules:
        assert plan_shards(rules.session)
        assert not plan_shards(rules.session, proofs=True)


def test_spearmints_proofs_are_made_in_shards(facts, sharded, tmp_path):
    kb, rules = genomes(), tmp_path / "rules.pl"
    kb.add("keyword", *zip(*(p for p in kb.frame("interpro").values if p[1] < "m"), strict=True))
    make_learner("spearmint", n_jobs=1).fit(kb).save(rules)
    expected = whole(rules, facts / "kb.pl", Format.JSONL)
    assert b"none of its families is known to lack" in expected
    assert sharded(rules, [facts / "kb.parquet"], Sharding(1, 7), Format.JSONL) == expected


def test_neighbours_stay_together_and_ontologies_go_everywhere(facts, edited, sharded, cuts, write):
    rules = edited(
        "rule(curated, near, P, '2.1', 0.9) :- once((neighbour(P, Q), own_term(Q, pump))).\n"
        "rule(curated, far, P, '1.1', 0.8) :- same_operon(P, Q), has_term(Q, high).\n"
        + read_bias("context").background
    )
    expected = whole(rules, facts / "kb.pl")
    assert b"\tnear\t" in expected
    assert b"\tfar\t" in expected
    for name in ("kb.pl", "kb.parquet"):
        assert sharded(rules, [facts / name], Sharding(1, 2)) == expected
    # An id in two genomes joins them, and a protein of no genome may be anyone's neighbour.
    for more in ("genome('P1', 'G 1'). gene('P1', c, 15, '+').", "protein(x). gene(x, c, 3, '+')."):
        files = [facts / "kb.parquet", write("more.pl", more)]
        assert sharded(rules, files, Sharding(1, 2)) == whole(rules, files)
    assert cuts == [4, 4, 3, 1]


def test_rules_as_they_are_written_today_get_every_shortcut(toy):
    with Annotator(toy / "rules.pl", NO_FACTS) as annotator:
        assert plan_shards(annotator.session)
        chosen = f"protlog_calls:deciding_goal({annotator.session.name}, _, _, Goal)"
        assert bridge._ask(f"\\+ \\+ ({chosen}, functor(Goal, claims_from, _)), Found = yes")


def test_proteins_in_one_leaf_differ_where_an_edit_tells_them_apart(facts, edited):
    rules = edited("score('P1', '2', 1.0).")
    with Annotator(rules, facts / "kb.pl") as annotator:
        plain = {row for row in annotator.rows() if row.protein != "P1"}
        assert annotator.for_each(["P2", "P2"], "calls", "prediction_rows")[1] != 1
    with Annotator(RULES, facts / "kb.pl") as annotator:
        assert plain == {row for row in annotator.rows() if row.protein != "P1"}
        assert annotator.for_each(["P2", "P2"], "calls", "prediction_rows")[1] == 1


def test_verdicts_that_name_no_class_count_where_an_edit_reads_them(facts, edited):
    rules = edited("level_score([[verdict(_, R, not(_), _)|_]], _, scored(R, 1.0, R)).")
    with Annotator(rules, facts / "kb.pl") as annotator:
        alone = [annotator.for_each([p], "calls", "prediction_rows")[0] for p in annotator.examples]
        together = annotator.for_each(annotator.examples, "calls", "prediction_rows")
    for at, own in enumerate(together):
        assert alone[at] == (alone[at - own] if isinstance(own, int) else own)


def test_an_ontology_that_every_genome_repeats_is_held_once(facts):
    kb = load_facts([facts / "kb.pl", facts / "kb.pl"])
    assert (len(kb.frame("is_a")), len(kb.frame("label"))) == (1, 1)


def test_pair_evidence_is_made_for_whole_genomes(tmp_path, sharded, cuts):
    chance, kb = random.Random(0), {"train": KnowledgeBase(), "new": KnowledgeBase()}
    ancestors = [chance.choices("ACDEFGHIKLMNPQRSTVWY", k=80) for _ in range(24)]
    for genome, part in zip("abcd", ["train", "train", "new", "new"], strict=True):
        ids = [f"{genome}{n}" for n in range(len(ancestors))]
        mutated = (["A" if chance.random() < 0.15 else r for r in each] for each in ancestors)
        kb[part].add("protein", ids)
        kb[part].add("genome", ids, [genome] * len(ids))
        kb[part].add("sequence", ids, map("".join, mutated))
        kb[part].add("class", ids, (f"c{n % 3}" for n in range(len(ids))))
    rules, new = tmp_path / "rules.pl", tmp_path / "new.parquet"
    make_learner("transfer").fit(kb["train"]).save(rules)
    kb["new"].write(new)
    expected = whole(rules, new)
    assert b"\nd4\tc1\t" in expected
    assert sharded(rules, [new], Sharding(1, 5)) == expected
    assert sharded(rules, [new], Sharding(1, 5), Format.JSONL) == whole(rules, new, Format.JSONL)
    assert cuts == [2, 2]


@pytest.mark.parametrize(
    "body",
    [
        "interpro(P, X), interpro(Q, X), Q \\== P",
        "aggregate_all(count, protein(_), N), N > 50, protein(P)",
        "interpro('P1', X), interpro(P, X)",
        "member(Q, [P, 'P1']), helper(Q).\nhelper(Q) :- interpro(Q, pump)",
        "include(helper, [P, 'P1'], [_, _]).\nhelper(Q) :- interpro(Q, pump)",
        "clause(interpro(Q, pump), true), Q \\== P",
        "to_judge(Q), Q @< P",
        "neighbour(P, Q), interpro(Q, pump).\nneighbour(P, Q) :- genome(P, G), genome(Q, G)",
        "protein(P).\nknown_example(extra)",
        "protein(P).\ninterpro(extra, pump)",
    ],
)
def test_rules_that_may_read_other_proteins_are_not_sharded(edited, body):
    with Annotator(edited(f"rule(curated, mine, P, '2', 1.0) :- {body}."), NO_FACTS) as annotator:
        assert plan_shards(annotator.session) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("protein(a).\nprotein(b)\nprotein(c).", "new.pl:2:"),
        (
            "protein(a). protein(b). sequence(a, 'M'). sequence(a, 'K').",
            "^the id a has two different",
        ),
        ("protein(a). evidence(mm, here).", "the rules test interpro"),
        ("protein(a). call_threshold(0.1).", "the facts hold call_threshold/1"),
        ("interpro(a, pump).", "the facts name nothing to annotate"),
    ],
)
def test_shards_refuse_what_one_annotator_refuses(write, sharded, text, message):
    with pytest.raises(InputError, match=message):
        sharded(RULES, [write("new.pl", text)], Sharding(1, 1))


def after_shards(monkeypatch, count, action):
    """Do something once, when so many shards are finished."""
    done, store = [], workers.store

    def counted(*args):
        done.append(store(*args))
        if len(done) == count:
            action()

    monkeypatch.setattr(workers, "store", counted)


def test_a_killed_worker_ends_the_run_and_the_next_goes_on(
    facts, sharded, monkeypatch, empty_cache, tmp_path, caplog
):
    of_other_tests = set(psutil.Process().children())

    def kill():
        own = set(psutil.Process().children()) - of_other_tests
        next(each for each in own if "LokyProcess" in " ".join(each.cmdline())).kill()

    files = [facts / "kb.parquet"]
    after_shards(monkeypatch, 3, kill)
    with pytest.raises(InputError, match="a worker process died"):
        sharded(RULES, files, Sharding(2, 2))
    assert [each.name for each in tmp_path.iterdir()] == ["cache"]
    finished = len(list(empty_cache.glob("shards/*")))
    with caplog.at_level(logging.INFO, "protlog"):
        assert sharded(RULES, files, Sharding(2, 2)) == whole(RULES, files)
    assert finished >= 3
    assert f"{finished} of 30 shards were finished by an earlier run" in caplog.text
    assert [each.name for each in empty_cache.rglob("*")] == ["shards"]


def test_the_shards_of_other_rules_are_not_resumed_from(
    facts, sharded, edited, monkeypatch, empty_cache
):
    files = [facts / "kb.pl"]
    after_shards(monkeypatch, 3, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        sharded(RULES, files, Sharding(1, 10))
    rules = edited("rule(curated, mine, P, '2', 1.0) :- interpro(P, low).")
    assert sharded(rules, files, Sharding(1, 10)) == whole(rules, files)


def test_a_damaged_shard_is_judged_again(facts, sharded, monkeypatch, empty_cache):
    files = [facts / "kb.pl"]
    after_shards(monkeypatch, 2, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        sharded(RULES, files, Sharding(1, 10))
    for path, size in zip(empty_cache.glob("shards/*"), (0, 50), strict=True):
        os.truncate(path, size)
    assert sharded(RULES, files, Sharding(1, 10)) == whole(RULES, files)


def test_dask_gives_the_same_bytes_though_a_worker_is_killed(facts, sharded, monkeypatch):
    from distributed import Client, LocalCluster

    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **where) as cluster:
        with Client(cluster, set_as_default=False) as client:
            victim, other = client.run(os.getpid).values()
        assert len({victim, other, os.getpid()}) == 3
        after_shards(monkeypatch, 3, lambda: os.kill(victim, signal.SIGKILL))
        files = [facts / "kb.parquet"]
        on_dask = sharded(RULES, files, Sharding(size=2, scheduler=cluster.scheduler_address))
        assert not psutil.pid_exists(victim) or psutil.Process(victim).status() == "zombie"
    assert on_dask == whole(RULES, files)


def test_the_command_shards_into_parquet_and_says_when_it_cannot(protlog, facts, edited, tmp_path):
    out, options = tmp_path / "calls.parquet", ("--shard-size", 20, "--jobs", 1)
    result = protlog("annotate", RULES, facts / "kb.pl", *options, "-o", out)
    assert result.stderr.endswith(" shards/s]\nCalled 60 of 60.\n")
    assert "note:" not in result.stderr
    with writing(tmp_path / "calls.tsv") as table:
        table.write(whole(RULES, load_facts(facts / "kb.parquet")).decode())
    pd.testing.assert_frame_equal(read_predictions(out), read_predictions(tmp_path / "calls.tsv"))
    rules = edited("rule(curated, mine, P, '2', 1.0) :- interpro(Q, low), Q @< P.")
    result = protlog("annotate", rules, facts / "kb.pl", *options)
    assert "this process holds them all" in result.stderr
    assert result.stdout == whole(rules, facts / "kb.pl").decode()


@pytest.mark.parametrize("jobs", [1, 2])
def test_ids_that_are_written_alike_are_refused(write, tmp_path, jobs):
    """They are further apart than the first facts that are checked, and than a shard is long."""
    between = "".join(f"protein(p{n}).\n" for n in range(1500))
    path = write("alike.pl", f"protein(7).\n{between}protein('7').\ninterpro(7, enzyme).\n")
    for facts in (path, load_facts(path), load_facts(path).select([7, "7"])):
        with pytest.raises(InputError, match="both the ids 7 and '7'"):
            Annotator(RULES, facts)
    with pytest.raises(InputError, match="both the ids 7 and '7'"):
        annotate_in_shards(RULES, [path], tmp_path / "calls", sharding=Sharding(jobs, 500))
    assert not (tmp_path / "calls").exists()
