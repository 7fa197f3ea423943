<?xml version="1.0"?>
<!-- Fails on Debian's etcd 3.4.23: a leader whose disk stalls goes on expiring leases after it has been replaced, and
     so revokes those that the new leader is renewing. -->
<configuration>
  <include file="../etcd/cluster.xml"/>

  <property name="workload" value="lease"/>
  <property name="client.lease.ttl" value="3s"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="stall the leader's disk">
    <action type="DiskSlow" target="role:leader" operations="sync" delay="5s" duration="6s"/>
  </task>
</configuration>
