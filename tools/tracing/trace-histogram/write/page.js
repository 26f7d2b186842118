// SPDX-License-Identifier: GPL-2.0
// Draws the report. Names reach the page only through textContent and title.
"use strict";

const ROW_HEIGHT = 18, MIN_BOX_PIXELS = 2, MIN_LABEL_PIXELS = 24, PAGE_SIZE = 100;
const HINT = "Click a box to zoom in on it. Press / to search, Esc to reset.";

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const names = data.names;
const weighted = data.ranked_by === "weight";
const unit = weighted ? data.weight_field : "hits";
const whole = weighted ? data.total.weight : data.total.hits;

const paths = data.paths.map(([hits, weight, event, cut, user, task, frames]) => ({
	hits, event, cut, user, task, frames,
	value: weighted ? weight : hits,
	// The boxes that it passes through, innermost first.
	boxes: event >= 0 && data.name_events ? [event, ...frames] : frames,
}));

// matching[i] says whether names[i] fits the search; it is null without one.
const view = { flipped: false, focus: null, matching: null, listed: [], shown: 0 };

const number = n => n.toLocaleString("en-US");
const share = value => (whole ? 100 * value / whole : 0).toFixed(1) + "%";
const sum = list => list.reduce((total, path) => total + path.value, 0);

function element(tag, className, text) {
	const node = document.createElement(tag);

	node.className = className;
	node.textContent = text;
	return node;
}

// The name of a path's box at a level; undefined beyond its end.
function nameAt(path, level) {
	if (level < path.task.length)
		return path.task[level];
	level -= path.task.length;
	return path.boxes[view.flipped ? level : path.boxes.length - 1 - level];
}

function makeNode(name, parent, list) {
	return { name, parent, paths: list, value: sum(list), level: parent ? parent.level + 1 : 0 };
}

// The tree is built only as far as it is drawn, which keeps large reports quick.
function childrenOf(node) {
	if (!node.children) {
		const groups = new Map();

		for (const path of node.paths) {
			const name = nameAt(path, node.level);

			if (groups.has(name))
				groups.get(name).push(path);
			else if (name !== undefined)
				groups.set(name, [path]);
		}
		node.children = [...groups].map(([name, list]) => makeNode(name, node, list))
			.sort((a, b) => b.value - a.value);
	}
	return node.children;
}

const labelOf = node => node.parent ? names[node.name] : "all";
const describe = node => `${labelOf(node)}: ${number(node.value)} ${unit}, ${share(node.value)}`;

function colourOf(text) {
	let hash = 0;

	for (let i = 0; i < text.length; i++)
		hash = (hash * 31 + text.charCodeAt(i)) >>> 0;
	return `hsl(${14 + hash % 34}, 88%, ${62 + (hash >>> 8) % 12}%)`;
}

function makeBox(node, left, width, pixels) {
	const box = element("div", "box", width * pixels < MIN_LABEL_PIXELS ? "" : labelOf(node));

	box.node = node;
	box.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; ` +
		`${view.flipped ? "top" : "bottom"}: ${node.level * ROW_HEIGHT}px; ` +
		`background: ${node.parent ? colourOf(labelOf(node)) : "#ccd2d9"}`;
	box.classList.toggle("match", Boolean(view.matching?.[node.name]));
	box.classList.toggle("outer", node.level < view.focus.level);
	return box;
}

function drawFlame() {
	const flame = byId("flame"), boxes = document.createDocumentFragment();
	const pixels = flame.clientWidth, scale = 1 / (view.focus.value || 1);
	const waiting = [[view.focus, 0]];
	let levels = 0;

	for (let node = view.focus.parent; node; node = node.parent)
		boxes.append(makeBox(node, 0, 1, pixels));
	while (waiting.length) {
		let [node, left] = waiting.pop();

		boxes.append(makeBox(node, left, node === view.focus ? 1 : node.value * scale, pixels));
		levels = Math.max(levels, node.level + 1);
		for (const child of childrenOf(node)) {
			if (child.value * scale * pixels < MIN_BOX_PIXELS)
				break;
			waiting.push([child, left]);
			left += child.value * scale;
		}
	}
	flame.style.height = levels * ROW_HEIGHT + "px";
	flame.replaceChildren(boxes);
}

function stackText(path) {
	const lines = path.event >= 0 ? [names[path.event]] : [];

	path.frames.forEach((name, i) => {
		if (i === path.user && lines.length)
			lines.push(" --- user space ---");
		lines.push((lines.length ? " <= " : "") + names[name]);
	});
	if (path.cut)
		lines.push(" <= ...");
	if (weighted)
		lines.push(`${number(path.hits)} hits`);
	return lines.join("\n");
}

function makeRow(path) {
	const row = element("details", "", ""), head = element("summary", "", "");
	const part = element("span", "share", share(path.value));
	const task = path.task.map(name => `[${names[name]}] `).join("");
	const start = (path.event >= 0 ? [path.event] : []).concat(path.frames.slice(0, 16));

	part.style.background =
		`linear-gradient(to right, var(--bar) ${share(path.value)}, transparent 0)`;
	head.append(element("span", "count", number(path.value)), part,
		    element("span", "path", task + start.map(name => names[name]).join(" \u2190 ")));
	row.append(head, element("pre", "", stackText(path)));
	return row;
}

function showMore() {
	byId("ranking").append(...view.listed.slice(view.shown, view.shown + PAGE_SIZE).map(makeRow));
	view.shown += PAGE_SIZE;
	byId("more").hidden = view.shown >= view.listed.length;
}

function pathMatches(path) {
	const fits = name => view.matching[name];

	return fits(path.event) || path.frames.some(fits) || path.task.some(fits);
}

// The ranking follows the zoom and the search.
function drawRanking() {
	view.listed = view.matching ? view.focus.paths.filter(pathMatches) : view.focus.paths;
	view.shown = 0;
	byId("matches").textContent = view.matching ?
		`${number(sum(view.listed))} ${unit} match, ${share(sum(view.listed))}` : "";
	byId("listed").textContent =
		`Ranking: ${number(view.listed.length)} of ${number(paths.length)} paths`;
	byId("ranking").replaceChildren();
	showMore();
}

function zoom(node) {
	const viewport = byId("viewport");

	view.focus = node;
	byId("reset").disabled = !node.parent;
	drawFlame();
	drawRanking();
	viewport.scrollTop = view.flipped ? (node.level - 2) * ROW_HEIGHT :
		viewport.scrollHeight - viewport.clientHeight - (node.level - 2) * ROW_HEIGHT;
}

function resetZoom() {
	zoom(makeNode(-1, null, paths));
}

function search() {
	const text = byId("search").value;
	let pattern = null;

	try {
		pattern = new RegExp(text, "i");
	} catch {
		// Half an expression, such as "foo(", is looked for as it is.
	}
	view.matching = text ? names.map(name => name.includes(text) || pattern?.test(name)) : null;
	drawFlame();
	drawRanking();
}

function flip() {
	view.flipped = !view.flipped;
	byId("flip").setAttribute("aria-pressed", view.flipped);
	byId("flip").textContent =
		view.flipped ? "Start from the outermost caller" : "Start from the traced function";
	resetZoom();
}

function drawHeading() {
	const tally = t => `${number(t.hits)} hits in ${number(t.paths)} paths`;
	const totals = [tally(data.total)];

	if (data.subjects.length === 1)
		document.title = byId("title").textContent = "Call paths to " + data.subjects[0].name;
	if (weighted)
		totals.push(`${number(whole)} ${unit}`);
	if (data.after_filtering.hits !== data.total.hits)
		totals.push(tally(data.after_filtering) + " after filtering");
	if (data.idle)
		totals.push(`${number(data.idle)} idle samples apart`);
	if (!data.losses.length)
		totals.push("nothing lost");
	byId("totals").textContent = totals.join("; ");
	byId("losses").textContent = data.losses
		.map(loss => `${loss.name}: ${number(loss.count)} ${loss.description ?? ""}`).join("; ");
	byId("detail").textContent = HINT;
}

byId("flame").addEventListener("click", event => event.target.node && zoom(event.target.node));
byId("flame").addEventListener("mouseover", ({ target }) => {
	if (target.node)
		target.title = byId("detail").textContent = describe(target.node);
});
byId("flame").addEventListener("mouseleave", () => { byId("detail").textContent = HINT; });
byId("search").addEventListener("input", search);
byId("flip").addEventListener("click", flip);
byId("reset").addEventListener("click", resetZoom);
byId("more").addEventListener("click", showMore);
addEventListener("resize", drawFlame);
addEventListener("keydown", event => {
	if (event.key === "Escape") {
		byId("search").value = "";
		view.matching = null;
		resetZoom();
	} else if (event.key === "/" && event.target !== byId("search")) {
		event.preventDefault();
		byId("search").focus();
	}
});

drawHeading();
resetZoom();
