"""Pooled AUPRC on the yeast sets, beside published figures.

Every setting is chosen on the validation split. The model is then grown on training and
validation together and judged on the test split: the tree by the stepped measure, as Clus's was,
and the ensemble by average precision, as C-HMCNN's was.
"""

from statistics import mean

from benchmarks import yeast
from protlog.learners.hmc_estimator import HmcClassifier

# Clus's tree; Clus-Ens (Wehrmann et al. 2018); C-HMCNN (Giunchiglia and Lukasiewicz 2020).
_PEERS = {
    "cellcycle_FUN": (0.172, 0.227, 0.255),
    "derisi_FUN": (0.175, 0.188, 0.195),
    "eisen_FUN": (0.205, 0.271, 0.306),
    "pheno_FUN": (0.160, None, None),
    "seq_FUN": (0.211, 0.284, 0.292),
    "cellcycle_GO": (0.357, None, None),
    "eisen_GO": (0.380, 0.433, 0.455),
}
_LEAF_SIZES = (1, 2, 3, 5, 10, 20)


def run() -> None:
    print(
        f"{'set':15}{'tree':>7}{'Clus':>7}{'leaf':>6}{'ensemble':>10}{'Clus-Ens':>10}{'C-HMCNN':>9}"
    )
    compared = []
    for name, (clus, clus_ens, neural) in _PEERS.items():
        if not (data := yeast.load(name)):
            return
        line = f"{name:15}{yeast.judge(data.tuned_tree(), data.test).AUPRC_stepped:7.3f}{clus:7.3f}"
        if neural:
            leaf_size, ours = _ensemble(data)
            compared.append((ours, clus_ens, neural))
            line += f"{leaf_size:6}{ours:10.3f}{clus_ens:10.3f}{neural:9.3f}"
        print(line, flush=True)
    ours, clus_ens, neural = (mean(column) for column in zip(*compared, strict=True))
    print(f"{'mean':35}{ours:10.4f}{clus_ens:10.4f}{neural:9.4f}")


def _ensemble(data: yeast.Yeast) -> tuple[int, float]:
    def forest(leaf_size: int, trees: int) -> HmcClassifier:
        return HmcClassifier(ensemble="extra-trees", trees=trees, minimal_cases=leaf_size)

    def quality(leaf_size: int) -> float:
        return yeast.judge(forest(leaf_size, 150).fit(data.train), data.valid).average_precision

    best = max(_LEAF_SIZES, key=quality)
    return best, yeast.judge(forest(best, 1000).fit(data.whole), data.test).average_precision
