// The frame around the pages, and the way from an address or a key to one of them.

const TEXT_BOXES = "input:not([type=checkbox]), textarea, select";
const menu = h("nav");
const main = h("main");
let visit = 0;
let lastTurn = Promise.resolve();
let refusals = 0;

function currentPage() {
  const name = location.hash.slice(2).split("?")[0];
  return pages.has(name) ? name : "overview";
}

async function showPage() {
  const [name, own] = [currentPage(), ++visit];
  const query = Object.fromEntries(new URLSearchParams(location.hash.replace(/^[^?]*/, "")));
  const offered = [...pages].filter(([, page]) => page.offered?.() ?? true);
  fill(
    menu,
    offered.map(([key, page]) =>
      h("a", { href: route(key), "aria-current": key === name && "page" }, page.title),
    ),
  );
  onKey = null;
  fill(main, h(".page.waiting", {}, note("Working…")));
  let content;
  try {
    content = await pages.get(name).show(query);
  } catch (error) {
    content = h(".page", {}, h("p.doubt", {}, sentence(error.message)));
  }
  if (own === visit) fill(main, content).scrollTop = 0;
}

// Keys that are pressed quickly act one after another, each on what the last one left. Those that
// wait behind a refused one are dropped, or they would overrule a decision that nobody has seen.
function inTurn(work) {
  const before = refusals;
  const turn = async () => {
    try {
      if (refusals === before) await work();
    } catch (error) {
      refusals++;
      throw error;
    }
  };
  lastTurn = lastTurn.then(guarded(turn));
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches(TEXT_BOXES)) {
    if (key === "Escape" || (target.matches(".search") && ["Enter", "ArrowDown"].includes(key))) {
      event.preventDefault();
      target.blur();
    }
  } else if (key === "/") {
    event.preventDefault();
    main.querySelector(".search")?.select();
  } else if (
    onKey &&
    (target === document.body ? /^(Arrow.*|Enter|.)$/ : /^(Arrow.*|\S)$/).test(key)
  ) {
    event.preventDefault();
    // A key that is held down must not decide on protein after protein.
    if (!event.repeat || /^(Arrow.*|[jk])$/.test(key)) inTurn(() => press(key));
  }
});

// A key that waited its turn behind one that opened a text box was meant for that box.
function press(key) {
  if (!document.activeElement.matches(TEXT_BOXES)) return onKey?.(key);
  if (key.length === 1) document.execCommand("insertText", false, key);
  else document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key }));
}

document.body.append(
  h("header", {}, h("h1", {}, "protlog"), menu),
  main,
  h("", { id: "toast", role: "status" }),
);
guarded(async () => {
  overview = await source.overview();
  classes = new Map(Object.entries(overview.classes));
  document.title = `${overview.title} · protlog`;
  document.querySelector("h1").append(h("span", { title: overview.title }, overview.title));
  addEventListener("hashchange", showPage);
  await showPage();
})();
