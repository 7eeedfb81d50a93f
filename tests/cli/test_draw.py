from matplotlib.image import imread


def test_one_tree_as_text_and_as_a_picture(protlog, toy, tmp_path):
    arguments = "draw", toy / "rules.pl", "--tree", "under(1)"
    assert protlog(*arguments).stdout.splitlines()[:2] == [
        "Tree under(1): Which kind of 1 (Metabolism)?",
        "if interpro(P, kinase)   % Sugar kinase",
    ]
    protlog(*arguments, "-o", tmp_path / "tree.PNG")
    assert imread(tmp_path / "tree.PNG").std() > 0.05


def test_refusals_leave_an_earlier_picture(protlog, toy, write):
    earlier = write("tree.svg", "earlier")
    result = protlog("draw", toy / "rules.pl", "--tree", "hmc", "-o", earlier, ok=False)
    assert "rules.pl: there is no tree hmc. There are: top(1), top(2), under(1)" in result.stderr
    result = protlog("draw", toy / "train.pl", "-o", earlier, ok=False)
    assert "Give a file from `protlog learn`" in result.stderr
    assert earlier.read_text() == "earlier"


def test_nothing_in_the_file_is_run(protlog, write, tmp_path):
    body = "rules_format(1).\nrule(all, r1, _, x, 1) :- open(ran, write, _).\n"
    rules = write("rules.pl", body + "term_name(x, y) :- open(ran, write, _).\n")
    assert "if open(ran, write, _)" in protlog("draw", rules, cwd=tmp_path).stdout
    assert not (tmp_path / "ran").exists()
