<?xml version="1.0"?>
<testsuites>
  <testsuite errors="0" failures="2" name="failover.redis" skipped="0" tests="3" time="3.745" timestamp="2026-12-26T09:15:47">
    <testcase classname="failover.redis" name="campaign" time="0">
      <failure message="16 of 26 acknowledged writes lost after pausing redis on n1 (leader), then killing redis on n1 (leader); longest outage 0.41 s" type="lost-write">lost write: a write was acknowledged, and is missing in the end
client 0 on n1 wrote "v1" to "failover/c5fd080c/1798276549559/k0", acknowledged (0.000-0.001 s, lines 1-2), with no fault in force
in the end, a client of the converged cluster read "failover/c5fd080c/1798276549559/k0" and got nothing (1.693-1.693 s, lines 135-136), with no fault in force
replay: failover replay /srv/failover/run</failure>
    </testcase>
    <testcase classname="failover.redis" name="task 1: script" time="1.412" />
    <testcase classname="failover.redis" name="task 2: pause, then kill" time="1.889">
      <failure message="16 of 26 acknowledged writes lost" type="lost-write">pausing redis on n1 (leader), then killing redis on n1 (leader)
replay: failover replay /srv/failover/run --task 1798276549559</failure>
    </testcase>
  </testsuite>
</testsuites>
