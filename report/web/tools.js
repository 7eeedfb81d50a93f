// Exports, new sequences, the Prolog console and the description of the API.

const EXPORTS = [
  ["tsv", "Table", "A row for each class, for a spreadsheet."],
  ["jsonl", "JSON Lines", "A line for each protein, with its proof."],
  ["gff3", "GFF3", "Your own GFF3 file, with the classes added to each CDS."],
  ["genbank", "GenBank", "Your own GenBank or EMBL file, with the classes added to each CDS."],
  ["gaf", "GAF 2.2", "For the Gene Ontology. The classes must be GO terms."],
  ["cafa", "CAFA", "Protein, class and score, for CAFA's evaluators."],
  ["labels", "Labels", "The known classes with your corrections, for protlog facts --labels."],
  ["facts", "Facts", "The whole fact file with your corrections, for the next protlog learn."],
];

async function download(format, query) {
  say("Preparing the file…");
  const response = await request(`export/${format}?${new URLSearchParams(query)}`);
  const [, name] = response.headers.get("Content-Disposition").match(/"(.*)"/);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  say(`Saved ${name}.`);
}

pages.set("export", {
  title: "Export",
  async show() {
    const { accepted, genome_format } = await source.overview();
    const taxon = h("input", {
      type: "number",
      min: 1,
      placeholder: "NCBI taxon id",
      "aria-label": "NCBI taxon id",
    });
    const ontology = [...classes.keys()].some((id) => id.startsWith("GO:"));
    function line([format, title, meaning]) {
      const lacksGenome = ["gff3", "genbank"].includes(format) && format !== genome_format;
      const disabled = lacksGenome || (format === "gaf" && !ontology);
      const save = (reviewed) =>
        download(format, {
          reviewed,
          ...(format === "gaf" && taxon.value && { taxon: taxon.value }),
        });
      const button = (text, reviewed) =>
        h(
          reviewed ? "button.accept" : "button",
          { disabled, "aria-label": `${title}: ${text}`, onclick: () => save(reviewed) },
          text,
        );
      const hint = lacksGenome && h("span.faint", {}, " Name the file with protlog serve --into.");
      return [
        h("b", {}, title),
        [meaning, hint, format === "gaf" && ontology && [" ", taxon]],
        button("Accepted", true),
        !["labels", "facts"].includes(format) && button("All calls", false),
      ];
    }
    const summary = note(
      `Classes accepted so far: ${count(accepted)}. "All calls" gives what the rules say, without any review.`,
    );
    return h(
      ".page",
      {},
      panel("Export", summary, table(["Format", "", "", ""], EXPORTS.map(line))),
    );
  },
});

const LACKING_DOMAINS =
  "These rules look at domains, and none have been searched for. Add the InterProScan output, start the server with --hmm, or tick the box above.";

function jobView(job) {
  const result = (row) =>
    h(
      ".result",
      {},
      proteinHeading(row),
      claimsOf(row).map((each) => claimView(each)),
      folded("Proof", proofView(row.proof), job.rows.length === 1),
    );
  if (job.state === "failed")
    return h(
      "p.doubt",
      {},
      job.problem
        .replace(/^.*the rules test (interpro|signature),.*/, LACKING_DOMAINS)
        .replace("pass --any-evidence", "tick the box above"),
    );
  if (job.state !== "done")
    return note(
      `Annotating ${counted(job.sequences, "sequence")}… You may use other pages meanwhile.`,
    );
  return [
    job.any_evidence &&
      note(
        "Missing evidence was read as if nothing had been found, so calls may be lacking or wrong.",
      ),
    gradually(job.rows, result, 20),
  ];
}

// These two pages are built once, so that their text and results outlast a visit elsewhere.
function kept(build) {
  let page;
  return () => (page ??= build());
}

pages.set("sequences", {
  title: "New sequences",
  show: kept(() => {
    const sequences = h("textarea", {
      rows: 8,
      spellcheck: "false",
      "aria-label": "Sequences",
      placeholder: ">my_protein\nMKRIAVLTSGGDAPGMNAAIRAVVRKAISEG…",
    });
    const interpro = h("textarea", {
      rows: 4,
      spellcheck: "false",
      "aria-label": "InterProScan output",
    });
    const lenient = h("input", { type: "checkbox" });
    const outcome = h("");
    async function submit() {
      button.disabled = true;
      try {
        let job = await post("jobs", {
          sequences: sequences.value,
          interpro: interpro.value,
          any_evidence: lenient.checked,
        });
        while (fill(outcome, jobView(job)) && ["waiting", "running"].includes(job.state)) {
          await new Promise((resume) => setTimeout(resume, 500));
          job = await get(`jobs/${job.id}`);
        }
      } finally {
        button.disabled = false;
      }
    }
    const button = h("button.accept", { onclick: submit }, "Annotate");
    const tools = h(
      ".toolbar",
      {},
      button,
      h(
        "label",
        {},
        lenient,
        " Go on even if evidence that the rules test, such as domains, is missing",
      ),
    );
    const advice = note(
      "Paste proteins in FASTA format. They are searched on the server's machine and sent nowhere else.",
    );
    return h(
      ".page",
      {},
      panel(
        "Annotate new sequences",
        advice,
        sequences,
        folded("Add their InterProScan output", interpro),
        tools,
        outcome,
      ),
    );
  }),
});

pages.set("console", {
  title: "Console",
  show: kept(() => {
    const log = h("");
    async function ask(text = goal.value.trim()) {
      if (!text) return;
      const answer = h("pre", {}, "…");
      log.prepend(
        h(
          ".exchange",
          {},
          h(
            "button.plain",
            { title: "Edit this goal", onclick: () => (goal.value = text) },
            h("code", {}, `?- ${text}`),
          ),
          answer,
        ),
      );
      try {
        fill(answer, (await post("console", { goal: text })).text);
      } catch (error) {
        fill(answer, error.message).classList.add("doubt");
      }
    }
    const submit = (event) =>
      event.key === "Enter" && !event.shiftKey && (event.preventDefault(), ask());
    const goal = h("textarea", {
      rows: 2,
      spellcheck: "false",
      "aria-label": "Goal",
      placeholder: "A Prolog goal. Enter runs it.",
      onkeydown: submit,
    });
    const examples = [
      ["Sure calls", "predict(P, Class, Confidence), Confidence > 0.95."],
      ["Calls per class", "aggregate(count, P^F^predict(P, Class, F), Proteins)."],
      ["Membrane proteins without a call", "tm(P, Segments), Segments > 5, \\+ predict(P, _, _)."],
      ["A proof", "once(predict(P, _, _)), explain(P)."],
    ].map(([title, text]) => h("button.chip", { onclick: () => ask((goal.value = text)) }, title));
    const advice = note(
      "Ask about the rules and facts. Goals can only read, are limited in time and memory, and give at most 100 answers. Quote ids that start with a capital.",
    );
    return h(
      ".page",
      {},
      panel(
        "Prolog console",
        advice,
        goal,
        h(".toolbar", {}, h("button.accept", { onclick: () => ask() }, "Run"), examples),
        log,
      ),
    );
  }),
});

pages.set("api", {
  title: "API",
  async show() {
    const { paths, components } = await get("openapi.json");
    const resolved = (schema) =>
      schema.$ref
        ? components.schemas[schema.$ref.split("/").at(-1)]
        : schema.anyOf
          ? resolved(schema.anyOf[0])
          : schema;
    function field([name, schema]) {
      const { enum: choices, type } = resolved(schema);
      return h(
        "li",
        {},
        h("code", {}, name),
        h("span.faint", {}, ` ${choices?.join(" | ") ?? type} `),
        schema.description,
      );
    }
    function operation(path, method, { description, parameters = [], requestBody }) {
      const body = requestBody
        ? resolved(requestBody.content["application/json"].schema).properties
        : {};
      const fields = [
        ...parameters.map((each) => [each.name, each.schema]),
        ...Object.entries(body),
      ];
      const words = description.split("`").map((each, at) => (at % 2 ? h("code", {}, each) : each));
      return h(
        ".action",
        {},
        h("h3", {}, h("code", {}, `${method.toUpperCase()} ${path}`)),
        h("p", {}, words),
        h("ul.terms", {}, fields.map(field)),
      );
    }
    const operations = Object.entries(paths).map(([path, methods]) =>
      Object.entries(methods).map((each) => operation(path, ...each)),
    );
    return h(
      ".page",
      {},
      panel(
        "JSON API",
        note(
          "Programs can do all that these pages do. The full description is in ",
          h("a", { href: "api/openapi.json" }, "openapi.json"),
          ".",
        ),
        operations,
      ),
    );
  },
});
