"use strict";

// Text reaches the page only through textContent or KaTeX, with its trust option off.

function typeset(root) {
  if (!window.katex) return; // the TeX stays readable as it is
  const numbering = { "\\label": "\\@firstoftwo{}{#1}", "\\eqref": "(\\text{#1})", "\\ref": "\\text{#1}", "\\qedhere": "", "\\mbox": "\\text{#1}" };
  for (const span of root.querySelectorAll(".math")) {
    katex.render(span.textContent, span, {
      displayMode: span.classList.contains("display"),
      macros: { ...numbering, ...window.mclMacros },
      throwOnError: false,
      strict: "ignore",
      maxSize: 20,
    });
  }
}

function element(tag, className, text) {
  const made = document.createElement(tag);
  made.className = className;
  made.textContent = text;
  return made;
}

function fold(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

// An entry must hold every word. A word in its name or title counts for most.
function score(entry, words) {
  entry.heading ??= fold(entry.n + " " + (entry.t ?? ""));
  entry.body ??= fold(entry.x + " " + (entry.w ?? "") + " " + entry.s);
  let total = fold(entry.n) === words.join(" ") ? 100 : 0;
  for (const word of words) {
    if (entry.heading.includes(word)) total += 10;
    else if (entry.body.includes(word)) total += 1;
    else return 0;
  }
  return total;
}

function resultRow(entry) {
  const link = element("a", "", entry.t ?? entry.n);
  link.href = entry.u;
  const heading = element("div", "", "");
  heading.append(link, element("code", "", entry.t ? entry.n : ""), element("span", "badge " + entry.c, entry.s));
  const summary = element("div", "prose", "");
  entry.x.split(/\$\$?([^$]+)\$\$?(?!\d)/).forEach((piece, i) => summary.append(i % 2 ? element("span", "math", piece) : piece));
  const row = element("li", "", "");
  row.append(heading, summary);
  return row;
}

function setUpSearch(results) {
  const shown = 50;
  const input = document.querySelector("input[name=q]");
  const search = () => {
    const words = fold(input.value).split(/\s+/).filter(Boolean);
    const hits = window.mclIndex.map((entry) => [score(entry, words), entry]).filter(([points]) => points > 0);
    hits.sort((a, b) => b[0] - a[0]);
    results.replaceChildren(...hits.slice(0, shown).map(([, entry]) => resultRow(entry)));
    typeset(results);
    const count = `${hits.length} found` + (hits.length > shown ? `; the best ${shown} are shown.` : ".");
    document.getElementById("found").textContent = words.length ? count : "Type a name, a word or a Lean theorem in the box above.";
  };
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.addEventListener("input", search);
  input.focus();
  search();
}

// Tracing a box lights up all that it rests on and all that rests on it.
function setUpTracing(svg) {
  const lines = [...svg.querySelectorAll("path")];
  const follow = (id, near, far, seen) => {
    document.getElementById(id).classList.add("traced");
    for (const line of lines) {
      if (line.dataset[near] !== id || seen.has(line)) continue;
      seen.add(line);
      line.classList.add("traced");
      follow(line.dataset[far], near, far, seen);
    }
  };
  const trace = (box) => {
    for (const part of svg.querySelectorAll(".traced")) part.classList.remove("traced");
    svg.classList.toggle("tracing", box !== null);
    if (box === null) return;
    follow(box.id, "to", "from", new Set());
    follow(box.id, "from", "to", new Set());
  };
  for (const type of ["mouseover", "focusin"]) svg.addEventListener(type, (event) => trace(event.target.closest("a")));
  for (const type of ["mouseleave", "focusout"]) svg.addEventListener(type, () => trace(null));
  trace(svg.querySelector(`a[id="${CSS.escape(location.hash.slice(1))}"]`));
}

typeset(document);
document.querySelectorAll("#results").forEach(setUpSearch);
document.querySelectorAll(".drawing svg").forEach(setUpTracing);
