// The table of proteins, with the chosen one beside it.

const PAGE_SIZE = 50;
const SHOWN = [
  ["", "All proteins"],
  ["called", "With a call"],
  ["uncalled", "Without a call"],
];
const SHOWN_WITH_LABELS = [
  ["differing", "Differing from known"],
  ["suspects", "Suspects"],
];
let Browser; // the review adds to the class below

class ProteinBrowser {
  constructor(page, query) {
    const { id, offset, ...filters } = query;
    Object.assign(this, { page, filters, id, offset: Number(offset) || 0, rows: [], turn: 0 });
    this.list = h(".rows");
    this.pager = h(".pager");
    this.detail = h("aside.detail");
    this.notice = h("");
  }

  async show() {
    await this.load();
    onKey = (key) => this.press(key);
    const keys = this.keys().map(([key, meaning]) => h("span", {}, h("kbd", {}, key), meaning));
    const left = h(
      "section.browser",
      {},
      h(".toolbar", {}, this.tools()),
      this.notice,
      this.list,
      this.pager,
      h(".keys", {}, keys),
    );
    return h(".split", {}, left, this.detail);
  }

  keys() {
    return [
      ["↑ ↓", "protein"],
      ["/", "search"],
    ];
  }

  async press(key) {
    if (key === "ArrowDown" || key === "j") await this.move(1);
    if (key === "ArrowUp" || key === "k") await this.move(-1);
  }

  tools() {
    const { search, show, rule } = this.filters;
    const called = [...classes].filter(([id, each]) => each.proteins || id === this.filters.class);
    const byClass = [["", "Any class"], ...called.map(([id]) => [id, titleOf(id)])];
    const chip =
      rule &&
      h(
        "button.chip",
        { title: "Remove this filter", onclick: () => (chip.remove(), this.filter({ rule: "" })) },
        `Rule ${rule} ✕`,
      );
    return [
      searchBox("Search ids, names and domains", search, (text) =>
        this.filter({ search: text }),
      ),
      select(
        "Which proteins",
        [...SHOWN, ...(overview.labelled ? SHOWN_WITH_LABELS : [])],
        show,
        (value) => this.filter({ show: value }),
      ),
      select("Class", byClass, this.filters.class, (value) => this.filter({ class: value })),
      chip,
    ];
  }

  filter(changes) {
    Object.assign(this.filters, changes);
    return this.turnTo(0);
  }

  turnTo(offset, last = false) {
    this.offset = Math.max(0, offset);
    this.id = undefined;
    return this.load(last);
  }

  async load(last = false) {
    const turn = ++this.turn;
    const found = await source.proteins({ ...this.filters, offset: this.offset, limit: PAGE_SIZE });
    let row = found.rows.find((each) => each.protein === this.id);
    if (this.id && !row) row = await source.protein(this.id, this.filters.show === "suspects");
    if (turn !== this.turn) return;
    ({ rows: this.rows, total: this.total } = found);
    fill(this.notice, this.advice());
    this.drawRows();
    this.list.scrollTop = 0;
    this.choose(row ?? this.rows.at(last ? -1 : 0));
  }

  advice() {
    return (
      this.filters.show === "suspects" &&
      note(
        "Known classes that confident rules contradict, or that look forgotten. Rules that were learned from these proteins miss some: ",
        h("code", {}, "protlog audit"),
        " holds each protein out.",
      )
    );
  }

  columns() {
    const each = (items, build) => items.map((item) => h(".line", {}, build(item)));
    const calls = (row) => row.calls.slice(0, 3);
    const more = (items) =>
      items.length > 3 && h(".line.faint", {}, `and ${items.length - 3} more`);
    const runner = (row) =>
      each(row.runners_up.slice(0, 1), (r) => [
        h("span.share", {}, decimals(r.confidence)),
        briefLabel(r.class),
      ]);
    return [
      [
        "protein",
        "Protein",
        (row) => [
          h(".line.id", { title: row.protein }, row.protein),
          h(".line.faint", { title: row.description }, row.description),
        ],
      ],
      [
        "call",
        "Call",
        (row) =>
          row.calls.length
            ? [each(calls(row), (call) => classLabel(call.class)), more(row.calls)]
            : h("span.faint", {}, "no call"),
      ],
      [
        "confidence",
        "Confidence",
        (row) => each(calls(row), (call) => confidence(call.confidence)),
      ],
      ["runner_up", "Runner-up", runner],
      overview.labelled && [
        "known",
        "Known",
        (row) => [
          each(row.known.slice(0, 3), (id) => briefLabel(id, "")),
          more(row.known),
        ],
      ],
    ].filter(Boolean);
  }

  drawRows() {
    const { sort, descending } = this.filters;
    const heading = ([key, title]) => {
      const resort = () =>
        this.filter({ sort: key, descending: sort === key && !descending ? "true" : "" });
      const direction = sort === key && (descending ? "descending" : "ascending");
      const wide =
        key === "known" && [...classes.keys()].some((id) => id.length > 8) ? ".wide" : "";
      return h(
        `th.${key}${wide}`,
        { "aria-sort": direction },
        key === "status" ? title : h("button.plain", { onclick: resort }, title),
      );
    };
    const columns = this.columns();
    const line = (row) =>
      h(
        "tr",
        { onclick: () => this.choose(row) },
        columns.map(([, , build]) => h("td", {}, build(row))),
      );
    this.lines = this.rows.map(line);
    fill(
      this.list,
      h(
        overview.described ? "table.proteins.described" : "table.proteins",
        {},
        h("thead", {}, h("tr", {}, columns.map(heading))),
        h("tbody", {}, this.lines),
      ),
      !this.total &&
        note(
          this.filters.status === "open" && !this.filters.search
            ? "Nothing is left to review here."
            : "No protein matches.",
        ),
    );
    const end = this.offset + this.rows.length;
    fill(
      this.pager,
      h(
        "span",
        {},
        this.rows.length ? `${count(this.offset + 1)}–${count(end)} of ${count(this.total)}` : "",
      ),
      h(
        "button",
        { disabled: !this.offset, onclick: () => this.turnTo(this.offset - PAGE_SIZE) },
        "Previous",
      ),
      h(
        "button",
        { disabled: end >= this.total, onclick: () => this.turnTo(this.nextOffset()) },
        "Next",
      ),
    );
  }

  nextOffset() {
    return this.offset + this.rows.length;
  }

  async move(step) {
    const next = this.rows.findIndex((each) => each.protein === this.id) + step;
    if (this.rows[next]) this.choose(this.rows[next]);
    else if (step > 0 && this.offset + this.rows.length < this.total)
      await this.turnTo(this.nextOffset());
    else if (step < 0 && this.offset) await this.turnTo(this.offset - PAGE_SIZE, true);
  }

  choose(row) {
    this.row = row;
    this.id = row?.protein;
    if (currentPage() === this.page)
      history.replaceState(
        null,
        "",
        route(this.page, { ...this.filters, offset: this.offset, id: this.id }),
      );
    this.markChosen();
    if (!row) return fill(this.detail);
    this.claims = h("");
    this.proof = h("");
    this.drawClaims();
    fill(this.detail, proteinHeading(row), this.claims, this.proof, this.afterProof());
    this.detail.scrollTop = 0;
    return guarded(() => this.explain())();
  }

  markChosen() {
    this.lines.forEach((line, at) =>
      line.classList.toggle("chosen", this.rows[at].protein === this.id),
    );
    this.list.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  drawClaims() {
    fill(
      this.claims,
      claimsOf(this.row).map((each) => claimView(each)),
    );
  }

  afterProof() {}

  async explain(about, full = false) {
    const place = this.proof;
    const proof = await source.proof(this.id, about, full);
    const onFull = full ? null : source.live ? () => this.explain(about, true) : undefined;
    const back =
      about && h("button.plain", { onclick: () => this.explain() }, "← Back to the calls");
    place.draw = () =>
      fill(place, back, proofView(proof, onFull, this.focus ?? this.row.calls[0]?.class));
    place.draw();
  }
}

function proteinHeading(row) {
  const uniprot = `https://www.uniprot.org/uniprotkb${queryText({ query: row.protein })}`;
  const search = !ACCESSION.test(row.protein) && h("small", {}, outside(uniprot, "Search UniProt"));
  return [
    h("h2", {}, h("span", {}, linked(row.protein)), search),
    row.description && h("p.description", {}, row.description),
  ];
}

// Each class that is in question for a protein, once.
function claimsOf(row) {
  const claims = new Map();
  const add = (id, role, more) => claims.set(id, { id, role, ...more, ...claims.get(id) });
  for (const { class: id, ...call } of row.calls) add(id, "Call", call);
  for (const { class: id, ...runner } of row.runners_up) add(id, "Runner-up", runner);
  for (const id of row.known) add(id, "Known", { known: true });
  for (const { class: id, reason } of row.suspects ?? []) add(id, "Suspect", { reason });
  for (const decision of row.decisions ?? []) add(decision.class, "Not called", { decision });
  return [...claims.values()];
}

function claimView(claim, ...more) {
  const isPlain = claim.role === "Known" && !claim.reason && !claim.decision;
  const name = nameOf(claim.id) || claim.decision?.name;
  return h(
    claim.role === "Call" ? ".claim.call" : isPlain ? ".claim.plain" : ".claim",
    {},
    h(
      ".what",
      {},
      h("span.role", {}, claim.role),
      classLabel(claim.id, { links: true, name }),
      claim.known &&
        claim.role !== "Known" &&
        h("span.badge", { title: "The facts state this class too" }, "known"),
      claim.confidence != null && confidence(claim.confidence),
    ),
    claim.reason && h("p.doubt", {}, linked(`${sentence(claim.reason)}.`)),
    more,
  );
}

Browser = ProteinBrowser;
