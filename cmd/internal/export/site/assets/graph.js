"use strict";

// Graphviz is given only numbers and sizes. The boxes and their text are made here. graph.go writes the data.

const [svg, menu, panel, legend, said] = ["graph", "view", "chosen", "legend", "said"].map((id) => document.getElementById(id));
const canvas = svg.firstElementChild;
const mostInWhole = 400, mostAround = 60, mostGroups = 150;
let nodes, groups, graphviz;
let shown = { boxes: [], lines: [] };
const camera = { x: 0, y: 0, scale: 1 };

function shape(tag, attributes, ...children) {
  const made = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Views. Each gives the nodes to draw, and a sentence on what it leaves out.

const anchorOf = (node) => node.stem.replace("/", ".");
const tiesOf = (node) => [...node.needs, ...node.loose];

function groupView(number) {
  const own = nodes.filter((node) => node.group === number);
  const outside = (ends) => [...new Set(own.flatMap(ends))].filter((node) => node.group !== number);
  const [before, after] = [outside(tiesOf), outside((node) => node.users)];
  const later = after.length <= mostAround / 4 ? after : [];
  const note = later.length < after.length ? ` ${after.length} from elsewhere rest on these; choose a box to see around it.` : "";
  const guests = new Set([...before.slice(0, mostInWhole), ...later]);
  return { members: [...own, ...guests], guests, note: (guests.size ? "Pale boxes are from elsewhere." : "") + note };
}

// Takes whole steps away from the node, in each direction, while the picture stays small.
function aroundView(centre) {
  const members = new Set([centre]);
  let note = "";
  for (const ends of [tiesOf, (node) => node.users]) {
    for (let edge = [centre], room = mostAround / 2; edge.length > 0; ) {
      const next = [...new Set(edge.flatMap(ends))].filter((node) => !members.has(node));
      const taken = edge[0] === centre ? next.slice(0, mostInWhole / 2) : next.length <= room ? next : [];
      if (taken.length < next.length) note = "More lies beyond; choose a box to move there.";
      taken.forEach((node) => members.add(node));
      [edge, room] = [taken, room - taken.length];
    }
  }
  return { members: [...members], centre, note };
}

function overview() {
  const members = groups.map((name, number) => ({ name, label: "", look: ["path", "", ""], href: "#group=" + number, needs: [], loose: [] }));
  for (const node of nodes) members[node.group].needs.push(...node.needs.filter((other) => other.group !== node.group).map((other) => members[other.group]));
  return { members, note: "Choose a box to open it." };
}

function viewAt(hash) {
  const centre = nodes.find((node) => anchorOf(node) === hash);
  if (centre) return ["around", aroundView(centre)];
  const offered = [...menu.options].filter((option) => !option.hidden).map((option) => option.value);
  const name = offered.includes(hash) ? hash : offered[0];
  if (name === "whole") return [name, { members: nodes, note: "" }];
  return [name, name === "groups" ? overview() : groupView(Number(name.slice("group=".length)))];
}

// Lines go one at a time, so that a cycle keeps one way round.
function linesAmong(members, guests) {
  const here = new Set(members);
  const within = (node, ends) => ends.filter((other) => here.has(other) && !(guests?.has(node) && guests.has(other)));
  const needs = new Map(members.map((node) => [node, new Set(within(node, node.needs))]));
  for (const [node, direct] of needs) {
    for (const other of [...direct]) {
      direct.delete(other);
      const reached = new Set(direct);
      for (const next of reached) for (const further of needs.get(next)) reached.add(further);
      if (!reached.has(other)) direct.add(other);
    }
  }
  return members.flatMap((to) => [...[...needs.get(to)].map((from) => ({ from, to })), ...within(to, to.loose).map((from) => ({ from, to, loose: true }))]);
}

// Drawing

const ruler = document.createElement("canvas").getContext("2d");

function captionOf(node) {
  const letters = [...node.name];
  const most = node.href ? 60 : 30;
  const name = letters.length > most ? "…" + letters.slice(1 - most).join("") : node.name; // names tend to differ at their ends
  return node.label ? [`${node.look[1]} ${node.label}`, name] : [`${node.look[1]} ${name}`];
}

function draw({ members, guests, centre }) {
  ruler.font = "600 13px " + getComputedStyle(svg).fontFamily;
  const boxes = members.map((node) => {
    const caption = captionOf(node);
    return { node, caption, width: Math.max(...caption.map((text, i) => ruler.measureText(text).width * (i ? 0.88 : 1))) + 24, height: 14 + 16 * caption.length };
  });
  const number = new Map(members.map((node, i) => [node, i]));
  const lines = linesAmong(members, guests);
  const layout = graphviz.renderJSON({
    graphAttributes: { nodesep: 0.2, ranksep: members.length > 80 ? 1.2 : 0.5, pack: 24, packmode: "node" },
    nodeAttributes: { shape: "box", fixedsize: true, label: "" },
    nodes: boxes.map((box, i) => ({ name: "n" + i, attributes: { width: box.width / 72, height: box.height / 72 } })),
    edges: lines.map((line, i) => ({ tail: "n" + number.get(line.from), head: "n" + number.get(line.to), attributes: { id: i, arrowsize: 0.7 } })),
  });
  const [, , width, height] = layout.bb.split(",").map(Number);
  const flip = ([x, y]) => [x, height - y];
  for (const edge of layout.edges ?? []) {
    const points = (steps) => steps.find((step) => step.points).points.map(flip);
    const [start, ...curve] = points(edge._draw_);
    const line = lines[edge.id];
    line.drawn = shape("g", { class: line.loose ? "line loose" : "line" }, shape("path", { d: `M${start}C${curve.join(" ")}` }), shape("polygon", { points: points(edge._hdraw_).join(" ") }));
  }
  for (const placed of layout.objects) {
    const box = boxes[placed.name.slice(1)];
    const { node, caption } = box;
    [box.x, box.y] = flip(placed.pos.split(",").map(Number));
    box.drawn = shape("a", { class: node.look[0] + (guests?.has(node) ? " guest" : "") + (node === centre ? " centre" : ""), href: node.href ?? node.stem + ".html", transform: `translate(${box.x} ${box.y})` },
      shape("title", {}, `${node.label} ${node.name} ${node.look[2]}`.trim()),
      shape("rect", { x: -box.width / 2, y: -box.height / 2, width: box.width, height: box.height, rx: node.stem?.startsWith("concepts/") ? box.height / 2 : 5 }),
      ...caption.map((text, i) => shape("text", { y: 16 * i - 8 * caption.length + 12.5, class: i ? "name" : "" }, text)));
  }
  shown = { boxes, lines, width, height };
  canvas.replaceChildren(...lines.map((line) => line.drawn), ...boxes.map((box) => box.drawn));
  const counts = Map.groupBy(members.filter((node) => node.stem), (node) => node.look);
  legend.replaceChildren(...[...counts].sort(([a], [b]) => a.rank - b.rank).map(([look, some]) => element("span", "", element("span", "badge " + look[0], `${look[1]} ${look[2]}`), " " + some.length)));
}

function show() {
  const [name, view] = viewAt(location.hash.slice(1));
  menu.querySelector("[value=around]").textContent = view.centre ? "Around " + view.centre.name : "";
  menu.value = name;
  draw(view);
  said.textContent = view.note;
  choose(null);
  fitAll();
  if (view.centre && camera.scale < 0.5) lookAt(shown.boxes[0], 0.5);
}

// Choosing a box lights up all that it rests on and all that rests on it.
async function choose(box) {
  for (const part of canvas.querySelectorAll(".traced")) part.classList.remove("traced");
  canvas.classList.toggle("tracing", box !== null);
  panel.hidden = true;
  shown.chosen = box;
  if (box === null) return;
  for (const [near, far] of [["to", "from"], ["from", "to"]]) {
    const reached = new Set([box.node]);
    for (const node of reached) {
      for (const line of shown.lines.filter((line) => line[near] === node)) {
        line.drawn.classList.add("traced");
        reached.add(line[far]);
      }
    }
    for (const other of shown.boxes) if (reached.has(other.node)) other.drawn.classList.add("traced");
  }
  const row = await rowOf(box.node.row);
  if (shown.chosen !== box) return;
  panel.firstElementChild.replaceChildren(row);
  document.getElementById("around").href = "#" + anchorOf(box.node);
  panel.hidden = false;
  typeset(panel);
}

// Moving

function move(dx, dy, factor = 1, [x, y] = [svg.clientWidth / 2, svg.clientHeight / 2]) {
  const scale = Math.min(3, Math.max(0.01, camera.scale * factor));
  const ratio = scale / camera.scale;
  Object.assign(camera, { scale, x: x + (camera.x - x) * ratio + dx, y: y + (camera.y - y) * ratio + dy });
  canvas.setAttribute("transform", `translate(${camera.x} ${camera.y}) scale(${scale})`);
  canvas.style.setProperty("--line", Math.max(1.2, 0.6 / scale));
}

function lookAt({ x, y }, scale) {
  Object.assign(camera, { scale, x: svg.clientWidth / 2 - x * scale, y: svg.clientHeight / 2 - y * scale });
  move(0, 0);
}

function fitAll() {
  lookAt({ x: shown.width / 2, y: shown.height / 2 }, Math.min(1.1, (svg.clientWidth - 24) / shown.width, (svg.clientHeight - 24) / shown.height));
}

const boxOf = (event) => shown.boxes.find((box) => box.drawn.contains(event.target)) ?? null;

function listen() {
  const pointers = new Map();
  let dragged = 0;
  const placeOf = (event) => [event.clientX - svg.getBoundingClientRect().left, event.clientY - svg.getBoundingClientRect().top];
  svg.addEventListener("pointerdown", (event) => {
    if (pointers.set(event.pointerId, placeOf(event)).size === 1) dragged = 0;
  });
  addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const [from, to] = [pointers.get(event.pointerId), placeOf(event)];
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    if (other) move(0, 0, distance(to, other) / (distance(from, other) || 1), other);
    else move(to[0] - from[0], to[1] - from[1]);
    dragged += distance(from, to);
    pointers.set(event.pointerId, to);
  });
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, (event) => pointers.delete(event.pointerId));
  svg.addEventListener("dragstart", (event) => event.preventDefault());
  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    move(0, 0, Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150), placeOf(event));
  }, { passive: false });
  // The first click chooses a box, and the next opens its page.
  svg.addEventListener("click", (event) => {
    const box = boxOf(event);
    if (event.detail > 0 && dragged > 8) return event.preventDefault();
    if (box?.node.href || event.ctrlKey || event.metaKey || (box && box === shown.chosen)) return;
    event.preventDefault();
    choose(box);
  });
  canvas.addEventListener("focusin", (event) => {
    const box = boxOf(event);
    if (!box?.drawn.matches(":focus-visible")) return;
    lookAt(box, Math.max(camera.scale, 0.9));
    if (box.node.stem) choose(box);
  });
  const keys = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60], "+": [0, 0, 1.4], "=": [0, 0, 1.4], "-": [0, 0, 1 / 1.4] };
  svg.addEventListener("keydown", (event) => {
    if (event.key === "Escape") choose(null);
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move(...keys[event.key]);
  });
  for (const [id, action] of Object.entries({ in: () => move(...keys["+"]), out: () => move(...keys["-"]), fit: fitAll, close: () => choose(null) })) {
    document.getElementById(id).addEventListener("click", action);
  }
  menu.addEventListener("change", () => (location.hash = menu.value));
  addEventListener("hashchange", show);
}

function listenToFind() {
  const form = document.getElementById("find");
  const input = form.querySelector("input");
  const candidates = () => {
    const query = fold(input.value).trim();
    const isExact = (node) => fold(node.name) === query || fold(node.label) === query || node.label.endsWith(" " + query);
    return query === "" ? [] : [...new Set([...nodes.filter(isExact), ...nodes.filter((node) => fold(node.label + " " + node.name).includes(query))])];
  };
  input.addEventListener("input", () => input.list.replaceChildren(...candidates().slice(0, 20).map((node) => new Option(node.label, node.name))));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const [node] = candidates();
    const box = shown.boxes.find((box) => box.node === node);
    said.textContent = node ? "" : "No node has that name.";
    if (box) {
      lookAt(box, 1);
      choose(box);
    } else if (node) location.hash = anchorOf(node);
  });
}

async function start() {
  if (!window.Viz) throw new Error("Graphviz could not be loaded. Each claim's own page lists its links.");
  const data = await load("graph");
  graphviz = await Viz.instance();
  data.looks.forEach((look, rank) => (look.rank = rank));
  groups = data.groups;
  nodes = data.nodes.map(([stem, name, label, look, group, row, needs, loose]) => ({ stem, name, label, look: data.looks[look], group, row, needs, loose, users: [] }));
  for (const node of nodes) {
    [node.needs, node.loose] = [node.needs, node.loose].map((ends) => ends.map((number) => nodes[number]));
    for (const other of tiesOf(node)) other.users.push(node);
  }
  if (nodes.length <= mostInWhole) menu.add(new Option("The whole graph", "whole"));
  if (groups.length > 1 && groups.length <= mostGroups) menu.add(new Option("Overview of the parts", "groups"));
  if (groups.length > 1 || menu.length === 0) groups.forEach((name, number) => menu.add(new Option(name, "group=" + number)));
  menu.add(Object.assign(new Option("", "around"), { hidden: true }));
  listen();
  listenToFind();
  show();
}

start().catch((error) => (said.textContent = error.message));
