// Links, and the tables of runs and tasks.
"use strict";

/** @param {string} path @param {Query} query */
function address(path, query) {
    const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
    return `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/**
 * This page with some of its query changed, at one of its sections.
 * @param {Query} changes @param {string} id
 */
function here(changes, id) {
    return `${address("", {...Object.fromEntries(new URLSearchParams(location.search)), ...changes})}#${id}`;
}

/** @param {[label: string, href: string, current: boolean][]} options */
function choices(options) {
    return html("span", {class: "choices"},
        ...options.map(([label, href, current]) => html("a", current ? {href, "aria-current": "true"} : {href}, label)));
}

/** @param {number} count @param {Counted | "runs"} what */
function nounFor(count, what) {
    return count === 1 ? what.slice(0, -1) : what;
}

/** @param {number} count @param {Counted | "runs"} what */
function counted(count, what) {
    return `${amount(count)} ${nounFor(count, what)}`;
}

/** @param {number} count */
function failureCount(count) {
    return count > 0 ? html("span", {class: "failures"}, `✕ ${amount(count)} failed`) :
        html("span", {class: "faint"}, "none failed");
}

/**
 * Until a run has finished, only a failure is final.
 * @param {StoredRun} run
 */
function runBadge({state, result}) {
    if (state === "finished" || result.verdict === "fail" || result.verdict === "error") {
        return badge(result.verdict);
    }
    return html("span", {class: `badge ${state}`}, `${state === "running" ? "▸" : "■"} ${state}`);
}

/** @param {StoredRun} run */
function runReason({state, result}) {
    return state === "running" && result.tasks === 0 ? "No task has finished yet" : result.reason.split("\n")[0];
}

/** @param {string} href @param {number} time */
function timeLink(href, time) {
    return html("a", {href, class: "when"}, utc(time).replace(" UTC", ""));
}

/** @param {string} id @param {Query | undefined} older @param {Query} newest */
function pager(id, older, newest) {
    const paged = Object.keys(newest).some(name => new URLSearchParams(location.search).has(name));
    return (paged || older) && html("p", {class: "pager"},
        paged && html("a", {href: here(newest, id)}, "Newest"), older && html("a", {href: here(older, id)}, "Older"));
}

/** @param {PeriodView["runs"]} runs */
function drawRunList({rows, older}) {
    return rows.length > 0 && html("section", {id: "runs", class: "listing"},
        html("h2", {}, "Runs"),
        table(["Began, UTC", "Verdict", "Why", "Tasks"], rows.map(run => [
            timeLink(address("run", {run: run.id}), run.began),
            runBadge(run),
            html("div", {class: "story"}, runReason(run),
                html("small", {}, [run.subject, `on ${run.host}`, labelsOf(run.result)].filter(Boolean).join(" · "))),
            html("div", {}, amount(run.result.tasks), html("small", {},
                run.result.failed_tasks === 0 && run.result.failed_task ? html("span", {class: "failures"}, "✕ between tasks") :
                    failureCount(run.result.failed_tasks))),
        ])),
        pager("runs", older, {runs: undefined}));
}

/** @param {TaskList} tasks @param {boolean} withSubject */
function drawTaskList({rows, older, only_failed: onlyFailed}, withSubject) {
    const newest = {before: undefined, sequence: undefined};
    const remark = (/** @type {StoredTask} */ task) => [withSubject && task.subject, task.message].filter(Boolean).join(" · ");
    return html("section", {id: "tasks", class: "listing"},
        html("h2", {}, onlyFailed ? "Failed tasks" : "Tasks", choices([
            ["failed", here({...newest, tasks: "failed"}, "tasks"), onlyFailed],
            ["all", here({...newest, tasks: "all"}, "tasks"), !onlyFailed],
        ])),
        rows.length === 0 ? html("p", {class: "faint"}, "None.") :
            table(["Began, UTC", "Verdict", "What happened", "Outage", "New leader"], rows.map(task => [
                timeLink(address("task", {run: task.run, task: task.task}), task.task),
                badge(task.verdict),
                html("div", {class: "story"}, task.faults || task.name, html("small", {}, remark(task))),
                seconds(task.longest_outage_ms),
                seconds(task.new_leader_ms),
            ])),
        pager("tasks", older, newest));
}
