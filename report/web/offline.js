// The report's data, unpacked from the page itself.

const unpacked = new Map();

function part(name) {
  if (!unpacked.has(name)) {
    const bytes = Uint8Array.from(atob(document.getElementById(name).textContent), (each) =>
      each.charCodeAt(0),
    );
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked.set(name, new Response(stream).json());
  }
  return unpacked.get(name);
}

async function positionOf(protein) {
  const position = (await part("table")).rows.findIndex((row) => row.protein === protein);
  if (position < 0) throw new Error(`There is no protein ${protein}.`);
  return position;
}

const source = {
  live: false,
  overview: () => part("overview"),
  rules: () => part("rules"),
  evaluation: () => part("evaluation"),
  protein: async (protein) => (await part("table")).rows[await positionOf(protein)],

  async trees() {
    const trees = await part("trees");
    if (trees.problem) throw new Error(trees.problem);
    return trees;
  },

  async proof(protein) {
    const [position, { proofs_per_part: size }] = [await positionOf(protein), await part("table")];
    return (await part(`proofs-${Math.floor(position / size)}`))[position % size];
  },

  async proteins({ search, show, rule, sort, descending, offset, limit, class: called }) {
    const { rows, texts, groups, orders } = await part("table");
    const ranked = [...(orders[sort] ?? [])];
    let chosen = [...new Set([...(descending ? ranked.reverse() : ranked), ...rows.keys()])];
    for (const tag of [show, called && `class:${called}`, rule && `rule:${rule}`].filter(Boolean)) {
      const members = new Set(groups[tag]);
      chosen = chosen.filter((position) => members.has(position));
    }
    if (search) chosen = chosen.filter((position) => matches(texts[position], search));
    return {
      total: chosen.length,
      rows: chosen.slice(offset, offset + limit).map((each) => rows[each]),
    };
  },
};
