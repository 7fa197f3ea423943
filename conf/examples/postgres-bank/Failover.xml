<?xml version="1.0"?>
<!-- Fails with money that appears or vanishes: under READ COMMITTED, which is PostgreSQL's default, a transfer can
     overwrite another, and a read can see half of one. Add -D client.isolation=snapshot-isolation and it passes.
     The delay only makes transactions overlap. -->
<configuration>
  <include file="../postgres/cluster.xml"/>

  <property name="workload" value="bank"/>
  <property name="client.isolation" value="read-committed"/>
  <property name="client.routing" value="discover"/>
  <property name="client.count" value="4"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="slow the primary's disk">
    <action type="DiskSlow" target="role:primary" operations="sync" delay="10ms" duration="2s"/>
  </task>
</configuration>
