"""A small genome whose classes are GO terms and whose text is awkward, and rules learned on it."""

import shutil
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from protlog.cli.serve import open_pasted
from protlog.cli.shortcut import Settings
from protlog.engine.facts import load_facts
from protlog.engine.rules import Annotator
from protlog.engine.survey import Survey
from protlog.kb.terms import atom_text
from protlog.learners.registry import make_learner
from protlog.report.exports.export import open_review
from protlog.report.server.access import Access
from protlog.report.server.app import make_app
from protlog.report.server.desk import Desk
from protlog.report.views import Views

KINASE, TRANSPORT, RIBOSOME = "GO:0016301", "GO:0006810", "GO:0005840"
NASTY_ID = "=1+1</script><img/src=x/onerror=window.hacked=1>'\"),halt.%"
NASTY_TEXT = '=HYPERLINK("x")\t<script>window.hacked=1</script> it\'s; a,b=c&d /x'
HEADER = ":- multifile((protein/1, interpro/2, class/2, label/2)).\n"
ONTOLOGY = f"""
subclass('{KINASE}', 'GO:0003674'). subclass('{TRANSPORT}', 'GO:0008150').
subclass('{RIBOSOME}', 'GO:0032991'). subclass('GO:0032991', 'GO:0005575').
label('{KINASE}', 'kinase activity'). label('{RIBOSOME}', ribosome).
label('{TRANSPORT}', {atom_text(NASTY_TEXT)}). label('IPR000023', 'Phosphofructokinase domain').
"""
DOMAINS = {KINASE: "IPR000023", TRANSPORT: "IPR003439", RIBOSOME: "IPR000266"}


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """k1, k2 and P0A796 are called kinases, NASTY_ID a transporter and rib a ribosomal protein."""
    folder = tmp_path_factory.mktemp("small")
    train = [HEADER, ONTOLOGY]
    for name, domain in DOMAINS.items():
        for number in range(20):
            # Two exceptions make the transporters' rule the least certain.
            stated = RIBOSOME if name == TRANSPORT and number < 2 else name
            protein = f"t{name[3:]}_{number}"
            train += [f"protein({protein}). interpro({protein}, '{domain}')."]
            train += [f"class({protein}, '{stated}').\n"]
    (folder / "train.pl").write_text(" ".join(train))
    make_learner("tilde").fit(load_facts(folder / "train.pl")).save(folder / "rules.pl")
    proteins = {"k1": KINASE, "k2": KINASE, "P0A796": KINASE, NASTY_ID: TRANSPORT, "rib": RIBOSOME}
    genome = [HEADER, ONTOLOGY, f"class(k1, '{KINASE}'). class(k2, '{TRANSPORT}').\n"]
    for protein, name in proteins.items():
        quoted, text = atom_text(protein), NASTY_TEXT if protein == NASTY_ID else f"about {protein}"
        genome += [f"protein({quoted}). interpro({quoted}, '{DOMAINS[name]}')."]
        genome += [f"sequence({quoted}, 'MKV'). description({quoted}, {atom_text(text)}).\n"]
    (folder / "genome.pl").write_text(" ".join(genome))
    return SimpleNamespace(
        rules=folder / "rules.pl",
        genome=folder / "genome.pl",
        train=folder / "train.pl",
        kinase=KINASE,
        transport=TRANSPORT,
        ribosome=RIBOSOME,
        nasty_id=NASTY_ID,
        nasty_text=NASTY_TEXT,
    )


@pytest.fixture(scope="session")
def survey(small):
    with Annotator(small.rules, [small.genome]) as annotator:
        yield Survey(annotator)


@pytest.fixture
def connect(survey, tmp_path):
    """A client of a server in this process. All that a test makes share one review."""
    with ExitStack() as stack:

        def client(survey=survey, access=None, time_limit=20):
            desk = Desk(Views(survey), open_review(tmp_path / "review.sqlite", survey, create=True))
            opener = partial(open_pasted, survey.rules_file, {}, Settings(None, False, False, 20))
            app = make_app(desk, access or Access("127.0.0.1"), opener, "ada", None, time_limit)
            return stack.enter_context(TestClient(app, base_url="http://127.0.0.1:8765"))

        yield client


@pytest.fixture(scope="session")
def program():
    def find(name):
        return shutil.which(name) or pytest.skip(f"{name} is not installed")

    return find
