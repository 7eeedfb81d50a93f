// Deciding on calls: in the table of proteins, for a whole rule, and in the history.

const STATUSES = [
  ["", "Any status"],
  ["open", "To review"],
  ["decided", "Reviewed"],
];
const drafts = new Map(); // comments that are not yet part of a decision, by protein

const signed = (body) => ({ ...body, curator: localStorage.getItem("protlog-curator") ?? "" });
const isBelow = (id, ancestor) =>
  classes.get(id)?.parents.some((each) => each === ancestor || isBelow(each, ancestor));
const verdictBadge = (verdict) => h(`span.badge.${verdict}`, {}, verdict);

// A tab undoes only what it did itself, and remembers that across a reload.
const ownActions = {
  key: () => `protlog-actions ${overview.edition}`,
  read: () => JSON.parse(sessionStorage.getItem(ownActions.key()) ?? "[]"),
  write: (actions) => sessionStorage.setItem(ownActions.key(), JSON.stringify(actions)),
};

async function act(path, body) {
  const done = await post(path, signed(body));
  ownActions.write([...ownActions.read(), [done.action, body.protein]]);
  return done;
}

async function undo(action) {
  const forget = () => ownActions.write(ownActions.read().filter(([id]) => id !== action));
  const done = await post("undo", signed({ action })).catch((error) => {
    if ([400, 409].includes(error.status)) forget();
    throw error;
  });
  forget();
  say(`Undid ${counted(done.count, "decision")}.`);
}

Browser = class extends ProteinBrowser {
  keys() {
    const own = [
      ["a", "accept"],
      ["r", "reject"],
      ["c", "change"],
      ["m", "comment"],
      ["u", "undo"],
      ["A", "accept all its calls"],
    ];
    return [["↑ ↓", "protein"], ["← →", "class"], ...own, ["/", "search"]];
  }

  async press(key) {
    if (key === "u") return this.undoLast();
    if (!this.row) return;
    const claims = claimsOf(this.row);
    const focused = claims.find((each) => each.id === this.focus);
    if (key === "a" && focused) return this.decide([focused.id], []);
    if (key === "r" && focused) return this.decide([], [focused.id]);
    if (key === "A")
      return this.decide(
        claims.filter((each) => each.role === "Call" && !each.decision).map((each) => each.id),
        [],
      );
    if (key === "c") return this.picker.focus();
    if (key === "m") return this.comment.focus();
    const step = { ArrowLeft: -1, h: -1, ArrowRight: 1, l: 1 }[key];
    if (step && focused)
      return this.focusOn(claims.at((claims.indexOf(focused) + step) % claims.length).id);
    return super.press(key);
  }

  tools() {
    return [
      ...super.tools(),
      select("Status", STATUSES, this.filters.status, (status) => this.filter({ status })),
    ];
  }

  advice() {
    return (
      super.advice() ||
      (this.filters.sort === "uncertainty" &&
        note(
          `The least certain first: those with a call or runner-up nearest to the threshold, ${overview.threshold}.`,
        ))
    );
  }

  columns() {
    const status = ({ decisions, decided }) => {
      const verdicts = new Set(decisions.map((each) => each.verdict));
      const changed =
        decisions.some((each) => each.verdict === "accepted" && !each.rule) && verdicts.size > 1;
      const summary = changed ? "changed" : verdicts.size > 1 ? "mixed" : [...verdicts][0];
      return summary && verdictBadge(decided ? summary : "begun");
    };
    return [...super.columns(), ["status", "Review", status]];
  }

  // Decided rows stay in sight, but have left the list that the server pages through.
  nextOffset() {
    const { status } = this.filters;
    return (
      this.offset +
      this.rows.filter((row) => !status || row.decided === (status === "decided")).length
    );
  }

  choose(row) {
    this.focus = row && this.firstOpen(row);
    return super.choose(row);
  }

  firstOpen(row) {
    const claims = claimsOf(row);
    const open = claims.filter((each) => !each.decision);
    const doubted = row.suspects.find((suspect) => open.some((each) => each.id === suspect.class));
    return doubted?.class ?? (row.decided ? claims[0] : open[0])?.id;
  }

  focusOn(id) {
    this.focus = id;
    this.drawClaims();
    this.proof.draw?.();
  }

  drawClaims() {
    const { row } = this;
    const { protein } = row;
    // A click is meant for what was shown, not for the protein that an earlier click led on to.
    const whileShown = (work) => inTurn(() => this.row === row && work());
    const view = (claim) => {
      const { id, decision } = claim;
      const button = (style, text, accept, reject) =>
        h(
          `button.${style}`,
          { onclick: (click) => click.detail < 2 && whileShown(() => this.decide(accept, reject)) },
          text,
        );
      const explain = () => this.explain(id);
      const [yes, no] =
        claim.known && claim.role !== "Call"
          ? ["Keep this class", "Remove it"]
          : ["Accept", "Reject"];
      const element = claimView(
        claim,
        decision &&
          h(
            "p.verdict",
            {},
            verdictBadge(decision.verdict),
            ` by ${decision.curator}`,
            decision.comment && h("q", {}, decision.comment),
          ),
        id === this.focus &&
          h(
            ".actions",
            {},
            button("accept", yes, [id], []),
            button("reject", no, [], [id]),
            claim.role !== "Call" && h("button", { onclick: explain }, "Why not called?"),
          ),
      );
      element.classList.toggle("focused", id === this.focus);
      element.addEventListener("click", () => id === this.focus || this.focusOn(id));
      return element;
    };
    const leave = (event) => event.key === "Enter" && event.target.blur();
    const keep = (event) => drafts.set(protein, event.target.value);
    this.comment = h("input", {
      placeholder: "Comment, saved with the decision",
      "aria-label": "Comment",
      maxlength: 10000,
      value: drafts.get(protein),
      oninput: keep,
      onkeydown: leave,
    });
    const [picker, choices] = classPicker((id) => whileShown(() => this.change(id)));
    this.picker = picker;
    fill(
      this.claims,
      claimsOf(this.row).map(view),
      h(".inputs", {}, this.comment, picker),
      choices,
    );
  }

  afterProof() {
    const { protein } = this.row;
    const place = h("");
    const draw = (actions) =>
      fill(
        place,
        actions.length && [
          h("h3", {}, "History"),
          actions.map((each) => actionView(each, () => this.refresh(protein))),
        ],
      );
    guarded(async () => draw((await source.protein(protein)).history))();
    return place;
  }

  // The class in focus gives way to the new one, unless it was only a runner-up, or is its ancestor.
  change(id) {
    const old = claimsOf(this.row).find((each) => each.id === this.focus && each.id !== id);
    const held = old && (old.role === "Call" || old.known || old.decision?.verdict === "accepted");
    if (held && isBelow(id, old.id)) return this.decide([id, old.id], []);
    return this.decide([id], held ? [old.id] : []);
  }

  async decide(accept, reject) {
    const { protein, seen } = this.row;
    try {
      await act("decide", { protein, accept, reject, seen, comment: drafts.get(protein) ?? "" });
    } catch (error) {
      if (error.status !== 409) throw error;
      await this.refresh(protein);
      throw new Error(
        `${error.message} Look at it, and decide again if you disagree. Your comment is kept.`,
      );
    }
    drafts.delete(protein);
    const told = [
      ...accept.map((id) => `accepted ${titleOf(id)}`),
      ...reject.map((id) => `rejected ${titleOf(id)}`),
    ];
    say(`${protein}: ${told.join(", ")}.`);
    const wasChosen = this.id === protein;
    const row = await this.refresh(protein, wasChosen);
    if (wasChosen && row.decided) await this.move(1);
  }

  async refresh(protein, choose = true) {
    const row = await source.protein(protein, this.filters.show === "suspects");
    this.rows = this.rows.map((each) => (each.protein === protein ? row : each));
    this.drawRows();
    if (choose) this.choose(row);
    else this.markChosen();
    return row;
  }

  async undoLast() {
    const [action, protein] = ownActions.read().at(-1) ?? [];
    if (!action) return say("This tab has nothing to undo. Earlier decisions are under History.");
    await undo(action);
    await (protein ? this.refresh(protein) : this.load());
  }
};

function classPicker(onpick) {
  const choices = h(".choices");
  let found = [];
  let current = 0;
  const pick = (id) => (input.blur(), onpick(id));
  const draw = () =>
    fill(
      choices,
      found.map((id, at) =>
        h(at === current ? "button.chosen" : "button", { onclick: () => pick(id) }, classLabel(id)),
      ),
    );
  function search() {
    const text = input.value.trim();
    const all = text
      ? [...classes.keys()].filter((id) => matches(titleOf(id).toLowerCase(), text))
      : [];
    const rank = (id) => (id === text ? 0 : id.toLowerCase() === text.toLowerCase() ? 1 : 2);
    found = all.sort((left, right) => rank(left) - rank(right)).slice(0, 8);
    current = 0;
    draw();
  }
  function steer(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) current = (current + step + found.length) % found.length;
    if (step) draw();
    if (event.key === "Enter" && found.length) return pick(found[current]);
  }
  const input = h("input", {
    placeholder: "Change to another class…",
    "aria-label": "Another class",
    oninput: search,
    onkeydown: steer,
  });
  return [input, choices];
}

function actionView(action, afterUndo) {
  const decision = (each) =>
    h(
      ".line",
      {},
      verdictBadge(each.verdict),
      " ",
      link("proteins", { id: each.protein }, each.protein),
      " ",
      classLabel(each.class, { name: each.name }),
    );
  const withdraw = async () => (await undo(action.id), afterUndo());
  const others = action.count - action.decisions.length;
  return h(
    action.undoes || action.undone_by ? ".action.undone" : ".action",
    {},
    h(
      "p.faint",
      {},
      `${new Date(action.time).toLocaleString()} · ${action.curator}`,
      action.model !== overview.model && " · under other rules",
      action.undoes
        ? " · undid"
        : action.undone_by
          ? " · later undone"
          : h("button.plain", { onclick: withdraw }, "Undo"),
    ),
    action.decisions.map(decision),
    others > 0 && h(".faint", {}, `and ${count(others)} more in the same step`),
    action.comment && h("q", {}, action.comment),
  );
}

ruleActions = (rule) => {
  if (!rule.calls) return null;
  const comment = h("input", { placeholder: "Comment", "aria-label": "Comment", maxlength: 10000 });
  const outcome = h("span");
  async function acceptAll() {
    const done = await act("accept-rule", { rule: rule.id, comment: comment.value });
    const withdraw = async () => (await undo(done.action), fill(outcome));
    fill(
      outcome,
      `Accepted ${counted(done.count, "call")}. `,
      h("button.plain", { onclick: withdraw }, "Undo"),
    );
  }
  const button = h("button.accept", { onclick: acceptAll }, "Accept all its calls");
  return panel(
    "",
    h(".toolbar", {}, button, comment, outcome),
    note("Calls that have been decided on, or that lie under a rejected class, stay as they are."),
  );
};

pages.set("queue", {
  title: "Review queue",
  show: (query) => new Browser("queue", { status: "open", sort: "uncertainty", ...query }).show(),
});

pages.set("suspects", {
  title: "Suspects",
  offered: () => overview.labelled,
  show: (query) =>
    new Browser("suspects", {
      status: "open",
      show: "suspects",
      sort: "suspicion",
      ...query,
    }).show(),
});

pages.set("history", {
  title: "History",
  async show(query) {
    const offset = Number(query.offset) || 0;
    const [actions, now] = await Promise.all([
      get("history", { offset, limit: PAGE_SIZE }),
      source.overview(),
    ]);
    const rename = (event) => localStorage.setItem("protlog-curator", event.target.value.trim());
    const name = h("input", {
      value: signed({}).curator,
      placeholder: overview.curator,
      maxlength: 200,
      oninput: rename,
    });
    return h(
      ".page",
      {},
      h(
        ".figures",
        {},
        figure(count(now.decided), `of ${counted(now.proteins, "protein")} reviewed`),
        figure(count(now.accepted), "classes accepted"),
        figure(count(now.rejected), "classes rejected"),
      ),
      panel(
        ["History", h("label.toggle", {}, "Sign my decisions as ", name)],
        note(`Every step is kept in ${overview.review}.`),
        actions.length
          ? actions.map((each) => actionView(each, showPage))
          : note("Nothing has been decided yet."),
        actions.length === PAGE_SIZE && link("history", { offset: offset + PAGE_SIZE }, "Earlier"),
      ),
    );
  },
});
