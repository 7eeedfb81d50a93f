"""Made-up HMMER profiles, for the tests of scans, databases and shortcuts."""

import random

import pytest


@pytest.fixture
def profiles(tmp_path):
    """Save a family PF0000n for each gathering cut-off, and give a member mn of each."""
    from pyhmmer import easel, plan7

    def save(gathering=(50, 50)):
        amino, members = easel.Alphabet.amino(), {}
        with (tmp_path / "families.hmm").open("wb") as out:
            for n, bits in enumerate(gathering):
                members[f"m{n}"] = "".join(random.Random(n).choices("ACDEFGHIKLMNPQRSTVWY", k=90))
                seed = easel.TextSequence(name=f"family{n}", sequence=members[f"m{n}"])
                profile, *_ = plan7.Builder(amino).build(
                    seed.digitize(amino), plan7.Background(amino)
                )
                profile.accession = f"PF0000{n}.12"
                if bits:
                    profile.cutoffs.gathering = bits, bits
                profile.write(out)
        return tmp_path / "families.hmm", members

    return save
