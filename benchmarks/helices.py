"""The hydropathy estimate against UniProt's transmembrane features, on other organisms.

Its settings were chosen on Shewanella oneidensis and Mycoplasma genitalium, which are left out.
"""

from benchmarks.common import public_data
from protlog.kb.descriptors.hydropathy import count_helices
from protlog.kb.formats.uniprot import read_entries

FILES = ["sflexneri.xml.gz", "bpertussis.xml.gz", "pputida.xml.gz", "human_excerpt.dat.gz"]


def run() -> None:
    if not (folder := public_data("uniprot")):
        return
    print("file                  entries  membrane  precision  recall  same count  within one")
    for name in FILES:
        pairs = [
            (entry["transmembrane"].count("TRANSMEM"), count_helices(entry["sequence"]))
            for entry in read_entries(folder / name)
        ]
        errors = [abs(stated - estimate) for stated, estimate in pairs if stated]
        found = sum(stated > 0 and estimate > 0 for stated, estimate in pairs)
        called = sum(estimate > 0 for _, estimate in pairs)
        print(
            f"{name:22}{len(pairs):7}{len(errors):10}{found / called:11.2f}"
            f"{found / len(errors):8.2f}{errors.count(0) / len(errors):12.2f}"
            f"{sum(error <= 1 for error in errors) / len(errors):12.2f}"
        )
