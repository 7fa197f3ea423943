<?xml version="1.0"?>
<!-- Passes: leases that are being renewed outlast the death of the leader. stalled-leader.xml fails. -->
<configuration>
  <include file="../etcd/cluster.xml"/>

  <property name="workload" value="lease"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="kill the leader">
    <action type="KillProcess" target="role:leader" duration="4s"/>
  </task>
</configuration>
