#!/usr/bin/env bash
# The steps of guest.sh that try process faults on units. They leave the agent's last answer in answer.json.

# fault ID TYPE SERVICE [JQ-CONDITION]
fault() {
    ask PUT "faults/$1" -d "{\"type\":\"$2\",\"lease_ms\":3600000,\"params\":{\"service\":\"$3\"}}" >answer.json
    answer_meets "${4:-.proven}"
}

# heal ID [JQ-CONDITION]
heal() {
    ask DELETE "faults/$1" >answer.json
    answer_meets ".proven and (${2:-true})"
}

answer_meets() {
    printf '    %s\n' "$(<answer.json)"
    jq -e "$1" answer.json >/dev/null
}

has_state() {
    [[ $(systemctl show -P ActiveState "$1") == "$2" ]]
}

is_frozen() {
    grep -q '^State:.T' "/proc/$1/status"
}

has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

postmaster() {
    eventually psql -h 127.0.0.1 -U postgres -c 'create temp table t ()'
    head -1 /var/lib/postgresql/data/postmaster.pid
}

write_units() {
    cat >/etc/patroni/config.yml <<'TEXT'
scope: bench
name: guest
restapi: {listen: "127.0.0.1:8008", connect_address: "10.0.2.15:8008"}
etcd3: {host: "127.0.0.1:2379"}
bootstrap: {dcs: {ttl: 600, loop_wait: 5, retry_timeout: 120}}
postgresql:
  listen: 127.0.0.1:5432
  connect_address: 10.0.2.15:5432
  data_dir: /var/lib/postgresql/data
  bin_dir: /usr/lib/postgresql/15/bin
  pgpass: /var/lib/postgresql/pgpass
  authentication: {superuser: {username: postgres}, replication: {username: replicator, password: x}}
TEXT
    local units=/etc/systemd/system
    # The start limit's interval is long, so that the emulator is fast enough to trip it.
    printf '[Unit]\nStartLimitIntervalSec=1h\n[Service]\nExecStart=sleep infinity\nRestart=always\n' >$units/restarting.service
    printf '[Service]\nType=forking\nGuessMainPID=no\nDelegate=yes\nExecStart=setsid -f sleep infinity\n' >$units/no-main.service
    printf '[Socket]\nListenStream=7000\n' >$units/activated.socket
    printf '[Service]\nExecStart=sleep infinity\n' >$units/activated.service
    systemctl daemon-reload
    systemctl start restarting no-main activated.socket activated
    cp units.xml /etc/failover/machine-failover.xml
    systemctl restart machine-failover
    eventually ask GET faults
}

a_kill_holds_down_a_unit_with_restart() {
    fault held KillProcess restarting
    sleep 5
    has_state restarting inactive
    heal held '.evidence | .started_by_agent and (has("in_force_ms") | not)'
    eventually has_state restarting active
}

a_supervised_unit_reports_its_true_time_down() {
    fault early KillProcess supervised
    sleep 15
    has_state restarting active
    heal early '.evidence.in_force_ms | . != null and . < 10000'
}

# The limit is five starts.
has_started_past_the_limit() {
    systemctl show -P InvocationID restarting >>runs.txt
    (($(sort -u runs.txt | grep -c .) > 6))
}

a_crash_loop_goes_on_past_the_start_limit() {
    local service
    for service in restarting supervised; do
        : >runs.txt
        fault "loop-$service" CrashLoop "$service"
        eventually has_started_past_the_limit
        heal "loop-$service" '.evidence.kills >= 5'
        eventually has_state restarting active
    done
}

crash_and_see_it_failed() {
    systemctl kill --signal=KILL restarting || true
    has_state restarting failed
}

a_unit_that_tripped_its_start_limit_is_started() {
    fault tripped KillProcess supervised
    eventually crash_and_see_it_failed
    heal tripped .evidence.started_by_agent
    eventually has_state restarting active
}

a_unit_without_a_main_process_is_hit_in_its_subgroup() {
    local group=/sys/fs/cgroup/system.slice/no-main.service pid
    [[ -d $group ]] || group=/sys/fs/cgroup/systemd/system.slice/no-main.service
    [[ $(systemctl show -P MainPID no-main) == 0 ]]
    pid=$(<"$group/cgroup.procs")
    mkdir "$group/inner"
    echo "$pid" >"$group/inner/cgroup.procs"
    fault no-main KillProcess no-main
    has_ended "$pid"
    heal no-main
}

a_socket_that_systemd_holds_is_no_missed_server() {
    fault activated-pause PauseProcess activated
    heal activated-pause
    fault activated-kill KillProcess activated
    heal activated-kill
}

faults_on_patroni_hit_postgresql() {
    local pid type
    systemctl start etcd patroni
    pid=$(postmaster)
    fault missed PauseProcess patroni-alone "(.proven | not) and (.evidence.reason | contains(\"$pid (postgres)\"))"
    heal missed
    fault paused PauseProcess patroni
    is_frozen "$pid"
    heal paused
    for type in KillProcess StopProcess; do
        fault "patroni-$type" "$type" patroni
        has_ended "$pid"
        heal "patroni-$type"
        pid=$(postmaster)
    done
}

# Debian's unit has KillMode=process, so PostgreSQL outlives a Patroni that dies.
postgresql_is_hit_after_patroni_has_died() {
    local pid
    pid=$(postmaster)
    mkdir /etc/systemd/system/patroni.service.d
    printf '[Service]\nRestart=no\n' >/etc/systemd/system/patroni.service.d/no-restart.conf
    systemctl daemon-reload
    systemctl kill --kill-whom=main --signal=KILL patroni
    eventually has_state patroni failed
    fault leftover KillProcess patroni
    has_ended "$pid"
    heal leftover .evidence.started_by_agent
}

remove_units() {
    systemctl stop patroni restarting no-main activated.socket activated
    cp agent.xml /etc/failover/machine-failover.xml
    systemctl restart machine-failover
}
