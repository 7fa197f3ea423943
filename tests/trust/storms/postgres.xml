<?xml version="1.0"?>
<configuration>
  <include file="../../../conf/examples/postgres/cluster.xml"/>
  <include file="storm.xml"/>

  <property name="var.provider" value="PostgresActionProvider"/>
</configuration>
