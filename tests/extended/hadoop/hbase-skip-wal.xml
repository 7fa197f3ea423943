<?xml version="1.0"?>
<!-- A pause that is shorter than the session takes a server's regions out of service, and no others. Then a
     crash loses what skipped the write-ahead log. -->
<configuration>
  <include file="../../../conf/examples/hbase/cluster.xml"/>

  <property name="hbase.durability" value="SKIP_WAL"/>
  <property name="var.session.timeout" value="40000"/>
  <property name="budget.outage" value="10s"/>
  <property name="client.timeout" value="1s"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="on.failure" value="continue"/>
  <property name="rounds" value="2"/>

  <action type="PauseProcess" service="regionserver" target="rs2" duration="12s"/>
  <action type="KillProcess" service="regionserver" target="rs2" at="2s" duration="1s"/>
</configuration>
