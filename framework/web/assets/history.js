// Lays out the history's three pages: a period, a run and a task.
"use strict";

const IN_SECONDS = {unit: "s", scale: 0.001};
const NEW_LEADER = {
    figure: "new_leader_ms", name: "new leader", meaning: "the time from the first fault until another leader", ...IN_SECONDS,
};
/** @type {Trend[]} */
const ACTION_TRENDS = [
    {by: "trends", figure: "longest_outage_ms", name: "outage", meaning: "a task's longest gap between successes",
        ...IN_SECONDS},
    {by: "trends", ...NEW_LEADER},
    {by: "trends", figure: "converge_ms", name: "converged",
        meaning: "the time from the last heal until the cluster was healthy", ...IN_SECONDS},
];
/** @type {Trend[]} */
const TASK_TRENDS = [
    {by: "by_task", figure: "rto_ms", name: "RTO", meaning: "the longest gap between writes that lasted", ...IN_SECONDS},
    {by: "by_task", figure: "rpo_ms", name: "RPO", meaning: "the time from the first lost write to the last", ...IN_SECONDS},
    {by: "by_task", ...NEW_LEADER},
    {by: "by_task", figure: "p99_ms", name: "p99", meaning: "the load's p99 in a task", unit: "ms", scale: 1},
    {by: "by_task", figure: "error_ratio", name: "errors", meaning: "the share of the load that failed", unit: "%", scale: 100},
];

/** @type {View} */
const view = JSON.parse(document.querySelectorAll("#data")[0].textContent || "");
const main = document.querySelectorAll("main")[0];
/**
 * A chart can be drawn only once its canvas is in the document.
 * @type {(() => Chart)[]}
 */
let plots = [];

/** @param {string} label @param {string} size @param {(canvas: HTMLElement) => Chart} draw */
function plot(label, size, draw) {
    const canvas = html("canvas", {role: "img", "aria-label": label});
    plots.push(() => draw(canvas));
    return html("div", {class: `plot ${size}`}, canvas);
}

/** @param {Content[]} steps */
function trail(...steps) {
    return html("p", {class: "faint"}, html("b", {}, "failover"), " · ", html("a", {href: "./"}, "history"),
        ...steps.flatMap(step => [" › ", step]));
}

/** @param {string} span */
function spanName(span) {
    return span === "all" ? "All time" : `Last ${span}`;
}

/** @param {SpanTotals} totals */
function runsNotPassed(totals) {
    return `${amount(totals.runs_not_passed)} of ${counted(totals.runs, "runs")} did not pass`;
}

/** @param {PeriodView} period */
function drawTiles({spans, span, subject}) {
    return html("nav", {class: "tiles"}, ...spans.map(totals =>
        html("a", {href: address("./", {span: totals.name, subject}), ...(totals.name === span && {"aria-current": "true"})},
            html("small", {}, spanName(totals.name)),
            totals.runs_not_passed > 0 && html("div", {class: "failures"}, `✕ ${runsNotPassed(totals)}`),
            html("div", {}, html("b", {}, amount(totals.tasks)), ` ${nounFor(totals.tasks, "tasks")}`),
            html("div", {}, failureCount(totals.failed_tasks)),
            html("div", {}, counted(totals.actions, "actions")),
            html("div", {}, failureCount(totals.failed_actions)))));
}

/** @param {PeriodView} period */
function drawCounts(period) {
    const chart = (/** @type {Counted} */ what, /** @type {string} */ title, /** @type {number} */ failed) =>
        html("div", {id: `${what}-chart`},
            html("h2", {}, `${title} by ${period.unit}`,
                html("small", {}, `${counted(period.totals[what], what)}, `, failureCount(failed))),
            plot(`${title} by ${period.unit}; the table below has the figures`, "", canvas => plotCounts(canvas, period, what)));
    return html("section", {id: "counts"},
        html("div", {class: "pair"},
            chart("tasks", "Tasks", period.totals.failed_tasks), chart("actions", "Actions", period.totals.failed_actions)),
        html("small", {}, `Choose a bar to open that ${period.unit}. `,
            "✕ marks failures; a failed action was not proven or not healed."),
        folded("As a table", table(["Period, UTC", "Tasks", "Failed", "Actions", "Failed"],
            period.bars.filter(bar => bar.tasks > 0).map(bar => [
                html("a", {href: barLink(period, bar)}, periodName(bar)),
                ...[bar.tasks, bar.failed_tasks, bar.actions, bar.failed_actions].map(amount),
            ]))));
}

/**
 * @param {PeriodView} period @param {Trend[]} trends
 * @param {{id: string, key: string, title: string, scope: string}} section `key` chooses the figure in the query.
 */
function drawTrends(period, trends, {id, key, title, scope}) {
    const measured = trends.filter(trend => trendTypes(period, trend).length > 0);
    const shown = measured.find(trend => trend.figure === new URLSearchParams(location.search).get(key)) || measured[0];
    if (!shown) {
        return null;
    }
    const types = trendTypes(period, shown).sort();
    const cell = (/** @type {ReturnType<trendIn>} */ trend) =>
        trend ? `${inUnit(trend.mean, shown)} / ${inUnit(trend.max, shown)} (${amount(trend.count)})` : "–";
    return html("section", {id},
        html("h2", {}, title, choices(measured.map(trend => [trend.name, here({[key]: trend.figure}, id), trend === shown]))),
        plot(`${title}; the table below has the figures`, "tall", canvas => plotTrends(canvas, period, shown)),
        html("small", {}, `Each ${period.unit}'s mean of ${shown.meaning}, over ${scope}.`),
        folded("As a table", table(["Mean / worst (samples)", ...types], period.bars.filter(bar => bar.tasks > 0).map(bar =>
            [periodName(bar), ...types.map(type => cell(trendIn(bar, type, shown)))]))));
}

/** @param {PeriodView} period */
function drawPeriod(period) {
    const {totals, subjects, subject, span} = period;
    const title = span ? spanName(span) : periodName(period);
    const scope = span ? {span} : {from: period.from, to: period.to};
    document.title = `${title} · failover`;
    return [
        html("header", {},
            trail(`${periodName(period)}, UTC`),
            html("div", {class: "top"},
                html("h1", {}, `${title}: `, totals.runs_not_passed > 0 && `${runsNotPassed(totals)}; `,
                    totals.tasks === 0 ? "no tasks" :
                        `${amount(totals.failed_tasks)} of ${counted(totals.tasks, "tasks")} failed`),
                subjects.length > 1 && choices(["", ...subjects].map(name =>
                    [name || "everything", address("./", {...scope, subject: name}), name === subject]))),
            subjects.length === 0 && html("p", {}, "Nothing has been recorded yet. Runs appear here as they begin."),
            drawTiles(period)),
        totals.tasks > 0 && period.bars.length > 1 && drawCounts(period),
        period.bars.length > 1 && drawTrends(period, TASK_TRENDS,
            {id: "task-trends", key: "task_figure", title: "By task and role", scope: "the tasks of that name and role"}),
        period.bars.length > 1 && drawTrends(period, ACTION_TRENDS,
            {id: "trends", key: "figure", title: "Failover time by action", scope: "the tasks with that action"}),
        drawRunList(period.runs),
        totals.tasks > 0 && drawTaskList(period.tasks, subjects.length > 1 && !subject),
    ];
}

/** @param {StoredRun} run */
function runTrail(run) {
    return [html("a", {href: address("./", {subject: run.subject})}, run.subject),
        html("a", {href: address("run", {run: run.id})}, `run of ${utc(run.began)}`)];
}

/** @param {RunView | TaskView} page */
function whereabouts({run, has_report: hasReport}) {
    return html("p", {class: "faint"},
        hasReport && html("a", {href: address("report", {run: run.id})}, "The run's full report"), hasReport && " · ",
        `on ${run.host}, in `, html("code", {}, run.dir), run.source && ` · collected from ${run.source}`,
        labelsOf(run.result) && ` · ${labelsOf(run.result)}`);
}

/** @param {RunView} page */
function drawRun(page) {
    const {run} = page;
    const {result} = run;
    document.title = `Run of ${utc(run.began)} · failover`;
    return [
        html("header", {class: run.state === "finished" || result.failed_task ? result.verdict : ""},
            trail(...runTrail(run)),
            html("h1", {}, runBadge(run), " ", runReason(run)),
            result.violation && html("p", {}, `Also: ${result.violation}`),
            run.state === "interrupted" && html("p", {class: "notice"}, "Interrupted: this run did not reach its end."),
            run.state === "running" && html("p", {class: "notice"}, `Running when last heard of, at ${utc(run.latest)}.`),
            drawFigures(result),
            result.failed_task !== null && (run.replay_failure ? command(run.replay_failure) :
                replayOf(run.replay, result.failed_task, result.replay_from)),
            whereabouts(page)),
        result.witness && html("section", {}, html("h2", {}, "Witness"), drawWitness(result.witness)),
        drawTaskList(page.tasks, false),
        typeof result.rto_ms === "number" && html("section", {}, ...drawRecovery(result)),
        Object.keys(result.by_action).length > 0 &&
            html("section", {}, html("h2", {}, "By action"), drawActionTable(result.by_action)),
    ];
}

/** @param {TaskView} page */
function drawTask(page) {
    const {run, task, episode} = page;
    const findings = episode.findings || [];
    const neighbour = (/** @type {number} */ time, /** @type {string} */ label) =>
        time > 0 && html("a", {href: address("task", {run: run.id, task: time})}, label);
    const stretch = {from: task.began, to: Math.max(task.ended, task.began + 1), episodes: [episode]};
    const story = task.faults || task.name;
    document.title = `Task ${task.number} · failover`;
    return [
        html("header", {class: task.verdict},
            trail(...runTrail(run), `task ${task.number}`),
            html("h1", {}, badge(task.verdict), " ",
                task.message && task.faults ? `${task.message} after ${story}` : task.message || story),
            figureRow([[seconds(task.longest_outage_ms), "longest outage"], [seconds(task.new_leader_ms), "new leader"],
                [seconds(task.converge_ms), "converged"], [seconds(task.rto_ms), "RTO"], [seconds(task.rpo_ms), "RPO"]]),
            replayOf(run.replay, task.task, task.replay_from),
            whereabouts(page)),
        findings.length > 0 && html("section", {id: "witness"}, html("h2", {}, "Findings"), ...findings.map(drawFinding)),
        html("section", {},
            html("h2", {}, `Task ${task.number} over time`),
            drawTimeline(stretch, run.nodes, task.began, main.clientWidth - 34),
            html("small", {}, `From ${utc(task.began)}. Shaded: a fault is in force.`)),
        html("section", {},
            html("h2", {}, "Faults and their evidence"),
            ...episode.faults.map(fault => drawFault(fault, task.began)),
            episode.plan && folded("The plan", html("pre", {}, episode.plan.join("\n")))),
        html("p", {class: "pager"}, neighbour(page.previous, "← Previous task"), neighbour(page.next, "Next task →")),
    ];
}

function drawHistory() {
    Object.values(Chart.instances).forEach(chart => chart.destroy());
    Object.assign(Chart.defaults, {color: colour("faint"), borderColor: colour("rule"), animation: false});
    Chart.defaults.font.family = "system-ui, sans-serif";
    plots = [];
    main.replaceChildren();
    filled(main, {}, view.page === "period" ? drawPeriod(view) : view.page === "run" ? drawRun(view) : drawTask(view));
    plots.forEach(draw => draw());
}

let drawnWidth = innerWidth;
addEventListener("resize", () => {
    // A phone's height changes as it scrolls, which must not close what the reader has opened.
    if (drawnWidth !== innerWidth) {
        drawnWidth = innerWidth;
        drawHistory();
    }
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawHistory);
drawHistory();
