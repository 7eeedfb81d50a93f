// The server's data, from its JSON API.

async function request(path, options) {
  const headers = { "Content-Type": "application/json" };
  if (overview) headers["Protlog-Edition"] = overview.edition;
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Start protlog serve again, then try once more.");
  });
  if (response.ok) return response;
  const { detail } = await response
    .json()
    .catch(() => ({ detail: "The server failed. See its log." }));
  const message = Array.isArray(detail)
    ? detail.map((each) => `${each.loc.at(-1)}: ${each.msg}`).join("; ")
    : detail;
  throw Object.assign(new Error(message), { status: response.status });
}

const get = async (path, query = {}) => (await request(path + queryText(query))).json();

async function post(path, body) {
  return (await request(path, { method: "POST", body: JSON.stringify(body) })).json();
}

const source = {
  live: true,
  overview: () => get("overview"),
  rules: () => get("rules"),
  trees: () => get("trees"),
  evaluation: () => get("evaluation"),
  proteins: (query) => get("proteins", query),
  protein: (protein, suspects) => get("protein", { protein, suspects }),
  proof: (protein, about, full) => get("proof", { protein, class: about, full }),
};
