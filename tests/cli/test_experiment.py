import json

import pytest


@pytest.fixture
def genome(write):
    """Four classes of 14 proteins. Two of each lack a homolog; two domains map to one GO term."""

    def facts(name, mapped=True, size=56):
        lines = ["subclass(a1, a). subclass(a2, a). subclass(b1, b). subclass(b2, b)."]
        for number in range(size):
            protein, kind = f"{name}{number}", ["a1", "a2", "b1", "b2"][number % 4]
            domain = f"GO:{kind}" if mapped else f"IPR{number % 8}"
            lines.append(f"protein({protein}). class({protein}, {kind}).")
            lines.append(f"interpro({protein}, '{domain}').")
            if number >= 8:
                lines.append(f"blastmatchGo({protein}, 'GO:{kind}', 1.0).")
                lines.append(f"blastmatchSw({protein}, 'Membrane', 1.0).")
        return write(f"{name}{'' if mapped else '.unmapped'}.pl", "\n".join(lines))

    return facts


def test_the_papers_tables(protlog, genome, tmp_path):
    files = genome("x"), genome("y", size=64)
    unmapped = "--unmapped", genome("y", False, 64), "--unmapped", genome("x", False)
    tables = json.loads(protlog("experiment", *files, *unmapped, "--json").stdout)
    assert [list(row.values()) for row in tables["descriptors"][:2]] == [
        ["x.pl", "unmapped", 4, 1, 8, 13, 0],
        ["x.pl", "mapped", 4, 1, 0, 5, -8 / 13],
    ]
    sizes = {"all": (120, 64, 56), "described": (104, 56, 48)}
    keys = ("protein_set", "test", "method", "proteins", "hF")
    assert [tuple(map(row.get, keys)) for row in tables["results"]] == [
        (name, test, method, size, 1)
        for name in sizes
        for test, size in zip(("3-fold", "y.pl", "x.pl"), sizes[name], strict=True)
        for method in ("tilde", "hmc", "combined-hmc", "combined-tilde")
    ]


def test_unmapped_facts_of_another_genome(protlog, genome):
    arguments = genome("x"), genome("y"), "--unmapped", genome("x", False)
    assert "lack 56 proteins of y.pl" in protlog("experiment", *arguments, ok=False).stderr
