<?xml version="1.0"?>
<!-- Fails its error ratio: the proxy hands a dead replica's error on to the client. -->
<configuration>
  <include file="../web-slo/Failover.xml"/>

  <property name="var.retry.on" value="off"/>
</configuration>
