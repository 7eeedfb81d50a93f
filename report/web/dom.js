"use strict";
// Building the page. Text only ever enters it as text nodes, never as HTML.

const pages = new Map(); // by name: {title, show(query), offered()}
let overview; // the model and its classes, loaded before any page
let classes;
let onKey = null; // the current page's handler of keys

function h(name, attributes, ...children) {
  const [tag, ...styles] = name.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...styles);
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), guarded(value));
    else if (value === true) element.setAttribute(key, "");
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) content.append(child);
  element.replaceChildren(content);
  return element;
}

function guarded(work) {
  return async (...args) => {
    try {
      await work(...args);
    } catch (error) {
      say(sentence(error.message), true);
    }
  };
}

function say(message, isProblem = false) {
  const toast = document.getElementById("toast");
  toast.className = isProblem ? "problem" : "";
  fill(toast, message);
  clearTimeout(say.timer);
  say.timer = setTimeout(() => fill(toast), isProblem ? 15000 : 5000);
}

function queryText(query) {
  const given = Object.entries(query).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

const route = (page, query = {}) => `#/${page}${queryText(query)}`;
const link = (page, query, ...text) => h("a", { href: route(page, query) }, text);
const ruleLink = (id) => (id && id !== "vote" ? link("rules", { id }, id) : id);
const outside = (href, text) => h("a", { href, target: "_blank", rel: "noreferrer" }, text);

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (part, whole) => (whole ? `${Math.floor((100 * part) / whole + 1e-9)}%` : "");
// Rounded down, so that 0.749 is not shown as reaching 0.75.
const decimals = (value) => (Math.floor(value * 100 + 1e-9) / 100).toFixed(2);
const sentence = (text) =>
  text.replace(/^[a-z]+(?= [^(]|:)/, (w) => w[0].toUpperCase() + w.slice(1));

const INTERPRO = "https://www.ebi.ac.uk/interpro/entry";
const DATABASES = [
  [/GO:\d{7}/, "https://www.ebi.ac.uk/QuickGO/term/"],
  [/IPR\d{6}/, `${INTERPRO}/InterPro/`],
  [/PF\d{5}/, `${INTERPRO}/pfam/`],
  [/PTHR\d{5}/, `${INTERPRO}/panther/`],
  [/MF_\d{5}/, `${INTERPRO}/hamap/`],
  [/KW-\d{4}/, "https://www.uniprot.org/keywords/"],
  [/[ANWXYZ]P_\d{6,}(?:\.\d+)?/, "https://www.ncbi.nlm.nih.gov/protein/"],
  [
    /[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}/,
    "https://www.uniprot.org/uniprotkb/",
  ],
];
const ACCESSION = new RegExp(`\\b(${DATABASES.map(([each]) => each.source).join("|")})\\b`);

// Text in which each accession of a public database leads there.
function linked(text) {
  return text.split(ACCESSION).map((part, index) => {
    if (index % 2 === 0) return part;
    const [, address] = DATABASES.find(([pattern]) => pattern.exec(part)?.[0] === part);
    return outside(address + part, part);
  });
}

const nameOf = (id) => classes.get(id)?.name ?? "";
const titleOf = (id) => [id, nameOf(id)].filter(Boolean).join(" ");

function classLabel(id, { links = false, name = nameOf(id) } = {}) {
  return h("span.class", { title: titleOf(id) }, h("b", {}, links ? linked(id) : id), " ", name);
}

// For narrow columns, where a long id would leave no room for the name.
function briefLabel(id, name = nameOf(id)) {
  const byName = id.length > 8 && nameOf(id);
  return byName ? h("span", { title: titleOf(id) }, byName) : classLabel(id, { name });
}

function bar(share, style = "") {
  const filled = h(`i${style}`);
  filled.style.width = `${100 * share}%`;
  return h("span.bar", {}, filled);
}

function confidence(value) {
  const sure = value >= overview.threshold;
  return h("span.confidence", {}, decimals(value), bar(value, sure ? "" : ".unsure"));
}

function table(headings, rows, style = "") {
  const cell = (tag, content, index) =>
    h(headings[index].startsWith("#") ? `${tag}.number` : tag, {}, content);
  return h(
    `table${style}`,
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((each, at) => cell("th", each.replace("#", ""), at)),
      ),
    ),
    h(
      "tbody",
      {},
      rows.map((row) =>
        h(
          "tr",
          {},
          row.map((each, at) => cell("td", each, at)),
        ),
      ),
    ),
  );
}

function select(label, choices, chosen, onchange) {
  const options = choices.map(([value, text]) => h("option", { value }, text));
  // Left in focus, it would take the keys that are meant for the page.
  const choose = () => (element.blur(), onchange(element.value));
  const element = h("select", { "aria-label": label, onchange: choose }, options);
  element.value = chosen ?? "";
  return element;
}

function searchBox(placeholder, value, onsearch) {
  const attributes = {
    type: "search",
    placeholder,
    "aria-label": placeholder,
    value,
    maxlength: 200,
  };
  const box = h("input.search", { ...attributes, oninput: () => onsearch(box.value) });
  return box;
}

const matches = (text, search) =>
  search
    .toLowerCase()
    .split(/\s+/)
    .every((w) => text.includes(w));
const folded = (title, content, open = false) =>
  h("details", { open }, h("summary", {}, title), content);
const note = (...text) => h("p.note", {}, text);
const panel = (title, ...content) => h("section.panel", {}, title && h("h2", {}, title), content);
const figure = (value, label, href) =>
  h(href ? "a.figure" : ".figure", { href }, h("b", {}, value), label);

// A long list, of which more is built on request.
function gradually(items, build, step = 100) {
  const list = h("");
  let shown = 0;
  const more = h("button.more", { onclick: extend });
  function extend() {
    more.remove();
    list.append(...items.slice(shown, (shown += step)).map(build));
    if (shown < items.length)
      list.append(fill(more, `Show more (${count(items.length - shown)} left)`));
  }
  extend();
  return list;
}
