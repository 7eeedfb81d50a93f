// A tree as boxes: a test that holds leads to the right, and one that fails leads down.

function leafBox(leaf, rule, marked) {
  const isCall =
    leaf.is_call && !(rule?.confidence < overview.threshold && rule.confidence != null);
  const style = `.leaf${isCall ? ".call" : ""}${rule && rule.id === marked ? ".marked" : ""}`;
  const verdict = leaf.verdict.split("; ").map((each) => h("", {}, sentence(each)));
  const record = rule && [
    rule.seen && ` · right for ${count(rule.right)} of ${count(rule.seen)}`,
    rule.confidence != null && ` · confidence ${decimals(rule.confidence)}`,
  ];
  return h(style, {}, verdict, rule && h("small", {}, "Rule ", ruleLink(rule.id), record));
}

function treeDrawing(tree, rules, marked) {
  const chains = [h(".chain")];
  for (const { indent, test, words, leaf } of tree.lines) {
    chains.length = indent + 1;
    const question =
      test &&
      h(
        ".question",
        {},
        words.map((each, at) => h("", {}, linked(at ? `and ${each}` : sentence(each)))),
        h("code.prolog", {}, test),
      );
    const row = h(
      ".fork",
      {},
      question,
      leaf && [test && h("span.yes", {}, "yes"), leafBox(leaf, rules.get(leaf.rule), marked)],
    );
    const node = h(".node", {}, row);
    if (!leaf) node.append((chains[indent + 1] = h(".chain")));
    chains[indent].append(node);
  }
  return chains[0];
}

pages.set("trees", {
  title: "Trees",
  async show({ name, rule }) {
    const trees = await source.trees();
    const holds = (tree) =>
      rule ? tree.lines.some((line) => line.leaf?.rule === rule) : tree.name === name;
    const chosen = trees.find(holds) ?? trees[0];
    const entry = (tree) =>
      h(
        tree === chosen ? "a.entry.chosen" : "a.entry",
        { href: route("trees", { name: tree.name }) },
        tree.title,
      );
    const list = h("");
    const draw = (search) =>
      fill(
        list,
        gradually(
          trees.filter((tree) => matches(tree.title.toLowerCase(), search)),
          entry,
        ),
      );
    draw("");
    const drawing = panel(
      [chosen.title, prologToggle()],
      note(
        "Start at the top. Where a test holds, go right; where it does not, go down. Green leaves are sure enough for a call.",
      ),
      chosen.name === "candidate(Class)" &&
        note("This one tree judges every class X that some evidence about a protein points to."),
      ensembleNote(),
      treeDrawing(chosen, new Map((await source.rules()).map((each) => [each.id, each])), rule),
    );
    requestAnimationFrame(() =>
      drawing.querySelector(".marked")?.scrollIntoView({ block: "center" }),
    );
    const menu =
      trees.length > 1 &&
      h("nav.tree-list", {}, trees.length > 20 && searchBox("Search trees", "", draw), list);
    return h(".trees", {}, menu, drawing);
  },
});
