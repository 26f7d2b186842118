// SPDX-License-Identifier: GPL-2.0
// What the reader has chosen. It is kept in the page's address, for Back, reloads and links.

const view = {
	zooms: [],	// the root, then each node that was zoomed in on, inside the one before
	found: {},	// as findNames() gave it, or "pending" until then

	get root() { return this.zooms[0]; },
	get focus() { return this.zooms.at(-1); },
	get zoomed() { return this.zooms.length > 1; },
};

const boxMatches = box => Boolean(view.found.fits?.[nameIndex(box)]);
const pathMatches = path => path.boxes.some(boxMatches);

// The zooms that lead to a node.
function zoomsTo(node) {
	return [...view.zooms.filter(zoom => contains(zoom, node) && !sameNode(zoom, node)), node];
}

function viewAddress() {
	const address = new URL(location), fields = new URLSearchParams();

	if (byId("search").value)
		fields.set("search", byId("search").value);
	if (view.root.flipped)
		fields.set("flipped", 1);
	for (const zoom of view.zooms.slice(1))
		fields.append("zoom", addressOf(zoom));
	address.hash = fields;
	return address;
}

function readAddress() {
	const fields = new URLSearchParams(location.hash.slice(1));

	byId("search").value = fields.get("search") ?? "";
	view.zooms = [makeRoot(fields.has("flipped"))];
	for (const address of fields.getAll("zoom"))
		view.zooms = zoomsTo(nodeAt(view.root, address) ?? view.focus);
}
