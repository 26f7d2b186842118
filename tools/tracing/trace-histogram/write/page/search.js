// SPDX-License-Identifier: GPL-2.0
// Which names fit a search. Text is taken as it is where some name holds it, so that
// "[unknown]" and "operator()" are found, and otherwise as a regular expression.

const PATTERN_SECONDS = 2;

// Runs in a worker: some expressions take for ever, and only a worker can be stopped.
function patternWorker() {
	onmessage = ({ data: { pattern, names } }) => {
		postMessage(null);
		postMessage(names.map(name => pattern.test(name)));
	};
}

const workerAddress = URL.createObjectURL(
	new Blob([`(${patternWorker})()`], { type: "text/javascript" }));
let stopPattern = () => {};

function runPattern(pattern, done) {
	const worker = new Worker(workerAddress);
	const finish = result => {
		stopPattern();
		done(result);
	};
	const giveUp = () => finish({
		error: `This expression was stopped after ${PATTERN_SECONDS} seconds. ` +
		       "Avoid one repetition inside another, as in (a+)+.",
	});
	let timer;

	stopPattern = () => {
		clearTimeout(timer);
		worker.onmessage = worker.onerror = null;
		worker.terminate();
	};
	// The first message says that the worker has started.
	worker.onmessage = ({ data: fits }) => {
		if (fits)
			finish({ fits });
		else
			timer = setTimeout(giveUp, 1000 * PATTERN_SECONDS);
	};
	worker.onerror = () =>
		finish({ error: "No name holds this text, and the browser did not run the expression." });
	worker.postMessage({ pattern, names: data.names });
}

// Calls done(), now or later, unless another search comes first. Its argument has "fits", a
// boolean for each name, or an "error", or neither for an empty search.
function findNames(typed, done) {
	const text = typed.trim(), lower = text.toLowerCase();
	const special = /[\\^$.*+?()[\]{}|]/.test(text);
	let pattern;

	stopPattern();
	if (!text)
		return done({});

	const fits = data.names.map(name => name.toLowerCase().includes(lower));

	if (!special || fits.includes(true))
		return done({ fits, asText: special });
	try {
		pattern = new RegExp(text.split("|").map(part => part.trim()).join("|"), "i");
	} catch (error) {
		const reason = error.message.split(": ").at(-1).toLowerCase();

		return done({ error: `Not a regular expression (${reason}), and no name holds this text.` });
	}
	runPattern(pattern, done);
}
