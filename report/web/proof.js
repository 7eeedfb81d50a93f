// A proof as a tree of sentences, and the evidence that a protein has.

const COMPARISONS = { ">": "more than", ">=": "at least", "<": "less than", "=<": "at most" };

const COMPARISON = /^([-\d.e]+) (>=?|=?<) ([-\d.e]+)$/;

const SIGNS = { ">=": "≥", "=<": "≤" };

// A comparison in the units of the sentence that gives its value, if one does.
function boundOf(comparison, text) {
  const [, value, sign, limit] = comparison.match(COMPARISON);
  const shown = text.match(/-?[\d.]*\d%?/g) ?? [];
  const share =
    value <= 1 &&
    shown.find((each) => each.endsWith("%") && Math.abs(parseFloat(each) - 100 * value) <= 0.51);
  if (share)
    return { value: share, sign, limit: `${Number((100 * limit).toFixed(2))}%`, told: true };
  return { value, sign, limit, told: shown.includes(value) };
}

const boundWords = ({ sign, limit }) => `${COMPARISONS[sign]} ${limit}`;

function inWords(text) {
  if (/^[-\d.e]+ is [-\d.e*/+() ]+$/.test(text))
    return text.replace(" is ", " = ").replaceAll("*", " × ");
  const [, held, denied] = text.match(/^(.*), but (.*) is false$/) ?? [];
  return COMPARISON.test(denied)
    ? `${held}, but the test needs ${boundWords(boundOf(denied, held))}`
    : text;
}

function neededText(comparisons, text) {
  const bounds = comparisons.map((each) => boundOf(each, text)).filter((each) => each.told);
  const spelled = ({ value, sign, limit }) => `${value} ${SIGNS[sign] ?? sign} ${limit}`;
  return (
    bounds.length && ` (needed: ${bounds.map(bounds.length > 1 ? spelled : boundWords).join(", ")})`
  );
}

// A comparison is told with the step that gave its value.
function stepList(steps) {
  const told = [];
  for (const step of steps) {
    const value = step.goal.match(COMPARISON)?.[1];
    const giver =
      value && told.findLast(({ goal }) => goal.match(/[-\d.e]+(?=[,)])/g)?.includes(value));
    if (giver) giver.bounds.push(step.goal);
    else told.push({ ...step, bounds: [] });
  }
  return h(
    "ul.steps",
    {},
    told.map((each) => stepItem(each)),
  );
}

function prologToggle() {
  const { classList } = document.body;
  const onchange = (event) => classList.toggle("with-prolog", event.target.checked);
  return h(
    "label.toggle",
    {},
    h("input", { type: "checkbox", checked: classList.contains("with-prolog"), onchange }),
    " Show Prolog",
  );
}

function stepItem(step, style = step.kind, prefix = "") {
  const goal = step.kind === "absent" ? `\\+ ${step.goal}` : step.goal;
  const { text, bounds = [] } = step;
  const asked = h("span.faint", {}, neededText(bounds, text));
  const line = [
    prefix,
    linked(sentence(inWords(text || goal))),
    asked,
    h("code.prolog", {}, [goal, ...bounds].join(", ")),
  ];
  const inner = step.proof?.length && stepList(step.proof);
  return h(`li.${style}`, {}, inner ? folded(line, inner, true) : line);
}

function leafShares({ counts, seen }) {
  const ranked = Object.entries(counts).sort(([, left], [, right]) => right - left);
  const share = ([id, number]) => h("li", {}, `${number} of ${seen} are `, classLabel(id));
  return h("ul.shares", {}, ranked.slice(0, 6).map(share));
}

function decisionItem(decision, open, onFull) {
  const context = decision.proof.filter((step) => step.kind === "context");
  const reasons = decision.proof.filter((step) => step.kind !== "context");
  const hidden = decision.failures - decision.failed.length;
  const failures = [
    h(
      "ul.steps",
      {},
      decision.failed.map((each) => stepItem(each, "failed")),
    ),
    hidden > 0 &&
      (onFull
        ? h("button.plain", { onclick: onFull }, `Show ${hidden} more`)
        : note(`and ${hidden} more`)),
  ];
  const body = [
    h("p.record", {}, "Rule ", ruleLink(String(decision.rule)), ` · ${decision.record}`),
    decision.counts && leafShares(decision),
    reasons.length ? stepList(reasons) : note("It applies when no earlier rule does."),
    context.length && folded("Further evidence", stepList(context), true),
    decision.failures &&
      folded(
        `${counted(decision.failures, "earlier test")} did not hold`,
        failures,
        onFull === null,
      ),
  ];
  return h(".decision", {}, folded(decision.text, body, open));
}

function voteItem(vote) {
  const carriers = vote.carriers.map((each) =>
    stepItem(each, each.kind, `${counted(each.trees, "tree")}: `),
  );
  const title = [`${vote.for} of ${vote.trees} trees vote for `, classLabel(String(vote.class))];
  return h(".decision", {}, folded(title, h("ul.steps", {}, carriers), true));
}

function missItem(miss) {
  const failure = miss.failed ?? { text: "it holds, but a rule above it decided first", goal: "" };
  return stepItem(failure, "failed", ["Rule ", ruleLink(String(miss.rule)), ": "]);
}

// `onFull` fetches the whole proof, and is null if this is it. Where each class is judged apart,
// the class `first` comes first.
function proofView(proof, onFull, first) {
  const isFirst = (each) =>
    String(each.tree).startsWith("candidate(") && String(each.outcome) === first;
  const others = proof.decisions.filter((each) => !isFirst(each));
  const main = [...proof.decisions.filter(isFirst), ...others.filter((each) => !each.aside)];
  const asides = others.filter((each) => each.aside);
  const unresolved = proof.answer === "no_call" || proof.class != null;
  return h(
    "section.proof",
    {},
    h("h3", {}, proof.answer === "called" ? "Why" : "Why not", prologToggle()),
    unresolved && h("p", {}, proof.text),
    proof.learners.length > 1 && note(proof.learners.map((each) => each.text).join("; ")),
    proof.votes.map(voteItem),
    main.map((each) => decisionItem(each, true, onFull)),
    proof.misses.length &&
      folded("Rules that could have given it", h("ul.steps", {}, proof.misses.map(missItem)), true),
    asides.length &&
      folded(
        "What else was considered",
        asides.map((each) => decisionItem(each, false, onFull)),
        !main.length && !proof.votes.length,
      ),
    evidenceView(proof.evidence),
  );
}

function evidenceView(evidence) {
  const of = (...predicates) => evidence.filter(([predicate]) => predicates.includes(predicate));
  const term = ([, id, name, share]) =>
    h(
      "li",
      {},
      share !== "" && h("span.share", {}, percent(share, 1)),
      name,
      " ",
      linked(String(id)),
    );
  const list = (title, items) =>
    items.length && [h("h4", {}, title), h("ul.terms", {}, items.map(term))];
  const measures = [
    ...of("mm").map(([, mass]) => `${(mass / 1000).toFixed(1)} kDa`),
    ...of("pI").map(([, point]) => `pI ${point}`),
    ...of("tm").map(([, segments]) => counted(segments, "transmembrane segment")),
  ];
  const homologs = of("blastmatchGo", "blastmatchSw").sort((left, right) => right[3] - left[3]);
  return (
    evidence.length && [
      h("h3", {}, "About the protein"),
      measures.length && h("p", {}, measures.join(" · ")),
      list("Domains, and the terms linked to them", of("signature", "interpro")),
      list("Terms of its close homologs", homologs),
    ]
  );
}
