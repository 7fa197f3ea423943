// Building blocks. Text reaches the document only as text nodes and attribute values, never as markup.
"use strict";

const VERDICT_MARKS = {pass: "✓", inconclusive: "?", fail: "✕", error: "!", interrupted: "■"};

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {Content[]} children
 */
function filled(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        element.setAttribute(name, String(value));
    }
    for (const child of children) {
        if (child) {
            element.append(child);
        }
    }
    return element;
}

/** @type {(name: string, attributes?: Record<string, string | number>, ...children: Content[]) => HTMLElement} */
const html = (name, attributes = {}, ...children) => filled(document.createElement(name), attributes, children);

/** @type {(name: string, attributes?: Record<string, string | number>, ...children: Content[]) => SVGElement} */
const svg = (name, attributes = {}, ...children) =>
    filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

/** @param {string} id */
function elementWithId(id) {
    return document.querySelectorAll(`#${id}`)[0];
}

/**
 * Names an item of a list, so that the live page knows it again when the list has changed.
 * @template {Element} E
 * @param {string} key @param {E} element
 */
function keyed(key, element) {
    return filled(element, {"data-key": key}, []);
}

/** @param {Verdict | "interrupted"} verdict */
function badge(verdict) {
    return html("span", {class: `badge ${verdict}`}, `${VERDICT_MARKS[verdict]} ${verdict}`);
}

function replayBadge() {
    return html("span", {class: "badge replay"}, "↻ replay");
}

/** @param {string} label @param {(event: Event) => void} action */
function button(label, action) {
    return Object.assign(html("button", {type: "button"}, label), {onclick: action});
}

/**
 * Selects the command in which the event happened.
 * @param {Event} event
 */
function selectCommand({currentTarget}) {
    const code = currentTarget instanceof Element && currentTarget.parentElement?.querySelector("code");
    if (code) {
        getSelection()?.selectAllChildren(code);
    }
}

/** @param {string} label @param {string} text */
function command(label, text) {
    const code = html("code", {tabindex: 0}, text);
    code.addEventListener("focus", selectCommand);
    const copy = button("Copy", event => {
        selectCommand(event);
        // navigator.clipboard is missing from a page that another machine serves by plain HTTP.
        document.execCommand("copy");
    });
    return html("p", {class: "command"}, html("span", {}, label), code, copy);
}

/**
 * @param {string} label @param {string} replay @param {number | undefined} task
 * @param {number | null | undefined} from the earlier task whose lasting damage may be the cause
 */
function replayOf(label, replay, task, from) {
    return command(label, `${replay}${from ? ` --from ${from}` : ""} --task ${task}`);
}

/**
 * On a phone each row becomes a block, in which every cell but the first shows its heading. A row is known by its first cell.
 * @param {string[]} headings @param {Content[][]} rows
 */
function table(headings, rows) {
    const head = html("tr", {}, ...headings.map(heading => html("th", {scope: "col"}, heading)));
    const body = rows.map(contents => {
        const cells = contents.map((content, at) => html("td", at > 0 ? {"data-label": headings[at]} : {}, content));
        return keyed(cells[0].textContent || "", html("tr", {}, ...cells));
    });
    return html("div", {class: "scroll", "data-label": headings[0]},
        html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)));
}

/** @param {Content} summary @param {Content[]} children */
function folded(summary, ...children) {
    return html("details", {}, html("summary", {}, summary), ...children);
}

/** @param {number} value */
function amount(value) {
    return value.toLocaleString("en", Math.abs(value) < 100 ? {maximumSignificantDigits: 3} : {maximumFractionDigits: 0});
}

/** @param {number} count @param {string} plural */
function nounFor(count, plural) {
    return count === 1 ? plural.slice(0, -1) : plural;
}

/** @param {number} count @param {string} plural */
function counted(count, plural) {
    return `${amount(count)} ${nounFor(count, plural)}`;
}

/** @param {number | undefined} milliseconds */
function seconds(milliseconds) {
    if (typeof milliseconds !== "number") {
        return "–";
    }
    return `${(milliseconds / 1000).toFixed(milliseconds < 10000 ? 2 : 1)}\u00a0s`;
}

/** @param {number} time */
function utc(time) {
    return `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/** @param {string} text @param {number} length */
function shortened(text, length) {
    return text.length <= length ? text : `${text.slice(0, Math.max(length - 1, 0))}…`;
}

/**
 * The least of 1, 2, 5, 10, 20... that is at least `value`.
 * @param {number} value
 */
function roundedUp(value) {
    const power = 10 ** Math.floor(Math.log10(value));
    return power * ([1, 2, 5].find(step => step * power >= value) || 10);
}

/**
 * A round number a little above `value`, for the top of a chart.
 * @param {number} value
 */
function ceilingOf(value) {
    const step = roundedUp(value / 6);
    return Math.ceil(value / step) * step;
}

/** @template T @param {T[]} items */
function lastOf(items) {
    return items[items.length - 1];
}
