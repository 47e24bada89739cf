"use strict";

// The address holds the whole state, so Back and a copied link restore the list. search.go writes the data.

const pageSize = 25;
const input = document.querySelector("header input");
const [found, results, pages, facets] = ["found", "results", "pages", "facets"].map((id) => document.getElementById(id));

function* undoGaps(gaps) {
  let number = 0;
  for (const gap of gaps) yield (number += gap);
}

function shardOf(word, shards) {
  const letters = word.startsWith("=") ? [...word] : [...word].slice(0, 2);
  return letters.reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 1000003, 0) % shards;
}

// A row's points for one word: most in its heading, and more for the whole word than for its start.
async function pointsFor(word, shards) {
  const points = new Map();
  const completes = [...word].length > 1 && !word.startsWith("=");
  for (const [other, gaps] of await load("words-" + shardOf(word, shards))) {
    if (other !== word && !(completes && other.startsWith(word))) continue;
    for (const entry of undoGaps(gaps)) {
      const row = entry >> 1;
      points.set(row, Math.max(points.get(row) ?? 0, (entry & 1 ? 10 : 1) * (other === word ? 2 : 1)));
    }
  }
  return points;
}

// A row must hold every word, unless the query is its name or its number.
async function matches(query, index) {
  if (query === "") return Array.from({ length: index.rows }, (_, row) => row);
  const words = query.match(/\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{N}])+/gu) ?? [];
  const [named, ...each] = await Promise.all(["=" + (words.join(" ") || query), ...words].map((word) => pointsFor(word, index.shards)));
  const total = new Map();
  for (const row of each[0]?.keys() ?? []) {
    if (each.every((points) => points.has(row))) total.set(row, each.reduce((sum, points) => sum + points.get(row), 0));
  }
  for (const row of named.keys()) total.set(row, Infinity);
  return [...total.keys()].sort((a, b) => total.get(b) - total.get(a) || a - b);
}

function linkTo(state, changes, ...children) {
  const next = new URLSearchParams(state);
  for (const [key, value] of Object.entries({ page: null, ...changes })) {
    if (value === null) next.delete(key);
    else next.set(key, value);
  }
  return Object.assign(element("a", "", ...children), { href: "search.html?" + next });
}

function narrowed(rows, index, state, except) {
  for (const facet of index.facets.filter((facet) => facet !== except && state.has(facet.key))) {
    const kept = new Set(undoGaps(facet.values.find((value) => value.name === state.get(facet.key))?.rows ?? []));
    rows = rows.filter((row) => kept.has(row));
  }
  return rows;
}

function facetList(facet, rows, state) {
  const among = new Set(rows);
  const chosen = state.get(facet.key);
  const counted = facet.values.map((value) => [value.name, [...undoGaps(value.rows)].filter((row) => among.has(row)).length]).filter(([, count]) => count > 0);
  if (chosen !== null && !counted.some(([name]) => name === chosen)) counted.push([chosen, 0]);
  if (facet.key !== "chapter") counted.sort((a, b) => (b[0] === chosen) - (a[0] === chosen) || b[1] - a[1]);
  if (counted.length === 0) return [];
  const links = counted.map(([name, count]) => {
    const link = linkTo(state, { [facet.key]: name === chosen ? null : name }, element("span", "", name), element("small", "", count));
    if (name === chosen) link.setAttribute("aria-current", "true");
    return link;
  });
  const shown = links.length > 16 && facet.key !== "chapter" ? 12 : 40;
  const more = links.length > shown ? [element("details", "", element("summary", "", `${links.length - shown} more`), ...links.slice(shown))] : [];
  return [element("h2", "", facet.title), ...links.slice(0, shown), ...more];
}

let latest = 0;
async function search() {
  const turn = ++latest;
  const state = new URLSearchParams(location.search);
  const index = await load("search");
  const hits = await matches(fold(state.get("q") ?? "").trim(), index);
  const rows = narrowed(hits, index, state);
  const last = Math.max(1, Math.ceil(rows.length / pageSize));
  const page = Math.min(last, Math.max(1, parseInt(state.get("page")) || 1));
  const items = await Promise.all(rows.slice((page - 1) * pageSize, page * pageSize).map(rowOf));
  if (turn !== latest) return;
  results.replaceChildren(...items);
  typeset(results);
  facets.replaceChildren(...index.facets.flatMap((facet) => facetList(facet, narrowed(hits, index, state, facet), state)));
  const filters = index.facets.filter((facet) => state.has(facet.key)).map((facet) => {
    return Object.assign(linkTo(state, { [facet.key]: null }, state.get(facet.key) + " ×"), { className: "chip path", title: "Remove this filter" });
  });
  found.replaceChildren(`${rows.length} found `, ...filters);
  const step = (rel, number, word) => (number >= 1 && number <= last ? [Object.assign(linkTo(state, { page: number }, word), { rel })] : []);
  pages.replaceChildren(...step("prev", page - 1, "Previous"), last > 1 ? element("span", "", `Page ${page} of ${last}`) : "", ...step("next", page + 1, "Next"));
}

const run = () => search().catch((error) => (found.textContent = error.message));

input.value = new URLSearchParams(location.search).get("q") ?? "";
input.addEventListener("input", () => {
  history.replaceState(null, "", linkTo(location.search, { q: input.value || null }).search || "?");
  run();
});
input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  results.querySelector("a")?.focus();
});
document.getElementById("filters").open = matchMedia("(min-width: 821px)").matches;
// The list is not there yet when the browser would scroll to it.
results.addEventListener("click", () => history.replaceState({ top: scrollY }, ""));
run().then(() => (history.state ? scrollTo(0, history.state.top) : location.search || input.focus()));
