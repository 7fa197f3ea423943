// Lays a run's page out, follows the address's #task-N, and on the live page takes in the campaign's news.
"use strict";

/** @type {PageData} */
let data = JSON.parse(elementWithId("data").textContent || "");
let tablePage = 0;
const connection = data.live && !data.live.report ? new Connection(data.live.id, takeNews) : undefined;

/** @param {PageData} [news] */
function takeNews(news) {
    if (news) {
        // The campaign forgets old tasks, but the one that is being read stays.
        const chosen = data.episodes.find(episode => String(episode.number) === chosenNumber(data));
        if (chosen && !news.episodes.some(episode => episode.number === chosen.number)) {
            news.episodes = [...news.episodes, chosen].sort((first, second) => first.number - second.number);
            news.rows = [...new Map([...data.rows.filter(row => row.number === chosen.number), ...news.rows]
                .map(row => [row.number, row])).values()].sort((first, second) => first.number - second.number);
        }
        data = news;
    }
    drawPage();
}

// A report that is opened as a file can tell that it is no longer where its replay commands point.
function drawMoveNotice() {
    const folder = decodeURIComponent(location.pathname).replace(/\/[^/]*$/, "");
    const {dir} = data.run;
    return location.protocol === "file:" && dir && folder !== dir && !folder.endsWith("/latest") &&
        html("p", {class: "notice"}, "This report was written in ", html("code", {}, dir),
            ", and its replay commands need that directory. If it has been moved, ",
            html("code", {}, "failover report NEW_DIRECTORY"), " brings them up to date.");
}

/** @param {boolean} running @param {boolean} lost */
function drawHeadline(running, lost) {
    const {run, result} = data;
    const [reason] = result.reason.split("\n");
    // While a campaign runs, only a failure is final.
    const final = !running || result.verdict === "fail" || result.verdict === "error";
    const outcome = result.interrupted && result.verdict === "pass" ? "interrupted" : result.verdict;
    const [style, word] = final ? [outcome, outcome] : lost ? ["lost", "connection lost"] : ["", "running"];
    document.title = [word.toUpperCase(), run.name, "failover"].filter(Boolean).join(" · ");
    elementWithId("verdict").className = style;
    return final ? html("h1", {}, badge(outcome), " ", reason) :
        html("h1", {}, html("span", {class: `badge ${style}`}, `${lost ? "?" : "▸"} ${word}`), " ",
            lost ? "The verdict is unknown" : result.tasks === 0 ? "No task has finished yet" : `So far, ${reason}`);
}

/** @param {boolean} running @param {boolean} lost */
function drawVerdict(running, lost) {
    const {run, result, live, not_passed: notPassed} = data;
    const facts = [run.system, run.place, run.time && utc(run.time),
        result.seed !== null && `seed ${result.seed}`, labelsOf(result)];
    const failed = failedEpisode(data);
    const rest = result.reason.split("\n").slice(1);
    return [
        html("p", {class: "faint"}, html("b", {}, "failover"), " · ", run.name && html("b", {class: "name"}, `${run.name} · `),
            facts.filter(Boolean).join(" · ")),
        drawHeadline(running, lost),
        rest.length > 0 && html("pre", {}, rest.join("\n")),
        result.violation && html("p", {class: "also"}, `Also: ${result.violation}`),
        run.original && html("p", {class: "original"}, replayBadge(), " of ", html("code", {}, run.original.dir)),
        !running && result.interrupted && html("p", {class: "notice"}, "Interrupted: this run did not reach its end."),
        connection && lost && drawLoss(connection, run.dir),
        running && !lost && drawProgress(lastOf(data.episodes)),
        live && live.report && html("p", {}, "The campaign has ended. Its report is ", html("code", {}, live.report)),
        result.tasks > 0 && drawFigures(result, (notPassed.fail || 0) + (notPassed.error || 0)),
        data.replay_failure && command(failed ? `Replay task ${failed.number}` : "Replay the failure", data.replay_failure),
        drawMoveNotice(),
        failed && chosenNumber(data) !== String(failed.number) && html("p", {class: "onward"},
            taskLink(failed.number, `Show task ${failed.number}, ${result.between_tasks ? "after which it" : "which"} failed`)),
    ];
}

/** @param {string} chosen @param {number} width */
function drawTasks(chosen, width) {
    const {rows, result} = data;
    const turnTo = (/** @type {number} */ page) => {
        tablePage = page;
        drawPage();
    };
    return rows.length === 0 ? [] : [
        html("h2", {}, rows.length < result.tasks ? `${amount(rows.length)} of ${amount(result.tasks)} tasks` : "Tasks"),
        rows.length > 6 && drawStrip(rows, width),
        drawTaskTable(rows, chosen, tablePage, turnTo),
    ];
}

function drawPage() {
    const {run, result, episodes, live} = data;
    const running = Boolean(live && !live.report);
    const lost = Boolean(connection && connection.lost);
    const width = document.querySelectorAll("main")[0].clientWidth - 34;
    const asked = chosenNumber(data);
    const chosen = episodes.find(episode => episode.task && String(episode.number) === asked);
    // No other task's details may stand under the number of one that the page does not have.
    const stretch = episodes.length > 0 && (chosen || !asked) && stretchOf(data, chosen);
    section("verdict", drawVerdict(running, lost));
    section("cluster", live && running && episodes.length > 0 ?
        drawCluster(lastOf(episodes), run.nodes || [], live.problem, lost) : []);
    section("witness", drawFindings(data, asked, chosen), asked);
    section("timeline", stretch ? drawTimelineSection(data, chosen, stretch, width) : [], asked);
    section("faults", stretch ? drawFaults(chosen, stretch) : [], asked);
    section("logs", stretch ? drawTaskLogs(chosen || lastOf(episodes), drawPage) : [], asked);
    section("tasks", drawTasks(asked, width));
    section("recovery", drawRecovery(result));
    section("actions", Object.keys(result.by_action).length === 0 ? [] :
        [html("h2", {}, "By action"), drawActionTable(result.by_action)]);
    section("coverage", data.coverage ? drawCoverage(data.coverage) : []);
    section("ends", drawEndsOfLogs(data, failedEpisode(data)));
    section("configuration", [html("h2", {}, "Configuration"), table(["Property", "Value"], Object.entries(data.properties))]);
}

function followAddress() {
    drawPage();
    scrollLogsToFault();
    if (location.hash) {
        document.querySelectorAll("#witness:not(:empty), #timeline")[0].scrollIntoView();
    }
}

addEventListener("resize", drawPage);
addEventListener("hashchange", followAddress);
followAddress();
