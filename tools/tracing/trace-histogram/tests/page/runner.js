// SPDX-License-Identifier: GPL-2.0
// Runs each of the checks on pages in a frame, and lists "NAME: passed" or what went wrong.
// It waits only for events, never for a time.
"use strict";

let frame, doc, pageErrors;

const next = (target, type) =>
	new Promise(resolve => target.addEventListener(type, resolve, { once: true }));

// Do something that loads a page in the frame.
async function loading(action) {
	const loaded = next(frame, "load");

	action();
	await loaded;
	doc = frame.contentDocument;
	doc.defaultView.addEventListener("error", error => pageErrors.push(error.message));
}

async function visit(address, width = 1200) {
	frame?.remove();
	frame = document.createElement("iframe");
	Object.assign(frame, { src: address, width, height: 700 });
	await loading(() => document.body.append(frame));
}

const all = selector => [...doc.querySelectorAll(selector)];
const one = selector => doc.querySelector(selector);
const texts = selector => all(selector).map(node => node.textContent);
const text = selector => texts(selector).join("|");
const edges = node => node.getBoundingClientRect();
const label = node => node.getAttribute("aria-label");
const box = (name, kind = "box") => all("." + kind).find(node => label(node) === name);

function click(node, detail = 1) {
	node.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, detail }));
}

function hover(node) {
	node.dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
	return text("#detail-figures");
}

function press(...keys) {
	for (const key of keys)
		doc.activeElement.dispatchEvent(new KeyboardEvent("keydown", { bubbles: true, key }));
}

function type(words) {
	one("#search").focus();
	one("#search").value = words;
	one("#search").dispatchEvent(new Event("input"));
}

// What the search says once it has ended.
async function answer() {
	while (one("#matches[aria-busy=true]")) {
		await new Promise(resolve =>
			new MutationObserver(resolve).observe(one("#matches"), { attributes: true }));
	}
	return text("#matches");
}

function searchFor(words) {
	type(words);
	return answer();
}

function same(got, wanted) {
	const [a, b] = [got, wanted].map(value => JSON.stringify(value));

	if (wanted instanceof RegExp ? !wanted.test(got) : a !== b)
		throw new Error(`got ${a}, not ${wanted instanceof RegExp ? wanted : b}`);
}

async function runChecks() {
	// Chromium prints this page once it has loaded, which an open document in it puts off.
	const brake = document.body.appendChild(document.createElement("iframe")).contentDocument;

	brake.open();
	for (const [name, check] of Object.entries(checks)) {
		let result = "passed";

		pageErrors = [];
		try {
			await check();
			same(pageErrors, []);
		} catch (error) {
			result = `${error.message} (${error.stack.match(/checks\.js:\d+/)})`;
		}
		document.getElementById("results").append(`${name}: ${result}\n`);
	}
	frame.remove();
	brake.close();
}

runChecks();
