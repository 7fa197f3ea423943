<?xml version="1.0"?>
<!-- Fails its RPO budget: without synchronous mode, the primary that is cut off goes on acknowledging writes until
     Patroni demotes it, and all of those are lost. -->
<configuration>
  <include file="../patroni/Failover.xml"/>

  <property name="var.synchronous" value="false"/>
</configuration>
