"use strict";

// A user's text reaches a page through textContent, through KaTeX with its trust option off, or as markup that the export has escaped.

function typeset(root) {
  if (!window.katex) return; // the TeX stays readable as it is
  for (const span of root.querySelectorAll(".math")) {
    katex.render(span.textContent, span, {
      displayMode: span.classList.contains("display"),
      macros: { "\\label": "\\@firstoftwo{}{#1}", "\\eqref": "(\\text{#1})", "\\mbox": "\\text{#1}" },
      throwOnError: false,
      strict: "ignore",
      maxSize: 20,
    });
  }
  document.body.offsetWidth; // a layout, so that the fonts are asked for
  document.fonts.ready.then(() => fit(root));
}

// A formula that is too wide shrinks, down to a size that can be read. Past that it scrolls, by keyboard too.
function fit(root) {
  const all = [...root.querySelectorAll(".math")];
  for (const span of all) span.style.fontSize = "";
  const isDisplay = (span) => span.classList.contains("display");
  const roomOf = (span) => (isDisplay(span) ? span : span.closest("p, li, dd, div, h1")).clientWidth;
  const wide = all.map((span) => [span, roomOf(span) / (isDisplay(span) ? span.scrollWidth : span.offsetWidth)]).filter(([, ratio]) => ratio > 0 && ratio < 1);
  for (const [span, ratio] of wide) {
    span.style.fontSize = Math.max(0.7, ratio - 0.02) + "em";
    span.classList.toggle("scrolls", ratio < 0.72);
    if (ratio < 0.72) span.tabIndex = 0;
  }
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// Data comes as scripts, since a page that is opened from the disk may fetch nothing.
const mclData = {};
const loading = {};
function load(name) {
  return (loading[name] ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: `data/${name}.js` });
    script.onload = () => resolve(mclData[name]);
    script.onerror = () => {
      delete loading[name];
      reject(new Error(`${script.src} could not be loaded`));
    };
    document.head.append(script);
  }));
}

async function rowOf(number) {
  const rowsPerFile = 32;
  const item = element("li", "");
  item.innerHTML = (await load("rows-" + Math.floor(number / rowsPerFile)))[number % rowsPerFile];
  return item;
}

function fold(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

document.head.append(Object.assign(document.createElement("link"), { rel: "icon", href: "assets/icon.svg" }));
// Search needs scripts, so its box comes with them.
const searchBox = Object.assign(element("input", ""), { type: "search", name: "q", placeholder: "Search", ariaLabel: "Search" });
document.querySelector("header").append(Object.assign(element("form", "", searchBox), { action: "search.html", role: "search" }));
function typesetPage() {
  typeset(document);
  // Formulas have moved whatever the address points at.
  if (location.hash && performance.getEntriesByType("navigation")[0]?.type === "navigate") {
    document.fonts.ready.then(() => document.querySelector(":target")?.scrollIntoView());
  }
}

if (document.querySelector(".math") && !document.querySelector('script[src$="katex.min.js"]')) {
  const parts = [Object.assign(element("link", ""), { rel: "stylesheet", href: "katex/katex.min.css" }), Object.assign(element("script", ""), { src: "katex/katex.min.js" })];
  Promise.all(parts.map((part) => new Promise((loaded) => (part.onload = loaded)))).then(typesetPage);
  document.head.append(...parts);
} else typesetPage();
let fittedTo = innerWidth;
addEventListener("resize", () => {
  if (fittedTo !== innerWidth) fit(document);
  fittedTo = innerWidth;
});
