// The genome at a glance, and the way to its proteins.

const MOST_CHILDREN_OPEN = 30;

function classChart() {
  const children = new Map();
  for (const [id, each] of [...classes].filter(([, each]) => each.proteins)) {
    for (const parent of each.parents.length ? each.parents : [null]) {
      if (!children.has(parent)) children.set(parent, []);
      children.get(parent).push(id);
    }
  }
  const size = (id) => classes.get(id).proteins;
  const largest = (children.get(null) ?? []).reduce((most, id) => Math.max(most, size(id)), 1);

  function branch(id, depth) {
    const below = children.get(id);
    const inner = h("");
    const flip = (open = !inner.firstChild) => {
      fill(inner, open && level(id, depth + 1));
      opener.setAttribute("aria-expanded", open);
    };
    const opener = below
      ? h("button.opener", { "aria-label": "Subclasses", onclick: () => flip() })
      : h("span.opener");
    const label = h(".line", {}, opener, link("proteins", { class: id }, classLabel(id)));
    label.style.paddingLeft = `${depth * 1.2}em`;
    if (below)
      flip(depth === 0 && children.get(null).length <= 5 && below.length <= MOST_CHILDREN_OPEN);
    const amount = h("span.number", {}, count(size(id)));
    return h(
      "",
      {},
      h(".chart-row", {}, label, amount, bar(size(id) / largest, depth ? ".sub" : "")),
      inner,
    );
  }

  function level(parent, depth) {
    const ranked = [...(children.get(parent) ?? [])].sort(
      (left, right) => size(right) - size(left),
    );
    return gradually(ranked, (id) => branch(id, depth), 40);
  }

  return children.size ? level(null, 0) : note("No protein has a call.");
}

pages.set("overview", {
  title: "Overview",
  async show() {
    const { proteins, called, labelled, differing, learner, learned_from, threshold, decided } =
      await source.overview();
    const to = (query) => route("proteins", query);
    const from = learned_from.length ? ` from ${learned_from.join(", ")}` : "";
    return h(
      ".page",
      {},
      h(
        ".figures",
        {},
        figure(count(proteins), "proteins", to({})),
        figure(count(called), `with a call (${percent(called, proteins)})`, to({ show: "called" })),
        figure(count(proteins - called), "without a call", to({ show: "uncalled" })),
        labelled &&
          figure(
            count(differing),
            `of ${count(labelled)} with a known class are called another`,
            to({ show: "differing" }),
          ),
        source.live && figure(count(decided), "reviewed", to({ status: "decided" })),
      ),
      panel(
        "Proteins by called class",
        note("A class counts the proteins of its subclasses too. Click one to list them."),
        classChart(),
      ),
      note(
        learner && `The rules were learned by ${learner}${from}. `,
        `A class is called when its confidence reaches ${threshold}. `,
        `Rules ${overview.model}, protlog ${overview.version}.`,
      ),
    );
  },
});

pages.set("proteins", {
  title: "Proteins",
  show: (query) => new Browser("proteins", query).show(),
});
