// SPDX-License-Identifier: GPL-2.0
// The flame graph. Each box is an element whose "node" is what it stands for.

const ROW_HEIGHT = 18, MIN_BOX_PIXELS = 2, MIN_MEMBER_PIXELS = 8, MIN_LABEL_PIXELS = 24;
const GROUP_PARTS = 10;

// The elements of each level, from left to right.
let rows = [];

// Siblings as they are drawn: those that are wide enough, then the rest in a number of groups.
function groupNarrow(siblings, isWide, parts) {
	const drawn = siblings.filter(isWide);
	const size = Math.ceil((siblings.length - drawn.length) / parts);

	for (let i = drawn.length; i < siblings.length; i += size)
		drawn.push(makeGroup(siblings.slice(i, i + size)));
	return drawn;
}

// Calls place(node, left, width) for each box, parents first; the graph's width is 1.
function layOut(focus, pixels, place) {
	// Paths that weigh nothing can be looked at too.
	const widthOf = node =>
		focus.value ? node.value / focus.value : node.paths.length / focus.paths.length;
	const atLeast = least => node => widthOf(node) * pixels >= least;
	const waiting = [];
	const queue = (siblings, left) => {
		for (const node of siblings) {
			waiting.push([node, left]);
			left += widthOf(node);
		}
	};

	for (let node = focus.parent; node; node = node.parent)
		place(node, 0, 1);
	if (focus.members) {
		// One group for the rest could be as wide as the opened one, and lead nowhere.
		const isWide = atLeast(MIN_MEMBER_PIXELS), median = focus.members.length >> 1;
		const parts = isWide(focus.members[median]) ? 1 : GROUP_PARTS;

		queue(groupNarrow(focus.members, isWide, parts), 0);
	} else {
		queue([focus], 0);
	}
	for (const [node, left] of waiting) {
		place(node, left, node === focus ? 1 : widthOf(node));
		if (!node.members)
			queue(groupNarrow(childrenOf(node), atLeast(MIN_BOX_PIXELS), 1), left);
	}
}

// A name has the same shade wherever it is.
function shadeOf(name) {
	let hash = 0;

	for (let i = 0; i < name.length; i++)
		hash = (hash * 31 + name.charCodeAt(i)) >>> 0;
	return hash % 17 / 16;
}

// A group matches if anything that it hides does.
function nodeMatches(node) {
	if (!node.members)
		return boxMatches(node.box);

	const hidden = ({ boxes }) => node.flipped ?
		boxes.slice(0, boxes.length - node.parent.level) : boxes.slice(node.parent.level);

	return Boolean(view.found.fits) && node.paths.some(path => hidden(path).some(boxMatches));
}

function makeBox(node, left, width, pixels) {
	const kind = node.members ? "more" : node.parent ? kindOf(node.box) : "root";
	const label = labelOf(node);
	const box = element("div", `box ${kind}`, width * pixels < MIN_LABEL_PIXELS ? "" : label);

	box.node = node;
	box.tabIndex = -1;
	box.setAttribute("role", "button");
	box.setAttribute("aria-label", label);
	box.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; ` +
		`${node.flipped ? "top" : "bottom"}: ${node.level * ROW_HEIGHT}px; ` +
		`--shade: ${shadeOf(label)}`;
	box.classList.toggle("match", nodeMatches(node));
	box.classList.toggle("outer", node.level < view.focus.level);
	return box;
}

// The graph is one stop for Tab; the arrow keys move within it.
function setTabStop(box) {
	byId("flame").querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
	box.tabIndex = 0;
}

// If the keyboard was in the graph, it stays on the node "current", or goes to the zoom.
function drawGraph(current = document.activeElement.node) {
	const flame = byId("flame"), boxes = document.createDocumentFragment();
	const pixels = flame.clientWidth, hadKeyboard = flame.contains(document.activeElement);

	rows = [];
	layOut(view.focus, pixels, (node, left, width) =>
		(rows[node.level] ??= []).push(boxes.appendChild(makeBox(node, left, width, pixels))));
	flame.style.height = rows.length * ROW_HEIGHT + "px";
	flame.classList.toggle("searching", Boolean(view.found.fits?.includes(true)));
	flame.replaceChildren(boxes);

	const stop = rows[current?.level]?.find(box => sameNode(box.node, current)) ??
		     rows[view.focus.level][0];

	setTabStop(stop);
	if (hadKeyboard)
		stop.focus({ preventScroll: true });
}

// The box that an arrow key leads to, if there is one.
function boxBeside(box, key) {
	const { level, flipped } = box.node, row = rows[level];

	if (key === "ArrowLeft" || key === "ArrowRight")
		return row[row.indexOf(box) + (key === "ArrowLeft" ? -1 : 1)];
	if ((key === "ArrowDown") === flipped)
		return rows[level + 1]?.find(other => other.node.parent === box.node);
	return rows[level - 1]?.find(other => other.node === box.node.parent);
}

// Scroll the graph so that this level is near the edge from which it grows.
function scrollToLevel(level) {
	const viewport = byId("viewport"), offset = (level - 2) * ROW_HEIGHT;

	viewport.scrollTop = view.root.flipped ? offset :
		viewport.scrollHeight - viewport.clientHeight - offset;
}

function scrollToGreatestMatch() {
	const matches = [...byId("flame").querySelectorAll(".match:not(.outer)")];
	const { scrollTop, clientHeight } = byId("viewport");

	if (!matches.length)
		return;

	const best = matches.reduce((a, b) => b.node.value > a.node.value ? b : a);

	if (best.offsetTop < scrollTop || best.offsetTop + ROW_HEIGHT > scrollTop + clientHeight)
		scrollToLevel(best.node.level);
}
