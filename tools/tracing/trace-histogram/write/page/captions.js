// SPDX-License-Identifier: GPL-2.0
// The words around the graph. Every share says what it is a share of.

const MEMBERS_NAMED = 3;

// Where no frame is known to be in user space, the input may not tell the two apart.
const KIND_NAMES = {
	kernel: kinds.has("user") ? "kernel" : null,
	user: "user space",
	task: "task",
	event: "event",
	cut: "outer frames missing",
	more: "too narrow to draw",
};

function figuresOf(value) {
	const figures = [amount(value), `${share(value)} of all`];

	if (filtered)
		figures.push(`${share(value, view.root.value)} of what is left`);
	return figures.join(", ");
}

function titleOf(node) {
	if (!node.members)
		return labelOf(node);

	const names = node.members.slice(0, MEMBERS_NAMED).map(labelOf);

	if (node.members.length > MEMBERS_NAMED)
		names.push("\u2026");
	return `${labelOf(node)} (${names.join(", ")})`;
}

function describe(node) {
	const kind = node.members ? "click to open" : KIND_NAMES[kindOf(node.box)];
	let text = figuresOf(node.value);

	if (view.zoomed && contains(view.focus, node))
		text += `, ${share(node.value, view.focus.value)} of the zoom`;
	if (!node.members && !node.flipped && ["kernel", "user"].includes(kindOf(node.box)))
		text += `; ${number(node.value - sum(childrenOf(node)))} its own`;
	return kind ? `${text}; ${kind}` : text;
}

// Of the box under the pointer or the keyboard; without one, the hint shows.
function drawDetail(box) {
	const node = box?.node;

	byId("hint").hidden = Boolean(node);
	byId("detail-name").textContent = node ? titleOf(node) : "";
	byId("detail-figures").textContent = node ? describe(node) : "";
	if (node)
		box.title = `${titleOf(node)}\n${describe(node)}`;
}

function drawZoom() {
	const { focus, root, zoomed } = view;
	const subject = kinds.has("event") ? "event" : "traced function";

	byId("flip").textContent = `Start from the ${root.flipped ? "outermost caller" : subject}`;
	byId("out").disabled = byId("reset").disabled = !zoomed;
	if (zoomed)
		byId("zoom").replaceChildren("Zoomed in on ", element("b", "", titleOf(focus)),
					     `: ${figuresOf(focus.value)}`);
	else
		byId("zoom").textContent = `Each box is called by the one below it. Widths are ${unit}.`;
}

function matchesText() {
	const { fits, error, asText, pending } = view.found;

	if (pending)
		return "Searching\u2026";
	if (!fits)
		return error ?? "";
	if (!fits.includes(true))
		return "Nothing matches.";

	const found = paths.filter(pathMatches), inZoom = view.focus.paths.filter(pathMatches);
	const parts = [`${asText ? "As plain text, matches" : "Matches"} ` +
		       `${counted(found.length, "path")}: ${figuresOf(sum(found))}`];

	if (view.zoomed && inZoom.length)
		parts.push(`${number(sum(inZoom))} in the zoom, ` +
			   `${share(sum(inZoom), view.focus.value)} of it`);
	else if (view.zoomed)
		parts.push("none in the zoom");
	if (unlisted)
		parts.push("more may be among the unlisted");
	return parts.join("; ") + ".";
}

function drawMatches() {
	const { fits, error, pending } = view.found;

	byId("matches").setAttribute("aria-busy", Boolean(pending));
	byId("matches").textContent = matchesText();
	byId("matches").classList.toggle("failed", Boolean(error || fits && !fits.includes(true)));
}

// It names only what the graph now has.
function drawLegend() {
	const drawn = Object.entries(KIND_NAMES)
		.filter(([kind, name]) => name && byId("flame").querySelector("." + kind));

	byId("legend").replaceChildren(...drawn.map(([kind, name]) =>
		element("li", "", element("span", `swatch ${kind}`), name)));
	// Otherwise the towers would seem to end at the edge.
	if (byId("flame").clientHeight > byId("viewport").clientHeight)
		byId("legend").append(element("li", "", `\u2195 scroll for all ${rows.length} levels`));
}
