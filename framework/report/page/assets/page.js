// Lays the page out, follows the address's #task-N, and on the live page asks for news every second.
"use strict";

const LATEST = "#latest";

/** @type {PageData} */
let data = JSON.parse(document.querySelectorAll("#data")[0].textContent || "");
let tablePage = 0;
let unreachable = false;
/**
 * What each section was last drawn from.
 * @type {Map<string, string>}
 */
const drawnFrom = new Map();

/**
 * Draws a section again only if `input` has changed, so that what the reader opened or selected stays.
 * @param {string} id @param {unknown} input @param {(width: number) => Content[]} draw
 */
function section(id, input, draw) {
    const element = document.querySelectorAll(`#${id}`)[0];
    const width = document.querySelectorAll("main")[0].clientWidth - 34;
    const source = JSON.stringify([input, width]);
    if (drawnFrom.get(id) !== source) {
        drawnFrom.set(id, source);
        element.replaceChildren();
        filled(element, {}, draw(width));
    }
}

// The one in the address; or else the first of those that decided the verdict; or none, for the latest tasks.
function chosenEpisode() {
    const named = data.episodes.find(episode => location.hash === `#task-${episode.number}`);
    if (named || location.hash === LATEST || data.live || data.result.verdict === "pass") {
        return named;
    }
    return failedEpisode() || data.episodes.find(episode => episode.verdict === data.result.verdict);
}

function failedEpisode() {
    return data.episodes.find(episode => episode.verdict !== "pass" && episode.task === data.result.failed_task);
}

/** @param {Episode | undefined} chosen @returns {Stretch} */
function stretchOf(chosen) {
    const all = data.episodes;
    const end = data.live ? data.live.now : data.latest;
    if (chosen) {
        const episodes = all.filter(episode => Math.abs(episode.number - chosen.number) <= 1);
        return {from: chosen.began, to: Math.max(chosen.ended || end, chosen.began + 1), episodes};
    }
    const episodes = all.filter(episode => episode.number > lastOf(all).number - 6);
    const from = (episodes.find(episode => episode.task) || episodes[0]).began;
    return {from, to: Math.max(end, from + 1), episodes};
}

function drawVerdict() {
    const {run, result, live} = data;
    // While a campaign runs, only a failure is final.
    const open = live && !live.report && result.verdict !== "fail" && result.verdict !== "error";
    const word = open ? (unreachable ? "ended" : "running") : result.verdict;
    const facts = [run.system, run.place, run.time && utc(run.time),
        result.seed !== null && `seed ${result.seed}`, labelsOf(result)];
    const failed = failedEpisode();
    const [headline, ...rest] = result.reason.split("\n");
    document.title = `${word.toUpperCase()} · failover${run.system ? ` · ${run.system}` : ""}`;
    document.querySelectorAll("#verdict")[0].className = open ? "" : result.verdict;
    return [
        html("p", {class: "faint"}, html("b", {}, "failover"), ` · ${facts.filter(Boolean).join(" · ")}`),
        html("h1", {}, open ? html("span", {class: "badge"}, `▸ ${word}`) : badge(result.verdict), " ",
            open && result.tasks === 0 ? "No task has finished yet" : headline),
        rest.length > 0 && html("pre", {}, rest.join("\n")),
        result.violation && html("p", {}, `Also: ${result.violation}`),
        (!live || live.report) && result.interrupted &&
            html("p", {class: "notice"}, "Interrupted: this run did not reach its end."),
        unreachable && html("p", {class: "notice"}, "The campaign no longer answers. Its verdict is in its report.html."),
        live && live.report && html("p", {}, "The campaign has ended. Its report is ", html("code", {}, live.report)),
        result.tasks > 0 && drawFigures(result),
        data.replay_failure && result.failed_task !== null && command(data.replay_failure),
        live && failed && html("p", {}, html("a", {href: `#task-${failed.number}`}, `Show task ${failed.number}, which failed`)),
    ];
}

/** @param {string} problem @param {Member[]} members @param {Fault[]} faults @param {string} [paused] */
function drawCluster(problem, members, faults, paused) {
    return [
        html("h2", {}, "Now"),
        html("p", {}, problem ? `✕ Not healthy: ${problem}` : "✓ The last health check passed"),
        paused && html("p", {class: "notice"}, `Paused ${paused}`),
        table(["Node", "Service", "State", "Faults in force"], (data.run.nodes || []).map(node => {
            const here = members.filter(member => member.node === node);
            const lines = (/** @type {string[]} */ texts) => html("div", {}, ...texts.map(text => html("div", {}, text)));
            return [node, lines(here.map(member => member.service)), lines(here.map(stateOf)),
                lines(faults.filter(fault => fault.nodes.includes(node)).map(fault => `↯ ${fault.description}`))];
        })),
    ];
}

/** @param {Episode | undefined} chosen */
function drawFindings(chosen) {
    const {verdict, witness} = data.result;
    const findings = (chosen && chosen.findings) || [];
    if (!chosen || findings.length === 0) {
        return witness && verdict !== "pass" ? [html("h2", {}, "Witness"), drawWitness(witness)] : [];
    }
    return [
        html("h2", {}, `Findings of task ${chosen.number}`),
        ...findings.map(drawFinding),
    ];
}

/** @param {Episode | undefined} chosen @param {Stretch} stretch @param {number} width */
function drawTimelineSection(chosen, stretch, width) {
    const whole = stretch.episodes[0].number <= 1;
    const eventful = stretch.episodes.some(episode => episode.task || episode.members.length > 0);
    return !eventful ? [] : [
        html("h2", {}, chosen ? `Task ${chosen.number} over time` : whole ? "The run over time" : "The latest tasks",
            chosen && data.episodes.length > 2 && html("a", {href: LATEST}, "show the latest tasks")),
        drawTimeline(stretch, data.run.nodes || [], stretch.from, width),
        html("small", {}, `From ${utc(stretch.from)}. Shaded: a fault is in force.`),
    ];
}

/** @param {Episode | undefined} chosen @param {Fault[]} faults @param {number} zero */
function drawFaults(chosen, faults, zero) {
    const plan = (chosen && chosen.plan) || [];
    return faults.length + plan.length === 0 ? [] : [
        html("h2", {}, "Faults and their evidence"),
        ...faults.map(fault => drawFault(fault, zero)),
        plan.length > 0 && folded("The plan", html("pre", {}, plan.join("\n"))),
        chosen && data.replay && replayOf(data.replay, chosen.task, chosen.replay_from),
    ];
}

/** @param {number[]} detailed @param {number} width */
function drawTasks(detailed, width) {
    const {rows, result} = data;
    const turnTo = (/** @type {number} */ page) => {
        tablePage = page;
        drawPage();
    };
    return rows.length === 0 ? [] : [
        html("h2", {}, rows.length < result.tasks ? `${amount(rows.length)} of ${amount(result.tasks)} tasks` : "Tasks"),
        rows.length > 6 && drawStrip(rows, width),
        drawTaskTable(rows, detailed, tablePage, turnTo),
    ];
}

/** @param {Coverage} coverage */
function drawCoverage({summary, columns, rows, triple_rows: triples}) {
    const cell = (/** @type {number | null} */ tasks) =>
        tasks === 0 ? html("span", {class: "gap", title: "not covered"}, "○") : tasks !== null && amount(tasks);
    const line = (/** @type {CoverageRow} */ row) =>
        [html("div", {class: "story"}, row.first, html("small", {}, row.when)), ...row.tasks.map(cell)];
    return [
        html("h2", {}, "Coverage"),
        html("p", {}, summary),
        folded("Each pair of faults",
            html("small", {}, "Tasks in which the column's fault followed the row's. ○: not covered. Blank: does not apply."),
            table(["First fault", ...columns], rows.map(line))),
        triples !== undefined && triples.length > 0 && folded("Triples of faults",
            html("small", {}, "Tasks in which the column's fault followed the row's two. Rows with none are left out."),
            table(["First two faults", ...columns], triples.map(line))),
    ];
}

function drawLogs() {
    const {logs, notes} = data;
    const failed = failedEpisode();
    const files = logs ? logs.files : [];
    const timely = logs && failed && failed.ended && logs.taken - failed.ended < 2000;
    return files.length + notes.length === 0 ? [] : [
        html("h2", {}, failed && timely ? `Logs, up to the end of task ${failed.number}` : "The ends of the logs"),
        ...files.map(file => folded(file.name, html("pre", {}, file.text))),
        notes.length > 0 && folded(`The campaign's notes (${notes.length})`,
            html("pre", {}, notes.map(note => `${utc(note.time)}  ${note.message}`).join("\n"))),
    ];
}

function drawPage() {
    const {result, rows, episodes, live} = data;
    const chosen = chosenEpisode();
    section("verdict", [result, data.run, unreachable, live && live.report], drawVerdict);
    section("witness", [chosen && chosen.number, chosen && chosen.findings, result.witness], () => drawFindings(chosen));
    if (episodes.length > 0) {
        const current = lastOf(episodes);
        const members = current.members.length > 0 ? lastOf(current.members).members : [];
        const inForce = current.faults.filter(fault => !fault.healed);
        section("cluster", [live && [live.problem, live.report], members, inForce, unreachable, current.paused],
            () => live && !live.report && !unreachable ? drawCluster(live.problem, members, inForce, current.paused) : []);
        const stretch = stretchOf(chosen);
        const faults = (chosen ? [chosen] : stretch.episodes).flatMap(episode => episode.faults);
        section("timeline", [stretch, chosen && chosen.number], width => drawTimelineSection(chosen, stretch, width));
        section("faults", [faults, chosen && chosen.number, stretch.from], () => drawFaults(chosen, faults, stretch.from));
    }
    const detailed = episodes.map(episode => episode.number);
    section("tasks", [result.tasks, detailed, tablePage], width => drawTasks(detailed, width));
    section("recovery", result.by_task, () => drawRecovery(result));
    section("actions", result.by_action, () => Object.keys(result.by_action).length === 0 ? [] :
        [html("h2", {}, "By action"), drawActionTable(result.by_action)]);
    section("coverage", data.coverage, () => data.coverage ? drawCoverage(data.coverage) : []);
    section("logs", [data.notes, rows.length > 0], drawLogs);
    section("configuration", data.properties, () => [
        html("h2", {}, "Configuration"), table(["Property", "Value"], Object.entries(data.properties)),
    ]);
}

async function poll() {
    try {
        // Built on the origin, because a page opened with a password in its address may not fetch relative to it.
        const response = await fetch(new URL("state", location.origin + location.pathname).href);
        data = await response.json();
        unreachable = false;
    } catch (error) {
        unreachable = true;
    }
    drawPage();
    // After the end, the address may serve another campaign.
    if (!(data.live && data.live.report)) {
        setTimeout(poll, unreachable ? 5000 : 1000);
    }
}

addEventListener("resize", drawPage);
addEventListener("hashchange", () => {
    drawPage();
    document.querySelectorAll("#witness:not(:empty), #timeline")[0].scrollIntoView();
});
drawPage();
if (data.live && !data.live.report) {
    setTimeout(poll, 1000);
}
