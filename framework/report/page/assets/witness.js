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
    if (call.f === "txn" && call.line !== undefined) {
        const ending = !reply || reply.type === "info" ? "unknown" : reply.type === "fail" ? "failed" : "ok";
        return `T${call.line}: ${describeSteps(reply || call).join("; ")} → ${ending}`;
    }
    const parts = [call.f];
    if (withKey) {
        parts.push(literal(call.key));
    }
    // An answer that is not its request's echo, as a transaction's is, says more than the request.
    const answered = reply && reply.type === "ok" && JSON.stringify(reply.value) !== JSON.stringify(call.value);
    const sent = call.value !== null && call.value !== undefined && !(answered && reply.value !== null);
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

/** @param {HistoryLine} line */
function describeSteps(line) {
    const steps = Array.isArray(line.value) ? line.value : [];
    return steps.map(([step, list, value]) =>
        step === "r" ? `read list ${literal(list)} → ${literal(value)}` : `append ${literal(value)} to list ${literal(list)}`);
}

/**
 * Each transaction stands above the next, and a line at the side leads from the last back to the first.
 * @param {CycleEdge[]} cycle @param {Operation[]} operations
 */
function drawCycle(cycle, operations) {
    const rows = cycle.flatMap(edge => {
        const operation = operations.find(one => one.call.line === edge.from);
        const steps = operation ? describeSteps(operation.call).join("; ") : "";
        return [
            html("div", {class: "operation"}, html("b", {}, `T${edge.from}`), ` ${steps}`),
            html("div", {class: "edge"}, html("b", {}, `↓ ${edge.type}`), html("span", {}, edge.reason)),
        ];
    });
    const closed = lastOf(cycle).to === cycle[0].from;
    return html("div", {class: "cycle"}, ...rows, html("small", {}, closed ? `back to T${cycle[0].from}` : "and so on"));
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
        witness.cycle && drawCycle(witness.cycle, operations),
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
