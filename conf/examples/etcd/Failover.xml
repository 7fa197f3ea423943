<?xml version="1.0"?>
<!-- Passes: etcd keeps every acknowledged write, and stays linearizable, while its leader or a follower is
     killed, paused, isolated or restarted. -->
<configuration>
  <include file="cluster.xml"/>

  <property name="rounds" value="3"/>
  <property name="action.duration" value="3s"/>
</configuration>
