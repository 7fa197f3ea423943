#!/usr/bin/env bash
# The steps of run.sh that take place inside the emulated machine. Arguments: their names.
set -euo pipefail
shopt -s inherit_errexit
trap 'echo "failed: $BASH_COMMAND" >&2; journalctl -u "*failover*" -n 40 --no-pager >&2' ERR
set -E

eventually() {
    local deadline=$((SECONDS + 900))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline))
        sleep 3
    done
}

ask() {
    curl -fsS -H "Authorization: Bearer $(cat /etc/failover/token)" -X "$1" "http://127.0.0.1:9982/v1/$2" "${@:3}"
}

is_paused() {
    grep -q '^State:.T' "/proc/$(systemctl show -P MainPID etcd)/status"
}

# Its lease outlasts every step, so only the unit can have healed it.
pause_etcd() {
    eventually ask GET status
    ask PUT "faults/$1" -d '{"type":"PauseProcess","lease_ms":3600000,"params":{"service":"etcd"}}' >/dev/null
    is_paused
}

is_resumed() {
    systemctl is-active -q etcd && ! is_paused
}

installing_starts_nothing() {
    apt-get -qq install ./*.deb >install.log 2>&1
    local unit
    for unit in machine-failover.service failover-campaign.timer failover-serve.service; do
        [[ $(systemctl show -P UnitFileState "$unit") == disabled && $(systemctl show -P ActiveState "$unit") == inactive ]]
    done
}

start_etcd() {
    printf 'ETCD_%s_CLIENT_URLS=http://0.0.0.0:2379\n' LISTEN ADVERTISE >/etc/default/etcd
    systemctl -q enable --now etcd
    ssh-keyscan -T 60 -t ed25519 n1 n2 n3 2>/dev/null | tee .ssh/known_hosts >known_hosts
}

has_finished_two_tasks() {
    (($(grep -c '"event":"finished"' /var/lib/failover/latest/tasks.jsonl) >= 2)) || systemctl is-failed failover-campaign
}

the_campaign_unit_stops_with_its_verdict() {
    [[ $(systemctl show -P NextElapseUSecRealtime failover-campaign.timer) == *01:00:00* ]]
    systemctl start failover-campaign
    eventually has_finished_two_tasks
    systemctl stop failover-campaign
    [[ $(systemctl show -P Result failover-campaign) == success ]]
    jq -e '.verdict == "pass" and .tasks >= 2 and .interrupted == false' /var/lib/failover/latest/result.json >/dev/null
    [[ $(failover status /var/lib/failover/latest || true) == *PASS:* ]]
    curl -fsS http://127.0.0.1:9980/feed >feed.json
    grep -q "$(basename "$(realpath /var/lib/failover/latest)")" feed.json
}

start_the_agent() {
    mkdir -p /etc/failover
    cp agent.xml /etc/failover/machine-failover.xml
    (umask 077 && openssl rand -hex 32 >/etc/failover/token)
    systemctl -q enable --now machine-failover
}

a_killed_agent_is_healed_and_restarted() {
    pause_etcd before-the-kill
    systemctl kill --kill-whom=main --signal=KILL machine-failover
    eventually is_resumed
    eventually ask GET status
}

an_upgrade_heals() {
    pause_etcd before-the-upgrade
    dpkg -i machine-failover_*.deb >>install.log
    is_resumed
    eventually ask GET status
}

a_removal_heals() {
    pause_etcd before-the-removal
    apt-get -qq remove machine-failover >>install.log 2>&1
    is_resumed
    [[ $(systemctl show -P ActiveState machine-failover) == inactive ]]
}

# shellcheck source=tests/bench/systemd/units.sh
source units.sh

for step in "$@"; do
    "$step"
    echo "ok  ${step//_/ }"
done
