// SPDX-License-Identifier: GPL-2.0-only
// Zoom and search for the flame graph that svg.c draws. Positions are percentages of the whole.
"use strict";

/** @typedef {{node: Element, name: string, x: number, width: number, y: number}} Box */

const SVG = "http://www.w3.org/2000/svg";
const XHTML = "http://www.w3.org/1999/xhtml";
const ROUNDING = 1e-5;
const NARROWEST_CAPTION = 1;
const HELP = "Click a box to zoom in, and one above it to zoom out. / searches, Esc resets.";

const root = document.documentElement;
const details = /** @type {Element} */ (document.getElementById("details"));

/** @type {Box[]} */
const boxes = Array.from(document.querySelectorAll("#boxes > svg"), (node) => ({
	node,
	name: titleOf(node).split("\n")[0],
	x: parseFloat(node.getAttribute("x") || ""),
	width: parseFloat(node.getAttribute("width") || ""),
	y: parseFloat(node.getAttribute("y") || ""),
})).sort((a, b) => a.x - b.x || a.y - b.y);

/** @type {(node: Element) => string} */
function titleOf(node) {
	return (node.firstChild && node.firstChild.textContent) || "";
}

/** @type {(parent: Element, space: string, tag: string, values: Object<string, string>) => Element} */
function append(parent, space, tag, values) {
	const node = document.createElementNS(space, tag);

	for (const [name, value] of Object.entries(values))
		node.setAttribute(name, value);
	return parent.appendChild(node);
}

const corner = append(root, SVG, "svg", { x: "99.2%", overflow: "visible" });
const field = append(corner, SVG, "foreignObject", { x: "-240", y: "8", width: "240", height: "26" });
const input = /** @type {HTMLInputElement} */ (append(field, XHTML, "input", {
	id: "search",
	placeholder: "Search (regular expression)",
}));
const found = append(corner, SVG, "text", { id: "found", y: "48", "text-anchor": "end" });

/** @type {(outer: Box, inner: Box) => boolean} */
function spans(outer, inner) {
	return outer.x <= inner.x + ROUNDING &&
		inner.x + inner.width <= outer.x + outer.width + ROUNDING;
}

/** @type {(target: Box) => void} */
function zoom(target) {
	for (const box of boxes) {
		const caller = box.y < target.y && spans(box, target);
		const inside = box.y >= target.y && spans(target, box);
		const width = caller ? 100 : 100 * box.width / target.width;

		box.node.classList.toggle("caller", caller);
		box.node.classList.toggle("outside", !caller && !inside);
		if (!caller && !inside)
			continue;
		box.node.setAttribute("x", `${caller ? 0 : 100 * (box.x - target.x) / target.width}%`);
		box.node.setAttribute("width", `${width}%`);
		if (width >= NARROWEST_CAPTION && !box.node.querySelector("text"))
			append(box.node, SVG, "text", { x: "3", y: "12" }).textContent = box.name;
	}
}

/**
 * What is typed also matches as it stands, so that "operator()" or "c++" needs no escapes.
 * @type {(query: string) => (name: string) => boolean}
 */
function matcher(query) {
	/** @type {(name: string) => boolean} */
	const holds = (name) => name.toLowerCase().includes(query.toLowerCase());

	try {
		const pattern = new RegExp(query, "i");

		return (name) => pattern.test(name) || holds(name);
	} catch (notAPattern) {
		return holds;
	}
}

/** @type {() => void} */
function search() {
	const query = input.value.trim();
	const matches = matcher(query);
	let total = 0;
	let end = 0;

	for (const box of boxes) {
		const match = query !== "" && matches(box.name);

		box.node.classList.toggle("match", match);
		// A match that hangs from another is counted already.
		if (match && box.x + ROUNDING >= end) {
			total += box.width;
			end = box.x + box.width;
		}
	}
	found.textContent = query ? `${total.toFixed(1)}% matches` : "";
}

for (const box of boxes) {
	box.node.addEventListener("click", () => zoom(box));
	box.node.addEventListener("mouseenter", () => {
		details.textContent = titleOf(box.node).replace("\n", ": ");
	});
	box.node.addEventListener("mouseleave", () => {
		details.textContent = HELP;
	});
}
input.addEventListener("input", search);
window.addEventListener("keydown", (event) => {
	const find = event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey));

	if (find && event.target !== input) {
		event.preventDefault();
		input.focus();
	} else if (event.key === "Escape" && boxes.length) {
		input.value = "";
		search();
		zoom(boxes[0]);
	}
});
details.textContent = HELP;
