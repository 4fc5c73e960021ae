// SPDX-License-Identifier: GPL-2.0-only
// Appended to a flame graph: uses it as a person would, and leaves what it saw in #details.
"use strict";
{
	const all = Array.from(document.querySelectorAll("#boxes > svg"));
	const whole = () => all[all.length - 1].firstElementChild.nextElementSibling.getBoundingClientRect().width;
	const shown = (name) => all.filter((node) => node.firstChild.textContent.startsWith(`${name}\n`))
		.map((node) => node.querySelector("rect"))
		.filter((rect) => rect.getBoundingClientRect().width > 0);
	const widths = (name) => shown(name)
		.map((rect) => Math.round(100 * rect.getBoundingClientRect().width / whole())).join("+");
	const fill = (name) => getComputedStyle(shown(name)[0]).fill;
	const seen = [`parse=${widths("parse")} lock=${widths("lock")} differ=${fill("parse") !== fill("lock")}`];
	const plain = fill("lock");

	shown("server")[0].dispatchEvent(new MouseEvent("click", { bubbles: true }));
	seen.push(`parse=${widths("parse")} lock=${widths("lock")} client=${widths("client")}`);

	const search = document.getElementById("search");

	search.value = "LOCK$|^pars";
	search.dispatchEvent(new Event("input"));
	seen.push(`${document.getElementById("found").textContent} lit=${fill("lock") !== plain}`);

	window.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
	seen.push(`client=${widths("client")} lit=${fill("lock") !== plain}`);
	document.getElementById("details").textContent = `seen: ${seen.join(", ")}`;
}
