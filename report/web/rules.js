// The rules in words, with their records.

const RULE_ORDERS = [
  ["", "Most calls first", (rule) => -rule.calls - rule.covered / 1e9],
  ["support", "Best supported first", (rule) => -rule.seen],
  ["precision", "Least precise first", (rule) => (rule.seen ? rule.right / rule.seen : 2)],
  ["file", "As in the rules file", (rule) => rule.line],
];
let ruleActions = () => null; // the review adds some

function conditionList(rule) {
  const condition = (text, at) => h("li", {}, h("span.word", {}, at ? "and" : "if"), linked(text));
  return h(
    "ul.conditions",
    {},
    rule.conditions.length
      ? rule.conditions.map(condition)
      : h("li", {}, h("span.word", {}, "if"), "no earlier rule applies"),
  );
}

const ratio = (right, seen) =>
  seen ? [percent(right, seen), h("small", {}, ` ${count(right)} of ${count(seen)}`)] : "–";

function ruleLine(rule) {
  return h(
    ".rule",
    {},
    h("", {}, ruleLink(rule.id)),
    h("", {}, h("b", {}, rule.title), conditionList(rule)),
    h(".number", {}, ratio(rule.right, rule.seen)),
    h(".number", {}, count(rule.calls)),
    h(".number", {}, rule.covered ? link("proteins", { rule: rule.id }, count(rule.covered)) : "0"),
    overview.labelled ? h(".number", {}, ratio(rule.correct, rule.judged)) : h(""),
  );
}

function ruleList(rules, query) {
  const list = h("");
  const texts = new Map(
    rules.map((rule) => [
      rule,
      [rule.id, rule.tree, rule.title, ...rule.conditions].join(" ").toLowerCase(),
    ]),
  );
  function draw(changes) {
    history.replaceState(null, "", route("rules", Object.assign(query, changes)));
    const [, , key] = RULE_ORDERS.find(([name]) => name === query.sort) ?? RULE_ORDERS[0];
    const found = rules.filter((rule) => matches(texts.get(rule), query.search ?? ""));
    found.sort((left, right) => key(left) - key(right));
    const headings = [
      "Right in training",
      "Calls here",
      "Proteins covered",
      overview.labelled ? "Right here" : "",
    ];
    const head = h(
      ".rule.heading",
      {},
      h("", {}, "Rule"),
      h("", {}, counted(found.length, "rule")),
      headings.map((each) => h(".number", {}, each)),
    );
    fill(list, head, gradually(found, ruleLine));
  }
  draw({});
  const tools = [
    searchBox("Search rules", query.search, (search) => draw({ search })),
    select("Order", RULE_ORDERS, query.sort, (sort) => draw({ sort })),
  ];
  return h(".page", {}, panel("", h(".toolbar", {}, tools), ensembleNote(), list));
}

const ensembleNote = () =>
  overview.ensemble && note("Many trees vote in this model. Only the first is shown.");

async function ruleDetail(rule) {
  const { rows, total } = await source.proteins({ rule: rule.id, offset: 0, limit: 15 });
  const classList = (ids) => ids.slice(0, 3).map((id) => h(".line", {}, classLabel(id)));
  const line = (row) => [
    link("proteins", { rule: rule.id, id: row.protein }, row.protein),
    ...(overview.described ? [row.description] : []),
    row.calls.length
      ? classList(row.calls.map((call) => call.class))
      : h("span.faint", {}, "no call"),
    ...(overview.labelled ? [classList(row.known)] : []),
  ];
  const headings = [
    "Protein",
    overview.described && "Description",
    "Call",
    overview.labelled && "Known",
  ].filter(Boolean);
  return h(
    ".page",
    {},
    panel(
      `Rule ${rule.id}: ${rule.title}`,
      conditionList(rule),
      note(
        "It decides only where no earlier rule of ",
        link("trees", { rule: rule.id }, "its tree"),
        " applies.",
      ),
      folded(
        `The Prolog, from line ${count(rule.line)} of the rules file`,
        h("pre", {}, rule.source),
      ),
    ),
    h(
      ".figures",
      {},
      rule.seen &&
        figure(
          percent(rule.right, rule.seen),
          `precision in training: right for ${count(rule.right)} of ${count(rule.seen)}`,
        ),
      rule.confidence != null && figure(decimals(rule.confidence), "confidence"),
      figure(count(rule.calls), `calls here, among ${counted(total, "protein")} covered`),
      rule.judged &&
        figure(
          percent(rule.correct, rule.judged),
          `precision here: right for ${count(rule.correct)} of ${count(rule.judged)} known`,
        ),
    ),
    ruleActions(rule),
    total &&
      panel(
        "Proteins that it covers",
        table(headings, rows.map(line), ".fixed"),
        h("p", {}, link("proteins", { rule: rule.id }, `Browse all ${count(total)}`)),
      ),
  );
}

pages.set("rules", {
  title: "Rules",
  async show(query) {
    const rules = await source.rules();
    if (!query.id) return ruleList(rules, query);
    const rule = rules.find((each) => each.id === query.id);
    if (!rule) throw new Error(`These rules have no rule ${query.id}.`);
    return ruleDetail(rule);
  },
});
