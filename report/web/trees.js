// A tree as boxes: a test that holds leads to the right, and one that fails leads down.

function leafBox(leaf, marked) {
  const style = `.leaf${leaf.is_call ? ".call" : ""}${leaf.rule && leaf.rule === marked ? ".marked" : ""}`;
  const record = leaf.record.slice(leaf.rule.length + 3, -1).replace(/^record\((.*),.*/, "$1").replace("/", " of ");
  const verdict = leaf.verdict.split("; ").map((each) => h("", {}, each));
  return h(style, {}, verdict, leaf.rule && h("small", {}, "Rule ", ruleLink(leaf.rule), ` · ${record}`));
}

function treeDrawing(tree, marked) {
  const chains = [h(".chain")];
  for (const { indent, test, words, leaf } of tree.lines) {
    chains.length = indent + 1;
    const question = test && h(".question", {}, words.map((each, at) => h("", {}, linked(at ? `and ${each}` : sentence(each)))), h("code.prolog", {}, test));
    const row = h(".fork", {}, question, leaf && [test && h("span.yes", {}, "yes"), leafBox(leaf, marked)]);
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
    const holds = (tree) => (rule ? tree.lines.some((line) => line.leaf?.rule === rule) : tree.name === name);
    const chosen = trees.find(holds) ?? trees[0];
    const titled = (tree) => tree.title.replace(/^Tree (\S+: )?/, "");
    const entry = (tree) => h(tree === chosen ? "a.entry.chosen" : "a.entry", { href: route("trees", { name: tree.name }) }, titled(tree));
    const list = h("");
    const draw = (search) => fill(list, gradually(trees.filter((tree) => matches(tree.title.toLowerCase(), search)), entry));
    draw("");
    const drawing = panel(
      [titled(chosen), prologToggle()],
      note("Start at the top. Where a test holds, go right; where it does not, go down."),
      ensembleNote(),
      treeDrawing(chosen, rule),
    );
    requestAnimationFrame(() => drawing.querySelector(".marked")?.scrollIntoView({ block: "center" }));
    const menu = trees.length > 1 && h("nav.tree-list", {}, trees.length > 20 && searchBox("Search trees", "", draw), list);
    return h(".trees", {}, menu, drawing);
  },
});
