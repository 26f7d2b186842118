// SPDX-License-Identifier: GPL-2.0
// Paths merged where they start alike. The tree is built only as far as it is drawn.
//
// A node stands for its parent's children number "from" to "to" - 1. That is one child, or a
// group of those that are too narrow to draw, which then are its "members".

function makeRoot(flipped) {
	return { flipped, parent: null, level: 0, from: 0, to: 1, paths, value: sum(paths) };
}

// The box of a path just beyond a node; undefined where the path ends there.
function boxAfter(node, { boxes }) {
	if (node.flipped)
		return boxes[boxes.length - 1 - node.level];

	const box = boxes[node.level];

	// One event on top of every path would say nothing.
	return data.name_events || kindOf(box) !== "event" ? box : undefined;
}

function makeNode(parent, list, fields) {
	return { flipped: parent.flipped, parent, level: parent.level + 1, paths: list,
		 value: sum(list), ...fields };
}

// The greatest first.
function childrenOf(node) {
	if (node.children)
		return node.children;

	const lists = new Map();

	for (const path of node.paths) {
		const box = boxAfter(node, path);

		if (lists.has(box))
			lists.get(box).push(path);
		else if (box !== undefined)
			lists.set(box, [path]);
	}
	node.children = [...lists].map(([box, list]) => makeNode(node, list, { box }))
		.sort((a, b) => b.value - a.value || b.paths.length - a.paths.length);
	node.children.forEach((child, i) => Object.assign(child, { from: i, to: i + 1 }));
	return node.children;
}

// The members are siblings that follow one another.
function makeGroup(members) {
	return makeNode(members[0].parent, members.flatMap(member => member.paths),
			{ members, from: members[0].from, to: members.at(-1).to });
}

function contains(outer, node) {
	while (node.level > outer.level)
		node = node.parent;
	return node.parent === outer.parent && node.from >= outer.from && node.to <= outer.to;
}

const sameNode = (a, b) => contains(a, b) && contains(b, a);

// Such as "0.3.1" for a child, or "0.3.20-50" for a group.
function addressOf(node) {
	const steps = [];

	for (; node.parent; node = node.parent)
		steps.push(node.members ? `${node.from}-${node.to}` : node.from);
	return steps.reverse().join(".");
}

// Null if there is no such node.
function nodeAt(root, address) {
	let node = root;

	for (const step of address.split(".")) {
		const [, from, to] = step.match(/^(\d+)(?:-(\d+))?$/) ?? [];

		if (!from || node.members)
			return null;

		const members = childrenOf(node).slice(from, to ?? Number(from) + 1);

		if (!members.length)
			return null;
		node = to ? makeGroup(members) : members[0];
	}
	return node;
}

function labelOf(node) {
	if (node.members)
		return `${number(node.members.length)} more`;
	if (node.parent)
		return nameOf(node.box);
	return node.value < data.whole ? "all that is left" : "all";
}
