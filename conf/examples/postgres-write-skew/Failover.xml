<?xml version="1.0"?>
<!-- Fails with G2-item: PostgreSQL's REPEATABLE READ is snapshot isolation, so two transactions can each miss the
     other's write. Add -D client.isolation=snapshot-isolation, which asks for the same and expects less, and it
     passes. The delay only makes transactions overlap. -->
<configuration>
  <include file="../postgres/cluster.xml"/>

  <property name="workload" value="list-append"/>
  <property name="client.isolation" value="repeatable-read"/>
  <property name="client.routing" value="discover"/>
  <property name="client.count" value="6"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="slow the primary's disk">
    <action type="DiskSlow" target="role:primary" operations="sync" delay="10ms" duration="4s"/>
  </task>
</configuration>
