// The operations that cannot all be true, as bars that overlap where the operations did. The axis is the order
// of events: seconds and microseconds would not fit on one scale.
"use strict";

const MOST_OPERATIONS_DRAWN = 40;

/** @typedef {{call: HistoryLine, reply?: HistoryLine, from: number, to: number}} Operation */

/** @param {HistoryLine[]} lines */
function pairOperations(lines) {
    /** @type {Operation[]} */
    const operations = [];
    const open = new Map();
    lines.forEach((line, position) => {
        if (line.type === "invoke") {
            operations.push({call: line, from: position, to: lines.length});
            open.set(line.process, lastOf(operations));
        } else if (open.has(line.process)) {
            // One whose outcome is unknown may take effect at any later time.
            Object.assign(open.get(line.process), {reply: line}, line.type === "info" ? {} : {to: position});
        }
    });
    return operations;
}

/** @param {unknown} value */
function literal(value) {
    return value === null || value === undefined ? "nothing" : shortened(JSON.stringify(value), 48);
}

/** @param {Operation} operation @param {boolean} withKey */
function describeOperation({call, reply}, withKey) {
    const parts = [call.f];
    if (withKey) {
        parts.push(literal(call.key));
    }
    const sent = call.value !== null && call.value !== undefined;
    if (sent) {
        parts.push(literal(call.value));
    }
    if (!reply || reply.type === "info") {
        parts.push("→ unknown");
    } else if (reply.type === "fail") {
        parts.push("→ failed");
    } else {
        parts.push(`→ ${sent || call.f === "delete" ? "ok" : literal(reply.value)}`);
    }
    return parts.join(" ");
}

/** @param {Operation} operation @param {number} columns @param {boolean} withKey */
function drawOperation(operation, columns, withKey) {
    const {call, reply, from, to} = operation;
    const at = (/** @type {HistoryLine | undefined} */ line) =>
        line && line.time !== undefined ? (line.time / 1e9).toFixed(3) : "…";
    const who = call.final ? "final read" : `client ${call.process}${call.node ? ` on ${call.node}` : ""}`;
    const style = `operation ${reply ? reply.type : "info"} ${call.f === "read" ? "read" : "change"}`;
    const place = `margin-left:${100 * from / columns}%;width:${100 * (Math.min(to + 0.9, columns) - from) / columns}%`;
    const words = describeOperation(operation, withKey);
    return [
        html("div", {}, who, call.time !== undefined && html("small", {}, `${at(call)}–${at(reply)} s`)),
        html("div", {class: "track"}, html("div", {class: style, style: place}, words)),
    ];
}

/** @param {Witness} witness */
function drawWitness(witness) {
    const lines = witness.operations || [];
    const operations = pairOperations(lines).slice(0, MOST_OPERATIONS_DRAWN);
    const keys = new Set(operations.map(operation => JSON.stringify(operation.call.key)));
    const bars = operations.flatMap(operation => drawOperation(operation, lines.length, keys.size > 1));
    const story = witness.lines || [];
    if (bars.length === 0) {
        return html("pre", {}, story.join("\n"));
    }
    const key = keys.size === 1 && operations[0].call.key;
    return html("div", {},
        html("p", {}, story[0], Boolean(key) && html("span", {class: "faint"}, " · key ", html("code", {}, literal(key)))),
        html("div", {class: "operations"}, ...bars, html("div"), html("small", {}, "order of events →")),
        folded("In words", html("ol", {}, ...story.slice(1).map(line => html("li", {}, line)))));
}

/**
 * Of a task's findings, only the first is open.
 * @param {Finding} finding @param {number} index
 */
function drawFinding(finding, index) {
    const title = html("span", {}, badge(finding.verdict), " ", html("b", {}, finding.message));
    const body = finding.witness && drawWitness(finding.witness);
    return index > 0 && body ? folded(title, body) : html("div", {}, html("p", {}, title), body);
}
