<?xml version="1.0"?>
<!-- Passes: the primary is cut off from its standbys and from etcd, while HAProxy still reaches it. In synchronous
     mode it acknowledges nothing from then on, so the failover loses nothing. -->
<configuration>
  <include file="cluster.xml"/>

  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>
  <property name="budget.rto" value="30s"/>
  <property name="budget.rpo" value="500ms"/>

  <task name="cut off the primary" expect="failover">
    <action id="cut" type="Partition" service="postgres" target="role:leader" from="service:postgres,service:etcd"
            at="2s" until="elected:cut" duration="40s"/>
  </task>
</configuration>
